package exec

import (
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// A path is a way through the fast engine's loop.
type path uint8

const (
	pathSlow         path = iota // left to execute
	pathPlain                    // a vector function from words to a word
	pathWords                    // the same with a condition or a flag
	pathVector                   // any other vector function
	pathNarrowScalar             // a scalar function of words
	pathScalar
	pathBroadcast
	pathShuffle
	pathRequire
	pathJump
	pathMemory
	pathLDS // a load or store of a dword
)

// A step is an op with all that can be worked out before it runs. It points
// straight at its registers. A source that it lacks reads as zero, and a scalar
// result that it lacks goes to the word of padding.
type step struct {
	path   path
	shape  shape
	words  uint8 // of a vector result
	isTemp bool  // the destination's other lanes need not be kept
	index  int32
	next   *step

	lanes, cond *cellPair
	flag        [2]*cell

	// Of a vector op. srcHiUndef repeats srcUndef for a 32-bit source.
	result               *kernel.Pair
	undef                *[2]uint64
	srcUndef, srcHiUndef [3]*uint64
	call                 kernel.Call

	// Of a scalar op.
	scalar kernel.ScalarFunc
	src    [3]*cellPair
	widths [3]uint64 // the masks of the sources
	dst    [2]*cell

	op      *micro.Op
	shuffle *kernel.Shuffle
	address *Vec
}

func (w *Wave) pair(r micro.Reg) *kernel.Pair { return (*kernel.Pair)(w.vectors[r : r+2]) }

func (w *Wave) cellsAt(r micro.Reg) *cellPair { return (*cellPair)(w.scalars[r : r+2]) }

// writable gives where a scalar result of up to two words goes.
func (w *Wave) writable(r micro.Reg, words int) [2]*cell {
	padding := &w.scalars[len(w.scalars)-1]
	cells := [2]*cell{padding, padding}
	for i := range words {
		cells[i] = &w.scalars[int(r)+i]
	}
	return cells
}

func (w *Wave) bind() {
	w.steps = resized(w.steps, len(w.program.Ops)+1) // so that the last has a next, which it never takes
	for i := range w.program.Ops {
		op, s := &w.program.Ops[i], &w.steps[i]
		s.op, s.index, s.next, s.lanes, s.cond = op, int32(i), &w.steps[i+1], w.cellsAt(op.Lanes), w.cellsAt(op.Cond)
		switch op.Kind {
		case micro.VectorALU:
			w.bindVector(s, op.Fn)
		case micro.ScalarALU:
			w.bindScalar(s, op.Fn)
		case micro.Broadcast:
			s.path, s.src[0] = pathBroadcast, w.cellsAt(op.Src[0])
			w.bindResult(s, false)
		case micro.Shuffle:
			s.path, s.shuffle = pathShuffle, w.shuffleFor(op.Perm)
			w.bindResult(s, true)
		case micro.Require:
			s.path = pathRequire
		case micro.Jump, micro.JumpIfZero, micro.JumpIfNotZero:
			s.path = pathJump
		case micro.Load, micro.Store, micro.Atomic:
			w.bindAccess(s, op.Access)
		default:
			s.path = pathSlow
		}
	}
}

func (w *Wave) bindResult(s *step, hasFlag bool) {
	dst, flagWords := s.op.Dst, 0
	if hasFlag {
		flagWords = w.program.Function.Target.MaskWords()
	}
	s.result, s.undef, s.isTemp = w.pair(dst), (*[2]uint64)(w.undefLanes[dst:dst+2]), micro.IsVectorTemp(dst)
	s.flag = w.writable(s.op.Flag, flagWords)
}

func (w *Wave) bindAccess(s *step, access *micro.Access) {
	op, data := s.op, s.op.Dst
	if op.Kind == micro.Store {
		data = op.Src[2]
	}
	if s.path = pathMemory; access.Space != isa.Local || access.Bytes != 4 || access.Scalar || op.Kind == micro.Atomic {
		return
	}
	if op.Kind == micro.Load && data == op.Src[0] {
		return // it could not start over if a lane failed
	}
	s.path, s.result, s.undef = pathLDS, w.pair(data), (*[2]uint64)(w.undefLanes[data:data+2])
	s.address, s.srcUndef[0], s.src[0] = &w.vectors[op.Src[0]], &w.undefLanes[op.Src[0]], w.cellsAt(access.Base)
}

func (w *Wave) bindScalar(s *step, code *lane.Code) {
	flagWords := 0
	if code.Flag != lane.Absent {
		flagWords = 1
	}
	s.path, s.scalar = pathNarrowScalar, kernel.Scalar(code)
	s.dst, s.flag = w.writable(s.op.Dst, int(code.ValueWidth/32)), w.writable(s.op.Flag, flagWords)
	for p, source := range s.op.Src {
		if code.Params[p] == 0 {
			source = micro.ScalarZero
		} else if code.Params[p] != 32 {
			s.path = pathScalar
		}
		s.src[p], s.widths[p] = w.cellsAt(source), code.Params[p].Mask()
	}
	if code.Params[lane.M] == 0 {
		s.cond = w.cellsAt(micro.ScalarZero)
	}
}

func (w *Wave) bindVector(s *step, code *lane.Code) {
	w.bindResult(s, code.Flag != lane.Absent)
	s.words, s.shape = uint8(code.ValueWidth/32), shapeOf(code)
	isWide, sources := s.words == 2, s.op.Src
	for p := range sources {
		if code.Params[p] == 0 {
			sources[p] = micro.VectorZero
		}
		s.srcUndef[p], s.srcHiUndef[p] = &w.undefLanes[sources[p]], &w.undefLanes[sources[p]]
		if code.Params[p] == 64 {
			s.srcHiUndef[p], isWide = &w.undefLanes[sources[p]+1], true
		}
	}
	if code.Params[lane.M] == 0 {
		s.cond = w.cellsAt(micro.ScalarZero)
	}
	s.call.Bind(w.backend, code, w.program.Function.Target.Lanes, w.pair(sources[0]), w.pair(sources[1]), w.pair(sources[2]))
	switch {
	case isWide || s.words == 0 || s.shape >= selectsFirst:
		s.path = pathVector
	case code.Flag != lane.Absent || code.Params[lane.M] != 0:
		s.path = pathWords
	default:
		s.path = pathPlain
	}
}

// A shape says which sources a vector result's definedness follows.
type shape uint8

const (
	mixesAll      shape = iota
	carriesUp           // the low word follows only the sources' low words
	copies              // each word follows the same word of source 0
	selectsFirst        // source 0 where the condition holds, else source 1
	selectsSecond       // the reverse
)

func shapeOf(code *lane.Code) shape {
	if code.ValueWidth == 64 && code.Params[lane.M] == 0 && code.Steps[code.Value].Prim != nil && !lowNeedsHigh(code, code.Value) {
		return carriesUp
	}
	if code.Flag != lane.Absent {
		return mixesAll
	}
	root := &code.Steps[code.Value]
	is := func(step int, p lane.Param) bool {
		return code.Steps[step].IsParam && code.Steps[step].Value == uint64(p)
	}
	switch {
	case is(code.Value, lane.A):
		return copies
	case root.Prim != lane.Select || !is(root.Args[0], lane.M):
	case is(root.Args[1], lane.A) && is(root.Args[2], lane.B):
		return selectsFirst
	case is(root.Args[1], lane.B) && is(root.Args[2], lane.A):
		return selectsSecond
	}
	return mixesAll
}

// lowNeedsHigh reports whether the low word of a step may depend on the high
// word of a source. Compilers leave that of an addend undefined when they want
// only the low word of a 64-bit multiply-add.
func lowNeedsHigh(code *lane.Code, index int) bool {
	switch step := &code.Steps[index]; step.Prim {
	case nil:
		return false
	case lane.Add, lane.Sub, lane.Mul:
		return lowNeedsHigh(code, step.Args[0]) || lowNeedsHigh(code, step.Args[1])
	case lane.ZExt, lane.SExt, lane.Shl:
		return lowNeedsHigh(code, step.Args[0]) || step.Prim == lane.Shl && code.Steps[step.Args[1]].Prim != nil
	}
	return true
}

func (w *Wave) shuffleFor(perm *micro.Permutation) *kernel.Shuffle {
	shuffle := w.shuffles[perm]
	if shuffle == nil {
		shuffle = kernel.NewShuffle(w.backend, perm.Source, perm.Fed)
		w.shuffles[perm] = shuffle
	}
	return shuffle
}
