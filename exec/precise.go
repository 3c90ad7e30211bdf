package exec

import (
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

func (w *Wave) interpretVector(op *micro.Op) {
	condition := w.Mask(op.Cond)
	var flags lane.Word
	var args lane.Args
	for n := range EachLane(w.lanes(op.Lanes)) {
		for p, source := range op.Src {
			args[p] = w.Lane(source, int(op.Fn.Params[p]/32), n)
		}
		args[lane.M] = bitOf(condition, n)
		value, flag := w.interpreter.Eval(op.Fn, &args)
		w.SetLane(op.Dst, int(op.Fn.ValueWidth/32), n, value)
		flags.Val |= flag.Val << n
		flags.Undef |= flag.Undef << n
	}
	if op.Fn.Flag != lane.Absent {
		w.SetMask(op.Flag, flags)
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
