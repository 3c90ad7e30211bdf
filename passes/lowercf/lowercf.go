// Package lowercf takes a function out of SSA form, and turns the control-flow
// pseudos into arithmetic on EXEC.
//
// Each PHI gets a cell, which every predecessor writes under its own EXEC. A
// block then starts with the scalar PHIs, the restore of EXEC, and the vector
// PHIs, in that order: the restore may need a scalar PHI, and the vector PHIs
// must run in the lanes that it brings back.
//
// SI_IF becomes a copy, an operation and a terminator, rather than one
// S_AND_SAVEEXEC, so that the register allocator can spill the saved mask
// before the block ends:
//
//	%all     = COPY $exec
//	%taken   = S_AND_B64 %all, %condition
//	%skipped = S_XOR_B64 %taken, %all
//	$exec    = S_MOV_B64_term %taken
//	S_CBRANCH_EXECZ %bb.join
package lowercf

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

// Builtin is the pass.
var Builtin = passes.Builtin{
	Name:     "lower-control-flow",
	LLVMName: "si-lower-control-flow",
	Summary:  "eliminate PHIs, and turn SI_IF and its kin into EXEC arithmetic",
	Faults:   faults.List(),
	New: func(_, fault string) passes.Rewrite {
		return faults.Apply(fault, soundRules).rewrite
	},
}

var (
	opCopy          = isa.Op("COPY")
	opImplicitDef   = isa.Op("IMPLICIT_DEF")
	opSkipIfNoLanes = isa.Op("S_CBRANCH_EXECZ")
	opRepeatIfLanes = isa.Op("S_CBRANCH_EXECNZ")
)

// rules are the steps on which the pass's soundness rests.
type rules struct {
	// readsAfterRestore reports whether a PHI reads its cell once EXEC is restored.
	readsAfterRestore func(f *prog.Function, phi *prog.Instr) bool
	// elseLanes emits the result of SI_ELSE: the lanes that have run the first arm.
	elseLanes func(l *lowering, in *prog.Instr)
	// breakingLanes is the mask of the lanes that a condition sends out of a loop.
	breakingLanes func(l *lowering, condition prog.Operand) prog.Operand
}

var soundRules = rules{
	readsAfterRestore: func(f *prog.Function, phi *prog.Instr) bool { return f.IsVector(phi.Ops[0]) },
	elseLanes: func(l *lowering, in *prog.Instr) {
		l.emit(body, l.Target.MaskOpcode("S_AND"), in.Ops[0], l.exec, l.arrived)
	},
	breakingLanes: func(l *lowering, condition prog.Operand) prog.Operand {
		return l.defineMask(body, "S_AND", l.exec, condition)
	},
}

// A section is a part of the block that is being written.
type section int

// The sections, in the order in which they run.
const (
	beforeRestore section = iota
	atTop                 // the restores
	afterRestore
	body
	terminators
	numSections
)

type lowering struct {
	*rules
	prog.Builder
	exec     prog.Operand
	savesAll []bool // by virtual register: the SI_IF that defines it may save the whole of EXEC

	cells    [][]prog.Operand // of each block's PHIs
	incoming [][]cellWrite    // what each block owes to the PHIs of its successors
	sections [numSections][]prog.Instr
	arrived  prog.Operand // EXEC before the restore of this block's SI_ELSE
}

func (r rules) rewrite(f *prog.Function) error {
	if passes.IsAllocated(f) {
		return errors.New("the function's registers are already allocated")
	}
	flow.ClearKills(f) // uses are about to change places
	l := &lowering{
		rules: &r, Function: f, exec: prog.Use(f.Target.Exec()),
		savesAll: findSimpleIfs(f),
	}
	l.makeCells()
	for b := range f.Blocks {
		if err := l.lowerBlock(b); err != nil {
			return fmt.Errorf("bb.%d: %w", b, err)
		}
	}
	return nil
}

func (l *lowering) lowerBlock(b int) error {
	block := &l.Blocks[b]
	for s := range l.sections {
		l.sections[s] = l.sections[s][:0]
	}
	phis, end := len(l.cells[b]), block.FirstTerminator()
	for i, cell := range l.cells[b] {
		l.readCell(&block.Instrs[i], cell)
	}
	restores, err := findRestores(block.Instrs[phis:])
	if err != nil {
		return err
	}
	l.lowerBody(block.Instrs[phis:end], restores)

	early, late := splitWrites(l.incoming[b], block.Instrs[end:])
	l.writeCells(early)
	for i := end; i < len(block.Instrs); i++ {
		if i > end && definesMask(&block.Instrs[i]) {
			return fmt.Errorf("%v is not the first terminator", block.Instrs[i].Op)
		}
		l.lower(&block.Instrs[i])
	}
	if len(late) > 0 && !definesMask(&block.Instrs[end]) {
		return fmt.Errorf("a PHI takes %v from a terminator", late[0].value.Reg)
	}
	l.writeCells(late)
	block.Instrs = slices.Concat(l.sections[:]...)
	return nil
}

