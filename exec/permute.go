package exec

import (
	"math/bits"

	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// selected is the lane that lane n of a register selects, and whether that is certain.
func (w *Wave) selected(r micro.Reg, n int) (chosen int, isDefined bool) {
	selector, lastLane := w.Lane(r, 1, n), uint64(bits.Len64(w.allLanes)-1)
	return int(selector.Val & lastLane), selector.Undef&lastLane == 0
}

func (w *Wave) gather(op *micro.Op) {
	var result [isa.MaxLanes]lane.Word
	for n := range EachLane(w.lanes(op.Lanes)) {
		source, isDefined := w.selected(op.Src[1], n)
		if result[n] = w.Lane(op.Src[0], 1, source); !isDefined {
			result[n].Undef = uint64(allBits)
		}
	}
	w.setLanes(op, &result)
}

func (w *Wave) scatter(op *micro.Op) {
	var result [isa.MaxLanes]lane.Word
	for n := range EachLane(w.lanes(op.Lanes)) {
		target, isDefined := w.selected(op.Src[1], n)
		result[target] = w.Lane(op.Src[0], 1, n)
		for i := 0; !isDefined && i < len(result); i++ {
			result[i].Undef = uint64(allBits)
		}
	}
	w.setLanes(op, &result)
}

func (w *Wave) setLanes(op *micro.Op, result *[isa.MaxLanes]lane.Word) {
	for n := range EachLane(w.lanes(op.Lanes)) {
		w.SetLane(op.Dst, 1, n, result[n])
	}
}
