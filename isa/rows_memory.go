package isa

import (
	"slices"
	"strconv"
)

// A transfer is what a memory instruction does, apart from how it finds its address.
type transfer struct {
	name   string
	kind   Kind
	access Access
}

// vectorTransfers are the loads and stores that the flat and buffer families share.
func vectorTransfers() []transfer {
	transfers := []transfer{
		{"LOAD_UBYTE", Load, Access{Bytes: 1}},
		{"LOAD_SBYTE", Load, Access{Bytes: 1, Signed: true}},
		{"LOAD_USHORT", Load, Access{Bytes: 2}},
		{"LOAD_SSHORT", Load, Access{Bytes: 2, Signed: true}},
		{"STORE_BYTE", Store, Access{Bytes: 1}},
		{"STORE_SHORT", Store, Access{Bytes: 2}},
	}
	for words := 1; words <= 4; words++ {
		access := Access{Bytes: 4 * words}
		transfers = append(transfers, transfer{"LOAD_" + dwordName(words), Load, access}, transfer{"STORE_" + dwordName(words), Store, access})
	}
	return transfers
}

func dwordName(words int) string {
	if words == 1 {
		return "DWORD"
	}
	return "DWORDX" + strconv.Itoa(words)
}

// row lays t out as result, before, data, after.
func (t transfer) row(name string, on Arch, space Space, registers Accepts, before, after []Slot, uses ...Reg) Row {
	t.access.Space = space
	row := Row{Name: name, Kind: t.kind, On: on, Memory: &t.access, Uses: uses}
	if t.kind == Load {
		row.Slots = slices.Concat([]Slot{{Role: Dst, Type: t.access.Type(), Accepts: registers}}, before, after)
	} else {
		row.Slots = slices.Concat(before, []Slot{{Role: Data0, Type: t.access.Type(), Accepts: registers}}, after)
		row.Traits = SideEffects
	}
	return row
}

func flatRows() []Row {
	pointer, tail := []Slot{vgpr(VAddr, I64)}, []Slot{field(Offset), field(CachePolicy)}
	base, offset := []Slot{sgpr(SAddr, I64)}, []Slot{vgpr(VAddr, I32)}
	var rows []Row
	for _, t := range vectorTransfers() {
		before, after := slices.Concat(base, offset), tail
		if t.kind != Load {
			before, after = offset, slices.Concat(base, tail)
		}
		rows = append(rows,
			t.row("FLAT_"+t.name, GFX7Up, Flat, AcceptVGPR, pointer, tail, Exec, FlatScratch),
			t.row("GLOBAL_"+t.name, GFX9Up, Global, AcceptVGPR, pointer, tail, Exec),
			t.row("GLOBAL_"+t.name+"_SADDR", GFX9Up, Global, AcceptVGPR, before, after, Exec))
	}
	return rows
}

func bufferRows() []Row {
	tail := []Slot{
		sgpr(Resource, Dwords(4)), sgpr(SOffset, I32).or(AcceptInline), field(Offset), field(CachePolicy), field(Swizzled),
	}
	modes := []struct {
		suffix string
		on     Arch
		vaddr  []Slot
	}{
		BufferOffset: {"_OFFSET", AnyArch, nil},
		BufferOffen:  {"_OFFEN", AnyArch, []Slot{vgpr(VAddr, I32)}},
		BufferIdxen:  {"_IDXEN", AnyArch, []Slot{vgpr(VAddr, I32)}},
		BufferBothen: {"_BOTHEN", AnyArch, []Slot{vgpr(VAddr, I64)}},
		BufferAddr64: {"_ADDR64", GFX6To7, []Slot{vgpr(VAddr, I64)}},
	}
	var rows []Row
	for _, t := range vectorTransfers() {
		for addressing, mode := range modes {
			t.access.Addressing = Addressing(addressing)
			rows = append(rows, t.row("BUFFER_"+t.name+mode.suffix, mode.on, Buffer, AcceptVGPR, nil, slices.Concat(mode.vaddr, tail), Exec))
		}
	}
	return rows
}

func smemRows() []Row {
	address := []Slot{sgpr(SAddr, I64), field(Offset), field(CachePolicy)}
	var rows []Row
	for _, words := range []int{1, 2, 4, 8, 16} {
		access := Access{Bytes: 4 * words}
		rows = append(rows, transfer{kind: Load, access: access}.row("S_LOAD_"+dwordName(words)+"_IMM", AnyArch, Global, AcceptSGPR, nil, address))
		if words <= 4 {
			rows = append(rows, transfer{kind: Store, access: access}.row("S_STORE_"+dwordName(words)+"_IMM", GFX8To9|GFX1010, Global, AcceptSGPR, nil, address))
		}
	}
	return rows
}

func ldsRows() []Row {
	address, tail := []Slot{vgpr(VAddr, I32)}, []Slot{field(Offset), field(GDS)}
	var rows []Row
	for words := 1; words <= 4; words++ {
		bits, access := strconv.Itoa(32*words), Access{Bytes: 4 * words}
		for _, t := range []transfer{{"DS_READ_B" + bits, Load, access}, {"DS_WRITE_B" + bits, Store, access}} {
			rows = append(rows,
				t.row(t.name, GFX6To8, Local, AcceptVGPR, address, tail, M0, Exec),
				t.row(t.name+"_gfx9", GFX9Up, Local, AcceptVGPR, address, tail, Exec))
		}
	}
	return rows
}
