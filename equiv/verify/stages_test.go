package verify_test

import (
	"testing"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes/llc"
)

// On code of an earlier stage, most of these crash or fail LLVM's verifier.
func TestAPassWithNoGeneratorGetsCodeOfItsStage(t *testing.T) {
	for _, name := range []string{"llc-14", "llc-22"} {
		compiler, err := llc.Open(t.Context(), tooltest.Path(t, name))
		if err != nil {
			t.Fatal(err)
		}
		for pass, stage := range map[string]prog.Stage{
			"dead-mi-elimination": prog.SSA, "rename-independent-subregs": prog.TwoAddress, "machine-cp": prog.Allocated, "branch-folder": prog.Late,
		} {
			pipelines, err := trial.New(trial.Spec{Passes: []string{pass}}, compiler)
			if err != nil {
				t.Fatal(err)
			}
			if got := pipelines[0].Stage(t.Context()); got != stage {
				t.Errorf("%s of %s takes stage %d, want %d", pass, name, got, stage)
			}
			campaign := verify.Campaign{Pipelines: pipelines, Target: isa.DefaultTarget, Programs: 200}
			report, err := campaign.Search(t.Context(), func(c *trial.Case) bool {
				if c.Verdict.IsFinding() {
					t.Errorf("%s of %s on %s: %v: %s", pass, name, c.Before.Name, c.Verdict, c.Reason)
				}
				return true
			})
			if err != nil || report.Summary[equiv.Agree] == 0 {
				t.Errorf("%s of %s: %v, %v", pass, name, err, report.Summary)
			}
		}
	}
}
