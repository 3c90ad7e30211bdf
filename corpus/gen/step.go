package gen

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// readFlagPercent is the chance, at each step, that a flag nobody has read yet
// is read. Until then it is live across whatever is emitted.
const readFlagPercent = 25

// A choice is one of several things to do, taken in proportion to its weight.
type choice[T any] struct {
	weight int
	what   T
}

func weighted[T any](s draw.Source, choices []choice[T]) T {
	total := 0
	for i := range choices {
		total += choices[i].weight
	}
	i := 0
	for n := s.IntN(total); n >= choices[i].weight; i++ {
		n -= choices[i].weight
	}
	return choices[i].what
}

var stepKinds = []choice[func(*builder)]{
	{34, func(b *builder) { b.anyOf(b.menu.integer) }},
	{14, func(b *builder) { b.anyOf(b.menu.float) }},
	{16, func(b *builder) { b.anyOf(b.menu.scalar) }},
	{6, func(b *builder) { b.anyOf(b.menu.compare) }},
	{3, func(b *builder) { b.anyOf(b.menu.scalarCompare) }},
	{4, func(b *builder) { b.anyOf(b.menu.wide) }},
	{3, func(b *builder) { b.anyOf(b.menu.narrow) }},
	{1, (*builder).halfDefined},
	{3, func(b *builder) { b.anyOf(b.menu.dpp) }},
	{3, func(b *builder) { b.anyOf(b.menu.sdwa) }},
	{4, func(b *builder) { b.value(vector, opVMov, prog.Imm(b.constant(isa.I32))) }},
	{3, func(b *builder) { b.value(scalar, opSMov, prog.Imm(b.constant(isa.I32))) }},
	{4, func(b *builder) { b.value(vector, opCopy, b.pick(draw.OneOf(b.s, vector, scalar))) }},
	{3, func(b *builder) {
		b.value(laneMask, draw.OneOf(b.s, b.menu.maskLogic...), b.pick(laneMask), b.pick(laneMask))
	}},
}

// steps emits about n random instructions, none of which writes EXEC.
func (b *builder) steps(n int) {
	for range n {
		b.readFlags()
		weighted(b.s, stepKinds)(b)
	}
}

// anyOf emits an instance of one of the opcodes, if the target has any.
func (b *builder) anyOf(opcodes []*isa.Opcode) {
	if len(opcodes) > 0 {
		b.instruction(draw.OneOf(b.s, opcodes...))
	}
}

// halfDefined emits a 16-bit instruction, and offers only the defined half of
// its result.
func (b *builder) halfDefined() {
	if len(b.menu.halfDefined) > 0 {
		half := b.newResult(isa.VGPR32)
		b.instruction(draw.OneOf(b.s, b.menu.halfDefined...), pin{isa.Dst, half})
		b.value(vector, opVAnd, prog.Imm(0xffff), half)
	}
}

func (b *builder) readFlags() {
	if b.isSet(b.scc) && b.scc.def.Has(prog.Dead) && b.chance(readFlagPercent) {
		b.instruction(opSSelect)
	}
	if b.isSet(b.vcc) && b.vcc.def.Has(prog.Dead) && b.chance(readFlagPercent) {
		b.instruction(opVSelect)
	}
}
