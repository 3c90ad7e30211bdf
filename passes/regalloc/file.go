package regalloc

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// usableSGPRs is how many every target has, beside the special ones.
const usableSGPRs = 96

// stackRegisters are where the calling convention keeps the scratch descriptor,
// the return address, and the stack, frame and base pointers.
var stackRegisters = []isa.Reg{isa.S(0, 4), isa.S(30, 5)}

// A registerFile knows which physical registers are taken. Those that the
// function names itself are taken for good, so their liveness does not matter.
type registerFile struct{ taken flow.PhysSet }

func newRegisterFile(f *prog.Function) registerFile {
	var file registerFile
	reserve := func(regs ...isa.Reg) {
		for _, r := range regs {
			file.taken.Add(r)
		}
	}
	reserve(stackRegisters...)
	reserve(f.ABI.ScratchRsrc, f.ABI.StackPointer, f.ABI.FramePointer)
	for b := range f.Blocks {
		reserve(f.Blocks[b].LiveIns...)
	}
	for _, in := range f.Instrs {
		for i := range in.Ops {
			file.taken.Add(in.Ops[i].Reg)
		}
	}
	return file
}

// take hands out the lowest free register of that size, aligned as any target needs.
func (r *registerFile) take(file isa.File, words int) (isa.Reg, bool) {
	size, alignment := isa.NumVGPRs, min(words, 2)
	if file == isa.SGPR {
		size = usableSGPRs
		if words > 2 {
			alignment = 4
		}
	}
	for first := r.taken.FirstAbsent(file) &^ (alignment - 1); first+words <= size; first += alignment {
		if reg := (isa.Reg{File: file, Index: int32(first), Words: uint8(words)}); !r.taken.Has(reg) {
			r.taken.Add(reg)
			return reg, true
		}
	}
	return isa.Reg{}, false
}

func (r *registerFile) free(reg isa.Reg) { r.taken.Remove(reg) }
