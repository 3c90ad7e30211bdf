package endcf

import (
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// mostSteps bounds the instructions and blocks that the pass looks at for one
// restore, which keeps it linear. Beyond that the restore stays.
const mostSteps = 1000

// A search walks backwards from a restore, to the definitions of masks.
type search struct {
	*rules
	f         *prog.Function
	graph     *flow.Graph
	stepsLeft int
	// asked lists the questions that are being answered, or have been with
	// yes. Meeting one again means that a loop was gone round, and what holds
	// on entry to the loop and is kept by its body holds always.
	asked []question
}

// A question is about the value of a register on entry to a block.
type question struct {
	mask  prog.Operand
	block int
}

func (s *search) instr(at place) *prog.Instr { return &s.f.Blocks[at.block].Instrs[at.index] }

func (s *search) step() bool {
	s.stepsLeft--
	return s.stepsLeft >= 0
}

// onEveryPath walks back from a place, on each path to the nearest instruction
// at which stop holds, and reports whether accept holds of all those.
func (s *search) onEveryPath(mask prog.Operand, from place, stop, accept func(place) bool) bool {
	for at := (place{from.block, from.index - 1}); at.index >= 0; at.index-- {
		if !s.step() || flow.IsOpaque(s.instr(at)) {
			return false
		}
		if stop(at) {
			return accept(at)
		}
	}
	q, before := question{prog.Operand{Reg: mask.Reg, Sub: mask.Sub}, from.block}, len(s.asked)
	if slices.Contains(s.asked, q) {
		return true
	}
	s.asked = append(s.asked, q)
	holds := from.block != 0 && !slices.ContainsFunc(s.graph.Preds(from.block), func(pred int) bool {
		return !s.step() || !s.onEveryPath(mask, place{pred, len(s.f.Blocks[pred].Instrs)}, stop, accept)
	})
	if !holds {
		s.asked = s.asked[:before] // the later answers may rest on this one
	}
	return holds
}

// soleDefinition finds the one instruction that gives mask its value at a place.
func (s *search) soleDefinition(mask prog.Operand, at place) (definition place, ok bool) {
	s.asked = s.asked[:0]
	found := false
	ok = s.onEveryPath(mask, at,
		func(p place) bool { return s.instr(p).Writes(mask.Reg) },
		func(p place) bool {
			isOnly := !found || p == definition
			definition, found = p, true
			return isOnly && defines(s.instr(p), mask)
		})
	return definition, ok && found
}

func defines(in *prog.Instr, mask prog.Operand) bool {
	return in.Op.NumDefs > 0 && in.Ops[0].SameReg(mask)
}

func (s *search) provesEnclosed(mask prog.Operand, at, save place) bool {
	s.asked = s.asked[:0]
	return s.hasOnlyLanesOf(save, mask, at)
}

// hasOnlyLanesOf reports whether mask, just before a place, has only lanes that
// were active when save last ran.
func (s *search) hasOnlyLanesOf(save place, mask prog.Operand, at place) bool {
	if !mask.IsReg() {
		return mask.IsImm() && mask.Imm == 0
	}
	exec := prog.Use(s.f.Target.Exec())
	return !mask.Has(prog.Undef) && s.onEveryPath(mask, at,
		func(p place) bool { return p == save || changes(s.instr(p), mask) },
		func(p place) bool {
			in := s.instr(p)
			if p == save {
				return defines(in, mask) || mask.SameReg(exec) && (!changes(in, exec) || logicOf(in.Op) == and)
			}
			isEnclosed := func(source prog.Operand) bool { return s.hasOnlyLanesOf(save, source, p) }
			return s.keepsEnclosed(in, mask, isEnclosed)
		})
}

// changes does not count the implicit definition of EXEC on a copy.
func changes(in *prog.Instr, mask prog.Operand) bool {
	if in.Op.Kind == isa.Copy {
		return in.Ops[0].Reg.Overlaps(mask.Reg)
	}
	return in.Writes(mask.Reg)
}

// keepsEnclosed reports whether what in writes to mask is enclosed, given which
// of its sources are.
func (s *search) keepsEnclosed(in *prog.Instr, mask prog.Operand, isEnclosed func(prog.Operand) bool) bool {
	exec := prog.Use(s.f.Target.Exec())
	var first, second prog.Operand
	switch {
	case in.Op.Has(isa.SavesExec):
		if !copiesExec(s.f.Target, in) {
			return false
		}
		if !mask.SameReg(exec) {
			return defines(in, mask) && isEnclosed(exec)
		}
		first, second = in.Ops[1], exec
	case !defines(in, mask):
		return false
	case in.Op.Kind == isa.Copy || in.Op.IsMove():
		return !s.f.IsVector(in.Ops[1]) && isEnclosed(in.Ops[1])
	case in.Op.Family == isa.SOP2:
		first, second = in.Ops[1], in.Ops[2]
	default:
		return false
	}
	switch logicOf(in.Op) {
	case and:
		return isEnclosed(first) || isEnclosed(second)
	case andNot:
		return isEnclosed(first)
	case orOrXor:
		return isEnclosed(first) && isEnclosed(second)
	}
	return false
}

// A logic is a kind of operation that sets no bit which both sources lack.
type logic int

const (
	otherLogic logic = iota
	and
	andNot
	orOrXor
)

var logics = map[string]logic{"AND": and, "ANDN2": andNot, "OR": orOrXor, "XOR": orOrXor}

func logicOf(op *isa.Opcode) logic {
	stem, _, _ := strings.Cut(strings.TrimPrefix(op.Name, "S_"), "_")
	return logics[stem]
}
