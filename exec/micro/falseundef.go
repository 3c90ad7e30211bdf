package micro

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// In a few places after register allocation, LLVM spares itself the upkeep of
// liveness by calling a register undefined, and relies on its value all the
// same. Nothing later takes it at its word, so a pass's output is not read so either.

// isFalselyUndef reports whether o, which is flagged undef, is such a register.
func (l *lowerer) isFalselyUndef(o *prog.Operand) bool {
	switch {
	case l.holdsSavedExec(o):
		return true
	case l.weakest || !o.Reg.IsPhysical():
		return false
	}
	// The copy of one half of a VGPR keeps the other, and a workaround for
	// 64-bit shifts swaps the amount into another register.
	return o.TiedDef == 1 && l.in.Op.Form == isa.SDWA || isSwap(l.Instrs[l.index]) || l.followsSwap(o.Reg)
}

// isFalseImplicitDef reports whether the current IMPLICIT_DEF is what is left
// of a move that went into a swap: its implicit definition of a tuple.
func (l *lowerer) isFalseImplicitDef() bool {
	r := l.in.Ops[0].Reg
	return !l.weakest && r.Words > 1 && l.followsSwap(r)
}

func isSwap(in *prog.Instr) bool { return in.Op.Name == "V_SWAP_B32" }

func (l *lowerer) followsSwap(r isa.Reg) bool {
	const window = 32 // twice what LLVM searches for moves to swap
	return slices.ContainsFunc(l.Instrs[max(l.first, l.index-window):l.index], func(in *prog.Instr) bool { return isSwap(in) && in.Writes(r) })
}
