package isa

import (
	"strings"

	"github.com/gcnsim/gcnsim/isa/lane"
)

// hasMAD32 and hasMAD16 are the families with the unfused multiply-add.
const (
	hasMAD32 = GFX6To10 &^ (CDNA3Up | GFX1030)
	hasMAD16 = GFX8To9
)

func on(families Arch, r Row) Row {
	r.On &= families
	return r
}

// approximations are the functions that the hardware gives to within an error.
// Those on singles flush denormals.
func approximations(p *precision, prefix string) []Row {
	x, one := p.s0, p.powerOfTwo(0)
	rows := []Row{
		p.row(prefix+"RCP", 1, p.div(one, x)),
		p.row(prefix+"SQRT", 1, p.sqrt(x)),
		p.row(prefix+"RSQ", 1, p.fromDouble(double.div(double.powerOfTwo(0), double.sqrt(p.toDouble(x))))),
	}
	if p != double {
		rows = append(rows, p.row(prefix+"EXP", 1, p.exp2(x)), p.row(prefix+"LOG", 1, p.log2(x)))
	}
	for i := range rows {
		if rows[i].Traits = Approximate; p == single {
			rows[i].Traits |= FlushesDenormals
		}
	}
	return rows
}

// finiteApproximations are those of gfx6 and gfx7 that replace an infinite
// result: by the largest number or, in the legacy ones, by zero.
func finiteApproximations(p *precision, plain []Row) []Row {
	replacing := func(r Row, infix string, size uint64) Row {
		r.Name, r.On = strings.TrimSuffix(r.Name, p.suffix)+infix+p.suffix, GFX6To7
		r.Value = p.isInfinite(r.Value).Select(p.sign(r.Value).Or(lane.K(size)), r.Value)
		return r
	}
	rcp, rsq, largest := plain[0], plain[2], p.Exponent()-1
	rows := []Row{replacing(rcp, "_CLAMP", largest), replacing(rsq, "_CLAMP", largest)}
	if p == double {
		return rows
	}
	log := named("V_LOG_CLAMP_F32", GFX6To7, plain[4])
	log.Value = log.Value.Eq(lane.K(p.Sign()|p.Exponent())).Select(lane.K(p.Sign()|largest), log.Value)
	return append(rows, replacing(rcp, "_LEGACY", 0), replacing(rsq, "_LEGACY", 0), log)
}

func roundings(p *precision, prefix string) []Row {
	return []Row{
		p.row(prefix+"FLOOR", 1, p.floor(p.s0)), p.row(prefix+"CEIL", 1, p.ceil(p.s0)),
		p.row(prefix+"TRUNC", 1, p.trunc(p.s0)), p.row(prefix+"RNDNE", 1, p.roundEven(p.s0)),
	}
}

func unaryFloatRows() []Row {
	var rows []Row
	for _, p := range precisions {
		x, one := p.s0, p.powerOfTwo(0)
		for _, r := range roundings(p, "V_") {
			if p == double {
				r.On = GFX7Up
			}
			rows = append(rows, r)
		}
		// A tiny negative number would round up to 1, which is no fraction.
		fraction := p.sub(x, p.floor(x))
		mantissa, _ := p.frexp(x)
		approximate := approximations(p, "V_")
		if p != half {
			approximate = append(approximate, finiteApproximations(p, approximate)...)
		}
		rows = append(append(rows, approximate...),
			p.row("V_FRACT", 1, p.equal(fraction, one).Select(one.Sub(k(1)), fraction)),
			p.row("V_FREXP_MANT", 1, mantissa))
		if p != double {
			rows = append(rows,
				with(Approximate, p.row("V_SIN", 1, p.sin(x))),
				with(Approximate, p.row("V_COS", 1, p.cos(x))))
		}
	}
	exponent := func(p *precision) expr {
		_, exponent := p.frexp(p.s0)
		return exponent
	}
	const inexact = Approximate | FlushesDenormals
	return append(rows,
		Row{Name: "V_FREXP_EXP_I16_F16", On: GFX8Up, Sig: sig(I16, F16), Value: low16(exponent(half)), Traits: HasOMod},
		Row{Name: "V_FREXP_EXP_I32_F32", Sig: sig(I32, F32), Value: exponent(single)},
		Row{Name: "V_FREXP_EXP_I32_F64", Sig: sig(I32, F64), Value: exponent(double), Traits: HasOMod},
		Row{Name: "V_RCP_IFLAG_F32", Sig: unaryF32, Value: single.div(single.powerOfTwo(0), s0), Traits: inexact},
		Row{Name: "V_EXP_LEGACY_F32", On: GFX7 | GFX8To9, Sig: unaryF32, Value: single.exp2(s0), Traits: inexact},
		Row{Name: "V_LOG_LEGACY_F32", On: GFX7 | GFX8To9, Sig: unaryF32, Value: single.log2(s0), Traits: inexact})
}

