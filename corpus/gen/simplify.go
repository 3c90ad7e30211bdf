package gen

import (
	"strings"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// simplifiableShapes are what si-fold-operands does beyond folding one operand.
var simplifiableShapes = shapes{
	{20, (*builder).constantOperation},
	{22, (*builder).movedConstantUser},
	{12, (*builder).clamped},
	{10, (*builder).scaled},
	{5, (*builder).selectOfEquals},
	{5, (*builder).clearedHighHalf},
	{5, (*builder).laneOfUniform},
	{7, (*builder).splatUser},
	{6, (*builder).copyChain},
	{5, (*builder).throughAccumulators},
	{3, (*builder).copyInLoop},
}

// constantOperation has one constant source or two.
func (b *builder) constantOperation() {
	const bothPercent, readSCCPercent = 40, 25
	op := b.named(`[SV]_(AND|OR|XOR|XNOR|NAND|NOR|ANDN2|ORN2|NOT|LSHL|LSHR|ASHR|LSHLREV|LSHRREV|ASHRREV|LSHL_OR|AND_OR)_[BI]32(_e32|_e64)?|S_(AND|OR|XOR)_B64`)
	role := b.anySource(op)
	value := func() int64 { return draw.OneOf(b.s, 0, -1, b.inline(isa.I32), int64(int32(b.anyWord()))) }
	pins := []pin{b.movedNumber(op, role, value())}
	if other := role.Commuted(); other != role && op.Takes(other) && b.chance(bothPercent) {
		pins = append(pins, b.number(op, other, value()))
	}
	b.bare(op, pins...)
	if op.Flag != nil && b.chance(readSCCPercent) {
		b.readSCC()
	}
}

// movedConstantUser gives a constant in a register to a source of any type. The
// register may hold more than the source reads.
func (b *builder) movedConstantUser() {
	const keepsVCCPercent = 30
	op := b.named(draw.OneOf(b.s,
		`V_\w+_e(32|64)`, `V_\w+16\w*_e(32|64)`, `V_PK_\w+|V_\w+_MIX\w*|V_DOT\w+`, `V_(MAC|FMAC|MAD|FMA)_\w+_e(32|64)`,
		`V_(ADD|SUB|SUBREV)_CO_U32_e64|V_(ADDC|SUBB|SUBBREV)_U32_e64`, `V_\w+64\w*_e(32|64)`, `S_\w+`, `V_\w+_(sdwa|dpp)`))
	if op == nil || op.Sig.NumSources() == 0 {
		return
	}
	role := b.anySource(op)
	slot := op.Slots[op.Index(role)]
	if slot.Accepts&(isa.AcceptVGPR|isa.AcceptSGPR) == 0 {
		return
	}
	source := b.movedNumber(op, role, b.bitsFor(slot.Type))
	b.apart(func() {
		keepsVCC := op.Takes(isa.MaskDst) && b.chance(keepsVCCPercent)
		if keepsVCC {
			b.setFlagsFor(opVSelect)
		}
		b.instruction(op, source)
		if keepsVCC {
			b.instruction(opVSelect)
		}
	})
}

// bitsFor is what a register may hold for a source of that type.
func (b *builder) bitsFor(typ isa.Type) int64 {
	element := typ
	if element.Packed {
		element.Packed, element.Bits = false, typ.Bits/2
	}
	low, high := b.constant(element), draw.OneOf(b.s, b.constant(element), 0, -1)
	switch {
	case typ.Bits > 32 && element.Bits == 64:
		return draw.OneOf(b.s, low, int64(b.anyWord()), int64(int32(b.anyWord())), int64(b.anyWord())<<32)
	case typ.Bits > 32:
		return draw.OneOf(b.s, high, low)<<32 | int64(uint32(low))
	case element.Bits == 16:
		return int64(int32(draw.OneOf(b.s, low, low<<16, low<<16|low&0xffff, high<<16|low&0xffff, b.inline(isa.F32))))
	}
	return low
}

// floatResult is an instruction of some float type, for the next to modify.
func (b *builder) floatResult(typ isa.Type) (prog.Operand, bool) {
	const attempts, likelyPercent, otherTypePercent = 12, 50, 10
	for range attempts {
		names := `V_\w*F(16|32|64)\w*`
		if b.chance(likelyPercent) {
			names = `V_(PK_)?(ADD|MUL|FMA|MAD|MAC|FMAC|MAX)_(MIX\w*_)?F(16|32|64)(_e64)?`
		}
		op := b.named(names)
		if op.Takes(isa.Dst) && op.Takes(isa.Clamp) && op.Sig.Dst.Words(b.Target) == typ.Words(b.Target) && (op.Sig.Dst == typ || b.chance(otherTypePercent)) {
			result := b.newResult(b.menu.classes[kindOf(typ, true)])
			b.instruction(op, pin{isa.Dst, result}).Flags |= b.floatFlags()
			return result, true
		}
	}
	return prog.Operand{}, false
}

func (b *builder) floatFlags() prog.InstrFlags {
	return draw.OneOf(b.s, prog.NoFPExcept|prog.NoSignedZeros, prog.NoFPExcept|prog.NoSignedZeros, prog.NoFPExcept)
}

// clamped takes the maximum of a value and itself, with the clamp bit.
func (b *builder) clamped() {
	const modifiedPercent = 35
	op := b.named(draw.OneOf(b.s, `V_MAX_F32_e64`, `V_MAX_F(16|32|64)_e64|V_PK_MAX_F16`))
	if op == nil {
		return
	}
	if value, ok := b.floatResult(op.Sig.Dst); ok {
		b.apart(func() {
			emit := b.bare
			if b.chance(modifiedPercent) {
				emit = b.instruction
			}
			emit(op, pin{isa.Src0, value}, pin{isa.Src1, value}, pin{isa.Clamp, prog.Imm(1)}).Flags |= b.floatFlags()
		})
	}
}

// scaled multiplies by a power of two, or adds a value to itself, mostly in a
// MODE where an output modifier can do that.
func (b *builder) scaled() {
	const suitedModePercent = 85
	if b.chance(suitedModePercent) {
		b.Mode = isa.DefaultMode &^ (isa.ModeIEEE | draw.OneOf(b.s, isa.ModeDenormals, isa.ModeDenormals, isa.ModeF32DenormalsIn|isa.ModeF32DenormalsOut, isa.ModeF32DenormalsOut))
	}
	op := b.named(draw.OneOf(b.s, `V_(MUL|ADD)_F32_e64`, `V_(MUL|ADD)_F(16|32|64)_e64`))
	value, ok := b.floatResult(op.Sig.Dst)
	if !ok {
		return
	}
	first, second := b.eitherOrder()
	factor := pin{second, value}
	if format := op.Sig.Dst.Format; strings.HasPrefix(op.Name, "V_MUL") {
		factor.operand = prog.Imm(signedLike(format.PowerOfTwo(draw.OneOf(b.s, -1, 1, 2))|draw.OneOf(b.s, 0, 0, 0, format.Sign()), op.Sig.Dst))
	}
	b.apart(func() { b.bare(op, pin{first, value}, factor).Flags |= b.floatFlags() })
}

func signedLike(bits uint64, typ isa.Type) int64 {
	if typ == isa.F32 {
		return int64(int32(bits))
	}
	return int64(bits)
}

// selectOfEquals chooses between two spellings of one value.
func (b *builder) selectOfEquals() {
	op := opVSelectByMask
	if b.chance(evenPercent) {
		value := b.pick(vector)
		b.instruction(op, pin{isa.Src0, value}, pin{isa.Src1, draw.OneOf(b.s, value, b.vectorCopy(value))})
		return
	}
	value := b.inline(draw.OneOf(b.s, isa.I32, isa.F32))
	b.instruction(op, pin{isa.Src0, prog.Imm(value)}, pin{isa.Src1, b.vectorConstant(uint32(value))})
}

// clearedHighHalf masks a 16-bit result, whose high half some targets clear.
func (b *builder) clearedHighHalf() {
	op := b.named(`V_\w+_[FIUB]16(_\w+)?_(e32|e64|sdwa)|V_MAD_MIX(LO|HI)_F16`)
	if op == nil || op.Sig.Dst.Bits != 16 {
		return
	}
	half := b.newResult(isa.VGPR32)
	b.instruction(op, pin{isa.Dst, half})
	and := b.named(`V_AND_B32_e(32|64)`)
	b.bare(and, b.number(and, isa.Src0, 0xffff), pin{isa.Src1, half})
}

// laneOfUniform reads one lane of a VGPR that holds a scalar or a constant.
func (b *builder) laneOfUniform() {
	value := b.foldable()
	if !b.IsVector(value) {
		value = b.vectorCopy(value)
	}
	b.apart(func() { b.value(scalar, opReadFirstLane, value) })
}

// splatUser reads a tuple whose words are constants, often equal ones.
func (b *builder) splatUser() {
	op := b.named(draw.OneOf(b.s, `V_\w+64\w*_e(32|64)|S_\w+64`, `V_PK_\w+32|V_(ADD|FMA)_F64_e64`))
	role := b.anySource(op)
	slot := op.Slots[op.Index(role)]
	if slot.Type.Bits != 64 {
		return
	}
	k, move := vector, opVMov
	if slot.Accepts&isa.AcceptVGPR == 0 || slot.Accepts&isa.AcceptSGPR != 0 && b.chance(evenPercent) {
		k, move = scalar, opSMov
	}
	bits := draw.OneOf(b.s, b.inline(isa.F64), b.inline(isa.I64), b.inline(isa.F32))
	low := b.Define(b.menu.classes[k], move, word(uint32(bits)))
	high := low
	if b.chance(evenPercent) {
		high = b.Define(b.menu.classes[k], move, word(uint32(bits>>32)))
	}
	b.instruction(op, pin{role, b.join(k+1, low, high)})
}

// throughAccumulators passes values through AGPRs, alone or in a tuple.
func (b *builder) throughAccumulators() {
	if !b.Target.Is(isa.CDNA) {
		b.wideFoldable()
		return
	}
	one, two := b.Target.ClassFor(isa.AGPR, 1), b.Target.ClassFor(isa.AGPR, 2)
	switch b.s.IntN(3) {
	case 0:
		b.value(vector, opCopy, b.Define(one, opCopy, b.foldable()))
	case 1:
		b.value(vectorPair, opCopy, b.Define(two, opCopy, b.foldablePair()))
	default:
		low, high := b.Define(one, opCopy, b.foldable()), b.Define(one, opCopy, b.pick(vector))
		pair := b.Define(two, opRegSequence, low, prog.SubIndex(lowHalf), high, prog.SubIndex(highHalf))
		b.value(vector, opCopy, pair.Part(b.anyHalf()))
		b.apart(func() { b.value(vector, opCopy, pair.Part(b.anyHalf())) })
	}
}
