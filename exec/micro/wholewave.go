package micro

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// Until si-wqm has run, nothing switches EXEC for whole-wave code: STRICT_WWM
// marks it, backwards. Everything that its source is computed from runs in all
// lanes, up to the active input of a V_SET_INACTIVE.

// A wanted is some words of a register, whose definitions are looked for
// backwards from before an instruction.
type wanted struct {
	block, before int
	reg           isa.Reg
	words         uint32
}

type producerSearch struct {
	*lowerer
	graph   *flow.Graph
	pending []wanted
	seen    map[wanted]bool
	budget  int
}

func (l *lowerer) markWholeWave() {
	l.wholeWave = make([]bool, l.end-l.first)
	s := producerSearch{lowerer: l, graph: flow.NewGraph(l.f), seen: map[wanted]bool{}, budget: 1 << 24}
	for b := range l.f.Blocks {
		for i := range l.f.Blocks[b].Instrs {
			if in := &l.f.Blocks[b].Instrs[i]; in.Op.Kind == isa.WholeWaveResult {
				l.in = in
				s.wantOperand(b, i, in.Arg(isa.Src0))
			}
		}
	}
	for len(s.pending) > 0 && s.budget > 0 {
		last := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		s.find(last)
	}
	if len(s.pending) > 0 {
		l.unsupported("whole-wave code that takes too long to trace")
	}
}

func (s *producerSearch) want(w wanted) {
	if !s.seen[w] {
		s.seen[w], s.pending = true, append(s.pending, w)
	}
}

func (s *producerSearch) wantOperand(block, before int, o *prog.Operand) {
	if o.IsUse() && !o.Has(prog.Undef) && o.Reg.File != isa.NoFile && !o.Reg.Overlaps(isa.Exec) && o.Reg != isa.ModeReg {
		s.want(wanted{block, before, o.Reg, s.wordsOf(o, o.Reg)})
	}
}

// wordsOf has a bit for each word of r that o names.
func (s *producerSearch) wordsOf(o *prog.Operand, r isa.Reg) uint32 {
	switch {
	case !o.Reg.Overlaps(r):
		return 0
	case r.IsVirtual() && o.Sub.IsWhole():
		return ^uint32(0)
	case r.IsVirtual():
		return (1<<o.Sub.Words - 1) << o.Sub.Offset
	}
	return 1<<(min(o.Reg.End(), r.End())-r.Index) - 1<<max(o.Reg.Index-r.Index, 0)
}

func (s *producerSearch) find(w wanted) {
	instrs := s.f.Blocks[w.block].Instrs
	for i := w.before - 1; i >= 0 && w.words != 0; i-- {
		s.budget--
		for _, o := range instrs[i].Ops {
			written := s.wordsOf(&o, w.reg) & w.words
			if !o.IsDef() || written == 0 {
				continue
			}
			s.mark(w.block, i)
			switch {
			case o.IsVirtual() && o.Has(prog.Undef):
				w.words = 0 // the other words hold nothing yet
			case partOf(&o) == isa.Whole:
				w.words &^= written
			}
		}
	}
	for _, pred := range s.graph.Preds(w.block) {
		if w.words != 0 {
			s.want(wanted{pred, len(s.f.Blocks[pred].Instrs), w.reg, w.words})
		}
	}
}

func (s *producerSearch) mark(block, i int) {
	in := &s.f.Blocks[block].Instrs[i]
	marked := &s.wholeWave[int(s.blocks[s.firstBlock+block].instr-s.first)+i]
	if *marked || in.IsTerminator() || in.Writes(isa.Exec) || in.Op.Kind == isa.Call {
		return
	}
	*marked = true
	for o := range in.Ops {
		switch {
		case in.Op.Kind == isa.SetInactive && o != in.Op.Index(isa.Src1):
		case in.Op.Kind != isa.Phi:
			s.wantOperand(block, i, &in.Ops[o])
		case o+1 < len(in.Ops) && in.Ops[o+1].Kind == prog.BlockRef:
			pred := int(in.Ops[o+1].Imm)
			s.wantOperand(pred, len(s.f.Blocks[pred].Instrs), &in.Ops[o])
		}
	}
}

// namesExec reports whether EXEC is among an instruction's explicit sources.
func namesExec(in *prog.Instr) bool {
	return slices.ContainsFunc(in.Explicit(), func(o prog.Operand) bool { return o.IsUse() && o.Reg.Overlaps(isa.Exec) })
}