func withIdentity(bits uint64, r Row) Row {
	r.Identity = identity(bits)
	return r
}

func usingIEEE(r Row) Row {
	r.Cond = CondIEEE
	return r
}

// arithmetic is add, multiply, minimum and maximum.
func arithmetic(p *precision, prefix string) []Row {
	a, b := p.s0, p.s1
	return []Row{
		withIdentity(p.Sign(), p.commutative(prefix+"ADD", 2, p.add(a, b))),
		withIdentity(p.PowerOfTwo(0), p.commutative(prefix+"MUL", 2, p.mul(a, b))),
		withIdentity(p.Exponent(), usingIEEE(p.commutative(prefix+"MIN", 2, p.min(a, b)))),
		withIdentity(p.Sign()|p.Exponent(), usingIEEE(p.commutative(prefix+"MAX", 2, p.max(a, b)))),
	}
}

// legacyFactors are src0 and src1 by the DX9 rule: zero times anything is +0.
func legacyFactors() (a, b expr) {
	eitherIsZero := single.isZero(s0).Or(single.isZero(s1))
	return eitherIsZero.Select(k(0), s0), eitherIsZero.Select(k(0), s1)
}

func binaryFloatRows() []Row {
	var rows []Row
	for _, p := range []*precision{half, single} {
		sub, subrev := p.row("V_SUB", 2, p.sub(s0, s1)), withIdentity(0, p.row("V_SUBREV", 2, p.sub(s1, s0)))
		sub.Twin, subrev.Twin = subrev.Name, sub.Name
		rows = append(append(rows, arithmetic(p, "V_")...), sub, subrev)
	}
	// Doubles have a short encoding, and other names, from gfx12.
	for i, r := range arithmetic(double, "V_") {
		short := on(GFX12, r)
		short.Name = [...]string{"V_ADD_F64_pseudo", "V_MUL_F64_pseudo", "V_MIN_NUM_F64", "V_MAX_NUM_F64"}[i]
		r.Family = VOP3
		rows = append(rows, on(^GFX12, r), short)
	}
	isAtLeast := single.less(s1, s0).Or(single.equal(s0, s1))
	return append(rows,
		Row{Name: "V_MUL_LEGACY_F32", Only: shortOn(^CDNA2Up), Sig: binaryF32, Value: single.mul(legacyFactors()), Twin: Self},
		Row{Name: "V_MIN_LEGACY_F32", On: GFX6To7, Sig: binaryF32, Value: single.less(s0, s1).Select(s0, s1)},
		Row{Name: "V_MAX_LEGACY_F32", On: GFX6To7, Sig: binaryF32, Value: isAtLeast.Select(s0, s1)},
		Row{Name: "V_LDEXP_F16", On: GFX8Up, Sig: sig(F16, F16, I16), Value: half.ldexp(s0, i16s1)},
		Row{Name: "V_LDEXP_F32", Only: shortOnGFX6To7, Sig: sig(F32, F32, I32), Value: single.ldexp(s0, s1)},
		Row{Name: "V_LDEXP_F64", Family: VOP3, Sig: sig(F64, F64, I32), Value: double.ldexp(d0, s1)})
}

// accumulating is the multiply-add r in the short encoding that adds to its destination.
func accumulating(r Row, name string, families Arch) Row {
	r.Name, r.Family, r.On = name, VOP2, families
	return with(Accumulates, r)
}

// withConstant is the multiply-add r with a literal for one source.
func withConstant(r Row, name string, families Arch, source int) Row {
	typ := r.Sig.Dst
	if r.Family.IsSALU() {
		r.Slots = r.scalarSlots()
	} else {
		r.Family, r.Slots = VOP2, r.vectorSlots(E32)
	}
	r.Slots[1+source] = Slot{Role: Src(source), Type: typ, Accepts: AcceptLiteral}
	r.Name, r.On = name, families
	return r
}

// selectingHalves is the variant of a 16-bit row that gfx9 gave op_sel.
func selectingHalves(r Row, families Arch) Row {
	return keepingHighHalf(with(HasOpSel, variant(r, "_gfx9", families)))
}

func keepingHighHalf(r Row) Row {
	r.KeepsHighHalf = GFX9Up
	return r
}

