package endcf

import (
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/internal/passtest"
)

// dropping is an example in which the lines that start with a minus must go.
func dropping(name, code string) passtest.Example {
	e := passtest.Example{Name: name}
	for line := range strings.Lines(code) {
		line, isDropped := strings.CutPrefix(strings.TrimLeft(line, "\t"), "-")
		if e.Before += line; !isDropped {
			e.After += line
		}
	}
	return e
}

const twoIfs = `
	%0:sreg_64 = COPY $exec
	$exec = S_AND_B64 %0, $vcc
	S_CBRANCH_EXECZ %bb.3
	bb.1:
	%1:sreg_64 = S_AND_SAVEEXEC_B64 $sgpr0_sgpr1
	bb.2:
	`

const outerEnd = `
	bb.3:
	$exec = S_OR_B64 $exec, %0`

func TestCollapse(t *testing.T) {
	const innerEnd = "$exec = S_OR_B64 $exec, %1\n"
	passtest.RunExamples(t, Builtin.New("", ""), []passtest.Example{
		dropping("adjacent", twoIfs+"-"+innerEnd+outerEnd),
		dropping("scalar code between", twoIfs+"-"+innerEnd+"$sgpr2 = S_MOV_B32 1"+outerEnd),
		dropping("a vector copy between", twoIfs+innerEnd+"$vgpr0 = COPY $vgpr1"+outerEnd),
		dropping("EXEC is read between", twoIfs+innerEnd+"$sgpr2 = S_MOV_B32 $exec_hi"+outerEnd),
		dropping("SCC is read between", twoIfs+innerEnd+"$sgpr2 = S_CSELECT_B32 1, 2"+outerEnd),
		dropping("the outer mask changes", twoIfs+innerEnd+"%0 = S_MOV_B64 0"+outerEnd),
		dropping("a path avoids the outer restore", twoIfs+innerEnd+"S_CBRANCH_VCCZ %bb.4"+outerEnd+"\nbb.4:"),
		dropping("the restores are crossed", twoIfs+"$exec = S_OR_B64 $exec, %0\nbb.3:\n"+innerEnd),
		dropping("the outer mask is not all of EXEC", `
			%0:sreg_64 = S_ANDN2_B64 $exec, $vcc
			$exec = S_AND_B64 $exec, $vcc
			%1:sreg_64 = S_AND_SAVEEXEC_B64 $sgpr0_sgpr1
			$exec = S_OR_B64 $exec, %1
			$exec = S_OR_B64 $exec, %0`),
		dropping("the inner mask has other lanes", `
			%0:sreg_64 = S_OR_SAVEEXEC_B64 -1
			%1:sreg_64 = S_AND_SAVEEXEC_B64 $vcc
			$exec = S_OR_B64 $exec, %1
			$exec = S_OR_B64 $exec, %0`),
		dropping("a loop ends with its if", `
			%0:sreg_64 = S_AND_SAVEEXEC_B64 $vcc
			%1:sreg_64 = S_MOV_B64 0
			bb.1:
			%2:sreg_64 = S_AND_B64 $sgpr0_sgpr1, $exec
			%1 = S_OR_B64 %2, %1
			$exec = S_ANDN2_B64_term $exec, %1
			S_CBRANCH_EXECNZ %bb.1
			bb.2:
			-`+innerEnd+outerEnd),
		{Name: "pseudos", Before: "SI_END_CF $vcc", Refusal: "lower-control-flow"},
	})
}

func TestCodeBeforeTheExit(t *testing.T) {
	const restore = "$exec = S_OR_B64 $exec, $vcc\n"
	passtest.RunExamples(t, Builtin.New("", ""), []passtest.Example{
		dropping("S_ENDPGM", "$vgpr0 = COPY $vgpr1\n-"+restore+"bb.1:\n-$sgpr0 = S_MOV_B32 1\nS_ENDPGM 0"),
		dropping("SI_RETURN_TO_EPILOG", restore+"$sgpr0 = S_MOV_B32 1\nSI_RETURN_TO_EPILOG"),
		dropping("S_ENDPGM that names a VGPR", restore+"S_ENDPGM 0, implicit $vgpr0"),
		dropping("S_ENDPGM that names an SGPR", "$sgpr0 = S_MOV_B32 1\n-"+restore+"S_ENDPGM 0, implicit $sgpr0"),
		dropping("a scalar store", "$sgpr2 = S_MOV_B32 1\nS_STORE_DWORD_IMM $sgpr2, $sgpr0_sgpr1, 0, 0\n-"+restore+"S_ENDPGM 0"),
		dropping("a barrier", restore+"S_BARRIER\nS_ENDPGM 0"),
		dropping("a wait", restore+"S_WAITCNT 0\nS_ENDPGM 0"),
		dropping("a branch that needs it", restore+"S_CBRANCH_EXECZ %bb.0\nbb.1:\nS_ENDPGM 0"),
	})
}
