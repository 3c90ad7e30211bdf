package exec

import (
	"math/bits"
	"slices"

	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa/lane"
)

func bitOf(x lane.Word, n int) lane.Word {
	return lane.Word{Val: x.Val >> n & 1, Undef: x.Undef >> n & 1}
}

func (w *Wave) interpretScalar(op *micro.Op) {
	args := lane.Args{w.scalarPair(op.Src[0]), w.scalarPair(op.Src[1]), w.scalarPair(op.Src[2]), w.scalarPair(op.Cond)}
	value, flag := w.interpreter.Eval(op.Fn, &args)
	w.deliverScalar(op, value, flag)
}

func (w *Wave) deliverScalar(op *micro.Op, value, flag lane.Word) {
	if op.Fn.Value != lane.Absent {
		w.SetScalar(op.Dst, int(op.Fn.ValueWidth/32), value)
	}
	if op.Fn.Flag != lane.Absent {
		w.SetScalar(op.Flag, 1, flag)
	}
}

// preciseVector follows bits only in the lanes that need it: those with an
// undefined operand, or whose result may be a computed NaN. The others come from
// the portable kernel, which calls the same primitives as the interpreter.
func (w *Wave) preciseVector(op *micro.Op) {
	lanes, condition, words := w.lanes(op.Lanes), w.Mask(op.Cond), int(op.Fn.ValueWidth/32)
	if words == 1 && op.Fn.Shape == lane.Copies {
		w.copyLanes(op.Dst, op.Src[0], lanes)
		return
	}
	results := w.pair(w.spare)
	flags := w.compute(op, results, condition.Val)

	delicate := condition.Undef & -uint64(op.Fn.Params[lane.M])
	for p, source := range op.Src {
		for word := range micro.Reg(op.Fn.Params[p] / 32) {
			delicate |= w.undefLanes[source+word]
		}
	}
	if words > 0 && slices.ContainsFunc(op.Fn.Steps, func(s lane.Step) bool { return s.Prim != nil && s.Prim.Result != lane.Integer }) {
		delicate |= mayBeNaN(&results[words-1]) | mayBeNaN(&results[0])
	}
	mask, plain := w.interpretLanes(op, lanes&delicate, condition), lanes&^delicate
	for word := range words {
		dst := op.Dst + micro.Reg(word)
		kernel.Merge(kernel.Portable, &w.vectors[dst], &results[word], plain)
		kernel.Merge(kernel.Portable, &w.undefBits[dst], &w.vectors[micro.VectorZero], plain&w.undefLanes[dst])
		w.undefLanes[dst] &^= plain
	}
	if mask.Val |= flags & plain; op.Fn.Flag != lane.Absent {
		w.SetMask(op.Flag, mask)
	}
}

func (w *Wave) copyLanes(dst, src micro.Reg, lanes uint64) {
	kernel.Merge(kernel.Portable, &w.vectors[dst], &w.vectors[src], lanes)
	kernel.Merge(kernel.Portable, &w.undefBits[dst], &w.undefBits[src], lanes&(w.undefLanes[dst]|w.undefLanes[src]))
	w.undefLanes[dst] = w.undefLanes[dst]&^lanes | w.undefLanes[src]&lanes
}

// mayBeNaN picks the lanes in which either half of the word starts as a NaN of
// any format does.
func mayBeNaN(v *Vec) (lanes uint64) {
	const exponentTop = 0x7c00
	for n, word := range v {
		if word&exponentTop == exponentTop || word>>16&exponentTop == exponentTop {
			lanes |= 1 << n
		}
	}
	return lanes
}

// interpretLanes computes some lanes, packed together, and gives their flags.
func (w *Wave) interpretLanes(op *micro.Op, lanes uint64, condition lane.Word) (mask lane.Word) {
	if lanes == 0 {
		return mask
	}
	args := w.laneArgs[:bits.OnesCount64(lanes)]
	for p, width := range op.Fn.Params {
		for i, rest := 0, lanes; width != 0 && rest != 0; i, rest = i+1, rest&(rest-1) {
			if n := bits.TrailingZeros64(rest); lane.Param(p) == lane.M {
				args[i][p] = bitOf(condition, n)
			} else {
				args[i][p] = w.Lane(op.Src[p], int(width/32), n)
			}
		}
	}
	values, flags := w.interpreter.EvalLanes(op.Fn, args)
	for i, rest := 0, lanes; rest != 0; i, rest = i+1, rest&(rest-1) {
		n := bits.TrailingZeros64(rest)
		w.SetLane(op.Dst, int(op.Fn.ValueWidth/32), n, values[i])
		mask.Val |= flags[i].Val << n
		mask.Undef |= flags[i].Undef << n
	}
	return mask
}

func (w *Wave) preciseBroadcast(op *micro.Op) {
	for n := range EachLane(w.lanes(op.Lanes)) {
		w.SetLane(op.Dst, 1, n, w.Scalar(op.Src[0], 1))
	}
}

func (w *Wave) preciseShuffle(op *micro.Op) {
	readable, allowed := w.lanes(op.Cond), uint64(op.Imm)&op.Perm.Fed
	var took uint64
	for n := range EachLane(w.lanes(op.Lanes)) {
		x, source := w.Lane(op.Src[1], 1, n), int(op.Perm.Source[n])
		if allowed>>n&(readable>>source)&1 != 0 {
			x = w.Lane(op.Src[0], 1, source)
			took |= 1 << n
		}
		w.SetLane(op.Dst, 1, n, x)
	}
	w.SetMask(op.Flag, lane.Word{Val: took})
}
