package foldoperands

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// isEncodable reports whether in keeps to one literal and to the constant bus.
// It counts as the strictest LLVM does, where wellformed errs toward accepting.
func isEncodable(f *prog.Function, in *prog.Instr) bool {
	var room [6]prog.Operand
	scalars, literals := room[:0], 0
	for i, o := range in.Ops {
		isScalar := o.IsUse() && !f.IsVector(o) && (!o.Has(prog.Implicit) || o.Reg != isa.Exec && o.Reg != isa.ModeReg)
		isLiteral := false
		if !o.IsReg() && i < len(in.Op.Slots) {
			slot := &in.Op.Slots[i]
			isLiteral = slot.Accepts != isa.AcceptField && (!o.IsImm() || slot.Accepts&isa.AcceptInline == 0 || !f.Target.IsInline(o.Imm, slot.Type))
		}
		if o.Flags = 0; (isScalar || isLiteral) && !slices.Contains(scalars, o) {
			scalars = append(scalars, o)
		}
		if isLiteral {
			literals++ // LLVM 14 does not let equal ones share
		}
	}
	return literals <= 1 && (!in.Op.Family.IsVALU() || len(scalars) <= f.Target.ConstantBusLimit(in.Op))
}
