package micro

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

var (
	fnJoinWords = valueFunc(a32.ZExt(64).Or(b32.ZExt(64).Shl(lane.K(32))))
	fnWordAt    = valueFunc(a64.LShr(b32).Trunc(32))
	fnWidenHalf = valueFunc(lane.F16ToF32.Of(a32))
)

// An elementBits has the modifiers that govern one element of a packed source.
type elementBits struct{ takesHigh, negates int64 }

var lowAndHigh = [2]elementBits{{isa.ModOpSel, isa.ModNeg}, {isa.ModOpSelHi, isa.ModAbs}}

// packedModifiers are those of source i. Outside VOP3P, elements stay in place.
func (l *lowerer) packedModifiers(i int) int64 {
	mods := l.in.Field(isa.Mods(i))
	if l.in.Op.Family == isa.VOP3P {
		return mods
	}
	if i == 0 && l.in.Op.Has(isa.KeepsOld) {
		l.refuseInlinePair()
		mods &^= isa.ModOpSelHi // the destination's
	}
	if mods != 0 {
		l.unsupported("source modifier %d on %s", mods, l.in.Op.Name)
	}
	return isa.ModOpSelHi
}

// refuseInlinePair is for a packed src0 that has no op_sel_hi. The manuals do
// not say whether an inline constant fills its high half.
func (l *lowerer) refuseInlinePair() {
	if o := l.in.Arg(isa.Src0); o.IsImm() && o.Imm != 0 && l.target.IsInline(o.Imm, l.in.Op.Sig.Src[0]) {
		l.unsupported("%s of an inline constant", l.in.Op.Name)
	}
}

// element is what the packed source i, in x, gives to the low or the high half.
func (l *lowerer) element(file File, i int, x Reg, bits elementBits) Reg {
	typ, mods := l.in.Op.Sig.Src[i], l.packedModifiers(i)
	typ.Bits, typ.Packed = typ.Bits/2, false
	switch {
	case mods&bits.takesHigh == 0:
	case typ.Bits == 32:
		x++
	default:
		x = l.compute(file, fnHighHalf, x)
	}
	var negation int64
	if mods&bits.negates != 0 {
		negation = isa.ModNeg
	}
	return l.modified(file, typ, x, negation)
}

func (l *lowerer) join(file File, typ isa.Type, elements [2]Reg) Reg {
	if typ.Bits == 64 {
		return l.compute(file, fnJoinWords, elements[:]...)
	}
	return l.compute(file, fnJoinHalves, elements[:]...)
}

// evaluateElements applies the row's function to the low and the high elements.
func (l *lowerer) evaluateElements(alu *aluInstr) {
	sig := l.in.Op.Sig
	var results [2]Reg
	for half, bits := range lowAndHigh {
		one := *alu
		for i := range sig.NumSources() {
			one.sources[i] = l.element(alu.file, i, alu.sources[i], bits)
		}
		if l.in.Op.Implied == isa.ImpliedDst {
			one.sources[lane.C] = l.accumulatorElement(alu.sources[lane.C], half)
		}
		l.evaluate(&one)
		l.modifyResult(&one)
		results[half] = one.value.Reg
	}
	alu.value = Place{alu.file, uint8(sig.Dst.Words(l.target)), l.join(alu.file, sig.Dst, results)}
	if alu.dpp.isPartial {
		l.keepUnwrittenLanes(alu)
	}
}

// accumulatorElement is the low or the high half of what V_PK_FMAC_F16 adds to.
func (l *lowerer) accumulatorElement(x Reg, half int) Reg {
	l.refuseInlinePair()
	return l.modified(Vector, isa.F16, l.compute(Vector, [...]*lane.Func{fnLowHalf, fnHighHalf}[half], x), 0)
}

// slide lowers the one instruction whose result has four words.
func (l *lowerer) slide() {
	windows, reference := l.read(Vector, l.in.Arg(isa.Src0), 2), l.read(Vector, l.in.Arg(isa.Src1), 1)
	sums, fn := l.readTuple(Vector, l.in.Arg(isa.Src2), 4), l.in.Op.Func(l.in.Field(isa.Clamp) != 0)
	result := Place{Vector, 4, l.temp(Vector, 4)}
	for i := range Reg(result.Words) {
		window := l.compute(Vector, fnWordAt, windows, l.constant(Vector, 1, 8*uint64(i)))
		l.apply(Vector, fn, ScalarZero, window, reference, sums+i).Dst = result.Reg + i
	}
	l.move(l.sized(l.place(l.in.Arg(isa.Dst)), 4), result)
}

// rearranged is a packed source for a row that takes it whole.
func (l *lowerer) rearranged(file File, i int, x Reg) Reg {
	return l.join(file, l.in.Op.Sig.Src[i], [2]Reg{l.element(file, i, x, lowAndHigh[0]), l.element(file, i, x, lowAndHigh[1])})
}

// modifyResultElements is modifyResult for two floats that were computed together.
func (l *lowerer) modifyResultElements(alu *aluInstr) {
	typ, elements := l.in.Op.Sig.Dst, [2]Reg{alu.value.Reg, alu.value.Reg + 1}
	if typ.Bits == 32 {
		elements = [2]Reg{l.compute(alu.file, fnLowHalf, alu.value.Reg), l.compute(alu.file, fnHighHalf, alu.value.Reg)}
	}
	for i, x := range elements {
		one := *alu
		one.value = Place{alu.file, 1, l.finishFloat(alu.file, typ.Format, x)}
		l.weakenIfFlagged(&one)
		elements[i] = one.value.Reg
	}
	alu.value.Reg = l.join(alu.file, typ, elements)
}

// widenedHalf is a source of mixed precision that its modifiers mark as a half.
func (l *lowerer) widenedHalf(x Reg, mods int64) Reg {
	if mods&isa.ModOpSel != 0 {
		x = l.compute(Vector, fnHighHalf, x)
	}
	return l.compute(Vector, fnWidenHalf, l.modified(Vector, isa.F16, x, mods&^(isa.ModOpSel|isa.ModOpSelHi)))
}

// unpackedModifiers leaves those that mean something on a source of a VOP3P
// instruction that is one number.
func (l *lowerer) unpackedModifiers(i int, mods int64) int64 {
	const negatesBoth = isa.ModNeg | isa.ModAbs
	switch op := l.in.Op; {
	case op.Has(isa.MixesPrecision):
		return mods &^ isa.ModOpSel
	case op.ValueFor != nil && i < 2:
		mods &^= isa.ModNeg // it has chosen the function
	case mods&negatesBoth == negatesBoth:
		mods &^= isa.ModAbs
	case mods&isa.ModAbs != 0:
		l.unsupported("neg_hi alone on an unpacked source of %s", op.Name)
	}
	return mods &^ isa.ModOpSelHi
}
