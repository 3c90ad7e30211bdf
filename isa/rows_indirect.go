package isa

import "strconv"

// indirectRows address a register by a number. The pseudos name a whole tuple
// in Src0, the index in Src1 or else M0, and the element for index 0 in Offset
// or, as a sub-register, in Imm. The real ones name that element alone: in
// Src0 if they read it, and in Old if they write it.
func indirectRows() []Row {
	m0, m0AndExec, clobbered := []Reg{M0}, []Reg{M0, Exec}, []Reg{M0, Exec, SCC}
	dst, value := vgpr(Dst, I32), vgpr(Data0, I32).or(anySource)
	read, write := []Slot{dst, vgpr(Src0, I32)}, []Slot{vgpr(Old, I32), value}
	const hasMovrel = GFX6To8 | GFX10Up
	rows := []Row{
		{Name: "V_MOVRELS_B32_e32", Family: VOP1, On: hasMovrel, Kind: IndirectRead, Slots: read, Uses: m0AndExec},
		{Name: "V_MOVRELD_B32_e32", Family: VOP1, On: hasMovrel, Kind: IndirectWrite, Slots: write, Uses: m0AndExec, Traits: SideEffects},
		{Name: "V_MOV_B32_indirect_read", On: GFX8To9, Kind: IndirectRead, Slots: read, Uses: []Reg{Exec, M0}},
		{Name: "V_MOV_B32_indirect_write", On: GFX8To9, Kind: IndirectWrite, Slots: write, Uses: []Reg{Exec, M0}, Traits: SideEffects},
		{
			Name: "S_SET_GPR_IDX_ON", Family: SOPC, On: GFX8To9, Kind: IndexingOn, Slots: []Slot{scalar(Src0, I32), field(Imm)},
			Defs: []Reg{M0, ModeReg}, Uses: []Reg{M0, ModeReg}, Traits: SideEffects,
		},
		{Name: "S_SET_GPR_IDX_OFF", Family: SOPP, On: GFX8To9, Kind: IndexingOff, Defs: []Reg{ModeReg}, Uses: []Reg{ModeReg}, Traits: SideEffects},
	}
	for _, z := range sizes {
		rows = append(rows,
			Row{Name: "S_MOVRELS_B" + z.suffix, Family: SOP1, Kind: IndirectRead, Slots: []Slot{sgpr(Dst, z.typ), sgpr(Src0, z.typ)}, Uses: m0},
			Row{Name: "S_MOVRELD_B" + z.suffix, Family: SOP1, Kind: IndirectWrite, Slots: []Slot{sgpr(Old, z.typ), scalar(Data0, z.typ)}, Uses: m0, Traits: SideEffects})
	}
	for _, words := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32} {
		n, t := "_V"+strconv.Itoa(words), Dwords(words)
		result, tuple, first := vgpr(Dst, t), vgpr(Src0, t), field(Imm)
		index, anyIndex := scalar(Src1, I32), vgpr(Src1, I32).or(AcceptSGPR)
		rows = append(rows,
			Row{Name: "SI_INDIRECT_SRC" + n, Kind: IndirectRead, Slots: []Slot{dst, tuple, anyIndex, field(Offset)}, Defs: clobbered, Uses: usesExec},
			Row{Name: "SI_INDIRECT_DST" + n, Kind: IndirectWrite, Slots: []Slot{result, tuple.tied(), anyIndex, field(Offset), value}, Defs: clobbered, Uses: usesExec},
			Row{Name: "V_INDIRECT_REG_READ_GPR_IDX_B32" + n, Kind: IndirectRead, Slots: []Slot{dst, tuple, index, first}, Defs: m0, Uses: m0AndExec},
			Row{Name: "V_INDIRECT_REG_WRITE_GPR_IDX_B32" + n, Kind: IndirectWrite, Slots: []Slot{result, tuple.tied(), value, index, first}, Defs: m0, Uses: m0AndExec},
			Row{Name: "V_INDIRECT_REG_WRITE_MOVREL_B32" + n, Kind: IndirectWrite, Slots: []Slot{result, tuple.tied(), value, first}, Uses: m0AndExec},
			Row{Name: "S_INDIRECT_REG_WRITE_MOVREL_B32" + n, Kind: IndirectWrite, Slots: []Slot{sgpr(Dst, t), sgpr(Src0, t).tied(), scalar(Data0, I32), first}, Uses: m0})
		if t = Dwords(2 * words); words&(words-1) == 0 && words <= 16 {
			rows = append(rows, Row{Name: "S_INDIRECT_REG_WRITE_MOVREL_B64" + n, Kind: IndirectWrite, Slots: []Slot{sgpr(Dst, t), sgpr(Src0, t).tied(), scalar(Data0, I64), first}, Uses: m0})
		}
	}
	return rows
}
