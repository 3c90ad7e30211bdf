package exec

import (
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// This is the fast engine in portable Go. A kernel.Thread does the same in
// assembly, and leaves to this the ops that it has no step for.

// compute runs the portable kernel of op on all lanes.
func (w *Wave) compute(op *micro.Op, dst *kernel.Pair, cond uint64) (flags uint64) {
	call := &w.call
	call.Lanes, call.A, call.B, call.C = w.program.Function.Target.Lanes, w.pair(op.Src[0]), w.pair(op.Src[1]), w.pair(op.Src[2])
	return kernel.Vector(op.Fn)(call, dst, cond)
}

// target is where all lanes of op's result may be written. That is the result
// itself if its inactive lanes are undefined anyway, or if there are none.
func (w *Wave) target(op *micro.Op, words int, lanes uint64) *kernel.Pair {
	if words == 0 || micro.IsVectorTemp(op.Dst) || w.allLanes&^lanes&^(w.undefLanes[op.Dst]&w.undefLanes[int(op.Dst)+words-1]) == 0 {
		return w.pair(op.Dst)
	}
	return w.pair(w.spare)
}

// commit finishes writing some lanes of one word, whose values are now in written.
func (w *Wave) commit(dst micro.Reg, written *Vec, lanes, undef uint64) {
	w.undefLanes[dst] = w.undefLanes[dst]&^lanes | undef&lanes
	if written != &w.vectors[dst] {
		kernel.Merge(w.backend, &w.vectors[dst], written, lanes)
	}
}

func (w *Wave) fastVector(op *micro.Op) {
	lanes, cond, words := w.lanes(op.Lanes), lane.Word{}, int(op.Fn.ValueWidth/32)
	if op.Fn.Params[lane.M] != 0 {
		cond = w.Mask(op.Cond)
	}
	undef, written := w.undefinedResult(op, cond), w.target(op, words, lanes)
	flags := w.compute(op, written, cond.Val)
	for word := range words {
		w.commit(op.Dst+micro.Reg(word), &written[word], lanes, undef[word])
	}
	if op.Fn.Flag != lane.Absent {
		w.SetMask(op.Flag, lane.Word{Val: flags & lanes, Undef: undef[1] & lanes})
	}
}

// undefinedResult gives the undefined lanes of op's low word, and of its high word and flag.
func (w *Wave) undefinedResult(op *micro.Op, cond lane.Word) [2]uint64 {
	var lo, hi [lane.M]uint64
	for p, source := range op.Src {
		if words := micro.Reg(op.Fn.Params[p] / 32); words > 0 {
			lo[p], hi[p] = w.undefLanes[source], w.undefLanes[source+words-1]
		}
	}
	anyLo, anyHi, first := lo[0]|lo[1]|lo[2], hi[0]|hi[1]|hi[2], cond.Val
	switch op.Fn.Shape {
	case lane.CarriesUp:
		return [2]uint64{anyLo, anyLo | anyHi}
	case lane.Copies:
		return [2]uint64{anyLo, anyHi}
	case lane.SelectsSecond:
		first = ^first
		fallthrough
	case lane.SelectsFirst:
		return [2]uint64{lo[0]&first | lo[1]&^first | cond.Undef, hi[0]&first | hi[1]&^first | cond.Undef}
	}
	return [2]uint64{anyLo | anyHi | cond.Undef, anyLo | anyHi | cond.Undef}
}

func (w *Wave) fastShuffle(op *micro.Op) {
	lanes, readable, perm := w.lanes(op.Lanes), w.lanes(op.Cond), op.Perm
	source, sourceUndef := w.Vector(op.Src[0])
	fallback, fallbackUndef := w.Vector(op.Src[1])
	allowed, written := lanes&uint64(op.Imm)&perm.Fed, &w.target(op, 1, lanes)[0]
	var took, undef uint64
	for n, from := range perm.Source {
		takes := allowed >> n & (readable >> (from & 63)) & 1
		took, undef = took|takes<<n, undef|sourceUndef>>(from&63)&takes<<n
		written[n] = source[from&63]&-uint32(takes) | fallback[n]&^-uint32(takes)
	}
	w.commit(op.Dst, written, lanes, undef|fallbackUndef&^took)
	w.SetMask(op.Flag, lane.Word{Val: took})
}

func (w *Wave) fastBroadcast(op *micro.Op) {
	lanes, source := w.lanes(op.Lanes), w.Scalar(op.Src[0], 1)
	written := &w.target(op, 1, lanes)[0]
	kernel.Splat(w.backend, written, uint32(source.Val))
	w.commit(op.Dst, written, lanes, -min(source.Undef, 1))
}

// fastScalar leaves undefined bits to the interpreter.
func (w *Wave) fastScalar(op *micro.Op) {
	a, b, c, cond := w.scalarPair(op.Src[0]), w.scalarPair(op.Src[1]), w.scalarPair(op.Src[2]), w.scalarPair(op.Cond)
	widths := &op.Fn.Params
	maskA, maskB, maskC, maskCond := widths[lane.A].Mask(), widths[lane.B].Mask(), widths[lane.C].Mask(), widths[lane.M].Mask()
	if a.Undef&maskA|b.Undef&maskB|c.Undef&maskC|cond.Undef&maskCond != 0 {
		w.interpretScalar(op)
		return
	}
	value, flag := kernel.Scalar(op.Fn)(a.Val&maskA, b.Val&maskB, c.Val&maskC, cond.Val&maskCond)
	w.deliverScalar(op, lane.Word{Val: value}, lane.Word{Val: flag})
}
