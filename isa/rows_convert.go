package isa

import (
	"math"
	"strconv"

	"github.com/gcnsim/gcnsim/isa/lane"
)

func conversionRows() []Row {
	halfAsInteger := lane.F32ToI32.Of(lane.F16ToF32.Of(half.quieted(s0)))
	number := single.quieted(s0)
	saturatedBytes := clampUnsigned(i16s0, 8).Or(clampUnsigned(s0.AShr(k(16)), 8).Shl(k(8)))
	rows := []Row{
		{Name: "V_CVT_F32_I32", Sig: sig(F32, I32), Value: lane.I32ToF32.Of(s0)},
		{Name: "V_CVT_F32_U32", Sig: sig(F32, I32), Value: lane.U32ToF32.Of(s0)},
		{Name: "V_CVT_F64_I32", Sig: sig(F64, I32), Value: lane.I64ToF64.Of(s0.SExt(64))},
		{Name: "V_CVT_F64_U32", Sig: sig(F64, I32), Value: lane.I64ToF64.Of(s0.ZExt(64))},
		{Name: "V_CVT_F16_I16", On: GFX8Up, Sig: sig(F16, I16), Value: lane.F32ToF16.Of(lane.I32ToF32.Of(i16s0))},
		{Name: "V_CVT_F16_U16", On: GFX8Up, Sig: sig(F16, I16), Value: lane.F32ToF16.Of(lane.I32ToF32.Of(u16s0))},
		{Name: "V_CVT_OFF_F32_I4", Sig: sig(F32, I32), Value: single.mul(lane.I32ToF32.Of(signedLow(s0, 4)), single.powerOfTwo(-4)), Traits: NoModeOperand},

		{Name: "V_CVT_I32_F32", Sig: sig(I32, F32), Value: lane.F32ToI32.Of(s0), Traits: HasOMod},
		{Name: "V_CVT_U32_F32", Sig: sig(I32, F32), Value: lane.F32ToU32.Of(s0), Traits: HasOMod},
		{Name: "V_CVT_I32_F64", Sig: sig(I32, F64), Value: lane.F64ToI32.Of(d0), Traits: HasOMod},
		{Name: "V_CVT_U32_F64", Sig: sig(I32, F64), Value: lane.F64ToU32.Of(d0), Traits: HasOMod},
		{Name: "V_CVT_I16_F16", On: GFX8Up, Sig: sig(I16, F16), Value: low16(clampSigned(halfAsInteger, 16)), Traits: HasOMod},
		{Name: "V_CVT_U16_F16", On: GFX8Up, Sig: sig(I16, F16), Value: clampUnsigned(halfAsInteger, 16), Traits: HasOMod},
		{Name: "V_CVT_NORM_I16_F16", On: GFX9Up, Sig: sig(I16, F16), Value: low16(signedNorm(half, s0)), Traits: HasOMod},
		{Name: "V_CVT_NORM_U16_F16", On: GFX9Up, Sig: sig(I16, F16), Value: unsignedNorm(half, s0), Traits: HasOMod},
		{Name: "V_CVT_FLR_I32_F32", Sig: sig(I32, F32), Value: lane.F32ToI32.Of(single.floor(number)), Traits: NoModeOperand},
		{Name: "V_CVT_RPI_I32_F32", Sig: sig(I32, F32), Value: lane.F32ToI32.Of(single.floor(single.add(number, single.powerOfTwo(-1)))), Traits: NoModeOperand},

		{Name: "V_CVT_F16_F32", Sig: sig(F16, F32), Value: lane.F32ToF16.Of(s0), Directed: directedHalf},
		{Name: "V_CVT_F32_F16", Sig: sig(F32, F16), Value: lane.F16ToF32.Of(s0)},
		{Name: "V_CVT_F32_BF16", On: GFX950, Sig: sig(F32, BF16), Value: single.mul(fromBFloat(s0), single.powerOfTwo(0))},
		{Name: "V_CVT_F32_F64", Sig: sig(F32, F64), Value: lane.F64ToF32.Of(d0), Directed: directedSingle},
		{Name: "V_CVT_F64_F32", Sig: sig(F64, F32), Value: lane.F32ToF64.Of(s0)},
		{Name: "V_CVT_I32_I16", On: GFX11Up, Sig: sig(I32, I16), Value: i16s0},
		{Name: "V_CVT_U32_U16", On: GFX11Up, Sig: sig(I32, I16), Value: u16s0},
		{Name: "V_SAT_PK_U8_I16", On: GFX9 | GFX10, Sig: unaryI32, Value: saturatedBytes},
		{Name: "V_SAT_PK_U8_I16", On: GFX11Up, Sig: sig(I16, I32), Value: saturatedBytes},
	}
	for i := range 4 {
		rows = append(rows, Row{Name: "V_CVT_F32_UBYTE" + strconv.Itoa(i), Sig: sig(F32, I32), Value: lane.I32ToF32.Of(element(s0, 8, i)), Traits: NoModeOperand})
	}
	return rows
}

