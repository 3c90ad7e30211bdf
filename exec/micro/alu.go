package micro

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// An aluInstr is an ALU instruction on its way through the stages: fetch the
// sources, shuffle and modify them, apply the row's function, modify and
// deliver the results.
type aluInstr struct {
	file    File
	fn      *lane.Func
	sources [3]Reg
	value   Place // no words if there is none
	flag    Reg
	dpp     dppWrite
}

func (l *lowerer) alu() {
	var alu aluInstr
	l.computeALU(&alu)
	if l.in.Op.Has(isa.WritesExec) {
		l.deliverToExec(&alu)
	} else {
		l.deliver(&alu)
	}
	l.clobberFlags()
}

// computeALU runs every stage but delivery.
func (l *lowerer) computeALU(alu *aluInstr) {
	op := l.in.Op
	if alu.fn = l.laneFunc(); op.Family.IsVALU() {
		alu.file = Vector
	}
	l.fetchSources(alu)
	if op.Takes(isa.DPPControl) {
		l.shuffleSource(alu)
	}
	if op.IsElementwise() {
		l.evaluateElements(alu)
		return
	}
	if op.ModifiesSources {
		l.modifySources(alu)
	}
	l.evaluate(alu)
	if alu.value.Words > 0 {
		l.modifyResult(alu)
		l.fitResult(alu)
	}
	if alu.dpp.isPartial {
		l.keepUnwrittenLanes(alu)
	}
}

func (l *lowerer) laneFunc() *lane.Func {
	op, clamped := l.in.Op, l.in.Field(isa.Clamp) != 0
	switch {
	case op.ValueFor == nil:
		return op.Func(clamped)
	case op.Takes(isa.Imm):
		return op.ChosenFunc(uint8(l.in.Field(isa.Imm)), clamped)
	}
	return op.ChosenFunc(uint8(l.in.Field(isa.Mods0)&isa.ModNeg|l.in.Field(isa.Mods1)&isa.ModNeg<<1), clamped)
}

// clobberFlags undefines the carry that a pseudo's expansion may overwrite.
func (l *lowerer) clobberFlags() {
	// Where LLVM lists VCC beside the real destination, it does not keep VCC's value either.
	if dst := l.in.Arg(isa.MaskDst); l.weakest && dst != nil && !dst.Reg.Overlaps(isa.VCC) && slices.Contains(l.in.Op.Defs, isa.VCC) {
		l.undefine(l.maskAt(vcc))
	}
	for _, r := range l.in.Op.Row.Defs {
		switch r {
		case isa.SCC:
			l.move(Place{Scalar, 1, scc}, Place{Scalar, 1, l.compute(Scalar, fnAnd[1], ScalarUndefined, l.constant(Scalar, 1, 1))})
		case isa.VCC:
			l.undefine(l.maskAt(vcc))
		case isa.M0:
			l.undefine(Place{Scalar, 1, m0})
		}
	}
}

// pair lowers two instructions in one. Both read before either writes.
func (l *lowerer) pair() {
	whole := l.in
	first, second := whole.Unpair(l.target)
	l.in = &second
	var held aluInstr
	l.computeALU(&held)
	if !IsVectorTemp(held.value.Reg) {
		held.value.Reg = l.compute(Vector, fnMove[1], held.value.Reg)
	}
	l.in = &first
	l.alu()
	l.in = &second
	l.deliver(&held)
	l.in = whole
}

func (l *lowerer) fetchSources(alu *aluInstr) {
	op := l.in.Op
	for i := range op.Sig.Src {
		typ := &op.Sig.Src[i]
		if !typ.Exists() {
			alu.sources[i] = zero(alu.file)
			continue
		}
		o, words := l.in.Arg(isa.Src(i)), typ.Words(l.target)
		if typ.Packed && o.IsImm() && o.Imm < -16 {
			alu.sources[i] = l.constant(alu.file, words, uint64(uint32(o.Imm))) // a float fills only the low word
		} else {
			alu.sources[i] = l.read(alu.file, o, words)
		}
	}
	switch op.Implied {
	case isa.ImpliedExec:
		alu.sources[lane.C] = Exec
	case isa.ImpliedLaneID:
		alu.sources[lane.C] = VectorLaneID
	case isa.ImpliedDst:
		alu.sources[lane.C] = l.read(alu.file, l.in.Arg(isa.Dst), op.Sig.Dst.Words(l.target))
	case isa.ImpliedByteIndex:
		alu.sources[lane.C] = l.sourceByteIndex()
	}
}

