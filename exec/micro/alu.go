package micro

import (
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
	op := l.in.Op
	alu := aluInstr{file: Scalar, fn: op.Func(l.in.Field(isa.Clamp) != 0)}
	if op.Family.IsVALU() {
		alu.file = Vector
	}
	l.fetchSources(&alu)
	if op.Takes(isa.DPPControl) {
		l.shuffleSource(&alu)
	}
	if op.Form == isa.SDWA || op.Sig.Src[0].IsFloat() {
		l.modifySources(&alu)
	}
	l.evaluate(&alu)
	if alu.value.Words > 0 {
		l.modifyResult(&alu)
	}
	if alu.dpp.isPartial {
		l.keepUnwrittenLanes(&alu)
	}
	if op.Has(isa.WritesExec) {
		l.deliverToExec(&alu)
	} else {
		l.deliver(&alu)
	}
}

func (l *lowerer) fetchSources(alu *aluInstr) {
	op := l.in.Op
	for i, typ := range op.Sig.Src {
		alu.sources[i] = zero(alu.file)
		if typ.Packed {
			l.unsupported("packed operands of %s", op.Name)
		}
		if typ.Exists() {
			alu.sources[i] = l.read(alu.file, l.in.Arg(isa.Src(i)), typ.Words(l.target))
		}
	}
	switch op.Implied {
	case isa.ImpliedExec:
		alu.sources[lane.C] = Exec
	case isa.ImpliedLaneID:
		alu.sources[lane.C] = VectorLaneID
	case isa.ImpliedDst:
		alu.sources[lane.C] = l.read(alu.file, l.in.Arg(isa.Dst), op.Sig.Dst.Words(l.target))
	}
}

func (l *lowerer) condition() Reg {
	switch op := l.in.Op; {
	case op.Cond == isa.NoCond:
		return ScalarZero
	case op.Cond == isa.CondIEEE:
		return maskIf(l.f.Mode&isa.ModeIEEE != 0)
	case op.Cond == isa.CondSCC:
		return l.implicitInput(isa.SCC)
	case op.Takes(isa.MaskSrc):
		return l.readMask(isa.MaskSrc)
	}
	return l.implicitInput(isa.VCC)
}

// implicitInput is a register that the opcode reads, whether or not the
// instruction lists it.
func (l *lowerer) implicitInput(r isa.Reg) Reg {
	for _, o := range l.in.Ops[len(l.in.Op.Slots):] {
		if o.IsUse() && o.Has(prog.Undef) && o.Reg.Overlaps(r) {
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
		place, ok := l.Locate(*dst)
		return place.Reg, ok && place == l.maskAt(place.Reg) && !dst.Reg.Overlaps(isa.Exec) && !dst.Reg.Overlaps(isa.Null)
	}
}

func (l *lowerer) deliver(alu *aluInstr) {
	if alu.value.Words > 0 {
		l.write(l.in.Arg(isa.Dst), alu.value)
	}
	if alu.file == Vector && l.in.Op.Flag != nil && isScalarTemp(alu.flag) {
		l.writeFlag(alu.flag)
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
