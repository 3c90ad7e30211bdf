package micro

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// copyLike lowers the pseudos that only move bits. Like any vector write, they
// touch the active lanes alone.
func (l *lowerer) copyLike() {
	ops := l.in.Explicit()
	if len(ops) == 0 || !ops[0].IsDef() {
		return // a KILL that defines nothing
	}
	for i := range ops {
		if l.isHalf(&ops[i]) {
			l.copyHalves(ops)
			return
		}
	}
	dst := l.place(&ops[0])
	switch l.in.Op.Kind {
	case isa.ImplicitDef:
		if !l.isFalseImplicitDef() {
			l.undefine(dst)
		}
	case isa.Copy, isa.WholeWaveResult:
		l.copyOperand(dst, &ops[1])
	case isa.Kill:
		// What is left of a copy onto itself, or of one from an undefined source.
		if len(ops) > 1 && ops[0].IsVirtual() {
			l.copyOperand(dst, &ops[1])
		}
	case isa.ExtractSubreg:
		source := ops[1].Part(l.subIndex(&ops[2]))
		l.copyOperand(dst, &source)
	case isa.InsertSubreg:
		l.copyOperand(dst, &ops[1])
		l.copyOperand(l.within(dst, l.subIndex(&ops[3])), &ops[2])
	case isa.SubregToReg:
		l.undefine(dst)
		l.copyOperand(l.within(dst, l.subIndex(&ops[3])), &ops[2])
	case isa.RegSequence:
		for i := 1; i+1 < len(ops); i += 2 {
			l.copyOperand(l.within(dst, l.subIndex(&ops[i+1])), &ops[i])
		}
	}
}

// inlineAsm lowers the kind that holds only comments, which tests use to steer
// the compiler. An output keeps the input that is tied to it, and is otherwise undefined.
func (l *lowerer) inlineAsm() {
	ops := l.in.Ops
	if !l.f.IsComment(l.in) {
		l.unsupported("inline assembly with instructions")
		return
	}
	inputs := map[int]Place{}
	for i := range ops {
		o := &ops[i]
		if output := int(o.TiedDef) - 1; output >= 0 && o.IsUse() {
			if output >= len(ops) || !ops[output].IsDef() {
				l.unsupported("inline assembly with an input that is tied to no output")
			}
			kept := l.place(o)
			kept.Reg = l.temp(kept.File, int(kept.Words))
			l.copyOperand(kept, o)
			inputs[output] = kept
		}
	}
	for i := range ops {
		if kept, ok := inputs[i]; ok {
			l.move(l.place(&ops[i]), kept)
		} else if o := &ops[i]; o.IsDef() && !o.Reg.Overlaps(isa.Exec) && !o.Reg.Overlaps(isa.ModeReg) {
			l.undefine(l.place(o))
		}
	}
}

func (l *lowerer) subIndex(o *prog.Operand) isa.SubReg {
	if o.Kind == prog.SubRegIndex {
		return o.Sub
	}
	word := slices.Index(subRegisterNumbers, o.Imm)
	if word < 0 {
		l.unsupported("a sub-register index given as the number %d", o.Imm)
	}
	return isa.Sub(max(word, 0), 1)
}

// subRegisterNumbers are what LLVM calls sub0 to sub31 where MIR prints them as numbers.
var subRegisterNumbers = []int64{
	3, 11, 21, 31, 41, 51, 61, 71, 81, 91, 101, 111, 121, 131, 141, 151,
	161, 171, 180, 189, 198, 207, 216, 225, 234, 243, 251, 259, 266, 272, 277, 281,
}

func (l *lowerer) within(whole Place, sub isa.SubReg) Place {
	if sub.Part != isa.Whole || sub.Offset+sub.Words > whole.Words {
		l.unsupported("%s into sub-register %v", l.in.Op.Name, sub)
		return whole
	}
	return Place{whole.File, sub.Words, whole.Reg + Reg(sub.Offset)}
}

