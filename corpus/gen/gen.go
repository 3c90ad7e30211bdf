// Package gen generates programs to test passes on. They are valid, mostly
// defined, and return their results, so that a wrong rewrite shows.
//
// A generator is rich in what its pass matches and in near misses, but knows
// nothing of the faults that the pass may have.
package gen

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A Generator makes one program for a target. The same choices give the same
// program.
type Generator func(draw.Source, isa.Target) *prog.Function

// generators maps the passes that llvmGenerators lacks to what suits them.
var generators = map[string]Generator{
	"dpp-combine":        DPP,
	"fold-operands":      Foldable,
	"lower-control-flow": ControlFlow, "phi-node-elimination": ControlFlow,
	"collapse-endcf": LoweredControlFlow,
	"regalloc-fast":  LoweredControlFlow, "regallocfast": TwoAddressControlFlow,
	"optimize-exec-masking": AllocatedControlFlow,
}

// ForPass is the generator that suits a pass, by our name for it or LLVM's. A pass
// with no generator of its own gets SSA code.
func ForPass(name string) Generator {
	generate, _ := ForStage(name, prog.SSA)
	return generate
}

// Mix makes straight-line SSA code from the target's whole ALU.
func Mix(s draw.Source, t isa.Target) *prog.Function {
	const fewestSteps, mostSteps = 8, 32
	b := newBuilder(s, t)
	b.steps(draw.Between(s, fewestSteps, mostSteps))
	return b.finish()
}