// scaledInteger is x times a factor, rounded to the nearest word. NaN gives 0.
func scaledInteger(p *precision, x expr, factor float64) expr {
	return lane.F64ToI32.Of(double.roundEven(double.mul(p.toDouble(p.quieted(x)), lane.K(math.Float64bits(factor)))))
}

// signedNorm and unsignedNorm spread [-1, 1] and [0, 1] over 16 bits.
func signedNorm(p *precision, x expr) expr {
	return scaledInteger(p, x, math.MaxInt16).MaxS(k(-math.MaxInt16)).MinS(k(math.MaxInt16))
}

func unsignedNorm(p *precision, x expr) expr {
	return clampUnsigned(scaledInteger(p, x, math.MaxUint16), 16)
}

func halfTowardZero(x expr) expr {
	nearest := lane.F32ToF16.Of(x)
	return nearest.Sub(single.less(single.magnitude(x), lane.F16ToF32.Of(half.magnitude(nearest))).ZExt(32))
}

// The rounding modes, as MODE numbers them.
const (
	toNearest = iota
	upward
	downward // and then comes toward zero
)

// directed narrows x, of precision p, under the rounding mode in src1. It steps
// from the nearest number to its neighbour if that went the wrong way.
func directed(p, narrow *precision, x, nearest expr) expr {
	size, rounded := p.magnitude(x), narrow.toSingle(narrow.magnitude(nearest))
	if p == double {
		rounded = single.toDouble(rounded)
	}
	grows := s1.Eq(p.isNegative(x).Select(k(downward), k(upward)))
	step := grows.Select(p.less(rounded, size).ZExt(32), p.less(size, rounded).SExt(32))
	return s1.Eq(k(toNearest)).Or(p.isNaN(x)).Select(nearest, nearest.Add(step))
}

var (
	directedHalf   = low16(directed(single, half, s0, lane.F32ToF16.Of(s0)))
	directedSingle = directed(double, single, d0, lane.F64ToF32.Of(d0))
)

// directedRoundingRows are what llvm.fptrunc.round is until a pass sets MODE for it.
func directedRoundingRows() []Row {
	mode := Slot{Role: Src1, Type: I32, Accepts: AcceptField}
	toHalf := Row{
		Name: "FPTRUNC_ROUND_F16_F32_PSEUDO", On: GFX6To10, Sig: sig(F16, F32, I32), Value: directedHalf, KeepsHighHalf: GFX10Up,
		Slots: []Slot{vgpr(Dst, F16), vgpr(Src0, F32), mode},
	}
	inHalves := with(True16|HasOpSel, variant(toHalf, true16+E64.Suffix(), GFX11Up))
	inHalves.Slots = []Slot{vgpr(Dst, F16), field(Mods0), vgpr(Src0, F32).or(anySource), field(Clamp), field(OMod), field(OpSel), mode}
	return []Row{
		toHalf, variant(toHalf, fake16+E32.Suffix(), GFX11Up), inHalves,
		{Name: "FPTRUNC_ROUND_F32_F64_PSEUDO", Sig: sig(F32, F64, I32), Value: directedSingle, Slots: []Slot{vgpr(Dst, F32), vgpr(Src0, F64), mode}},
	}
}

func fromBFloat(x expr) expr { return x.Shl(k(16)) }

