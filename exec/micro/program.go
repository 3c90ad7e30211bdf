package micro

import (
	"fmt"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A Program is a lowered function. The zero value is ready for Lower, which
// reuses its storage.
type Program struct {
	Function *prog.Function
	Ops      []Op
	Instrs   []*prog.Instr // in layout order, and then those of the callees
	Exits    []ExitPoint
	Refusals []string

	// Every register starts undefined, except these.
	ScalarConstants, VectorConstants []Constant
	NumScalars, NumVectors           int
	Physical                         RegisterCounts
	TouchesMemory                    bool

	virtual []Place
	lowerer lowerer
}

// Readings are those that p was lowered under.
func (p *Program) Readings() Readings { return p.lowerer.readings }

// A Constant is a register that holds one value throughout, in every lane.
type Constant struct {
	Reg   Reg
	Value uint32
}

// RegisterCounts says how many of the numbered vector registers exist.
type RegisterCounts struct{ VGPRs, AGPRs int }

// An ExitPoint is a way out of the function.
type ExitPoint struct {
	Instr *prog.Instr // nil where control runs off a block with no successor; of Kind isa.Trap for a trap
}

// A File is one of the two register files.
type File uint8

// The files. A LaneBool is a vector register that holds 0 or 1, as vreg_1 does.
const (
	Scalar File = iota
	Vector
	LaneBool
)

// A Place is where a register operand lives.
type Place struct {
	File  File
	Words uint8
	Reg   Reg
}

// Locate finds a register operand. A numbered vector register beyond
// Program.Physical has no place.
func (p *Program) Locate(o prog.Operand) (place Place, ok bool) { return p.locate(o.Reg, o.Sub) }

func (p *Program) locate(r isa.Reg, sub isa.SubReg) (place Place, ok bool) {
	switch r.File {
	case isa.Virtual:
		place = p.virtual[r.Index]
		if sub.IsWhole() {
			return place, place.Words > 0
		}
		return Place{place.File, sub.Words, place.Reg + Reg(sub.Offset)}, sub.Offset+sub.Words <= place.Words
	case isa.SGPR:
		return Place{Scalar, r.Words, Reg(r.Index)}, r.End() <= isa.NumScalarWords
	case isa.VGPR:
		return Place{Vector, r.Words, firstVGPR + Reg(r.Index)}, int(r.End()) <= p.Physical.VGPRs
	case isa.AGPR:
		return Place{Vector, r.Words, firstVGPR + Reg(p.Physical.VGPRs) + Reg(r.Index)}, int(r.End()) <= p.Physical.AGPRs
	}
	return Place{}, false
}

// Options choose among the meanings that a function may have.
type Options struct {
	// Weakest leaves undefined all that a pass is free to change: results
	// whose flags are violated, and lanes read while they are inactive. It is
	// how the input of a pass is read.
	Weakest bool
	// HideNaNs also makes a computed NaN undefined as a whole, where the fast
	// engine would otherwise take its payload at face value.
	HideNaNs bool
	Readings Readings
	// AtLeast makes room for registers that the function itself does not name.
	AtLeast RegisterCounts

	// Functions are those that calls can reach, by name.
	Functions map[string]*prog.Function
	// OpaqueCalls gives a meaning to MIR's calls of any other function, which
	// are otherwise unsupported: see CallLog.
	OpaqueCalls bool
	// OpaqueImages lets a hash of their operands stand for image loads and samples.
	OpaqueImages bool
	// Addresses places globals. The others are at MadeUpAddress.
	Addresses map[string]uint64
}

// Readings is a set of rival readings of the hardware, for the cases that the
// manuals leave open. The empty set is the default reading.
type Readings uint8

// The rival readings.
const (
	BroadcastKeepsOwnLane Readings = 1 << iota // lanes that row_bcast does not feed read themselves
	InactiveSourceIsZero                       // without bound_ctrl too, before gfx11
	FlushBeforeOMod                            // a denormal is flushed before it is scaled
	UnspecifiedBitsAreSet                      // ScalarUnspecified holds ones, not zeros
	InexactIsUndefined                         // approximations and fast-math results may be anything
	MedianGivesEitherZero                      // of two with different signs, in whatever order they come

	// WithoutErratum is no rival: it follows the manuals where hardware is known
	// not to, and so tells whether a finding rests on that knowledge.
	WithoutErratum
)

// Unsupported is the error for something that is not modelled.
type Unsupported struct {
	What string
	Pos  prog.Pos
}

func (u *Unsupported) Error() string {
	if u.Pos.Line == 0 {
		return u.What
	}
	return fmt.Sprintf("%s (line %d)", u.What, u.Pos.Line)
}
