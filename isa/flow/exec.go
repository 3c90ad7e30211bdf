package flow

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// IsOpaque reports whether in may read and write more than its operands say.
func IsOpaque(in *prog.Instr) bool { return in.Op.Kind == isa.Unmodelled || in.Op.Takes(isa.Callee) }

// MayWriteExec reports whether any bit of EXEC may be different after in.
func MayWriteExec(in *prog.Instr) bool { return IsOpaque(in) || in.Writes(isa.Exec) }

// DependsOnExec reports whether what in does may depend on EXEC. A COPY of
// VGPRs does, although no operand says so.
func DependsOnExec(f *prog.Function, in *prog.Instr) bool {
	if in.Op.Kind == isa.ReadLane || in.Op.Kind == isa.WriteLane {
		return in.Reads(isa.Exec)
	}
	return IsOpaque(in) || in.Op.Kind == isa.Return || slices.ContainsFunc(in.Ops, func(o prog.Operand) bool {
		return f.IsVector(o) || o.IsUse() && (o.Reg.Overlaps(isa.Exec) || o.Reg == isa.ExecZ)
	})
}

// PinAllocatedCopies gives each vector COPY an implicit use of EXEC, if f has no
// virtual registers. LLVM does so after allocation, and its later passes rely on it.
func PinAllocatedCopies(f *prog.Function) {
	if f.HasVirtuals() {
		return
	}
	for _, in := range f.Instrs {
		if isLooseCopy(f, in) {
			in.Ops = append(slices.Clip(in.Ops), prog.Use(isa.Exec).With(prog.Implicit))
		}
	}
}

// AreCopiesPinned reports whether f is allocated, and as PinAllocatedCopies leaves it.
func AreCopiesPinned(f *prog.Function) bool {
	for _, in := range f.Instrs {
		if isLooseCopy(f, in) {
			return false
		}
	}
	return !f.HasVirtuals()
}

func isLooseCopy(f *prog.Function, in *prog.Instr) bool {
	return in.Op == opCopy && f.IsVector(in.Ops[0]) && !slices.ContainsFunc(in.Ops[2:], func(o prog.Operand) bool { return o.Reg == isa.Exec })
}
