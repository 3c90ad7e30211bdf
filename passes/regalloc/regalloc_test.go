package regalloc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
)

const anIf = `
	%0:vgpr_32 = COPY $vgpr0
	%1:sreg_32 = COPY $exec_lo
	$exec_lo = S_AND_B32_term %1, $vcc_lo
	bb.1:
	$exec_lo = S_OR_B32 $exec_lo, %1
	$vgpr0 = COPY %0`

func TestSpillsStandOnTheRightSideOfExec(t *testing.T) {
	for variant, want := range map[string]string{
		toVGPRLanes: `
			$vgpr10 = COPY $vgpr0
			$sgpr5 = COPY $exec_lo
			SI_SPILL_V32_SAVE $vgpr10, %stack.0, $sgpr32, 0
			$vgpr1 = V_WRITELANE_B32 $sgpr5, 0, $vgpr1
			$exec_lo = S_AND_B32_term $sgpr5, $vcc_lo
			$sgpr5 = V_READLANE_B32 $vgpr1, 0
			$exec_lo = S_OR_B32 $exec_lo, $sgpr5
			$vgpr10 = SI_SPILL_V32_RESTORE %stack.0, $sgpr32, 0
			$vgpr0 = COPY $vgpr10`,
		toMemory: `
			$vgpr2 = COPY $vgpr0
			$sgpr5 = COPY $exec_lo
			SI_SPILL_V32_SAVE $vgpr2, %stack.0, $sgpr32, 0
			$sgpr4 = S_MOV_B32 $exec_lo
			$exec_lo = S_MOV_B32 -1
			$vgpr1 = V_MOV_B32_e32 $sgpr5
			SI_SPILL_V32_SAVE $vgpr1, %stack.1, $sgpr32, 0
			$exec_lo = S_MOV_B32 $sgpr4
			$exec_lo = S_AND_B32_term $sgpr5, $vcc_lo
			$sgpr4 = S_MOV_B32 $exec_lo
			$exec_lo = S_MOV_B32 -1
			$vgpr1 = SI_SPILL_V32_RESTORE %stack.1, $sgpr32, 0
			$sgpr5 = V_READFIRSTLANE_B32 $vgpr1
			$exec_lo = S_MOV_B32 $sgpr4
			$exec_lo = S_OR_B32 $exec_lo, $sgpr5
			$vgpr2 = SI_SPILL_V32_RESTORE %stack.0, $sgpr32, 0
			$vgpr0 = COPY $vgpr2`,
	} {
		f := passtest.Read(t, passtest.Target(t, "gfx1030"), anIf)
		if err := Builtin.New(variant, "")(f); err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, in := range f.Instrs {
			explicit, _, _ := strings.Cut(mir.FormatInstr(f, in), ", implicit")
			got += "\n\t\t\t" + explicit
		}
		if got != want {
			t.Errorf("%s: got%s\nwant%s", variant, got, want)
		}
	}
}

func TestExamples(t *testing.T) {
	passtest.RunExamples(t, Builtin.New(toMemory, ""), []passtest.Example{
		{Name: "a tied source is copied", Before: `
			%0:vgpr_32 = COPY $vgpr0
			%1:vgpr_32 = V_MOV_B32_dpp %0, %0, 1, 15, 15, 0
			SI_RETURN_TO_EPILOG %0, %1`, After: `
			$vgpr2 = COPY $vgpr0
			$vgpr3 = COPY $vgpr2
			$vgpr3 = V_MOV_B32_dpp $vgpr3, $vgpr2, 1, 15, 15, 0
			SI_RETURN_TO_EPILOG $vgpr2, $vgpr3`},
		{Name: "a tuple is aligned, and built part by part", Before: `
			%0:sreg_32 = COPY $sgpr0
			%1:sreg_64 = REG_SEQUENCE %0, %subreg.sub1, %0, %subreg.sub0
			$sgpr0 = COPY %1.sub1`, After: `
			$sgpr6 = COPY $sgpr0
			$sgpr8_sgpr9 = IMPLICIT_DEF
			$sgpr9 = COPY $sgpr6
			$sgpr8 = COPY $sgpr6
			$sgpr0 = COPY $sgpr9`},
		{Name: "a tuple that is its own source", Before: `
			%0:sreg_64 = COPY $vcc
			%0 = REG_SEQUENCE %0.sub1, %subreg.sub0, %0.sub0, %subreg.sub1`, After: `
			$sgpr6_sgpr7 = COPY $vcc
			$sgpr8_sgpr9 = IMPLICIT_DEF
			$sgpr8 = COPY $sgpr7
			$sgpr9 = COPY $sgpr6
			$sgpr6_sgpr7 = COPY $sgpr8_sgpr9`},
		{Name: "a terminator with a result makes room for its spill", Before: `
			%0:sreg_64 = S_MOV_B64_term 1`, After: `
			$sgpr6_sgpr7 = S_MOV_B64 1`},
		{Name: "allocated code", Before: "$vgpr0 = COPY $vgpr1", Refusal: "already allocated"},
		{Name: "pseudos", Before: "%0:sreg_64 = COPY $vcc\nSI_END_CF %0", Refusal: "lower-control-flow"},
		{Name: "lane booleans", Before: "%0:vreg_1 = COPY $vcc", Refusal: "vreg_1"},
	})
}

func TestTooManyOperandsAreRefused(t *testing.T) {
	code, exit := "", "S_ENDPGM 0"
	for i := range isa.NumSGPRs {
		code += fmt.Sprintf("%%%d:sreg_32 = S_MOV_B32 0\n", i)
		exit += fmt.Sprintf(", implicit %%%d", i)
	}
	passtest.RunExamples(t, Builtin.New("", ""), []passtest.Example{{Name: "scalars", Before: code + exit, Refusal: "more registers"}})
}
