package sim

import (
	"math/bits"
	"slices"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/isa"
)

// A plainAccess moves aligned dwords of global memory. Nearly all do, and they need no spans.
type plainAccess struct {
	count     int
	lanes     [isa.MaxLanes]uint8
	addresses [isa.MaxLanes]uint64
}

// take lists the active lanes of a, and reports whether it is plain.
func (p *plainAccess) take(a *exec.Access) bool {
	if a.Bytes < 4 || a.Space != isa.Global && a.Space != isa.Flat {
		return false
	}
	count, misaligned, isFlat := 0, uint64(0), a.Space == isa.Flat
	for rest := a.Lanes; rest != 0; rest, count = rest&(rest-1), count+1 {
		n := bits.OnesCount64(rest&-rest - 1) // AMD's processors are slow at TrailingZeros as Go compiles it
		address := a.Sum(n)
		if isFlat && exec.SpaceOf(address) != isa.Global {
			return false
		}
		p.lanes[count&63], p.addresses[count&63], misaligned = uint8(n), address, misaligned|address&3
	}
	p.count = count
	return misaligned == 0
}

func (m *Sparse) storePlain(data *exec.Vec) {
	count := int32(len(m.written))
	m.written = slices.Grow(m.written, isa.MaxLanes)[:count+isa.MaxLanes]
	for i, address := range m.plain.addresses[:m.plain.count] {
		at := Location{isa.Global, address}
		slot := m.slot(at)
		position := *slot
		if position == 0 {
			count++
			position, *slot = count, count
		}
		d := &m.written[position-1]
		d.Location, d.value, d.undef = at, data[m.plain.lanes[i]&63], 0
	}
	m.written = m.written[:count]
}
