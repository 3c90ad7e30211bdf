package isa

import "github.com/gcnsim/gcnsim/isa/lane"

// A Space is an address space.
type Space uint8

// The address spaces.
const (
	Global  Space = iota
	Flat          // any of the others, chosen by the address
	Local         // LDS
	Private       // a lane's own stack
	Buffer        // global or private, through a resource descriptor
)

func (s Space) String() string { return [...]string{"global", "flat", "LDS", "private", "buffer"}[s] }

// An Access describes what a memory instruction moves. Its address is the sum
// of the address operands that it has.
type Access struct {
	Space  Space
	Bytes  int  // of one element
	Signed bool // a narrow load extends the sign
	Part   Part // the half of the register that a D16 access moves

	// PairStride is the unit, in bytes, of the two offsets of an LDS
	// instruction that moves two elements.
	PairStride  int
	Addressing  Addressing
	ByLane      bool // each lane goes to the dword after that of the lane before
	Formatted   bool // a format says what the data is: the instruction's, or else the descriptor's
	CountsLanes bool // an atomic that happens once, with the number of active lanes for its data

	// Flushing stands in for an atomic's Func where single denormals are
	// flushed: in LDS if MODE says so, and elsewhere always, before gfx12.
	Flushing *lane.Func
}

// Addressing says what a buffer instruction's vaddr holds.
type Addressing uint8

// The addressing modes, named as in LLVM's opcodes.
const (
	BufferOffset Addressing = iota // no vaddr
	BufferOffen                    // an offset
	BufferIdxen                    // an index
	BufferBothen                   // an index, then an offset
	BufferAddr64                   // a 64-bit offset
)

// Type is that of the registers that hold one element.
func (a *Access) Type() Type { return Dwords((a.Bytes + 3) / 4) }

// HasIndex reports whether vaddr starts with an index.
func (a Addressing) HasIndex() bool { return a == BufferIdxen || a == BufferBothen }
