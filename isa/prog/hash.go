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
			for _, o := range in.Ops {
				if o.IsVirtual() {
					if order[o.Reg.Index] == 0 {
						seen++
						order[o.Reg.Index] = seen
					}
					class := f.VRegs[o.Reg.Index]
					o.Reg = isa.Reg{File: class.File, Words: uint8(class.Words), Index: -order[o.Reg.Index]}
				}
				data = binary.LittleEndian.AppendUint64(data, o.Fingerprint())
			}
		}
	}
	return xxhash.Sum64(data)
}

// Fingerprint mixes what o means into one number. Liveness flags do not count.
func (o Operand) Fingerprint() uint64 {
	shape := uint64(o.Kind) | uint64(o.Flags&(Def|Undef))<<3 | uint64(o.Reg.File)<<8 | uint64(o.Reg.Part|o.Sub.Part)<<12 |
		uint64(o.Reg.Words|o.Sub.Words)<<16 | uint64(o.Sub.Offset)<<24 | uint64(o.Reg.Index)<<32
	const oddMultiplier = 0x9e3779b97f4a7c15
	return shape + uint64(o.Imm)*oddMultiplier
}
