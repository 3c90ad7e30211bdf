package lowercf

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A pendingRestore is the part of SI_END_CF or SI_ELSE that switches lanes back on.
type pendingRestore struct {
	pseudo *prog.Instr
	after  int // how many instructions run before it
}

// findRestores lists a block's restores in the order in which they run. That
// is at the top, unless the block computes the mask: then SI_END_CF stays where
// it is, and SI_ELSE restores as soon as it can.
func findRestores(code []prog.Instr) ([]pendingRestore, error) {
	var restores []pendingRestore
	for i := range code {
		pseudo := &code[i]
		if pseudo.Op.Kind != isa.EndCF && pseudo.Op.Kind != isa.Else {
			continue
		}
		after := i
		for after > 0 && !code[after-1].Writes(pseudo.Arg(isa.Src0).Reg) {
			after--
		}
		if after > 0 && pseudo.Op.Kind == isa.EndCF {
			after = i
		}
		if needsSCC(code[after:i]) {
			return nil, fmt.Errorf("SCC is live where %v restores EXEC", pseudo.Op)
		}
		restores = append(restores, pendingRestore{pseudo, after})
	}
	slices.SortStableFunc(restores, func(a, b pendingRestore) int { return cmp.Compare(a.after, b.after) })
	return restores, nil
}

func needsSCC(code []prog.Instr) bool {
	first := slices.IndexFunc(code, func(in prog.Instr) bool { return in.Reads(isa.SCC) || in.Writes(isa.SCC) })
	return first >= 0 && code[first].Reads(isa.SCC)
}

func (l *lowering) restore(s section, pseudo *prog.Instr) {
	mask := *pseudo.Arg(isa.Src0)
	if pseudo.Op.Kind == isa.Else {
		l.arrived = l.defineMask(s, "S_OR_SAVEEXEC", mask)
	} else {
		l.emit(s, l.Target.MaskOpcode("S_OR"), l.exec, l.exec, mask)
	}
}
