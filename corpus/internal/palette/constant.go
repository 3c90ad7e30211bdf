package palette

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

const (
	commonInlinePercent = 60
	randomBitsPercent   = 15
)

// boundaries are the words at which integer instructions change behaviour.
var boundaries = []int64{
	65, -17, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x10000, 0xff00, -0x8000, -0x10000,
	0x7fffff, 0x800000, 0xffffff, 0x1000000, 0x7fffffff, -0x80000000, -0x7fffffff, 0x55555555,
}

// Inline draws a constant that an operand of that type holds without a literal.
func Inline(s draw.Source, typ isa.Type) int64 {
	switch {
	case typ.IsMask:
		return draw.OneOf[int64](s, 0, -1)
	case typ.Packed:
		return 0 // the generations differ on what the high half of any other holds
	case typ.IsFloat():
		f := typ.Format
		power := f.PowerOfTwo(draw.Between(s, -1, 2))
		return signExtended(draw.OneOf(s, 0, f.PowerOfTwo(0), power, power|f.Sign()), f)
	case draw.Percent(s, commonInlinePercent):
		return draw.OneOf[int64](s, 0, 1, -1, 2, 8, 16, 24, 31, 32)
	}
	return int64(draw.Between(s, -16, 64))
}

// Constant draws a number that an operand of that type holds inline or as a
// literal, with a taste for boundaries.
func Constant(s draw.Source, typ isa.Type) int64 {
	const inlinePercent = 50
	// How a literal widens to 64 bits depends on the version of LLVM.
	if typ.IsMask || typ.Bits > 32 || typ.Packed || draw.Percent(s, inlinePercent) {
		return Inline(s, typ)
	}
	var value int64
	switch f := typ.Format; {
	case draw.Percent(s, randomBitsPercent):
		value = int64(int32(s.Uint64()))
	case typ.IsFloat():
		one := f.PowerOfTwo(0)
		value = signExtended(draw.OneOf(s,
			one|f.Quiet(), one-1, f.Sign(), f.Exponent(), f.Exponent()|f.Sign(), f.Exponent()-1, f.Mantissa(), f.Mantissa()+1), f)
	default:
		value = draw.OneOf(s, boundaries...)
	}
	switch typ {
	case isa.I16:
		return int64(int16(value))
	case isa.F16:
		return int64(uint16(value))
	}
	return value
}

// signExtended spells a float as instruction selection does.
func signExtended(bits uint64, f lane.Format) int64 {
	if f == lane.Single {
		return int64(int32(bits))
	}
	return int64(bits)
}
