package isa

import "github.com/gcnsim/gcnsim/isa/lane"

// A Row states one instruction, for all its encodings.
type Row struct {
	Name   string // LLVM's, without the suffix of the form
	Family Family // that of the group that the row stands in, if left out
	Kind   Kind
	On     Arch // every family, if left out
	Sig    Signature
	Traits Trait

	// Value and Flag are what one lane computes from lane.A, B and C, the
	// sources, and lane.M, the condition. The flag goes to the mask
	// destination of a vector instruction and to SCC of a scalar one.
	Value, Flag *lane.Expr
	Saturated   *lane.Expr // Value when an integer instruction's clamp bit is set
	Directed    *lane.Expr // Value under the rounding mode in lane.B, for a row that follows MODE's
	Cond        Cond       // what lane.M reads
	Implied     Implied    // what lane.C reads, where it is no explicit source

	// ValueFor gives Value and Saturated where the encoding chooses among many
	// functions: by the Imm field or, lacking that, by a bit for each source,
	// its ModNeg. Value and Saturated are those of choice 0.
	ValueFor func(choice uint8) (value, saturated *lane.Expr)

	// Twin gives the same result with src0 and src1 swapped. For a
	// commutative instruction that is Self.
	Twin string
	// Identity, as src0, makes the result equal src1 and the carry zero. For
	// floats this holds where denormals are kept and src1 is no NaN.
	Identity *uint64

	Only          map[Form]Arch // narrows the families that have a form
	KeepsHighHalf Arch          // where a 16-bit result leaves bits 31:16 alone; elsewhere it clears them
	Pair          [2]string
	Memory        *Access
	Branch        BranchCond
	Hardware      HardwareField // what a SetRegister writes, where no operand says

	// An irregular instruction lists its operands instead of deriving them.
	Slots      []Slot
	Uses, Defs []Reg // implicit operands, beyond those that the rest implies

	derived *derived
}

// Self is the Twin of a commutative instruction.
const Self = "self"

// A Signature gives the types of an instruction's result and sources.
type Signature struct {
	Dst Type
	Src [3]Type
}

func sig(dst Type, src ...Type) Signature {
	s := Signature{Dst: dst}
	copy(s.Src[:], src)
	return s
}

// NumSources counts the sources.
func (s Signature) NumSources() int {
	n := 0
	for n < len(s.Src) && s.Src[n].Exists() {
		n++
	}
	return n
}

func (s Signature) any(is func(Type) bool) bool {
	return is(s.Dst) || is(s.Src[0]) || is(s.Src[1]) || is(s.Src[2])
}

// A Family is an encoding family of the manuals.
type Family uint8

// The families.
const (
	Pseudo Family = iota
	SOP1
	SOP2
	SOPC
	SOPK
	SOPP
	VOP1
	VOP2
	VOPC
	VOP3
	VOP3P
	SMEM
	FLAT // with its global and scratch segments
	MUBUF
	DS
)

// IsSALU reports whether f runs on the scalar ALU.
func (f Family) IsSALU() bool { return SOP1 <= f && f <= SOPP }

// IsVALU reports whether f runs on the vector ALU.
func (f Family) IsVALU() bool { return VOP1 <= f && f <= VOP3P }

// IsVector reports whether f works lane by lane.
func (f Family) IsVector() bool { return f.IsVALU() || f >= FLAT }

// A Kind says how an instruction is executed.
type Kind uint8

// The kinds. Most rows are ALU: Value and Flag say all there is to say.
const (
	ALU Kind = iota
	Unmodelled
	Paired  // runs the two opcodes of Pair at once
	Sliding // Value gives each word of the result, from src0 moved on by a byte each time
	Nop
	Copy
	Phi
	ImplicitDef
	RegSequence
	InsertSubreg
	ExtractSubreg
	Kill
	Branch
	Return
	EndProgram
	If
	Else
	IfBreak
	Loop
	EndCF
	ReadLane
	ReadFirstLane
	WriteLane
	Load
	Store
	Atomic // Value computes the new contents from A, the old, and B and C, the data
	LoadToLDS
	SpillSave
	SpillRestore
	Barrier
	Trap
	Message
	InlineAsm
	SubregToReg
	InitM0
	InitExec
	LDSSize
	SetRegister // of the hardware, such as MODE
	GetRegister
	ReadClock // its result is undefined
	Call
	CallFrame // marks where the sequence of a call starts or ends
	GetPC
	GlobalAddress
	WholeWaveResult // its source is computed in all lanes
	EnterWholeWave
	SetInactive
	WaveReduce // Value combines two lanes; Identity is what inactive ones count as
	Swizzle
	Permute
	BackwardPermute
	PermuteRow
	PermuteHalves
	SwapRows
	IndirectRead
	IndirectWrite
	IndexingOn
	IndexingOff
)

