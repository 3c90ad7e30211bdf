package gen

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// selectionShapes are what si-peephole-sdwa turns into selections of bytes and words.
var selectionShapes = shapes{
	{50, (*builder).readsField},
	{20, func(b *builder) { b.offer(vector, b.placedField(b.selectable())) }},
	{18, (*builder).joinsFields},
	{8, (*builder).addsFieldWithCarry},
	{4, (*builder).preservingSelection},
}

// extractedField is a byte or a word of a VGPR, or a field that just misses being one.
func (b *builder) extractedField() prog.Operand {
	const twicePercent, scalarPercent = 10, 8
	source := b.pick(vector)
	if b.chance(twicePercent) {
		source = b.extractedField()
	}
	take := func(names string, role isa.Role, value int64, more ...int64) prog.Operand {
		op := b.named(names)
		if op == nil {
			return source
		}
		from := pin{role.Commuted(), source}
		if op.Form == isa.E64 && b.chance(scalarPercent) {
			from.operand = b.pick(scalar)
		}
		pins := []pin{b.number(op, role, value), from}
		for _, width := range more {
			pins = append(pins, pin{isa.Src2, prog.Imm(width)})
		}
		return b.computed(op, pins...)
	}
	switch b.s.IntN(5) {
	case 0, 1:
		return take(`V_(LSHRREV_B|ASHRREV_I)32_e(32|64)`, isa.Src0, draw.OneOf[int64](b.s, 16, 16, 24, 24, 8))
	case 2:
		return take(`V_(LSHRREV_B|ASHRREV_I)16_e(32|64)`, isa.Src0, 8)
	case 3:
		return take(`V_BFE_[IU]32_e64`, isa.Src1, 8*int64(b.s.IntN(4)), draw.OneOf[int64](b.s, 8, 8, 16, 16, 32))
	}
	return take(`V_AND_B32_e(32|64)`, isa.Src(b.s.IntN(2)), draw.OneOf[int64](b.s, 0xff, 0xffff, 0xff, 0xffff, 0xff00))
}

// selectableOpcode is an opcode that has an SDWA form, or is one.
func (b *builder) selectableOpcode() *isa.Opcode {
	const alreadyPercent = 25
	op := b.named(draw.OneOf(b.s, `V_\w+_sdwa`, `V_(ADD|SUB|MUL|MIN|MAX|AND|OR|XOR|MOV|NOT|CVT|MAC|CNDMASK|\w+REV)_\w+_sdwa`, `V_(ADD|MUL|XOR|OR|MAX)_\w+_sdwa`))
	if op == nil {
		return opVXor
	}
	if plain := op.In(draw.OneOf(b.s, isa.E32, isa.E64)); !b.chance(alreadyPercent) {
		return plain
	}
	return op
}

func (b *builder) readsField() {
	const bothPercent, modifiedPercent = 30, 40
	field := b.extractedField()
	b.apart(func() {
		for more := true; more; more = b.chance(secondReaderPercent) {
			op := b.selectableOpcode()
			role := b.anySource(op)
			pins := []pin{{role, field}}
			if other := role.Commuted(); other != role && op.Takes(other) && b.chance(bothPercent) {
				pins = append(pins, pin{other, draw.OneOf(b.s, field, b.extractedField())})
			}
			if op.Takes(isa.MaskDst) && b.chance(evenPercent) {
				pins = append(pins, pin{isa.MaskDst, prog.Use(b.menu.vcc)})
			}
			if b.chance(modifiedPercent) {
				b.instruction(op, pins...)
			} else {
				b.bare(op, pins...)
			}
			b.readFlags()
		}
	})
}

// selectable is the result of an instruction that may come to select its destination.
func (b *builder) selectable() prog.Operand {
	op := b.selectableOpcode()
	for !op.Takes(isa.Dst) {
		op = b.selectableOpcode()
	}
	pins := []pin{{isa.Dst, b.newResult(isa.VGPR32)}}
	if b.chance(evenPercent) {
		pins = append(pins, pin{isa.Src0, b.extractedField()})
	}
	b.instruction(op, pins...)
	return pins[0].operand
}

