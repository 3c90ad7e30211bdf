package exec

import (
	"cmp"

	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
)

// runFast runs ops until one needs execute or, if once is set, just one. It
// gives the stop of an access to memory that fails.
//
// Kernels write every lane. That is harmless when the lanes outside EXEC are
// undefined anyway, as in nearly all SSA code, or when there are none.
// Otherwise the result goes to a spare register and is merged from there.
func (w *Wave) runFast(once bool, limit int) (ranOnce bool, stop *Stop) {
	s := &w.steps[w.pc]
	for {
		next := s.next
		switch s.path {
		case pathPlain:
			lanes, old := s.lanes.value()&w.allLanes, s.undef[0]
			s.undef[0] = old&^lanes | (*s.srcUndef[0]|*s.srcUndef[1]|*s.srcUndef[2])&lanes
			if w.allLanes&^(lanes|old) == 0 || s.isTemp {
				s.call.Run(s.result, 0)
			} else {
				w.runAndMerge(s, lanes, 0)
			}
		case pathWords:
			w.fastWords(s)
		case pathVector:
			w.fastVector(s)
		case pathShuffle:
			w.fastShuffle(s)
		case pathBroadcast:
			w.fastBroadcast(s)
		case pathNarrowScalar:
			a, b, c, cond := &s.src[0][0], &s.src[1][0], &s.src[2][0], &s.cond[0]
			if a.undef|b.undef|c.undef|cond.undef&1 != 0 {
				next = nil
				break
			}
			s.deliver(s.scalar(uint64(a.value), uint64(b.value), uint64(c.value), uint64(cond.value&1)))
		case pathScalar:
			next = s.fastScalar()
		case pathRequire:
			if s.cond.undef()&w.allLanes != 0 {
				next = nil
			}
		case pathJump:
			next = w.fastJump(s, limit)
		case pathMemory, pathLDS:
			if s.path == pathLDS && w.fastLDS(s) {
				break
			}
			w.pc = int(s.index)
			if stop := w.accessMemory(s.op); stop != nil {
				return false, stop
			}
		default:
			next = nil
		}
		if next == nil || once {
			w.pc = int(cmp.Or(next, s).index)
			return next != nil, nil
		}
		s = next
	}
}

// runAndMerge computes a result of one word, of which only some lanes are wanted.
func (w *Wave) runAndMerge(s *step, lanes, cond uint64) (flags uint64) {
	flags = s.call.Run(w.pair(w.spare), cond)
	kernel.Merge(w.backend, &s.result[0], &w.vectors[w.spare], lanes)
	return flags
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
	s.undef[word&1] = s.undef[word&1]&^lanes | undef&lanes
	if written != s.result {
		kernel.Merge(w.backend, &s.result[word&1], &written[word&1], lanes)
	}
}

func (s *step) setMask(value, undef uint64) {
	*s.flag[0], *s.flag[1] = cell{uint32(value), uint32(undef)}, cell{uint32(value >> 32), uint32(undef >> 32)}
}

func (w *Wave) fastWords(s *step) {
	lanes, old := s.lanes.value()&w.allLanes, s.undef[0]
	undef := (*s.srcUndef[0] | *s.srcUndef[1] | *s.srcUndef[2] | s.cond.undef()) & lanes
	s.undef[0] = old&^lanes | undef
	if w.allLanes&^(lanes|old) == 0 || s.isTemp {
		s.setMask(s.call.Run(s.result, s.cond.value())&lanes, undef)
	} else {
		s.setMask(w.runAndMerge(s, lanes, s.cond.value())&lanes, undef)
	}
}

