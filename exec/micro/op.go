// Package micro lowers a function to micro-operations: a dozen kinds of step
// on flat register files. Operand modifiers, DPP, PHIs and the control-flow
// pseudos get their meaning here, once, for both engines and for the prover.
package micro

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// A Reg is the index of a 32-bit word in the scalar or the vector file; its
// place in an Op says which. A 64-bit value takes that word and the next. A
// lane mask takes as many scalar words as the wave needs.
type Reg int32

// A Kind is what an Op does.
type Kind uint8

// The kinds. Lanes is a scalar lane mask, and is always defined; a vector Dst
// changes in those lanes only.
const (
	// ScalarALU sets Dst and the one-word Flag to Fn(Src, bit 0 of Cond).
	ScalarALU Kind = iota
	// VectorALU sets Dst and the mask Flag to Fn(Src, the mask Cond), lane by
	// lane. Outside Lanes the flag is zero.
	VectorALU
	// Broadcast copies the scalar word Src[0] to Dst.
	Broadcast
	// Shuffle gives a lane the Src[0] of its source lane under Perm, if it is
	// in the mask Imm and its source is in the mask Cond, and its own Src[1]
	// otherwise. Flag gets the lanes that took a source. Dst is not Src[0].
	Shuffle
	// ReadLane copies to the scalar Dst the lane of Src[0] that the scalar
	// Src[1] selects. It is undefined if that lane is not in Lanes.
	ReadLane
	// Gather gives a lane the Src[0] of the lane, active or not, that its own
	// Src[1] selects. Scatter gives it the Src[0] of the highest of Lanes whose
	// Src[1] selects it, or zero. Both read all before they write.
	Gather
	Scatter
	// Load fills Dst from memory, and Store writes Src[2] to it. Atomic
	// replaces it by Fn(old, Src[2], Extra) and puts the old value in Dst.
	Load
	Store
	Atomic
	// Require stops the wave if the mask Cond has an undefined bit.
	Require
	// Refuse stops the wave, for Program.Refusals[Imm], unless the mask Cond is zero.
	Refuse
	// Jump goes to op Imm; the others do so if the Words scalar words at Cond
	// are zero, or are not.
	Jump
	JumpIfZero
	JumpIfNotZero
	// Barrier waits for the work-group.
	Barrier
	// Exit ends the run, through Program.Exits[Imm].
	Exit
)

// An Op is one micro-operation.
type Op struct {
	Kind  Kind
	Words uint8
	Instr int32 // the index in Program.Instrs of the instruction that it is part of

	Dst, Flag   Reg
	Src         [3]Reg
	Cond, Lanes Reg
	// Retires is how many more instructions have run after a taken jump than
	// its target's position suggests. Straight-line code then needs no counting.
	Retires int32
	Imm     int64

	Fn     *lane.Code
	Perm   *Permutation
	Access *Access
}

// GoesOn reports whether the op after this one is the only one that can follow it.
func (op *Op) GoesOn() bool { return op.Kind != Exit && (op.Kind < Jump || op.Kind > JumpIfNotZero) }

// Result is the register that op writes its value to, with no words if there
// is none, and whether it writes Flag too.
func (op *Op) Result() (dst Place, hasFlag bool) {
	switch op.Kind {
	case ScalarALU:
		return Place{Scalar, uint8(op.Fn.ValueWidth / 32), op.Dst}, op.Fn.Flag != lane.Absent
	case VectorALU:
		return Place{Vector, uint8(op.Fn.ValueWidth / 32), op.Dst}, op.Fn.Flag != lane.Absent
	case Broadcast, Shuffle, Gather, Scatter:
		return Place{Vector, 1, op.Dst}, op.Kind == Shuffle
	case ReadLane:
		return Place{Scalar, 1, op.Dst}, false
	case Load, Atomic:
		dst = Place{Vector, uint8((op.Access.Bytes + 3) / 4), op.Dst}
		if op.Access.Scalar {
			dst.File = Scalar
		}
	}
	return dst, false
}

// An Access gives the rest of a memory operation. The address of a lane is
// the 64-bit scalar Base, plus Imm, plus the lane's Src[0] and, as the high
// word, its Src[1]. In LDS and private memory it wraps at 32 bits. The Lanes
// of a scalar access are its dwords.
type Access struct {
	Space  isa.Space // never isa.Buffer
	Bytes  int
	Signed bool
	Scalar bool // the data is in scalar registers, and there is only the one address
	Base   Reg
	Extra  Reg // an atomic's second data operand
}

// A Permutation says which lane each lane reads. Equal ones share a pointer.
type Permutation struct {
	Source [isa.MaxLanes]uint8
	Fed    uint64 // the lanes that have a source
}

// The fixed part of the vector file. Temporaries live within one instruction.
const (
	VectorUndefined Reg = 0 // two words, never written
	VectorZero      Reg = 2 // two words
	VectorLaneID    Reg = 4
	firstVectorTemp Reg = 5
	firstVGPR           = firstVectorTemp + numTemps

	numTemps = 48
)

// The fixed part of the scalar file. It starts with the physical registers,
// under their own indices. Each of these is two words.
const (
	ScalarUndefined Reg = isa.NumScalarWords + 2*iota
	// ScalarUnspecified is undefined because the manuals are silent, not
	// because nothing wrote it. Depending on it is no proof of a fault.
	ScalarUnspecified
	ScalarZero
	AllLanes
	// FrameBase is the private address of the function's stack slots.
	FrameBase
	firstScalarTemp
	firstScalarVariable = firstScalarTemp + numTemps
)

// The scalars that start with a value, and that something may overwrite, lie between these.
const (
	FirstPreset  Reg = isa.NumSGPRs
	EndOfPresets     = firstScalarTemp
)

// The physical scalars that lowering names.
var (
	Exec    = Reg(isa.Exec.Index)
	scc     = Reg(isa.SCC.Index)
	vcc     = Reg(isa.VCC.Index)
	m0      = Reg(isa.M0.Index)
	modeReg = Reg(isa.ModeReg.Index)
)

// IsVectorTemp reports whether the vector register r is dead outside the lanes
// that an Op writes.
func IsVectorTemp(r Reg) bool { return firstVectorTemp <= r && r < firstVGPR }

// The high words of the flat addresses that lead to LDS and to private memory.
// They are far from the boundary values of inputs, whose offsets would carry into them.
const (
	SharedAperture  = 0x5a3d0000
	PrivateAperture = 0x5a3e0000
)
