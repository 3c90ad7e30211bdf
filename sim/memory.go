package sim

import (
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
	global  []*globalRegion // by rising address
	atomics *sync.Mutex     // orders the workers' atomics on global memory
	lds     tracked
	// scratch is that of the running wave. It has the lanes' first dwords, then
	// their second ones, and grows as it is used.
	scratch    *tracked
	stackBytes int

	onUndefinedStore func(lane int) error
	// changes counts what a waiting loop could be waiting for: stores, and loads
	// from memory that other workers share.
	changes  int
	isShared bool

	offsets kernel.Offsets
	defined [4]exec.Vec // no undefined bits
}

// scratchRow is the distance between a lane's dwords.
const scratchRow = 4 * isa.MaxLanes

// A window is the region that an address lies in.
type window struct {
	start   uint64
	data    []byte
	global  *globalRegion
	tracked *tracked
}

func (m *memory) window(space isa.Space, address uint64) window {
	if space == isa.Local {
		return window{data: m.lds.data, tracked: &m.lds}
	}
	if space == isa.Private {
		return window{tracked: m.scratch}
	}
	// An address a little before a region counts as a miss of that region.
	const margin = 1 << 31
	low, high := 0, len(m.global)
	for high-low > 1 {
		if middle := (low + high) / 2; m.global[middle].address <= address+margin || m.global[middle].address <= address {
			low = middle
		} else {
			high = middle
		}
	}
	r := m.global[low]
	return window{start: r.address, data: r.data, global: r}
}

// locate finds the region of an access, with each lane's place in m.offsets. It
// reports false if the lanes have to be taken one by one.
func (m *memory) locate(a *exec.Access) (w window, ok bool) {
	first := bits.TrailingZeros64(a.Lanes) & 63
	space, address := a.Address(first)
	if space == isa.Private {
		return m.locateScratch(a, address)
	}
	w = m.window(space, address)
	last, offset := int64(len(w.data)-a.Bytes), int64(address-w.start)
	if offset < 0 || offset > last {
		return w, false
	}
	// The first lane is in bounds, and another is if its Lo is near enough. In
	// LDS that sum wraps; elsewhere it must not.
	origin := int64(a.Lo[first]) - offset
	if a.Space != isa.Local {
		skipped := max(-origin, 0)
		w.start, w.data, origin = w.start+uint64(skipped), w.data[skipped:], origin+skipped
		if last = min(last-skipped, math.MaxUint32-origin); skipped > 0 && w.tracked != nil {
			return w, false
		}
	}
	return w, m.offsets.Set(m.backend, a.Lanes, a.Lo, a.Hi, uint32(origin), uint32(last), a.Bytes)
}

// locateScratch serves the usual case, in which all lanes have the same address.
func (m *memory) locateScratch(a *exec.Access, address uint64) (w window, ok bool) {
	first := bits.TrailingZeros64(a.Lanes) & 63
	if a.Bytes != 4 || address%4 != 0 || !m.reachScratch(address, a.Bytes) || !m.offsets.Set(m.backend, a.Lanes, a.Lo, a.Hi, a.Lo[first], 0, 0) {
		return w, false
	}
	m.offsets.SetRow(int(address) / 4 * scratchRow)
	return window{data: m.scratch.data, tracked: m.scratch}, true
}

func (m *memory) reachScratch(address uint64, size int) bool {
	end := int(address) + size
	if end > m.stackBytes {
		return false
	}
	if needed := (end + 3) / 4 * scratchRow; needed > len(m.scratch.data) {
		m.scratch.grow(needed)
	}
	return true
}

