package sim

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"sync"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// MaxStackBytes is the most private memory that a lane can have.
const MaxStackBytes = 128 << 10

// ErrOutOfBounds is the fault of an access to memory that does not exist.
var ErrOutOfBounds = errors.New("out of bounds")

// errUndefinedStore interrupts the fast engine, whose knowledge of undefined
// values is too coarse for it to say what such a store writes.
var errUndefinedStore = errors.New("a store of an undefined value to global memory")

// A memory is what one worker's waves see. It checks every access.
type memory struct {
	backend kernel.Backend
	global  []*region
	atomics *sync.Mutex // orders the workers' atomics on global memory
	lds     region
	openLDS exec.OpenLDS
	// scratch is that of the running wave. It has the lanes' first dwords, then
	// their second ones, and grows as it is used.
	scratch *region

	onUndefinedStore func(lane int) error
	// changes counts stores, and loads from memory that other workers share.
	changes  int
	isShared bool

	window window
	cell   cell
}

// scratchRow is the distance between a lane's dwords.
const scratchRow = 4 * isa.MaxLanes

// reviewLDS opens LDS to the engine if all of it is defined.
func (m *memory) reviewLDS() {
	if m.lds.review(); m.lds.allDefined {
		m.openLDS.Data = m.lds.data
	}
}

func (m *memory) resetLDS(size int) {
	m.lds.reset(size)
	m.openLDS.Data = nil
}

// events counts what a loop could be waiting for.
func (m *memory) events() int { return m.changes + m.openLDS.Stores }

// nowhere is the region of the addresses that no buffer is near.
var nowhere = globalRegion("", nil, nil)

// regionAt gives the region that an address is in or nearest to, and the offset there.
func (m *memory) regionAt(space isa.Space, address uint64) (r *region, offset int64) {
	switch space {
	case isa.Local:
		return &m.lds, int64(address)
	case isa.Private:
		return m.scratch, int64(address)
	}
	index := (address+1<<(regionShift-1))>>regionShift - 1
	if index >= uint64(len(m.global)) {
		return nowhere, int64(address)
	}
	return m.global[index], int64(address - regionAddress(int(index)))
}

// A window is the bytes of a region that an access can reach without its high
// address word changing. A lane's offset in it is its Lo minus the origin.
type window struct {
	*region
	start, end int
	origin     uint32
}

// locate sets m.window around the first lane of an access. It reports false if
// the lanes have to be taken one by one.
func (m *memory) locate(a *exec.Access) bool {
	w, first := &m.window, bits.TrailingZeros64(a.Lanes)&63
	if a.Space == isa.Local {
		w.region, w.start, w.end, w.origin = &m.lds, 0, len(m.lds.data), -uint32(a.Base)
		return true
	}
	r, offset := m.regionAt(a.Address(first))
	if offset < 0 || !a.IsNarrow && !kernel.AllEqual(m.backend, a.Hi, a.Hi[first], a.Lanes) {
		return false
	}
	if w.region = r; r == m.scratch {
		// Usually all lanes have the same address, which makes each dword a row.
		w.start = int(offset) / 4 * scratchRow
		return offset%4 == 0 && m.reachScratch(offset+int64(a.Bytes)) && kernel.AllEqual(m.backend, a.Lo, a.Lo[first], a.Lanes)
	}
	origin := int64(a.Lo[first]) - offset
	w.start, w.end, w.origin = int(max(-origin, 0)), int(min(int64(len(r.data)), 1<<32-origin)), uint32(max(origin, 0))
	return w.start < w.end
}

// gather loads from the window into dst, from the region's data or from its undefined bits.
func (m *memory) gather(a *exec.Access, dst *[4]exec.Vec, from []byte) bool {
	w, size, ok := &m.window, min(a.Bytes, 4), true
	for word := 0; word < a.Words() && ok; word++ {
		if w.region == m.scratch {
			ok = kernel.Gather(m.backend, &dst[word&3], from[w.start+word*scratchRow:], size, &exec.DwordOffsets, 0, a.Lanes)
		} else {
			ok = kernel.Gather(m.backend, &dst[word&3], from[min(w.start+4*word, w.end):w.end], size, a.Lo, w.origin, a.Lanes)
		}
	}
	return ok
}

func (m *memory) scatter(a *exec.Access, to []byte, src *[4]exec.Vec) bool {
	w := &m.window
	if w.region != m.scratch {
		return kernel.Scatter(m.backend, to[w.start:w.end], src[:], a.Bytes, a.Lo, w.origin, a.Lanes)
	}
	for word := range a.Words() {
		kernel.Scatter(m.backend, to[w.start+word*scratchRow:], src[word:], min(a.Bytes, 4), &exec.DwordOffsets, 0, a.Lanes)
	}
	return true
}

// reachScratch makes each lane's scratch that long, if it may be.
func (m *memory) reachScratch(size int64) bool {
	if size > MaxStackBytes {
		return false
	}
	if needed := int(size+3) / 4 * scratchRow; needed > len(m.scratch.data) {
		m.scratch.grow(needed)
	}
	return true
}

