package endcf

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// dropBeforeExit removes the scalar code that leads up to the exit of block b,
// if the program ends there. It stops at the first instruction that matters,
// such as a store, a barrier or a wait, and so keeps all that it needs.
func (s *search) dropBeforeExit(b int) {
	code := s.f.Blocks[b].Instrs
	if len(code) == 0 || s.f.Blocks[b].FirstTerminator() != len(code)-1 {
		return
	}
	exit := &code[len(code)-1]
	if !exit.IsExit() || !s.discardsExec(s.f, exit) {
		return
	}
	// Each block here has one successor, so none is met twice.
	for pending := []int{b}; len(pending) > 0; {
		b, pending = pending[len(pending)-1], pending[:len(pending)-1]
		block := &s.f.Blocks[b]
		if !s.dropTail(block, exit) {
			continue
		}
		if b != 0 {
			block.LiveIns = slices.DeleteFunc(block.LiveIns, func(r isa.Reg) bool { return !exit.Reads(r) })
		}
		for _, pred := range s.graph.Preds(b) {
			if len(s.f.Blocks[pred].Succs) == 1 {
				pending = append(pending, pred)
			}
		}
	}
}

// dropTail reports whether nothing that matters is left of the block.
func (s *search) dropTail(block *prog.Block, exit *prog.Instr) bool {
	for i := len(block.Instrs) - 1; i >= 0; i-- {
		switch in := &block.Instrs[i]; {
		case in.EndsFlow():
		case s.isDeadAt(exit, in):
			*in = dropped
		default:
			return false
		}
	}
	return true
}

func (s *search) isDeadAt(exit, in *prog.Instr) bool {
	isScalar := in.Op.Kind == isa.ALU && in.Op.Family.IsSALU() || in.Op.Kind == isa.Copy || in.Op.Kind == isa.RegSequence
	return isScalar && !in.Op.Has(isa.SideEffects) && !slices.ContainsFunc(in.Ops, func(o prog.Operand) bool {
		return s.f.IsVector(o) || o.IsDef() && (exit.Reads(o.Reg) || o.Reg == isa.ModeReg)
	})
}
