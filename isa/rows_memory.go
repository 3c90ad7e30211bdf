package isa

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A transfer is what a memory instruction does, apart from how it finds its
// address. The name of a row is the family's, name, the addressing mode's, and suffix.
type transfer struct {
	name, suffix string
	kind         Kind
	on           Arch
	access       Access
	value        expr   // of an atomic
	result, data []Slot // none or one, but for the data of LDS
	kept         []Slot // the register whose other half a D16 load keeps
}

func load(name string, on Arch, access Access) transfer {
	t := transfer{name: name, kind: Load, on: on, access: access, result: []Slot{vgpr(Dst, access.Type())}}
	if access.Part != Whole {
		t.kept = []Slot{vgpr(Old, I32).tied()}
	}
	return t
}

func store(name string, on Arch, access Access) transfer {
	return transfer{name: name, kind: Store, on: on, access: access, data: []Slot{vgpr(Data0, access.Type())}}
}

// onHalves is the twin of t whose register has 16 bits.
func (t transfer) onHalves() transfer {
	t.suffix, t.on, t.kept, t.access.Part = "_t16", GFX11Up, nil, Whole
	if t.kind == Load {
		t.result = []Slot{vgpr(Dst, I16)}
	} else {
		t.data = []Slot{vgpr(Data0, I16)}
	}
	return t
}

// in is the twin of t whose data is in other registers.
func (t transfer) in(registers Accepts) transfer {
	t.result, t.data = slices.Clone(t.result), slices.Clone(t.data)
	for _, slots := range [][]Slot{t.result, t.data} {
		for i := range slots {
			slots[i].Accepts = registers
		}
	}
	return t
}

// inAGPRs is the twin that an instruction has if two of its operands must be in one file.
func (t transfer) inAGPRs() transfer {
	t.suffix, t.on = t.suffix+"_agpr", t.on&CDNA2Up
	return t.in(AcceptAGPR)
}

// An addressing is one way for a family to find addresses.
type addressing struct {
	prefix, name  string
	on            Arch
	space         Space
	before, after []Slot // the operands around the data of a store
	loads         []Slot // those of a load, if it orders them otherwise
	uses          []Reg
}

// add appends the row for a transfer, if any target has it.
func (a *addressing) add(rows []Row, t transfer) []Row {
	if a.on&t.on == 0 {
		return rows
	}
	t.access.Space = a.space
	row := Row{Name: a.prefix + t.name + a.name + t.suffix, Kind: t.kind, On: a.on & t.on, Memory: &t.access, Value: t.value, Uses: a.uses}
	if t.kind != Load {
		row.Traits = SideEffects
	}
	if t.kind == LoadToLDS {
		row.Uses = usesM0
		if a.space == Buffer {
			row.Uses = []Reg{Exec, M0}
		}
	}
	if (t.kind == Load || t.kind == LoadToLDS) && a.loads != nil {
		row.Slots = slices.Concat(t.result, a.loads, t.kept)
	} else {
		row.Slots = slices.Concat(t.result, a.before, t.data, a.after, t.kept)
	}
	return append(rows, row)
}

func combine(transfers []transfer, modes ...addressing) []Row {
	rows := make([]Row, 0, len(transfers)*len(modes))
	for i := range modes {
		for _, t := range transfers {
			rows = modes[i].add(rows, t)
		}
	}
	return rows
}

// A narrowAccess moves less than a word.
type narrowAccess struct {
	name, inLDS string
	Access
}

var (
	narrowLoads = []narrowAccess{
		{"UBYTE", "U8", Access{Bytes: 1}}, {"SBYTE", "I8", Access{Bytes: 1, Signed: true}},
		{"USHORT", "U16", Access{Bytes: 2}}, {"SSHORT", "I16", Access{Bytes: 2, Signed: true}},
	}
	halfLoads    = append(narrowLoads[:2:2], narrowAccess{"SHORT", "U16", Access{Bytes: 2}})
	narrowStores = []narrowAccess{{"BYTE", "B8", Access{Bytes: 1}}, {"SHORT", "B16", Access{Bytes: 2}}}
)

