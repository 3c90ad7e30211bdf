package lowercf

import (
	"testing"

	"github.com/gcnsim/gcnsim/internal/passtest"
)

func TestExamples(t *testing.T) {
	passtest.RunExamples(t, Builtin.New("", ""), []passtest.Example{
		{Name: "a plain if saves all of EXEC", Before: `
			%0:sreg_64 = SI_IF $vcc, %bb.2
			bb.1:
			bb.2:
			SI_END_CF %0`, After: `
			%0:sreg_64 = COPY $exec, implicit-def $exec
			%1:sreg_64 = S_AND_B64 %0, $vcc
			$exec = S_MOV_B64_term %1
			S_CBRANCH_EXECZ %bb.2
			bb.1:
			bb.2:
			$exec = S_OR_B64 $exec, %0`},
		{Name: "lanes that the arm switches off stay off", CPU: "gfx1030", Before: `
			%0:sreg_32 = SI_IF $vcc_lo, %bb.2
			bb.1:
			$exec_lo = S_MOV_B32 0
			bb.2:
			SI_END_CF %0`, After: `
			%1:sreg_32 = COPY $exec_lo, implicit-def $exec_lo
			%2:sreg_32 = S_AND_B32 %1, $vcc_lo
			%0:sreg_32 = S_XOR_B32 %2, %1
			$exec_lo = S_MOV_B32_term %2
			S_CBRANCH_EXECZ %bb.2
			bb.1:
			$exec_lo = S_MOV_B32 0
			bb.2:
			$exec_lo = S_OR_B32 $exec_lo, %0`},
		{Name: "if and else, with vector PHIs after each restore", Before: `
			%9:vgpr_32 = COPY $vgpr0
			%0:sreg_64 = SI_IF $vcc, %bb.2
			bb.1:
			bb.2:
			%1:vgpr_32 = PHI undef %9, %bb.0, %9, %bb.1
			%2:sreg_64 = SI_ELSE %0, %bb.3
			bb.3:
			SI_END_CF %2`, After: `
			%9:vgpr_32 = COPY $vgpr0
			%3:vgpr_32 = IMPLICIT_DEF
			%4:sreg_64 = COPY $exec, implicit-def $exec
			%5:sreg_64 = S_AND_B64 %4, $vcc
			%0:sreg_64 = S_XOR_B64 %5, %4
			$exec = S_MOV_B64_term %5
			S_CBRANCH_EXECZ %bb.2
			bb.1:
			%3 = COPY %9
			bb.2:
			%6:sreg_64 = S_OR_SAVEEXEC_B64 %0
			%1:vgpr_32 = COPY %3
			%2:sreg_64 = S_AND_B64 $exec, %6
			$exec = S_XOR_B64_term $exec, %2
			S_CBRANCH_EXECZ %bb.3
			bb.3:
			$exec = S_OR_B64 $exec, %2`},
		{Name: "a loop", Before: `
			%0:sreg_64 = S_MOV_B64 0
			bb.1:
			%1:sreg_64 = PHI %0, %bb.0, %2, %bb.1
			%2:sreg_64 = SI_IF_BREAK $vcc, %1
			SI_LOOP %2, %bb.1
			bb.2:
			SI_END_CF %2`, After: `
			%0:sreg_64 = S_MOV_B64 0
			%3:sreg_64 = COPY %0
			bb.1:
			%1:sreg_64 = COPY %3
			%4:sreg_64 = S_AND_B64 $exec, $vcc
			%2:sreg_64 = S_OR_B64 %4, %1
			%3 = COPY %2
			$exec = S_ANDN2_B64_term $exec, %2
			S_CBRANCH_EXECNZ %bb.1
			bb.2:
			$exec = S_OR_B64 $exec, %2`},
		{Name: "a PHI takes the mask of SI_IF, and feeds the restore", Before: `
			%0:sreg_64 = SI_IF $vcc, %bb.1
			bb.1:
			%1:sreg_64 = PHI %0, %bb.0
			$vgpr0 = V_MOV_B32_e32 1
			SI_END_CF %1`, After: `
			%2:sreg_64 = COPY $exec, implicit-def $exec
			%3:sreg_64 = S_AND_B64 %2, $vcc
			%0:sreg_64 = S_XOR_B64 %3, %2
			%4:sreg_64 = COPY %0
			$exec = S_MOV_B64_term %3
			S_CBRANCH_EXECZ %bb.1
			bb.1:
			%1:sreg_64 = COPY %4
			$exec = S_OR_B64 $exec, %1
			$vgpr0 = V_MOV_B32_e32 1`},
		{Name: "a restore waits for its mask, and the vector PHIs run again", Before: `
			%0:vgpr_32 = COPY $vgpr0
			bb.1:
			%1:vgpr_32 = PHI %0, %bb.0
			%2:sreg_64 = COPY $vcc
			SI_END_CF %2`, After: `
			%0:vgpr_32 = COPY $vgpr0
			%3:vgpr_32 = COPY %0
			bb.1:
			%1:vgpr_32 = COPY %3
			%2:sreg_64 = COPY $vcc
			$exec = S_OR_B64 $exec, %2
			%1 = COPY %3`},
		{Name: "SCC is live at the restore", Refusal: "bb.0: SCC is live", Before: `
			%0:sreg_32 = S_CSELECT_B32 1, 2
			SI_END_CF $vcc`},
		{Name: "allocated code", Refusal: "already allocated", Before: "SI_END_CF $vcc"},
	})
}
