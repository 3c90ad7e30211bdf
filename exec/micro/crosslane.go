package micro

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var (
	// fnFirstLane is the lowest lane of a mask, and lane 0 of an empty one.
	fnFirstLane = eachSize(func(mask, _ *lane.Expr) *lane.Func {
		return valueFunc(mask.Reverse().LeadingZeros().And(lane.K(int(mask.Width()) - 1)))
	})
	fnOnlyLane = eachSize(func(mask, _ *lane.Expr) *lane.Func { return valueFunc(lane.Const(mask.Width(), 1).Shl(b32)) })
)

func (l *lowerer) firstActiveLane() Reg {
	return l.compute(Scalar, fnFirstLane[l.target.MaskWords()], l.lanes)
}

func (l *lowerer) readLane() {
	source := l.in.Arg(isa.Src0)
	var selector Reg
	if l.in.Op.Kind == isa.ReadFirstLane {
		selector = l.firstActiveLane()
	} else {
		selector = l.read(Scalar, l.in.Arg(isa.Src1), 1)
	}
	readable := l.readableLanes(source)
	l.lanes = AllLanes
	result := l.temp(Scalar, 1)
	l.emit(Op{Kind: ReadLane, Dst: result, Src: [3]Reg{l.read(Vector, source, 1), selector}, Lanes: readable})
	l.write(l.in.Arg(isa.Dst), Place{Scalar, 1, result})
}

// readableLanes are those in which a pass must keep o's value. Passes sink
// ordinary definitions into narrower regions, whoever reads across lanes.
func (l *lowerer) readableLanes(o *prog.Operand) Reg {
	if !l.weakest || !o.IsVirtual() {
		return AllLanes
	}
	if l.writtenWide == nil {
		l.findWrittenWide()
	}
	if l.writtenWide[o.Reg.Index] {
		return AllLanes
	}
	return l.lanes
}

func (l *lowerer) findWrittenWide() {
	l.writtenWide = make([]bool, len(l.f.VRegs))
	allOn := false
	for i, in := range l.Instrs[l.first:l.end] {
		allOn = entersWholeWave(in) || allOn && !in.Writes(isa.Exec)
		isWide := allOn || in.Op.Kind == isa.WriteLane || in.Op.Has(isa.WholeWave) || l.wholeWave != nil && l.wholeWave[i]
		if isWide && in.Op.NumDefs > 0 && in.Ops[0].IsVirtual() {
			l.writtenWide[in.Ops[0].Reg.Index] = true
		}
	}
}

func (l *lowerer) writeLane() {
	value, selector := l.read(Scalar, l.in.Arg(isa.Src0), 1), l.read(Scalar, l.in.Arg(isa.Src1), 1)
	dst, old := l.sized(l.place(l.in.Arg(isa.Dst)), 1), l.in.Arg(isa.Old)
	if !old.SameReg(*l.in.Arg(isa.Dst)) {
		// The tie becomes an ordinary COPY if the old value stays live, so
		// inactive lanes are carried over only along a chain of writelanes.
		readable := l.readableLanes(old)
		l.lanes = AllLanes
		l.move(dst, Place{Vector, 1, l.choose(Vector, 1, readable, l.read(Vector, old, 1), VectorUndefined)})
	}
	l.lanes = l.compute(Scalar, fnOnlyLane[l.target.MaskWords()], ScalarZero, selector)
	l.emit(Op{Kind: Require, Cond: l.lanes})
	l.move(dst, Place{Scalar, 1, value})
}

// readUniform copies a VGPR to an SGPR, as instruction selection does before
// it has worked out which values are uniform. It means something only if the
// active lanes agree.
func (l *lowerer) readUniform(dst, src Reg) {
	l.emit(Op{Kind: ReadLane, Dst: dst, Src: [3]Reg{src, l.firstActiveLane()}, Lanes: l.lanes})
	dissent := l.test(Vector, fnDiffers[1], src, l.convert(Vector, Place{Scalar, 1, dst}))
	l.refuseIf(dissent, "a copy of a divergent VGPR to an SGPR")
}
