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
	unaryF32, binaryF32             = sig(F32, F32), sig(F32, F32, F32)
	unaryI64, binaryI64             = sig(I64, I64), sig(I64, I64, I64)
	unaryI16, binaryI16, ternaryI16 = sig(I16, I16), sig(I16, I16, I16), sig(I16, I16, I16, I16)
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
func mulHiU(a, b expr) expr { return highWord(wideProductU(a, b)) }
func mulHiS(a, b expr) expr { return highWord(wideProductS(a, b)) }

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

// firstUnlikeSign counts the leading bits that equal the sign; it is -1 if all do.
func firstUnlikeSign(x expr) expr { return firstFromTop(x.Xor(x.AShr(k(-1)))) }

// lowBits and signedLowBits extend the low n bits of x, n taken modulo its width.
func lowBits(x, n expr) expr { return x.And(lowMask(x.Width(), n)) }
func signedLowBits(x, n expr) expr {
	sign := lane.Const(x.Width(), 1).Shl(n).LShr(k(1))
	return lowBits(x, n).Xor(sign).Sub(sign)
}

// element and signedElement extend the i-th field of n bits in a word.
func element(x expr, n, i int) expr       { return unsignedLow(x.LShr(k(n*i)), n) }
func signedElement(x expr, n, i int) expr { return x.Shl(k(32 - n*(i+1))).AShr(k(32 - n)) }

func low16(x expr) expr          { return unsignedLow(x, 16) }
func high16(x expr) expr         { return x.LShr(k(16)) }
func pack16(low, high expr) expr { return low16(low).Or(high.Shl(k(16))) }
func pack32(low, high expr) expr { return low.ZExt(64).Or(high.ZExt(64).Shl(k(32))) }

// clampSigned limits x to what n bits hold as a signed number.
func clampSigned(x expr, n int) expr { return x.MaxS(k(-1 << (n - 1))).MinS(k(1<<(n-1) - 1)) }

// clampUnsigned limits the signed x to what n bits hold as an unsigned number.
func clampUnsigned(x expr, n int) expr { return x.MaxS(k(0)).MinS(k(1<<n - 1)) }

func saturatingAdd(a, b expr) expr { return carry(a, b).Select(k(-1), a.Add(b)) }
func distance(a, b expr) expr      { return a.MaxU(b).Sub(a.MinU(b)) }

type operator = func(a, b expr) expr

func median(lesser, greater operator, a, b, c expr) expr {
	return greater(lesser(a, b), lesser(greater(a, b), c))
}

// variant is r under a name with a suffix, on other families.
func variant(r Row, suffix string, on Arch) Row {
	r.Name += suffix
	if r.Twin != "" && r.Twin != Self {
		r.Twin += suffix
	}
	r.On = on
	return r
}

// with is r with more traits.
func with(traits Trait, r Row) Row {
	r.Traits |= traits
	return r
}

// shortOn is the Only of a row that has its 32-bit encodings on just these families.
func shortOn(on Arch) map[Form]Arch { return map[Form]Arch{E32: on, DPP: on, SDWA: on} }

var (
	shortOnGFX6To7 = shortOn(GFX6To7)
	shortOnGFX6To9 = shortOn(GFX6To9)
	withoutDPP     = map[Form]Arch{E64DPP: 0}
)
