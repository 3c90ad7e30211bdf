package input

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

// A Launch is the part of a kernel's input that the runtime gives it. It never
// changes once it is made.
type Launch struct {
	Grid      [3]int `json:"grid"`
	WorkGroup [3]int `json:"work_group"`
	Group     int    `json:"group"` // the one that runs
	Waves     []int  `json:"waves"` // those of it that run, in the order in which they take turns
	Arguments Words  `json:"arguments"`
}

// Words are bytes of memory, which JSON holds as a list of dwords.
type Words []uint32

// Bytes is the words in little-endian order.
func (w Words) Bytes() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, []uint32(w)) // it fails only for other types
	return data
}

// Dispatch gives a kernel's waves their registers and its argument segment.
func (l *Launch) Dispatch(kernel *prog.Function) (*sim.Dispatch, error) {
	arguments := l.Arguments.Bytes()
	d, err := sim.NewDispatch(kernel, sim.Shape{Grid: l.Grid, WorkGroup: l.WorkGroup}, arguments, max(ldsBytes-kernel.ABI.LDSBytes, 0))
	if err != nil {
		return nil, err
	}
	if uint(l.Group) >= uint(d.Groups()) || len(l.Waves) == 0 || len(l.Waves) > d.Waves(l.Group) ||
		slices.ContainsFunc(l.Waves, func(wave int) bool { return uint(wave) >= uint(d.Waves(l.Group)) }) {
		return nil, errors.New("the input names a work-group or a wave that its launch does not have")
	}
	return d, nil
}

// maxArgumentBytes bounds the segment that is made up. The rest of a larger one is zeros or arbitrary.
const maxArgumentBytes = 1 << 16

func (c *caller) launch() {
	f := c.function
	l := &Launch{WorkGroup: c.workGroup(), Arguments: c.argumentSegment()}
	groups := 1
	for axis, size := range l.WorkGroup {
		count := 1
		if axis == 0 || size > 1 {
			count += int(c.random(-1) >> (8 * axis) % 3)
		}
		l.Grid[axis], groups = count*size, count*groups
	}
	items := l.WorkGroup[0] * l.WorkGroup[1] * l.WorkGroup[2]
	for wave := range (items + f.Target.Lanes - 1) / f.Target.Lanes {
		l.Waves = append(l.Waves, wave)
	}
	if c.n%4 == 2 {
		// Most kernels leave at once unless the work-item's number is below some argument.
		l.Group = int(c.random(-1) >> 32 % uint64(groups))
	}
	if c.n/2%2 == 1 {
		slices.Reverse(l.Waves)
	}
	if !c.signature.waits {
		l.Waves = l.Waves[:1] // the others could only race with it
	}
	c.current.Launch = l
	c.current.Exec = ^uint64(0) >> (isa.MaxLanes - min(items-l.Waves[0]*f.Target.Lanes, f.Target.Lanes))
	c.current.Registers = slices.DeleteFunc(c.current.Registers, func(r Register) bool {
		return f.ABI.PreloadedArguments.Overlaps(r.Reg) || slices.ContainsFunc(f.ABI.Preloads, func(p prog.Preloaded) bool { return p.Reg.Overlaps(r.Reg) })
	})
}

// workGroup is often a single work-item, which cannot race whatever the kernel does.
func (c *caller) workGroup() [3]int {
	abi, lanes := c.function.ABI, c.function.Target.Lanes
	if required := abi.RequiredWorkGroup; !slices.Contains(required[:], 0) && slices.Max(required[:]) <= sim.MaxWorkGroup {
		return required
	}
	some := 2 + int(c.random(-1)>>48)%(lanes-2)
	sizes := [...]int{some, lanes, 1, lanes + some, 4, lanes, 1}
	if c.signature.waits {
		sizes = [...]int{2 * lanes, lanes, 1, lanes + some, some, 256, 16}
	}
	items := min(max(sizes[c.n%len(sizes)], abi.MinWorkGroup), cmp.Or(abi.MaxWorkGroup, sim.MaxWorkGroup), sim.MaxWorkGroup)
	usesRows := slices.ContainsFunc(abi.Preloads, func(p prog.Preloaded) bool { return p.What == prog.WorkItemIDY })
	switch {
	case !usesRows || c.n%3 == 0 || items%16 != 0:
		return [3]int{items, 1, 1}
	case items == 256:
		return [3]int{16, 16, 1}
	case c.n%3 == 1:
		return [3]int{8, items / 8, 1}
	}
	return [3]int{4, items / 8, 2}
}

func (c *caller) argumentSegment() Words {
	var segment []byte
	for index, p := range c.function.ABI.Params {
		words := c.value(index, 0)
		if 0 < p.Bits && p.Bits < 8 {
			words[0] &= 1<<p.Bits - 1
		}
		size := min((p.Bits+7)/8, 4*len(words))
		if end := (p.Offset + size + 3) &^ 3; end <= maxArgumentBytes {
			segment = append(segment, make([]byte, max(end-len(segment), 0))...)
			copy(segment[p.Offset:], Words(words).Bytes()[:size])
		}
	}
	words := make(Words, len(segment)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(segment[4*i:])
	}
	return words
}
