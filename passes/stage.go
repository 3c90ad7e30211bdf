package passes

import (
	"fmt"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// RequireLowered fails if f still has a PHI or a control-flow pseudo.
func RequireLowered(f *prog.Function) error {
	for _, in := range f.Instrs {
		switch in.Op.Kind {
		case isa.Phi, isa.If, isa.Else, isa.IfBreak, isa.Loop, isa.EndCF:
			return fmt.Errorf("the function still has %v: run lower-control-flow first", in.Op)
		}
	}
	return nil
}

// IsAllocated reports whether f uses physical registers only.
func IsAllocated(f *prog.Function) bool { return !f.HasVirtuals() }