func (n narrowAccess) into(part Part) Access {
	n.Part = part
	return n.Access
}

// vectorTransfers are the loads and stores that the flat and buffer families share.
func vectorTransfers() (transfers []transfer) {
	for _, n := range narrowLoads {
		transfers = append(transfers, load("LOAD_"+n.name, AnyArch, n.Access))
	}
	for _, n := range halfLoads {
		transfers = append(transfers, load("LOAD_"+n.name+"_D16", GFX9Up, n.into(Lo16)), load("LOAD_"+n.name+"_D16_HI", GFX9Up, n.into(Hi16)))
	}
	for _, n := range narrowStores {
		transfers = append(transfers, store("STORE_"+n.name, AnyArch, n.Access), store("STORE_"+n.name+"_D16_HI", GFX9Up, n.into(Hi16)))
	}
	for words := 1; words <= 4; words++ {
		access := Access{Bytes: 4 * words}
		transfers = append(transfers, load("LOAD_"+dwordName(words), AnyArch, access), store("STORE_"+dwordName(words), AnyArch, access))
	}
	return transfers
}

// ldsLoads go from memory to LDS. The format places their size in their name.
func ldsLoads(format string, on Arch) (transfers []transfer) {
	add := func(size string, on Arch, access Access) {
		transfers = append(transfers, transfer{name: fmt.Sprintf(format, size), kind: LoadToLDS, on: on, access: access})
	}
	for _, n := range narrowLoads {
		add(n.name, on, n.Access)
	}
	add(dwordName(1), on, Access{Bytes: 4})
	add(dwordName(3), on&GFX950, Access{Bytes: 12})
	add(dwordName(4), on&GFX950, Access{Bytes: 16})
	return transfers
}

// transfersByLane are the ADDTID pair of a family.
func transfersByLane(loadName, storeName string, on Arch) []transfer {
	access := Access{Bytes: 4, ByLane: true}
	return []transfer{load(loadName, on, access), store(storeName, on, access)}
}

func dwordName(words int) string {
	if words == 1 {
		return "DWORD"
	}
	return "DWORDX" + strconv.Itoa(words)
}

func flatTransfers() []transfer {
	transfers := vectorTransfers()
	for _, t := range transfers {
		if t.access.Part == Lo16 || t.kind == Store && t.access.Bytes < 4 && t.access.Part == Whole {
			transfers = append(transfers, t.onHalves())
		}
	}
	return transfers
}

// atomicTransfers have both data of a compare-and-swap in one tuple. A buffer
// atomic returns its result in that tuple.
func atomicTransfers(space Space) (transfers []transfer) {
	for _, a := range atomics() {
		if a.name == "" {
			continue
		}
		t := transfer{name: "ATOMIC_" + a.name, kind: Atomic, on: a.on, access: a.access(), value: a.value}
		if space == Flat && a.name == "CSUB" {
			t.name, t.on = t.name+"_U32", GFX12
		}
		data := vgpr(Data0, t.access.Type())
		if a.hasSecondData {
			data.Type.Bits *= 2
		}
		t.data = []Slot{data}
		returning := t
		returning.suffix, returning.result = "_RTN", []Slot{vgpr(Dst, t.access.Type())}
		if space == Buffer {
			returning.result, returning.data = []Slot{vgpr(Dst, data.Type)}, []Slot{data.tied()}
		} else {
			transfers = append(transfers, returning.inAGPRs())
		}
		transfers = append(transfers, t, returning)
	}
	return transfers
}

var (
	offsetAndPolicy = []Slot{field(Offset), field(CachePolicy)}
	pointer         = []Slot{vgpr(VAddr, I64)}
	laneOffset      = []Slot{vgpr(VAddr, I32)}
	usesExec        = []Reg{Exec}
	usesM0          = []Reg{M0, Exec}
	usesFlatScratch = []Reg{Exec, FlatScratch}
)

