package gen

import (
	"maps"
	"slices"
	"testing"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/wellformed"
)

func TestLLVMAcceptsALUPrograms(t *testing.T) {
	const programsEach = 40
	for _, target := range passtest.Targets(t) {
		var functions []*prog.Function
		for _, generate := range []Generator{Mix, DPP, Foldable} {
			for i := range uint64(programsEach) {
				functions = append(functions, generate(draw.Seeded(1, i), target))
			}
		}
		passtest.LLVMAccepts(t, functions, passtest.VersionsFor(target)...)
	}
}

func TestProgramsForLLVMsPassesAreLegal(t *testing.T) {
	const programsEach, forLLVM = 40, 6
	for seed, target := range append(passtest.Targets(t), passtest.Target(t, "tahiti"), passtest.Target(t, "gfx908")) {
		var sample []*prog.Function
		for _, pass := range slices.Sorted(maps.Keys(llvmGenerators)) {
			for i := range uint64(programsEach) {
				f := ForPass(pass)(draw.Seeded(uint64(seed), i), target)
				if problems := wellformed.Check(f); problems != nil {
					t.Fatalf("%s on %v: %v in\n%s", pass, target, problems[0], mir.Body(f))
				}
				if i < forLLVM {
					sample = append(sample, f)
				}
			}
		}
		passtest.LLVMAccepts(t, sample, passtest.VersionsFor(target)...)
	}
}
