package gen

import (
	"testing"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/wellformed"
)

var flowGenerators = []Generator{ControlFlow, ControlFlowWithoutPHIs, LoweredControlFlow, TwoAddressControlFlow, AllocatedControlFlow}

func TestControlFlowIsWellFormed(t *testing.T) {
	const programsEach, forLLVM = 200, 15
	for _, target := range passtest.Targets(t) {
		var sample []*prog.Function
		for _, generate := range flowGenerators {
			for i := range uint64(programsEach) {
				f := generate(draw.Seeded(1, i), target)
				if problems := wellformed.Check(f); problems != nil {
					t.Fatalf("%v: %v in\n%s", target, problems[0], mir.Body(f))
				}
				if i < forLLVM {
					sample = append(sample, f)
				}
			}
		}
		passtest.LLVMAccepts(t, sample, passtest.VersionsFor(target)...)
	}
}

func BenchmarkControlFlow(b *testing.B) { benchmarkGenerator(b, ControlFlow) }

func BenchmarkLoweredControlFlow(b *testing.B) { benchmarkGenerator(b, LoweredControlFlow) }

func BenchmarkAllocatedControlFlow(b *testing.B) { benchmarkGenerator(b, AllocatedControlFlow) }
