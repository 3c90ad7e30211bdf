package isa

import (
	"slices"
	"strconv"

	"github.com/gcnsim/gcnsim/isa/lane"
)

// setsSCC gives a row the commonest flag: whether the result is not zero.
func setsSCC(r Row) Row {
	r.Flag = nonZero(r.Value)
	return r
}

// terminator is the twin of r that may stand among a block's terminators.
func terminator(r Row) Row {
	r.Name += "_term"
	r.Traits |= Terminator
	return r
}

func sop1Rows() []Row {
	rows := []Row{
		{
			Name: "S_MOV_B64_IMM_PSEUDO", Sig: sig(I64, I64), Value: d0, Traits: AnyImmediate,
			Slots: []Slot{sgpr(Dst, I64), {Role: Src0, Type: I64, Accepts: AcceptInline | AcceptLiteral}},
		},
		{Name: "S_SEXT_I32_I8", Sig: unaryI32, Value: signedLow(s0, 8)},
		{Name: "S_SEXT_I32_I16", Sig: unaryI32, Value: signedLow(s0, 16)},
		setsSCC(Row{Name: "S_ABS_I32", Sig: unaryI32, Value: absolute(s0)}),
		{Name: "S_FLBIT_I32", Sig: unaryI32, Value: firstUnlikeSign(s0)},
		{Name: "S_FLBIT_I32_I64", Sig: sig(I32, I64), Value: firstUnlikeSign(d0)},
		{Name: "S_BITREPLICATE_B64_B32", On: GFX9Up, Sig: sig(I64, I32), Value: doubledBits(s0)},
		{Name: "S_MOV_B32_sideeffects", Sig: unaryI32, Value: s0, Traits: SideEffects},
	}
	for _, z := range sizes {
		unary, counting := sig(z.typ, z.typ), sig(I32, z.typ)
		move := Row{Name: "S_MOV_B" + z.suffix, Sig: unary, Value: z.s0}
		bit := lane.Const(z.s0.Width(), 1).Shl(s0)
		rows = append(rows, move, terminator(move),
			Row{Name: "S_INVERSE_BALLOT_U" + z.suffix, Sig: unary, Value: z.s0},
			Row{Name: "S_BITSET0_B" + z.suffix, Sig: sig(z.typ, I32, z.typ), Value: z.s1.AndNot(bit), Traits: Accumulates},
			Row{Name: "S_BITSET1_B" + z.suffix, Sig: sig(z.typ, I32, z.typ), Value: z.s1.Or(bit), Traits: Accumulates},
			Row{Name: "S_FF0_I32_B" + z.suffix, On: GFX6To10, Sig: counting, Value: firstFromBottom(z.s0.Not())},
			setsSCC(Row{Name: "S_WQM_B" + z.suffix, Sig: unary, Value: occupiedQuads(z.s0).Mul(k(15))}),
			setsSCC(Row{Name: "S_QUADMASK_B" + z.suffix, Sig: unary, Value: quadMask(z.s0)}),
			setsSCC(Row{Name: "S_BCNT0_I32_B" + z.suffix, Sig: counting, Value: z.s0.Not().PopCount()}),
			Row{Name: "S_CMOV_B" + z.suffix, Sig: unary, Value: cond.Select(z.s0, z.s2), Cond: CondSCC, Implied: ImpliedDst},
			Row{Name: "S_BREV_B" + z.suffix, Sig: unary, Value: z.s0.Reverse()},
			Row{Name: "S_FF1_I32_B" + z.suffix, Sig: counting, Value: firstFromBottom(z.s0)},
			Row{Name: "S_FLBIT_I32_B" + z.suffix, Sig: counting, Value: firstFromTop(z.s0)},
			setsSCC(Row{Name: "S_NOT_B" + z.suffix, Sig: unary, Value: z.s0.Not()}),
			setsSCC(Row{Name: "S_BCNT1_I32_B" + z.suffix, Sig: counting, Value: z.s0.PopCount()}))
	}
	return rows
}

func absolute(x expr) expr { return x.MaxS(k(0).Sub(x)) }

