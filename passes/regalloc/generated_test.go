package regalloc

import (
	"testing"

	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/internal/passtest/behaviour"
)

func TestKeepsBehaviour(t *testing.T) { behaviour.IsKept(t, Builtin, gen.LoweredControlFlow) }

func FuzzKeepsBehaviour(f *testing.F) { behaviour.Fuzz(f, Builtin) }

func TestFaultsAreCaught(t *testing.T) { behaviour.FaultsDiffer(t, Builtin, 400) }

func TestChangesAThirdIntoWhatLLVMAccepts(t *testing.T) {
	passtest.ChangesAThird(t, Builtin.New("", ""), gen.LoweredControlFlow)
}

func BenchmarkCopyAndRewrite(b *testing.B) {
	passtest.Benchmark(b, Builtin.New("", ""), gen.LoweredControlFlow)
}
