package isa

import "github.com/gcnsim/gcnsim/isa/lane"

func vop1Rows() []Row {
	wideDst, wideSrc := vgpr(Dst, I64), vgpr(Src0, I64)
	dppFields := []Slot{fieldOf(DPPControl, int64(QuadIdentity)), fieldOf(RowMask, 15), fieldOf(BankMask, 15), field(BoundCtrl)}
	return []Row{
		{Name: "V_MOV_B32", Sig: unaryI32, Value: s0},
		{Name: "V_MOV_B64_PSEUDO", Sig: sig(I64, I64), Value: d0, Traits: AnyImmediate, Slots: []Slot{wideDst, wideSrc.or(anySource)}},
		{
			Name: "V_MOV_B64_DPP_PSEUDO", On: GFX8Up, Sig: sig(I64, I64), Value: d0,
			Slots: append([]Slot{wideDst, vgpr(Old, I64).tied(), wideSrc}, dppFields...),
		},
		{Name: "V_NOT_B32", Sig: unaryI32, Value: s0.Not()},
		{Name: "V_BFREV_B32", Sig: unaryI32, Value: s0.Reverse()},
		{Name: "V_FFBH_U32", Sig: unaryI32, Value: firstFromTop(s0)},
		{Name: "V_FFBL_B32", Sig: unaryI32, Value: firstFromBottom(s0)},
		{Name: "V_CVT_F32_I32", Sig: sig(F32, I32), Value: lane.I32ToF32.Of(s0)},
		{Name: "V_CVT_F32_U32", Sig: sig(F32, I32), Value: lane.U32ToF32.Of(s0)},
		{Name: "V_CVT_I32_F32", Sig: sig(I32, F32), Value: lane.F32ToI32.Of(s0), Traits: HasOMod},
		{Name: "V_CVT_U32_F32", Sig: sig(I32, F32), Value: lane.F32ToU32.Of(s0), Traits: HasOMod},
		{Name: "V_FLOOR_F32", Sig: unaryF32, Value: lane.Floor32.Of(s0)},
		{Name: "V_CEIL_F32", Sig: unaryF32, Value: Negate(lane.Single, lane.Floor32.Of(Negate(lane.Single, s0)))},
		{Name: "V_RNDNE_F32", Sig: unaryF32, Value: lane.RoundEven32.Of(s0)},
		{Name: "V_RCP_F32", Sig: unaryF32, Value: lane.FDiv32.Of(k(0x3f800000), s0), Traits: Approximate | FlushesDenormals},
	}
}

