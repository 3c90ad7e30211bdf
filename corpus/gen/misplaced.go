package gen

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// misplacedShapes are what si-fix-sgpr-copies mends: scalar code that reads a
// uniform value out of VGPRs, as instruction selection leaves it.
var misplacedShapes = shapes{
	{70, (*builder).scalarChainOnVector},
	{22, (*builder).scalarSelectOnVector},
	{8, (*builder).mixedTuple},
}

// selectedScalarOps are the scalar opcodes that instruction selection uses on
// values that may turn out to be in VGPRs.
const selectedScalarOps = `S_(AND|OR|XOR|XNOR|NAND|NOR|ANDN2|ORN2|NOT|LSHL|LSHR|BREV)_B(32|64)|S_ASHR_I(32|64)|S_(ADD|SUB|MUL|ABS)_I32|` +
	`S_(MIN|MAX|MUL_HI|BFE)_[IU]32|S_BFE_I64|S_SEXT_\w+|S_BCNT1_\w+|S_(FF1|FLBIT)_I32(_B32)?|S_PACK_\w+`

// uniformInVGPRs is an SGPR that is copied out of VGPRs whose lanes all agree.
func (b *builder) uniformInVGPRs(k kind) prog.Operand {
	word := func() prog.Operand { return b.Define(isa.VGPR32, opVReverse, b.anInput(scalar)) }
	if k == scalarPair {
		return b.Define(isa.SReg64, opCopy, b.join(vectorPair, word(), word()))
	}
	return b.Define(isa.SReg32, opCopy, word())
}

// scalarOperand is an input, or a constant as instruction selection gives it.
func (b *builder) scalarOperand(op *isa.Opcode, role isa.Role) pin {
	switch typ := op.Sig.Src[role-isa.Src0]; {
	case b.chance(evenPercent):
		return b.movedNumber(op, role, b.constant(typ))
	case typ.Bits > 32:
		return pin{role, b.join(scalarPair, b.anInput(scalar), b.anInput(scalar))}
	}
	return pin{role, b.anInput(scalar)}
}

func (b *builder) scalarChainOnVector() {
	var value prog.Operand
	for range draw.Between(b.s, 1, 2) {
		op := b.named(selectedScalarOps)
		role := b.anySource(op)
		field, isField := b.bitField(op)
		if isField {
			role = isa.Src0
		}
		if k := kindOf(op.Sig.Src[role-isa.Src0], false); !value.IsReg() || b.Words(value) != b.menu.classes[k].Words {
			value = b.uniformInVGPRs(k)
		}
		pins := []pin{{role, value}}
		if other := role.Commuted(); isField {
			pins = append(pins, field)
		} else if op.Takes(other) {
			pins = append(pins, b.scalarOperand(op, other))
		}
		value = b.computed(op, pins...)
		b.scc = flag{} // instruction selection reads SCC only after a comparison
	}
	b.value(kindOf(isa.Dwords(b.Words(value)), true), opCopy, value)
}

// bitField is the constant that S_BFE takes. That of a pair only extends a sign.
func (b *builder) bitField(op *isa.Opcode) (pin, bool) {
	const widthShift, wordBits = 16, 32
	width := draw.Between(b.s, 1, wordBits-1)
	switch op.Name {
	case "S_BFE_I32", "S_BFE_U32":
		return pin{isa.Src1, prog.Imm(int64(width<<widthShift | b.s.IntN(wordBits-width+1)))}, true
	case "S_BFE_I64":
		return pin{isa.Src1, prog.Imm(draw.OneOf[int64](b.s, 1, 8, 16, wordBits) << widthShift)}, true
	}
	return pin{}, false
}

// scalarSelectOnVector compares such a value, and selects by the outcome.
func (b *builder) scalarSelectOnVector() {
	compare := b.named(`S_CMP_\w+_[IU](32|64)`)
	first, second := b.eitherOrder()
	choices := []pin{b.scalarOperand(opSSelect, isa.Src0), b.scalarOperand(opSSelect, isa.Src1)}
	b.instruction(compare, pin{first, b.uniformInVGPRs(kindOf(compare.Sig.Src[0], false))}, b.scalarOperand(compare, second))
	if b.chance(evenPercent) {
		b.value(vector, opCopy, b.computed(opSSelect, choices...))
	} else {
		b.selectBy(b.maskOp("S_CSELECT", prog.Imm(-1), prog.Imm(0)))
	}
	b.scc = flag{}
}

// mixedTuple builds a tuple of SGPRs from scalars and from constants in VGPRs.
func (b *builder) mixedTuple() {
	k := draw.OneOf(b.s, scalar, scalarPair)
	words := b.menu.classes[k].Words
	parts := [2]prog.Operand{b.anInput(scalar), b.vectorConstant(b.anyWord())}
	if k == scalarPair {
		parts = [2]prog.Operand{b.join(k, b.anInput(scalar), b.anInput(scalar)), b.Define(b.menu.classes[vectorPair], opVMov64, prog.Imm(b.bitsFor(draw.OneOf(b.s, isa.I64, isa.F64))))}
	}
	first := b.s.IntN(2)
	tuple := b.Define(b.Target.ClassFor(isa.SGPR, 2*words), opRegSequence,
		parts[first], prog.SubIndex(isa.Sub(0, words)), parts[1-first], prog.SubIndex(isa.Sub(words, words)))
	for i := range 2 * words {
		b.value(vector, opCopy, tuple.Part(isa.Sub(i, 1)))
	}
}
