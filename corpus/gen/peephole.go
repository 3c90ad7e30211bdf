package gen

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var opExtractSubreg = isa.Op("EXTRACT_SUBREG")

// peepholeShapes are what peephole-opt rewrites.
var peepholeShapes = shapes{
	{22, (*builder).bitTest},
	{20, (*builder).retestedResult},
	{22, (*builder).multiplyAddOfConstant},
	{10, (*builder).copyOfConstant},
	{22, (*builder).copyChain},
	{4, (*builder).throughAccumulators},
}

// bitTest masks one bit, and compares the result with zero or with the mask.
func (b *builder) bitTest() {
	const widePercent = 25
	and, compare, width := opSAnd32, b.named(`S_CMP_(EQ|LG|GE|GT)_[IU]32`), 32
	if wide := b.named(`S_CMP_(EQ|LG)_U64`); wide != nil && b.chance(widePercent) {
		and, compare, width = isa.Op("S_AND_B64"), wide, 64
	}
	bit := int64(1) << draw.OneOf(b.s, 0, 1, width-1, b.s.IntN(width))
	if width == 32 {
		bit = int64(int32(bit))
	}
	first, second := b.eitherOrder()
	expected := b.number(compare, isa.Src1, draw.OneOf(b.s, 0, bit))
	b.retest(b.computed(and, b.registerFor(and, first), b.number(and, second, bit)), compare, expected)
}

// retestedResult compares with zero a result whose instruction may have set SCC so.
func (b *builder) retestedResult() {
	const selectPercent, halvesPercent = 35, 40
	op := draw.OneOf(b.s, b.menu.scalar...)
	var pins []pin
	if b.chance(selectPercent) {
		op = b.named(`S_CSELECT_B(32|64)`)
		first, second := b.eitherOrder()
		pins = []pin{{first, prog.Imm(b.inline(isa.I32))}, {second, prog.Imm(0)}}
	}
	result, names := b.computed(op, pins...), `S_CMP_(EQ|LG)_U32|S_CMP_(LG|GT)_[IU]32`
	switch {
	case b.Words(result) == 1:
	case b.chance(halvesPercent) || !b.Target.Is(isa.GFX8Up):
		half := func(sub isa.SubReg) prog.Operand { return b.Define(isa.SReg32XM0, opCopy, result.Part(sub)) }
		result = b.Define(isa.SReg32XM0, isa.Op("S_OR_B32"), half(lowHalf), half(draw.OneOf(b.s, highHalf, highHalf, lowHalf)))
	default:
		names = `S_CMP_(EQ|LG)_U64`
	}
	b.retest(result, b.named(names), pin{isa.Src1, prog.Imm(0)})
}

// retest compares a result, and reads SCC after the comparison and perhaps before.
func (b *builder) retest(result prog.Operand, compare *isa.Opcode, expected pin) {
	const earlierReaderPercent, keptPercent, branchPercent = 20, 25, 12
	if b.isSet(b.scc) && b.chance(earlierReaderPercent) {
		b.readSCC()
	}
	b.maybeStep()
	b.instruction(compare, pin{isa.Src0, result}, expected)
	if b.chance(branchPercent) {
		b.nested().branchOver(opsBranchOnSCC, func() { b.anyOf(b.menu.integer) })
	} else {
		b.readSCC()
	}
	if b.chance(keptPercent) {
		b.value(kindOf(compare.Sig.Src[0], false), opCopy, result)
	}
}

const multiplyAdds = `V_(MAD|MAC|FMA|FMAC)_(LEGACY_)?F(16|32|64)_e(32|64)`

// multiplyAddOfConstant has one or two sources that moves give constants.
func (b *builder) multiplyAddOfConstant() {
	const secondPercent, modifiedPercent = 30, 15
	op := b.named(draw.OneOf(b.s, multiplyAdds, `V_(MAD|MAC|FMA|FMAC)_F32_e64`))
	first := b.s.IntN(3)
	pins := []pin{b.movedNumber(op, isa.Src(first), b.bitsFor(op.Sig.Src[first]))}
	for _, other := range [...]int{(first + 1) % 3, (first + 2) % 3} {
		if role := isa.Src(other); b.chance(secondPercent) {
			pins = append(pins, b.number(op, role, b.inline(op.Sig.Src[other])))
		} else if b.chance(vgprPartnerPercent) {
			pins = append(pins, b.registerFor(op, role))
		}
	}
	if b.chance(modifiedPercent) {
		b.instruction(op, pins...)
	} else {
		b.bare(op, pins...)
	}
}

