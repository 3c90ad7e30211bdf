package micro

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// OpenQuestions are the rival readings of the hardware that could change what
// f computes.
func OpenQuestions(f *prog.Function) (open Readings) {
	for _, in := range f.Instrs {
		if in.Field(isa.OMod) != 0 {
			open |= FlushBeforeOMod
		}
		if in.Op.Has(isa.OrderSignsZero) {
			open |= MedianGivesEitherZero
		}
		if !in.Op.Takes(isa.DPPControl) {
			continue
		}
		if ctrl := isa.DPPCtrl(in.Field(isa.DPPControl)); ctrl == isa.RowBcast15 || ctrl == isa.RowBcast31 {
			open |= BroadcastKeepsOwnLane
		}
		if in.Field(isa.BoundCtrl) == 0 {
			open |= InactiveSourceIsZero
		}
		if in.Op.Flag != nil {
			open |= UnspecifiedBitsAreSet
		}
	}
	return open
}
