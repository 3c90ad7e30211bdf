package gen

import (
	"testing"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/wellformed"
)

func TestOneSeedGivesOneProgram(t *testing.T) {
	distinct := map[uint64]bool{}
	const programs = 500
	for i := range uint64(programs) {
		hash := Mix(draw.Seeded(1, i), isa.DefaultTarget).Hash()
		if again := Mix(draw.Seeded(1, i), isa.DefaultTarget).Hash(); again != hash {
			t.Fatalf("program %d came out in two ways", i)
		}
		distinct[hash] = true
	}
	if len(distinct) != programs {
		t.Errorf("%d of %d programs are distinct", len(distinct), programs)
	}
}

func TestALUProgramsAreWellFormed(t *testing.T) {
	const programsEach = 300
	targets := append(passtest.Targets(t), passtest.Target(t, "tahiti"), passtest.Target(t, "gfx942"))
	for _, target := range targets {
		for _, generate := range []Generator{Mix, DPP, Foldable} {
			for i := range uint64(programsEach) {
				f := generate(draw.Seeded(1, i), target)
				if problems := wellformed.Check(f); len(problems) > 0 {
					t.Fatalf("%v: %v in\n%s", target, problems, mir.Body(f))
				}
			}
		}
	}
}

func TestForPassTakesOurNamesAndLLVMs(t *testing.T) {
	hash := func(generate Generator) uint64 { return generate(draw.Seeded(1, 0), isa.DefaultTarget).Hash() }
	for name, want := range map[string]Generator{"dpp-combine": DPP, "fold-operands": Foldable, "machine-cse": llvmGenerators["machine-cse"].generate, "unheard-of": byStage[prog.SSA].generate} {
		if hash(ForPass(name)) != hash(want) {
			t.Errorf("%s gets the wrong generator", name)
		}
	}
}

func BenchmarkMix(b *testing.B) { benchmarkGenerator(b, Mix) }

func BenchmarkDPP(b *testing.B) { benchmarkGenerator(b, DPP) }

func BenchmarkFoldable(b *testing.B) { benchmarkGenerator(b, Foldable) }

func benchmarkGenerator(b *testing.B, generate Generator) {
	b.ReportAllocs()
	s, instrs := draw.Seeded(1, 0), 0
	for b.Loop() {
		instrs += generate(s, isa.DefaultTarget).NumInstrs()
	}
	b.ReportMetric(float64(instrs)/float64(b.N), "instrs/op")
}
