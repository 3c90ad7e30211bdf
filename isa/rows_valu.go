package isa

import "github.com/gcnsim/gcnsim/isa/lane"

func vop1Rows() []Row {
	wideDst, wideSrc := vgpr(Dst, I64), vgpr(Src0, I64)
	agpr := func(role Role) Slot { return Slot{Role: role, Type: I32, Accepts: AcceptAGPR} }
	inline := func(t Type) Slot { return Slot{Role: Src0, Type: t, Accepts: AcceptInline} }
	return []Row{
		{Name: "V_NOP_e32", Kind: Nop, Uses: []Reg{Exec}, Traits: SideEffects},
		{Name: "V_NOP_e64", Kind: Nop, Uses: []Reg{Exec}, Traits: SideEffects},
		{Name: "V_MOV_B32", Sig: unaryI32, Value: s0},
		{Name: "V_MOV_B64", On: CDNA3Up, Sig: unaryI64, Value: d0},
		{Name: "V_MOV_B64_PSEUDO", Sig: unaryI64, Value: d0, Traits: AnyImmediate, Slots: []Slot{wideDst, wideSrc.or(anySource)}},
		{
			Name: "V_MOV_B64_DPP_PSEUDO", On: GFX8Up, Sig: unaryI64, Value: d0,
			Slots: append([]Slot{wideDst, vgpr(Old, I64).tied(), wideSrc}, dppFields...),
		},
		{Name: "V_ACCVGPR_READ_B32_e64", On: CDNA, Sig: unaryI32, Value: s0, Slots: []Slot{vgpr(Dst, I32), agpr(Src0)}},
		{Name: "V_ACCVGPR_WRITE_B32_e64", On: CDNA, Sig: unaryI32, Value: s0, Slots: []Slot{agpr(Dst), inline(I32).or(AcceptVGPR | AcceptSGPR)}},
		{Name: "V_ACCVGPR_MOV_B32", On: CDNA2Up, Sig: unaryI32, Value: s0, Slots: []Slot{agpr(Dst), agpr(Src0)}},
		{Name: "AV_MOV_B32_IMM_PSEUDO", Sig: unaryI32, Value: s0, Slots: []Slot{agpr(Dst).or(AcceptVGPR), inline(I32).or(AcceptVGPR | AcceptSGPR)}},
		{Name: "AV_MOV_B64_IMM_PSEUDO", Sig: unaryI64, Value: d0, Traits: AnyImmediate, Slots: []Slot{wideDst.or(AcceptAGPR), inline(I64).or(AcceptLiteral)}},
		{Name: "V_NOT_B32", Sig: unaryI32, Value: s0.Not()},
		{Name: "V_PRNG_B32", On: GFX950, Sig: unaryI32, Value: s0.Shl(k(1)).Xor(s0.AShr(k(31)).And(k(197)))},
		{Name: "V_BFREV_B32", Sig: unaryI32, Value: s0.Reverse()},
		{Name: "V_FFBH_U32", Sig: unaryI32, Value: firstFromTop(s0)},
		{Name: "V_FFBH_I32", Sig: unaryI32, Value: firstUnlikeSign(s0)},
		{Name: "V_FFBL_B32", Sig: unaryI32, Value: firstFromBottom(s0)},
	}
}

// The 24-bit operands of the fast multiplies.
var u24s0, u24s1, i24s0, i24s1 = unsignedLow(s0, 24), unsignedLow(s1, 24), signedLow(s0, 24), signedLow(s1, 24)

func wideProductU(a, b expr) expr { return a.ZExt(64).Mul(b.ZExt(64)) }
func wideProductS(a, b expr) expr { return a.SExt(64).Mul(b.SExt(64)) }

// saturateU and saturateS narrow an exact 64-bit result to a word.
func saturateU(x expr) expr { return x.MinU(k(1<<32 - 1)).Trunc(32) }
func saturateS(x expr) expr { return clampSigned(x, 32).Trunc(32) }

