package prove

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// checkExact fails if the terms take for equal what may only look so, because
// lowering has put one value or one function where there could be many, or if
// the checker asks more of "after" than they do.
func checkExact(before, after *prog.Function) error {
	for _, f := range []*prog.Function{before, after} {
		for _, in := range f.Instrs {
			if hasStandIn(in) {
				return fmt.Errorf("%s is modelled with a made-up address or result", in.Op.Name)
			}
		}
	}
	if after.ABI.FrameLaidOut && after.ABI.Convention == prog.Callable {
		return errors.New("keeping the calling convention is tested, but not encoded")
	}
	if !maps.Equal(approximations(before), approximations(after)) {
		return errors.New("the two sides do not use the same approximate instructions")
	}
	if micro.StackPointer(before, 1) != micro.StackPointer(after, 1) {
		return errors.New("the two sides scale the stack pointer differently")
	}
	return nil
}

func hasStandIn(in *prog.Instr) bool {
	switch in.Op.Kind {
	case isa.Call, isa.GetPC, isa.GlobalAddress, isa.LDSSize, isa.InlineAsm, isa.Unmodelled:
		return true
	}
	return slices.ContainsFunc(in.Explicit(), func(o prog.Operand) bool { return o.Kind == prog.Symbolic })
}

func approximations(f *prog.Function) map[*isa.Row]int {
	counts := map[*isa.Row]int{}
	for _, in := range f.Instrs {
		if in.Op.Has(isa.Approximate) {
			counts[in.Op.Row]++
		}
	}
	return counts
}
