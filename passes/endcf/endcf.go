// Package endcf removes restores of EXEC that nothing needs. Where two ifs end
// together,
//
//	$exec = S_OR_B64 $exec, %inner
//	$exec = S_OR_B64 $exec, %outer
//
// the first restore can go if nothing between them depends on EXEC, and %outer
// has every lane of %inner. The pass does not take the nesting on trust: it
// finds the copy of EXEC that defines %outer, and shows that %inner was made
// from the lanes that were active there.
//
// It also removes the scalar code, restores included, that stands right before
// S_ENDPGM.
package endcf

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

// Builtin is the pass.
var Builtin = passes.Builtin{
	Name:     "collapse-endcf",
	LLVMName: "si-optimize-exec-masking-pre-ra",
	Summary:  "drop an EXEC restore that the next one covers, and dead scalar code before S_ENDPGM",
	Faults:   faults.List(),
	New: func(_, fault string) passes.Rewrite {
		return faults.Apply(fault, soundRules).rewrite
	},
}

// rules are the judgements on which the pass's soundness rests.
type rules struct {
	// needsLanes reports whether an instruction between the restores must run
	// with the inner lanes back.
	needsLanes func(*prog.Function, *prog.Instr) bool
	// findSave finds the copy of the whole of EXEC that a mask holds at a place.
	findSave func(s *search, mask prog.Operand, at place) (save place, ok bool)
	// isEnclosed reports whether a mask has only lanes that were active at save.
	isEnclosed func(s *search, mask prog.Operand, at, save place) bool
	// discardsExec reports whether nothing sees EXEC, or any register that the
	// exit does not name, after an exit.
	discardsExec func(f *prog.Function, exit *prog.Instr) bool
}

var soundRules = rules{
	needsLanes: flow.DependsOnExec,
	findSave:   (*search).copyOfExec,
	isEnclosed: (*search).provesEnclosed,
	discardsExec: func(f *prog.Function, exit *prog.Instr) bool {
		return exit.Op.Kind == isa.EndProgram && !flow.DependsOnExec(f, exit)
	},
}

// A place is the position of an instruction, or the end of a block.
type place struct{ block, index int }

// dropped stands where an instruction has been removed, until the pass ends.
var dropped = prog.Instr{Op: isa.Op("KILL")}

func isDropped(in prog.Instr) bool { return in.Op == dropped.Op && len(in.Ops) == 0 }

func (r rules) rewrite(f *prog.Function) error {
	if err := passes.RequireLowered(f); err != nil {
		return err
	}
	s := &search{rules: &r, f: f, graph: flow.NewGraph(f)}
	for b := range f.Blocks {
		s.dropBeforeExit(b)
	}
	for b := range f.Blocks {
		for i := range f.Blocks[b].Instrs {
			if at := (place{b, i}); s.isCovered(at) {
				*s.instr(at) = dropped
			}
		}
	}
	for b := range f.Blocks {
		f.Blocks[b].Instrs = slices.DeleteFunc(f.Blocks[b].Instrs, isDropped)
	}
	return nil
}

// restoredMask is the mask whose lanes in switches on, if it is a restore.
func restoredMask(t isa.Target, in *prog.Instr) (mask prog.Operand, ok bool) {
	exec := prog.Use(t.Exec())
	if len(in.Ops) == 0 || !in.Ops[0].SameReg(exec) || in.Op != t.MaskOpcode("S_OR") {
		return prog.Operand{}, false
	}
	if in.Ops[1].SameReg(exec) {
		return in.Ops[2], true
	}
	return in.Ops[1], in.Ops[2].SameReg(exec)
}

// isCovered reports whether the instruction at inner is a restore that the
// next one makes needless.
func (s *search) isCovered(inner place) bool {
	innerMask, ok := restoredMask(s.f.Target, s.instr(inner))
	if !ok {
		return false
	}
	s.stepsLeft = mostSteps
	outerMask, ok := s.nextRestore(inner)
	if !ok {
		return false
	}
	save, ok := s.findSave(s, outerMask, inner)
	return ok && s.isEnclosed(s, innerMask, inner, save)
}

// nextRestore is the mask of the restore that surely follows the one at inner,
// if nothing on the way needs EXEC or SCC, or writes that mask.
func (s *search) nextRestore(inner place) (mask prog.Operand, ok bool) {
	var passed []*prog.Instr
	for at := (place{inner.block, inner.index + 1}); s.step(); {
		block := &s.f.Blocks[at.block]
		if at.index == len(block.Instrs) {
			if len(block.Succs) != 1 {
				break
			}
			at = place{block.Succs[0], 0}
			continue
		}
		in := s.instr(at)
		if mask, ok := restoredMask(s.f.Target, in); ok {
			isStable := mask.IsReg() && !mask.Reg.Overlaps(isa.Exec) &&
				!slices.ContainsFunc(passed, func(in *prog.Instr) bool { return in.Writes(mask.Reg) })
			return mask, isStable
		}
		if s.needsLanes(s.f, in) || flow.MayWriteExec(in) || in.Reads(isa.SCC) || in.IsExit() {
			break
		}
		passed = append(passed, in)
		at.index++
	}
	return prog.Operand{}, false
}

func (s *search) copyOfExec(mask prog.Operand, at place) (save place, ok bool) {
	save, ok = s.soleDefinition(mask, at)
	return save, ok && copiesExec(s.f.Target, s.instr(save))
}

func copiesExec(t isa.Target, in *prog.Instr) bool {
	return in.Op.Has(isa.SavesExec) && in.Op.Sig.Dst.Words(t) == t.MaskWords() ||
		(in.Op.Kind == isa.Copy || in.Op.IsMove()) && in.Ops[1].Reg == t.Exec()
}
