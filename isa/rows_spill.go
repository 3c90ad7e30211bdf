package isa

import "strconv"

// spillRows move registers to and from stack slots. A scalar spill ignores
// EXEC; a vector spill obeys it.
func spillRows() []Row {
	frame, exec := Slot{Role: Frame, Accepts: AcceptLiteral}, []Reg{Exec}
	address := []Slot{frame, sgpr(SOffset, I32), field(Offset)}
	var rows []Row
	pair := func(name string, data Slot, address []Slot, traits Trait) {
		result := data
		result.Role = Dst
		rows = append(rows,
			Row{Name: name + "_SAVE", Kind: SpillSave, Slots: append([]Slot{data}, address...), Uses: exec, Traits: traits | SideEffects},
			Row{Name: name + "_RESTORE", Kind: SpillRestore, Slots: append([]Slot{result}, address...), Uses: exec, Traits: traits})
	}
	for _, words := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32} {
		bits, data := strconv.Itoa(32*words), vgpr(Data0, Dwords(words))
		pair("SI_SPILL_S"+bits, sgpr(Data0, data.Type), []Slot{frame}, 0)
		pair("SI_SPILL_V"+bits, data, address, 0)
		pair("SI_SPILL_AV"+bits, data.or(AcceptAGPR), address, 0)
		pair("SI_SPILL_A"+bits, Slot{Role: Data0, Type: data.Type, Accepts: AcceptAGPR}, address, 0)
	}
	pair("SI_SPILL_V16", vgpr(Data0, I16), address, 0)
	pair("SI_SPILL_WWM_V32", vgpr(Data0, I32), address, WholeWave)
	pair("SI_SPILL_WWM_AV32", vgpr(Data0, I32).or(AcceptAGPR), address, WholeWave)
	return rows
}
