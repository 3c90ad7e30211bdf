package exec

import (
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// runFast runs up to budget ops, and returns what is left of the budget. It
// stops before any op that needs execute.
//
// Kernels write every lane. That is harmless when the lanes outside EXEC are
// undefined anyway, as in nearly all SSA code, or when there are none.
// Otherwise the result goes to a spare register and is merged from there.
func (w *Wave) runFast(budget, limit int) int {
	steps, undef, pc := w.steps, w.undefLanes, w.pc
	for ; budget > 0; budget-- {
		s := &steps[pc]
		pc++
		switch s.path {
		case pathPlain:
			lanes, old := w.lanes(s.lanes), undef[s.dst]
			undef[s.dst] = old&^lanes | (undef[s.src[0]]|undef[s.src[1]]|undef[s.src[2]])&lanes
			if w.allLanes&^(lanes|old) == 0 || s.isTemp {
				s.call.Run(s.result, 0)
			} else {
				s.call.Run(w.pair(w.spare), 0)
				kernel.Merge(w.backend, &s.result[0], &w.vectors[w.spare], lanes)
			}
			continue
		case pathVector:
			w.fastVector(s)
			continue
		case pathShuffle:
			w.fastShuffle(s)
			continue
		case pathBroadcast:
			w.fastBroadcast(s)
			continue
		case pathScalar:
			if w.fastScalar(s) {
				continue
			}
		case pathRequire:
			if w.Mask(s.cond).Undef == 0 {
				continue
			}
		case pathJump:
			if next, ok := w.fastJump(s.op, pc, limit); ok {
				pc = next
				continue
			}
		}
		pc--
		break
	}
	w.pc = pc
	return budget
}

// target is where a kernel may write all lanes of s's result.
func (w *Wave) target(s *step, lanes, oldUndef uint64) *kernel.Pair {
	if w.allLanes&^(lanes|oldUndef) == 0 || s.isTemp {
		return s.result
	}
	return w.pair(w.spare)
}

// commit finishes writing one word of a result that is now in written.
func (w *Wave) commit(s *step, written *kernel.Pair, word int, lanes, undef uint64) {
	if written != s.result {
		kernel.Merge(w.backend, &s.result[word&1], &written[word&1], lanes)
	}
	old := &w.undefLanes[s.dst+micro.Reg(word)]
	*old = *old&^lanes | undef&lanes
}

func (w *Wave) fastVector(s *step) {
	lanes, cond, u := w.lanes(s.lanes), w.scalarPair(s.cond), w.undefLanes
	lo, hi := u[s.src[0]], u[s.srcHi[0]]
	switch s.shape {
	case mixesAll:
		lo |= hi | u[s.src[1]] | u[s.srcHi[1]] | u[s.src[2]] | u[s.srcHi[2]] | cond.Undef
		hi = lo
	case selectsFirst, selectsSecond:
		first := cond.Val
		if s.shape == selectsSecond {
			first = ^first
		}
		lo, hi = lo&first|u[s.src[1]]&^first|cond.Undef, hi&first|u[s.srcHi[1]]&^first|cond.Undef
	}

	var flags uint64
	switch s.words {
	case 0:
		flags = s.call.Run(s.result, cond.Val)
	case 1:
		written := w.target(s, lanes, u[s.dst])
		flags = s.call.Run(written, cond.Val)
		w.commit(s, written, 0, lanes, lo)
	default:
		written := w.target(s, lanes, u[s.dst]&u[s.dst+1])
		flags = s.call.Run(written, cond.Val)
		w.commit(s, written, 0, lanes, lo)
		w.commit(s, written, 1, lanes, hi)
	}
	if s.hasFlag {
		w.SetMask(s.flag, lane.Word{Val: flags & lanes, Undef: lo & lanes})
	}
}

func (w *Wave) fastShuffle(s *step) {
	lanes, readable := w.lanes(s.lanes), w.lanes(s.cond)
	take, undef := s.op.Perm.Fed, uint64(0)
	if readable != ^uint64(0) {
		take = s.shuffle.Mask(readable)
	}
	take &= lanes & uint64(s.op.Imm)
	if sourceUndef := w.undefLanes[s.src[0]] & readable; sourceUndef != 0 {
		undef = s.shuffle.Mask(sourceUndef) & take
	}
	undef |= w.undefLanes[s.src[1]] &^ take
	written := w.target(s, lanes, w.undefLanes[s.dst])
	s.shuffle.Run(&written[0], &w.vectors[s.src[0]], &w.vectors[s.src[1]], take)
	w.commit(s, written, 0, lanes, undef)
	w.SetMask(s.flag, lane.Word{Val: take})
}

func (w *Wave) fastBroadcast(s *step) {
	lanes, source := w.lanes(s.lanes), w.scalars[s.src[0]]
	written := w.target(s, lanes, w.undefLanes[s.dst])
	kernel.Splat(w.backend, &written[0], source.value)
	w.commit(s, written, 0, lanes, -uint64(min(source.undef, 1)))
}

// fastScalar does nothing, and reports that, if an operand has an undefined bit.
func (w *Wave) fastScalar(s *step) (ok bool) {
	a, b, c, cond := w.scalarPair(s.src[0]), w.scalarPair(s.src[1]), w.scalarPair(s.src[2]), w.scalars[s.cond]
	if a.Undef&s.widths[0]|b.Undef&s.widths[1]|c.Undef&s.widths[2]|uint64(cond.undef)&s.widths[lane.M] != 0 {
		return false
	}
	value, flag := s.scalar(a.Val&s.widths[0], b.Val&s.widths[1], c.Val&s.widths[2], uint64(cond.value&1))
	if s.words != 0 {
		w.SetScalar(s.dst, int(s.words), lane.Word{Val: value})
	}
	if s.hasFlag {
		w.scalars[s.flag] = cell{value: uint32(flag)}
	}
	return true
}

// fastJump leaves undefined conditions and the step limit to execute.
func (w *Wave) fastJump(op *micro.Op, pc, limit int) (next int, ok bool) {
	if op.Kind != micro.Jump {
		tested := w.Scalar(op.Cond, int(op.Words))
		if tested.Undef != 0 || (tested.Val == 0) != (op.Kind == micro.JumpIfZero) {
			return pc, tested.Undef == 0
		}
	}
	retired := w.retired + int(op.Retires)
	if retired > limit {
		return pc, false
	}
	w.retired = retired
	return int(op.Imm), true
}
