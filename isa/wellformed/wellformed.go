// Package wellformed finds what makes a function malformed: much of what LLVM's
// machine verifier rejects, and also code that the verifier lets through but
// that cannot be encoded.
//
// It errs on the side of accepting. Of an instruction that is not modelled it
// checks only the liveness flags.
package wellformed

import (
	"fmt"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A Rule is one thing that Check demands.
type Rule uint8

// The rules.
const (
	Structure      Rule = iota // operands are there, and name things that exist
	OpcodeOnTarget             // the target has the opcode
	DPPControl                 // and the DPP control
	OperandKind
	OperandSize
	Alignment // of register tuples
	Tied
	ConstantBus // the limits on scalar sources and literals
	Encoding    // immediates fit their fields
	PhiShape
	TerminatorOrder
	Successors
	UndefinedVirtual
	UndefinedPhysical
	StaleKilled
	StaleDead
	NumRules
)

func (r Rule) String() string {
	return [NumRules]string{
		"structure", "opcode-on-target", "dpp-control", "operand-kind", "operand-size", "alignment", "tied-operand", "constant-bus",
		"encoding", "phi-shape", "terminator-order", "successors", "undefined-virtual", "undefined-physical", "stale-killed", "stale-dead",
	}[r]
}

// A Problem is one breach of a rule.
type Problem struct {
	Rule    Rule
	Block   int
	Instr   int // within the block; -1 for the block as a whole
	Message string
}

// IsExcusedIfReserved reports whether p is about the liveness of a physical
// register, which is not tracked for the reserved ones.
func (p Problem) IsExcusedIfReserved() bool {
	return (p.Rule == UndefinedPhysical || p.Rule == StaleKilled || p.Rule == StaleDead) && strings.Contains(p.Message, "$")
}

// MaxPerRule is how many breaches of one rule Check reports.
const MaxPerRule = 8

// Check lists the problems of f. If its Structure is broken, the rules on flow
// are not tried.
func Check(f *prog.Function) []Problem {
	c := checker{f: f}
	for b := range f.Blocks {
		block := &f.Blocks[b]
		c.block, c.instr = b, -1
		for _, succ := range block.Succs {
			if succ < 0 || succ >= len(f.Blocks) {
				c.report(Structure, "successor %d does not exist", succ)
			}
		}
		for i := range block.Instrs {
			if c.instr = i; c.structure(&block.Instrs[i]) && f.Unsupported == "" {
				c.instruction(&block.Instrs[i])
			}
		}
	}
	if c.counts[Structure] > 0 || f.Unsupported != "" || len(f.Blocks) == 0 {
		return c.problems
	}
	if len(f.Blocks) > 1 || len(f.Blocks[0].Succs) > 0 {
		c.graph = flow.NewGraph(f)
	}
	for b := range f.Blocks {
		c.blockShape(b)
	}
	if f.TracksLiveness {
		c.liveness()
	}
	return c.problems
}

type checker struct {
	f            *prog.Function
	graph        *flow.Graph // nil if there is no edge
	block, instr int
	problems     []Problem
	counts       [NumRules]int
}

func (c *checker) report(rule Rule, format string, args ...any) {
	if c.counts[rule]++; c.counts[rule] > MaxPerRule {
		return
	}
	message := fmt.Sprintf(format, args...)
	if c.instr >= 0 {
		message = c.f.Blocks[c.block].Instrs[c.instr].Op.Name + ": " + message
	}
	c.problems = append(c.problems, Problem{rule, c.block, c.instr, message})
}

// structure reports whether the other rules can look at in safely.
func (c *checker) structure(in *prog.Instr) bool {
	slots := len(in.Op.Slots)
	if len(in.Ops) < slots || slots > 0 && in.Ops[slots-1].Flags&prog.Implicit != 0 {
		c.report(Structure, "needs %d explicit operands", slots)
		return false
	}
	for i := range in.Ops {
		if o := &in.Ops[i]; o.Kind != prog.Immediate && !c.exists(o) {
			c.report(Structure, "operand %d names something that does not exist", i)
			return false
		}
	}
	return true
}

func (c *checker) exists(o *prog.Operand) bool {
	f := c.f
	switch o.Kind {
	case prog.Register:
		switch o.Reg.File {
		case isa.Virtual:
			return uint(o.Reg.Index) < uint(len(f.VRegs)) && f.VRegs[o.Reg.Index] != nil &&
				(int(o.Sub.Offset+o.Sub.Words) <= f.VRegs[o.Reg.Index].Words || f.Unsupported != "")
		case isa.SGPR:
			return o.Reg.Index >= 0 && o.Reg.End() <= isa.NumScalarWords && (o.Reg.IsSpecial() || o.Reg.End() <= isa.NumSGPRs)
		}
		return o.Reg.Index >= 0 && o.Reg.End() <= isa.NumVGPRs
	case prog.BlockRef:
		return uint64(o.Imm) < uint64(len(f.Blocks))
	case prog.StackSlot:
		return uint64(o.Imm) < uint64(len(f.Stack))
	case prog.Symbolic:
		return uint64(o.Imm) < uint64(len(f.Symbols))
	}
	return true
}
