package prog

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"github.com/gcnsim/gcnsim/isa"
)

// Hash identifies f's code, whatever its name and however its virtual
// registers are numbered. It is the same in every build.
func (f *Function) Hash() uint64 {
	data := make([]byte, 0, 4096)
	data = binary.AppendUvarint(data, uint64(f.Mode)<<24|uint64(f.Target.Arch)<<8|uint64(f.Target.Lanes))
	order, seen := make([]int32, len(f.VRegs)), int32(0)
	for b := range f.Blocks {
		data = append(data, '\n')
		for i := range f.Blocks[b].Instrs {
			in := &f.Blocks[b].Instrs[i]
			data = binary.AppendUvarint(append(data, in.Op.Name...), uint64(in.Flags))
			for n := range in.Ops {
				o := &in.Ops[n]
				file, size, index := o.Reg.File, o.Reg.Words, o.Reg.Index
				if file == isa.Virtual {
					if order[index] == 0 {
						seen++
						order[index] = seen
					}
					if class := f.VRegs[index]; class != nil {
						file, size = class.File, uint8(class.Words)
					}
					index = -order[index]
				}
				// Liveness flags do not count.
				shape := uint64(o.Kind) | uint64(o.Flags&(Def|Undef))<<3 | uint64(file)<<8 | uint64(o.Reg.Part|o.Sub.Part)<<12 |
					uint64(size^o.Sub.Words<<2)<<16 | uint64(o.Sub.Offset)<<24 | uint64(index)<<32
				const oddMultiplier = 0x9e3779b97f4a7c15
				data = binary.LittleEndian.AppendUint64(data, shape+uint64(o.Imm)*oddMultiplier)
			}
		}
	}
	return xxhash.Sum64(data)
}
