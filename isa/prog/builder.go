package prog

import "github.com/gcnsim/gcnsim/isa"

// A Builder appends instructions to a function, with few allocations.
type Builder struct {
	*Function
	Block int // where instructions go
	slab  []Operand
}

const slabOperands = 64

// Instr is NewInstr with the operands carved from the builder's slab.
func (b *Builder) Instr(op *isa.Opcode, explicit ...Operand) Instr {
	return Instr{Op: op, Ops: b.operands(op, explicit)}
}

// Fill makes a zero instruction what Instr gives, without the cost of copying that.
func (b *Builder) Fill(in *Instr, op *isa.Opcode, explicit ...Operand) {
	in.Op, in.Ops = op, b.operands(op, explicit)
}

func (b *Builder) operands(op *isa.Opcode, explicit []Operand) []Operand {
	n := operandCount(op, explicit)
	if len(b.slab) < n {
		b.slab = b.newOperands(max(n, slabOperands))
	}
	ops := b.slab[:n:n]
	b.slab = b.slab[n:]
	fillOperands(ops, &b.Target, op, explicit)
	return ops
}

// Emit appends an instruction, as NewInstr builds it. The pointer is good
// until the block grows again.
func (b *Builder) Emit(op *isa.Opcode, explicit ...Operand) *Instr {
	block := &b.Blocks[b.Block]
	if n := len(block.Instrs); n == cap(block.Instrs) {
		block.Instrs = append(b.RoomForInstrs(max(2*n, 4)), block.Instrs...)
	}
	block.Instrs = append(block.Instrs, Instr{})
	in := &block.Instrs[len(block.Instrs)-1]
	b.Fill(in, op, explicit...)
	return in
}

// Define emits an instruction whose first operand is a new virtual register,
// and returns a use of that register.
func (b *Builder) Define(class *isa.Class, op *isa.Opcode, rest ...Operand) Operand {
	result := Use(b.NewVReg(class))
	var explicit [16]Operand
	b.Emit(op, append(append(explicit[:0], result), rest...)...)
	return result
}

// NewBlock adds an empty block at the end of the layout and returns its index.
func (b *Builder) NewBlock() int {
	b.Blocks = append(b.Blocks, Block{})
	return len(b.Blocks) - 1
}
