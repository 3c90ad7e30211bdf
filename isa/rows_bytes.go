package isa

import "github.com/gcnsim/gcnsim/isa/lane"

// byteRows treat a word as a row of bytes or halves.
func byteRows() []Row {
	joined := pack32(s1, s0)
	alignBit := Row{Name: "V_ALIGNBIT_B32", Sig: ternaryI32, Value: joined.LShr(unsignedLow(s2, 5)).Trunc(32)}
	alignByte := Row{Name: "V_ALIGNBYTE_B32", Sig: ternaryI32, Value: joined.LShr(unsignedLow(s2, 2).Shl(k(3))).Trunc(32)}
	accumulate := func(name string, amount expr) Row {
		return Row{Name: name, Sig: ternaryI32, Value: amount.Add(s2), Saturated: saturatingAdd(amount, s2)}
	}
	masked := accumulate("V_MSAD_U8", sumOfDistances(s0, s1, 8, maskedDistance))
	quad, source := Dwords(4), func(role Role, t Type) Slot { return vgpr(role, t).or(AcceptSGPR | AcceptInline) }
	rows := []Row{
		{Name: "V_PERM_B32", On: GFX8Up, Sig: ternaryI32, Value: eachByte(func(i int) expr { return permutedByte(joined, element(s2, 8, i)) })},
		{Name: "V_LERP_U8", Sig: ternaryI32, Twin: Self, Value: eachByte(func(i int) expr {
			return element(s0, 8, i).Add(element(s1, 8, i)).Add(element(s2, 1, 8*i)).LShr(k(1))
		})},
		accumulate("V_SAD_U8", sumOfDistances(s0, s1, 8, distance)),
		accumulate("V_SAD_HI_U8", sumOfDistances(s0, s1, 8, distance).Shl(k(16))),
		accumulate("V_SAD_U16", sumOfDistances(s0, s1, 16, distance)),
		accumulate("V_SAD_U32", distance(s0, s1)),
		masked,
		{
			Name: "V_MQSAD_U32_U8_e64", On: GFX7Up, Kind: Sliding, Value: masked.Value, Saturated: masked.Saturated, Uses: usesExec,
			Slots: []Slot{vgpr(Dst, quad), source(Src0, I64), source(Src1, I32), vgpr(Src2, quad), field(Clamp)},
		},
		slidingDistances("V_QSAD_PK_U16_U8", GFX7Up, distance),
		slidingDistances("V_MQSAD_PK_U16_U8", AnyArch, maskedDistance),
	}
	// From gfx9 the amount is a 16-bit operand. LLVM 22 gives that another name.
	for _, r := range []Row{alignBit, alignByte} {
		selecting := with(HasOpSel, r)
		selecting.Sig.Src[2], selecting.Saturated = I16, r.Value
		rows = append(rows, r, variant(selecting, "_opsel", GFX9|GFX10),
			with(True16, variant(selecting, true16, GFX11Up)), variant(selecting, fake16, GFX11Up))
	}
	return rows
}

func eachByte(byteAt func(i int) expr) expr {
	word := byteAt(0)
	for i := 1; i < 4; i++ {
		word = word.Or(byteAt(i).Shl(k(8 * i)))
	}
	return word
}

// permutedByte is one of eight bytes, the sign of one of four halves, 0 or 255.
func permutedByte(bytes, selector expr) expr {
	chosen := bytes.LShr(selector.Shl(k(3))).Trunc(32)
	sign := bytes.LShr(selector.Shl(k(4)).Add(k(15))).Trunc(1)
	fill := selector.LtU(k(12)).Select(sign, selector.Ne(k(12))).SExt(32)
	return unsignedLow(selector.LtU(k(8)).Select(chosen, fill), 8)
}

// maskedDistance leaves out the elements whose reference is zero.
func maskedDistance(x, reference expr) expr {
	return nonZero(reference).Select(distance(x, reference), k(0))
}

func sumOfDistances(a, b expr, bits int, measure operator) expr {
	sum := measure(element(a, bits, 0), element(b, bits, 0))
	for i := 1; i < 32/bits; i++ {
		sum = sum.Add(measure(element(a, bits, i), element(b, bits, i)))
	}
	return sum
}

// slidingDistances compares src1 with four windows of src0, a byte apart, and
// adds each sum to a quarter of src2.
func slidingDistances(name string, on Arch, measure operator) Row {
	r := Row{Name: name, On: on, Sig: sig(I64, I64, I32, I64), Value: lane.Const(64, 0), Saturated: lane.Const(64, 0)}
	for i := range 4 {
		sum := sumOfDistances(d0.LShr(k(8*i)).Trunc(32), s1, 8, measure).Add(low16(d2.LShr(k(16 * i)).Trunc(32)))
		r.Value = r.Value.Or(low16(sum).ZExt(64).Shl(k(16 * i)))
		r.Saturated = r.Saturated.Or(sum.MinU(k(0xffff)).ZExt(64).Shl(k(16 * i)))
	}
	return r
}
