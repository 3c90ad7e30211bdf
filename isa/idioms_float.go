package isa

import "github.com/gcnsim/gcnsim/isa/lane"

// Negate flips the sign of a float.
func Negate(f lane.Format, x *lane.Expr) *lane.Expr { return x.Xor(lane.K(f.Sign())) }

// Magnitude clears the sign of a float.
func Magnitude(f lane.Format, x *lane.Expr) *lane.Expr { return x.And(lane.K(f.Sign() - 1)) }

// IsNaN tests a float.
func IsNaN(f lane.Format, x *lane.Expr) *lane.Expr { return lane.K(f.Exponent()).LtS(Magnitude(f, x)) }

// Flush turns a denormal into a zero of its sign.
func Flush(f lane.Format, x *lane.Expr) *lane.Expr {
	return x.And(lane.K(f.Exponent())).Eq(k(0)).Select(x.AndNot(lane.K(f.Mantissa())), x)
}

// A precision lets one row serve the half, single and double variant of an
// instruction. Its methods are the arithmetic of that format.
type precision struct {
	lane.Format
	suffix     string
	typ        Type
	integer    Type // of an exponent or a class mask that goes with it
	on         Arch
	s0, s1, s2 expr
}

var (
	half       = &precision{lane.Half, "_F16", F16, I16, GFX8Up, s0, s1, s2}
	single     = &precision{lane.Single, "_F32", F32, I32, AnyArch, s0, s1, s2}
	double     = &precision{lane.Double, "_F64", F64, I32, AnyArch, d0, d1, d2}
	precisions = []*precision{half, single, double}
)

// row is the instruction stem+suffix on that many sources of this precision.
func (p *precision) row(stem string, sources int, value expr) Row {
	return Row{Name: stem + p.suffix, On: p.on, Sig: sig(p.typ, []Type{p.typ, p.typ, p.typ}[:sources]...), Value: value}
}

// commutative is row for an instruction that is its own twin.
func (p *precision) commutative(stem string, sources int, value expr) Row {
	r := p.row(stem, sources, value)
	r.Twin = Self
	return r
}

func (p *precision) constant(bits uint64) expr { return lane.Const(p.Width(), bits) }
func (p *precision) powerOfTwo(n int) expr     { return p.constant(p.PowerOfTwo(n)) }
func (p *precision) negate(x expr) expr        { return Negate(p.Format, x) }
func (p *precision) magnitude(x expr) expr     { return Magnitude(p.Format, x) }
func (p *precision) sign(x expr) expr          { return x.And(lane.K(p.Sign())) }
func (p *precision) isNegative(x expr) expr    { return nonZero(p.sign(x)) }
func (p *precision) isNaN(x expr) expr         { return IsNaN(p.Format, x) }
func (p *precision) isZero(x expr) expr        { return p.magnitude(x).Eq(k(0)) }
func (p *precision) isInfinite(x expr) expr    { return p.magnitude(x).Eq(lane.K(p.Exponent())) }

func (p *precision) isSignalling(x expr) expr {
	return p.isNaN(x).And(x.And(lane.K(p.Quiet())).Eq(k(0)))
}

// exponent is the biased exponent field, as a word.
func (p *precision) exponent(x expr) expr {
	return p.magnitude(x).LShr(k(p.MantissaBits())).Trunc(32)
}

// nan is a quiet NaN. It goes through arithmetic, which leaves its payload undefined.
func (p *precision) nan() expr {
	quiet := p.constant(p.Exponent() | p.Quiet())
	return p.add(quiet, quiet)
}

// quieted is for results that depend only on whether x is a NaN: converting a
// signalling one would leave that undefined.
func (p *precision) quieted(x expr) expr { return p.isNaN(x).Select(x.Or(lane.K(p.Quiet())), x) }

// apply computes with the primitive of p's size. Halves are computed as
// singles, which have enough bits for the second rounding to do no harm.
func (p *precision) apply(onSingles, onDoubles *lane.Prim, operands ...expr) expr {
	switch p.Format {
	case lane.Double:
		return onDoubles.Of(operands...)
	case lane.Single:
		return onSingles.Of(operands...)
	}
	for i, x := range operands {
		operands[i] = lane.F16ToF32.Of(x)
	}
	if onSingles.Result == lane.Integer {
		return onSingles.Of(operands...)
	}
	return lane.F32ToF16.Of(onSingles.Of(operands...))
}

// order is apply for the primitives that treat all NaNs alike.
func (p *precision) order(onSingles, onDoubles *lane.Prim, a, b expr) expr {
	if p.Format == lane.Half {
		a, b = p.quieted(a), p.quieted(b)
	}
	return p.apply(onSingles, onDoubles, a, b)
}

