package isa

import "slices"

func bufferRows() []Row {
	return slices.Concat(
		inBufferModes("BUFFER_", slices.Concat(vectorTransfers(), ldsLoads("LOAD_%s_LDS", GFX6To10), formattedTransfers()), field(CachePolicy), field(Swizzled)),
		inBufferModes("BUFFER_", atomicTransfers(Buffer), field(CachePolicy)),
		hints(Row{On: GFX6To9, Uses: usesExec}, "BUFFER_WBINVL1", "BUFFER_WBINVL1_SC", "BUFFER_WBINVL1_VOL"),
		hints(Row{On: GFX10 | GFX11, Uses: usesExec}, "BUFFER_GL0_INV", "BUFFER_GL1_INV"),
		hints(Row{On: GFX90A, Uses: usesExec}, "BUFFER_INVL2"),
		hints(Row{On: CDNA2Up, Slots: []Slot{field(CachePolicy)}, Uses: usesExec}, "BUFFER_WBL2", "BUFFER_INV"))
}

// typedBufferRows have their data format in Imm. See WordsOfFormat.
func typedBufferRows() []Row {
	return inBufferModes("TBUFFER_", formattedTransfers(), field(Imm), field(CachePolicy), field(Swizzled))
}

func formattedTransfers() (transfers []transfer) {
	for words := 1; words <= 4; words++ {
		name, access := "_FORMAT_"+"XYZW"[:words], Access{Bytes: 4 * words, Formatted: true}
		transfers = append(transfers, load("LOAD"+name, AnyArch, access), store("STORE"+name, AnyArch, access))
	}
	return transfers
}

// WordsOfFormat counts the components of a typed buffer's format if they are
// 32-bit integers or floats, which need no conversion. It is 0 for other formats.
func (t Target) WordsOfFormat(format int64) int {
	if t.Is(GFX6To9) {
		const unsigned, signed, float = 4, 5, 7
		if number := format >> 4; number != unsigned && number != signed && number != float {
			return 0
		}
		return 1 + slices.Index([]int64{4, 11, 13, 14}, format&15)
	}
	unsigned := []int64{20, 48, 58, 61} // the signed and the float format follow each
	if t.Is(GFX10) {
		unsigned = []int64{20, 62, 72, 75}
	}
	return 1 + slices.IndexFunc(unsigned, func(first int64) bool { return first <= format && format <= first+2 })
}

// DescriptorFormat is how the last word of a descriptor gives the format of a typed
// buffer, with the mask of those bits.
func (t Target) DescriptorFormat(format int64) (bits, mask uint32) {
	const first = 12
	if mask = 0x7f; t.Is(GFX11Up) {
		mask = 0x3f
	}
	if t.Is(GFX6To9) {
		format = format&15<<3 | format>>4 // here the kind of number comes first
	}
	return uint32(format) << first, mask << first
}

// inBufferModes also gives the twins that differ in name alone: those of
// gfx12's encoding, and those that whole-quad mode must not widen.
func inBufferModes(prefix string, transfers []transfer, fields ...Slot) []Row {
	resource := append([]Slot{sgpr(Resource, Dwords(4)), sgpr(SOffset, I32).or(AcceptInline), field(Offset)}, fields...)
	modes := []addressing{
		BufferOffset: {name: "_OFFSET", on: AnyArch, after: resource},
		BufferOffen:  {name: "_OFFEN", on: AnyArch, after: slices.Concat(laneOffset, resource)},
		BufferIdxen:  {name: "_IDXEN", on: AnyArch, after: slices.Concat(laneOffset, resource)},
		BufferBothen: {name: "_BOTHEN", on: AnyArch, after: slices.Concat(pointer, resource)},
		BufferAddr64: {name: "_ADDR64", on: GFX6To7, after: slices.Concat(pointer, resource)},
	}
	var rows []Row
	for kind, mode := range modes {
		mode.prefix, mode.space, mode.uses = prefix, Buffer, usesExec
		newer := mode
		newer.name, newer.on = "_VBUFFER"+mode.name, mode.on&GFX12
		newer.after = slices.Clone(mode.after)
		newer.after[len(mode.after)-len(resource)+1] = sgpr(SOffset, I32) // no constant fits its encoding
		for _, t := range transfers {
			t.access.Addressing = Addressing(kind)
			if rows = newer.add(mode.add(rows, t), t); t.kind != Atomic && t.access.Addressing != BufferAddr64 {
				t.suffix = "_exact"
				rows = newer.add(mode.add(rows, t), t)
			}
		}
	}
	return rows
}