func vop2Rows() []Row {
	sum, difference, reversed := s0.Add(s1), s0.Sub(s1), s1.Sub(s0)
	saturatedSum := saturatingAdd(s0, s1)
	saturatedDifference, saturatedReversed := s0.MaxU(s1).Sub(s1), s1.MaxU(s0).Sub(s0)
	u0, u1, i0, i1 := u24s0, u24s1, i24s0, i24s1
	return []Row{
		{Name: "V_CNDMASK_B32", Sig: binaryF32, Value: cond.Select(s1, s0), Cond: CondMask, Traits: RawFloats},
		{Name: "V_AND_B32", Sig: binaryI32, Value: s0.And(s1), Twin: Self, Identity: identity(0xffffffff)},
		{Name: "V_OR_B32", Sig: binaryI32, Value: s0.Or(s1), Twin: Self, Identity: identity(0)},
		{Name: "V_XOR_B32", Sig: binaryI32, Value: s0.Xor(s1), Twin: Self, Identity: identity(0)},
		{Name: "V_XNOR_B32", On: GFX906Up, Sig: binaryI32, Value: s0.Xor(s1).Not(), Twin: Self, Identity: identity(0xffffffff)},
		{Name: "V_MIN_I32", Sig: binaryI32, Value: s0.MinS(s1), Twin: Self, Identity: identity(0x7fffffff)},
		{Name: "V_MAX_I32", Sig: binaryI32, Value: s0.MaxS(s1), Twin: Self, Identity: identity(0x80000000)},
		{Name: "V_MIN_U32", Sig: binaryI32, Value: s0.MinU(s1), Twin: Self, Identity: identity(0xffffffff)},
		{Name: "V_MAX_U32", Sig: binaryI32, Value: s0.MaxU(s1), Twin: Self, Identity: identity(0)},
		{Name: "V_LSHLREV_B32", Sig: binaryI32, Value: s1.Shl(s0), Twin: "V_LSHL_B32", Identity: identity(0), Traits: ShufflesSrc1},
		{Name: "V_LSHRREV_B32", Sig: binaryI32, Value: s1.LShr(s0), Twin: "V_LSHR_B32", Identity: identity(0), Traits: ShufflesSrc1},
		{Name: "V_ASHRREV_I32", Sig: binaryI32, Value: s1.AShr(s0), Twin: "V_ASHR_I32", Identity: identity(0), Traits: ShufflesSrc1},
		{Name: "V_LSHL_B32", On: GFX6To7, Sig: binaryI32, Value: s0.Shl(s1), Twin: "V_LSHLREV_B32"},
		{Name: "V_LSHR_B32", On: GFX6To7, Sig: binaryI32, Value: s0.LShr(s1), Twin: "V_LSHRREV_B32"},
		{Name: "V_ASHR_I32", On: GFX6To7, Sig: binaryI32, Value: s0.AShr(s1), Twin: "V_ASHRREV_I32"},

		{Name: "V_BFM_B32", Only: shortOnGFX6To7, Sig: binaryI32, Value: lowMask(32, s0).Shl(s1)},
		{Name: "V_BCNT_U32_B32", Only: shortOnGFX6To7, Sig: binaryI32, Value: s0.PopCount().Add(s1), Identity: identity(0)},
		{Name: "V_MBCNT_LO_U32_B32", Only: shortOnGFX6To7, Sig: binaryI32, Value: s0.And(lowMask(64, s2).Trunc(32)).PopCount().Add(s1), Implied: ImpliedLaneID},
		{Name: "V_MBCNT_HI_U32_B32", Only: shortOnGFX6To7, Sig: binaryI32, Value: s0.And(highWord(lowMask(64, s2))).PopCount().Add(s1), Implied: ImpliedLaneID},

		// The 24-bit multiplies have no identity: they drop the top byte of src1.
		{Name: "V_MUL_U32_U24", Sig: binaryI32, Value: u0.Mul(u1), Saturated: saturateU(wideProductU(u0, u1)), Twin: Self},
		{Name: "V_MUL_I32_I24", Sig: binaryI32, Value: i0.Mul(i1), Saturated: saturateS(wideProductS(i0, i1)), Twin: Self},
		{Name: "V_MUL_HI_U32_U24", Sig: binaryI32, Value: mulHiU(u0, u1), Twin: Self},
		{Name: "V_MUL_HI_I32_I24", Sig: binaryI32, Value: mulHiS(i0, i1), Twin: Self},

		{Name: "V_ADD_U32", On: GFX9Up, Sig: binaryI32, Value: sum, Saturated: saturatedSum, Twin: Self, Identity: identity(0)},
		{Name: "V_SUB_U32", On: GFX9Up, Sig: binaryI32, Value: difference, Saturated: saturatedDifference, Twin: "V_SUBREV_U32"},
		{
			Name: "V_SUBREV_U32", On: GFX9Up, Sig: binaryI32, Value: reversed, Saturated: saturatedReversed,
			Twin: "V_SUB_U32", Identity: identity(0), Traits: ShufflesSrc1,
		},
		{Name: "V_ADD_CO_U32", Only: shortOnGFX6To9, Sig: binaryI32, Value: sum, Flag: carry(s0, s1), Saturated: saturatedSum, Twin: Self, Identity: identity(0)},
		{Name: "V_SUB_CO_U32", Only: shortOnGFX6To9, Sig: binaryI32, Value: difference, Flag: s0.LtU(s1), Saturated: saturatedDifference, Twin: "V_SUBREV_CO_U32"},
		{
			Name: "V_SUBREV_CO_U32", Only: shortOnGFX6To9, Sig: binaryI32, Value: reversed, Flag: s1.LtU(s0), Saturated: saturatedReversed,
			Twin: "V_SUB_CO_U32", Identity: identity(0), Traits: ShufflesSrc1,
		},
		{
			Name: "V_ADDC_U32", Sig: binaryI32, Value: addWithCarry(s0, s1), Flag: carryWithCarry(s0, s1), Cond: CondMask,
			Saturated: carryWithCarry(s0, s1).Select(k(-1), addWithCarry(s0, s1)), Twin: Self,
		},
		{
			Name: "V_SUBB_U32", Sig: binaryI32, Value: subWithBorrow(s0, s1), Flag: borrowWithBorrow(s0, s1), Cond: CondMask,
			Saturated: borrowWithBorrow(s0, s1).Select(k(0), subWithBorrow(s0, s1)), Twin: "V_SUBBREV_U32",
		},
		{
			Name: "V_SUBBREV_U32", Sig: binaryI32, Value: subWithBorrow(s1, s0), Flag: borrowWithBorrow(s1, s0), Cond: CondMask,
			Saturated: borrowWithBorrow(s1, s0).Select(k(0), subWithBorrow(s1, s0)), Twin: "V_SUBB_U32", Traits: ShufflesSrc1,
		},
	}
}

