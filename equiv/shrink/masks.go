package shrink

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

func isCarrier(in *prog.Instr) bool { return in.Op.Kind == isa.Phi || in.Op.Kind == isa.Copy }

// keptMasks are the registers in which structured control flow keeps lanes for
// later, and all that are copied to those. They may not hold arbitrary values.
func keptMasks(f *prog.Function) map[isa.Reg]bool {
	var open []isa.Reg
	for _, in := range f.Instrs {
		switch in.Op.Kind {
		case isa.EndCF, isa.Loop:
			open = append(open, in.Ops[0].Reg)
		case isa.Else:
			open = append(open, in.Arg(isa.Src0).Reg)
		case isa.IfBreak:
			open = append(open, in.Arg(isa.Src1).Reg)
		}
	}
	if open == nil {
		return nil
	}
	masks, sources := map[isa.Reg]bool{}, map[isa.Reg][]isa.Reg{}
	eachCarry(f, func(to, from isa.Reg) { sources[to] = append(sources[to], from) })
	for i := 0; i < len(open); i++ {
		if r := open[i]; !masks[r] {
			masks[r], open = true, append(open, sources[r]...)
		}
	}
	return masks
}

// eachCarry visits the scalar copies, those of PHIs included.
func eachCarry(f *prog.Function, visit func(to, from isa.Reg)) {
	for _, in := range f.Instrs {
		if !isCarrier(in) || f.IsVector(in.Ops[0]) {
			continue
		}
		for _, o := range in.Explicit() {
			if o.IsUse() {
				visit(in.Ops[0].Reg, o.Reg)
			}
		}
	}
}

// closers knows which registers an SI_END_CF reads, and which of those are to go.
type closers struct {
	closed, doomed map[isa.Reg]bool
	copies         map[isa.Reg][]isa.Reg
}

func findClosers(f *prog.Function) closers {
	c := closers{map[isa.Reg]bool{}, map[isa.Reg]bool{}, map[isa.Reg][]isa.Reg{}}
	eachCarry(f, func(to, from isa.Reg) { c.copies[from] = append(c.copies[from], to) })
	for _, in := range f.Instrs {
		if in.Op.Kind == isa.EndCF {
			c.closed[in.Ops[0].Reg] = true
		}
	}
	return c
}

// doom marks the SI_END_CF of a mask, and reports whether it has one.
func (c closers) doom(mask isa.Reg) (found bool) {
	for _, r := range append([]isa.Reg{mask}, c.copies[mask]...) {
		if c.closed[r] {
			c.doomed[r], found = true, true
		}
	}
	return found
}
