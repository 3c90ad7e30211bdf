package prog

import "github.com/gcnsim/gcnsim/isa"

// A Convention is how a function is entered.
type Convention uint8

// The conventions. A function with no IR is Callable.
const (
	Callable Convention = iota
	Kernel
	Shader
)

// An ABI is what a function may assume about its inputs, taken from its IR
// signature and MIR header or from its kernel descriptor.
type ABI struct {
	Convention Convention
	Params     []Param
	Preloads   []Preloaded
	Reserved   []isa.Reg // kept from the allocator, so never listed as live
	AGPRCopy   isa.Reg   // the one among them through which gfx908 copies AGPRs
	LiveIns    []isa.Reg // as the header lists them; the entry block may list others

	MinWorkGroup, MaxWorkGroup int    // in work-items; 0 if not stated
	RequiredWorkGroup          [3]int // zeros if not stated
	LDSBytes                   int
	StackBytes                 int // of a frame that is already laid out

	// FrameLaidOut says that the prologue and the epilogue are there, so that the
	// function must itself keep what the calling convention preserves.
	FrameLaidOut bool

	CodeObject int // the version, which fixes a kernel's hidden arguments; 0 if not stated
	// PreloadedArguments are the SGPRs that get a copy of the argument segment
	// from PreloadOffset on.
	PreloadedArguments isa.Reg
	PreloadOffset      int

	// The registers that address the stack, once they are chosen.
	ScratchRsrc, StackPointer, FramePointer isa.Reg
}

var plainABI ABI

// A Param is one parameter of the IR function.
type Param struct {
	Name      string
	Bits      int // of the whole parameter
	ElemBits  int // of one element, if it is a vector
	Offset    int // in a kernel's argument segment
	IsFloat   bool
	IsPointer bool
	AddrSpace int // of a pointer, in LLVM's numbering
	Align     int // of what a pointer points to; 0 if not stated

	NoAlias, InReg, ZeroExt, SignExt bool
	ByValue                          bool // what it points to is passed instead, on the stack
}

// A Preload is a value that hardware or the caller puts in a register.
type Preload uint8

// The preloads, in the order in which the HSA ABI assigns their registers.
const (
	PrivateSegmentBuffer Preload = iota
	DispatchPtr
	QueuePtr
	KernargSegmentPtr
	DispatchID
	FlatScratchInit
	PrivateSegmentSize
	WorkGroupIDX
	WorkGroupIDY
	WorkGroupIDZ
	WorkGroupInfo
	PrivateSegmentWaveByteOffset
	ImplicitArgPtr
	ImplicitBufferPtr
	LDSKernelID
	WorkItemIDX
	WorkItemIDY
	WorkItemIDZ
)

// Preloaded says where a preload is.
type Preloaded struct {
	What Preload
	Reg  isa.Reg
	Mask uint32 // the bits of Reg that hold it; 0 for all
}