// occupiedQuads sets the lowest of every four bits where any of them is set.
func occupiedQuads(x expr) expr {
	pairs := x.Or(x.LShr(k(1)))
	return pairs.Or(pairs.LShr(k(2))).And(k(0x1111111111111111))
}

// quadMask gathers a bit for every four.
func quadMask(x expr) expr {
	bits := occupiedQuads(x).ZExt(64)
	for i, keep := range []int{0x0303030303030303, 0x000f000f000f000f, 0x000000ff000000ff, 0xffff} {
		bits = bits.Or(bits.LShr(k(3 << i))).And(k(keep))
	}
	return bits.Trunc(x.Width())
}

func doubledBits(x expr) expr {
	bits := x.ZExt(64)
	for i, keep := range []int{0x0000ffff0000ffff, 0x00ff00ff00ff00ff, 0x0f0f0f0f0f0f0f0f, 0x3333333333333333, 0x5555555555555555} {
		bits = bits.Or(bits.Shl(k(16 >> i))).And(k(keep))
	}
	return bits.Or(bits.Shl(k(1)))
}

// bitwise lists the eight scalar logic operations.
var bitwise = []struct {
	name     string
	of       func(a, b expr) expr
	twin     string
	hasTerms bool
}{
	{"AND", expr.And, Self, true},
	{"OR", expr.Or, Self, true},
	{"XOR", expr.Xor, Self, true},
	{"ANDN2", expr.AndNot, "", true},
	{"ORN2", func(a, b expr) expr { return a.Or(b.Not()) }, "", false},
	{"NAND", func(a, b expr) expr { return a.And(b).Not() }, Self, false},
	{"NOR", func(a, b expr) expr { return a.Or(b).Not() }, Self, false},
	{"XNOR", func(a, b expr) expr { return a.Xor(b).Not() }, Self, false},
}

// execMaskRows combine a source with EXEC. EXEC is the second operand of the
// operation, so ANDN2 and ORN2 invert EXEC, and ANDN1 and ORN1 the source.
func execMaskRows() []Row {
	var rows []Row
	for _, z := range sizes {
		source, exec := z.s0, z.s2
		add := func(name string, on Arch, traits Trait, value expr) Row {
			if z.typ == I32 {
				on = GFX10Up
			}
			row := setsSCC(Row{
				Name: "S_" + name + "_B" + z.suffix, On: on, Sig: sig(z.typ, z.typ),
				Value: value, Implied: ImpliedExec, Traits: traits | WritesExec,
			})
			rows = append(rows, row)
			return row
		}
		for _, op := range bitwise {
			if row := add(op.name+"_SAVEEXEC", AnyArch, SavesExec, op.of(source, exec)); op.name == "AND" {
				rows = append(rows, terminator(row))
			}
		}
		add("ANDN1_SAVEEXEC", GFX9Up, SavesExec, exec.AndNot(source))
		add("ORN1_SAVEEXEC", GFX9Up, SavesExec, exec.Or(source.Not()))
		add("ANDN1_WREXEC", GFX9Up, 0, exec.AndNot(source))
		add("ANDN2_WREXEC", GFX9Up, 0, source.AndNot(exec))
	}
	return rows
}

