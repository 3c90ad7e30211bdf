package finding

import (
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
	cases, err := trial.NewRunner(trial.Options{}).Run(t.Context(), p, []*prog.Function{f})
	if err != nil || cases[0].Verdict != equiv.Differ {
		t.Fatalf("the function does not fail: %+v, %v", cases, err)
	}
	found, err := Reduce(t.Context(), trial.Options{}, cases[0])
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
