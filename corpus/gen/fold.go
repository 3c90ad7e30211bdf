package gen

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

const (
	fewestFoldables, mostFoldables = 3, 6

	stepBetweenPercent  = 25
	secondReaderPercent = 20
)

// Foldable makes SSA code in which constants and copies feed ALU instructions:
// whole and by halves, in one block and across ifs, loops and writes to EXEC.
func Foldable(s draw.Source, t isa.Target) *prog.Function {
	b := newBuilder(s, t)
	for range draw.Between(s, fewestFoldables, mostFoldables) {
		b.steps(s.IntN(2))
		weighted(s, foldShapes)(b)
	}
	b.finish()
	flow.RecomputeLiveIns(b.Function)
	return b.Function
}

var foldShapes = []choice[func(*builder)]{
	{62, func(b *builder) { b.read(b.foldable()) }},
	{14, (*builder).wideFoldable},
	{7, func(b *builder) {
		value := b.foldable()
		b.narrowed(func() { b.read(value) })
	}},
	{7, func(b *builder) {
		value := b.foldable()
		b.nested().ifThen(func() { b.read(value) })
	}},
	{10, (*builder).copyInLoop},
}

// foldable makes a word that is a constant or a copy. It does not offer it.
func (b *builder) foldable() prog.Operand { return weighted(b.s, foldables)(b) }

var foldables = []choice[func(*builder) prog.Operand]{
	{34, func(b *builder) prog.Operand { return weighted(b.s, constantBuilders)(b, b.anyWord()) }},
	{14, func(b *builder) prog.Operand { return b.Define(isa.SReg32XM0, opSMov, word(b.anyWord())) }},
	{20, func(b *builder) prog.Operand { return b.vectorCopy(b.pick(scalar)) }},
	{10, func(b *builder) prog.Operand { return b.vectorCopy(b.pick(vector)) }},
	{6, func(b *builder) prog.Operand { return b.vectorCopy(b.Define(isa.SReg32XM0, opCopy, b.pick(scalar))) }},
	{4, func(b *builder) prog.Operand { return b.Define(isa.SReg32XM0, opCopy, b.pick(scalar)) }},
	{12, func(b *builder) prog.Operand { return b.foldablePair().Part(b.anyHalf()) }},
}

func (b *builder) anyWord() uint32 {
	return uint32(b.constant(draw.OneOf(b.s, isa.I32, isa.I32, isa.F32)))
}

// vectorCopy puts a word in a VGPR, in one of the ways that LLVM spells that.
func (b *builder) vectorCopy(source prog.Operand) prog.Operand {
	switch b.s.IntN(3) {
	case 0:
		return b.Define(isa.VGPR32, opCopy, source)
	case 1:
		return b.Define(isa.VGPR32, opCopy, source, prog.Use(isa.Exec).With(prog.Implicit))
	}
	return b.Define(isa.VGPR32, opVMov, source)
}

func (b *builder) foldablePair() prog.Operand {
	vectors, scalars := b.menu.classes[vectorPair], b.menu.classes[scalarPair]
	switch b.s.IntN(6) {
	case 0:
		return b.Define(scalars, opSMov64, prog.Imm(b.inline(draw.OneOf(b.s, isa.I64, isa.F64))))
	case 1:
		return b.Define(vectors, opVMov64, prog.Imm(b.inline(draw.OneOf(b.s, isa.I64, isa.F64))))
	case 2:
		return b.Define(vectors, opVMov64, prog.Imm(int64(b.anyWord())<<32|int64(b.anyWord())))
	case 3:
		return b.join(vectorPair, b.vectorConstant(b.anyWord()), b.vectorConstant(b.anyWord()))
	case 4:
		return b.Define(vectors, opCopy, b.pick(scalarPair))
	}
	return b.Define(vectors, opCopy, b.pick(vectorPair))
}

func (b *builder) wideFoldable() { b.readAs(b.foldablePair(), 64, b.menu.wide, b.menu.scalar) }

// read emits instructions that read a word.
func (b *builder) read(value prog.Operand) {
	const floatPercent, comparePercent = 20, 12
	for more := true; more; more = b.chance(secondReaderPercent) {
		if b.chance(stepBetweenPercent) {
			b.steps(1)
		}
		readers := b.menu.integer
		if b.chance(floatPercent) {
			readers = b.menu.float
		} else if b.chance(comparePercent) {
			readers = b.menu.compare
		}
		b.readAs(value, 32, readers, b.menu.scalar)
	}
}

// readAs emits an instruction with value as a source of that many bits: one of
// vectorOps for a VGPR, and one of scalarOps for an SGPR.
func (b *builder) readAs(value prog.Operand, bits uint16, vectorOps, scalarOps []*isa.Opcode) {
	opcodes, file := scalarOps, isa.AcceptSGPR
	if b.IsVector(value) {
		opcodes, file = vectorOps, isa.AcceptVGPR
	}
	const attempts = 8
	for range attempts {
		op := draw.OneOf(b.s, opcodes...)
		role := isa.Src(b.s.IntN(max(op.Sig.NumSources(), 1)))
		if i := op.Index(role); i >= 0 && op.Slots[i].Type.Bits == bits && op.Slots[i].Accepts&file != 0 {
			b.instruction(op, pin{role, value})
			return
		}
	}
}

// copyInLoop copies a value that changes in each iteration of a divergent loop,
// and reads the copy after the loop, and perhaps in it.
func (b *builder) copyInLoop() {
	const ofCounterPercent, readInsidePercent = 70, 35
	n := b.nested()
	counter := n.stage.open(scalar, b.anInput(scalar))
	var copied prog.Operand
	n.loop(func() {
		n.stage.merge(counter)
		next := b.Define(isa.SReg32XM0, opSAdd, counter.value, prog.Imm(int64(draw.Between(b.s, 1, 9))))
		if b.chance(ofCounterPercent) {
			copied = b.vectorCopy(draw.OneOf(b.s, next, counter.value))
		} else {
			copied = b.foldable()
		}
		if b.chance(readInsidePercent) {
			b.read(copied)
		}
		n.stage.close(counter, next)
	})
	b.read(copied)
}