func flatRows() []Row {
	return combine(append(flatTransfers(), atomicTransfers(Flat)...),
		addressing{prefix: "FLAT_", on: GFX7Up, space: Flat, before: pointer, after: offsetAndPolicy, uses: usesFlatScratch})
}

func globalRows() []Row {
	plain := addressing{prefix: "GLOBAL_", on: GFX9Up, space: Global, before: pointer, after: offsetAndPolicy, uses: usesExec}
	based, base := plain, []Slot{sgpr(SAddr, I64)}
	based.name, based.before, based.after = "_SADDR", laneOffset, slices.Concat(base, offsetAndPolicy)
	based.loads = slices.Concat(base, laneOffset, offsetAndPolicy)
	unbased, onlyBased := plain, based
	unbased.before, onlyBased.before, onlyBased.loads = nil, nil, nil
	return slices.Concat(
		combine(slices.Concat(flatTransfers(), atomicTransfers(Global), ldsLoads("LOAD_LDS_%s", GFX9|GFX10)), plain, based),
		combine(transfersByLane("LOAD_DWORD_ADDTID", "STORE_DWORD_ADDTID", GFX1030|GFX11Up), unbased, onlyBased),
		hints(Row{On: GFX12, Slots: []Slot{field(CachePolicy)}, Uses: usesExec}, "GLOBAL_INV", "GLOBAL_WB", "GLOBAL_WBINV"))
}

func scratchRows() []Row {
	base := []Slot{sgpr(SAddr, I32)}
	mode := func(name string, on Arch, address ...[]Slot) addressing {
		after := slices.Concat(append(address, offsetAndPolicy)...)
		return addressing{prefix: "SCRATCH_", name: name, on: on, space: Private, after: after, uses: usesFlatScratch}
	}
	toLDS := slices.DeleteFunc(ldsLoads("LOAD_LDS_%s", GFX9|GFX10), func(t transfer) bool { return t.access.Bytes > 4 })
	return combine(append(flatTransfers(), toLDS...),
		mode("", GFX9Up, laneOffset), mode("_SADDR", GFX9Up, base),
		mode("_SVS", CDNA3Up|GFX11Up, laneOffset, base), mode("_ST", CDNA3Up|GFX1030|GFX11Up))
}

func smemRows() []Row {
	var transfers []transfer
	for _, words := range []int{1, 2, 3, 4, 8, 16} {
		access, on := Access{Bytes: 4 * words}, AnyArch
		if words == 3 {
			on = GFX12
		}
		t := load("LOAD_"+dwordName(words), on, access).in(AcceptSGPR)
		if transfers = append(transfers, t); words > 1 {
			t.suffix = "_ec" // early-clobber
			transfers = append(transfers, t)
		}
		if words <= 4 && words != 3 {
			transfers = append(transfers, store("STORE_"+dwordName(words), GFX8To9|GFX1010, access).in(AcceptSGPR))
		}
	}
	for _, n := range narrowLoads {
		transfers = append(transfers, load("LOAD_"+n.inLDS, GFX12, n.Access).in(AcceptSGPR))
	}
	var modes []addressing
	add := func(name string, on Arch, offsets ...Slot) {
		offsets = append(offsets, field(CachePolicy))
		modes = append(modes,
			addressing{prefix: "S_", name: name, on: on, space: Global, after: append([]Slot{sgpr(SAddr, I64)}, offsets...)},
			addressing{prefix: "S_BUFFER_", name: name, on: on, space: Buffer, after: append([]Slot{sgpr(Resource, Dwords(4))}, offsets...)})
	}
	add("_IMM", AnyArch, field(Offset))
	add("_IMM_ci", GFX7, field(Offset))
	add("_SGPR", AnyArch, sgpr(SOffset, I32))
	add("_SGPR_IMM", GFX9Up, sgpr(SOffset, I32), field(Offset))
	return slices.DeleteFunc(combine(transfers, modes...), func(r Row) bool { return strings.HasSuffix(r.Name, "_ci_ec") })
}
