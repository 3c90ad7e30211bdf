package dppcombine

import (
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
	"github.com/gcnsim/gcnsim/passes/ssa"
)

var faults = passes.FaultTable[rules]{
	{Name: "and-or-identities-swapped", Summary: "takes 0 for the identity of AND, and all ones for that of OR", Break: func(r *rules) {
		r.identity = identityOfNamesake("V_AND_", "V_OR_")
	}},
	{Name: "min-max-identities-swapped", Summary: "takes the lowest value for the identity of min, and the highest for that of max", Break: func(r *rules) {
		r.identity = identityOfNamesake("V_MIN_", "V_MAX_")
	}},
	{Name: "mul24-identity", Summary: "takes 1 for the identity of the 24-bit multiplies, which drop the top byte", Break: func(r *rules) {
		one := uint64(1)
		r.identity = func(row *isa.Row) *uint64 {
			if row.Name == "V_MUL_U32_U24" || row.Name == "V_MUL_I32_I24" {
				return &one
			}
			return row.Identity
		}
	}},
	{Name: "old-stays-identity", Summary: "leaves the identity in the skipped lanes, where src1 belongs", Break: func(r *rules) {
		r.fallback = func(m *move, _ prog.Operand) prog.Operand { return *m.Arg(isa.Old) }
	}},
	{Name: "old-undefined-under-partial-mask", Summary: "drops a zero old although the masks skip lanes", Break: func(r *rules) {
		r.fillsWithZero = func(m *move) bool { return m.oldIsZero() || soundRules.fillsWithZero(m) }
	}},
	{Name: "bound-ctrl-under-partial-mask", Summary: "trusts bound_ctrl to write the lanes that the masks skip", Break: func(r *rules) {
		r.fillsWithZero = func(m *move) bool { return m.hasBoundCtrl() || soundRules.fillsWithZero(m) }
	}},
	{Name: "old-equals-source", Summary: "drops an old that is the move's own source", Break: func(r *rules) {
		r.fillsWithZero = func(m *move) bool {
			return m.allEnabled && m.Arg(isa.Old).SameReg(*m.Arg(isa.Src0)) || soundRules.fillsWithZero(m)
		}
	}},
	{Name: "exec-changed", Summary: "overlooks a write to EXEC between the move and a use", Break: func(r *rules) {
		r.sameLanes = func(_ *prog.Function, move, use ssa.Site) bool { return move.Block == use.Block }
	}},
	{Name: "exec-lo-missed", Summary: "looks for writes to $exec, but not to $exec_lo or $exec_hi", Break: func(r *rules) {
		r.sameLanes = noWriteOfWholeExec
	}},
	{Name: "use-in-other-block", Summary: "folds into a use in another block, where other lanes may be active", Break: func(r *rules) {
		r.sameLanes = func(_ *prog.Function, move, use ssa.Site) bool { return move.Block != use.Block || move.SameExec(use) }
	}},
	{Name: "sub-not-reversed", Summary: "swaps the sources of a subtraction and keeps its opcode", Break: func(r *rules) {
		r.twin = func(row *isa.Row) *isa.Row {
			if strings.HasPrefix(row.Name, "V_SUB") && row.Commuted() != nil {
				return row
			}
			return row.Commuted()
		}
	}},
	{Name: "subrev-shuffles-src0", Summary: "emits DPP forms of the integer REV opcodes, which shuffle src1", Break: func(r *rules) {
		r.shufflesSrc0 = func(*isa.Opcode) bool { return true }
	}},
	{Name: "omod-dropped", Summary: "loses the output modifier", Break: func(r *rules) { r.isNeutral = overlooking(isa.OMod) }},
	{Name: "clamp-dropped", Summary: "loses the clamp bit", Break: func(r *rules) { r.isNeutral = overlooking(isa.Clamp) }},
	{Name: "src1-modifiers-ignored", Summary: "leaves src1 in the skipped lanes without its abs and neg", Break: func(r *rules) {
		r.isUnmodified = func(int64) bool { return true }
	}},
	{Name: "live-vcc-clobbered", Summary: "sends an unused carry-out to VCC while VCC is live", Break: func(r *rules) {
		r.mayClobberVCC = func(*vccLiveness, ssa.Site) bool { return true }
	}},
	{Name: "float-identity-flushes", Summary: "uses float identities although MODE flushes denormals", Break: func(r *rules) {
		r.isExact = func(isa.Mode, lane.Format) bool { return true }
	}},
	{Name: "float-min-max-nan", Summary: "takes infinity for the identity of min and max although src1 may be a NaN", Break: func(r *rules) {
		r.neverNaN = func(*ssa.Values, prog.Operand, lane.Format) bool { return true }
	}},
}

// identityOfNamesake gives the rows whose names differ in those prefixes each
// other's identity.
func identityOfNamesake(one, other string) func(*isa.Row) *uint64 {
	swap := strings.NewReplacer(one, other, other, one)
	return func(row *isa.Row) *uint64 {
		if namesake := isa.Lookup(swap.Replace(row.Name) + isa.E64.Suffix()); namesake != nil {
			return namesake.Identity
		}
		return row.Identity
	}
}

func overlooking(role isa.Role) func(*isa.Slot, int64) bool {
	return func(slot *isa.Slot, value int64) bool { return slot.Role == role || soundRules.isNeutral(slot, value) }
}

func noWriteOfWholeExec(f *prog.Function, move, use ssa.Site) bool {
	if move.Block != use.Block || use.Index < move.Index {
		return false
	}
	return move.SameExec(use) || !slices.ContainsFunc(f.Blocks[move.Block].Instrs[move.Index:use.Index], func(in prog.Instr) bool {
		return slices.ContainsFunc(in.Ops, func(o prog.Operand) bool { return o.IsDef() && o.Reg == isa.Exec })
	})
}
