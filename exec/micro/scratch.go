package micro

import (
	"math/bits"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A private address is an offset into the lane's own memory. Each wave's
// scratch therefore starts at zero, whatever FLAT_SCRATCH holds, and a buffer
// instruction reaches it through any descriptor with this second word: swizzled,
// at an address that is no buffer's.
const scratchDescriptorWord1 = 1<<31 | 0x7ffe

// ScratchPreload is the value of a preload that locates a wave's stack: the
// private segment buffer, the wave's byte offset, or the initial FLAT_SCRATCH.
// It reports false for the other preloads.
func ScratchPreload(what prog.Preload) (words [4]uint32, ok bool) {
	const addThreadID, indexStride64 = 1 << 23, 3 << 21
	if what == prog.PrivateSegmentBuffer {
		return [4]uint32{0, scratchDescriptorWord1, 0xffffffff, addThreadID | indexStride64}, true
	}
	return words, what == prog.PrivateSegmentWaveByteOffset || what == prog.FlatScratchInit
}

// StackPointer is what f's stack pointer holds when its frame starts at a
// private address. FrameBase, which is 0 unless it is set, should get that address.
func StackPointer(f *prog.Function, address uint32) uint32 { return address << stackShift(f) }

// stackShift scales the stack pointer, which counts the bytes of a whole wave
// for buffer instructions and those of one lane for flat scratch.
func stackShift(f *prog.Function) int {
	if f.Target.Is(isa.CDNA3Up | isa.GFX11Up) {
		return 0
	}
	for _, in := range f.Instrs {
		if in.Op.Memory != nil && in.Op.Memory.Space == isa.Private {
			return 0
		}
	}
	return laneShift(f.Target)
}

func laneShift(t isa.Target) int { return bits.TrailingZeros(uint(t.Lanes)) }
