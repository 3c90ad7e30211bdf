package prog

import "github.com/gcnsim/gcnsim/isa"

// A Pos is a place in a source file, counted from 1. It is zero for code that
// was generated.
type Pos struct{ Line, Column int32 }

// InstrFlags are the flags before an opcode.
type InstrFlags uint32

// The flags, as MIR names them.
const (
	FrameSetup InstrFlags = 1 << iota
	FrameDestroy
	NoNaNs
	NoInfs
	NoSignedZeros
	AllowReciprocal
	AllowContract
	ApproxFunc
	AllowReassoc
	NoUnsignedWrap
	NoSignedWrap
	Exact
	NoFPExcept
	NoMerge
	Unpredictable
	NoConvergent
	NonNegative
	Disjoint
	NoUnsignedSignedWrap
	SameSign
	InBounds
	Bundled // stands inside the braces of the BUNDLE before it

	// Inexact are the flags that let a pass change a float result's rounding.
	Inexact = AllowReciprocal | AllowContract | ApproxFunc | AllowReassoc
)

// An Instr is one instruction.
type Instr struct {
	Op *isa.Opcode
	// Ops has an operand for each of Op.Slots, then those of a variadic
	// opcode, then the implicit ones.
	Ops     []Operand
	MemRefs string // MIR's memory operands: the text after "::"
	Notes   string // what MIR puts after the operands, such as a debug location
	Flags   InstrFlags
	Pos     Pos
}

// NewInstr builds an instruction from its explicit operands. Fields left off
// the end get their defaults, definitions are flagged, and the opcode's
// implicit operands are appended.
func NewInstr(t isa.Target, op *isa.Opcode, explicit ...Operand) Instr {
	ops := make([]Operand, operandCount(op, explicit))
	fillOperands(ops, &t, op, explicit)
	return Instr{Op: op, Ops: ops}
}

func operandCount(op *isa.Opcode, explicit []Operand) int {
	return max(len(op.Slots), len(explicit)) + len(op.Defs) + len(op.Uses)
}

// fillOperands writes an instruction's operands into zeroed memory. It sets
// them field by field: copying an Operand that was just put together stalls the
// processor, and generators spend much of their time here.
func fillOperands(ops []Operand, t *isa.Target, op *isa.Opcode, explicit []Operand) {
	n := copy(ops, explicit)
	for ; n < len(op.Slots); n++ {
		ops[n].Imm = op.Slots[n].Default
	}
	for i := range op.NumDefs {
		ops[i].Flags |= Def
	}
	implicit := func(regs []isa.Reg, flags RegFlags) {
		for i := range regs {
			o := &ops[n]
			o.Kind, o.Flags, o.Reg = Register, flags, ImplicitReg(*t, regs[i])
			n++
		}
	}
	implicit(op.Defs, Implicit|Def)
	implicit(op.Uses, Implicit)
}

// ImplicitReg is how MIR spells one of an opcode's implicit registers on a target.
func ImplicitReg(t isa.Target, r isa.Reg) isa.Reg {
	if r == isa.VCC {
		return t.VCC()
	}
	return r
}

// Arg is the explicit operand with that role, or nil.
func (in *Instr) Arg(role isa.Role) *Operand {
	if i := in.Op.Index(role); i >= 0 {
		return &in.Ops[i]
	}
	return nil
}

// Field is the number in the operand with that role, or 0 if there is none.
func (in *Instr) Field(role isa.Role) int64 {
	if i := in.Op.Index(role); i >= 0 {
		return in.Ops[i].Imm
	}
	return 0
}

// Explicit is the operands up to the first implicit one.
func (in *Instr) Explicit() []Operand {
	n := len(in.Op.Slots)
	for n < len(in.Ops) && !in.Ops[n].Has(Implicit) {
		n++
	}
	return in.Ops[:n]
}

// Writes reports whether an operand defines any part of r.
func (in *Instr) Writes(r isa.Reg) bool {
	for i := range in.Ops {
		if o := &in.Ops[i]; o.IsDef() && o.Reg.Overlaps(r) {
			return true
		}
	}
	return false
}

// Reads reports whether an operand uses any part of r.
func (in *Instr) Reads(r isa.Reg) bool {
	for i := range in.Ops {
		if o := &in.Ops[i]; o.IsUse() && o.Reg.Overlaps(r) {
			return true
		}
	}
	return false
}

// IsTerminator reports whether in belongs at the end of a block.
func (in *Instr) IsTerminator() bool { return in.Op.Has(isa.Terminator) }

// IsExit reports whether in leaves the function.
func (in *Instr) IsExit() bool { return in.Op.Kind == isa.Return || in.Op.Kind == isa.EndProgram }

// EndsFlow reports whether execution never goes on to what stands after in.
func (in *Instr) EndsFlow() bool {
	return in.IsExit() || in.Op.Kind == isa.Branch && !in.Op.Branch.Tests.IsPhysical()
}

// Clone is a copy of in with operands of its own.
func (in *Instr) Clone() Instr {
	clone := *in
	clone.Ops = append([]Operand(nil), in.Ops...)
	return clone
}
