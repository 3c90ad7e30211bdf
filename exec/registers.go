package exec

import (
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// Scalar reads one or two scalar words.
func (w *Wave) Scalar(r micro.Reg, words int) lane.Word {
	if words == 2 {
		return w.scalarPair(r)
	}
	return w.ScalarWord(r)
}

// ScalarWord reads one scalar word.
func (w *Wave) ScalarWord(r micro.Reg) lane.Word {
	return lane.Word{Val: uint64(w.scalars[r]), Undef: uint64(w.undefScalars[r])}
}

// Define gives a scalar word a value.
func (w *Wave) Define(r micro.Reg, value uint32) { w.scalars[r], w.undefScalars[r] = value, 0 }

func (w *Wave) scalarPair(r micro.Reg) lane.Word {
	return lane.Word{Val: joined(w.scalars, r), Undef: joined(w.undefScalars, r)}
}

func joined(words []uint32, r micro.Reg) uint64 {
	pair := (*[2]uint32)(words[r:])
	return uint64(pair[0]) | uint64(pair[1])<<32
}

func (w *Wave) pair(r micro.Reg) *kernel.Pair { return (*kernel.Pair)(w.vectors[r:]) }

// SetScalar writes one or two scalar words.
func (w *Wave) SetScalar(r micro.Reg, words int, x lane.Word) {
	if words == 2 {
		split(w.scalars, r, x.Val)
		split(w.undefScalars, r, x.Undef)
	} else {
		w.scalars[r], w.undefScalars[r] = uint32(x.Val), uint32(x.Undef)
	}
}

// split compiles to one store, so that a load of the pair need not wait for two.
func split(words []uint32, r micro.Reg, x uint64) {
	pair := (*[2]uint32)(words[r:])
	pair[0], pair[1] = uint32(x), uint32(x>>32)
}

// Mask reads a lane mask.
func (w *Wave) Mask(r micro.Reg) lane.Word {
	x := w.scalarPair(r)
	return lane.Word{Val: x.Val & w.allLanes, Undef: x.Undef & w.allLanes}
}

// lanes reads a lane mask that is known to be defined.
func (w *Wave) lanes(r micro.Reg) uint64 { return joined(w.scalars, r) & w.allLanes }

// SetMask writes a lane mask.
func (w *Wave) SetMask(r micro.Reg, x lane.Word) { w.SetScalar(r, 1+int(w.allLanes>>63), x) }

// Vector reads a vector word, with the mask of its lanes that have any
// undefined bit. The caller must not change it.
func (w *Wave) Vector(r micro.Reg) (values *Vec, undefLanes uint64) {
	return &w.vectors[r], w.undefLanes[r]
}

// SetVector defines a vector word in every lane.
func (w *Wave) SetVector(r micro.Reg, values *Vec) {
	kernel.Copy(w.backend, &w.vectors[r], values)
	w.undefLanes[r] = 0
	if w.precise {
		w.undefBits[r] = Vec{}
	}
}

// Lane reads one or two vector words in lane n.
func (w *Wave) Lane(r micro.Reg, words, n int) (x lane.Word) {
	for i := range micro.Reg(words) {
		undef := -uint32(w.undefLanes[r+i] >> n & 1)
		if w.precise {
			undef = w.undefBits[r+i][n]
		}
		x.Val |= uint64(w.vectors[r+i][n]) << (32 * i)
		x.Undef |= uint64(undef) << (32 * i)
	}
	return x
}

// SetLane writes one or two vector words in lane n.
func (w *Wave) SetLane(r micro.Reg, words, n int, x lane.Word) {
	for i := range micro.Reg(words) {
		undef := uint32(x.Undef >> (32 * i))
		w.vectors[r+i][n] = uint32(x.Val >> (32 * i))
		w.undefLanes[r+i] = w.undefLanes[r+i]&^(1<<n) | uint64(min(undef, 1))<<n
		if w.precise {
			w.undefBits[r+i][n] = undef
		}
	}
}
