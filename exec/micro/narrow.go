package micro

import "github.com/gcnsim/gcnsim/isa"

// The conversions of 8-bit and 4-bit floats read or write one byte of a word.
// Two bits of op_sel say which or, where there is no op_sel, byte_sel does.

// byteIndex is byte_sel, or the number made of two bits of the modifiers.
func (l *lowerer) byteIndex(low, high bool) uint64 {
	index := uint64(l.in.Field(isa.Imm) & 3)
	if low {
		index |= 1
	}
	if high {
		index |= 2
	}
	return index
}

func (l *lowerer) hasOpSel(source int, bit int64) bool {
	return l.in.Op.Has(isa.HasOpSel) && l.in.Field(isa.Mods(source))&bit != 0
}

func (l *lowerer) sourceByteIndex() Reg {
	return l.constant(Vector, 1, l.byteIndex(l.hasOpSel(0, isa.ModOpSel), l.hasOpSel(1, isa.ModOpSel)))
}

// choosesByte reports whether the op_sel bit of a source is part of a byte's index.
func choosesByte(op *isa.Opcode, source int) bool {
	return op.Implied == isa.ImpliedByteIndex || source == 2 && op.Sig.Dst == isa.I8
}

// placeByte makes a whole register of an 8-bit result.
func (l *lowerer) placeByte(x Reg) Reg {
	offset := 8 * l.byteIndex(l.hasOpSel(2, isa.ModOpSel), l.hasOpSel(0, isa.ModOpSelHi))
	return l.compute(Vector, fnBlend, l.shiftField(x, offset, 0, false), l.previousValue(), l.constant(Vector, 1, 0xff<<offset))
}

// checkSourceSelection refuses what the SDWA form of a widening does not define:
// output modifiers, and a field of another size than the codes that it converts.
func (l *lowerer) checkSourceSelection() {
	op := l.in.Op
	offset, bits := l.sdwaField(l.in.Field(isa.Src0Sel))
	if offset != 0 && bits != uint64(op.Sig.Dst.Bits/4) {
		l.unsupported("SDWA selector %d on %s", l.in.Field(isa.Src0Sel), op.Name)
	}
	if l.in.Field(isa.Clamp)|l.in.Field(isa.OMod) != 0 {
		l.unsupported("an output modifier on %s", op.Name)
	}
}
