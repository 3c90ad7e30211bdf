package gen

import (
	"math/bits"
	"regexp"
	"slices"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/internal/palette"
	"github.com/gcnsim/gcnsim/corpus/mutate"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/wellformed"
)

// shapes are the patterns that a pass matches, each with a weight.
type shapes []choice[func(*builder)]

// A program has few patterns, so that a common fault does not hide a rare one.
const fewestPatterns, mostPatterns, mostMutations = 1, 4, 3

// A mutating follows one of its generators with a few mutations.
type mutating struct {
	kinds      mutate.Kinds
	generators []choice[Generator]
}

func mutated(kinds mutate.Kinds, generators ...choice[Generator]) mutating {
	return mutating{kinds, generators}
}

// generate draws again if a pattern pins more scalars than an instruction can read.
func (m mutating) generate(s draw.Source, t isa.Target) *prog.Function {
	const attempts = 16
	for range attempts {
		if f := weighted(s, m.generators)(s, t); len(wellformed.Check(f)) == 0 {
			pinCopiesInLoops(f)
			for range s.IntN(mostMutations + 1) {
				f, _ = m.kinds.Once(s, f)
			}
			flow.PinAllocatedCopies(f)
			return f
		}
	}
	return Mix(s, t)
}

// inSSA makes SSA code of the patterns.
func (all shapes) inSSA(s draw.Source, t isa.Target) *prog.Function {
	b := newBuilder(s, t)
	all.emit(b)
	b.finish()
	return b.withLiveIns()
}

func (all shapes) emit(b *builder) {
	for range draw.Between(b.s, fewestPatterns, mostPatterns) {
		b.maybeStep()
		weighted(b.s, all)(b)
	}
}

func (b *builder) maybeStep() {
	if b.chance(stepBetweenPercent) {
		b.steps(1)
	}
}

// named draws one of the target's opcodes whose whole name matches a regular
// expression. It is nil if there is none.
func (b *builder) named(expression string) *isa.Opcode {
	known, ok := b.menu.matches.Load(expression)
	if !ok {
		name := regexp.MustCompile("^(?:" + expression + ")$")
		known = slices.DeleteFunc(slices.Clone(isa.Opcodes()), func(op *isa.Opcode) bool {
			return op.Kind != isa.ALU || !name.MatchString(op.Name) || !palette.Has(b.Target, op)
		})
		b.menu.matches.Store(expression, known)
	}
	if opcodes := known.([]*isa.Opcode); len(opcodes) > 0 {
		return draw.OneOf(b.s, opcodes...)
	}
	return nil
}

// bare is instruction, with no modifier that is not pinned.
func (b *builder) bare(op *isa.Opcode, pins ...pin) *prog.Instr {
	in := b.instruction(op, pins...)
	for i, slot := range op.Slots {
		isModifier := isa.Mods0 <= slot.Role && slot.Role <= isa.OMod
		if isModifier && !slices.ContainsFunc(pins, func(p pin) bool { return p.role == slot.Role }) {
			in.Ops[i].Imm = slot.Default
		}
	}
	return in
}

// computed is the result of a bare instruction, which is not offered.
func (b *builder) computed(op *isa.Opcode, pins ...pin) prog.Operand {
	slot := op.Slots[0]
	result := b.newResult(b.menu.classes[kindOf(slot.Type, slot.Accepts&isa.AcceptVGPR != 0)])
	b.bare(op, append(pins, pin{slot.Role, result})...)
	return result
}

// number pins a source to a value, as an immediate or by way of a move.
func (b *builder) number(op *isa.Opcode, role isa.Role, value int64) pin {
	const immediatePercent = 60
	i := op.Index(role)
	typ, accepts := op.Slots[i].Type, op.AcceptsOn(b.Target, i)
	fits := accepts&isa.AcceptInline != 0 && b.Target.IsInline(value, typ) || accepts&isa.AcceptLiteral != 0 && typ.Bits <= 32
	if fits && op.TakesConstants() && !typ.Packed && (b.allocated || b.chance(immediatePercent)) {
		return pin{role, prog.Imm(value)}
	}
	return b.movedNumber(op, role, value)
}

var opSMovWide = isa.Op("S_MOV_B64_IMM_PSEUDO")

func (b *builder) movedNumber(op *isa.Opcode, role isa.Role, value int64) pin {
	const inSGPRPercent = 40
	i := op.Index(role)
	accepts := op.AcceptsOn(b.Target, i)
	inSGPR := accepts&isa.AcceptVGPR == 0 || accepts&isa.AcceptSGPR != 0 && b.budgetOf(op).scalars > 0 && b.chance(inSGPRPercent)
	k := kindOf(op.Slots[i].Type, !inSGPR)
	move := [...]*isa.Opcode{vector: opVMov, vectorPair: opVMov64, scalar: opSMov, scalarPair: opSMov64}[k]
	if k == scalarPair && !b.Target.IsInline(value, isa.I64) {
		move = opSMovWide
	}
	return pin{role, b.Define(b.menu.classes[k], move, prog.Imm(value))}
}

// anySource is the role of one of op's sources.
func (b *builder) anySource(op *isa.Opcode) isa.Role { return isa.Src(b.s.IntN(op.Sig.NumSources())) }

// eitherOrder is the roles of the first two sources, perhaps swapped.
func (b *builder) eitherOrder() (first, second isa.Role) {
	first = isa.Src(b.s.IntN(2))
	return first, first.Commuted()
}

// registerFor is a value for a source, in VGPRs if op is a vector instruction.
func (b *builder) registerFor(op *isa.Opcode, role isa.Role) pin {
	slot := op.Slots[op.Index(role)]
	return pin{role, b.pick(kindOf(slot.Type, slot.Accepts&isa.AcceptVGPR != 0))}
}

// readSCC observes SCC.
func (b *builder) readSCC() {
	b.value(scalar, opSSelect, prog.Imm(int64(draw.Between(b.s, 1, 31))), prog.Imm(int64(draw.Between(b.s, 32, 63))))
}

// selectBy observes a mask in the active lanes.
func (b *builder) selectBy(mask prog.Operand) {
	noMods := prog.Imm(0)
	b.value(vector, opVSelectByMask, noMods, b.pick(vector), noMods, prog.Imm(int64(draw.Between(b.s, 1, 63))), mask)
}

// apart runs the second half of a pattern, in the same block or not.
func (b *builder) apart(rest func()) { weighted(b.s, distances)(b, rest) }

var distances = []choice[func(*builder, func())]{
	{64, func(_ *builder, rest func()) { rest() }},
	{20, func(b *builder, rest func()) { b.steps(1); rest() }},
	{4, func(b *builder, rest func()) { b.nextBlock(); rest() }},
	{6, func(b *builder, rest func()) { b.nested().ifThen(rest) }},
	{3, func(b *builder, rest func()) { b.nested().loop(rest) }},
	{3, func(b *builder, rest func()) { b.narrowed(rest) }},
}

// specialWord is a word that some shorter encoding or simpler operation may
// stand for, or that just misses one.
func (b *builder) specialWord() int64 {
	bit, small := uint32(1)<<b.s.IntN(32), uint32(b.inline(draw.OneOf(b.s, isa.I32, isa.I32, isa.F32)))
	short := uint32(draw.OneOf(b.s, 0x7fff, 0x8000, 0xffff, 0x10000, b.s.IntN(1<<16)))
	return int64(int32(draw.OneOf(b.s, bit, ^bit, bit-1, ^small, bits.Reverse32(small), short, -short, b.anyWord())))
}
