package sim

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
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
	// scratch is that of the running wave. It has the lanes' first dwords, then
	// their second ones, and grows as it is used.
	scratch *region

	onUndefinedStore func(lane int) error
	// changes counts what a waiting loop could be waiting for: stores, and loads
	// from memory that other workers share.
	changes  int
	isShared bool

	offsets kernel.Offsets
	cell    cell
	defined [4]exec.Vec // no undefined bits
}

// scratchRow is the distance between a lane's dwords.
const scratchRow = 4 * isa.MaxLanes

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

// locate finds the region of an access, with each lane's place in m.offsets. It
// gives nil if the lanes have to be taken one by one.
func (m *memory) locate(a *exec.Access) *region {
	first := bits.TrailingZeros64(a.Lanes) & 63
	r, offset := m.regionAt(a.Address(first))
	if r == m.scratch {
		return m.locateScratch(a, first, offset)
	}
	last := int64(len(r.data) - a.Bytes)
	if offset < 0 || offset > last {
		return nil
	}
	// The first lane is in bounds, and another is if its Lo is near enough. In
	// LDS that sum wraps; elsewhere it must not.
	origin, start := int64(a.Lo[first])-offset, int64(0)
	if a.Space != isa.Local {
		start = max(-origin, 0)
		origin += start
		last = min(last-start, math.MaxUint32-origin)
	}
	if !m.offsets.Set(m.backend, a.Lanes, a.Lo, a.Hi, uint32(origin), uint32(last)) {
		return nil
	}
	m.offsets.Place(int(start), a.Bytes)
	return r
}

// locateScratch serves the usual case, in which all lanes have the same dword.
func (m *memory) locateScratch(a *exec.Access, first int, address int64) *region {
	if a.Bytes != 4 || address%4 != 0 || !m.reachScratch(address+4) || !m.offsets.Set(m.backend, a.Lanes, a.Lo, a.Hi, a.Lo[first], 0) {
		return nil
	}
	m.offsets.PlaceInRow(int(address) / 4 * scratchRow)
	return m.scratch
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
	r := m.locate(a)
	if r == nil {
		return m.eachLane(a, false, func(n int, c *cell) { c.load(a, n) })
	}
	m.offsets.Gather(a.Data, r.data)
	if !r.allDefined {
		m.offsets.Gather(a.Undef, r.undef)
		for word := range a.Words() {
			a.HasUndef = a.HasUndef || kernel.Differing(m.backend, &a.Undef[word], &m.defined[0])&a.Lanes != 0
		}
	}
	return nil
}

// Store implements exec.Memory.
func (m *memory) Store(a *exec.Access) error {
	if a.Lanes == 0 {
		return nil
	}
	m.changes++
	r := m.locate(a)
	switch {
	case r == nil || r.isReadOnly() || r.isGlobal && a.HasUndef:
		return m.eachLane(a, true, func(n int, c *cell) { c.store(a.Bytes, func(word int) lane.Word { return a.Word(word, n) }) })
	case a.HasUndef:
		r.allDefined = false
		m.offsets.Scatter(r.undef, a.Undef)
	case !r.allDefined:
		m.offsets.Scatter(r.undef, &m.defined)
	}
	r.beforeStore()
	m.offsets.Scatter(r.data, a.Data)
	return nil
}

// Update implements exec.Memory.
func (m *memory) Update(a *exec.Access, next func(n int, old lane.Word) lane.Word) error {
	m.changes++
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