// lowerBody lowers what stands between the PHIs and the terminators. Where
// lanes come back later than at the top, the vector PHIs run again for them.
func (l *lowering) lowerBody(code []prog.Instr, restores []pendingRestore) {
	for ; len(restores) > 0 && restores[0].after == 0; restores = restores[1:] {
		l.restore(atTop, restores[0].pseudo)
	}
	opening := true
	for i := range code {
		in := &code[i]
		l.lower(in)
		opening = opening && in.Op.Kind == isa.ALU && in.Writes(isa.Exec)
		lanesAreBack := opening
		for ; len(restores) > 0 && restores[0].after == i+1; restores = restores[1:] {
			l.restore(body, restores[0].pseudo)
			lanesAreBack = true
		}
		if lanesAreBack {
			for _, read := range l.sections[afterRestore] {
				l.sections[body] = append(l.sections[body], read.Clone())
			}
		}
	}
}

func definesMask(in *prog.Instr) bool { return in.Op.Kind == isa.If || in.Op.Kind == isa.Else }

func (l *lowering) lower(in *prog.Instr) {
	switch in.Op.Kind {
	case isa.If:
		l.lowerIf(in)
	case isa.Else:
		l.lowerElse(in)
	case isa.IfBreak:
		l.emit(body, l.Target.MaskOpcode("S_OR"), in.Ops[0], l.breakingLanes(l, in.Ops[1]), in.Ops[2])
	case isa.Loop:
		l.setExec("S_ANDN2", l.exec, in.Ops[0])
		l.emit(terminators, opRepeatIfLanes, *in.Arg(isa.Destination))
	case isa.EndCF: // all of it is a restore
	default:
		s := body
		if in.IsTerminator() {
			s = terminators
		}
		l.sections[s] = append(l.sections[s], *in)
	}
}

func (l *lowering) lowerIf(in *prog.Instr) {
	saved, condition := in.Ops[0], in.Ops[1]
	savesAll := saved.IsVirtual() && l.savesAll[saved.Reg.Index]
	all := saved.Without(prog.Def | prog.Dead)
	if !savesAll {
		all = prog.Use(l.NewVReg(l.Target.MaskClass()))
	}
	// The extra definition keeps vector code, and vector spills, ahead of the sequence.
	l.emit(body, opCopy, all, l.exec, l.exec.With(prog.Implicit|prog.Def))
	taken := l.defineMask(body, "S_AND", all, condition)
	if !savesAll {
		l.emit(body, l.Target.MaskOpcode("S_XOR"), saved, taken, all)
	}
	l.setExec("S_MOV", taken)
	l.emit(terminators, opSkipIfNoLanes, *in.Arg(isa.Destination))
}

func (l *lowering) lowerElse(in *prog.Instr) {
	in.Ops[0].Flags &^= prog.Dead
	l.elseLanes(l, in)
	l.setExec("S_XOR", l.exec, in.Ops[0].Without(prog.Def))
	l.emit(terminators, opSkipIfNoLanes, *in.Arg(isa.Destination))
}

// emit marks SCC dead, since the pseudos leave it undefined.
func (l *lowering) emit(s section, op *isa.Opcode, operands ...prog.Operand) {
	in := l.Instr(op, operands...)
	for i := range in.Ops {
		if o := &in.Ops[i]; o.Has(prog.Implicit) && o.IsDef() && o.Reg == isa.SCC {
			o.Flags |= prog.Dead
		}
	}
	l.sections[s] = append(l.sections[s], in)
}

func (l *lowering) defineMask(s section, stem string, sources ...prog.Operand) prog.Operand {
	mask := prog.Use(l.NewVReg(l.Target.MaskClass()))
	l.emit(s, l.Target.MaskOpcode(stem), append([]prog.Operand{mask}, sources...)...)
	return mask
}

func (l *lowering) setExec(stem string, sources ...prog.Operand) {
	l.emit(terminators, l.Target.MaskOpcode(stem).AsTerminator(), append([]prog.Operand{l.exec}, sources...)...)
}
