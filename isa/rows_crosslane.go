package isa

// crossLaneRows move values between lanes, or between a lane and a scalar.
func crossLaneRows() []Row {
	selector := sgpr(Src1, I32).or(AcceptInline)
	read := []Slot{sgpr(Dst, I32), vgpr(Src0, I32), selector}
	write := []Slot{vgpr(Dst, I32), sgpr(Src0, I32).or(AcceptInline), selector, vgpr(Old, I32).tied()}
	return []Row{
		{Name: "V_READFIRSTLANE_B32", Kind: ReadFirstLane, Slots: read[:2], Uses: []Reg{Exec}},
		{Name: "V_READLANE_B32", Kind: ReadLane, Slots: read},
		{Name: "V_WRITELANE_B32", Kind: WriteLane, Slots: write},
		{Name: "SI_RESTORE_S32_FROM_VGPR", Kind: ReadLane, Slots: read},
		{Name: "SI_SPILL_S32_TO_VGPR", Kind: WriteLane, Slots: write},
	}
}
