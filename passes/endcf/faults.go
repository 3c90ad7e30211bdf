package endcf

import (
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

var faults = passes.FaultTable[rules]{
	{Name: "vector-between-restores", Summary: "overlooks a vector instruction between the restores", Break: func(r *rules) {
		r.needsLanes = func(f *prog.Function, in *prog.Instr) bool {
			return !in.Op.Family.IsVector() && flow.DependsOnExec(f, in)
		}
	}},
	{Name: "outer-mask-not-full", Summary: "trusts an outer mask that holds only the lanes that skipped the if", Break: func(r *rules) {
		r.findSave = func(s *search, mask prog.Operand, at place) (place, bool) {
			if xor, ok := s.soleDefinition(mask, at); ok && s.instr(xor).Op == s.f.Target.MaskOpcode("S_XOR") {
				mask, at = s.instr(xor).Ops[2], xor
			}
			return s.copyOfExec(mask, at)
		}
	}},
	{Name: "successor-not-enclosing", Summary: "takes the next restore for that of the enclosing if", Break: func(r *rules) {
		r.isEnclosed = func(*search, prog.Operand, place, place) bool { return true }
	}},
	{Name: "exec-dropped-before-return", Summary: "drops writes to EXEC before SI_RETURN_TO_EPILOG, as it does before S_ENDPGM", Break: func(r *rules) {
		r.discardsExec = func(*prog.Function, *prog.Instr) bool { return true }
	}},
}
