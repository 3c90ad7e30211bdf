package foldoperands

import (
	"testing"

	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/internal/passtest"
)

func TestChangesMostProgramsIntoWhatLLVMAccepts(t *testing.T) {
	const programs = 80
	for _, target := range passtest.Targets(t) {
		changed := passtest.Changed(t, Builtin.New("", ""), gen.Foldable, target, programs)
		if len(changed) < programs/2 {
			t.Fatalf("%v: only %d of %d programs changed", target, len(changed), programs)
		}
		passtest.LLVMAccepts(t, changed, passtest.VersionsFor(target)...)
	}
}

func BenchmarkCopyAndRewrite(b *testing.B) { passtest.Benchmark(b, Builtin.New("", ""), gen.Foldable) }
