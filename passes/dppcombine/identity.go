package dppcombine

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// givesSrc1 reports whether, in the lanes where the move keeps old, all that u
// does is to copy src1.
func (c *combiner) givesSrc1(u *user) bool {
	identity, typ := c.identity(u.row), u.row.Sig.Dst
	// A 16-bit instruction does not copy the high half.
	if identity == nil || !c.move.oldIsKnown || typ.Bits < 32 || typ.Packed || !u.arg(isa.Src1).IsVirtual() || !c.f.IsVector(*u.arg(isa.Src1)) {
		return false
	}
	if withModifiers(c.move.old, u.field(isa.Mods0), typ.Format) != *identity || !c.isUnmodified(u.field(isa.Mods1)) {
		return false
	}
	if u.row.Flag != nil && c.carryIsRead(u) {
		return false
	}
	return !typ.IsFloat() || c.keepsFloat(u, *identity, typ.Format)
}

func withModifiers(value uint64, modifiers int64, format lane.Format) uint64 {
	if modifiers&isa.ModAbs != 0 {
		value &^= format.Sign()
	}
	if modifiers&isa.ModNeg != 0 {
		value ^= format.Sign()
	}
	return value
}

// carryIsRead reports whether anything reads u's carry-out, which is undefined
// in the lanes that DPP skips.
func (c *combiner) carryIsRead(u *user) bool {
	switch carry := u.Arg(isa.MaskDst); {
	case carry == nil || carry.Reg == c.f.Target.VCC():
		return c.vcc.isLiveAfter(u.site)
	case carry.IsVirtual():
		return c.values.IsUsed(carry.Reg)
	default:
		return !carry.Has(prog.Dead)
	}
}

// keepsFloat reports whether every src1 that u can meet comes through it
// unharmed. A NaN need only stay a NaN, since arithmetic promises no more.
func (c *combiner) keepsFloat(u *user, identity uint64, format lane.Format) bool {
	mode, isFixed := c.values.FixedMode()
	if !isFixed || !c.isExact(mode, format) || u.row.Has(isa.FlushesDenormals) || u.Field(isa.Clamp)|u.Field(isa.OMod) != 0 {
		return false
	}
	keepsNaN := format.IsNaN(c.values.Evaluate(u.row, identity, format.Exponent()|format.Quiet()))
	return keepsNaN || u.Flags&prog.NoNaNs != 0 || c.neverNaN(c.values, *u.arg(isa.Src1), format)
}
