package isa

import (
	"slices"
	"strconv"
)

func ldsRows() []Row {
	mode := addressing{prefix: "DS_", on: AnyArch, space: Local, before: laneOffset}
	rows := append(ldsCrossLaneRows(), ldsRowsWithoutAddress()...)
	for _, t := range slices.Concat(ldsTransfers(), ldsAtomics()) {
		if mode.after, mode.uses = []Slot{field(Offset), field(GDS)}, usesExec; t.access.PairStride != 0 {
			mode.after = []Slot{field(Offset), field(Offset1), field(GDS)}
		}
		if len(t.result)+len(t.data) > 1 {
			rows = mode.add(rows, t.inAGPRs())
		}
		// What gfx8 had comes in two opcodes: it reads M0 there, and does not from gfx9.
		if t.on&GFX6To8 != 0 || len(t.data) > 1 {
			older, withM0 := t, mode
			older.on, withM0.uses = t.on&GFX6To8, usesM0
			rows = withM0.add(rows, older)
			t.suffix, t.on = "_gfx9", t.on&GFX9Up
		}
		rows = mode.add(rows, t)
	}
	return rows
}

// ldsRowsWithoutAddress start from M0, on every target.
func ldsRowsWithoutAddress() []Row {
	counter := func(name string, value expr) transfer {
		return transfer{name: name, kind: Atomic, on: AnyArch, access: Access{Bytes: 4, CountsLanes: true}, value: value, result: []Slot{vgpr(Dst, I32)}}
	}
	return combine(append(transfersByLane("READ_ADDTID_B32", "WRITE_ADDTID_B32", GFX9Up), counter("APPEND", s0.Add(s1)), counter("CONSUME", s0.Sub(s1))),
		addressing{prefix: "DS_", on: AnyArch, space: Local, after: []Slot{field(Offset), field(GDS)}, uses: usesM0})
}

func ldsTransfers() (transfers []transfer) {
	for _, n := range narrowLoads {
		transfers = append(transfers, load("READ_"+n.inLDS, AnyArch, n.Access))
	}
	for _, n := range halfLoads {
		name := "READ_" + n.inLDS
		transfers = append(transfers, load(name+"_D16", GFX9Up, n.into(Lo16)), load(name+"_D16_HI", GFX9Up, n.into(Hi16)), load(name, GFX11Up, n.Access).onHalves())
	}
	for _, n := range narrowStores {
		t := store("WRITE_"+n.inLDS, AnyArch, n.Access)
		transfers = append(transfers, t, t.onHalves(), store(t.name+"_D16_HI", GFX9Up, n.into(Hi16)))
	}
	for words := 1; words <= 4; words++ {
		bits, access := "_B"+strconv.Itoa(32*words), Access{Bytes: 4 * words}
		if words > 2 {
			transfers = append(transfers, load("READ"+bits, GFX7Up, access), store("WRITE"+bits, GFX7Up, access))
			continue
		}
		transfers = append(transfers, load("READ"+bits, AnyArch, access), store("WRITE"+bits, AnyArch, access))
		for i, stride := range []string{"2", "2ST64"} {
			access.PairStride = access.Bytes << (6 * i)
			read, write := load("READ"+stride+bits, AnyArch, access), store("WRITE"+stride+bits, AnyArch, access)
			read.result, write.data = []Slot{vgpr(Dst, Dwords(2*words))}, append(write.data, vgpr(Data1, access.Type()))
			exchange := write
			exchange.name, exchange.kind, exchange.result, exchange.value = "WRXCHG"+stride+"_RTN"+bits, Atomic, read.result, sizes[words-1].s1
			transfers = append(transfers, read, write, exchange)
		}
	}
	return transfers
}

func ldsAtomics() (transfers []transfer) {
	for _, a := range atomics() {
		t := transfer{name: a.stem + "_" + a.suffix, kind: Atomic, on: a.inLDS, access: a.access(), value: a.value}
		if t.data = []Slot{vgpr(Data0, t.access.Type())}; a.hasSecondData {
			t.data = append(t.data, vgpr(Data1, t.access.Type()))
		}
		if !a.alwaysReturns {
			transfers = append(transfers, t)
		}
		t.name, t.result = a.stem+"_RTN_"+a.suffix, []Slot{vgpr(Dst, t.access.Type())}
		transfers = append(transfers, t)
	}
	return transfers
}

// ldsCrossLaneRows use the wiring of LDS, but not its memory.
func ldsCrossLaneRows() []Row {
	dst, data := vgpr(Dst, I32), vgpr(Data0, I32)
	permute := []Slot{dst, vgpr(VAddr, I32), data, field(Offset)}
	return []Row{
		{Name: "DS_SWIZZLE_B32", Kind: Swizzle, Slots: []Slot{dst, data, field(Offset), field(GDS)}, Uses: usesExec},
		{Name: "DS_PERMUTE_B32", On: GFX8Up, Kind: Permute, Slots: permute, Uses: usesExec},
		{Name: "DS_BPERMUTE_B32", On: GFX8Up, Kind: BackwardPermute, Slots: permute, Uses: usesExec},
	}
}