func vop3Rows() []Row {
	rows := []Row{
		{Name: "V_MUL_LO_U32", Only: withoutDPP, Sig: binaryI32, Value: s0.Mul(s1), Twin: Self, Identity: identity(1)},
		{Name: "V_MUL_LO_I32", On: GFX6To9 | GFX1010, Sig: binaryI32, Value: s0.Mul(s1), Twin: Self, Identity: identity(1)},
		{Name: "V_MUL_HI_U32", Only: withoutDPP, Sig: binaryI32, Value: mulHiU(s0, s1), Twin: Self},
		{Name: "V_MUL_HI_I32", Only: withoutDPP, Sig: binaryI32, Value: mulHiS(s0, s1), Twin: Self},
		unsignedMultiplyAdd(Row{Name: "V_MAD_U32_U24", Sig: ternaryI32}, u24s0, u24s1),
		signedMultiplyAdd(Row{Name: "V_MAD_I32_I24", Sig: ternaryI32}, i24s0, i24s1),
		{Name: "V_ADD_I32", On: GFX9Up, Sig: binaryI32, Value: s0.Add(s1), Saturated: saturateS(s0.SExt(64).Add(s1.SExt(64))), Twin: Self, Identity: identity(0)},
		{Name: "V_SUB_I32", On: GFX9Up, Sig: binaryI32, Value: s0.Sub(s1), Saturated: saturateS(s0.SExt(64).Sub(s1.SExt(64)))},
		{Name: "V_BFE_U32", Sig: ternaryI32, Value: lowBits(s0.LShr(s1), s2)},
		{Name: "V_BFE_I32", Sig: ternaryI32, Value: signedLowBits(s0.AShr(s1), s2)},
		{Name: "V_BFI_B32", Sig: ternaryI32, Value: s0.And(s1).Or(s2.AndNot(s0))},
		{Name: "V_ADD3_U32", On: GFX9Up, Sig: ternaryI32, Value: s0.Add(s1).Add(s2), Twin: Self},
		{Name: "V_LSHL_ADD_U32", On: GFX9Up, Sig: ternaryI32, Value: s0.Shl(s1).Add(s2)},
		{Name: "V_ADD_LSHL_U32", On: GFX9Up, Sig: ternaryI32, Value: s0.Add(s1).Shl(s2), Twin: Self},
		{Name: "V_LSHL_OR_B32", On: GFX9Up, Sig: ternaryI32, Value: s0.Shl(s1).Or(s2)},
		{Name: "V_AND_OR_B32", On: GFX9Up, Sig: ternaryI32, Value: s0.And(s1).Or(s2), Twin: Self},
		{Name: "V_OR3_B32", On: GFX9Up, Sig: ternaryI32, Value: s0.Or(s1).Or(s2), Twin: Self},
		{Name: "V_XAD_U32", On: GFX9Up, Sig: ternaryI32, Value: s0.Xor(s1).Add(s2), Twin: Self},
		{Name: "V_XOR3_B32", On: GFX10Up, Sig: ternaryI32, Value: s0.Xor(s1).Xor(s2), Twin: Self},
		chosenBy(func(table uint8) (_, _ expr) { return truthTable(table), nil }, Row{Name: "V_BITOP3_B32", On: GFX950, Sig: ternaryI32}),
	}
	for _, order := range []struct {
		suffix          string
		lesser, greater operator
	}{{"_I32", expr.MinS, expr.MaxS}, {"_U32", expr.MinU, expr.MaxU}} {
		least, greatest := order.lesser(s0, s1), order.greater(s0, s1)
		rows = append(rows,
			Row{Name: "V_MIN3" + order.suffix, Sig: ternaryI32, Value: order.lesser(least, s2), Twin: Self},
			Row{Name: "V_MAX3" + order.suffix, Sig: ternaryI32, Value: order.greater(greatest, s2), Twin: Self},
			Row{Name: "V_MED3" + order.suffix, Sig: ternaryI32, Value: median(order.lesser, order.greater, s0, s1, s2), Twin: Self},
			Row{Name: "V_MINMAX" + order.suffix, On: GFX11Up, Sig: ternaryI32, Value: order.greater(least, s2), Twin: Self},
			Row{Name: "V_MAXMIN" + order.suffix, On: GFX11Up, Sig: ternaryI32, Value: order.lesser(greatest, s2), Twin: Self})
	}
	return rows
}