func (w *Wave) fastVector(s *step) {
	lanes, cond, condUndef := s.lanes.value()&w.allLanes, s.cond.value(), s.cond.undef()
	lo, hi := *s.srcUndef[0], *s.srcHiUndef[0]
	switch s.shape {
	case mixesAll:
		lo |= hi | *s.srcUndef[1] | *s.srcHiUndef[1] | *s.srcUndef[2] | *s.srcHiUndef[2] | condUndef
		hi = lo
	case carriesUp:
		lo |= *s.srcUndef[1] | *s.srcUndef[2]
		hi |= lo | *s.srcHiUndef[1] | *s.srcHiUndef[2]
	case selectsFirst, selectsSecond:
		first := cond
		if s.shape == selectsSecond {
			first = ^first
		}
		lo, hi = lo&first|*s.srcUndef[1]&^first|condUndef, hi&first|*s.srcHiUndef[1]&^first|condUndef
	}

	var flags uint64
	switch s.words {
	case 0:
		flags = s.call.Run(s.result, cond)
	case 1:
		written := w.target(s, lanes, s.undef[0])
		flags = s.call.Run(written, cond)
		w.commit(s, written, 0, lanes, lo)
	default:
		written := w.target(s, lanes, s.undef[0]&s.undef[1])
		flags = s.call.Run(written, cond)
		w.commit(s, written, 0, lanes, lo)
		w.commit(s, written, 1, lanes, hi)
	}
	s.setMask(flags&lanes, hi&lanes)
}

func (w *Wave) fastShuffle(s *step) {
	lanes, readable, sources := s.lanes.value()&w.allLanes, s.cond.value()&w.allLanes, &s.op.Src
	take, undef := s.op.Perm.Fed, uint64(0)
	if readable != ^uint64(0) {
		take = s.shuffle.Mask(readable)
	}
	take &= lanes & uint64(s.op.Imm)
	if sourceUndef := w.undefLanes[sources[0]] & readable; sourceUndef != 0 {
		undef = s.shuffle.Mask(sourceUndef) & take
	}
	undef |= w.undefLanes[sources[1]] &^ take
	written := w.target(s, lanes, s.undef[0])
	s.shuffle.Run(&written[0], &w.vectors[sources[0]], &w.vectors[sources[1]], take)
	w.commit(s, written, 0, lanes, undef)
	s.setMask(take, 0)
}

func (w *Wave) fastBroadcast(s *step) {
	lanes, source := s.lanes.value()&w.allLanes, &s.src[0][0]
	written := w.target(s, lanes, s.undef[0])
	kernel.Splat(w.backend, &written[0], source.value)
	w.commit(s, written, 0, lanes, -uint64(min(source.undef, 1)))
}

// fastLDS reports false if Memory has to see the access.
func (w *Wave) fastLDS(s *step) (ok bool) {
	lanes, base := s.lanes.value()&w.allLanes, &s.src[0][0]
	if w.LDS == nil || w.LDS.Data == nil || *s.srcUndef[0]&lanes != 0 || base.undef != 0 {
		return false
	}
	origin := -(base.value + uint32(s.op.Imm))
	if s.op.Kind == micro.Store {
		w.LDS.Stores++
		return s.undef[0]&lanes == 0 && kernel.Scatter(w.backend, w.LDS.Data, s.result[:], 4, s.address, origin, lanes)
	}
	s.undef[0] &^= lanes
	return kernel.Gather(w.backend, &s.result[0], w.LDS.Data, 4, s.address, origin, lanes)
}

// fastScalar gives the next step. If an operand has an undefined bit, it does
// nothing and gives nil.
func (s *step) fastScalar() *step {
	a, b, c := s.widths[0], s.widths[1], s.widths[2]
	if s.src[0].undef()&a|s.src[1].undef()&b|s.src[2].undef()&c|uint64(s.cond[0].undef&1) != 0 {
		return nil
	}
	s.deliver(s.scalar(s.src[0].value()&a, s.src[1].value()&b, s.src[2].value()&c, uint64(s.cond[0].value&1)))
	return s.next
}

func (s *step) deliver(value, flag uint64) {
	*s.dst[0], *s.dst[1], *s.flag[0] = cell{value: uint32(value)}, cell{value: uint32(value >> 32)}, cell{value: uint32(flag)}
}

// fastJump leaves undefined conditions and the step limit to execute.
func (w *Wave) fastJump(s *step, limit int) (next *step) {
	op := s.op
	if op.Kind != micro.Jump {
		tested := s.cond[0]
		if op.Words == 2 {
			tested = cell{tested.value | s.cond[1].value, tested.undef | s.cond[1].undef}
		}
		if tested.undef != 0 {
			return nil
		}
		if (tested.value == 0) != (op.Kind == micro.JumpIfZero) {
			return s.next
		}
	}
	retired := w.retired + int(op.Retires)
	if retired > limit {
		return nil
	}
	w.retired = retired
	return &w.steps[op.Imm]
}