// placedField shifts a value into a higher byte or word.
func (b *builder) placedField(value prog.Operand) prog.Operand {
	const bytePercent = 25
	b.maybeStep()
	op, distance := b.named(`V_LSHLREV_B32_e(32|64)`), draw.OneOf[int64](b.s, 16, 16, 24, 8)
	if short := b.named(`V_LSHLREV_B16_e(32|64)`); short != nil && b.chance(bytePercent) {
		op, distance = short, 8
	}
	return b.computed(op, b.number(op, isa.Src0, distance), pin{isa.Src1, value})
}

// selected is the result of an SDWA instruction that writes one part.
func (b *builder) selected() prog.Operand {
	const paddedPercent = 80
	op := b.named(`V_(ADD|SUB|MUL|MIN|MAX|AND|XOR|MOV|CVT)_\w+_sdwa`)
	if op == nil {
		return b.pick(vector)
	}
	pins := []pin{{isa.DstSel, prog.Imm(int64(draw.Between(b.s, isa.SelByte0, isa.SelDword)))}}
	if b.chance(paddedPercent) {
		pins = append(pins, pin{isa.DstUnused, prog.Imm(isa.UnusedPad)})
	}
	return b.computed(op, pins...)
}

// joinsFields takes the OR of two values that may each fill only a part.
func (b *builder) joinsFields() {
	const shiftedPercent = 30
	part := func() prog.Operand {
		if b.chance(shiftedPercent) {
			return b.placedField(b.selectable())
		}
		return b.selected()
	}
	first := part()
	b.maybeStep()
	second := part()
	left, right := b.eitherOrder()
	b.apart(func() { b.bare(b.named(`V_OR_B32_e(32|64)`), pin{left, first}, pin{right, second}) })
}

// addsFieldWithCarry adds a field to a pair, a word at a time.
func (b *builder) addsFieldWithCarry() {
	low, high := b.named(`V_(ADD|SUB)_CO_U32_e64`), b.named(`V_(ADDC|SUBB)_U32_e64`)
	carry := b.newResult(b.menu.classes[laneMask])
	first, second := b.eitherOrder()
	b.bare(low, pin{first, b.extractedField()}, b.registerFor(low, second), pin{isa.MaskDst, carry})
	b.maybeStep()
	b.bare(high, pin{isa.MaskSrc, carry}, b.registerFor(high, isa.Src1), pin{isa.MaskDst, b.newResult(b.menu.classes[laneMask]).With(prog.Dead)})
	b.readFlags()
}

// preservingSelection writes a part of a VGPR and keeps the rest of another.
func (b *builder) preservingSelection() {
	op := b.named(`V_(ADD|MUL|MAX|AND|XOR|MOV)_[BUF]\w+_sdwa`)
	if op == nil || op.Flag != nil {
		return
	}
	// What is kept is no field: LLVM 22 never ends on that, and each hang costs the time limit.
	kept, source := b.anInput(vector), b.pick(vector)
	if b.chance(evenPercent) {
		source = b.extractedField()
	}
	kept = kept.With(prog.Implicit)
	kept.TiedDef = 1
	result := b.newResult(isa.VGPR32)
	in := b.instruction(op, pin{isa.Dst, result}, pin{isa.Src0, source},
		pin{isa.DstUnused, prog.Imm(isa.UnusedPreserve)}, pin{isa.DstSel, prog.Imm(int64(draw.Between(b.s, isa.SelByte0, isa.SelWord1)))})
	in.Ops = append(in.Ops, kept)
	if b.chance(stepBetweenPercent) {
		result = b.placedField(result)
	}
	b.offer(vector, result)
}
