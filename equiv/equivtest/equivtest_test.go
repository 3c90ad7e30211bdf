package equivtest_test

import (
	"testing"

	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/equiv/equivtest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

func swapAdds(f *prog.Function) error {
	for _, in := range f.Instrs {
		if in.Op == isa.Op("V_ADD_U32_e64") {
			a, b := in.Arg(isa.Src0), in.Arg(isa.Src1)
			*a, *b = *b, *a
		}
	}
	return nil
}

func TestSwapAdds(t *testing.T) {
	equivtest.Check(t, passes.InProcess("swap-adds", swapAdds), gen.DPP)
}
