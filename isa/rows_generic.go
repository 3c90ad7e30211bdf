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
		{Name: "SUBREG_TO_REG", Kind: SubregToReg, Slots: []Slot{dst, untyped(Imm1), src, untyped(Imm)}},
		{Name: "INIT_UNDEF", Kind: ImplicitDef, Slots: []Slot{dst}},
		{Name: "ARITH_FENCE", Kind: Copy, Slots: []Slot{dst, src.tied()}},
		{Name: "INLINEASM", Kind: InlineAsm, Traits: Variadic | SideEffects},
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
		{Name: "SI_WATERFALL_LOOP", Kind: Branch, Branch: BranchCond{Tests: Exec}, Slots: []Slot{destination}, Uses: exec, Traits: Terminator},
		{Name: "SI_BR_UNDEF", Kind: Branch, Branch: BranchCond{Tests: SCC}, Slots: []Slot{destination}, Traits: Terminator},
		{Name: "SI_INIT_M0", Kind: InitM0, Slots: []Slot{scalar(Src0, I32)}, Defs: []Reg{M0}},
		{Name: "SI_INIT_EXEC", Kind: InitExec, Slots: []Slot{field(Imm)}, Defs: exec},
		{Name: "SI_INIT_EXEC_FROM_INPUT", Kind: InitExec, Slots: []Slot{scalar(Src0, I32), field(Imm)}, Defs: exec},
		{Name: "GET_GROUPSTATICSIZE", Kind: LDSSize, Slots: []Slot{sgpr(Dst, I32)}},
		{Name: "SI_RETURN", Kind: Return, Traits: Terminator},
		{Name: "SI_RETURN_TO_EPILOG", Kind: Return, Traits: Terminator | Variadic},
		{Name: "S_SETPC_B64_return", Kind: Return, Slots: []Slot{sgpr(Src0, I64)}, Traits: Terminator},
	}
}

// callRows pass control and addresses between functions. A register mask
// follows the operands of a call. A tail call leaves its function, so it is a Return.
func callRows() []Row {
	pc, address, callee, scc := sgpr(Dst, I64), sgpr(Src0, I64), untyped(Callee), []Reg{SCC}
	frame, target := []Slot{field(Imm), field(Imm1)}, address.or(scalarSource)
	return []Row{
		{Name: "SI_CALL", Kind: Call, Slots: []Slot{pc, target, callee}, Traits: Variadic | SideEffects},
		{Name: "SI_CALL_ISEL", Kind: Call, Slots: []Slot{target, callee}, Traits: Variadic | SideEffects},
		{Name: "SI_TCRETURN", Kind: Return, Slots: []Slot{address, callee, field(Imm)}, Traits: Variadic | Terminator},
		{Name: "SI_TCRETURN_GFX", Kind: Return, Slots: []Slot{address, callee, field(Imm)}, Traits: Variadic | Terminator},
		{Name: "ADJCALLSTACKUP", Kind: CallFrame, Slots: frame, Defs: scc, Traits: SideEffects},
		{Name: "ADJCALLSTACKDOWN", Kind: CallFrame, Slots: frame, Defs: scc, Traits: SideEffects},
		{Name: "SI_PC_ADD_REL_OFFSET", Kind: GlobalAddress, Slots: []Slot{pc, untyped(Src0), untyped(Src1)}, Defs: scc},
		{Name: "S_GETPC_B64_pseudo", Kind: GetPC, Slots: []Slot{pc}},
		{Name: "S_GETPC_B64", Family: SOP1, Kind: GetPC, Slots: []Slot{pc}},
		{Name: "S_SETPC_B64", Family: SOP1, Kind: Return, Slots: []Slot{address}, Traits: Terminator},
		{Name: "S_SWAPPC_B64", Family: SOP1, Kind: Call, Slots: []Slot{pc, target}, Traits: Variadic | SideEffects},
	}
}

func scalar(role Role, t Type) Slot { return sgpr(role, t).or(scalarSource) }

var destination = Slot{Role: Destination, Accepts: AcceptBlock}
