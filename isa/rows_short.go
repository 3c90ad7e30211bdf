package isa

import "strings"

// The sources as 16-bit integers, extended to a word.
var (
	u16s0, u16s1, u16s2 = low16(s0), low16(s1), low16(s2)
	i16s0, i16s1, i16s2 = signedLow(s0, 16), signedLow(s1, 16), signedLow(s2, 16)
)

// The 16-bit integer operations that the plain and the packed rows share.
var (
	addU16 = withIdentity(0, unsigned16(binaryI16, u16s0.Add(u16s1), Self))
	subU16 = unsigned16(binaryI16, u16s0.Sub(u16s1), "")
	addI16 = withIdentity(0, signed16(binaryI16, i16s0.Add(i16s1), Self))
	subI16 = signed16(binaryI16, i16s0.Sub(i16s1), "")
	madI16 = signed16(ternaryI16, i16s0.Mul(i16s1).Add(i16s2), Self)
	madU16 = Row{Sig: ternaryI16, Value: low16(s0.Mul(s1).Add(s2)), Saturated: u16s0.Mul(u16s1).Add(u16s2).MinU(k(0xffff)), Twin: Self}
	mulU16 = Row{Sig: binaryI16, Value: low16(s0.Mul(s1)), Twin: Self, Identity: identity(1)}

	saturatedProduct16 = u16s0.Mul(u16s1).MinU(k(0xffff))
)

// unsigned16 and signed16 wrap or saturate an exact result to 16 bits.
func unsigned16(s Signature, exact expr, twin string) Row {
	return Row{Sig: s, Value: low16(exact), Saturated: clampUnsigned(exact, 16), Twin: twin}
}

func signed16(s Signature, exact expr, twin string) Row {
	return Row{Sig: s, Value: low16(exact), Saturated: low16(clampSigned(exact, 16)), Twin: twin}
}

func named(name string, on Arch, r Row) Row {
	r.Name, r.On = name, on
	return r
}

// shiftsAndExtremes16 are the 16-bit operations that cannot overflow.
func shiftsAndExtremes16(prefix string) []Row {
	amount := unsignedLow(s0, 4)
	return []Row{
		{Name: prefix + "LSHLREV_B16", Sig: binaryI16, Value: low16(s1.Shl(amount)), Identity: identity(0), Traits: ShufflesSrc1},
		{Name: prefix + "LSHRREV_B16", Sig: binaryI16, Value: u16s1.LShr(amount), Identity: identity(0), Traits: ShufflesSrc1},
		{Name: prefix + "ASHRREV_I16", Sig: binaryI16, Value: low16(i16s1.AShr(amount)), Identity: identity(0), Traits: ShufflesSrc1},
		{Name: prefix + "MIN_U16", Sig: binaryI16, Value: u16s0.MinU(u16s1), Twin: Self, Identity: identity(0xffff)},
		{Name: prefix + "MAX_U16", Sig: binaryI16, Value: u16s0.MaxU(u16s1), Twin: Self, Identity: identity(0)},
		{Name: prefix + "MIN_I16", Sig: binaryI16, Value: low16(i16s0.MinS(i16s1)), Twin: Self, Identity: identity(0x7fff)},
		{Name: prefix + "MAX_I16", Sig: binaryI16, Value: low16(i16s0.MaxS(i16s1)), Twin: Self, Identity: identity(0x8000)},
	}
}

func shortIntegerRows() []Row {
	sub := named("V_SUB_U16", GFX8To9, subU16)
	subrev := named("V_SUBREV_U16", GFX8To9, withIdentity(0, unsigned16(binaryI16, u16s1.Sub(u16s0), sub.Name)))
	sub.Twin = subrev.Name
	rows := []Row{
		named("V_ADD_U16", GFX8To9, addU16), sub, with(ShufflesSrc1, subrev),
		{Name: "V_MOV_B16", Family: VOP1, On: GFX11Up, Sig: unaryI16, Value: u16s0},
		{Name: "V_NOT_B16", Family: VOP1, On: GFX11Up, Sig: unaryI16, Value: low16(s0.Not())},
	}
	for _, r := range append(shiftsAndExtremes16("V_"), named("V_MUL_LO_U16", 0, mulU16)) {
		selecting := with(HasOpSel, variant(r, "_opsel", GFX10))
		selecting.Family, selecting.Saturated = VOP3, r.Value
		if r.Value == mulU16.Value {
			selecting.Saturated = saturatedProduct16
		}
		r.On, r.Only = GFX8Up, shortOnGFX6To9
		rows = append(rows, r, selecting)
	}
	return rows
}

