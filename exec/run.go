package exec

import (
	"fmt"
	"math/bits"

	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// A Cause says why a wave is not running.
type Cause uint8

// The causes. After Stepped, AtBarrier and OutOfSteps the wave can go on.
const (
	Stepped Cause = iota
	Exited
	AtBarrier
	OutOfSteps
	UndefinedBranch
	UndefinedExec
	UndefinedAddress
	MemoryFault
	Refused // it met something that is not modelled
)

// A Stop is the end of a Run or a Step. It is small enough to stay in registers.
type Stop struct {
	Cause Cause
	Lane  uint8 // to blame, for UndefinedAddress and MemoryFault
	Op    *micro.Op
	Err   error // for MemoryFault and Refused
}

func (s Stop) String() string {
	if s.Err != nil {
		return s.Err.Error()
	}
	return [...]string{
		Stepped: "still running", Exited: "returned", AtBarrier: "waiting at a barrier", OutOfSteps: "out of steps",
		UndefinedBranch: "a branch on an undefined value", UndefinedExec: "an undefined lane mask",
		UndefinedAddress: "an undefined address",
	}[s.Cause]
}

// threadSteps is about how long assembly runs before the scheduler gets a chance.
const threadSteps = 1 << 16

// Run executes until the wave stops. A loop stops it once it has retired more
// than limit instructions since Reset.
func (w *Wave) Run(limit int) Stop {
	for {
		if w.thread != nil {
			w.pc, w.retired = w.thread.Run(w.pc, w.retired, min(limit, w.retired+threadSteps), w.LDS)
		}
		if stop := w.execute(limit); stop.Cause != Stepped {
			return stop
		}
	}
}

// Step is Run for one micro-operation, which it returns in Stop.Op.
func (w *Wave) Step(limit int) Stop {
	if op := w.Next(); w.thread != nil && op.GoesOn() && w.thread.RunTo(w.pc, w.pc+1, w.LDS) > w.pc {
		w.pc++
		return Stop{Op: op}
	}
	return w.execute(limit)
}

// Hurry saves some calls of Step. It may run the ops ahead, up to the first that
// is part of an instruction whose index is marked.
func (w *Wave) Hurry(marked []bool) {
	if w.thread == nil {
		return
	}
	end := w.pc
	for op := w.Next(); op.GoesOn() && uint(op.Instr) < uint(len(marked)) && !marked[op.Instr]; op = &w.program.Ops[end] {
		end++
	}
	if end > w.pc {
		w.pc = w.thread.RunTo(w.pc, end, w.LDS)
	}
}

// Next is the micro-operation that will run next.
func (w *Wave) Next() *micro.Op { return &w.program.Ops[w.pc] }

// Retired counts the instructions executed since Reset.
func (w *Wave) Retired() int { return w.retired + int(w.Next().Instr) + 1 }

// execute runs one op of any kind, in Go.
func (w *Wave) execute(limit int) Stop {
	op := &w.program.Ops[w.pc]
	stop := Stop{Op: op}
	switch op.Kind {
	case micro.ScalarALU:
		w.byEngine(op, (*Wave).fastScalar, (*Wave).interpretScalar)
	case micro.VectorALU:
		w.byEngine(op, (*Wave).fastVector, (*Wave).preciseVector)
	case micro.Broadcast:
		w.byEngine(op, (*Wave).fastBroadcast, (*Wave).preciseBroadcast)
	case micro.Shuffle:
		w.byEngine(op, (*Wave).fastShuffle, (*Wave).preciseShuffle)
	case micro.Gather:
		w.gather(op)
	case micro.Scatter:
		w.scatter(op)
	case micro.ReadLane:
		w.readLane(op)
	case micro.Load, micro.Store, micro.Atomic:
		return w.accessMemory(op)
	case micro.Require:
		stop.Cause = w.require(op.Cond)
	case micro.Refuse:
		if w.Mask(op.Cond).Ones() != 0 {
			stop.Cause, stop.Err = Refused, &micro.Unsupported{What: w.program.Refusals[op.Imm], Pos: w.program.Instrs[op.Instr].Pos}
		}
	case micro.Jump, micro.JumpIfZero, micro.JumpIfNotZero:
		stop.Cause = w.jump(op, limit)
		return stop
	case micro.Barrier:
		stop.Cause = AtBarrier
	case micro.Exit:
		stop.Cause = Exited
	default:
		panic(fmt.Sprint("exec: no rule for micro-operation ", op.Kind))
	}
	if stop.Cause == Stepped || stop.Cause == AtBarrier {
		w.pc++
	}
	return stop
}

func (w *Wave) byEngine(op *micro.Op, fast, precise func(*Wave, *micro.Op)) {
	if w.precise {
		precise(w, op)
	} else {
		fast(w, op)
	}
}

// pressOn is asked when something that must be defined is not.
func (w *Wave) pressOn() bool {
	w.pressed = w.PressOn
	return w.PressOn
}

// HasPressedOn reports whether PressOn has taken effect since Reset, so that
// even defined values may depend on rubbish.
func (w *Wave) HasPressedOn() bool { return w.pressed }

func (w *Wave) require(r micro.Reg) Cause {
	mask := w.Mask(r)
	if mask.Undef != 0 && !w.pressOn() {
		return UndefinedExec
	}
	w.SetMask(r, lane.Word{Val: mask.Val})
	return Stepped
}

func (w *Wave) jump(op *micro.Op, limit int) Cause {
	if op.Kind != micro.Jump {
		tested := w.Scalar(op.Cond, int(op.Words))
		if tested.Undef != 0 && tested.Ones() == 0 && !w.pressOn() {
			return UndefinedBranch
		}
		if (tested.Val == 0) != (op.Kind == micro.JumpIfZero) {
			w.pc++
			return Stepped
		}
	}
	w.pc, w.retired = int(op.Imm), w.retired+int(op.Retires)
	if op.Retires > 0 && w.retired > limit {
		return OutOfSteps
	}
	return Stepped
}

func (w *Wave) readLane(op *micro.Op) {
	lastLane := uint64(bits.Len64(w.allLanes) - 1)
	selector := w.Scalar(op.Src[1], 1)
	n := int(selector.Val & lastLane)
	x := w.Lane(op.Src[0], 1, n)
	if selector.Undef&lastLane != 0 || w.lanes(op.Lanes)>>n&1 == 0 {
		x.Undef = uint64(allBits)
	}
	w.SetScalar(op.Dst, 1, x)
}

// EachLane yields the lanes of a mask in rising order.
func EachLane(mask uint64) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for rest := mask; rest != 0 && yield(bits.TrailingZeros64(rest)); {
			rest &= rest - 1
		}
	}
}
