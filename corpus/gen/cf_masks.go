package gen

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// maskShapes are what si-optimize-exec-masking-pre-ra simplifies.
var maskShapes = shapes{
	{45, (*builder).branchOnNegation},
	{35, (*builder).execCopyWithOneUse},
	{20, func(b *builder) { b.lowered().ifElse(b.maybeStep, b.maybeStep) }},
}

// inLoweredForm is inSSA for patterns that write EXEC and have no PHIs.
func (all shapes) inLoweredForm(s draw.Source, t isa.Target) *prog.Function {
	b := newBuilder(s, t)
	all.emit(b)
	b.finish()
	b.toTwoAddress()
	return b.withLiveIns()
}

// branchOnNegation negates a mask by way of a VGPR, or nearly does, and branches on that.
func (b *builder) branchOnNegation() {
	const nearlyPercent, redefinedPercent, keptPercent, betweenPercent = 12, 15, 15, 2
	nearly := func(value int64) prog.Operand {
		if b.chance(nearlyPercent) {
			value = int64(draw.Between(b.s, -1, 2))
		}
		return prog.Imm(value)
	}
	vcc, test := prog.Use(b.menu.vcc), b.Define(b.Target.MaskClass(), opCopy, b.laneTest())
	bit := b.computed(opVSelectByMask, pin{isa.Src0, nearly(0)}, pin{isa.Src1, nearly(1)}, pin{isa.MaskSrc, test})
	if b.chance(redefinedPercent) {
		b.Emit(b.menu.maskXor, test, test, b.anInput(laneMask))
		b.selectBy(test)
	}
	b.maybeStep()
	negated := vcc
	if b.chance(evenPercent) {
		b.Emit(opVIsUnequal.In(isa.E32), nearly(1), bit)
	} else {
		first, second := b.eitherOrder()
		negated = b.computed(opVIsUnequal, pin{first, nearly(1)}, pin{second, bit})
	}
	if b.chance(betweenPercent) {
		b.selectBy(negated)
	}
	sources := draw.OneOf(b.s, [2]prog.Operand{b.execMask(), negated}, [2]prog.Operand{negated, b.execMask()})
	b.Emit(b.menu.maskAnd, vcc, sources[0], sources[1])
	if b.chance(keptPercent) {
		b.readSCC()
	}
	b.lowered().branchOver(opsBranchOnVCC, func() { b.anyOf(b.menu.integer) })
	if b.chance(keptPercent) {
		b.offer(vector, bit)
	}
}

// execCopyWithOneUse reads a copy of EXEC near the end of a block.
func (b *builder) execCopyWithOneUse() {
	saved := b.Define(b.Target.MaskClass(), opCopy, b.execMask())
	b.maybeStep()
	switch b.s.IntN(16) {
	case 0:
		tally := b.Define(isa.VGPR32, opCopy, b.pick(vector))
		b.combineIntoExec("S_AND", b.anInput(laneMask))
		b.Emit(opVXor, tally, prog.Imm(b.inline(isa.I32)), tally)
		b.combineIntoExec("S_OR", saved)
		b.offer(vector, tally)
	case 1, 2, 3:
		b.value(scalar, opSXor, saved.Part(b.lowWordOf(saved)), b.pick(scalar))
	default:
		b.offer(laneMask, b.combined(b.anyLogic(), saved, b.pick(laneMask)))
	}
	b.nextBlock()
}
