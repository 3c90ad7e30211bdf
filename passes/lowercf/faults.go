package lowercf

import (
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

var faults = passes.FaultTable[rules]{
	{Name: "else-copy-after-else", Summary: "copies the source of SI_ELSE into its result after the lanes have been saved there", Break: func(r *rules) {
		r.elseLanes = func(l *lowering, in *prog.Instr) {
			soundRules.elseLanes(l, in)
			l.emit(body, opCopy, in.Ops[0], in.Ops[1])
		}
	}},
	{Name: "phi-before-restore", Summary: "reads a vector PHI before the other lanes are back", Break: func(r *rules) {
		r.readsAfterRestore = func(*prog.Function, *prog.Instr) bool { return false }
	}},
	{Name: "break-ignores-exec", Summary: "lets inactive lanes break out of a loop, which switches them on after it", Break: func(r *rules) {
		r.breakingLanes = func(_ *lowering, condition prog.Operand) prog.Operand { return condition }
	}},
}
