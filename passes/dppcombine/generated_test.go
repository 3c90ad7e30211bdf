package dppcombine

import (
	"testing"

	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/internal/passtest/behaviour"
)

func TestChangesMostProgramsIntoWhatLLVMAccepts(t *testing.T) {
	const programs = 80
	for _, target := range passtest.Targets(t) {
		changed := passtest.Changed(t, Builtin.New("", ""), gen.DPP, target, programs)
		if len(changed) < programs/2 {
			t.Fatalf("%v: only %d of %d programs changed", target, len(changed), programs)
		}
		passtest.LLVMAccepts(t, changed, passtest.VersionsFor(target)...)
	}
}

func TestKeepsBehaviour(t *testing.T) { behaviour.IsKept(t, Builtin, gen.DPP) }

func FuzzKeepsBehaviour(f *testing.F) { behaviour.Fuzz(f, Builtin) }

func TestFaultsAreCaught(t *testing.T) { behaviour.FaultsDiffer(t, Builtin, 3000) }

func BenchmarkCopyAndRewrite(b *testing.B) { passtest.Benchmark(b, Builtin.New("", ""), gen.DPP) }