// withAllLanesOn lowers the current instruction with EXEC really switched.
func (l *lowerer) withAllLanesOn() {
	saved := l.maskAt(l.temp(Scalar, 2))
	l.move(saved, l.maskAt(Exec))
	l.setExec(AllLanes)
	l.byKind()
	l.move(l.maskAt(Exec), saved)
}

func (l *lowerer) enterWholeWave() {
	l.write(l.in.Arg(isa.Dst), l.maskAt(Exec))
	l.setExec(l.compute(Scalar, l.masks.or, Exec, l.maskConstant(uint64(l.in.Field(isa.Imm)))))
	l.apply(Scalar, fnDiffers[l.target.MaskWords()], ScalarZero, Exec, ScalarZero).Flag = scc
}

// entersWholeWave recognises ENTER_STRICT_WWM and the S_OR_SAVEEXEC that it becomes.
func entersWholeWave(in *prog.Instr) bool {
	if !in.Op.Has(isa.SavesExec) {
		return in.Op.Kind == isa.EnterWholeWave
	}
	source := in.Arg(isa.Src0)
	return source.IsImm() && source.Imm == -1 && (in.Op.Name == "S_OR_SAVEEXEC_B64" || in.Op.Name == "S_OR_SAVEEXEC_B32")
}

// holdsSavedExec reports whether o is the mask of a select, and is what the
// whole-wave code around it saved of EXEC. LLVM flags such an operand undef,
// and relies on its value all the same.
func (l *lowerer) holdsSavedExec(o *prog.Operand) bool {
	const longestRegion = 4096
	if op := l.in.Op; op.Kind != isa.SetInactive && op.Cond != isa.CondMask || !o.IsReg() || l.f.IsVector(*o) {
		return false
	}
	for i := l.index - 1; i >= max(l.blocks[l.firstBlock+l.phis.block].instr, l.index-longestRegion); i-- {
		if in := l.Instrs[i]; in.Writes(o.Reg) {
			return entersWholeWave(in) && in.Ops[0].SameReg(*o)
		}
	}
	return false
}

// setInactive selects by the saved EXEC inside whole-wave code, and by EXEC
// where nothing has switched it: before si-wqm and, in older versions, always.
func (l *lowerer) setInactive() {
	if l.in.Field(isa.Mods0)|l.in.Field(isa.Mods1) != 0 {
		l.unsupported("source modifiers on %s", l.in.Op.Name)
	}
	active, words := Exec, l.slotWords(isa.Dst)
	if mask := l.in.Arg(isa.MaskSrc); mask != nil && l.holdsSavedExec(mask) {
		active = l.readMask(isa.MaskSrc)
	}
	l.lanes = AllLanes
	result := l.choose(Vector, words, active, l.read(Vector, l.in.Arg(isa.Src0), words), l.read(Vector, l.in.Arg(isa.Src1), words))
	l.write(l.in.Arg(isa.Dst), Place{Vector, uint8(words), result})
}

// waveReduce combines each lane with ever more distant ones, until all hold the result.
func (l *lowerer) waveReduce() {
	op, words, active := l.in.Op, l.slotWords(isa.Dst), l.lanes
	l.requireAssumedMode()
	x := l.modified(Vector, op.Sig.Dst, l.read(Vector, l.in.Arg(isa.Src0), words), 0)
	l.lanes = AllLanes
	x = l.choose(Vector, words, active, x, l.constant(Vector, words, *op.Identity))
	for distance := 1; distance < l.target.Lanes; distance *= 2 {
		x = l.compute(Vector, op.Func(false), x, l.gather(x, words, l.laneXor(distance)))
	}
	switch {
	case op.Sig.Dst.IsFloat():
		x = l.finishFloatReduction(x)
	case op.Has(isa.Subtracts):
		x = l.compute(Vector, fnSub[words], VectorZero, x)
	}
	result := l.temp(Scalar, words)
	for i := range Reg(words) {
		l.emit(Op{Kind: ReadLane, Dst: result + i, Src: [3]Reg{x + i, ScalarZero}, Lanes: AllLanes})
	}
	l.move(l.sized(l.place(l.in.Arg(isa.Dst)), words), Place{Scalar, uint8(words), result})
}

func (l *lowerer) finishFloatReduction(x Reg) Reg {
	op := l.in.Op
	if op.Has(isa.Subtracts) {
		x = l.compute(Vector, op.Func(false), VectorZero, l.applySigns(Vector, op.Sig.Dst, x, isa.ModNeg))
	}
	alu := aluInstr{file: Vector, fn: op.Func(false), sources: [3]Reg{x}, value: Place{Vector, 1, x}}
	l.modifyResult(&alu)
	return alu.value.Reg
}
