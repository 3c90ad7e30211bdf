package isa

import "github.com/gcnsim/gcnsim/isa/lane"

// inverseTwoPi is 1/(2π), an inline constant from gfx8.
var inverseTwoPi = [...]uint64{lane.Half: 0x3118, lane.BFloat: 0x3e22, lane.Single: 0x3e22f983, lane.Double: 0x3fc45f306dc9c882}

// Fits reports whether value is a signed or an unsigned number of that many bits.
func Fits(value int64, bits int) bool {
	return bits >= 64 || -1<<(bits-1) <= value && value < 1<<bits
}

// IsInline reports whether an operand of type typ holds value without a literal.
// For a packed operand, value is the word that op_sel chooses from.
func (t Target) IsInline(value int64, typ Type) bool {
	bits, format := 32*typ.Words(t), lane.Single
	switch {
	case typ.Packed && typ.Bits == 32 && value>>4 == 0xfff:
		return true // LLVM 14 writes a negative element in 16 bits
	case typ.Packed:
		bits = 32
	case typ.Bits == 16:
		bits = 16
	case bits == 64:
		format = lane.Double
	}
	if !Fits(value, bits) {
		return false
	}
	if signed := value << (64 - bits) >> (64 - bits); -16 <= signed && signed <= 64 {
		return true
	}
	// A 16-bit integer operand gets the float constants as singles.
	if typ.Format == lane.Half || typ.Format == lane.BFloat {
		format = typ.Format
	}
	pattern := uint64(value) << (64 - bits) >> (64 - bits)
	magnitude := pattern &^ format.Sign()
	isPower := magnitude&format.Mantissa() == 0 && format.PowerOfTwo(-1) <= magnitude && magnitude <= format.PowerOfTwo(2)
	return isPower || t.Is(GFX8Up) && pattern == inverseTwoPi[format]
}

// IsLiteral reports whether the 32-bit literal field can stand for value in an
// operand of type typ. A double's literal is its high word.
func IsLiteral(value int64, typ Type) bool {
	if typ == F64 && uint32(value) == 0 {
		return true
	}
	return Fits(value, 32)
}
