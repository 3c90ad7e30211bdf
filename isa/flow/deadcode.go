package flow

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// RemoveDeadCode deletes what has no effect. One sweep follows a chain within
// a block; a few more follow those that cross blocks.
func RemoveDeadCode(f *prog.Function) {
	const sweeps = 4
	for range sweeps {
		liveness, size := NewLiveness(f, NewGraph(f)), f.NumInstrs()
		var live Set
		for b := range f.Blocks {
			liveness.StartAtEnd(b, &live)
			var kept []prog.Instr
			for _, in := range slices.Backward(f.Blocks[b].Instrs) {
				if isNeeded(&in, &live) {
					live.StepBack(&in)
					kept = append(kept, in)
				}
			}
			slices.Reverse(kept)
			f.Blocks[b].Instrs = kept
		}
		if f.NumInstrs() == size || len(f.Blocks) == 1 {
			return
		}
	}
}

func isNeeded(in *prog.Instr, live *Set) bool {
	return in.IsTerminator() || in.Op.Has(isa.SideEffects) || slices.ContainsFunc(in.Ops, func(o prog.Operand) bool {
		return o.IsDef() && (live.Has(o.Reg) || IsReserved(o.Reg))
	})
}
