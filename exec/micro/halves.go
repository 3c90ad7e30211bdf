package micro

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A 16-bit value travels in the low half of a word. A virtual register of 16
// bits is such a word, whose high half is always zero.

var (
	fnLowHalf  = valueFunc(a32.And(lane.K(0xffff)))
	fnHighHalf = valueFunc(a32.LShr(lane.K(16)))
	// fnJoinHalves has the low half of A below the low half of B.
	fnJoinHalves = valueFunc(a32.And(lane.K(0xffff)).Or(b32.Shl(lane.K(16))))
	// fnSetLowHalf has the low half of A below the high half of B.
	fnSetLowHalf = valueFunc(a32.And(lane.K(0xffff)).Or(b32.AndNot(lane.K(0xffff))))
)

func partOf(o *prog.Operand) isa.Part { return o.Reg.Part | o.Sub.Part }

// isHalf reports whether o is a register of 16 bits, or the index of one.
func (l *lowerer) isHalf(o *prog.Operand) bool {
	if partOf(o) != isa.Whole {
		return true
	}
	return o.IsVirtual() && l.f.VRegs[o.Reg.Index] != nil && l.f.VRegs[o.Reg.Index].Bits == 16
}

// wordAround is the place of the word that the half o is in.
func (l *lowerer) wordAround(o prog.Operand) Place {
	o.Reg.Part, o.Sub.Part = isa.Whole, isa.Whole
	return l.sized(l.place(&o), 1)
}

func (l *lowerer) readHalf(file File, o prog.Operand) Reg {
	word, fn := l.wordAround(o), fnLowHalf
	if partOf(&o) == isa.Hi16 {
		fn = fnHighHalf
	}
	word.Reg = l.compute(word.File, fn, word.Reg)
	return l.convert(file, word)
}

func (l *lowerer) writeHalf(o prog.Operand, value Place) {
	word := l.wordAround(o)
	x := l.convert(word.File, value)
	switch {
	case partOf(&o) == isa.Hi16:
		l.apply(word.File, fnJoinHalves, ScalarZero, word.Reg, x).Dst = word.Reg
	case o.Reg.IsPhysical() && o.Reg.File != isa.VGPR:
		// Only in a VGPR is the high half a register of its own.
		l.apply(word.File, fnSetLowHalf, ScalarZero, x, undefined(word.File)).Dst = word.Reg
	default:
		l.apply(word.File, fnSetLowHalf, ScalarZero, x, word.Reg).Dst = word.Reg
	}
}

// selectHalf applies op_sel to source i, and returns the modifiers that are left.
func (l *lowerer) selectHalf(file File, i int, x Reg, mods int64) (selected Reg, rest int64) {
	if !l.in.Op.Has(isa.HasOpSel) {
		return x, mods &^ (isa.ModOpSel | isa.ModOpSelHi) // LLVM does not encode them
	}
	sig := l.in.Op.Sig
	if i == 0 && (sig.Dst.Bits == 16 || sig.Dst == isa.I8) {
		mods &^= isa.ModOpSelHi // the destination's
	}
	if choosesByte(l.in.Op, i) {
		return x, mods &^ isa.ModOpSel
	}
	if sig.Src[i].Bits != 16 {
		return x, mods
	}
	// Where the register names a half, op_sel only repeats it.
	if mods&isa.ModOpSel != 0 && !l.isHalf(l.in.Arg(isa.Src(i))) {
		x = l.compute(file, fnHighHalf, x)
	}
	return x, mods &^ isa.ModOpSel
}

// placeHalf makes a whole register of a result of 16 bits or fewer.
func (l *lowerer) placeHalf(x Reg) Reg {
	op := l.in.Op
	switch {
	case op.Sig.Dst.Bits == 8:
		return l.placeByte(x)
	case op.Has(isa.WritesHighHalf) || l.hasOpSel(0, isa.ModOpSelHi):
		return l.compute(Vector, fnJoinHalves, l.previousValue(), x)
	case !l.target.Is(op.KeepsHighHalf):
		return x
	case l.weakest && op.Has(isa.Accumulates) && l.in.Arg(isa.Dst).IsVirtual():
		// A pass may untie the accumulator, and its high half with it.
		return l.compute(Vector, fnSetLowHalf, x, VectorUndefined)
	}
	return l.compute(Vector, fnSetLowHalf, x, l.previousValue())
}

// copyHalves is copyLike where an operand has 16 bits.
func (l *lowerer) copyHalves(ops []prog.Operand) {
	dst := ops[0]
	switch l.in.Op.Kind {
	case isa.ImplicitDef:
		l.copyHalf(dst, dst.With(prog.Undef))
	case isa.Copy, isa.WholeWaveResult:
		l.copyHalf(dst, ops[1])
	case isa.Kill:
		if len(ops) > 1 && dst.IsVirtual() {
			l.copyHalf(dst, ops[1])
		}
	case isa.ExtractSubreg:
		l.copyHalf(dst, ops[1].Part(l.subIndex(&ops[2])))
	case isa.InsertSubreg:
		l.copyOperand(l.place(&dst), &ops[1])
		l.copyHalf(dst.Part(l.subIndex(&ops[3])), ops[2])
	case isa.SubregToReg:
		l.undefine(l.place(&dst))
		l.copyHalf(dst.Part(l.subIndex(&ops[3])), ops[2])
	case isa.RegSequence:
		for i := 1; i+1 < len(ops); i += 2 {
			l.sequencePart(dst, ops[i], l.subIndex(&ops[i+1]), ops[i+2:])
		}
	}
}

// sequencePart lowers one operand of a REG_SEQUENCE, given those after it.
func (l *lowerer) sequencePart(dst, source prog.Operand, sub isa.SubReg, later []prog.Operand) {
	if sub.Part == isa.Whole && !l.isHalf(&source) {
		l.copyOperand(l.within(l.place(&dst), sub), &source)
		return
	}
	// The fast engine would take the word for undefined if it ever had such a half.
	isOtherHalf := func(o prog.Operand) bool { return o.Kind == prog.SubRegIndex && o.Sub.Offset == sub.Offset }
	if slices.ContainsFunc(later, isOtherHalf) {
		word := l.wordAround(dst.Part(sub))
		l.move(word, Place{word.File, 1, zero(word.File)})
	}
	l.copyHalf(dst.Part(sub), source)
}

// copyHalf copies 16 bits. If dst is a word, the rest of it becomes undefined.
func (l *lowerer) copyHalf(dst, source prog.Operand) {
	file := l.wordAround(dst).File
	x := l.read(file, &source, 1)
	switch {
	case !l.isHalf(&dst):
		x = l.compute(file, fnSetLowHalf, x, undefined(file))
	case partOf(&dst) == isa.Whole:
		x = l.compute(file, fnLowHalf, x)
	}
	l.write(&dst, Place{file, 1, x})
}
