package prove

import (
	"slices"

	"github.com/gcnsim/gcnsim/equiv/prove/term"
	"github.com/gcnsim/gcnsim/exec/micro"
)

// scalar reads up to two scalar words, as they are on the current path.
func (m *machine) scalar(r micro.Reg, words int) word {
	switch words {
	case 0:
		return word{}
	case 1:
		return m.given(m.scalars[r], m.path)
	}
	return m.join(m.scalar(r+1, 1), m.scalar(r, 1))
}

func (m *machine) mask(r micro.Reg) word { return m.scalar(r, m.lanes/32) }

func (m *machine) bitsOf(t term.Term) []term.Term {
	bits := make([]term.Term, m.Width(t))
	for n := range bits {
		bits[n] = m.Given(m.Bit(t, n), m.path)
	}
	return bits
}

// laneBits reads a lane mask that lowering knows to be defined. A cut point may
// have put a less defined one in its place, so that is not taken on trust.
func (m *machine) laneBits(r micro.Reg) []term.Term {
	mask := m.mask(r)
	m.stickIf(m.path, m.NonZero(mask.undef))
	return m.bitsOf(mask.val)
}

// guards say, for each lane, when the current op runs in it.
func (m *machine) guards(lanes micro.Reg) []term.Term {
	guards := m.laneBits(lanes)
	for n := range guards {
		guards[n] = m.And(m.path, guards[n])
	}
	return guards
}

// lane reads up to two vector words in lane n, as they are where the guard is set.
func (m *machine) lane(r micro.Reg, words, n int, guard term.Term) word {
	switch {
	case words == 0:
		return word{}
	case words == 2:
		return m.join(m.lane(r+1, 1, n, guard), m.lane(r, 1, n, guard))
	case m.vectors[r] == nil:
		return m.undefined()
	}
	return m.given(m.vectors[r][n], guard)
}

// setScalar writes one or two scalar words.
func (m *machine) setScalar(r micro.Reg, x word) {
	for i := range micro.Reg(m.Width(x.val) / 32) {
		made := product{[]term.Term{m.path}, []word{m.part(x, int(i))}}
		if m.onProduct != nil && !micro.IsScalarTemp(r+i) {
			m.onProduct(made)
		}
		m.scalars[r+i] = m.choose(m.path, made.words[0], m.scalars[r+i])
	}
}

func (m *machine) setMask(r micro.Reg, bits []word) {
	values, undefs := make([]term.Term, len(bits)), make([]term.Term, len(bits))
	for n, bit := range bits {
		values[n], undefs[n] = bit.val, bit.undef
	}
	m.setScalar(r, word{m.Gather(values), m.Gather(undefs)})
}

// setVector writes one vector word, in each lane where its guard is set.
func (m *machine) setVector(r micro.Reg, guards []term.Term, words []word) {
	if m.onProduct != nil && !micro.IsVectorTemp(r) {
		m.onProduct(product{guards, words})
	}
	if m.vectors[r] == nil {
		m.vectors[r] = slices.Repeat([]word{m.undefined()}, m.lanes)
	}
	for n, guard := range guards {
		if guard != term.False {
			m.vectors[r][n] = m.choose(guard, words[n], m.vectors[r][n])
		}
	}
}
