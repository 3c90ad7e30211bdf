package prog

import "github.com/gcnsim/gcnsim/isa"

// An OperandKind says which fields of an Operand count.
type OperandKind uint8

// The kinds of operand. All but Register keep their number in Imm.
const (
	Immediate   OperandKind = iota
	Register                // Reg, and Sub if it is virtual
	BlockRef                // an index into Function.Blocks
	SubRegIndex             // Sub
	StackSlot               // an index into Function.Stack
	Symbolic                // an index into Function.Symbols
)

// RegFlags are the flags of a register operand.
type RegFlags uint8

// The flags, as MIR names them.
const (
	Def RegFlags = 1 << iota
	Implicit
	Dead
	Killed
	Undef
	Renamable
	EarlyClobber
	Internal
)

// An Operand is one operand of an instruction. It holds no pointers, so that
// copying and collecting programs is cheap.
type Operand struct {
	Tag
	Sub isa.SubReg
	Reg isa.Reg
	Imm int64
}

// A Tag is the small fields of an Operand. Go keeps a struct in registers only if
// it has at most four fields, and copying one that was built in memory is slow.
type Tag struct {
	Kind    OperandKind
	Flags   RegFlags
	TiedDef uint8 // one more than N in "(tied-def N)"; ties that the opcode implies are not recorded
}

// Use reads a register.
func Use(r isa.Reg) Operand { return Operand{Kind: Register, Reg: r} }

// Imm is a number.
func Imm(value int64) Operand { return Operand{Imm: value} }

// To names a block.
func To(block int) Operand { return Operand{Kind: BlockRef, Imm: int64(block)} }

// SubIndex names a sub-register, as REG_SEQUENCE needs.
func SubIndex(sub isa.SubReg) Operand { return Operand{Kind: SubRegIndex, Sub: sub} }

// InSlot names a stack slot.
func InSlot(index int) Operand { return Operand{Kind: StackSlot, Imm: int64(index)} }

// With is o with more flags.
func (o Operand) With(flags RegFlags) Operand {
	o.Flags |= flags
	return o
}

// Without is o with fewer flags.
func (o Operand) Without(flags RegFlags) Operand {
	o.Flags &^= flags
	return o
}

// Part is the register operand o, narrowed to a sub-register.
func (o Operand) Part(sub isa.SubReg) Operand {
	switch {
	case o.Reg.IsVirtual():
		o.Sub = o.Sub.Compose(sub)
	case !sub.IsWhole():
		o.Reg = o.Reg.Slice(int(sub.Offset), int(sub.Words))
		o.Reg.Part = sub.Part
	}
	return o
}

// Has reports whether o has any of the flags.
func (o Operand) Has(flags RegFlags) bool { return o.Flags&flags != 0 }

// IsReg reports whether o is a register.
func (o Operand) IsReg() bool { return o.Kind == Register }

// IsImm reports whether o is a number.
func (o Operand) IsImm() bool { return o.Kind == Immediate }

// IsVirtual reports whether o is a virtual register.
func (o Operand) IsVirtual() bool { return o.Reg.File == isa.Virtual }

// IsDef reports whether o writes a register.
func (o Operand) IsDef() bool { return o.Flags&Def != 0 }

// IsUse reports whether o is a register that is not written.
func (o Operand) IsUse() bool { return o.Kind == Register && o.Flags&Def == 0 }

// SameReg reports whether o and other name exactly the same bits.
func (o Operand) SameReg(other Operand) bool {
	return o.IsReg() && o.Reg == other.Reg && o.Sub == other.Sub
}

// Overlaps reports whether o and other are registers that share a bit.
func (o Operand) Overlaps(other Operand) bool {
	return o.Reg.Overlaps(other.Reg) && o.Sub.Overlaps(other.Sub)
}

// A Symbol is an operand that stands for something outside the function: a
// global, a register mask, metadata.
type Symbol struct {
	Text   string // as MIR prints it, whole
	Global string // the name after "@", if it is the address of a global
	Offset int64
	Reloc  string // the target flag, such as "amdgpu-rel32-lo"
}
