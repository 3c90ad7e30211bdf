package gen

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var (
	opCopy        = isa.Op("COPY")
	opImplicitDef = isa.Op("IMPLICIT_DEF")
	opRegSequence = isa.Op("REG_SEQUENCE")
	opReturn      = isa.Op("SI_RETURN_TO_EPILOG")
	opVMov        = isa.Op("V_MOV_B32_e32")
	opVMov64      = isa.Op("V_MOV_B64_PSEUDO")
	opVXor        = isa.Op("V_XOR_B32_e32")
	opVSelect     = isa.Op("V_CNDMASK_B32_e32")
	opSMov        = isa.Op("S_MOV_B32")
	opSMov64      = isa.Op("S_MOV_B64")
	opSXor        = isa.Op("S_XOR_B32")
	opSSelect     = isa.Op("S_CSELECT_B32")
)

const (
	vectorInputs, scalarInputs = 3, 2
	typicalInstrs              = 56 // room that most programs fit in

	unusualModePercent = 35
)

// A builder grows an SSA function out of random choices.
type builder struct {
	prog.Builder
	s    draw.Source
	menu *menu

	pools    [numKinds][]isa.Reg // the values that the next instruction may read
	isRead   []bool              // by virtual register
	scc, vcc flag
	explicit [maxOperands]prog.Operand // scratch space for Define

	allocated bool // operands come from a bank of physical registers, not from the pools

	room struct { // that is enough for most programs
		pools  [numKinds][16]isa.Reg
		isRead [typicalInstrs]bool
	}
}

// A flag is the latest definition of SCC or VCC. It is marked dead until
// something reads it, and is not carried into another block.
type flag struct {
	def   *prog.Operand
	block int
}

// newBuilder starts a function with a random MODE, whose entry block copies
// its inputs into virtual registers: a few VGPRs and SGPRs, and a lane mask.
func newBuilder(s draw.Source, t isa.Target) *builder {
	b := &builder{s: s, menu: menuFor(t)}
	b.isRead = b.room.isRead[:0]
	b.Function = prog.NewFunction("generated", t)
	b.Mode = drawMode(s, unusualModePercent)
	b.VRegs = make([]*isa.Class, 0, typicalInstrs)
	b.Blocks[0].Instrs = b.RoomForInstrs(typicalInstrs)
	b.Blocks[0].LiveIns = make([]isa.Reg, 0, vectorInputs+scalarInputs+1)
	for k := range numKinds {
		b.pools[k] = b.room.pools[k][:0]
	}

	for i := range vectorInputs {
		b.input(vector, isa.V(i, 1))
	}
	for i := range scalarInputs {
		b.input(scalar, isa.S(i, 1))
	}
	b.input(laneMask, isa.S(scalarInputs, t.MaskWords()))
	return b
}

func drawMode(s draw.Source, unusualPercent int) isa.Mode {
	if !draw.Percent(s, unusualPercent) {
		return isa.DefaultMode
	}
	const singleDenormals = isa.ModeF32DenormalsIn | isa.ModeF32DenormalsOut
	return isa.DefaultMode &^ draw.OneOf(s,
		isa.ModeIEEE, singleDenormals, isa.ModeDX10Clamp,
		isa.ModeIEEE|singleDenormals, isa.ModeIEEE|isa.ModeDenormals, isa.ModeIEEE|isa.ModeDenormals|isa.ModeDX10Clamp)
}

// input offers a live-in register. It need not reach the results.
func (b *builder) input(k kind, r isa.Reg) {
	b.Blocks[0].LiveIns = append(b.Blocks[0].LiveIns, r)
	b.isRead[b.value(k, opCopy, prog.Use(r)).Reg.Index] = true
}

// chance is true that many times in a hundred.
func (b *builder) chance(percent int) bool { return draw.Percent(b.s, percent) }

// Emit appends an instruction, and notes which values and flags it reads and
// which flags it writes.
func (b *builder) Emit(op *isa.Opcode, explicit ...prog.Operand) *prog.Instr {
	in := b.Builder.Emit(op, explicit...)
	for len(b.isRead) < len(b.VRegs) {
		b.isRead = append(b.isRead, false)
	}
	// Uses follow definitions, so going backwards reads a flag before rewriting it.
	for i := len(in.Ops) - 1; i >= 0; i-- {
		switch o := &in.Ops[i]; {
		case o.Reg.File == isa.Virtual && o.Flags&prog.Def == 0:
			b.isRead[o.Reg.Index] = true
		case o.Reg == isa.SCC:
			b.touch(&b.scc, o)
		case o.Reg == b.menu.vcc:
			b.touch(&b.vcc, o)
		}
	}
	return in
}

func (b *builder) touch(f *flag, o *prog.Operand) {
	switch {
	case o.IsDef():
		o.Flags |= prog.Dead
		*f = flag{o, b.Block}
	case f.def != nil:
		f.def.Flags &^= prog.Dead
	}
}

// isSet reports whether the next instruction may read f.
func (b *builder) isSet(f flag) bool { return f.def != nil && f.block == b.Block }

// Define emits an instruction whose first operand is a new virtual register,
// and returns a use of that register. It does not offer it.
func (b *builder) Define(class *isa.Class, op *isa.Opcode, rest ...prog.Operand) prog.Operand {
	result := b.newResult(class)
	b.explicit[0] = result
	b.Emit(op, b.explicit[:1+copy(b.explicit[1:], rest)]...)
	return result
}

// value defines a value of a kind and offers it.
func (b *builder) value(k kind, op *isa.Opcode, rest ...prog.Operand) prog.Operand {
	result := b.Define(b.menu.classes[k], op, rest...)
	b.offer(k, result)
	return result
}