func multiplyAddRows() []Row {
	fma := func(p *precision) Row { return p.commutative("V_FMA", 3, p.fma(p.s0, p.s1, p.s2)) }
	mad := func(p *precision) Row { return with(FlushesDenormals, p.commutative("V_MAD", 3, p.mad(s0, s1, s2))) }
	fma16, fma32, fma64, mad16, mad32 := fma(half), fma(single), fma(double), mad(half), mad(single)
	a, b := legacyFactors()
	legacyMAD := with(FlushesDenormals, single.commutative("V_MAD_LEGACY", 3, single.mad(a, b, s2)))
	legacyFMA := single.commutative("V_FMA_LEGACY", 3, single.fma(a, b, s2))
	legacyFMAC := accumulating(legacyFMA, "V_FMAC_LEGACY_F32", GFX1030|GFX11)
	legacyMAC := accumulating(legacyMAD, "V_MAC_LEGACY_F32", GFX6To7|GFX1010)
	lowest := single.constant(single.Sign() | (single.Exponent() - 1))
	isUnlit := single.less(lowest, s1).And(single.less(k(0), s2)).Not()
	legacyMAC.Only = map[Form]Arch{DPP: 0, E64DPP: 0}
	legacyFMAC.Only, legacyFMA.Only = legacyMAC.Only, legacyMAC.Only
	return []Row{
		on(GFX8To9, fma16), selectingHalves(fma16, GFX9Up), fma32, fma64,
		on(hasMAD16, mad16), selectingHalves(mad16, GFX9), on(hasMAD32, mad32),
		on(GFX6To7|GFX10Up, single.row("V_MULLIT", 3, isUnlit.Select(lowest, single.mul(a, b)))),
		on(hasMAD32, legacyMAD), legacyMAC, on(GFX1030|GFX11Up, legacyFMA), legacyFMAC,
		keepingHighHalf(accumulating(mad16, "V_MAC_F16", hasMAD16)),
		keepingHighHalf(withConstant(mad16, "V_MADMK_F16", hasMAD16, 1)),
		keepingHighHalf(withConstant(mad16, "V_MADAK_F16", hasMAD16, 2)),
		accumulating(mad32, "V_MAC_F32", hasMAD32),
		withConstant(mad32, "V_MADMK_F32", hasMAD32, 1),
		withConstant(mad32, "V_MADAK_F32", hasMAD32, 2),
		accumulating(fma16, "V_FMAC_F16", GFX10Up),
		withConstant(fma16, "V_FMAMK_F16", GFX10Up, 1),
		withConstant(fma16, "V_FMAAK_F16", GFX10Up, 2),
		accumulating(fma32, "V_FMAC_F32", GFX906Up),
		withConstant(fma32, "V_FMAMK_F32", CDNA3Up|GFX10Up, 1),
		withConstant(fma32, "V_FMAAK_F32", CDNA3Up|GFX10Up, 2),
		accumulating(fma64, "V_FMAC_F64", CDNA2Up),
	}
}

// orderingRows pick among three floats, or among two without losing a NaN.
func orderingRows() []Row {
	var rows []Row
	for _, p := range precisions {
		add := func(stem string, families Arch, sources int, traits Trait, value expr) {
			r := with(traits, on(families, p.commutative(stem, sources, value)))
			if !r.Has(NoModeOperand) {
				r = usingIEEE(r)
			}
			if p == half {
				r = with(HasOpSel, on(GFX9Up, r))
			}
			rows = append(rows, r)
		}
		a, b, c := p.s0, p.s1, p.s2
		minimum, maximum := p.minimum(a, b), p.maximum(a, b)
		add("V_MINIMUM", GFX12, 2, NoModeOperand, minimum)
		add("V_MAXIMUM", GFX12, 2, NoModeOperand, maximum)
		if p == double {
			continue
		}
		ofThree := GFX12
		if p == single {
			ofThree |= GFX950
		}
		add("V_MINIMUM3", ofThree, 3, NoModeOperand, p.minimum(minimum, c))
		add("V_MAXIMUM3", ofThree, 3, NoModeOperand, p.maximum(maximum, c))
		add("V_MINIMUMMAXIMUM", GFX12, 3, NoModeOperand, p.maximum(minimum, c))
		add("V_MAXIMUMMINIMUM", GFX12, 3, NoModeOperand, p.minimum(maximum, c))

		least, greatest := p.min(a, b), p.max(a, b)
		min3, anyNaN := p.min(least, c), p.isNaN(a).Or(p.isNaN(b)).Or(p.isNaN(c))
		add("V_MIN3", AnyArch, 3, 0, min3)
		add("V_MAX3", AnyArch, 3, 0, p.max(greatest, c))
		add("V_MED3", AnyArch, 3, OrderSignsZero, anyNaN.Select(min3, p.median(a, b, c)))
		rows[len(rows)-1].Twin = ""
		add("V_MINMAX", GFX11Up, 3, 0, p.max(least, c))
		add("V_MAXMIN", GFX11Up, 3, 0, p.min(greatest, c))
	}
	return rows
}