// loadScalar serves the usual scalar load: some dwords in a row, from global memory.
func (m *memory) loadScalar(a *exec.Access) (ok bool) {
	r, offset := m.regionAt(a.Space, a.Base)
	words := bits.Len64(a.Lanes)
	if !r.isGlobal || a.Bytes != 4 || offset < 0 || offset > int64(len(r.data)-4*words) {
		return false
	}
	for n := range words {
		a.Data[0][n&63] = binary.LittleEndian.Uint32(r.data[int(offset)+4*n:])
	}
	return true
}

// Load implements exec.Memory.
func (m *memory) Load(a *exec.Access) error {
	if m.isShared && a.Space != isa.Local && a.Space != isa.Private {
		m.changes++
	}
	if a.Lanes == 0 || a.Scalar && m.loadScalar(a) {
		return nil
	}
	if !m.locate(a) || !m.gather(a, a.Data, m.window.data) {
		return m.loadByLane(a)
	}
	if !m.window.allDefined {
		m.gather(a, a.Undef, m.window.undef)
		for word := range a.Words() {
			a.HasUndef = a.HasUndef || !kernel.AllEqual(m.backend, &a.Undef[word], 0, a.Lanes)
		}
	}
	return nil
}

func (m *memory) loadByLane(a *exec.Access) error {
	return m.eachLane(a, false, func(n int, c *cell) { c.load(a, n) })
}

// Store implements exec.Memory. Where the lanes turn out to need taking one by
// one, it does no harm that some have stored already.
func (m *memory) Store(a *exec.Access) error {
	if a.Lanes == 0 {
		return nil
	}
	m.changes++
	if a.HasUndef {
		m.openLDS.Data = nil
	}
	w := &m.window
	if !m.locate(a) || w.isReadOnly() || w.isGlobal && a.HasUndef {
		return m.storeByLane(a)
	}
	switch w.beforeStore(); {
	case !m.scatter(a, w.data, a.Data):
		return m.storeByLane(a)
	case a.HasUndef:
		w.allDefined = false
		m.scatter(a, w.undef, a.Undef)
	case !w.allDefined:
		m.scatter(a, w.undef, &allDefined)
	}
	return nil
}

var allDefined [4]exec.Vec

func (m *memory) storeByLane(a *exec.Access) error {
	return m.eachLane(a, true, func(n int, c *cell) { c.store(a.Bytes, func(word int) lane.Word { return a.Word(word, n) }) })
}

// Update implements exec.Memory.
func (m *memory) Update(a *exec.Access, next func(n int, old lane.Word) lane.Word) error {
	m.changes++
	defer func() {
		if !m.lds.allDefined {
			m.openLDS.Data = nil
		}
	}()
	if a.Space != isa.Local {
		m.atomics.Lock()
		defer m.atomics.Unlock()
	}
	return m.eachLane(a, true, func(n int, c *cell) {
		old := c.word(0, 4)
		if a.Bytes > 4 {
			high := c.word(1, 4)
			old = lane.Word{Val: old.Val | high.Val<<32, Undef: old.Undef | high.Undef<<32}
		}
		x := next(n, old)
		c.store(a.Bytes, func(word int) lane.Word { return lane.Word{Val: x.Val >> (32 * word), Undef: x.Undef >> (32 * word)} })
	})
}

// eachLane is the general way through an access.
func (m *memory) eachLane(a *exec.Access, writes bool, visit func(n int, c *cell)) error {
	c := &m.cell
	for n := range a.EachLane {
		r, offset := m.regionAt(a.Address(n))
		c.region, c.offset, c.lane, c.lostUndefined, a.Blame = r, int(offset), -1, false, n
		switch {
		case r == m.scratch && m.reachScratch(offset+int64(a.Bytes)):
			c.lane = n
		case r == m.scratch || offset < 0 || offset > int64(len(r.data)-a.Bytes):
			return m.outOfBounds(r, offset, a.Bytes)
		case writes && r.isReadOnly():
			return fmt.Errorf("a store to %s, which is read-only", r.name)
		case writes:
			r.beforeStore()
		}
		if visit(n, c); c.lostUndefined {
			if err := m.onUndefinedStore(n); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *memory) outOfBounds(r *region, offset int64, size int) error {
	name, limit := r.name, len(r.data)
	switch r {
	case nowhere:
		return fmt.Errorf("%w: %d bytes at address %#x, which is in no buffer", ErrOutOfBounds, size, uint64(offset))
	case m.scratch:
		name, limit, offset = "the stack", MaxStackBytes, int64(int32(offset))
	case &m.lds:
		name, offset = "LDS", int64(int32(offset))
	}
	return fmt.Errorf("%w: %d bytes at offset %d of %s, which has %d", ErrOutOfBounds, size, offset, name, limit)
}
