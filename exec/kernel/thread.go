package kernel

import (
	"cmp"
	"slices"

	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// Registers are the state of a wave, by micro.Reg. Each file has room to read
// its last word as the start of a pair.
type Registers struct {
	Scalars    []uint32
	UndefBits  []uint32 // of each scalar
	Vectors    []Vec
	UndefLanes []uint64 // of each vector: the lanes with any undefined bit
	Spare      *Pair    // for results on their way
}

// OpenLDS lets the assembly reach LDS by itself, since leaving it costs more
// than the access.
type OpenLDS struct {
	Data   []byte // nil unless every bit is defined
	Stores int    // counts those that the assembly made
}

// A Thread is a program as threaded code: a list of steps, each with the address
// of the assembly that runs it and then jumps to that of the next. The assembly
// takes only the usual case of the usual ops, and leaves the rest to its caller.
// It reads the fields by name.
type Thread struct {
	registers Registers
	lds       *OpenLDS
	allLanes  uint64
	lanes     int

	retired, limit int

	backend  Backend
	steps    []step
	handlers handlers
	shuffles map[*micro.Permutation]*shuffle
	// spills is room for what a kernel's registers cannot hold.
	spills [2048]byte //nolint:unused // only the assembly uses it
}

// A step is an op in the form that the assembly reads. It fills a cache line.
type step struct {
	handler                         uintptr
	dst, flag, a, b, c, cond, lanes micro.Reg
	retires                         int32
	imm                             int64  // as in the op, but that of a jump is the distance in bytes
	keeps                           uint64 // the lanes of dst that count, even if they are not written
	shuffle                         *shuffle
}

const stepBytes = 64

// handlers are addresses in the assembly.
type handlers struct {
	leave, move, broadcast, shuffle, readLane, require, loadLDS, storeLDS, jump uintptr
	jumpIfZero, jumpIfNotZero                                                   [2]uintptr // on one word, and on two

	kernels *[len(generated)][AVX512 + 1]uintptr // by back end; 0 where there is none
}

// scalarColumn is where handlers.kernels has the scalar form.
const scalarColumn = Portable

// NewThread makes a thread, or gives nil for the portable back end, which has none.
func NewThread(backend Backend) *Thread {
	if backend == Portable {
		return nil
	}
	t := &Thread{backend: backend, shuffles: map[*micro.Permutation]*shuffle{}}
	findHandlers(&t.handlers)
	return t
}

// Load makes t the program p, on those registers.
func (t *Thread) Load(p *micro.Program, registers Registers) {
	target := &p.Function.Target
	t.registers, t.allLanes, t.lanes = registers, target.AllLanes(), target.Lanes
	t.steps = slices.Grow(t.steps[:0], len(p.Ops))[:len(p.Ops)]
	for i := range p.Ops {
		op, s := &p.Ops[i], &t.steps[i]
		s.dst, s.flag, s.a, s.b, s.c, s.cond, s.lanes = op.Dst, op.Flag, op.Src[0], op.Src[1], op.Src[2], op.Cond, op.Lanes
		if s.imm, s.keeps = op.Imm, t.allLanes; micro.IsVectorTemp(op.Dst) {
			s.keeps = 0
		}
		s.handler = cmp.Or(t.bind(s, op, i), t.handlers.leave)
	}
}

// bind finishes a step, and gives its handler if there is one.
func (t *Thread) bind(s *step, op *micro.Op, index int) uintptr {
	switch h := &t.handlers; op.Kind {
	case micro.VectorALU:
		if op.Fn.Shape == lane.Copies && op.Fn.ValueWidth == 32 {
			return h.move
		}
		return h.kernels[rowOf(op.Fn)][t.backend]
	case micro.ScalarALU:
		return h.kernels[rowOf(op.Fn)][scalarColumn]
	case micro.Broadcast:
		return h.broadcast
	case micro.Shuffle:
		if s.shuffle = t.shuffleFor(op.Perm); s.shuffle != nil {
			return h.shuffle
		}
	case micro.ReadLane:
		return h.readLane
	case micro.Require:
		return h.require
	case micro.Load, micro.Store:
		return t.bindLDS(s, op)
	case micro.Jump, micro.JumpIfZero, micro.JumpIfNotZero:
		return t.bindJump(s, op, index)
	}
	return 0
}

func (t *Thread) bindJump(s *step, op *micro.Op, index int) uintptr {
	s.retires, s.imm = op.Retires, (op.Imm-int64(index))*stepBytes
	switch op.Kind {
	case micro.JumpIfZero:
		return t.handlers.jumpIfZero[op.Words-1]
	case micro.JumpIfNotZero:
		return t.handlers.jumpIfNotZero[op.Words-1]
	}
	return t.handlers.jump
}

func (t *Thread) bindLDS(s *step, op *micro.Op) uintptr {
	switch s.cond = op.Access.Base; {
	case op.Access.Space != isa.Local || op.Access.Bytes != 4 || op.Access.Scalar:
		return 0
	case op.Kind == micro.Store:
		return t.handlers.storeLDS
	case op.Dst == op.Src[0]:
		return 0 // it could not start over if a lane failed
	}
	return t.handlers.loadLDS
}

// Run goes on from the op at pc, and stops at the first that it leaves to the
// caller. That may be a jump that would take retired past the limit. Assembly is
// never preempted, so the limit should be near.
func (t *Thread) Run(pc, retired, limit int, lds *OpenLDS) (nextPC, nowRetired int) {
	t.retired, t.limit, t.lds = retired, limit, lds
	return pc + enter(t, &t.steps[pc])/stepBytes, t.retired
}

// RunTo is Run that also stops before the op at end. There must be no jump on the way.
func (t *Thread) RunTo(pc, end int, lds *OpenLDS) (nextPC int) {
	handler := t.steps[end].handler
	t.steps[end].handler, t.lds = t.handlers.leave, lds
	pc += enter(t, &t.steps[pc]) / stepBytes
	t.steps[end].handler = handler
	return pc
}
