package micro

import (
	"github.com/gcnsim/gcnsim/isa"
)

// These shift A left by B and then right by C, which cuts out or places any field.
var (
	fnUnsignedField = valueFunc(a32.Shl(b32).LShr(c32))
	fnSignedField   = valueFunc(a32.Shl(b32).AShr(c32))
)

// sdwaField is the position and size, in bits, of what a selector names.
func (l *lowerer) sdwaField(selector int64) (offset, bits uint64) {
	switch selector {
	case isa.SelByte0, isa.SelByte1, isa.SelByte2, isa.SelByte3:
		return 8 * uint64(selector), 8
	case isa.SelWord0, isa.SelWord1:
		return 16 * uint64(selector-isa.SelWord0), 16
	case isa.SelDword:
	default:
		l.unsupported("SDWA selector %d", selector)
	}
	return 0, 32
}

func (l *lowerer) shiftField(x Reg, left, right uint64, signed bool) Reg {
	if left == 0 && right == 0 {
		return x
	}
	fn := fnUnsignedField
	if signed {
		fn = fnSignedField
	}
	return l.compute(Vector, fn, x, l.constant(Vector, 1, left), l.constant(Vector, 1, right))
}

// selectField extends the part of a source that a selector names.
func (l *lowerer) selectField(x Reg, selector int64, signed bool) Reg {
	offset, bits := l.sdwaField(selector)
	return l.shiftField(x, 32-bits-offset, 32-bits, signed)
}

// placeField puts the low bits of a result where dst_sel says, and fills the
// rest as dst_unused says.
func (l *lowerer) placeField(x Reg) Reg {
	if l.in.Op.Has(isa.NoDstSel) {
		l.checkSourceSelection()
		return x
	}
	offset, bits := l.sdwaField(l.in.Field(isa.DstSel))
	unused := l.in.Field(isa.DstUnused)
	placed := l.shiftField(x, 32-bits, 32-bits-offset, unused == isa.UnusedSext)
	if unused != isa.UnusedPreserve || bits == 32 {
		return placed
	}
	return l.compute(Vector, fnBlend, placed, l.previousValue(), l.constant(Vector, 1, (1<<bits-1)<<offset))
}