// A Trait is a set of properties of an instruction.
type Trait uint64

// The traits.
const (
	Terminator          Trait = 1 << iota
	SideEffects               // must stay although nothing reads a result
	Variadic                  // takes any number of further explicit operands
	WritesExec                // the flag (V_CMPX) or the value (SAVEEXEC, WREXEC) goes to EXEC
	SavesExec                 // the destination gets the old EXEC
	Accumulates               // the last source is the destination's old value
	ShufflesSrc1              // the erratum of integer REV opcodes: DPP applies to src1
	Approximate               // the manual gives the result only to within an error
	RawFloats                 // takes float modifiers but ignores MODE
	FlushesDenormals          // whatever MODE says
	HasOMod                   // has an omod field although its result is an integer
	NarrowConstantBus         // may read one scalar even where others may read two
	WholeWave                 // runs in all lanes whatever EXEC says
	AnyImmediate              // a pseudo that is expanded until its immediate fits
	KeepsInputDenormals       // whatever MODE says
	NoModeOperand             // LLVM gives it no implicit use of MODE
	NoOMod                    // lacks the omod field although its result is a float
	NoClamp                   // lacks the clamp field although it works on floats
	HasModifiers              // its integer sources have modifier operands
	HasOpSel                  // the modifiers choose the halves of its 16-bit operands
	True16                    // its 16-bit operands are halves of registers
	MixesPrecision            // each source is a single or, with ModOpSelHi, a half
	WritesHighHalf            // its 16-bit result always goes to bits 31:16
	ImplicitVCC               // its condition is VCC in every form
	OnlyExec                  // the flag goes to EXEC and nowhere else
	CrossesRows               // reads the neighbouring row of 16 lanes, not its own or the other half of the wave
	Subtracts                 // a reduction whose result is negated
	OrderSignsZero            // among zeros of both signs, the order of its sources decides which it gives
	KeepsOld                  // its result replaces a part of the Old operand
	NoDstSel                  // its SDWA form selects only in the source
)

// Has reports whether r has any of the traits.
func (r *Row) Has(traits Trait) bool { return r.Traits&traits != 0 }

// A Cond is the origin of an instruction's one-bit input.
type Cond uint8

// The conditions.
const (
	NoCond   Cond = iota
	CondMask      // the MaskSrc operand, or VCC in the forms that lack it
	CondSCC
	CondIEEE // the IEEE bit of MODE
	CondFNUZ // set where 8-bit floats have the FNUZ formats, and not those of OCP
)

// An Implied is an input that no operand names.
type Implied uint8

// The implied inputs.
const (
	NothingImplied Implied = iota
	ImpliedExec
	ImpliedLaneID
	ImpliedDst       // the destination's old value
	ImpliedByteIndex // the byte of src0 that op_sel or byte_sel chooses
)

// A BranchCond says when a branch is taken.
type BranchCond struct {
	Tests Reg // SCC, VCC or Exec; absent for a branch that is always taken
	Zero  bool
}

// Func is the lane function; clamped selects the saturating one, if r has it.
func (r *Row) Func(clamped bool) *lane.Func {
	d := r.derive()
	if clamped && d.saturatedFn != nil {
		return d.saturatedFn
	}
	return d.fn
}

// ChosenFunc is Func for a row that has ValueFor.
func (r *Row) ChosenFunc(choice uint8, clamped bool) *lane.Func {
	value, saturated := r.ValueFor(choice)
	if clamped && saturated != nil {
		value = saturated
	}
	return lane.NewFunc(value, nil)
}

// In is r in one form, or nil.
func (r *Row) In(form Form) *Opcode { return r.derive().forms[form] }

// Commuted is the row of r's Twin, or nil.
func (r *Row) Commuted() *Row { return r.derive().twin }

// IsElementwise reports whether Value is the function of one element, to be
// applied to each half of packed operands. Other rows see packed operands whole.
func (r *Row) IsElementwise() bool { return r.Sig.Dst.Packed && r.Sig.Src[0].Packed }

func identity(bits uint64) *uint64 { return &bits }
