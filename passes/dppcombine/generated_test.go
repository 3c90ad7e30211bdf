package dppcombine

import (
	"testing"

	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/internal/passtest/behaviour"
)

func TestChangesMostProgramsIntoWhatLLVMAccepts(t *testing.T) {
	passtest.ChangesHalf(t, Builtin.New("", ""), gen.DPP)
}

func TestKeepsBehaviour(t *testing.T) { behaviour.IsKept(t, Builtin, gen.DPP) }

func FuzzKeepsBehaviour(f *testing.F) { behaviour.Fuzz(f, Builtin) }

func TestFaultsAreCaught(t *testing.T) { behaviour.FaultsDiffer(t, Builtin, 3000) }

func BenchmarkCopyAndRewrite(b *testing.B) { passtest.Benchmark(b, Builtin.New("", ""), gen.DPP) }
