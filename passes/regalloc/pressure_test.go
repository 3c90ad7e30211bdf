package regalloc

import (
	"testing"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/internal/passtest/behaviour"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A function that names most registers itself makes the allocator evict.
func TestKeepsBehaviourWithFewRegisters(t *testing.T) {
	const vgprsLeft, sgprsLeft = 24, 20
	behaviour.IsKept(t, Builtin, func(s draw.Source, target isa.Target) *prog.Function {
		f := draw.OneOf(s, gen.LoweredControlFlow, gen.Mix)(s, target)
		for i := vgprsLeft; i < isa.NumVGPRs; i++ {
			f.Blocks[0].LiveIns = append(f.Blocks[0].LiveIns, isa.V(i, 1))
		}
		for i := sgprsLeft; i < usableSGPRs; i++ {
			f.Blocks[0].LiveIns = append(f.Blocks[0].LiveIns, isa.S(i, 1))
		}
		return f
	})
}
