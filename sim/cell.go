package sim

import (
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// A cell is the bytes that one lane accesses.
type cell struct {
	*region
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
		if x.Val |= uint64(c.data[at]) << (8 * i); !c.isGlobal {
			x.Undef |= uint64(c.undef[at]) << (8 * i)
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
		if c.data[at] = byte(x.Val >> (8 * (i % 4))); c.isGlobal {
			c.lostUndefined = c.lostUndefined || undef != 0
			continue
		}
		c.undef[at], c.allDefined = undef, c.allDefined && undef == 0
	}
}
