package exec

import (
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// A path is a way through the fast engine's loop.
type path uint8

const (
	pathSlow   path = iota // left to execute
	pathPlain              // a vector function from words to a word
	pathVector             // any other vector function
	pathScalar
	pathBroadcast
	pathShuffle
	pathRequire
	pathJump
)

// A step is an op with all that can be worked out before it runs.
type step struct {
	path    path
	shape   shape
	words   uint8 // of the result
	hasFlag bool
	isTemp  bool // the destination's other lanes need not be kept

	dst, flag   micro.Reg
	src, srcHi  [3]micro.Reg // srcHi repeats src for a 32-bit source
	cond, lanes micro.Reg

	result *kernel.Pair
	call   kernel.Call

	op      *micro.Op
	scalar  kernel.ScalarFunc
	widths  [lane.NumParams]uint64 // masks of a scalar function's operands
	shuffle *kernel.Shuffle
}

func (w *Wave) pair(r micro.Reg) *kernel.Pair { return (*kernel.Pair)(w.vectors[r : r+2]) }

func (w *Wave) bind() {
	w.steps = resized(w.steps, len(w.program.Ops))
	for i := range w.steps {
		op, s := &w.program.Ops[i], &w.steps[i]
		s.op, s.dst, s.flag, s.src, s.cond, s.lanes = op, op.Dst, op.Flag, op.Src, op.Cond, op.Lanes
		s.isTemp = micro.IsVectorTemp(op.Dst)
		switch op.Kind {
		case micro.VectorALU:
			w.bindVector(s, op.Fn)
		case micro.ScalarALU:
			s.path, s.scalar = pathScalar, kernel.Scalar(op.Fn)
			s.words, s.hasFlag = uint8(op.Fn.ValueWidth/32), op.Fn.Flag != lane.Absent
			for p, width := range op.Fn.Params {
				s.widths[p] = width.Mask()
			}
		case micro.Broadcast:
			s.path, s.result = pathBroadcast, w.pair(op.Dst)
		case micro.Shuffle:
			s.path, s.result, s.shuffle = pathShuffle, w.pair(op.Dst), w.shuffleFor(op.Perm)
		case micro.Require:
			s.path = pathRequire
		case micro.Jump, micro.JumpIfZero, micro.JumpIfNotZero:
			s.path = pathJump
		default:
			s.path = pathSlow
		}
	}
}

func (w *Wave) bindVector(s *step, code *lane.Code) {
	s.words, s.hasFlag, s.result = uint8(code.ValueWidth/32), code.Flag != lane.Absent, w.pair(s.dst)
	isPlain := s.words == 1 && !s.hasFlag && code.Params[lane.M] == 0
	for p, source := range s.src {
		s.srcHi[p] = source
		switch code.Params[p] {
		case 0:
			s.src[p], s.srcHi[p] = micro.VectorZero, micro.VectorZero
		case 64:
			s.srcHi[p], isPlain = source+1, false
		}
	}
	if code.Params[lane.M] == 0 {
		s.cond = micro.ScalarZero
	}
	s.call.Bind(w.backend, code, w.program.Function.Target.Lanes, w.pair(s.src[0]), w.pair(s.src[1]), w.pair(s.src[2]))
	s.path, s.shape = pathVector, shapeOf(code)
	if isPlain {
		s.path = pathPlain
	}
}

// A shape says which sources a vector result's definedness follows.
type shape uint8

const (
	mixesAll      shape = iota
	copies              // each word follows the same word of source 0
	selectsFirst        // source 0 where the condition holds, else source 1
	selectsSecond       // the reverse
)

func shapeOf(code *lane.Code) shape {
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

func (w *Wave) shuffleFor(perm *micro.Permutation) *kernel.Shuffle {
	shuffle := w.shuffles[perm]
	if shuffle == nil {
		shuffle = kernel.NewShuffle(w.backend, perm.Source, perm.Fed)
		w.shuffles[perm] = shuffle
	}
	return shuffle
}