func (p *precision) add(a, b expr) expr    { return p.apply(lane.FAdd32, lane.FAdd64, a, b) }
func (p *precision) sub(a, b expr) expr    { return p.add(a, p.negate(b)) }
func (p *precision) mul(a, b expr) expr    { return p.apply(lane.FMul32, lane.FMul64, a, b) }
func (p *precision) div(a, b expr) expr    { return p.apply(lane.FDiv32, lane.FDiv64, a, b) }
func (p *precision) sqrt(x expr) expr      { return p.apply(lane.Sqrt32, lane.Sqrt64, x) }
func (p *precision) floor(x expr) expr     { return p.apply(lane.Floor32, lane.Floor64, x) }
func (p *precision) ceil(x expr) expr      { return p.negate(p.floor(p.negate(x))) }
func (p *precision) roundEven(x expr) expr { return p.apply(lane.RoundEven32, lane.RoundEven64, x) }
func (p *precision) less(a, b expr) expr   { return p.order(lane.FLt32, lane.FLt64, a, b) }
func (p *precision) equal(a, b expr) expr  { return p.order(lane.FEq32, lane.FEq64, a, b) }
func (p *precision) minNum(a, b expr) expr { return p.order(lane.FMin32, lane.FMin64, a, b) }
func (p *precision) maxNum(a, b expr) expr { return p.order(lane.FMax32, lane.FMax64, a, b) }

func (p *precision) trunc(x expr) expr { return p.floor(p.magnitude(x)).Xor(p.sign(x)) }

// min and max prefer a number to a NaN, except that in IEEE mode a signalling
// NaN makes the result a quiet one.
func (p *precision) min(a, b expr) expr { return p.unlessSignalled(a, b, p.minNum(a, b)) }
func (p *precision) max(a, b expr) expr { return p.unlessSignalled(a, b, p.maxNum(a, b)) }

func (p *precision) unlessSignalled(a, b, result expr) expr {
	return cond.And(p.isSignalling(a).Or(p.isSignalling(b))).Select(p.nan(), result)
}

// minimum and maximum give a NaN for any NaN.
func (p *precision) minimum(a, b expr) expr { return p.unlessUnordered(a, b, p.minNum(a, b)) }
func (p *precision) maximum(a, b expr) expr { return p.unlessUnordered(a, b, p.maxNum(a, b)) }

func (p *precision) unlessUnordered(a, b, result expr) expr {
	return p.isNaN(a).Or(p.isNaN(b)).Select(p.nan(), result)
}

// mad is the unfused multiply-add, whose product is flushed like its result.
func (p *precision) mad(a, b, c expr) expr { return p.add(Flush(p.Format, p.mul(a, b)), c) }

func (p *precision) fma(a, b, c expr) expr {
	if p.Format != lane.Half {
		return p.apply(lane.FMA32, lane.FMA64, a, b, c)
	}
	// The product is exact in a single. Rounding the sum to odd makes the
	// second rounding give what one rounding would.
	sum, lost := single.exactSum(single.mul(lane.F16ToF32.Of(a), lane.F16ToF32.Of(b)), lane.F16ToF32.Of(c))
	truncated := sum.Sub(sum.Xor(lost).LShr(k(31)))
	return lane.F32ToF16.Of(single.less(k(0), single.magnitude(lost)).Select(truncated.Or(k(1)), sum))
}

// exactSum is a + b and what its rounding lost.
func (p *precision) exactSum(a, b expr) (sum, lost expr) {
	sum = p.add(a, b)
	part := p.sub(sum, a)
	return sum, p.add(p.sub(a, p.sub(sum, part)), p.sub(b, part))
}

// toSingle widens a half or a single.
func (p *precision) toSingle(x expr) expr {
	if p.Format == lane.Half {
		return lane.F16ToF32.Of(x)
	}
	return x
}

// fromSingle is the inverse of toSingle.
func (p *precision) fromSingle(x expr) expr {
	if p.Format == lane.Half {
		return lane.F32ToF16.Of(x)
	}
	return x
}

func (p *precision) toDouble(x expr) expr {
	if p.Format == lane.Double {
		return x
	}
	return lane.F32ToF64.Of(p.toSingle(x))
}

// fromDouble rounds a half twice, so it suits only what has few enough bits.
func (p *precision) fromDouble(x expr) expr {
	if p.Format == lane.Double {
		return x
	}
	return p.fromSingle(lane.F64ToF32.Of(x))
}
