package micro

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

var (
	fnJoinWords = valueFunc(a32.ZExt(64).Or(b32.ZExt(64).Shl(lane.K(32))))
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
	if mods != 0 {
		l.unsupported("source modifier %d on %s", mods, l.in.Op.Name)
	}
	return isa.ModOpSelHi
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
		l.evaluate(&one)
		l.modifyResult(&one)
		results[half] = one.value.Reg
	}
	alu.value = Place{alu.file, uint8(sig.Dst.Words(l.target)), l.join(alu.file, sig.Dst, results)}
}

// rearranged is a packed source for a row that takes it whole.
func (l *lowerer) rearranged(file File, i int, x Reg) Reg {
	return l.join(file, l.in.Op.Sig.Src[i], [2]Reg{l.element(file, i, x, lowAndHigh[0]), l.element(file, i, x, lowAndHigh[1])})
}

// modifyResultHalves is modifyResult for two halves that were computed together.
func (l *lowerer) modifyResultHalves(alu *aluInstr) {
	halves := [2]Reg{l.compute(alu.file, fnLowHalf, alu.value.Reg), l.compute(alu.file, fnHighHalf, alu.value.Reg)}
	for i, x := range halves {
		one := *alu
		one.value.Reg = l.finishFloat(alu.file, lane.Half, x)
		l.weakenIfFlagged(&one)
		halves[i] = one.value.Reg
	}
	alu.value.Reg = l.join(alu.file, isa.V2F16, halves)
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
