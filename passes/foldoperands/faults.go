package foldoperands

import (
	"math/bits"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
	"github.com/gcnsim/gcnsim/passes/ssa"
)

var faults = passes.FaultTable[rules]{
	{Name: "copy-out-of-divergent-loop", Summary: "folds a copy into a VGPR across changes of EXEC", Break: func(r *rules) {
		r.sameLanes = func(_, _ ssa.Site) bool { return true }
	}},
	{Name: "copy-of-exec", Summary: "reads EXEC in place of a copy of it, although EXEC has changed since", Break: func(r *rules) {
		r.isStable = func(reg isa.Reg) bool { return reg.IsVirtual() || isa.Exec.Contains(reg) }
	}},
	{Name: "copy-loses-subregister", Summary: "reads the low half of a copy's source for either half of the copy", Break: func(r *rules) {
		r.part = func(source prog.Operand, sub isa.SubReg) prog.Operand {
			sub.Offset = 0
			return source.Part(sub)
		}
	}},
	{Name: "constant-loses-subregister", Summary: "takes the low half of a 64-bit constant for either half", Break: func(r *rules) {
		r.constant = func(v *ssa.Values, o prog.Operand) (uint64, bool) {
			o.Sub.Offset = 0
			return v.Constant(o)
		}
	}},
	{Name: "constant-truncated", Summary: "cuts a 64-bit constant down to its sign-extended low half", Break: func(r *rules) {
		r.immediate = func(value uint64, _ int) int64 { return soundRules.immediate(value, 1) }
	}},
	{Name: "bit-reversal-as-move", Summary: "takes V_BFREV_B32 of a constant for a move of it", Break: func(r *rules) {
		r.constant = func(v *ssa.Values, o prog.Operand) (uint64, bool) {
			value, ok := v.Constant(o)
			if def, _ := v.Def(o); ok && def.Op.Row.Name == "V_BFREV_B32" {
				value = uint64(bits.Reverse32(uint32(value)))
			}
			return value, ok
		}
	}},
	{Name: "commuted-not-reversed", Summary: "swaps the sources of a subtraction or a comparison and keeps its opcode", Break: func(r *rules) {
		r.twin = func(row *isa.Row) *isa.Row {
			if row.Commuted() == nil {
				return nil
			}
			return row
		}
	}},
}
