package micro

import (
	"sync/atomic"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// dppWrite says which of the active lanes a DPP instruction writes.
type dppWrite struct {
	isPartial bool // some active lanes may keep their old value
	lanes     Reg
}

// shuffleSource applies DPP to the source that it affects.
func (l *lowerer) shuffleSource(alu *aluInstr) {
	op, ctrl := l.in.Op, isa.DPPCtrl(l.in.Field(isa.DPPControl))
	if !op.AllowsControl(l.target, ctrl) {
		l.unsupported("%v on %s", ctrl, l.target.Name)
		return
	}
	which := 0
	if op.ShufflesSrc1On(l.target) && l.readings&WithoutErratum == 0 {
		which = 1
	}
	source, words := alu.sources[which], op.Sig.Src[which].Words(l.target)
	perm, enabled, boundCtrl := l.dppPattern()
	source, readable := l.dppReadable(l.in.Arg(isa.Src(which)), source, words, boundCtrl)

	// A lane with no source reads zero under bound_ctrl, and is otherwise not
	// written. For a plain move, "not written" can be had from the shuffle itself.
	fallback := VectorZero
	alu.dpp = dppWrite{isPartial: !boundCtrl || enabled != l.target.AllLanes(), lanes: l.maskConstant(enabled)}
	if !boundCtrl && alu.fn.Code().Hash == fnMove[words].Code().Hash && !op.Takes(isa.Mods0) {
		fallback, alu.dpp.isPartial = l.previousValue(), false
	}
	took := l.temp(Scalar, 2)
	alu.sources[which] = l.temp(Vector, words)
	for i := range Reg(words) {
		shuffle := l.start(Shuffle)
		shuffle.Perm, shuffle.Imm, shuffle.Cond, shuffle.Lanes = perm, int64(enabled), readable, l.lanes
		shuffle.Dst, shuffle.Flag, shuffle.Src[0], shuffle.Src[1] = alu.sources[which]+i, took, source+i, fallback+i
	}
	if !boundCtrl {
		alu.dpp.lanes = took
	}
}

// dppPattern decodes the fields. DPP8 has no masks, and always acts as under bound_ctrl.
func (l *lowerer) dppPattern() (perm *Permutation, enabled uint64, boundCtrl bool) {
	control := l.in.Field(isa.DPPControl)
	if l.in.Op.IsDPP8() {
		perm = &Permutation{Fed: ^uint64(0)}
		for n := range perm.Source {
			perm.Source[n] = uint8(isa.DPP8Source(control, n))
		}
		return perm, l.target.AllLanes(), true
	}
	perm = dppPermutation(isa.DPPCtrl(control), l.readings&BroadcastKeepsOwnLane != 0)
	enabled = isa.DPPEnabledLanes(l.in.Field(isa.RowMask), l.in.Field(isa.BankMask)) & l.target.AllLanes()
	return perm, enabled, l.in.Field(isa.BoundCtrl) != 0
}

// dppReadable gives the lanes that may serve as a source, and their values.
func (l *lowerer) dppReadable(o *prog.Operand, source Reg, words int, boundCtrl bool) (values, lanes Reg) {
	valid, otherwise := l.lanes, VectorZero
	switch {
	case l.in.Field(isa.FetchInactive) != 0 || l.in.Field(isa.DPP8Fetch) == isa.DPP8FetchesInactive:
		valid, otherwise = l.readableLanes(o), VectorUndefined
	case boundCtrl || l.readings&InactiveSourceIsZero == 0 || l.target.Is(isa.GFX11Up):
		return source, l.lanes
	}
	choice := l.apply(Vector, fnSelect[words], valid, source, otherwise)
	choice.Lanes = AllLanes
	return choice.Dst, AllLanes
}

// keepUnwrittenLanes merges the old value into the lanes that DPP disabled.
// No manual says what their carry and compare bits are before gfx11.
func (l *lowerer) keepUnwrittenLanes(alu *aluInstr) {
	if l.in.Op.Flag != nil {
		alu.flag = l.compute(Scalar, l.masks.and, alu.flag, alu.dpp.lanes)
		if alu.value.Words > 0 || !l.target.Is(isa.GFX11Up) {
			disabled := l.compute(Scalar, l.masks.andNot, l.lanes, alu.dpp.lanes)
			alu.flag = l.compute(Scalar, l.masks.or, alu.flag, l.compute(Scalar, l.masks.and, disabled, ScalarUnspecified))
		}
	}
	if alu.value.Words > 0 {
		alu.value.Reg = l.choose(Vector, int(alu.value.Words), alu.dpp.lanes, alu.value.Reg, l.previousValue())
	}
}

var dppPermutations [2][isa.NumDPPCtrls]atomic.Pointer[Permutation]

func dppPermutation(ctrl isa.DPPCtrl, broadcastKeepsOwnLane bool) *Permutation {
	keepsOwn := broadcastKeepsOwnLane && (ctrl == isa.RowBcast15 || ctrl == isa.RowBcast31)
	cached := &dppPermutations[0][ctrl]
	if keepsOwn {
		cached = &dppPermutations[1][ctrl]
	}
	if cached.Load() == nil {
		perm := new(Permutation)
		for n := range perm.Source {
			source, ok := ctrl.Source(n)
			if !ok {
				source = n
			}
			if perm.Source[n] = uint8(source); ok || keepsOwn {
				perm.Fed |= 1 << n
			}
		}
		cached.CompareAndSwap(nil, perm)
	}
	return cached.Load()
}
