package sim

import (
	"bytes"
	"slices"
	"sync"
)

// A region is a run of memory. The workers of a launch share those of global memory.
type region struct {
	name string
	data []byte
	// undef has the undefined bits of LDS and of scratch. Global memory has none.
	undef      []byte
	allDefined bool // undef is known to hold only zeros

	isGlobal bool
	buffer   *Buffer // nil for global memory that cannot be written
	keep     sync.Once
	first    []byte // the contents before any store, if the buffer has no Refill
}

// regionShift leaves so much room between the regions of global memory that no
// 32-bit index reaches from one into the next.
const regionShift = 36

// regionAddress is where a region of global memory starts. The first is the Segment.
func regionAddress(index int) uint64 { return uint64(index+1) << regionShift }

func globalRegion(name string, data []byte, buffer *Buffer) *region {
	return &region{name: name, data: data, allDefined: true, isGlobal: true, buffer: buffer}
}

func (r *region) isReadOnly() bool { return r.isGlobal && r.buffer == nil }

func (r *region) beforeStore() {
	if r.buffer != nil && r.buffer.Refill == nil {
		r.keep.Do(func() { r.first = slices.Clone(r.data) })
	}
}

// restore undoes every store to a region of global memory.
func (r *region) restore() error {
	if r.buffer != nil && r.buffer.Refill != nil {
		return r.buffer.Refill(r.data)
	}
	copy(r.data, r.first)
	return nil
}

// reset gives LDS or scratch a size, with nothing defined.
func (r *region) reset(size int) {
	r.data, r.undef = r.data[:0], r.undef[:0]
	r.grow(size)
}

var allOnes = bytes.Repeat([]byte{0xff}, 4096)

// grow adds undefined bytes. They hold zeros, so that a result never depends on
// what ran before on the same core.
func (r *region) grow(size int) {
	r.data, r.allDefined = append(r.data, make([]byte, size-len(r.data))...), false
	for len(r.undef) < size {
		r.undef = append(r.undef, allOnes[:min(size-len(r.undef), len(allOnes))]...)
	}
}

// review notices when all of r has become defined, which halves the work of an access.
func (r *region) review() {
	r.allDefined = r.allDefined || bytes.Count(r.undef, []byte{0}) == len(r.undef)
}