func (l *lowerer) copyOperand(dst Place, source *prog.Operand) {
	switch {
	case source.Has(prog.Undef):
		l.undefine(dst)
	case source.Reg == isa.SCC:
		l.copyFromSCC(dst)
	case dst.File == Scalar && dst.Reg == scc:
		l.copyToSCC(source)
	case source.IsReg():
		l.move(dst, l.place(source))
	default:
		words := min(int(dst.Words), 2)
		l.move(dst, Place{Scalar, uint8(words), l.read(Scalar, source, words)})
	}
}

// copyFromSCC makes a lane mask where instruction selection means one, and a
// 0 or 1 elsewhere.
func (l *lowerer) copyFromSCC(dst Place) {
	words, set := min(int(dst.Words), 2), uint64(1)
	if dst.File == LaneBool || dst.File == Scalar && words == l.target.MaskWords() && l.in.Ops[0].IsVirtual() {
		words, set = l.target.MaskWords(), l.target.AllLanes()
	}
	l.move(dst, Place{Scalar, uint8(words), l.choose(Scalar, words, scc, l.constant(Scalar, words, set), ScalarZero)})
}

func (l *lowerer) copyToSCC(source *prog.Operand) {
	place := l.place(source)
	words := min(int(place.Words), 2)
	if place.File == LaneBool {
		words = l.target.MaskWords()
	}
	value := l.read(Scalar, source, words)
	if source.IsVirtual() && words == 2 {
		value = l.compute(Scalar, l.masks.and, value, Exec)
	}
	l.apply(Scalar, fnDiffers[words], ScalarZero, value, ScalarZero).Flag = scc
}

// move copies between any two places. Words that src lacks become undefined.
func (l *lowerer) move(dst, src Place) {
	switch {
	case dst.File == src.File && dst.Words == src.Words && dst.Words-1 < 2: // as nearly all are
		l.moveWords(dst, src)
		l.guardExec(dst)
		return
	case dst.File == LaneBool && src.File == Scalar:
		l.sized(src, l.target.MaskWords())
		l.apply(Vector, fnSelect[1], src.Reg, l.constant(Vector, 1, 1), VectorZero).Dst = dst.Reg
		return
	case src.File == LaneBool && dst.File == Scalar:
		src = l.maskAt(l.laneBoolToMask(src.Reg))
	case (src.File == LaneBool) != (dst.File == LaneBool):
		l.unsupported("a copy between vreg_1 and a VGPR")
	}
	words := min(dst.Words, src.Words)
	descending := dst.File == src.File && dst.Reg > src.Reg // overlapping tuples move as a whole
	for done := uint8(0); done < words; {
		n := min(words-done, 2)
		offset := Reg(done)
		if descending {
			offset = Reg(words - done - n)
		}
		l.moveWords(Place{dst.File, n, dst.Reg + offset}, Place{src.File, n, src.Reg + offset})
		done += n
	}
	l.undefine(Place{dst.File, dst.Words - words, dst.Reg + Reg(words)})
	l.guardExec(dst)
}

// moveWords copies one or two words.
func (l *lowerer) moveWords(dst, src Place) {
	switch {
	case (dst.File == Scalar) == (src.File == Scalar):
		op := l.startALU(dst.File, fnMove[dst.Words], ScalarZero)
		op.Dst, op.Src[0] = dst.Reg, src.Reg
	case src.File == Scalar:
		for i := range Reg(dst.Words) {
			op := l.start(Broadcast)
			op.Dst, op.Src[0], op.Lanes = dst.Reg+i, src.Reg+i, l.lanes
		}
	default:
		for i := range Reg(dst.Words) {
			l.readUniform(dst.Reg+i, src.Reg+i)
		}
	}
}

func (l *lowerer) undefine(dst Place) {
	for done := uint8(0); done < dst.Words; done += 2 {
		n := min(dst.Words-done, 2)
		l.moveWords(Place{dst.File, n, dst.Reg + Reg(done)}, Place{dst.File, n, undefined(dst.File)})
	}
	if dst.Words > 0 {
		l.guardExec(dst)
	}
}

// laneBoolToMask maps lane n to bit n. Nothing is promised of inactive lanes.
func (l *lowerer) laneBoolToMask(r Reg) Reg {
	active := l.test(Vector, fnDiffers[1], r, VectorZero)
	return l.compute(Scalar, l.masks.or, active, l.compute(Scalar, l.masks.andNot, ScalarUndefined, l.lanes))
}