func sop2Rows() []Row {
	rows := []Row{
		{Name: "S_ADD_U32", Sig: binaryI32, Value: s0.Add(s1), Flag: carry(s0, s1), Twin: Self},
		{Name: "S_SUB_U32", Sig: binaryI32, Value: s0.Sub(s1), Flag: s0.LtU(s1)},
		{Name: "S_ADD_I32", Sig: binaryI32, Value: s0.Add(s1), Flag: addOverflows(s0, s1), Twin: Self},
		{Name: "S_SUB_I32", Sig: binaryI32, Value: s0.Sub(s1), Flag: subOverflows(s0, s1)},
		{Name: "S_ADDC_U32", Sig: binaryI32, Value: addWithCarry(s0, s1), Flag: carryWithCarry(s0, s1), Cond: CondSCC, Twin: Self},
		{Name: "S_SUBB_U32", Sig: binaryI32, Value: subWithBorrow(s0, s1), Flag: borrowWithBorrow(s0, s1), Cond: CondSCC},
		{Name: "S_MIN_I32", Sig: binaryI32, Value: s0.MinS(s1), Flag: s0.LtS(s1)},
		{Name: "S_MIN_U32", Sig: binaryI32, Value: s0.MinU(s1), Flag: s0.LtU(s1)},
		{Name: "S_MAX_I32", Sig: binaryI32, Value: s0.MaxS(s1), Flag: s1.LtS(s0)},
		{Name: "S_MAX_U32", Sig: binaryI32, Value: s0.MaxU(s1), Flag: s1.LtU(s0)},
		{Name: "S_MUL_I32", Sig: binaryI32, Value: s0.Mul(s1), Twin: Self},
		{Name: "S_MUL_HI_U32", On: GFX9Up, Sig: binaryI32, Value: mulHiU(s0, s1), Twin: Self},
		{Name: "S_MUL_HI_I32", On: GFX9Up, Sig: binaryI32, Value: mulHiS(s0, s1), Twin: Self},
		setsSCC(Row{Name: "S_ABSDIFF_I32", Sig: binaryI32, Value: absolute(s0.Sub(s1)), Twin: Self}),
		{Name: "S_PACK_LL_B32_B16", On: GFX9Up, Sig: binaryI32, Value: pack16(s0, s1)},
		{Name: "S_PACK_LH_B32_B16", On: GFX9Up, Sig: binaryI32, Value: pack16(s0, high16(s1))},
		{Name: "S_PACK_HL_B32_B16", On: GFX11Up, Sig: binaryI32, Value: pack16(high16(s0), s1)},
		{Name: "S_PACK_HH_B32_B16", On: GFX9Up, Sig: binaryI32, Value: pack16(high16(s0), high16(s1))},
		{Name: "S_ADD_U64", On: GFX12, Sig: binaryI64, Value: d0.Add(d1), Twin: Self},
		{Name: "S_SUB_U64", On: GFX12, Sig: binaryI64, Value: d0.Sub(d1)},
		{Name: "S_MUL_U64", On: GFX12, Sig: binaryI64, Value: d0.Mul(d1), Twin: Self},
	}
	for n := 1; n <= 4; n++ {
		sum := s0.ZExt(64).Shl(k(n)).Add(s1.ZExt(64))
		rows = append(rows, Row{
			Name: "S_LSHL" + strconv.Itoa(n) + "_ADD_U32", On: GFX9Up, Sig: binaryI32,
			Value: s0.Shl(k(n)).Add(s1), Flag: nonZero(highWord(sum)),
		})
	}
	for _, z := range sizes {
		binary, shift := sig(z.typ, z.typ, z.typ), sig(z.typ, z.typ, I32)
		rows = append(rows,
			setsSCC(Row{Name: "S_BFE_U" + z.suffix, Sig: shift, Value: scalarField(z.s0.LShr(s1), lowBits)}),
			setsSCC(Row{Name: "S_BFE_I" + z.suffix, Sig: shift, Value: scalarField(z.s0.AShr(s1), signedLowBits)}),
			Row{Name: "S_CSELECT_B" + z.suffix, Sig: binary, Value: cond.Select(z.s0, z.s1), Cond: CondSCC},
			Row{Name: "S_BFM_B" + z.suffix, Sig: sig(z.typ, I32, I32), Value: lowMask(z.s0.Width(), s0).Shl(s1)},
			setsSCC(Row{Name: "S_LSHL_B" + z.suffix, Sig: shift, Value: z.s0.Shl(s1)}),
			setsSCC(Row{Name: "S_LSHR_B" + z.suffix, Sig: shift, Value: z.s0.LShr(s1)}),
			setsSCC(Row{Name: "S_ASHR_I" + z.suffix, Sig: shift, Value: z.s0.AShr(s1)}))
		for _, op := range bitwise {
			row := setsSCC(Row{Name: "S_" + op.name + "_B" + z.suffix, Sig: binary, Value: op.of(z.s0, z.s1), Twin: op.twin})
			if rows = append(rows, row); op.hasTerms {
				rows = append(rows, terminator(row))
			}
		}
	}
	return rows
}

