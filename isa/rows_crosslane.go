package isa

import "slices"

// crossLaneRows move values between lanes, or between a lane and a scalar.
func crossLaneRows() []Row {
	selector := sgpr(Src1, I32).or(AcceptInline)
	read := []Slot{sgpr(Dst, I32), vgpr(Src0, I32), selector}
	write := []Slot{vgpr(Dst, I32), sgpr(Src0, I32).or(AcceptInline), selector, vgpr(Old, I32).tied()}
	return append(laneExchangeRows(), []Row{
		{Name: "V_READFIRSTLANE_B32", Kind: ReadFirstLane, Slots: read[:2], Uses: []Reg{Exec}},
		{Name: "V_READLANE_B32", Kind: ReadLane, Slots: read},
		{Name: "V_WRITELANE_B32", Kind: WriteLane, Slots: write},
		{Name: "SI_RESTORE_S32_FROM_VGPR", Kind: ReadLane, Slots: read},
		{Name: "SI_SPILL_S32_TO_VGPR", Kind: WriteLane, Slots: []Slot{write[0], sgpr(Src0, I32), selector, write[3]}},
	}...)
}

// laneExchangeRows are the permlane instructions. Those that permute rows keep
// fi and bound_ctrl in the op_sel bits of their first two modifiers.
func laneExchangeRows() []Row {
	dst, source, old := vgpr(Dst, I32), vgpr(Src0, I32), vgpr(Old, I32).tied()
	fixed := []Slot{dst, field(Mods0), source, field(Mods1), scalar(Src1, I32), field(Mods2), scalar(Src2, I32), old, field(OpSel)}
	varying := []Slot{dst, field(Mods0), source, field(Mods1), vgpr(Src1, I32), old, field(OpSel)}
	// The second source is tied to the second destination, which a Slot cannot say.
	swap := []Slot{dst, vgpr(SecondDst, I32), old, source}
	longSwap := append(slices.Clip(swap), field(BoundCtrl), field(FetchInactive))
	rows := []Row{
		{Name: "V_PERMLANE16_B32_e64", On: GFX10Up, Kind: PermuteRow, Slots: fixed},
		{Name: "V_PERMLANEX16_B32_e64", On: GFX10Up, Kind: PermuteRow, Slots: fixed, Traits: CrossesRows},
		{Name: "V_PERMLANE16_VAR_B32_e64", On: GFX12, Kind: PermuteRow, Slots: varying},
		{Name: "V_PERMLANEX16_VAR_B32_e64", On: GFX12, Kind: PermuteRow, Slots: varying, Traits: CrossesRows},
		{Name: "V_PERMLANE64_B32", Family: VOP1, On: GFX11Up, Kind: PermuteHalves, Slots: []Slot{dst, source}},
		{Name: "V_PERMLANE16_SWAP_B32_e32", Family: VOP1, On: GFX950, Kind: SwapRows, Slots: swap, Traits: CrossesRows},
		{Name: "V_PERMLANE16_SWAP_B32_e64", On: GFX950, Kind: SwapRows, Slots: longSwap, Traits: CrossesRows},
		{Name: "V_PERMLANE32_SWAP_B32_e32", Family: VOP1, On: GFX950, Kind: SwapRows, Slots: swap},
		{Name: "V_PERMLANE32_SWAP_B32_e64", On: GFX950, Kind: SwapRows, Slots: longSwap},
	}
	for i := range rows {
		rows[i].Uses = usesExec
	}
	return rows
}

// wholeWaveRows compute with the inactive lanes, or on all active ones at once.
func wholeWaveRows() []Row {
	copies, saved := []Slot{untyped(Dst), untyped(Src0)}, sgpr(Dst, Mask)
	source := func(role Role, t Type) Slot { return vgpr(role, t).or(anySource) }
	rows := []Row{
		{Name: "STRICT_WWM", Kind: WholeWaveResult, Slots: copies, Uses: usesExec},
		{Name: "WWM_COPY", Kind: Copy, Slots: copies, Traits: WholeWave},
		{Name: "ENTER_STRICT_WWM", Kind: EnterWholeWave, Slots: []Slot{saved, field(Imm)}, Defs: []Reg{Exec, SCC}, Uses: usesExec},
		{Name: "EXIT_STRICT_WWM", Kind: Copy, Slots: []Slot{saved, sgpr(Src0, Mask)}},
		{
			Name: "V_SET_INACTIVE_B32", Kind: SetInactive, Uses: usesExec,
			Slots: []Slot{vgpr(Dst, I32), field(Mods0), source(Src0, I32), field(Mods1), source(Src1, I32), sgpr(MaskSrc, Mask)},
		},
		// Only LLVM 19 and earlier have this one.
		{Name: "V_SET_INACTIVE_B64", Kind: SetInactive, Slots: []Slot{vgpr(Dst, I64), source(Src0, I64), source(Src1, I64)}, Uses: usesExec, Defs: []Reg{SCC}, Traits: AnyImmediate},
	}
	reduction := func(name string, typ Type, value expr, neutral uint64, traits Trait) Row {
		return Row{
			Name: "WAVE_REDUCE_" + name, Kind: WaveReduce, Sig: sig(typ, typ), Value: value, Identity: identity(neutral), Traits: traits | AnyImmediate,
			Slots: []Slot{sgpr(Dst, typ), source(Src0, typ), source(Imm, I32)}, Uses: usesExec,
		}
	}
	for _, z := range sizes {
		ones := z.s0.Width().Mask()
		add := func(name string, value expr, neutral uint64, traits Trait) {
			rows = append(rows, reduction(name+z.suffix, z.typ, value, neutral, traits))
		}
		integer := map[Type]string{I32: "I", I64: "U"}[z.typ]
		add("ADD_PSEUDO_"+integer, z.s0.Add(z.s1), 0, 0)
		add("SUB_PSEUDO_"+integer, z.s0.Add(z.s1), 0, Subtracts)
		add("AND_PSEUDO_B", z.s0.And(z.s1), ones, 0)
		add("OR_PSEUDO_B", z.s0.Or(z.s1), 0, 0)
		add("XOR_PSEUDO_B", z.s0.Xor(z.s1), 0, 0)
		add("UMIN_PSEUDO_U", z.s0.MinU(z.s1), ones, 0)
		add("UMAX_PSEUDO_U", z.s0.MaxU(z.s1), 0, 0)
		add("MIN_PSEUDO_I", z.s0.MinS(z.s1), ones>>1, 0)
		add("MAX_PSEUDO_I", z.s0.MaxS(z.s1), ones>>1+1, 0)
	}
	// LLVM combines the lanes in an order of its choice, or multiplies by their number.
	const quietNaN, minusZero = 0x7fc00000, 1 << 31
	sum := single.add(s0, s1)
	return append(rows,
		reduction("FADD_PSEUDO_F32", F32, sum, minusZero, Approximate),
		reduction("FSUB_PSEUDO_F32", F32, sum, minusZero, Approximate|Subtracts),
		reduction("FMIN_PSEUDO_F32", F32, single.minNum(s0, s1), quietNaN, Approximate),
		reduction("FMAX_PSEUDO_F32", F32, single.maxNum(s0, s1), quietNaN, Approximate))
}
