// Package sim is the machine around the waves: memory, work-groups and launches.
package sim

import (
	"math/bits"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// A Location is an aligned dword of memory. A private one has its lane in the
// high word of its address.
type Location struct {
	Space   isa.Space
	Address uint64
}

// Sparse is a memory in which every address exists, for programs whose
// pointers are made up. It stores only what was written.
type Sparse struct {
	// Initial gives the contents of a dword that was never written.
	Initial func(Location) lane.Word

	// Wave says whose private memory an access reaches, where several take turns.
	Wave int

	written []dword
	index   []int32 // open addressing; one more than a position in written
	shift   uint8   // leaves a place in index of a hash
	plain   plainAccess

	deferred []deferredStore // later than all that is written
	staged   [4]exec.Vec
}

type dword struct {
	Location
	value, undef uint32
}

// Reset forgets all stores.
func (m *Sparse) Reset() {
	if m.deferred = m.deferred[:0]; len(m.written) > 0 {
		m.written = m.written[:0]
		m.reindex(minIndexSize)
	}
}

const minIndexSize = 512

func (m *Sparse) reindex(size int) {
	m.index, m.shift = append(m.index[:0], make([]int32, size)...), uint8(bits.LeadingZeros64(uint64(size-1)))
	for i := range m.written {
		*m.slot(m.written[i].Location) = int32(i + 1)
	}
}

func (m *Sparse) slot(at Location) *int32 {
	const oddMultiplier = 0x9e3779b97f4a7c15
	last := uint64(len(m.index) - 1)
	for i := (at.Address + uint64(at.Space)) * oddMultiplier >> (m.shift & 63); ; i = (i + 1) & last {
		if position := m.index[i]; position == 0 || m.written[position-1].Location == at {
			return &m.index[i]
		}
	}
}

// Read is the dword at a location.
func (m *Sparse) Read(at Location) lane.Word {
	m.settle()
	return m.read(at)
}

func (m *Sparse) read(at Location) lane.Word {
	if len(m.written) > 0 {
		if position := *m.slot(at); position != 0 {
			return lane.Word{Val: uint64(m.written[position-1].value), Undef: uint64(m.written[position-1].undef)}
		}
	}
	return m.Initial(at)
}

// write changes the bits of a dword that are in the mask.
func (m *Sparse) write(at Location, x lane.Word, mask uint32) {
	slot := m.slot(at)
	if *slot == 0 {
		var initial lane.Word
		if mask != ^uint32(0) {
			initial = m.Initial(at)
		}
		m.written = append(m.written, dword{at, uint32(initial.Val), uint32(initial.Undef)})
		*slot = int32(len(m.written))
	}
	d := &m.written[*slot-1]
	d.value, d.undef = d.value&^mask|uint32(x.Val)&mask, d.undef&^mask|uint32(x.Undef)&mask
}

// makeRoom lets all lanes of an access write.
func (m *Sparse) makeRoom(a *exec.Access) {
	for most := len(m.written) + isa.MaxLanes*(a.Words()+1); 2*most > len(m.index); {
		m.reindex(max(minIndexSize, 2*len(m.index)))
	}
}

// Written yields the dwords that were stored to, in the order of first stores.
func (m *Sparse) Written(yield func(Location, lane.Word) bool) {
	m.settle()
	for _, d := range m.written {
		if !yield(d.Location, lane.Word{Val: uint64(d.value), Undef: uint64(d.undef)}) {
			return
		}
	}
}

// IsTwinOf reports whether both memories got the same defined stores, to
// shared memory and in the same order, and to how many dwords. That is the usual
// outcome of a comparison, and needs no look-ups.
func (m *Sparse) IsTwinOf(other *Sparse) (dwords int, ok bool) {
	m.settle()
	other.settle()
	if len(m.written) != len(other.written) {
		return 0, false
	}
	for i := range m.written {
		mine, theirs := &m.written[i], &other.written[i]
		if mine.Location != theirs.Location || mine.value != theirs.value || mine.undef|theirs.undef != 0 || mine.Space == isa.Private {
			return 0, false
		}
	}
	return len(m.written), true
}

// A span is up to four bytes, which may straddle two dwords.
type span struct {
	first Location
	shift uint64 // of its first bit within the first dword
	mask  uint64 // of its bits within the two dwords
}

func (m *Sparse) spanOf(a *exec.Access, n, word int) span {
	space, address := a.Address(n)
	if address += 4 * uint64(word); space == isa.Private {
		address |= uint64(m.Wave*isa.MaxLanes+n) << 32
	}
	shift := 8 * (address & 3)
	return span{Location{space, address &^ 3}, shift, (1<<(8*min(a.Bytes, 4)) - 1) << shift}
}

func (s span) second() Location { return Location{s.first.Space, s.first.Address + 4} }

func (m *Sparse) readSpan(s span) lane.Word {
	x := m.read(s.first)
	if s.mask>>32 != 0 {
		more := m.read(s.second())
		x = lane.Word{Val: x.Val | more.Val<<32, Undef: x.Undef | more.Undef<<32}
	}
	return lane.Word{Val: x.Val & s.mask >> s.shift, Undef: x.Undef & s.mask >> s.shift}
}

func (m *Sparse) writeSpan(s span, x lane.Word) {
	x = lane.Word{Val: x.Val << s.shift, Undef: x.Undef << s.shift}
	m.write(s.first, x, uint32(s.mask))
	if s.mask>>32 != 0 {
		m.write(s.second(), lane.Word{Val: x.Val >> 32, Undef: x.Undef >> 32}, uint32(s.mask>>32))
	}
}

// Load implements exec.Memory.
func (m *Sparse) Load(a *exec.Access) error {
	deliver := func(word, n int, x lane.Word) {
		if a.Data[word&3][n&63] = uint32(x.Val); x.Undef != 0 {
			a.MarkUndefined(word, n, uint32(x.Undef))
		}
	}
	m.settle()
	isPlain := m.plain.take(a)
	for word := range a.Words() {
		if !isPlain {
			for n := range a.EachLane {
				deliver(word, n, m.readSpan(m.spanOf(a, n, word)))
			}
			continue
		}
		for i, address := range m.plain.addresses[:m.plain.count] {
			deliver(word, int(m.plain.lanes[i]), m.read(Location{isa.Global, address + 4*uint64(word)}))
		}
	}
	return nil
}

// Store implements exec.Memory.
func (m *Sparse) Store(a *exec.Access) error {
	if !m.postpone(a) {
		m.settle()
		m.store(a)
	}
	return nil
}

func (m *Sparse) store(a *exec.Access) {
	if m.makeRoom(a); a.Bytes == 4 && !a.HasUndef && m.plain.take(a) {
		m.storePlain(&a.Data[0])
		return
	}
	for n := range a.EachLane {
		for word := range a.Words() {
			m.writeSpan(m.spanOf(a, n, word), a.Word(word, n))
		}
	}
}

// Update implements exec.Memory.
func (m *Sparse) Update(a *exec.Access, next func(n int, old lane.Word) lane.Word) error {
	m.settle()
	m.makeRoom(a)
	for n := range a.EachLane {
		var old lane.Word
		for word := range a.Words() {
			x := m.readSpan(m.spanOf(a, n, word))
			old = lane.Word{Val: old.Val | x.Val<<(32*word), Undef: old.Undef | x.Undef<<(32*word)}
		}
		x := next(n, old)
		for word := range a.Words() {
			m.writeSpan(m.spanOf(a, n, word), lane.Word{Val: x.Val >> (32 * word), Undef: x.Undef >> (32 * word)})
		}
	}
	return nil
}
