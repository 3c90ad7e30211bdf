package isa

import "slices"

// The values of the DPP8Fetch field, which are those of the encoding.
const (
	DPP8SkipsInactive   = 233
	DPP8FetchesInactive = 234
)

// dpp8Identity selects [0,1,2,3,4,5,6,7].
const dpp8Identity = 0o76543210

var dpp8Fields = []Slot{fieldOf(DPPControl, dpp8Identity), fieldOf(DPP8Fetch, DPP8SkipsInactive)}

// IsDPP8 reports whether op's DPPControl is not a DPPCtrl, but three bits for
// each of eight lanes.
func (op *Opcode) IsDPP8() bool { return op.Takes(DPP8Fetch) }

// DPP8Source is the lane that lane n reads.
func DPP8Source(selects int64, n int) int { return n&^7 + int(selects>>(3*(n&7))&7) }

// dpp8Rows are the only DPP8 instructions that MIR has.
func dpp8Rows() []Row {
	slots := append([]Slot{vgpr(Dst, I32), vgpr(Old, I32).tied(), vgpr(Src0, I32)}, dpp8Fields...)
	move := Row{Name: "V_MOV_B32_dpp8", Sig: unaryI32, Value: s0, Slots: slots}
	return []Row{variant(move, "_gfx10", GFX10), variant(move, "_gfx11", GFX11), variant(move, "_gfx12", GFX12)}
}

// AsDPP8 is the DPP opcode op with the fields of DPP8 instead. Only assembly
// can spell it.
func (op *Opcode) AsDPP8() *Opcode {
	return op.withLastSlots("8", len(dppFields), dpp8Fields...)
}

// WithFetchInactive is the DPP opcode op with the fi field of gfx10 and later.
// Only assembly can spell it.
func (op *Opcode) WithFetchInactive() *Opcode {
	return op.withLastSlots("_fi", 0, field(FetchInactive))
}

func (op *Opcode) withLastSlots(suffix string, dropped int, last ...Slot) *Opcode {
	changed := op.opcode(op.Form, op.On&GFX10Up, slices.Concat(op.Slots[:len(op.Slots)-dropped], last))
	changed.Name = op.Name + suffix
	return changed
}
