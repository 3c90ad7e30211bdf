package finding

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

func reduced(t *testing.T, p trial.Pipeline, f *prog.Function) *Finding {
	t.Helper()
	options := trial.Options{Seed: 1}
	cases, err := trial.NewRunner(options).Run(t.Context(), p, []*prog.Function{f})
	if err != nil || cases[0].Verdict != equiv.Differ {
		t.Fatalf("the function does not fail: %+v, %v", cases, err)
	}
	found, err := Reduce(t.Context(), options, cases[0])
	if err != nil || found.Verdict != equiv.Differ {
		t.Fatalf("shrinking gives %+v, %v", found, err)
	}
	return found
}

func TestAFailureAmongManyBlocksShrinks(t *testing.T) {
	pipelines, err := trial.New(trial.Spec{Passes: []string{"lower-control-flow"}, Fault: "phi-before-restore"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, nested := range []bool{false, true} {
		if found := reduced(t, pipelines[0], passtest.ManyIfs(t, 250, nested)); found.Instructions > 10 {
			t.Errorf("nested=%v: %d instructions are left", nested, found.Instructions)
		}
	}
}

// Spilling through memory computes many values that are new and innocent, and
// which of them comes first changes with each cut.
func TestAnUndefinedResultShrinksWhicheverInstructionIsBlamed(t *testing.T) {
	var code strings.Builder
	code.WriteString("bb.0:\nliveins: $vgpr0, $vgpr1\n%0:vgpr_32 = COPY $vgpr0\n%1:vgpr_32 = COPY $vgpr1\n")
	for i := range 250 {
		fmt.Fprintf(&code, `%%%[1]d:sreg_64_xexec = V_CMP_GT_U32_e64 %[6]d, %%0
%%%[2]d:sreg_64_xexec = COPY $exec
%%%[3]d:sreg_64_xexec = S_AND_B64 %%%[2]d, %%%[1]d
$exec = S_MOV_B64_term %%%[3]d
S_CBRANCH_EXECZ %%bb.%[5]d
bb.%[4]d:
%%1:vgpr_32 = V_ADD_U32_e32 %[7]d, %%1
bb.%[5]d:
$exec = S_OR_B64 $exec, %%%[2]d
%%1:vgpr_32 = V_XOR_B32_e32 %%0, %%1
`, 3*i+2, 3*i+3, 3*i+4, 2*i+1, 2*i+2, i%60, i%50+1)
	}
	code.WriteString("$vgpr0 = COPY %1\nSI_RETURN_TO_EPILOG $vgpr0")
	pipelines, err := trial.New(trial.Spec{Passes: []string{"regalloc-fast"}, Fault: "spill-after-exec-write"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range pipelines {
		if found := reduced(t, p, passtest.Read(t, isa.DefaultTarget, code.String())); found.Instructions > 10 {
			t.Errorf("%d instructions are left", found.Instructions)
		}
	}
}

func TestAFailureThatNeedsALongLoopShrinks(t *testing.T) {
	f := passtest.Read(t, isa.DefaultTarget, `bb.0:
liveins: $vgpr0
$vgpr0 = V_NOT_B32_e32 $vgpr0
$sgpr4 = S_MOV_B32 300
bb.1:
liveins: $vgpr0, $sgpr4
$sgpr4 = S_SUB_U32 $sgpr4, 1
S_CMP_LG_U32 $sgpr4, 0
S_CBRANCH_SCC1 %bb.1
bb.2:
liveins: $vgpr0, $sgpr4
$vgpr0 = V_ADD_U32_e32 7, $vgpr0
SI_RETURN_TO_EPILOG $vgpr0`)
	// The pass goes wrong only while the whole loop is there.
	pass := passes.InProcess("test", func(f *prog.Function) error {
		body := mir.Body(f)
		for _, in := range f.Instrs {
			if in.Op.Name == "V_ADD_U32_e32" && strings.Contains(body, " 300") && strings.Contains(body, "S_SUB_U32") && strings.Contains(body, "S_CMP_LG") && len(f.Blocks) > 2 {
				in.Op = isa.Op("V_SUB_U32_e32")
			}
		}
		return nil
	})
	if found := reduced(t, trial.Pipeline{Pass: pass}, f); found.Instructions >= f.NumInstrs() {
		t.Errorf("it shrinks to\n%s", mir.Body(found.Before))
	}
}
