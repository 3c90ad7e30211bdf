package isa

// genericRows are LLVM's target-independent pseudos.
func genericRows() []Row {
	dst, src := untyped(Dst), untyped(Src0)
	return []Row{
		{Name: "COPY", Kind: Copy, Slots: []Slot{dst, src}},
		{Name: "PHI", Kind: Phi, Slots: []Slot{dst}, Traits: Variadic},
		{Name: "IMPLICIT_DEF", Kind: ImplicitDef, Slots: []Slot{dst}},
		{Name: "REG_SEQUENCE", Kind: RegSequence, Slots: []Slot{dst}, Traits: Variadic},
		{Name: "INSERT_SUBREG", Kind: InsertSubreg, Slots: []Slot{dst, src.tied(), untyped(Src1), untyped(Imm)}},
		{Name: "EXTRACT_SUBREG", Kind: ExtractSubreg, Slots: []Slot{dst, src, untyped(Imm)}},
		{Name: "KILL", Kind: Kill, Traits: Variadic},
	}
}

// controlFlowRows are the structured pseudos of divergent control flow, and returns.
func controlFlowRows() []Row {
	saved, mask := sgpr(Dst, Mask), sgpr(Src0, Mask)
	execAndSCC, exec := []Reg{Exec, SCC}, []Reg{Exec}
	return []Row{
		{Name: "SI_IF", Kind: If, Slots: []Slot{saved, mask, destination}, Defs: execAndSCC, Uses: exec, Traits: Terminator},
		{Name: "SI_ELSE", Kind: Else, Slots: []Slot{saved, mask, destination}, Defs: execAndSCC, Uses: exec, Traits: Terminator},
		{Name: "SI_IF_BREAK", Kind: IfBreak, Slots: []Slot{saved, mask, sgpr(Src1, Mask)}, Defs: []Reg{SCC}},
		{Name: "SI_LOOP", Kind: Loop, Slots: []Slot{mask, destination}, Defs: execAndSCC, Uses: exec, Traits: Terminator},
		{Name: "SI_END_CF", Kind: EndCF, Slots: []Slot{mask}, Defs: execAndSCC, Uses: exec},
		{Name: "SI_RETURN", Kind: Return, Traits: Terminator},
		{Name: "SI_RETURN_TO_EPILOG", Kind: Return, Traits: Terminator | Variadic},
		{Name: "S_SETPC_B64_return", Kind: Return, Slots: []Slot{sgpr(Src0, I64)}, Traits: Terminator},
	}
}

var destination = Slot{Role: Destination, Accepts: AcceptBlock}
