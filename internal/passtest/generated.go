package passtest

import (
	"testing"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

// Changed runs a pass on that many generated programs, and gives its output
// for those that it changes.
func Changed(t testing.TB, rewrite passes.Rewrite, generate func(draw.Source, isa.Target) *prog.Function, target isa.Target, programs int) []*prog.Function {
	t.Helper()
	var changed []*prog.Function
	for i := range uint64(programs) {
		f := generate(draw.Seeded(1, i), target)
		before := f.Hash()
		if err := rewrite(f); err != nil {
			t.Fatal(err)
		}
		if f.Hash() != before {
			changed = append(changed, f)
		}
	}
	return changed
}

// Benchmark times a pass on generated programs, without the generator but with
// the copy that passes.InProcess makes.
func Benchmark(b *testing.B, rewrite passes.Rewrite, generate func(draw.Source, isa.Target) *prog.Function) {
	programs := make([]*prog.Function, 256)
	for i := range programs {
		programs[i] = generate(draw.Seeded(1, uint64(i)), isa.DefaultTarget)
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if err := rewrite(programs[i%len(programs)].Clone()); err != nil {
			b.Fatal(err)
		}
	}
}

// ChangesHalf checks, on every target, that a pass changes at least half of the
// generated programs, and that LLVM's verifier accepts all the results.
func ChangesHalf(t *testing.T, rewrite passes.Rewrite, generate func(draw.Source, isa.Target) *prog.Function) {
	t.Helper()
	const programs = 80
	for _, target := range Targets(t) {
		changed := Changed(t, rewrite, generate, target, programs)
		if len(changed) < programs/2 {
			t.Fatalf("%v: only %d of %d programs changed", target, len(changed), programs)
		}
		LLVMAccepts(t, changed, VersionsFor(target)...)
	}
}

// ChangesAThird checks, in both wave sizes, that a pass changes at least a
// third of the generated programs, and that LLVM's verifier accepts a sample of
// the results.
func ChangesAThird(t *testing.T, rewrite passes.Rewrite, generate func(draw.Source, isa.Target) *prog.Function) {
	t.Helper()
	const programs, sample = 300, 40
	for _, cpu := range []string{"gfx803", "gfx1030"} {
		target := Target(t, cpu)
		changed := Changed(t, rewrite, generate, target, programs)
		if len(changed) < programs/3 {
			t.Fatalf("%s: only %d of %d programs changed", cpu, len(changed), programs)
		}
		LLVMAccepts(t, changed[:sample], VersionsFor(target)...)
	}
}
