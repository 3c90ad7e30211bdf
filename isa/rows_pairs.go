package isa

import (
	"slices"
	"sync"
)

// Second is the role that an operand of the second opcode has in a Pair.
func (r Role) Second() Role {
	if r == Dst {
		return SecondDst
	}
	return SecondSrc0 + r - Src0
}

// swapRows exchange two registers, as two moves at once.
func swapRows() []Row {
	swap := func(name string, on Arch, typ Type, move string) Row {
		return Row{
			Name: name, Kind: Paired, On: on, Pair: [2]string{move, move}, Uses: []Reg{Exec},
			Slots: []Slot{vgpr(Dst, typ), vgpr(SecondDst, typ), vgpr(Src0, typ), vgpr(SecondSrc0, typ).tied()},
		}
	}
	return []Row{swap("V_SWAP_B32", GFX9Up, I32, "V_MOV_B32_e32"), with(True16, swap("V_SWAP_B16", GFX11Up, I16, "V_MOV_B16_t16_e32"))}
}

const dualPrefix = "V_DUAL_"

// dualOpcodes has every pair that VOPD can issue at once, by name.
var dualOpcodes = sync.OnceValue(func() map[string]*Opcode {
	first := []string{
		"FMAC_F32_e32", "FMAAK_F32", "FMAMK_F32", "MUL_F32_e32", "ADD_F32_e32", "SUB_F32_e32", "SUBREV_F32_e32",
		"MUL_LEGACY_F32_e32", "MOV_B32_e32", "CNDMASK_B32_e32", "MAX_F32_e32", "MIN_F32_e32", "DOT2C_F32_F16_e32",
	}
	second := slices.Concat(first, []string{"ADD_U32_e32", "LSHLREV_B32_e32", "AND_B32_e32"})
	opcodes := map[string]*Opcode{}
	for _, x := range first {
		for _, y := range second {
			for suffix, on := range map[string]Arch{"_gfx11": GFX11, "_gfx12": GFX12} {
				row := dualRow(dualPrefix+x+"_X_"+y+suffix, on, "V_"+x, "V_"+y)
				opcodes[row.Name] = row.In(Plain)
			}
		}
	}
	return opcodes
})

func dualRow(name string, on Arch, first, second string) *Row {
	x, y := table.lookup(first), table.lookup(second)
	row := &Row{Name: name, Family: VOP2, Kind: Paired, On: on, Pair: [2]string{first, second}, derived: new(derived)}
	row.Slots = slices.Concat(x.Slots[:1], []Slot{vgpr(SecondDst, y.Sig.Dst)}, x.Slots[1:])
	for _, slot := range y.Slots[1:] {
		slot.Role, slot.Tied = slot.Role.Second(), false // a tie would be to the first destination
		row.Slots = append(row.Slots, slot)
	}
	for _, r := range slices.Concat(x.Uses, y.Uses) {
		if !slices.Contains(row.Uses, r) {
			row.Uses = append(row.Uses, r)
		}
	}
	return row
}
