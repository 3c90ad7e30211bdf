package finding

import (
	"context"
	"slices"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A part is what an instruction's opcode has to do with a failure. One bug in
// how operands are handled shows on hundreds of opcodes, and is still one bug.
type part uint8

const (
	untested part = iota
	itself        // the failure needs this operation
	anyOperation
)

// The limits on the experiments. A case with more operations has not shrunk well.
const (
	maxOperations = 8
	maxSiblings   = 16
)

// findParts puts other opcodes in the place of each operation, and sees whether
// the failure stays.
func (r *reducer) findParts(ctx context.Context) (map[*prog.Instr]part, error) {
	var replaced []*prog.Instr
	var functions []*prog.Function
	f, outcomes := r.best.Before, map[*prog.Instr]*substitutes{}
	for b := range f.Blocks {
		for i := range f.Blocks[b].Instrs {
			in := &f.Blocks[b].Instrs[i]
			if in.Op.Kind != isa.ALU || isGlue(in.Op) || in.Writes(isa.Exec) || len(outcomes) == maxOperations {
				continue
			}
			outcomes[in] = new(substitutes)
			for _, sibling := range siblings(in.Op, f.Target) {
				changed := f.Clone()
				changed.Blocks[b].Instrs[i].Op = sibling
				if _, malformed := equiv.NewProblem(f, changed); !malformed {
					replaced, functions = append(replaced, in), append(functions, changed)
				}
			}
		}
	}
	results, err := r.best.Pipeline.Run(ctx, functions)
	for i, result := range results {
		outcomes[replaced[i]].add(r.rerun(r.best.Pipeline, functions[i], result).Verdict)
	}
	parts := map[*prog.Instr]part{}
	for in, outcome := range outcomes {
		parts[in] = outcome.part()
	}
	return parts, err
}

// siblings are some other operations that take the same operands as op.
func siblings(op *isa.Opcode, t isa.Target) []*isa.Opcode {
	sameSlot := func(a, b isa.Slot) bool {
		return a.Role == b.Role && a.Type.Words(t) == b.Type.Words(t) && a.Tied == b.Tied
	}
	all := slices.DeleteFunc(slices.Clone(isa.Opcodes()), func(other *isa.Opcode) bool {
		return other.Kind != isa.ALU || !t.Is(other.On) || other.Form != op.Form || other.Family.IsVALU() != op.Family.IsVALU() ||
			!slices.EqualFunc(other.Slots, op.Slots, sameSlot) || !slices.Equal(other.Uses, op.Uses) || !slices.Equal(other.Defs, op.Defs) ||
			isGlue(other) || stem(other.Name) == stem(op.Name)
	})
	// Those on the same types make the fairer test.
	const enough = 3
	if alike := slices.DeleteFunc(slices.Clone(all), func(other *isa.Opcode) bool { return other.Sig != op.Sig }); len(alike) >= enough {
		all = alike
	}
	spread := make([]*isa.Opcode, min(len(all), maxSiblings))
	for i := range spread {
		spread[i] = all[i*len(all)/len(spread)]
	}
	return spread
}

// substitutes counts how the siblings of one operation fared.
type substitutes struct{ fail, agree int }

func (s *substitutes) add(verdict equiv.Verdict) {
	switch verdict {
	case equiv.Differ:
		s.fail++
	case equiv.Agree, equiv.Unchanged:
		s.agree++
	}
}

func (s *substitutes) part() part {
	switch {
	case s.fail+s.agree == 0:
		return untested
	case s.fail > 0 && 2*s.fail >= s.agree:
		return anyOperation
	}
	return itself
}