// bfloat rounds a single to its top 16 bits, ties to even.
func bfloat(x expr) expr {
	return high16(single.isNaN(x).Select(single.nan(), x.Add(k(0x7fff)).Add(high16(x).And(k(1)))))
}

// packingRows convert two sources into the halves of one word, or one into a byte.
func packingRows() []Row {
	both := func(convert func(x expr) expr) expr { return pack16(convert(s0), convert(s1)) }
	toI16 := func(x expr) expr { return clampSigned(x, 16) }
	toU16 := func(x expr) expr { return x.MinU(k(0xffff)) }
	fromSingles, fromHalves := sig(I32, F32, F32), sig(I32, F16, F16)
	norms := func(p *precision, norm func(*precision, expr) expr) expr { return pack16(norm(p, s0), norm(p, s1)) }
	shiftedBytes := func(limit func(expr, int) expr) expr {
		return unsignedLow(limit(s0.AShr(s2), 8), 8).Or(unsignedLow(limit(s1.AShr(s2), 8), 8).Shl(k(8)))
	}
	place := s1.Shl(k(3))
	withByte := s2.AndNot(k(0xff).Shl(place)).Or(clampUnsigned(scaledInteger(single, s0, 1), 8).Shl(place))
	return []Row{
		{Name: "V_CVT_PKRTZ_F16_F32", Family: VOP2, Only: shortOn(GFX6To7 | GFX10Up), Sig: sig(V2F16, F32, F32), Value: both(halfTowardZero)},
		{Name: "V_CVT_PK_F16_F32", On: GFX950, Sig: sig(V2F16, F32, F32), Value: both(half.fromSingle), Traits: NoModeOperand},
		{Name: "V_CVT_PK_BF16_F32", On: GFX950, Sig: fromSingles, Value: both(bfloat), Traits: NoModeOperand | HasOMod},
		{Name: "V_CVT_PKNORM_I16_F32", Family: VOP2, Only: shortOnGFX6To7, Sig: fromSingles, Value: norms(single, signedNorm), Traits: NoModeOperand},
		{Name: "V_CVT_PKNORM_U16_F32", Family: VOP2, Only: shortOnGFX6To7, Sig: fromSingles, Value: norms(single, unsignedNorm), Traits: NoModeOperand},
		{Name: "V_CVT_PKNORM_I16_F16", On: GFX9Up, Sig: fromHalves, Value: norms(half, signedNorm), Traits: HasOpSel},
		{Name: "V_CVT_PKNORM_U16_F16", On: GFX9Up, Sig: fromHalves, Value: norms(half, unsignedNorm), Traits: HasOpSel},
		{Name: "V_CVT_PK_I16_I32", Family: VOP2, Only: shortOnGFX6To7, Sig: binaryI32, Value: both(toI16)},
		{Name: "V_CVT_PK_U16_U32", Family: VOP2, Only: shortOnGFX6To7, Sig: binaryI32, Value: both(toU16)},
		{Name: "V_CVT_PK_I16_F32", On: GFX11Up, Sig: fromSingles, Value: both(func(x expr) expr { return toI16(lane.F32ToI32.Of(x)) })},
		{Name: "V_CVT_PK_U16_F32", On: GFX11Up, Sig: fromSingles, Value: both(func(x expr) expr { return toU16(lane.F32ToU32.Of(x)) })},
		{Name: "V_PACK_B32_F16", On: GFX9Up, Sig: fromHalves, Value: pack16(s0, s1), Traits: HasOpSel},
		{Name: "V_ASHR_PK_I8_I32", On: GFX950, Sig: sig(I16, I32, I32, I32), Value: shiftedBytes(clampSigned), Traits: HasOpSel, KeepsHighHalf: GFX950},
		{Name: "V_ASHR_PK_U8_I32", On: GFX950, Sig: sig(I16, I32, I32, I32), Value: shiftedBytes(clampUnsigned), Traits: HasOpSel, KeepsHighHalf: GFX950},
		{Name: "V_CVT_PK_U8_F32", Sig: sig(I32, F32, I32, I32), Value: withByte},
		{Name: "V_CVT_PKACCUM_U8_F32", Family: VOP2, On: GFX6To9, Only: shortOnGFX6To7, Sig: sig(I32, F32, I32), Value: withByte, Implied: ImpliedDst},
	}
}
