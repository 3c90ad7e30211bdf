package sim

import (
	"math/bits"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/isa"
)

// A deferredStore is a store of defined dwords to global memory that a Sparse has
// not carried out yet. Most never need to be: nothing loads them, and the other
// side of a comparison has made the same ones.
type deferredStore struct {
	lo, hi, data exec.Vec
	base, lanes  uint64
}

const maxDeferred = 16

// postpone reports false for a store that cannot wait.
func (m *Sparse) postpone(a *exec.Access) bool {
	if a.Bytes != 4 || a.HasUndef || len(m.deferred) == maxDeferred || !isSurelyGlobal(a) {
		return false
	}
	if m.deferred == nil {
		m.deferred = make([]deferredStore, 0, maxDeferred)
	}
	if a.Lanes != 0 {
		m.deferred = m.deferred[:len(m.deferred)+1]
		s := &m.deferred[len(m.deferred)-1]
		s.lo, s.hi, s.data = *a.Lo, *a.Hi, a.Data[0]
		s.base, s.lanes = a.Base, a.Lanes
	}
	return true
}

// isSurelyGlobal looks at no single lane. The low words can carry only into the next high word.
func isSurelyGlobal(a *exec.Access) bool {
	if a.Space != isa.Flat {
		return a.Space == isa.Global
	}
	high := a.Hi[bits.TrailingZeros64(a.Lanes)&63]
	start := a.Base + uint64(high)<<32
	return exec.SpaceOf(start) == isa.Global && exec.SpaceOf(start+1<<32) == isa.Global && kernel.AllEqual(kernel.Fastest(), a.Hi, high, a.Lanes)
}

// settle carries out the deferred stores.
func (m *Sparse) settle() {
	for i := range m.deferred {
		s := &m.deferred[i]
		m.staged[0] = s.data
		m.store(&exec.Access{Space: isa.Global, Bytes: 4, Lanes: s.lanes, Base: s.base, Lo: &s.lo, Hi: &s.hi, Data: &m.staged})
	}
	m.deferred = m.deferred[:0]
}

// HasSameStoresAs reports whether the two memories surely got the same defined
// stores to global memory, and at least one. It needs no look at single lanes.
func (m *Sparse) HasSameStoresAs(other *Sparse) bool {
	if len(m.deferred) == 0 || len(m.deferred) != len(other.deferred) || len(m.written)+len(other.written) > 0 {
		return false
	}
	backend := kernel.Fastest()
	for i := range m.deferred {
		a, b := &m.deferred[i], &other.deferred[i]
		differing := kernel.Differing(backend, &a.lo, &b.lo) | kernel.Differing(backend, &a.hi, &b.hi) | kernel.Differing(backend, &a.data, &b.data)
		if a.base != b.base || a.lanes != b.lanes || differing&a.lanes != 0 {
			return false
		}
	}
	return true
}