// scalarField cuts shifted to the width in bits 22:16 of src1, which may exceed its own.
func scalarField(shifted expr, cut operator) expr {
	width := unsignedLow(high16(s1), 7)
	return width.LtU(k(int(shifted.Width()))).Select(cut(shifted, width), shifted)
}

// sopkRows take a 16-bit constant, which MIR writes signed or unsigned.
func sopkRows() []Row {
	dst, register := sgpr(Dst, I32), sgpr(Src0, I32)
	constant := func(role Role) Slot { return Slot{Role: role, Type: I16, Accepts: AcceptField} }
	move, update := []Slot{dst, constant(Src0)}, []Slot{dst, register.tied(), constant(Src1)}
	signed := signedLow(s1, 16)
	compares := append(
		compareRows("S_CMPK_", "_I32", Row{}, integerRelations(expr.LtS, s0, signed, "LG")),
		compareRows("S_CMPK_", "_U32", Row{}, integerRelations(expr.LtU, s0, low16(s1), "LG"))...)
	for i := range compares {
		r := &compares[i]
		r.On, r.Sig, r.Twin, r.Slots = AnyArch&^GFX12, sig(Type{}, I32, I16), "", []Slot{register, constant(Src1)}
	}
	return append(compares,
		Row{Name: "S_MOVK_I32", Sig: sig(I32, I16), Slots: move, Value: signedLow(s0, 16)},
		Row{Name: "S_CMOVK_I32", Sig: sig(I32, I16), Slots: move, Value: cond.Select(signedLow(s0, 16), s2), Cond: CondSCC, Implied: ImpliedDst},
		Row{Name: "S_ADDK_I32", Sig: sig(I32, I32, I16), Slots: update, Value: s0.Add(signed), Flag: addOverflows(s0, signed)},
		Row{Name: "S_MULK_I32", Sig: sig(I32, I32, I16), Slots: update, Value: s0.Mul(signed)})
}

// scalarPseudoRows come out of instruction selection. Their carries are lane
// masks that are the same in every lane.
func scalarPseudoRows() []Row {
	source := func(role Role) Slot { return sgpr(role, I32).or(scalarSource) }
	carryOut := []Slot{sgpr(Dst, I32), sgpr(MaskDst, Mask), source(Src0), source(Src1)}
	carryInOut := slices.Concat(carryOut, []Slot{sgpr(MaskSrc, Mask)})
	a, b := d0.Trunc(32), d1.Trunc(32)
	return []Row{
		{Name: "S_ADD_U64_PSEUDO", Sig: binaryI64, Value: d0.Add(d1), Defs: []Reg{SCC}, Twin: Self, Traits: AnyImmediate},
		{Name: "S_SUB_U64_PSEUDO", Sig: binaryI64, Value: d0.Sub(d1), Defs: []Reg{SCC}, Traits: AnyImmediate},
		{Name: "S_MUL_U64_U32_PSEUDO", On: GFX12, Sig: binaryI64, Value: wideProductU(a, b), Twin: Self},
		{Name: "S_MUL_I64_I32_PSEUDO", On: GFX12, Sig: binaryI64, Value: wideProductS(a, b), Twin: Self},
		{Name: "S_UADDO_PSEUDO", Sig: binaryI32, Slots: carryOut, Value: s0.Add(s1), Flag: carry(s0, s1), Twin: Self},
		{Name: "S_USUBO_PSEUDO", Sig: binaryI32, Slots: carryOut, Value: s0.Sub(s1), Flag: s0.LtU(s1)},
		{Name: "S_ADD_CO_PSEUDO", Sig: binaryI32, Slots: carryInOut, Value: addWithCarry(s0, s1), Flag: carryWithCarry(s0, s1), Cond: CondMask, Twin: Self},
		{Name: "S_SUB_CO_PSEUDO", Sig: binaryI32, Slots: carryInOut, Value: subWithBorrow(s0, s1), Flag: borrowWithBorrow(s0, s1), Cond: CondMask},
	}
}