// Load implements exec.Memory.
func (m *memory) Load(a *exec.Access) error {
	if a.Lanes == 0 {
		return nil
	}
	w, ok := m.locate(a)
	if m.isShared && (!ok || w.global != nil) {
		m.changes++
	}
	if !ok {
		return m.eachLane(a, false, func(n int, c *cell) { c.load(a, n) })
	}
	m.offsets.Gather(a.Data, w.data)
	if w.tracked != nil && !w.tracked.allDefined {
		m.offsets.Gather(a.Undef, w.tracked.undef)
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
	w, ok := m.locate(a)
	switch {
	case !ok || w.global != nil && (w.global.buffer == nil || a.HasUndef):
		return m.eachLane(a, true, func(n int, c *cell) { c.store(a.Bytes, func(word int) lane.Word { return a.Word(word, n) }) })
	case w.global != nil:
		w.global.beforeStore()
	case a.HasUndef:
		w.tracked.allDefined = false
		m.offsets.Scatter(w.tracked.undef, a.Undef)
	case !w.tracked.allDefined:
		m.offsets.Scatter(w.tracked.undef, &m.defined)
	}
	m.offsets.Scatter(w.data, a.Data)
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
	var c cell
	for n := range a.EachLane {
		space, address := a.Address(n)
		w := m.window(space, address)
		c = cell{window: w, offset: int(address - w.start), lane: -1}
		a.Blame = n
		switch {
		case space == isa.Private && m.reachScratch(address, a.Bytes):
			c.data, c.lane = m.scratch.data, n
		case c.offset < 0 || c.offset > len(w.data)-a.Bytes:
			return m.outOfBounds(space, address, a.Bytes)
		case w.global != nil && writes && w.global.buffer == nil:
			return fmt.Errorf("a store to %s, which is read-only", w.global.name)
		case w.global != nil && writes:
			w.global.beforeStore()
		}
		if visit(n, &c); c.lostUndefined {
			if err := m.onUndefinedStore(n); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *memory) outOfBounds(space isa.Space, address uint64, size int) error {
	w := m.window(space, address)
	name, limit, offset := "LDS", len(w.data), int64(int32(address))
	switch {
	case space == isa.Private:
		name, limit = "the stack", m.stackBytes
	case space == isa.Global && address-w.start+1<<31 > PacketAddress:
		return fmt.Errorf("%w: %d bytes at address %#x, which is in no buffer", ErrOutOfBounds, size, address)
	case space == isa.Global:
		name, offset = w.global.name, int64(address-w.start)
	}
	return fmt.Errorf("%w: %d bytes at offset %d of %s, which has %d", ErrOutOfBounds, size, offset, name, limit)
}

// A cell is the bytes that one lane accesses.
type cell struct {
	window
	offset int
	lane   int // in scratch; -1 elsewhere

	lostUndefined bool // undefined bits went to global memory, which does not record them
}

func (c *cell) index(i int) int {
	if i += c.offset; c.lane >= 0 {
		return i/4*scratchRow + 4*c.lane + i%4
	}
	return i
}

func (c *cell) word(word, size int) (x lane.Word) {
	for i := range size {
		at := c.index(4*word + i)
		if x.Val |= uint64(c.data[at]) << (8 * i); c.tracked != nil {
			x.Undef |= uint64(c.tracked.undef[at]) << (8 * i)
		}
	}
	return x
}

func (c *cell) load(a *exec.Access, n int) {
	for word := range a.Words() {
		x := c.word(word, min(a.Bytes, 4))
		if a.Data[word][n] = uint32(x.Val); x.Undef != 0 {
			a.MarkUndefined(word, n, uint32(x.Undef))
		}
	}
}

func (c *cell) store(size int, wordOf func(word int) lane.Word) {
	var x lane.Word
	for i := range size {
		if i%4 == 0 {
			x = wordOf(i / 4)
		}
		at, undef := c.index(i), byte(x.Undef>>(8*(i%4)))
		if c.data[at] = byte(x.Val >> (8 * (i % 4))); c.tracked == nil {
			c.lostUndefined = c.lostUndefined || undef != 0
			continue
		}
		c.tracked.undef[at], c.tracked.allDefined = undef, c.tracked.allDefined && undef == 0
	}
}
