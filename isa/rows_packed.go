package isa

import "github.com/gcnsim/gcnsim/isa/lane"

// packed applies r to each element of operands of that type.
func packed(typ Type, on Arch, r Row) Row {
	r.Sig = sig(typ, []Type{typ, typ, typ}[:r.Sig.NumSources()]...)
	r.On, r.Identity, r.Traits = on, nil, r.Traits&^ShufflesSrc1
	return r
}

func packedRows() []Row {
	mul := named("V_PK_MUL_LO_U16", 0, mulU16)
	mul.Saturated = saturatedProduct16
	var rows []Row
	for _, r := range append(shiftsAndExtremes16("V_PK_"), mul,
		named("V_PK_ADD_U16", 0, addU16), named("V_PK_SUB_U16", 0, subU16), named("V_PK_MAD_U16", 0, madU16),
		named("V_PK_ADD_I16", 0, addI16), named("V_PK_SUB_I16", 0, subI16), named("V_PK_MAD_I16", 0, madI16)) {
		rows = append(rows, packed(V2I16, GFX9Up, r))
	}
	for _, r := range arithmetic(half, "V_PK_") {
		rows = append(rows, packed(V2F16, GFX9Up, r))
	}
	minimum, maximum := half.minimum(s0, s1), half.maximum(s0, s1)
	fma := packed(V2F16, GFX9Up, half.commutative("V_PK_FMA", 3, half.fma(s0, s1, s2)))
	// LLVM never selects this one, and gives it no operand for what it adds to.
	fmac := Row{
		Name: "V_PK_FMAC_F16", Family: VOP2, On: CDNA | GFX10Up, Only: map[Form]Arch{E64: 0, SDWA: 0, DPP: CDNA | GFX10},
		Sig: sig(V2F16, V2F16, V2F16), Value: fma.Value, Implied: ImpliedDst, Twin: Self,
	}
	return append(rows, fma, fmac,
		packed(V2F16, GFX12, with(NoModeOperand, half.commutative("V_PK_MINIMUM", 2, minimum))),
		packed(V2F16, GFX12, with(NoModeOperand, half.commutative("V_PK_MAXIMUM", 2, maximum))),
		packed(V2F16, GFX950, half.commutative("V_PK_MINIMUM3", 3, half.minimum(minimum, s2))),
		packed(V2F16, GFX950, half.commutative("V_PK_MAXIMUM3", 3, half.maximum(maximum, s2))),
		packed(V2F32, CDNA2Up, single.commutative("V_PK_ADD", 2, single.add(s0, s1))),
		packed(V2F32, CDNA2Up, single.commutative("V_PK_MUL", 2, single.mul(s0, s1))),
		packed(V2F32, CDNA2Up, single.commutative("V_PK_FMA", 3, single.fma(s0, s1, s2))),
		// Each source gives the element that op_sel moves into its low word.
		Row{Name: "V_PK_MOV_B32", On: CDNA2Up, Sig: sig(I64, V2I32, V2I32), Value: pack32(d0.Trunc(32), d1.Trunc(32))})
}

// mixedRows multiply and add singles, any of which may be a widened half.
func mixedRows() []Row {
	var rows []Row
	add := func(stem string, on Arch, traits Trait, value expr) Row {
		wide := with(MixesPrecision|traits, single.commutative(stem, 3, value))
		wide.On = on
		low := named(stem+"LO_F16", on, wide)
		low.Sig.Dst, low.Value, low.KeepsHighHalf = F16, lane.F32ToF16.Of(value), on
		rows = append(rows, wide, low, with(WritesHighHalf, named(stem+"HI_F16", on, low)))
		return low
	}
	add("V_MAD_MIX", GFX900, FlushesDenormals, single.mad(s0, s1, s2))
	low := add("V_FMA_MIX", GFX906Up, 0, single.fma(s0, s1, s2))
	return append(rows, with(True16, named("V_FMA_MIX_F16"+true16, GFX11Up, low)))
}

