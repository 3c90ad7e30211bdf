package exec

import (
	"math/bits"

	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa/lane"
)

func bitOf(x lane.Word, n int) lane.Word {
	return lane.Word{Val: x.Val >> n & 1, Undef: x.Undef >> n & 1}
}

func (w *Wave) interpretScalar(op *micro.Op) {
	args := lane.Args{w.scalarPair(op.Src[0]), w.scalarPair(op.Src[1]), w.scalarPair(op.Src[2]), w.scalarPair(op.Cond)}
	value, flag := w.interpreter.Eval(op.Fn, &args)
	if op.Fn.Value != lane.Absent {
		w.SetScalar(op.Dst, int(op.Fn.ValueWidth/32), value)
	}
	if op.Fn.Flag != lane.Absent {
		w.SetScalar(op.Flag, 1, flag)
	}
}

// interpretVector computes the active lanes only, packed together.
func (w *Wave) interpretVector(op *micro.Op) {
	lanes, condition := w.lanes(op.Lanes), w.Mask(op.Cond)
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
	var mask lane.Word
	for i, rest := 0, lanes; rest != 0; i, rest = i+1, rest&(rest-1) {
		n := bits.TrailingZeros64(rest)
		w.SetLane(op.Dst, int(op.Fn.ValueWidth/32), n, values[i])
		mask.Val |= flags[i].Val << n
		mask.Undef |= flags[i].Undef << n
	}
	if op.Fn.Flag != lane.Absent {
		w.SetMask(op.Flag, mask)
	}
}

func (w *Wave) interpretShuffle(op *micro.Op) {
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
