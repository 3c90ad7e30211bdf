package isa

import (
	"math"

	"github.com/gcnsim/gcnsim/isa/lane"
)

// The manuals give these functions only to within an error. They are computed
// here in double precision, from primitives, so that every back end and every
// host gives the same bits, nearly always the correctly rounded ones.

func number(x float64) expr { return double.constant(math.Float64bits(x)) }

// twoToThe is the double 2^n, for a word n within the normal range.
func twoToThe(n expr) expr { return n.Add(k(double.Bias())).ZExt(64).Shl(k(double.MantissaBits())) }

// series sums coefficient(i) * x^i over that many terms.
func series(x expr, terms int, coefficient func(i int) float64) expr {
	sum := number(coefficient(terms - 1))
	for i := terms - 2; i >= 0; i-- {
		sum = double.fma(sum, x, number(coefficient(i)))
	}
	return sum
}

// taylor is x^n / n!.
func taylor(x float64, n int) float64 {
	term := 1.0
	for i := 1; i <= n; i++ {
		term = float64(term*x) / float64(i)
	}
	return term
}

func (p *precision) exp2(x expr) expr {
	const limit = 200 // beyond the range of any single
	wide := double.maxNum(double.minNum(p.toDouble(x), number(limit)), number(-limit))
	whole := double.roundEven(wide)
	power := series(double.sub(wide, whole), 11, func(i int) float64 { return taylor(math.Ln2, i) })
	return p.isNaN(x).Select(p.nan(), p.fromDouble(double.mul(power, twoToThe(lane.F64ToI32.Of(whole)))))
}

func (p *precision) log2(x expr) expr {
	// Split x into 2^whole times a number between 1/√2 and √2.
	wide := p.toDouble(x)
	whole := wide.Sub(number(math.Sqrt2 / 2)).AShr(k(double.MantissaBits()))
	near := wide.Sub(whole.Shl(k(double.MantissaBits())))
	s := double.div(double.sub(near, number(1)), double.add(near, number(1)))
	odd := series(double.mul(s, s), 8, func(i int) float64 { return 2 / math.Ln2 / float64(2*i+1) })
	result := p.fromDouble(double.fma(s, odd, lane.I64ToF64.Of(whole)))

	infinity := p.constant(p.Exponent())
	result = p.isNaN(x).Or(p.isNegative(x)).Select(p.nan(), p.isInfinite(x).Select(infinity, result))
	return p.isZero(x).Select(p.negate(infinity), result)
}

// fromWholeTurn is the distance of x from the nearest integer, with its sign.
func (p *precision) fromWholeTurn(x expr) expr {
	return double.sub(p.toDouble(x), double.roundEven(p.toDouble(x)))
}

// quarterSine is the sine of at most a quarter of a turn, either way.
func (p *precision) quarterSine(turns expr) expr {
	odd := series(double.mul(turns, turns), 9, func(i int) float64 { return float64(1-i%2*2) * taylor(2*math.Pi, 2*i+1) })
	return p.fromDouble(double.mul(turns, odd))
}

// sin and cos take turns, not radians, and are exactly zero where they should be.
func (p *precision) sin(x expr) expr {
	turns := p.fromWholeTurn(x)
	mirrored := double.sub(number(0.5).Or(double.sign(turns)), turns)
	return p.isZero(x).Select(x.And(lane.K(p.Sign())), p.quarterSine(double.less(number(0.25), double.magnitude(turns)).Select(mirrored, turns)))
}

func (p *precision) cos(x expr) expr {
	return p.quarterSine(double.sub(number(0.25), double.magnitude(p.fromWholeTurn(x))))
}

// ldexp is x * 2^n, rounded once.
func (p *precision) ldexp(x, n expr) expr {
	wide := p.toDouble(x)
	if p == double {
		// No double is as large as the largest factor, so scale in steps. A step
		// down leaves a whole mantissa above the denormals, and so loses nothing.
		for range 2 {
			step := k(1023).LtS(n).Select(k(1023), n.LtS(k(-1022)).Select(k(53-1022), k(0)))
			wide, n = double.mul(wide, twoToThe(step)), n.Sub(step)
		}
	}
	return p.fromDouble(double.mul(wide, twoToThe(n.MaxS(k(-1022)).MinS(k(1023)))))
}

// frexp splits x into a number in [0.5, 1) and an exponent. A zero, an infinity
// or a NaN stays what it is, with an exponent of 0.
func (p *precision) frexp(x expr) (mantissa, exponent expr) {
	isDenormal, lift := p.exponent(x).Eq(k(0)), p.MantissaBits()
	normal := isDenormal.Select(p.mul(x, p.powerOfTwo(lift)), x)
	isSpecial := p.isZero(x).Or(p.exponent(x).Eq(k(2*p.Bias() + 1)))
	mantissa = normal.And(lane.K(p.Sign() | p.Mantissa())).Or(p.powerOfTwo(-1))
	exponent = p.exponent(normal).Sub(isDenormal.Select(k(p.Bias()-1+lift), k(p.Bias()-1)))
	return isSpecial.Select(p.add(x, x), mantissa), isSpecial.Select(k(0), exponent)
}