// integerDot is src2 plus the products of the elements of src0 and src1, wrapped
// and saturated. Bits 0 and 1 of signs say which of those two are signed.
func integerDot(bits int, signs uint8, signedSum bool) (value, saturated expr) {
	extract := [...]func(expr, int, int) expr{element, signedElement}
	value, exact := s2, s2.ZExt(64)
	if signedSum {
		exact = s2.SExt(64)
	}
	for i := range 32 / bits {
		a, b := extract[signs&1](s0, bits, i), extract[signs>>1&1](s1, bits, i)
		value, exact = value.Add(a.Mul(b)), exact.Add(wideProductS(a, b))
	}
	if signedSum {
		return value, saturateS(exact)
	}
	return value, saturateU(exact)
}

// floatDot sums in singles. The manuals leave the rounding of the partial sums open.
func floatDot(widen func(expr) expr, addend expr) expr {
	product := func(a, b expr) expr { return single.mul(widen(a), widen(b)) }
	return single.add(single.add(addend, product(s0, s1)), product(high16(s0), high16(s1)))
}

func dotRows() []Row {
	const early = GFX906 | CDNA | GFX1030
	dot := func(name string, on Arch, operand Type, bits int, signs uint8) Row {
		r := Row{Name: name, On: on, Only: withoutDPP, Sig: sig(I32, operand, operand, I32), Twin: Self}
		r.Value, r.Saturated = integerDot(bits, signs, signs != 0)
		return r
	}
	eitherSign := func(name string, bits int) Row {
		return chosenBy(func(signs uint8) (_, _ expr) { return integerDot(bits, signs, true) },
			Row{Name: name, On: GFX11Up, Only: withoutDPP, Sig: ternaryI32})
	}
	short := func(r Row) Row {
		r.Only = map[Form]Arch{E64: CDNA, E64DPP: 0}
		return with(HasModifiers, accumulating(r, r.Name, r.On))
	}
	const unsigned, signed = 0, 3

	halves := Row{
		Name: "V_DOT2_F32_F16", On: early | GFX11Up, Sig: sig(F32, V2F16, V2F16, F32), Twin: Self, Traits: Approximate,
		Value: floatDot(half.toSingle, s2),
	}
	narrow := Row{
		Name: "V_DOT2_F16_F16", Family: VOP3, On: GFX11Up, Sig: sig(F16, V2F16, V2F16, F16), Twin: Self,
		Value: lane.F32ToF16.Of(floatDot(half.toSingle, half.toSingle(s2))), Traits: Approximate | HasOpSel | NoClamp | NoOMod,
	}
	bfloats := named("V_DOT2_F32_BF16", GFX950|GFX11Up, halves)
	bfloats.Sig, bfloats.Value = sig(F32, V2BF16, V2BF16, F32), floatDot(fromBFloat, s2)
	narrowBFloats := with(FlushesDenormals, named("V_DOT2_BF16_BF16", GFX11Up, narrow))
	narrowBFloats.Sig, narrowBFloats.Value = sig(BF16, V2BF16, V2BF16, BF16), bfloat(floatDot(fromBFloat, fromBFloat(s2)))
	return []Row{
		bfloats, short(named("V_DOT2C_F32_BF16", GFX950, bfloats)), narrowBFloats,
		narrow, halves, short(named("V_DOT2C_F32_F16", CDNA|GFX1030|GFX11, halves)),
		dot("V_DOT2_U32_U16", early, V2I16, 16, unsigned), dot("V_DOT2_I32_I16", early, V2I16, 16, signed),
		dot("V_DOT4_U32_U8", early|GFX11Up, I32, 8, unsigned), dot("V_DOT4_I32_I8", early, I32, 8, signed),
		dot("V_DOT8_U32_U4", early|GFX11Up, I32, 4, unsigned), dot("V_DOT8_I32_I4", early, I32, 4, signed),
		eitherSign("V_DOT4_I32_IU8", 8), eitherSign("V_DOT8_I32_IU4", 4),
		short(dot("V_DOT2C_I32_I16", CDNA, I32, 16, signed)),
		short(dot("V_DOT4C_I32_I8", CDNA|GFX1030, I32, 8, signed)),
		short(dot("V_DOT8C_I32_I4", CDNA, I32, 4, signed)),
	}
}
