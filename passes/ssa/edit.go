package ssa

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// removed holds the place of an instruction until Commit.
var removed = isa.NewUnmodelled("removed", 0)

// Remove deletes the instruction at a site.
func (v *Values) Remove(s Site) {
	*v.Instr(s) = prog.Instr{Op: removed}
	v.edited = true
}

// Extend is o for use at a new place, which may come after its last use so far.
func (v *Values) Extend(o prog.Operand) prog.Operand {
	if o.IsVirtual() {
		v.regs[o.Reg.Index].extended, v.edited = true, true
	}
	return o.Without(prog.Killed)
}

// Commit closes the gaps that Remove left, and drops the killed flags that
// Extend may have made stale. After it, v no longer describes the function.
func (v *Values) Commit() {
	if !v.edited {
		return
	}
	for b := range v.f.Blocks {
		block := &v.f.Blocks[b]
		block.Instrs = slices.DeleteFunc(block.Instrs, func(in prog.Instr) bool { return in.Op == removed })
		for i := range block.Instrs {
			ops := block.Instrs[i].Ops
			for j := range ops {
				if o := &ops[j]; o.Has(prog.Killed) && o.IsVirtual() && v.regs[o.Reg.Index].extended {
					o.Flags &^= prog.Killed
				}
			}
		}
	}
}
