package isa

import "slices"

func soppRows() []Row {
	branch := func(name string, tests Reg, zero bool) Row {
		row := Row{Name: name, Kind: Branch, Branch: BranchCond{tests, zero}, Slots: []Slot{destination}, Traits: Terminator}
		if tests.IsPhysical() {
			row.Uses = []Reg{tests}
		}
		return row
	}
	return []Row{
		branch("S_BRANCH", Reg{}, false),
		branch("S_CBRANCH_SCC0", SCC, true), branch("S_CBRANCH_SCC1", SCC, false),
		branch("S_CBRANCH_VCCZ", VCC, true), branch("S_CBRANCH_VCCNZ", VCC, false),
		branch("S_CBRANCH_EXECZ", Exec, true), branch("S_CBRANCH_EXECNZ", Exec, false),
		{Name: "S_ENDPGM", Kind: EndProgram, Slots: immediate, Traits: Terminator},
		{Name: "S_TRAP", Kind: Trap, Slots: immediate, Traits: SideEffects},
		{Name: "ENDPGM_TRAP", Family: Pseudo, Kind: Trap, Traits: SideEffects},
		{Name: "SIMULATED_TRAP", Family: Pseudo, Kind: Trap, Traits: SideEffects},
		{Name: "S_SENDMSG", Kind: Message, Slots: immediate, Uses: []Reg{Exec, M0}, Traits: SideEffects},
		{Name: "S_SENDMSG_RTN_B32", Family: SOP1, On: GFX11Up, Kind: Message, Slots: []Slot{sgpr(Dst, I32), field(Imm)}, Traits: SideEffects},
		{Name: "S_SETHALT", Kind: Message, Slots: immediate, Traits: SideEffects},
		{Name: "S_MEMTIME", Family: SMEM, On: GFX6To10, Kind: ReadClock, Slots: []Slot{sgpr(Dst, I64)}, Traits: SideEffects},
		{Name: "S_MEMREALTIME", Family: SMEM, On: GFX8To9 | GFX10, Kind: ReadClock, Slots: []Slot{sgpr(Dst, I64)}, Traits: SideEffects},
		{Name: "S_BARRIER", Kind: Barrier, Traits: SideEffects},
		// Waiting for the others to arrive here covers their signals too.
		{Name: "S_BARRIER_WAIT", On: GFX12, Kind: Barrier, Slots: immediate, Traits: SideEffects},
		{Name: "S_BARRIER_SIGNAL_IMM", Family: SOP1, On: GFX12, Kind: Nop, Slots: immediate, Traits: SideEffects},
	}
}

var immediate = []Slot{field(Imm)}

// hints are rows that are like one another, and change no value.
func hints(like Row, names ...string) []Row {
	rows := make([]Row, len(names))
	for i, name := range names {
		rows[i] = like
		rows[i].Name, rows[i].Kind, rows[i].Traits = name, Nop, like.Traits|SideEffects
	}
	return rows
}

// waitRows affect only timing and caches, neither of which is modelled.
func waitRows() []Row {
	prefetch := []Slot{sgpr(SAddr, I64), field(Offset), sgpr(SOffset, I32), field(Imm)}
	return slices.Concat(
		hints(Row{Slots: immediate}, "S_NOP", "S_WAITCNT", "S_WAITCNT_soft", "S_SLEEP", "S_SETPRIO", "S_INCPERFLEVEL", "S_DECPERFLEVEL"),
		hints(Row{}, "S_ICACHE_INV", "S_WAITCNT_lds_direct"),
		hints(Row{On: GFX8Up}, "S_WAKEUP"),
		hints(Row{Uses: []Reg{M0}}, "S_TTRACEDATA"),
		hints(Row{On: GFX10Up}, "S_WAIT_IDLE"),
		hints(Row{On: GFX10Up, Slots: immediate}, "S_CLAUSE", "S_WAITCNT_DEPCTR", "S_INST_PREFETCH"),
		hints(Row{On: GFX11Up, Slots: immediate}, "S_DELAY_ALU", "S_WAIT_EVENT"),
		hints(Row{On: GFX12, Slots: immediate},
			"S_WAIT_LOADCNT", "S_WAIT_STORECNT", "S_WAIT_SAMPLECNT", "S_WAIT_BVHCNT", "S_WAIT_DSCNT", "S_WAIT_KMCNT",
			"S_WAIT_LOADCNT_soft", "S_WAIT_STORECNT_soft", "S_WAIT_SAMPLECNT_soft", "S_WAIT_BVHCNT_soft", "S_WAIT_DSCNT_soft", "S_WAIT_KMCNT_soft",
			"S_WAIT_EXPCNT", "S_WAIT_LOADCNT_DSCNT", "S_WAIT_STORECNT_DSCNT"),
		hints(Row{Family: SOPK, On: GFX10Up, Slots: []Slot{sgpr(Src0, I32), field(Imm)}},
			"S_WAITCNT_VSCNT", "S_WAITCNT_VSCNT_soft", "S_WAITCNT_VMCNT", "S_WAITCNT_EXPCNT", "S_WAITCNT_LGKMCNT"),
		hints(Row{Family: SMEM}, "S_DCACHE_INV"),
		hints(Row{Family: SMEM, On: GFX7 | GFX8To9}, "S_DCACHE_INV_VOL"),
		hints(Row{Family: SMEM, On: GFX8To9 | GFX10}, "S_DCACHE_WB", "S_DCACHE_WB_VOL"),
		hints(Row{Family: SMEM, On: GFX10 | GFX11}, "S_GL1_INV"),
		hints(Row{Family: SMEM, On: GFX12, Slots: prefetch}, "S_PREFETCH_DATA", "S_PREFETCH_INST"))
}