// copyOfConstant copies a constant, or a part of one, within or between files.
func (b *builder) copyOfConstant() {
	const narrowPercent = 30
	op := isa.Op("V_ADD_F64_e64")
	if b.chance(narrowPercent) || !b.Target.Is(op.On) {
		op = opVXor
	}
	typ := op.Sig.Src[0]
	value := b.movedNumber(op, isa.Src0, b.bitsFor(draw.OneOf(b.s, typ, isa.Dwords(typ.Words(b.Target))))).operand
	if typ.Bits > 32 && b.chance(evenPercent) {
		value, typ = value.Part(b.anyHalf()), isa.I32
	}
	b.value(kindOf(typ, b.IsVector(value) || b.chance(evenPercent)), opCopy, value)
}

// copyChain passes words through copies and the pseudos that build and split tuples.
func (b *builder) copyChain() {
	const mostLinks = 4
	file := draw.OneOf(b.s, isa.VGPR, isa.VGPR, isa.SGPR)
	k := kindOf(isa.I32, file == isa.VGPR)
	value := b.pick(k + 1)
	for range draw.Between(b.s, 1, mostLinks) {
		value = b.link(k, value)
		if k == scalar && b.chance(stepBetweenPercent) {
			k, value = vector, b.Define(b.Target.ClassFor(isa.VGPR, b.Words(value)), opCopy, value)
		}
	}
	b.apart(func() {
		for range draw.Between(b.s, 1, 2) {
			part := value.Part(isa.Sub(b.s.IntN(b.Words(value)), 1))
			if b.chance(evenPercent) {
				b.value(draw.OneOf(b.s, k, vector), opCopy, part)
			} else {
				b.read(part)
			}
		}
	})
}

// link makes a tuple of two or four words out of another.
func (b *builder) link(k kind, tuple prog.Operand) prog.Operand {
	const quadWords = 4
	file, words := b.File(tuple.Reg), b.Words(tuple)
	class := b.Target.ClassFor(file, words)
	anyWord, anyPair := isa.Sub(b.s.IntN(words), 1), isa.SubReg{}
	if words == quadWords {
		anyPair = isa.Sub(2*b.s.IntN(2), 2)
	}
	switch b.s.IntN(6) {
	case 0:
		return b.Define(b.Target.ClassFor(file, 2), opCopy, tuple.Part(anyPair))
	case 1:
		return b.Define(class, opInsertSubreg, tuple, b.pick(k), prog.SubIndex(anyWord))
	case 2:
		return b.join(k+1, b.Define(b.menu.classes[k], opExtractSubreg, tuple, prog.SubIndex(anyWord)), b.pick(k))
	case 3:
		return b.join(k+1, draw.OneOf(b.s, b.pick(k), tuple.Part(highHalf)), tuple.Part(anyWord))
	case 4:
		at := 2 * b.s.IntN(2)
		return b.Define(b.Target.ClassFor(file, quadWords), opRegSequence,
			tuple.Part(anyPair), prog.SubIndex(isa.Sub(at, 2)), b.pick(k+1), prog.SubIndex(isa.Sub(2-at, 2)))
	}
	return b.Define(class, opCopy, tuple)
}

// tiedShapes are what twoaddressinstruction rewrites.
var tiedShapes = shapes{
	{30, (*builder).multiplyAddOfConstant},
	{35, (*builder).tiedInstruction},
	{25, (*builder).copyChain},
	{10, (*builder).preservingSelection},
}

// tiedInstruction has a tied source that is often needed again, or is another source too.
func (b *builder) tiedInstruction() {
	const keptPercent, repeatedPercent = 55, 20
	op := b.named(draw.OneOf(b.s, `V_F?MAC_\w+|V_DOT\w+C_\w+|V_PK_FMAC\w+`, `V_F?MAC_F32_e(32|64)`, `V_\w+_dpp|S_BITSET\w+|S_ADDK_I32|V_\w+_MIX(LO|HI)_F16`))
	if op == nil {
		return
	}
	for _, slot := range op.Slots {
		if !slot.Tied {
			continue
		}
		tied := b.registerFor(op, slot.Role)
		pins := []pin{tied}
		if first := op.Slots[op.Index(isa.Src0)]; first.Type == slot.Type && !first.Tied && b.chance(repeatedPercent) {
			pins = append(pins, pin{isa.Src0, tied.operand})
		}
		b.apart(func() {
			b.instruction(op, pins...)
			b.maybeStep()
			if b.chance(keptPercent) {
				b.value(kindOf(slot.Type, op.Family.IsVALU()), opCopy, tied.operand)
			}
		})
	}
}