// unsignedMultiplyAdd and signedMultiplyAdd make r compute a * b + src2.
func unsignedMultiplyAdd(r Row, a, b expr) Row {
	r.Value, r.Saturated, r.Twin = a.Mul(b).Add(s2), saturateU(wideProductU(a, b).Add(s2.ZExt(64))), Self
	return r
}

func signedMultiplyAdd(r Row, a, b expr) Row {
	r.Value, r.Saturated, r.Twin = a.Mul(b).Add(s2), saturateS(wideProductS(a, b).Add(s2.SExt(64))), Self
	return r
}

// chosenBy gives r its ValueFor.
func chosenBy(valueFor func(choice uint8) (value, saturated expr), r Row) Row {
	r.ValueFor = valueFor
	r.Value, r.Saturated = valueFor(0)
	return r
}

// truthTable is the bitwise function whose result for the bits a, b and c of
// the sources is bit 4a + 2b + c of the table.
func truthTable(table uint8) expr { return expand(uint64(table), s0, s1, s2) }

// expand splits a truth table on its first input. It leaves out the inputs
// that do not matter, so that they may be undefined.
func expand(table uint64, inputs ...expr) expr {
	if len(inputs) == 0 {
		return lane.Const(32, -table)
	}
	entries := 1 << (len(inputs) - 1)
	whenClear, whenSet := table&(1<<entries-1), table>>entries
	if whenClear == whenSet {
		return expand(whenSet, inputs[1:]...)
	}
	no, yes := expand(whenClear, inputs[1:]...), expand(whenSet, inputs[1:]...)
	// The last term adds nothing to the value, but defines the bits on which both arms agree.
	return yes.And(inputs[0]).Or(no.AndNot(inputs[0])).Or(yes.And(no))
}

