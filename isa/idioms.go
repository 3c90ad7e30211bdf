package isa

import "github.com/gcnsim/gcnsim/isa/lane"

// The inputs of a lane function, under the manuals' names.
var (
	s0, s1, s2 = lane.Arg(lane.A, 32), lane.Arg(lane.B, 32), lane.Arg(lane.C, 32)
	d0, d1, d2 = lane.Arg(lane.A, 64), lane.Arg(lane.B, 64), lane.Arg(lane.C, 64)
	cond       = lane.Arg(lane.M, 1)
)

// The commonest signatures.
var (
	unaryI32, binaryI32, ternaryI32 = sig(I32, I32), sig(I32, I32, I32), sig(I32, I32, I32, I32)
	unaryF32, binaryF32, ternaryF32 = sig(F32, F32), sig(F32, F32, F32), sig(F32, F32, F32, F32)
)

type expr = *lane.Expr

func k(value int) expr { return lane.K(value) }

// A size lets one row serve the 32-bit and the 64-bit variant of an instruction.
type size struct {
	suffix     string
	typ        Type
	s0, s1, s2 expr
}

var sizes = []size{{"32", I32, s0, s1, s2}, {"64", I64, d0, d1, d2}}

func nonZero(x expr) expr { return x.Ne(k(0)) }

// unsignedLow and signedLow extend the low n bits of a word.
func unsignedLow(x expr, n int) expr { return x.And(k(1<<n - 1)) }
func signedLow(x expr, n int) expr   { return x.Shl(k(32 - n)).AShr(k(32 - n)) }

// lowMask has the low n bits set, n taken modulo the width w.
func lowMask(w lane.Width, n expr) expr { return lane.Const(w, 1).Shl(n).Sub(k(1)) }

func highWord(x expr) expr  { return x.LShr(k(32)).Trunc(32) }
func mulHiU(a, b expr) expr { return highWord(a.ZExt(64).Mul(b.ZExt(64))) }
func mulHiS(a, b expr) expr { return highWord(a.SExt(64).Mul(b.SExt(64))) }

func addWithCarry(a, b expr) expr  { return a.Add(b).Add(cond.ZExt(32)) }
func subWithBorrow(a, b expr) expr { return a.Sub(b).Sub(cond.ZExt(32)) }
func carry(a, b expr) expr         { return a.Add(b).LtU(a) }
func carryWithCarry(a, b expr) expr {
	return carry(a, b).Or(cond.And(a.Add(b).Eq(k(-1))))
}
func borrowWithBorrow(a, b expr) expr { return a.LtU(b).Or(cond.And(a.Eq(b))) }

func addOverflows(a, b expr) expr { return a.Add(b).Xor(a).And(a.Add(b).Xor(b)).LtS(k(0)) }
func subOverflows(a, b expr) expr { return a.Xor(b).And(a.Sub(b).Xor(a)).LtS(k(0)) }

// firstFromTop and firstFromBottom find a set bit; they are -1 if there is none.
func firstFromTop(x expr) expr    { return nonZero(x).Select(x.LeadingZeros(), k(-1)) }
func firstFromBottom(x expr) expr { return firstFromTop(x.Reverse()) }

func fadd(a, b expr) expr { return lane.FAdd32.Of(a, b) }
func fmul(a, b expr) expr { return lane.FMul32.Of(a, b) }
func fsub(a, b expr) expr { return fadd(a, Negate(lane.Single, b)) }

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

func isSignalling(f lane.Format, x expr) expr {
	return IsNaN(f, x).And(x.And(lane.K(f.Quiet())).Eq(k(0)))
}

// minOrMax applies pick, except that in IEEE mode a signalling NaN makes the
// result a quiet one.
func minOrMax(pick *lane.Prim, a, b expr) expr {
	f := pick.Result
	nan := lane.K(f.Exponent() | f.Quiet())
	return cond.And(isSignalling(f, a).Or(isSignalling(f, b))).Select(pick.Of(nan, nan), pick.Of(a, b))
}

// mad is the unfused multiply-add, whose product is flushed like its result.
func mad(a, b, c expr) expr { return fadd(Flush(lane.Single, fmul(a, b)), c) }
