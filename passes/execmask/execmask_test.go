package execmask

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/internal/passtest"
)

var masks = strings.NewReplacer("SAVED", "$sgpr4_sgpr5", "MASK", "$sgpr6_sgpr7")

func run(t *testing.T, examples []passtest.Example) {
	t.Helper()
	for i := range examples {
		examples[i].Before, examples[i].After = masks.Replace(examples[i].Before), masks.Replace(examples[i].After)
	}
	passtest.RunExamples(t, Builtin.New("", ""), examples)
}

// The manuals define SAVEEXEC as EXEC = S0 op EXEC.
func TestOperationsAndOrders(t *testing.T) {
	var examples []passtest.Example
	add := func(cpu, op, sources, joined string) {
		e := passtest.Example{Name: cpu + " " + op + " " + sources, CPU: cpu}
		e.Before = fmt.Sprintf("SAVED = COPY $exec\nMASK = S_%s_B64 %s\n$exec = S_MOV_B64_term MASK", op, sources)
		if joined != "" {
			e.After = fmt.Sprintf("SAVED = S_%s_SAVEEXEC_B64 $vcc", joined)
		}
		examples = append(examples, e)
	}
	for _, op := range []string{"AND", "OR", "XOR", "NAND", "NOR", "XNOR"} {
		add("gfx803", op, "$vcc, SAVED", op)
		add("gfx803", op, "SAVED, $vcc", op)
	}
	for _, op := range []string{"ANDN", "ORN"} {
		add("gfx803", op+"2", "$vcc, SAVED", op+"2")
		add("gfx803", op+"2", "SAVED, $vcc", "")
		add("gfx900", op+"2", "SAVED, $vcc", op+"1")
	}
	add("gfx900", "AND", "SAVED, SAVED", "")
	run(t, examples)
}

func TestWhatStandsBetween(t *testing.T) {
	sequence := func(first, second, after string) string {
		return fmt.Sprintf("SAVED = COPY $exec\n%s\nMASK = S_AND_B64 SAVED, $vcc\n%s\n$exec = COPY MASK\n%s", first, second, after)
	}
	const joined = "SAVED = S_AND_SAVEEXEC_B64 $vcc\n"
	const vector, spill = "$vgpr0 = COPY $vgpr1\n", "$vgpr0 = V_WRITELANE_B32 $sgpr4, 0, $vgpr0\n"
	run(t, []passtest.Example{
		{Name: "vector code before the operation", Before: sequence(vector, "", ""), After: vector + joined},
		{Name: "vector code after it", Before: sequence("", vector, "")},
		{Name: "a scalar spill after it", Before: sequence("", spill, ""), After: joined + spill},
		{Name: "a scalar spill before it", Before: sequence(spill, "", "")},
		{Name: "the mask is read", Before: sequence("", "$sgpr8 = S_NOT_B32 $sgpr7", ""), After: joined + "$sgpr8 = S_NOT_B32 $exec_hi"},
		{Name: "the mask is changed", Before: sequence("", "$sgpr7 = S_MOV_B32 0", "")},
		{Name: "EXEC is read", Before: sequence("", "$sgpr8 = S_MOV_B32 $exec_lo", "")},
		{Name: "half of EXEC is written", Before: sequence("$exec_hi = S_MOV_B32 0", "", "")},
		{Name: "the mask is read afterwards", Before: sequence("", "", "$sgpr8 = COPY $sgpr6")},
		{Name: "the mask is live out", Before: sequence("", "", "bb.1:\nSI_RETURN_TO_EPILOG $sgpr7")},
		{Name: "wave32", CPU: "gfx1030", Before: `
			$sgpr4 = COPY $exec_lo
			$sgpr5 = S_OR_B32 $sgpr4, -1
			$exec_lo = S_MOV_B32 $sgpr5`, After: "$sgpr4 = S_OR_SAVEEXEC_B32 -1"},
		{Name: "virtual registers", Before: "%0:sreg_64 = COPY $exec", Refusal: "regalloc-fast"},
		{Name: "pseudos", Before: "SI_END_CF $vcc", Refusal: "lower-control-flow"},
	})
}