// median leaves out the first source that equals the greatest. Which one that
// is decides the sign of a zero.
func (p *precision) median(a, b, c expr) expr {
	greatest := p.maxNum(p.maxNum(a, b), c)
	return p.equal(greatest, a).Select(p.maxNum(b, c), p.maxNum(a, p.equal(greatest, b).Select(c, b)))
}

// cubeRows map a direction (x, y, z) to a face of a cube and a place on it.
func cubeRows() []Row {
	p, x, y, z := single, s0, s1, s2
	dominates := func(a, b expr) expr {
		a, b = p.magnitude(a), p.magnitude(b)
		return p.less(b, a).Or(p.equal(a, b))
	}
	byAxis := func(onX, onY, onZ expr) expr {
		return dominates(z, x).And(dominates(z, y)).Select(onZ, dominates(y, x).Select(onY, onX))
	}
	isBelow := func(axis expr) expr { return p.less(axis, k(0)) }
	flippedBy := func(axis, value expr) expr { return isBelow(axis).Select(p.negate(value), value) }
	face := func(first int, axis expr) expr { return k(first).Add(isBelow(axis).ZExt(32)) }
	return []Row{
		p.row("V_CUBEID", 3, lane.I32ToF32.Of(byAxis(face(0, x), face(2, y), face(4, z)))),
		p.row("V_CUBESC", 3, byAxis(flippedBy(x, p.negate(z)), x, flippedBy(z, x))),
		p.row("V_CUBETC", 3, byAxis(p.negate(y), flippedBy(y, z), p.negate(y))),
		p.row("V_CUBEMA", 3, p.mul(p.powerOfTwo(1), byAxis(x, y, z))),
	}
}

// scalarFloatRows are the float instructions of gfx12 that write an SGPR.
func scalarFloatRows() []Row {
	rows := []Row{
		{Name: "S_CVT_F32_I32", Sig: sig(F32, I32), Value: lane.I32ToF32.Of(s0)},
		{Name: "S_CVT_F32_U32", Sig: sig(F32, I32), Value: lane.U32ToF32.Of(s0)},
		{Name: "S_CVT_I32_F32", Sig: sig(I32, F32), Value: lane.F32ToI32.Of(s0)},
		{Name: "S_CVT_U32_F32", Sig: sig(I32, F32), Value: lane.F32ToU32.Of(s0)},
		{Name: "S_CVT_F16_F32", Sig: sig(F16, F32), Value: lane.F32ToF16.Of(s0)},
		{Name: "S_CVT_F32_F16", Sig: sig(F32, F16), Value: lane.F16ToF32.Of(s0)},
		{Name: "S_CVT_HI_F32_F16", Sig: sig(F32, V2F16), Value: lane.F16ToF32.Of(high16(s0))},
		{Name: "S_CVT_PK_RTZ_F16_F32", Sig: sig(V2F16, F32, F32), Value: pack16(halfTowardZero(s0), halfTowardZero(s1))},
	}
	for _, p := range []*precision{half, single} {
		fma := p.commutative("S_FMAC", 3, p.fma(s0, s1, s2))
		rows = append(append(append(rows, roundings(p, "S_")...), arithmetic(p, "S_")...),
			p.row("S_SUB", 2, p.sub(s0, s1)), with(Accumulates, fma),
			with(NoModeOperand, p.commutative("S_MINIMUM", 2, p.minimum(s0, s1))),
			with(NoModeOperand, p.commutative("S_MAXIMUM", 2, p.maximum(s0, s1))))
		if fma.Family = SOP2; p == single {
			rows = append(rows, withConstant(fma, "S_FMAMK_F32", GFX12, 1), withConstant(fma, "S_FMAAK_F32", GFX12, 2))
		}
		// These borrow the vector unit and its encoding, but work on scalars.
		for _, r := range approximations(p, "V_S_") {
			r.Name, r.Uses = r.Name+E64.Suffix(), []Reg{Exec}
			r.Slots = []Slot{sgpr(Dst, p.typ), field(Mods0), sgpr(Src0, p.typ).or(scalarSource), field(Clamp), field(OMod)}
			rows = append(rows, r)
		}
	}
	for i := range rows {
		if rows[i].On = GFX12; rows[i].Sig.NumSources() == 1 {
			rows[i].Family = SOP1
		}
	}
	return rows
}