// markerRows speak to the compiler or to a debugger, and are never encoded.
func markerRows() []Row {
	return slices.Concat(
		hints(Row{Traits: Variadic}, "BUNDLE", "FAKE_USE", "DBG_VALUE", "DBG_VALUE_LIST", "DBG_INSTR_REF", "DBG_PHI"),
		hints(Row{Slots: []Slot{untyped(Imm)}}, "CFI_INSTRUCTION", "EH_LABEL", "DBG_LABEL", "LIFETIME_START", "LIFETIME_END"),
		hints(Row{}, "WAVE_BARRIER", "MEMBARRIER", "SI_MASKED_UNREACHABLE"),
		hints(Row{Slots: immediate}, "SCHED_BARRIER", "IGLP_OPT"),
		hints(Row{Slots: []Slot{field(Imm), field(Imm1)}}, "ATOMIC_FENCE"),
		hints(Row{Slots: []Slot{field(Imm), field(Imm1), field(Offset)}}, "SCHED_GROUP_BARRIER"))
}

// A HardwareField is some bits of a hardware register, as S_GETREG encodes them.
type HardwareField uint16

// The hardware registers that are modelled.
const (
	HardwareMode          = 1
	HardwareMemoryBases   = 15
	HardwareFlatScratchLo = 20
	HardwareFlatScratchHi = 21
)

// Register is the number of the register that f is in.
func (f HardwareField) Register() int { return int(f & 63) }

// Offset is the position of f's lowest bit.
func (f HardwareField) Offset() int { return int(f >> 6 & 31) }

// Mask has f's bits set.
func (f HardwareField) Mask() uint32 { return ^uint32(0) >> (31 - f>>11) << f.Offset() }

func hardwareRegisterRows() []Row {
	mode := []Reg{ModeReg}
	set := func(name string, value Slot) Row {
		return Row{Name: name, Kind: SetRegister, Slots: []Slot{value, field(Imm)}, Defs: mode, Uses: mode, Traits: SideEffects}
	}
	setNibble := func(name string, offset HardwareField) Row {
		row := set(name, field(Imm))
		row.Family, row.On, row.Slots, row.Hardware = SOPP, GFX10Up, immediate, HardwareMode|offset<<6|3<<11
		return row
	}
	get := []Slot{sgpr(Dst, I32), field(Imm)}
	return []Row{
		set("S_SETREG_B32", sgpr(Src0, I32)), set("S_SETREG_B32_mode", sgpr(Src0, I32)),
		set("S_SETREG_IMM32_B32", field(Src0)), set("S_SETREG_IMM32_B32_mode", field(Src0)),
		setNibble("S_ROUND_MODE", 0), setNibble("S_DENORM_MODE", 4),
		{Name: "S_GETREG_B32", Kind: GetRegister, Slots: get, Uses: mode, Traits: SideEffects},
		{Name: "S_GETREG_B32_const", Kind: GetRegister, Slots: get},
	}
}