func vop2Rows() []Row {
	sum, difference, reversed := s0.Add(s1), s0.Sub(s1), s1.Sub(s0)
	saturatedSum := carry(s0, s1).Select(k(-1), sum)
	saturatedDifference, saturatedReversed := s0.MaxU(s1).Sub(s1), s1.MaxU(s0).Sub(s0)
	u0, u1, i0, i1 := unsignedLow(s0, 24), unsignedLow(s1, 24), signedLow(s0, 24), signedLow(s1, 24)
	return []Row{
		{Name: "V_CNDMASK_B32", Sig: binaryF32, Value: cond.Select(s1, s0), Cond: CondMask, Traits: RawFloats},
		{Name: "V_AND_B32", Sig: binaryI32, Value: s0.And(s1), Twin: Self, Identity: identity(0xffffffff)},
		{Name: "V_OR_B32", Sig: binaryI32, Value: s0.Or(s1), Twin: Self, Identity: identity(0)},
		{Name: "V_XOR_B32", Sig: binaryI32, Value: s0.Xor(s1), Twin: Self, Identity: identity(0)},
		{Name: "V_MIN_I32", Sig: binaryI32, Value: s0.MinS(s1), Twin: Self, Identity: identity(0x7fffffff)},
		{Name: "V_MAX_I32", Sig: binaryI32, Value: s0.MaxS(s1), Twin: Self, Identity: identity(0x80000000)},
		{Name: "V_MIN_U32", Sig: binaryI32, Value: s0.MinU(s1), Twin: Self, Identity: identity(0xffffffff)},
		{Name: "V_MAX_U32", Sig: binaryI32, Value: s0.MaxU(s1), Twin: Self, Identity: identity(0)},
		{Name: "V_LSHLREV_B32", Sig: binaryI32, Value: s1.Shl(s0), Identity: identity(0), Traits: ShufflesSrc1},
		{Name: "V_LSHRREV_B32", Sig: binaryI32, Value: s1.LShr(s0), Identity: identity(0), Traits: ShufflesSrc1},
		{Name: "V_ASHRREV_I32", Sig: binaryI32, Value: s1.AShr(s0), Identity: identity(0), Traits: ShufflesSrc1},

		// The 24-bit multiplies have no identity: they drop the top byte of src1.
		{Name: "V_MUL_U32_U24", Sig: binaryI32, Value: u0.Mul(u1), Saturated: nonZero(mulHiU(u0, u1)).Select(k(-1), u0.Mul(u1)), Twin: Self},
		{
			Name: "V_MUL_I32_I24", Sig: binaryI32, Value: i0.Mul(i1), Twin: Self,
			Saturated: i0.SExt(64).Mul(i1.SExt(64)).MaxS(k(-1 << 31)).MinS(k(1<<31 - 1)).Trunc(32),
		},
		{Name: "V_MUL_HI_U32_U24", Sig: binaryI32, Value: mulHiU(u0, u1), Twin: Self},
		{Name: "V_MUL_HI_I32_I24", Sig: binaryI32, Value: mulHiS(i0, i1), Twin: Self},

		{Name: "V_ADD_U32", On: GFX9Up, Sig: binaryI32, Value: sum, Saturated: saturatedSum, Twin: Self, Identity: identity(0)},
		{Name: "V_SUB_U32", On: GFX9Up, Sig: binaryI32, Value: difference, Saturated: saturatedDifference, Twin: "V_SUBREV_U32"},
		{
			Name: "V_SUBREV_U32", On: GFX9Up, Sig: binaryI32, Value: reversed, Saturated: saturatedReversed,
			Twin: "V_SUB_U32", Identity: identity(0), Traits: ShufflesSrc1,
		},
		{Name: "V_ADD_CO_U32", Sig: binaryI32, Value: sum, Flag: carry(s0, s1), Saturated: saturatedSum, Twin: Self, Identity: identity(0)},
		{Name: "V_SUB_CO_U32", Sig: binaryI32, Value: difference, Flag: s0.LtU(s1), Saturated: saturatedDifference, Twin: "V_SUBREV_CO_U32"},
		{
			Name: "V_SUBREV_CO_U32", Sig: binaryI32, Value: reversed, Flag: s1.LtU(s0), Saturated: saturatedReversed,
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

		{Name: "V_ADD_F32", Sig: binaryF32, Value: fadd(s0, s1), Twin: Self, Identity: identity(0x80000000)},
		{Name: "V_SUB_F32", Sig: binaryF32, Value: fsub(s0, s1), Twin: "V_SUBREV_F32"},
		{Name: "V_SUBREV_F32", Sig: binaryF32, Value: fsub(s1, s0), Twin: "V_SUB_F32", Identity: identity(0)},
		{Name: "V_MUL_F32", Sig: binaryF32, Value: fmul(s0, s1), Twin: Self, Identity: identity(0x3f800000)},
		{Name: "V_MIN_F32", Sig: binaryF32, Value: minOrMax(lane.FMin32, s0, s1), Cond: CondIEEE, Twin: Self, Identity: identity(0x7f800000)},
		{Name: "V_MAX_F32", Sig: binaryF32, Value: minOrMax(lane.FMax32, s0, s1), Cond: CondIEEE, Twin: Self, Identity: identity(0xff800000)},
		{Name: "V_MAC_F32", On: GFX6To10 &^ (CDNA3Up | GFX1030), Sig: ternaryF32, Value: mad(s0, s1, s2), Twin: Self, Traits: Accumulates | FlushesDenormals},
	}
}

func vop3Rows() []Row {
	wideShift := sig(I64, I32, I64)
	return []Row{
		{Name: "V_MUL_LO_U32", Sig: binaryI32, Value: s0.Mul(s1), Twin: Self, Identity: identity(1)},
		{Name: "V_MUL_HI_U32", Sig: binaryI32, Value: mulHiU(s0, s1), Twin: Self},
		{Name: "V_BFE_U32", Sig: ternaryI32, Value: s0.LShr(s1).And(lowMask(32, s2))},
		{Name: "V_BFI_B32", Sig: ternaryI32, Value: s0.And(s1).Or(s2.AndNot(s0))},
		{Name: "V_ADD3_U32", On: GFX9Up, Sig: ternaryI32, Value: s0.Add(s1).Add(s2), Twin: Self},
		{Name: "V_LSHL_ADD_U32", On: GFX9Up, Sig: ternaryI32, Value: s0.Shl(s1).Add(s2)},
		{Name: "V_MBCNT_LO_U32_B32", Sig: binaryI32, Value: s0.And(lowMask(64, s2).Trunc(32)).PopCount().Add(s1), Implied: ImpliedLaneID},
		{Name: "V_MBCNT_HI_U32_B32", Sig: binaryI32, Value: s0.And(highWord(lowMask(64, s2))).PopCount().Add(s1), Implied: ImpliedLaneID},
		{Name: "V_LSHLREV_B64", On: GFX8Up, Sig: wideShift, Value: d1.Shl(s0), Traits: NarrowConstantBus},
		{Name: "V_LSHRREV_B64", On: GFX8Up, Sig: wideShift, Value: d1.LShr(s0), Traits: NarrowConstantBus},
		{Name: "V_ASHRREV_I64", On: GFX8Up, Sig: wideShift, Value: d1.AShr(s0), Traits: NarrowConstantBus},
		{Name: "V_MAD_F32", On: GFX6To10 &^ (CDNA3Up | GFX1030), Sig: ternaryF32, Value: mad(s0, s1, s2), Twin: Self, Traits: FlushesDenormals},
		{Name: "V_FMA_F32", Sig: ternaryF32, Value: lane.FMA32.Of(s0, s1, s2), Twin: Self},
	}
}
