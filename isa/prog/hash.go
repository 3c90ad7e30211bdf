package prog

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/gcnsim/gcnsim/isa"
)

// Hash identifies f's code, whatever its name and however its virtual
// registers are numbered. It is the same in every build.
func (f *Function) Hash() uint64 {
	data := make([]byte, 0, 4096)
	data = binary.AppendUvarint(data, uint64(f.Mode)<<24|uint64(f.Target.Arch)<<8|uint64(f.Target.Lanes))
	h := hasher{classes: f.VRegs, order: make([]int32, len(f.VRegs))}
	for b := range f.Blocks {
		data = append(data, '\n')
		for i := range f.Blocks[b].Instrs {
			in := &f.Blocks[b].Instrs[i]
			data = binary.AppendUvarint(append(data, in.Op.Name...), uint64(in.Flags))
			start := len(data)
			data = slices.Grow(data, 8*len(in.Ops))[:start+8*len(in.Ops)]
			h.encode(data[start:], in.Ops)
		}
	}
	return xxhash.Sum64(data)
}

type hasher struct {
	classes []*isa.Class
	order   []int32 // in which the virtual registers first appear, from 1
	seen    int32
}

// encode writes eight bytes for each operand.
func (h *hasher) encode(data []byte, ops []Operand) {
	const oddMultiplier = 0x9e3779b97f4a7c15
	for n := range ops {
		o := &ops[n]
		word := uint64(o.Imm) * oddMultiplier
		if o.Kind != Immediate {
			word += h.shape(o)
		}
		binary.LittleEndian.PutUint64(data[8*n:], word)
	}
}

// shape leaves out the liveness flags.
func (h *hasher) shape(o *Operand) uint64 {
	file, size, index := o.Reg.File, o.Reg.Words, o.Reg.Index
	if file == isa.Virtual {
		if h.order[index] == 0 {
			h.seen++
			h.order[index] = h.seen
		}
		if class := h.classes[index]; class != nil {
			file, size = class.File, uint8(class.Words)
		}
		index = -h.order[index]
	}
	return uint64(o.Kind) | uint64(o.Flags&(Def|Undef))<<3 | uint64(file)<<8 | uint64(o.Reg.Part|o.Sub.Part)<<12 |
		uint64(size^o.Sub.Words<<2)<<16 | uint64(o.Sub.Offset)<<24 | uint64(index)<<32
}
