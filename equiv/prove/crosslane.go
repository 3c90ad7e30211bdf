package prove

import (
	"slices"

	"github.com/gcnsim/gcnsim/exec/micro"
)

func (m *machine) shuffle(op *micro.Op) {
	active, guards, readable := m.laneBits(op.Lanes), m.guards(op.Lanes), m.laneBits(op.Cond)
	values, took := make([]word, m.lanes), make([]word, m.lanes)
	for n, guard := range guards {
		values[n] = m.lane(op.Src[1], 1, n, guard)
		if source := int(op.Perm.Source[n]); uint64(op.Imm)&op.Perm.Fed>>n&1 != 0 && source < m.lanes {
			takes := m.Given(readable[source], guard)
			values[n] = m.choose(takes, m.lane(op.Src[0], 1, source, m.And(guard, takes)), values[n])
			took[n].val = m.And(active[n], takes)
		}
	}
	m.setVector(op.Dst, guards, values)
	m.setMask(op.Flag, took)
}

func (m *machine) readLane(op *micro.Op) {
	candidates := m.everyLane(op.Src[0])
	for n, readable := range m.laneBits(op.Lanes) {
		candidates[n].undef = m.Select(readable, candidates[n].undef, m.Const(32, ones))
	}
	m.setScalar(op.Dst, m.pick(candidates, m.scalar(op.Src[1], 1)))
}

func (m *machine) gather(op *micro.Op) {
	candidates, guards, values := m.everyLane(op.Src[0]), m.guards(op.Lanes), make([]word, m.lanes)
	for n, guard := range guards {
		values[n] = m.given(m.pick(candidates, m.lane(op.Src[1], 1, n, guard)), guard)
	}
	m.setVector(op.Dst, guards, values)
}

func (m *machine) everyLane(r micro.Reg) []word {
	words := make([]word, m.lanes)
	for n := range words {
		words[n] = m.lane(r, 1, n, m.path)
	}
	return words
}

// pick is the word of the lane that the low bits of the selector name.
func (m *machine) pick(lanes []word, selector word) word {
	lanes = slices.Clone(lanes)
	for i := 0; len(lanes) > 1; i, lanes = i+1, lanes[:len(lanes)/2] {
		isOdd := m.Bit(selector.val, i)
		for n := range len(lanes) / 2 {
			lanes[n] = m.choose(isOdd, lanes[2*n+1], lanes[2*n])
		}
	}
	return m.choose(m.hasAny(selector.undef, uint64(m.lanes-1)), m.undefined(), lanes[0])
}
