package gen

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// longShapes are what si-shrink-instructions shortens before allocation.
var longShapes = shapes{
	{35, (*builder).longForm},
	{50, (*builder).longFormOfConstant},
	{15, (*builder).scalarLiteral},
}

// shrinkableShapes are what it shortens afterwards.
var shrinkableShapes = shapes{
	{28, (*builder).longForm},
	{35, (*builder).scalarLiteral},
	{10, (*builder).literalMove},
	{9, (*builder).literalMultiplyAdd},
	{18, (*builder).exchange},
}

// longOpcode is the e64 form of an instruction that also has an e32 form.
func (b *builder) longOpcode() *isa.Opcode {
	for {
		short := b.named(draw.OneOf(b.s, `V_\w+_e32`, `V_(ADD|SUB|MUL|MIN|MAX|AND|OR|XOR|F?MAC|CNDMASK|\w+REV)\w+_e32`))
		if long := short.In(isa.E64); long != nil && b.Target.Is(long.On) && long.Takes(isa.Src0) {
			return long
		}
	}
}

func (b *builder) longForm() { b.nearlyShort(b.longOpcode()) }

// nearlyShort emits an e64 instruction whose masks are mostly VCC.
func (b *builder) nearlyShort(op *isa.Opcode, pins ...pin) {
	const vccPercent, modifiedPercent = 75, 25
	vcc := prog.Use(b.menu.vcc)
	if op.Takes(isa.MaskSrc) && b.chance(vccPercent) {
		b.setFlagsFor(opVSelect)
		pins = append(pins, pin{isa.MaskSrc, vcc})
	}
	toVCC := op.Takes(isa.MaskDst) && b.chance(vccPercent)
	if toVCC {
		pins = append(pins, pin{isa.MaskDst, vcc})
	}
	if b.chance(modifiedPercent) {
		b.instruction(op, pins...)
	} else {
		b.bare(op, pins...)
	}
	if toVCC {
		b.instruction(opVSelect)
	}
}

// longFormOfConstant reads a constant from a register, or from a part of one.
func (b *builder) longFormOfConstant() {
	const partPercent = 20
	op := b.longOpcode()
	role := b.anySource(op)
	source := b.movedNumber(op, role, b.bitsFor(op.Sig.Src[role-isa.Src0]))
	if b.Words(source.operand) == 1 && b.chance(partPercent) {
		source.operand = b.foldablePair().Part(b.anyHalf())
	}
	b.apart(func() { b.nearlyShort(op, source) })
}

// scalarLiteral is a scalar instruction with a literal, that often updates its source.
func (b *builder) scalarLiteral() {
	const inPlacePercent, readSCCPercent = 80, 40
	op := b.named(draw.OneOf(b.s, `S_(AND|OR|XOR)_B32`, `S_(ADD|MUL)_I32|S_(ADD_U|SUB_I)32`, `S_CMP_\w+32`))
	first, second := b.eitherOrder()
	source := b.pick(scalar)
	pins := []pin{{first, source}, {second, prog.Imm(b.specialWord())}}
	if b.allocated && b.chance(inPlacePercent) {
		pins = append(pins, pin{isa.Dst, source})
	}
	if b.chance(stepBetweenPercent) {
		b.scalarCondition()
	}
	b.instruction(op, pins...)
	if b.isSet(b.scc) && (!op.Takes(isa.Dst) || b.chance(readSCCPercent)) {
		b.readSCC()
	}
}

func (b *builder) literalMove() {
	if b.chance(evenPercent) {
		b.value(vector, opVMov, prog.Imm(b.specialWord()))
	} else {
		b.value(scalar, opSMov, prog.Imm(b.specialWord()))
	}
}

func (b *builder) literalMultiplyAdd() {
	op := b.named(multiplyAdds)
	if role := b.anySource(op); op.AcceptsOn(b.Target, op.Index(role))&isa.AcceptLiteral != 0 {
		b.nearlyShort(op, pin{role, prog.Imm(b.constant(op.Sig.Src[0]))})
	} else {
		b.nearlyShort(op)
	}
}

// exchange swaps two registers by way of a third.
func (b *builder) exchange() {
	words := draw.OneOf(b.s, 1, 1, 1, 2, 2, 3)
	x, y, spare := b.anyRegister(isa.VGPR, words), b.anyRegister(isa.VGPR, words), b.anyRegister(isa.VGPR, words)
	for _, move := range [...][2]prog.Operand{{spare, x}, {x, y}, {y, spare}} {
		op := opCopy
		if words == 1 && b.chance(evenPercent) {
			op = opVMov
		}
		b.Emit(op, move[0], move[1])
		b.meddle(x, y, spare)
	}
}
