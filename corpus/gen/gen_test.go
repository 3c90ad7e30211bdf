package gen

import (
	"testing"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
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
