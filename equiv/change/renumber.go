package change

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// Renumbered is a copy of after whose virtual registers have the numbers of
// their partners in before, so that a diff shows only what the pass did.
func Renumbered(before, after *prog.Function) *prog.Function {
	partner := Between(before, after).After.partner
	renumbered := after.Clone()
	renumbered.VRegs = make([]*isa.Class, len(before.VRegs))
	number := make([]isa.Reg, len(after.VRegs))
	for _, in := range renumbered.Instrs {
		for i := range in.Ops {
			o := &in.Ops[i]
			if !o.IsVirtual() {
				continue
			}
			old := o.Reg.Index
			switch {
			case partner[old] != 0:
				number[old], renumbered.VRegs[partner[old]-1] = isa.Virt(int(partner[old]-1)), after.VRegs[old]
			case !number[old].IsVirtual():
				number[old] = renumbered.NewVReg(after.VRegs[old])
			}
			o.Reg = number[old]
		}
	}
	return renumbered
}

// Compacted is a copy of f whose virtual registers are numbered in the order
// in which they appear, as llc numbers them.
func Compacted(f *prog.Function) *prog.Function { return Renumbered(&prog.Function{}, f) }
