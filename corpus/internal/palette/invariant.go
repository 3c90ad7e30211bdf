package palette

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// LaneFlags is the mask that in defines, if LLVM promises nothing of its bits
// for inactive lanes: a carry, a class test, or a comparison with SDWA or DPP.
func LaneFlags(in *prog.Instr) *prog.Operand {
	op := in.Op
	if op.Family == isa.VOPC && op.Form == isa.E64 && !op.Has(isa.RawFloats) {
		return nil
	}
	return in.Arg(isa.MaskDst)
}

// IsLooseBroadcast reports whether in copies a scalar into VGPRs with no use of
// EXEC. LLVM may read the scalar instead, even after a loop has changed it.
func IsLooseBroadcast(f *prog.Function, in *prog.Instr) bool {
	if in.Op.Kind != isa.Copy || in.Reads(isa.Exec) {
		return false
	}
	dst := in.Ops[0]
	return dst.IsVirtual() && f.IsVector(dst) && !f.VRegs[dst.Reg.Index].IsLaneBool() && !f.IsVector(in.Ops[1])
}

// MayModify reports whether a source's modifiers may be set. An accumulator has
// the operand only for the sake of its layout.
func MayModify(op *isa.Opcode, modifiers isa.Role) bool {
	return modifiers != isa.Mods2 || !op.Has(isa.Accumulates)
}
