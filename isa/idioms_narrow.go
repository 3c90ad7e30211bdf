package isa

import "github.com/gcnsim/gcnsim/isa/lane"

// A narrowFloat is a float format of eight bits or fewer. Its methods convert
// from and to singles, and keep its denormals.
type narrowFloat struct {
	bits, mantissa, bias int
	largest              int // the code of the largest number
	specials             specials
}

// specials says what a narrow format has besides numbers.
type specials uint8

const (
	onlyNumbers     specials = iota
	nanOnTop                 // the code after the largest number
	infinityAndNaNs          // as in IEEE 754
	nanForMinusZero          // and no infinity: the FNUZ formats
)

// The formats of the Open Compute Project, and those that gfx942 has instead.
var (
	e2m1     = narrowFloat{4, 1, 1, 0x7, onlyNumbers}
	e4m3     = narrowFloat{8, 3, 7, 0x7e, nanOnTop}
	e5m2     = narrowFloat{8, 2, 15, 0x7b, infinityAndNaNs}
	e4m3FNUZ = narrowFloat{8, 3, 8, 0x7f, nanForMinusZero}
	e5m2FNUZ = narrowFloat{8, 2, 16, 0x7f, nanForMinusZero}
)

func (f narrowFloat) sign() int { return 1 << (f.bits - 1) }

// dropped is how many more mantissa bits a single has.
func (f narrowFloat) dropped() int { return single.MantissaBits() - f.mantissa }

// rebias is what a single's exponent field has more.
func (f narrowFloat) rebias() expr { return single.powerOfTwo(-f.bias) }

// widen is the single for the code in the low bits of x.
func (f narrowFloat) widen(x expr) expr {
	code := x.And(k(f.sign() - 1))
	denormal := single.mul(lane.I32ToF32.Of(code), single.powerOfTwo(1-f.bias-f.mantissa))
	size := code.LtS(k(1<<f.mantissa)).Select(denormal, code.Shl(k(f.dropped())).Add(f.rebias()))
	switch f.specials {
	case nanOnTop:
		size = k(f.largest).LtS(code).Select(single.nan(), size)
	case infinityAndNaNs:
		size = k(f.largest).LtS(code).Select(code.Eq(k(f.largest+1)).Select(lane.K(single.Exponent()), single.nan()), size)
	case nanForMinusZero:
		size = unsignedLow(x, f.bits).Eq(k(f.sign())).Select(single.nan(), size)
	}
	return size.Or(single.sign(x.Shl(k(32 - f.bits))))
}

// nearest rounds the single x, ties to even.
func (f narrowFloat) nearest(x expr) expr {
	size := single.magnitude(x)
	normal := size.Sub(f.rebias()).Add(k(1<<(f.dropped()-1) - 1)).Add(element(size, 1, f.dropped())).LShr(k(f.dropped()))
	// The last bit of this number weighs as much as the least denormal.
	anchor := single.powerOfTwo(1 - f.bias + f.dropped())
	return f.encode(x, f.isDenormal(size).Select(single.add(size, anchor).Sub(anchor), normal))
}

// stochastic adds the top of a random word to the bits of x that it then drops.
func (f narrowFloat) stochastic(x, random expr) expr {
	size := single.magnitude(x)
	denormal := lane.F32ToI32.Of(single.mul(size, single.powerOfTwo(f.bias-1+single.MantissaBits())))
	aligned := f.isDenormal(size).Select(denormal, size.Sub(f.rebias()))
	return unsignedLow(f.encode(x, aligned.Add(random.LShr(k(32-f.dropped()))).LShr(k(f.dropped()))), f.bits)
}

func (f narrowFloat) isDenormal(size expr) expr { return size.LtS(single.powerOfTwo(1 - f.bias)) }

// encode gives the rounded size of x its sign, and deals with overflow and NaNs.
func (f narrowFloat) encode(x, size expr) expr {
	sign, overflows := single.sign(x).LShr(k(32-f.bits)), k(f.largest).LtS(size)
	openBits := func(mask int) expr { return single.nan().AShr(k(31)).And(k(mask)) }
	switch f.specials {
	case nanOnTop:
		return single.isNaN(x).Or(overflows).Select(openBits(f.sign()).Or(k(f.largest+1)), size.Or(sign))
	case infinityAndNaNs:
		return single.isNaN(x).Select(openBits(f.sign()|1).Or(k(f.sign()-2)), size.MinS(k(f.largest+1)).Or(sign))
	case nanForMinusZero:
		return single.isNaN(x).Or(overflows).Select(k(f.sign()), nonZero(size).Select(size.Or(sign), k(0)))
	}
	return single.isNaN(x).Select(openBits(1<<f.bits-1), size.MinS(k(f.largest)).Or(sign))
}

// widenTwo are the singles for the two lowest codes in x.
func (f narrowFloat) widenTwo(x expr) (low, high expr) {
	return f.widen(x), f.widen(x.LShr(k(f.bits)))
}

// nearestTwo has the codes for two singles side by side.
func (f narrowFloat) nearestTwo(low, high expr) expr {
	return unsignedLow(f.nearest(low), f.bits).Or(unsignedLow(f.nearest(high), f.bits).Shl(k(f.bits)))
}

// blockScale reads the exponent field of a single as an E8M0 number, which has
// neither zero nor infinity.
func blockScale(x expr) expr {
	power := x.And(lane.K(single.Exponent()))
	return power.Eq(lane.K(single.Exponent())).Select(single.nan(), power.MaxS(lane.K(single.Quiet())))
}
