// Package exec runs lowered programs on one wave.
//
// It has two engines, which differ in how they compute vector instructions.
// The fast one calls generated kernels and knows, for each register, which
// lanes are undefined. The precise one uses no assembly, and knows which bits
// are. Scalars are tracked by bit in both. Whatever the fast engine
// calls defined, the precise one does too, with the same value, but for the
// payload of a computed NaN.
package exec

import (
	"slices"

	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// A Vec is one 32-bit register, in every lane.
type Vec = kernel.Vec

// A Wave is the state of one wave, with the program that it runs. Load it,
// Reset it, set its inputs, and Run it. One Wave can serve many programs.
type Wave struct {
	Memory Memory
	LDS    *OpenLDS // may be nil
	// PressOn makes an undefined branch, address or EXEC use the rubbish that
	// is there, as hardware would, instead of stopping.
	PressOn bool

	backend kernel.Backend
	precise bool

	program  *micro.Program
	thread   *kernel.Thread // the program in assembly; nil in the precise engine and the portable back end
	allLanes uint64
	pc       int
	retired  int
	pressed  bool

	scalars      []uint32
	undefScalars []uint32 // their undefined bits
	vectors      []Vec
	undefLanes   []uint64 // by vector register: the lanes with any undefined bit
	undefBits    []Vec    // by vector register, in the precise engine

	presets             [micro.EndOfPresets - micro.FirstPreset]uint32 // the initial values that code may overwrite
	initialUndefScalars []uint32
	initialUndefLanes   []uint64
	spare               micro.Reg // two vector words past the program's, for results on their way

	call        kernel.Call
	interpreter lane.Interpreter
	laneArgs    []lane.Args // the interpreter's operands
	access      *Access
	staging     *[4]Vec // for data that memory cannot take straight from or to its registers
}

const allBits = ^uint32(0)

// NewFast makes a wave for the fast engine.
func NewFast(backend kernel.Backend) *Wave {
	return &Wave{backend: backend, thread: kernel.NewThread(backend)}
}

// NewPrecise makes a wave for the precise engine.
func NewPrecise() *Wave { return &Wave{precise: true, laneArgs: make([]lane.Args, isa.MaxLanes)} }

// Sibling makes another wave for the same engine.
func (w *Wave) Sibling() *Wave {
	if w.precise {
		return NewPrecise()
	}
	return NewFast(w.backend)
}

// IsPrecise reports whether w tracks undefined bits, and not just lanes.
func (w *Wave) IsPrecise() bool { return w.precise }

// Program is what w has loaded.
func (w *Wave) Program() *micro.Program { return w.program }

// Load prepares w to run p, which must not change until the next Load.
func (w *Wave) Load(p *micro.Program) {
	w.program, w.allLanes, w.spare = p, p.Function.Target.AllLanes(), micro.Reg(p.NumVectors)
	// A word of padding lets any scalar be read as the start of a pair.
	w.scalars = resized(w.scalars, p.NumScalars+1)
	w.undefScalars, w.initialUndefScalars = resized(w.undefScalars, p.NumScalars+1), resized(w.initialUndefScalars, p.NumScalars+1)
	numVectors := p.NumVectors + len(w.staging) // a spare pair, and room for any register to start four
	w.vectors = resized(w.vectors, numVectors)
	w.undefLanes, w.initialUndefLanes = resized(w.undefLanes, numVectors), resized(w.initialUndefLanes, numVectors)

	fill(w.initialUndefScalars, allBits)
	for _, c := range p.ScalarConstants {
		w.scalars[c.Reg], w.initialUndefScalars[c.Reg] = c.Value, 0
	}
	copy(w.presets[:], w.scalars[micro.FirstPreset:])
	fill(w.initialUndefLanes, ^uint64(0))
	for _, c := range p.VectorConstants {
		kernel.Splat(w.backend, &w.vectors[c.Reg], c.Value)
		w.initialUndefLanes[c.Reg] = 0
	}
	w.vectors[micro.VectorZero], w.vectors[micro.VectorZero+1], w.vectors[micro.VectorLaneID] = Vec{}, Vec{}, laneIDs
	clear(w.initialUndefLanes[micro.VectorZero : micro.VectorLaneID+1])

	if w.precise {
		w.undefBits = resized(w.undefBits, numVectors)
	} else if w.thread != nil {
		w.thread.Load(p, kernel.Registers{Scalars: w.scalars, UndefBits: w.undefScalars, Vectors: w.vectors, UndefLanes: w.undefLanes, Spare: w.pair(w.spare)})
	}
}

var laneIDs = func() (ids Vec) {
	for n := range ids {
		ids[n] = uint32(n)
	}
	return ids
}()

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func fill[T any](s []T, value T) {
	for i := range s {
		s[i] = value
	}
}

// Reset rewinds w and makes every register undefined. In the precise engine,
// the seed chooses the rubbish in them; 0 gives zeros, and 1 gives ones.
func (w *Wave) Reset(seed uint64) {
	w.pc, w.retired, w.pressed = 0, 0, false
	copy(w.scalars[micro.FirstPreset:], w.presets[:])
	copy(w.undefScalars, w.initialUndefScalars)
	copy(w.undefLanes, w.initialUndefLanes)
	if w.precise {
		w.fillWithRubbish(seed)
	}
}

func (w *Wave) fillWithRubbish(seed uint64) {
	for r, undef := range w.undefScalars {
		if undef != 0 {
			w.scalars[r] = Rubbish(seed, uint64(r))
		}
	}
	var unspecified uint32
	if w.program.Readings()&micro.UnspecifiedBitsAreSet != 0 {
		unspecified = allBits
	}
	fill(w.scalars[micro.ScalarUnspecified:micro.ScalarUnspecified+2], unspecified)
	var pattern, allUndefined Vec
	for n := range pattern {
		pattern[n], allUndefined[n] = Rubbish(seed, uint64(n)<<32), allBits
	}
	for r, lanes := range w.undefLanes {
		if w.undefBits[r] = (Vec{}); lanes == 0 {
			continue
		}
		w.vectors[r], w.undefBits[r] = pattern, allUndefined
		for n, own := 0, Rubbish(seed, ^uint64(r)); seed > 1 && n < len(pattern); n++ {
			w.vectors[r][n] *= own | 1
		}
	}
}

// Rubbish is what an undefined word holds under a seed.
func Rubbish(seed, place uint64) uint32 {
	if seed <= 1 {
		return -uint32(seed)
	}
	return uint32(Mix(Mix(seed) + place))
}

// Mix scrambles a number, with the finaliser of SplitMix64.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
