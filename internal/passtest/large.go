package passtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// ManyIfs has two blocks for each if. The ifs are nested, or one after another.
func ManyIfs(t testing.TB, ifs int, nested bool) *prog.Function {
	var code strings.Builder
	code.WriteString("bb.0:\nliveins: $vgpr0\n%0:vgpr_32 = COPY $vgpr0\n")
	value, block := 0, 0
	var emit func(i int)
	emit = func(i int) {
		test, saved, inside, merged := 4*i+1, 4*i+2, 4*i+3, 4*i+4
		outside, from, join := value, block, block+2
		if nested {
			join = 2*ifs - i
		}
		block++
		fmt.Fprintf(&code, "%%%d:sreg_64 = V_CMP_NE_U32_e64 %d, %%%d\n%%%d:sreg_64 = SI_IF %%%[1]d, %%bb.%[5]d\n", test, i%64, outside, saved, join)
		fmt.Fprintf(&code, "bb.%d:\n%%%d:vgpr_32 = V_ADD_U32_e32 3, %%%d\n", block, inside, outside)
		if value = inside; nested && i+1 < ifs {
			emit(i + 1)
		}
		fmt.Fprintf(&code, "bb.%d:\n%%%d:vgpr_32 = PHI %%%d, %%bb.%d, %%%d, %%bb.%d\nSI_END_CF %%%d\n", join, merged, outside, from, value, block, saved)
		if value, block = merged, join; !nested && i+1 < ifs {
			emit(i + 1)
		}
	}
	emit(0)
	fmt.Fprintf(&code, "SI_RETURN_TO_EPILOG %%%d\n", value)
	return Read(t, isa.DefaultTarget, code.String())
}
