package sim

import (
	"bytes"
	"slices"
	"sync"
)

// A globalRegion is a run of global memory. All the workers of a launch share it.
type globalRegion struct {
	name    string
	address uint64
	data    []byte
	buffer  *Buffer // nil for memory that cannot be written

	keep  sync.Once
	first []byte // the contents before any store, if the buffer has no Refill
}

func newGlobalRegion(name string, address uint64, buffer *Buffer) *globalRegion {
	return &globalRegion{name: name, address: address, data: buffer.Data, buffer: buffer}
}

func (r *globalRegion) beforeStore() {
	if r.buffer.Refill == nil {
		r.keep.Do(func() { r.first = slices.Clone(r.data) })
	}
}

// restore undoes every store.
func (r *globalRegion) restore() error {
	if r.buffer != nil && r.buffer.Refill != nil {
		return r.buffer.Refill(r.data)
	}
	copy(r.data, r.first)
	return nil
}

// A tracked region is LDS or scratch, whose bits are undefined until they are written.
type tracked struct {
	data, undef []byte
	allDefined  bool // undef is known to be all zeros
}

// reset gives r a size, with nothing defined.
func (r *tracked) reset(size int) {
	r.data, r.undef = r.data[:0], r.undef[:0]
	r.grow(size)
}

var allOnes = bytes.Repeat([]byte{0xff}, 4096)

// grow adds undefined bytes. They hold zeros, so that a result never depends on
// what ran before on the same core.
func (r *tracked) grow(size int) {
	r.data, r.allDefined = append(r.data, make([]byte, size-len(r.data))...), false
	for len(r.undef) < size {
		r.undef = append(r.undef, allOnes[:min(size-len(r.undef), len(allOnes))]...)
	}
}

// review notices when all of r has become defined, which halves the work of a load.
func (r *tracked) review() {
	r.allDefined = r.allDefined || bytes.Count(r.undef, []byte{0}) == len(r.undef)
}