func (l *lowerer) condition() Reg {
	switch op := l.in.Op; {
	case op.Cond == isa.NoCond:
		return ScalarZero
	case op.Cond >= isa.CondIEEE:
		return maskIf(l.holdsThroughout(op.Cond))
	case op.Cond == isa.CondSCC:
		return l.implicitInput(isa.SCC)
	case op.Takes(isa.MaskSrc) && op.Family.IsSALU():
		return l.test(Scalar, fnDiffers[l.target.MaskWords()], l.readMask(isa.MaskSrc), ScalarZero)
	case op.Takes(isa.MaskSrc):
		return l.readMask(isa.MaskSrc)
	}
	return l.implicitInput(isa.VCC)
}

// holdsThroughout decides a condition that no register holds.
func (l *lowerer) holdsThroughout(c isa.Cond) bool {
	if c == isa.CondFNUZ {
		return l.target.Is(isa.GFX942)
	}
	return l.f.Mode&isa.ModeIEEE != 0 && !l.target.Is(isa.GFX12) // which has no such bit
}

// implicitInput is a register that the opcode reads, whether or not the
// instruction lists it.
func (l *lowerer) implicitInput(r isa.Reg) Reg {
	for _, o := range l.in.Ops[len(l.in.Op.Slots):] {
		if o.IsUse() && o.Has(prog.Undef) && o.Reg.Overlaps(r) && !l.holdsSavedExec(&o) {
			return ScalarUndefined
		}
	}
	return Reg(r.Index)
}

func (l *lowerer) evaluate(alu *aluInstr) {
	code := alu.fn.Code()
	alu.value = Place{alu.file, uint8(code.ValueWidth / 32), alu.sources[0]}
	if alu.file == Vector && code.Hash == fnMove[1].Code().Hash {
		return // delivery is the move
	}
	core := l.apply(alu.file, alu.fn, l.condition(), alu.sources[:]...)
	if direct, ok := l.directFlag(alu); ok {
		core.Flag = direct
	}
	alu.value.Reg, alu.flag = core.Dst, core.Flag
}

// directFlag is the flag's destination, if nothing stands between the row's
// function and that register.
func (l *lowerer) directFlag(alu *aluInstr) (Reg, bool) {
	switch dst := l.in.Arg(isa.MaskDst); {
	case l.in.Op.Flag == nil || alu.dpp.isPartial:
		return 0, false
	case alu.file == Scalar:
		return scc, true
	case dst == nil:
		return vcc, !l.in.Op.Has(isa.WritesExec)
	default:
		place, ok := l.locate(dst.Reg, dst.Sub)
		return place.Reg, ok && place == l.maskAt(place.Reg) && !dst.Reg.Overlaps(isa.Exec) && !dst.Reg.Overlaps(isa.Null)
	}
}

func (l *lowerer) deliver(alu *aluInstr) {
	if alu.value.Words > 0 {
		l.write(l.in.Arg(isa.Dst), alu.value)
	}
	if alu.file == Vector && l.in.Op.Flag != nil && IsScalarTemp(alu.flag) {
		l.writeFlag(alu.flag)
	}
	if alu.file == Scalar && l.in.Op.Takes(isa.MaskDst) {
		l.writeFlag(l.choose(Scalar, l.target.MaskWords(), scc, AllLanes, ScalarZero))
	}
}

func (l *lowerer) writeFlag(flag Reg) {
	if dst := l.in.Arg(isa.MaskDst); dst != nil {
		l.move(l.place(dst), l.maskAt(flag))
	} else if len(l.in.Op.Defs) > 0 && l.in.Op.Defs[0] == isa.VCC {
		l.move(l.maskAt(vcc), l.maskAt(flag))
	}
}

// deliverToExec finishes V_CMPX, SAVEEXEC and WREXEC.
func (l *lowerer) deliverToExec(alu *aluInstr) {
	if alu.file == Vector {
		l.deliver(alu)
		l.move(l.maskAt(Exec), l.maskAt(alu.flag))
		return
	}
	exec, saved := Place{Scalar, alu.value.Words, Exec}, alu.value
	if l.in.Op.Has(isa.SavesExec) {
		saved = exec
	}
	l.move(l.sized(l.place(l.in.Arg(isa.Dst)), int(saved.Words)), saved)
	l.move(exec, alu.value)
}
