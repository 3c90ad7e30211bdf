package execmask

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

var faults = passes.FaultTable[rules]{
	{Name: "andn2-swapped", Summary: "takes ANDN2 for commutative", Break: commuting("S_ANDN2")},
	{Name: "orn2-swapped", Summary: "takes ORN2 for commutative", Break: commuting("S_ORN2")},
	{Name: "vector-in-between", Summary: "sets EXEC ahead of a vector instruction that needs the old value", Break: func(r *rules) {
		r.needsOldExec = func(f *prog.Function, in *prog.Instr) bool {
			return !in.Op.Family.IsVector() && flow.DependsOnExec(f, in)
		}
	}},
	{Name: "mask-live-out", Summary: "stops writing the mask although another block reads it", Break: func(r *rules) {
		r.liveOut = func(*flow.Liveness, int) flow.PhysSet { return flow.PhysSet{} }
	}},
	{Name: "mask-modified-twice", Summary: "overlooks a second operation on the mask", Break: func(r *rules) {
		r.findOperation = operationOfSecondLastWrite
	}},
	{Name: "exec-lo-missed", Summary: "looks for writes to $exec, but not to $exec_lo or $exec_hi", Break: func(r *rules) {
		r.writesExec = func(in *prog.Instr) bool {
			return slices.ContainsFunc(in.Ops, func(o prog.Operand) bool { return o.IsDef() && o.Reg == isa.Exec })
		}
	}},
}

func commuting(stem string) func(*rules) {
	return func(r *rules) {
		r.saveExecFor = func(t isa.Target, operation *isa.Opcode, execIsFirst bool) *isa.Opcode {
			return soundRules.saveExecFor(t, operation, execIsFirst && operation != t.MaskOpcode(stem))
		}
	}
}

// operationOfSecondLastWrite looks past an operation that updates the mask.
func operationOfSecondLastWrite(j *joiner, s sequence) int {
	last := j.lastWriteOfMask(s)
	if last >= 0 && j.code[last].Reads(s.mask) {
		if earlier := j.lastWriteOfMask(sequence{set: last, mask: s.mask}); earlier >= 0 && s.set-earlier <= reach {
			return earlier
		}
	}
	return last
}
