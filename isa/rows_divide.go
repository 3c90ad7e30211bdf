package isa

import "github.com/gcnsim/gcnsim/isa/lane"

// A divider holds the limits by which the division helpers keep the
// Newton-Raphson steps between them clear of overflow and denormals.
type divider struct {
	*precision
	scale         int // the exponent by which operands are scaled
	hugeQuotient  int // a difference of exponents; its negation is that of a tiny one
	tinyNumerator int // a biased exponent
}

// divisionRows are the helpers around a correctly rounded division, and the
// range reduction of trigonometric functions.
func divisionRows() []Row {
	fixup16 := half.row("V_DIV_FIXUP", 3, fixedQuotient(half))
	rows := []Row{
		on(GFX8To9, fixup16), selectingHalves(fixup16, GFX9Up),
		{Name: "V_TRIG_PREOP_F64", Sig: sig(F64, F64, I32), Value: twoOverPiSegment()},
	}
	for _, d := range []divider{{single, 64, 96, 24}, {double, 128, 768, 53}} {
		scale, fmas := d.row("V_DIV_SCALE", 3, nil), d.commutative("V_DIV_FMAS", 3, d.scaledFMA())
		scale.Value, scale.Flag = d.scaledOperand()
		fmas.Cond, fmas.Traits = CondMask, ImplicitVCC|KeepsInputDenormals
		for _, r := range []Row{scale, fmas, d.row("V_DIV_FIXUP", 3, fixedQuotient(d.precision))} {
			r.Only = withoutDPP
			rows = append(rows, r)
		}
	}
	return rows
}

// scaledOperand scales src0, which is the denominator src1 or the numerator
// src2, and says whether the quotient will have to be scaled back.
//
// The manuals' pseudocode does not give right quotients. These are the rules
// that AMD's emulator, rocjitsu, reports from gfx1100 and gfx1201: they look at
// exponent fields where the manuals test for denormal results.
func (d divider) scaledOperand() (value, rescale expr) {
	x, denominator, numerator := d.s0, d.s1, d.s2
	up, down := d.mul(x, d.powerOfTwo(d.scale)), d.mul(x, d.powerOfTwo(-d.scale))
	isDenominator, quotient := d.equal(x, denominator), d.exponent(numerator).Sub(d.exponent(denominator))
	isHuge, isTiny := k(d.hugeQuotient-1).LtS(quotient), quotient.LtS(k(1-d.hugeQuotient))
	isDenormal := d.exponent(denominator).Eq(k(0))
	hasTinyReciprocal := k(2*d.Bias() - 2).LtS(d.exponent(denominator))

	value = d.exponent(numerator).LtS(k(d.tinyNumerator+1)).Select(up, x)
	value = isTiny.Select(isDenominator.Select(x, up), value)
	value = hasTinyReciprocal.Select(isTiny.AndNot(isDenominator).Select(x, down), value)
	value = isDenormal.Select(up, value)
	value = isHuge.Select(isDenominator.Select(up, x), value)
	return d.isZero(denominator).Or(d.isZero(numerator)).Select(d.nan(), value), isHuge.Or(isTiny)
}

// scaledFMA is a fused multiply-add that, under the condition, undoes the
// scaling before it rounds. The manuals name only one factor; the quotient,
// src2, shows which way the operands went.
func (d divider) scaledFMA() expr {
	a, b, c := d.s0, d.s1, d.s2
	up, down := d.powerOfTwo(d.scale), d.powerOfTwo(-d.scale)
	sum := d.fma(a, b, c)

	// Scaling down to a denormal rounds again. That does harm only to a sum
	// that was rounded onto a tie, so step off it toward the exact value.
	halfStep := d.powerOfTwo(d.scale - d.Bias() - d.MantissaBits())
	isTie := d.equal(d.magnitude(d.sub(sum, d.mul(d.mul(sum, down), up))), halfStep)
	rest, restLost := d.exactSum(c, d.negate(sum))
	lost := d.add(d.fma(a, b, rest), restLost)
	untied := isTie.AndNot(d.isZero(lost)).Select(d.add(sum, halfStep.Or(d.sign(lost))), sum)

	// Beside a product that overflows, a small addend can only break a tie.
	scaledDown := d.isInfinite(sum).AndNot(d.isInfinite(b)).Select(d.fma(d.mul(a, down), b, c), d.mul(untied, down))
	isLarge := k(d.Bias()).LtS(d.exponent(c))
	return cond.Select(isLarge.Select(d.mul(sum, up), scaledDown), sum)
}

// fixedQuotient is the quotient src0 of src2 by src1, with the special cases
// put right. The manuals test the denominator's exponent for overflow, in a
// case that it cannot reach; it is the quotient's that shows it.
func fixedQuotient(p *precision) expr {
	quotient, denominator, numerator := p.s0, p.s1, p.s2
	isInfinite := p.isZero(denominator).Or(p.isInfinite(numerator))
	isZero := p.isInfinite(denominator).Or(p.isZero(numerator))
	infinity, size := p.constant(p.Exponent()), p.magnitude(quotient)
	if p != half {
		underflows := p.exponent(numerator).Sub(p.exponent(denominator)).LtS(k(-p.Bias() - p.MantissaBits()))
		size = underflows.Select(k(0), p.isNaN(quotient).Select(infinity, size))
	}
	size = isInfinite.Select(infinity, isZero.Select(k(0), size))
	isInvalid := p.isNaN(denominator).Or(p.isNaN(numerator)).Or(isInfinite.And(isZero))
	return isInvalid.Select(p.nan(), size.Or(p.sign(denominator.Xor(numerator))))
}

// twoOverPi is the first 1201 bits of the fraction of 2/π.
var twoOverPi = [...]uint64{
	0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
	0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
	0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
	0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000,
}

// twoOverPiSegment is the src1-th run of 53 bits of 2/π that matters to src0.
func twoOverPiSegment() expr {
	exponent := double.exponent(d0)
	start := unsignedLow(s1, 5).Mul(k(53)).Add(exponent.Sub(k(1077)).MaxS(k(0)))
	first, second := lane.Const(64, 0), lane.Const(64, 0)
	index := start.LShr(k(6))
	for i, word := range twoOverPi {
		first, second = index.Eq(k(i)).Select(lane.K(word), first), index.Eq(k(i-1)).Select(lane.K(word), second)
	}
	bits := first.Shl(start).Or(second.LShr(k(1)).LShr(start.Not())).LShr(k(11))
	scale := exponent.LtS(k(1968)).Select(k(-53), k(128-53)).Sub(start)

	// The result is rounded toward zero, so drop what a denormal cannot hold.
	excess := k(-1074).Sub(scale).MaxS(k(0)).MinS(k(63))
	return double.ldexp(lane.I64ToF64.Of(bits.LShr(excess).Shl(excess)), scale)
}
