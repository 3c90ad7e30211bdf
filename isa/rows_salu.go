package isa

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
		{Name: "S_MOV_B64_IMM_PSEUDO", Sig: sig(I64, I64), Value: d0, Traits: AnyImmediate},
		{Name: "S_SEXT_I32_I8", Sig: unaryI32, Value: signedLow(s0, 8)},
		{Name: "S_SEXT_I32_I16", Sig: unaryI32, Value: signedLow(s0, 16)},
		setsSCC(Row{Name: "S_ABS_I32", Sig: unaryI32, Value: s0.MaxS(k(0).Sub(s0))}),
	}
	for _, z := range sizes {
		unary, counting := sig(z.typ, z.typ), sig(I32, z.typ)
		move := Row{Name: "S_MOV_B" + z.suffix, Sig: unary, Value: z.s0}
		rows = append(rows, move, terminator(move),
			Row{Name: "S_CMOV_B" + z.suffix, Sig: unary, Value: cond.Select(z.s0, z.s2), Cond: CondSCC, Implied: ImpliedDst},
			Row{Name: "S_BREV_B" + z.suffix, Sig: unary, Value: z.s0.Reverse()},
			Row{Name: "S_FF1_I32_B" + z.suffix, Sig: counting, Value: firstFromBottom(z.s0)},
			Row{Name: "S_FLBIT_I32_B" + z.suffix, Sig: counting, Value: firstFromTop(z.s0)},
			setsSCC(Row{Name: "S_NOT_B" + z.suffix, Sig: unary, Value: z.s0.Not()}),
			setsSCC(Row{Name: "S_BCNT1_I32_B" + z.suffix, Sig: counting, Value: z.s0.PopCount()}))
	}
	return rows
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
	}
	for _, z := range sizes {
		binary, shift := sig(z.typ, z.typ, z.typ), sig(z.typ, z.typ, I32)
		rows = append(rows,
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

func soppRows() []Row {
	branch := func(name string, tests Reg, zero bool) Row {
		row := Row{Name: name, Kind: Branch, Branch: BranchCond{tests, zero}, Slots: []Slot{destination}, Traits: Terminator}
		if tests.IsPhysical() {
			row.Uses = []Reg{tests}
		}
		return row
	}
	immediate := []Slot{field(Imm)}
	return []Row{
		branch("S_BRANCH", Reg{}, false),
		branch("S_CBRANCH_SCC0", SCC, true), branch("S_CBRANCH_SCC1", SCC, false),
		branch("S_CBRANCH_VCCZ", VCC, true), branch("S_CBRANCH_VCCNZ", VCC, false),
		branch("S_CBRANCH_EXECZ", Exec, true), branch("S_CBRANCH_EXECNZ", Exec, false),
		{Name: "S_ENDPGM", Kind: EndProgram, Slots: immediate, Traits: Terminator},
		{Name: "S_BARRIER", Kind: Barrier, Traits: SideEffects},
		{Name: "S_NOP", Kind: Nop, Slots: immediate, Traits: SideEffects},
		{Name: "S_WAITCNT", Kind: Nop, Slots: immediate, Traits: SideEffects},
	}
}