func shortVOP3Rows() []Row {
	madU, madI := named("V_MAD_U16", GFX8To9, madU16), named("V_MAD_I16", GFX8To9, madI16)
	widening := Row{On: GFX9Up, Sig: sig(I32, I16, I16, I32), Traits: HasOpSel}
	rows := []Row{
		madU, madI, selectingHalves(madU, GFX9Up), selectingHalves(madI, GFX9Up),
		named("V_MAD_U32_U16", GFX9Up, unsignedMultiplyAdd(widening, u16s0, u16s1)),
		named("V_MAD_I32_I16", GFX9Up, signedMultiplyAdd(widening, i16s0, i16s1)),
		with(HasOpSel, named("V_ADD_I16", GFX9Up, addI16)),
		with(HasOpSel, named("V_SUB_I16", GFX9Up, subI16)),
		with(HasOpSel, named("V_ADD_NC_U16", GFX10Up, addU16)),
		with(HasOpSel, named("V_SUB_NC_U16", GFX10Up, subU16)),
		{Name: "V_AND_B16", On: GFX11Up, Sig: binaryI16, Value: low16(s0.And(s1)), Twin: Self, Identity: identity(0xffff)},
		{Name: "V_OR_B16", On: GFX11Up, Sig: binaryI16, Value: low16(s0.Or(s1)), Twin: Self, Identity: identity(0)},
		{Name: "V_XOR_B16", On: GFX11Up, Sig: binaryI16, Value: low16(s0.Xor(s1)), Twin: Self, Identity: identity(0)},
		{Name: "V_CNDMASK_B16", On: GFX11Up, Sig: sig(F16, F16, F16), Value: low16(cond.Select(s1, s0)), Cond: CondMask, Traits: RawFloats},
		chosenBy(func(table uint8) (_, _ expr) { return low16(truthTable(table)), nil },
			Row{Name: "V_BITOP3_B16", On: GFX950, Sig: ternaryI16, Traits: HasOpSel, KeepsHighHalf: GFX950}),
	}
	for _, x := range []struct {
		suffix  string
		a, b, c expr
	}{{"_I16", i16s0, i16s1, i16s2}, {"_U16", u16s0, u16s1, u16s2}} {
		pick := func(stem string, value expr) Row {
			value = low16(value)
			return Row{Name: stem + x.suffix, On: GFX9Up, Sig: ternaryI16, Value: value, Saturated: value, Twin: Self, Traits: HasOpSel}
		}
		rows = append(rows,
			pick("V_MIN3", x.a.MinS(x.b).MinS(x.c)), pick("V_MAX3", x.a.MaxS(x.b).MaxS(x.c)),
			pick("V_MED3", median(expr.MinS, expr.MaxS, x.a, x.b, x.c)))
	}
	return rows
}

// From gfx11, LLVM has two opcodes for a 16-bit instruction: one on halves of
// registers and one on the low halves of whole ones.
const (
	true16 = "_t16"
	fake16 = "_fake16"
)

// appendWithHalfVariants adds r to the table, split into its gfx11 variants if
// it is a vector instruction on 16 bits.
func appendWithHalfVariants(rows []*Row, r *Row) []*Row {
	if r.Kind != ALU || !r.Family.IsVALU() || !r.Sig.any(func(t Type) bool { return t.Bits == 16 }) {
		return append(rows, r)
	}
	r.KeepsHighHalf |= GFX10Up
	if r.On&GFX11Up == 0 || r.Family == VOP3P || strings.Contains(r.Name, true16) || strings.Contains(r.Name, fake16) {
		return append(rows, r)
	}
	halves, whole := r.halfVariant(true16), r.halfVariant(fake16)
	halves.Traits |= True16 | HasOpSel
	if r.Family == VOPC && r.Has(RawFloats) {
		whole.Traits |= HasModifiers
	}
	if r.On &^= GFX11Up; r.On != 0 {
		rows = append(rows, r)
	}
	return append(rows, halves, whole)
}

func (r *Row) halfVariant(suffix string) *Row {
	rename := func(name string) string {
		if stem, ok := strings.CutSuffix(name, noMaskDst); ok {
			return stem + suffix + noMaskDst
		}
		return name + suffix
	}
	v := *r
	v.Name, v.On = rename(r.Name), r.On&GFX11Up
	if r.Twin != "" && r.Twin != Self {
		v.Twin = rename(r.Twin)
	}
	return &v
}