func wideIntegerRows() []Row {
	shift, reversedShift, multiplyAdd := sig(I64, I64, I32), sig(I64, I32, I64), sig(I64, I32, I32, I64)
	unsigned, signed := wideProductU(s0, s1), wideProductS(s0, s1)
	isNegative := signed.Add(d2).LtS(k(0)).Xor(addOverflows(signed, d2))
	madU := Row{
		Name: "V_MAD_U64_U32", On: GFX7Up &^ GFX11, Sig: multiplyAdd, Twin: Self,
		Value: unsigned.Add(d2), Flag: carry(unsigned, d2), Saturated: saturatingAdd(unsigned, d2),
	}
	madS := Row{
		Name: "V_MAD_I64_I32", On: GFX7Up &^ GFX11, Sig: multiplyAdd, Twin: Self, Value: signed.Add(d2), Flag: isNegative,
		Saturated: addOverflows(signed, d2).Select(isNegative.SExt(64).Xor(k(1<<63-1)), signed.Add(d2)),
	}
	count := unsignedLow(s1, 3) // of V_LSHL_ADD_U64, which takes any above 4 for 0
	source := func(role Role) Slot { return vgpr(role, I64).or(anySource) }
	pseudo := []Slot{vgpr(Dst, I64), source(Src0), source(Src1), sgpr(MaskSrc, Mask)}
	return []Row{
		madU, madS, variant(madU, "_gfx11", GFX11), variant(madS, "_gfx11", GFX11),
		{Name: "V_LSHL_B64", On: GFX6To7, Sig: shift, Value: d0.Shl(s1)},
		{Name: "V_LSHR_B64", On: GFX6To7, Sig: shift, Value: d0.LShr(s1)},
		{Name: "V_ASHR_I64", On: GFX6To7, Sig: shift, Value: d0.AShr(s1)},
		{Name: "V_LSHLREV_B64", On: GFX8Up &^ GFX12, Sig: reversedShift, Value: d1.Shl(s0), Traits: NarrowConstantBus},
		{Name: "V_LSHLREV_B64_pseudo", Family: VOP2, On: GFX12, Sig: reversedShift, Value: d1.Shl(s0), Traits: NarrowConstantBus},
		{Name: "V_LSHRREV_B64", On: GFX8Up, Sig: reversedShift, Value: d1.LShr(s0), Traits: NarrowConstantBus},
		{Name: "V_ASHRREV_I64", On: GFX8Up, Sig: reversedShift, Value: d1.AShr(s0), Traits: NarrowConstantBus},
		{Name: "V_LSHL_ADD_U64", On: CDNA3Up, Sig: sig(I64, I64, I32, I64), Value: d0.Shl(count.LtU(k(5)).Select(count, k(0))).Add(d2)},
		{Name: "V_ADD_U64_PSEUDO", Sig: binaryI64, Slots: pseudo[:3], Value: d0.Add(d1), Defs: []Reg{VCC}, Twin: Self, Traits: AnyImmediate},
		{Name: "V_SUB_U64_PSEUDO", Sig: binaryI64, Slots: pseudo[:3], Value: d0.Sub(d1), Defs: []Reg{VCC}, Traits: AnyImmediate},
		{Name: "V_CNDMASK_B64_PSEUDO", Sig: binaryI64, Slots: pseudo, Value: cond.Select(d1, d0), Cond: CondMask, Traits: AnyImmediate},
	}
}
