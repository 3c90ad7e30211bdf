package exec

import (
	"slices"

	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// Spoil makes undefined what op, which has just run, wrote to registers.
// Seeing which outputs become undefined shows what depends on an instruction.
func (w *Wave) Spoil(op *micro.Op) {
	dst, hasFlag := op.Result()
	lanes := w.lanes(op.Lanes)
	for r := dst.Reg; r < dst.Reg+micro.Reg(dst.Words); r++ {
		if dst.File == micro.Scalar {
			w.undefScalars[r] = allBits
			continue
		}
		w.undefLanes[r] |= lanes
		if w.precise {
			for n := range EachLane(lanes) {
				w.undefBits[r][n] = allBits
			}
		}
	}
	switch {
	case hasFlag && op.Kind == micro.ScalarALU:
		w.undefScalars[op.Flag] |= 1
	case hasFlag:
		w.SetMask(op.Flag, lane.Word{Val: w.Mask(op.Flag).Val, Undef: lanes})
	}
}

// A Snapshot is the position and the register values of a wave.
type Snapshot struct {
	pc                    int
	scalars, undefScalars []uint32
	vectors               []Vec
}

// Snapshot copies w's state.
func (w *Wave) Snapshot() Snapshot {
	return Snapshot{w.pc, slices.Clone(w.scalars), slices.Clone(w.undefScalars), slices.Clone(w.vectors)}
}

// IsAt reports whether w is in a state that it was in before.
func (w *Wave) IsAt(s Snapshot) bool {
	return w.pc == s.pc && slices.Equal(w.scalars, s.scalars) && slices.Equal(w.undefScalars, s.undefScalars) && slices.Equal(w.vectors, s.vectors)
}
