package dppcombine

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes/ssa"
)

// rules are the judgements on which the pass's soundness rests.
type rules struct {
	// sameLanes reports whether a use runs in the same lanes as the move.
	sameLanes func(f *prog.Function, move, use ssa.Site) bool
	// fillsWithZero reports whether each active lane gets its source lane's
	// value, or else zero.
	fillsWithZero func(*move) bool

	// twin computes the same as a row with its sources swapped; nil if none does.
	twin func(*isa.Row) *isa.Row
	// shufflesSrc0 reports whether a DPP opcode applies its control to src0.
	shufflesSrc0 func(*isa.Opcode) bool
	// isNeutral reports whether a field with that value changes nothing.
	isNeutral func(slot *isa.Slot, value int64) bool
	// mayClobberVCC reports whether an instruction may write VCC as well.
	mayClobberVCC func(*vccLiveness, ssa.Site) bool

	// identity is the src0 for which a row gives src1; nil if there is none.
	identity func(*isa.Row) *uint64
	// fallback is what the skipped lanes keep when old is the identity.
	fallback func(m *move, src1 prog.Operand) prog.Operand
	// isUnmodified reports whether src1's modifiers leave it as it is.
	isUnmodified func(modifiers int64) bool
	// isExact reports whether float identities hold in a MODE.
	isExact func(isa.Mode, lane.Format) bool
	// neverNaN matters to min and max, which prefer their identity to a NaN.
	neverNaN func(*ssa.Values, prog.Operand, lane.Format) bool
}

var soundRules = rules{
	sameLanes:     func(_ *prog.Function, move, use ssa.Site) bool { return move.SameExec(use) },
	fillsWithZero: func(m *move) bool { return m.allEnabled && (m.hasBoundCtrl() || m.oldIsZero()) },

	twin:          (*isa.Row).Commuted,
	shufflesSrc0:  func(op *isa.Opcode) bool { return !op.Has(isa.ShufflesSrc1) },
	isNeutral:     func(slot *isa.Slot, value int64) bool { return value == slot.Default },
	mayClobberVCC: func(vcc *vccLiveness, at ssa.Site) bool { return !vcc.isLiveAfter(at) },

	identity:     func(row *isa.Row) *uint64 { return row.Identity },
	fallback:     func(_ *move, src1 prog.Operand) prog.Operand { return src1 },
	isUnmodified: func(modifiers int64) bool { return modifiers == 0 },
	// Rounding down makes -0 + +0 negative.
	isExact:  func(mode isa.Mode, f lane.Format) bool { return mode&isa.ModeRounding == 0 && mode.KeepsDenormals(f) },
	neverNaN: (*ssa.Values).NeverNaN,
}

func (m *move) hasBoundCtrl() bool { return m.Field(isa.BoundCtrl) != 0 }
func (m *move) oldIsZero() bool    { return m.oldIsKnown && m.old == 0 }
