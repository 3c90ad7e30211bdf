package gen

import (
	"testing"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa/prog"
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
