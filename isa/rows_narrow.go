package isa

import (
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/isa/lane"
)

// namesNarrowFloat reports whether an opcode would be among narrowFloatRows.
func namesNarrowFloat(name string) bool {
	return strings.Contains(name, "_FP8") || strings.Contains(name, "_BF8") || strings.Contains(name, "_FP4")
}

// narrowFloatRows work on floats of eight and four bits.
func narrowFloatRows() []Row {
	return slices.Concat(
		byteFloatRows("FP8", e4m3, e4m3FNUZ), byteFloatRows("BF8", e5m2, e5m2FNUZ),
		scaledRows("FP8", e4m3), scaledRows("BF8", e5m2), scaledRows("FP4", e2m1),
		[]Row{byteDot("FP8_FP8", e4m3, e4m3), byteDot("FP8_BF8", e4m3, e5m2), byteDot("BF8_FP8", e5m2, e4m3), byteDot("BF8_BF8", e5m2, e5m2)})
}

// chosenByte moves to the bottom the byte of src0 that ImpliedByteIndex names.
func chosenByte() expr { return s0.LShr(s2.Shl(k(3))) }

// intoField is r for a result that replaces a half or a byte of its destination.
func intoField(r Row) Row {
	r.Traits |= KeepsOld | NoClamp | NoOMod
	r.KeepsHighHalf, r.Only = r.On, withoutDPP
	return r
}

// byteFloatRows convert between singles and one of the two 8-bit formats.
func byteFloatRows(name string, ocp, fnuz narrowFloat) []Row {
	byTarget := func(r Row, value func(narrowFloat) expr) Row {
		r.Cond, r.Value = CondFNUZ, cond.Select(value(fnuz), value(ocp))
		return r
	}
	widenOne := func(f narrowFloat) expr { return f.widen(s0) }
	widenTwo := func(f narrowFloat) expr { return pack32(f.widenTwo(s0)) }
	two := byTarget(Row{Name: "V_CVT_PK_F32_" + name, Family: VOP1, On: CDNA3Up, Sig: sig(V2F32, I32), Traits: NoDstSel}, widenTwo)
	twoOfHalf := with(HasOpSel|NoClamp|NoOMod, named(two.Name, GFX12, two))
	twoOfHalf.Sig.Src[0] = I16

	// The manuals' pseudocode for these contradicts their prose, which this follows.
	stochastic := intoField(byTarget(Row{Name: "V_CVT_SR_" + name + "_F32", On: CDNA3Up, Sig: sig(I8, F32, I32), Traits: Approximate},
		func(f narrowFloat) expr { return f.stochastic(s0, s1) }))
	return []Row{
		byTarget(Row{Name: "V_CVT_F32_" + name, Family: VOP1, On: CDNA3Up, Sig: sig(F32, I32), Traits: NoDstSel}, widenOne),
		{Name: "V_CVT_F32_" + name + "_OP_SEL", Family: VOP1, On: GFX12, Sig: sig(F32, I32), Value: ocp.widen(chosenByte()), Implied: ImpliedByteIndex, Traits: NoClamp | NoOMod},
		two, twoOfHalf,
		intoField(byTarget(Row{Name: "V_CVT_PK_" + name + "_F32", On: CDNA3Up | GFX12, Sig: sig(I16, F32, F32), Traits: HasOpSel},
			func(f narrowFloat) expr { return f.nearestTwo(s0, s1) })),
		with(HasOpSel, stochastic), variant(stochastic, "_gfx12", GFX12),
	}
}

// scaledRows multiply by a power of two as they widen, and divide by it as they
// narrow. The manual does not say what extreme scales do, so they are approximate.
func scaledRows(name string, f narrowFloat) []Row {
	var rows []Row
	row := func(stem string, signature Signature, value expr) Row {
		return Row{Name: "V_CVT_SCALEF32_" + stem, On: GFX950, Sig: signature, Value: value, Traits: Approximate | HasOpSel | NoClamp | NoOMod}
	}
	ofByte := func(r Row) Row {
		r.Implied = ImpliedByteIndex
		return r
	}
	up := func(x expr) expr { return single.mul(x, blockScale(s1)) }
	pair, pairIn := I16, s0
	if f == e2m1 {
		pair, pairIn = I8, chosenByte()
	} else {
		one := up(f.widen(chosenByte()))
		rows = append(rows, ofByte(row("F32_"+name, sig(F32, I32, F32), one)), intoField(ofByte(row("F16_"+name, sig(F16, I32, F32), half.fromSingle(one)))))
	}
	widening := func(to string, typ Type, value expr) Row {
		if pair == I8 {
			return ofByte(row("PK_"+to+"_"+name, sig(typ, I32, F32), value))
		}
		return row("PK_"+to+"_"+name, sig(typ, I16, F32), value)
	}
	narrowing := func(from string, signature Signature, low, high, scale expr) Row {
		return intoField(row("PK_"+name+"_"+from, signature, f.nearestTwo(single.div(low, blockScale(scale)), single.div(high, blockScale(scale)))))
	}
	low, high := f.widenTwo(pairIn)
	low, high = up(low), up(high)
	return append(rows,
		widening("F32", V2F32, pack32(low, high)),
		widening("F16", V2F16, pack16(half.fromSingle(low), half.fromSingle(high))),
		widening("BF16", V2BF16, pack16(bfloat(low), bfloat(high))),
		narrowing("F32", sig(pair, F32, F32, F32), s0, s1, s2),
		narrowing("F16", sig(pair, V2F16, F32), half.toSingle(s0), half.toSingle(high16(s0)), s1),
		narrowing("BF16", sig(pair, V2BF16, F32), fromBFloat(s0), fromBFloat(high16(s0)), s1))
}

// byteDot sums in singles. The manual leaves the rounding of the partial sums open.
// Although it is encoded as VOP3P, the modifiers of src2 are neg and abs, as in VOP3.
func byteDot(name string, left, right narrowFloat) Row {
	sum := s2
	for i := range 4 {
		sum = lane.FMA32.Of(left.widen(s0.LShr(k(8*i))), right.widen(s1.LShr(k(8*i))), sum)
	}
	source := func(role Role, t Type) Slot { return vgpr(role, t).or(anySource) }
	return Row{
		Name: "V_DOT4_F32_" + name, On: GFX12, Sig: sig(F32, I32, I32, F32), Value: sum, Traits: Approximate,
		Slots: []Slot{vgpr(Dst, F32), source(Src0, I32), source(Src1, I32), field(Mods2), source(Src2, F32), field(NegLo), field(NegHi)},
	}
}
