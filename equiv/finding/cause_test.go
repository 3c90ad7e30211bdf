package finding

import (
	"testing"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// causesOf shrinks the first few programs that a fault gets wrong.
func causesOf(t *testing.T, pass, fault string) map[string]bool {
	t.Helper()
	const failures, mostPrograms = 5, 5000
	pipelines, err := trial.New(trial.Spec{Passes: []string{pass}, Fault: fault}, nil)
	if err != nil {
		t.Fatal(err)
	}
	causes, runner := map[string]bool{}, trial.NewRunner(trial.Options{})
	for n, found := uint64(0), 0; found < failures; n++ {
		cases, err := runner.Run(t.Context(), pipelines[0], []*prog.Function{gen.ForPass(pass)(draw.Seeded(1, n), isa.DefaultTarget)})
		if err != nil || n == mostPrograms {
			t.Fatalf("%s: %d failures in %d programs; %v", fault, found, n, err)
		}
		if cases[0].Witness != nil {
			f, err := Reduce(t.Context(), trial.Options{}, cases[0])
			if err != nil {
				t.Fatal(err)
			}
			causes[f.Cause], found = true, found+1
		}
	}
	return causes
}

// These faults show on many opcodes, and shrink to the same few.
func TestCausesFollowFaultsNotOpcodes(t *testing.T) {
	for pass, faults := range map[string][]string{
		"fold-operands": {"copy-loses-subregister", "constant-loses-subregister", "constant-truncated", "bit-reversal-as-move"},
		"dpp-combine":   {"old-undefined-under-partial-mask", "bound-ctrl-under-partial-mask", "exec-lo-missed", "use-in-other-block", "clamp-dropped"},
	} {
		faultOf := map[string]string{}
		for _, fault := range faults {
			causes := causesOf(t, pass, fault)
			if len(causes) > 2 {
				t.Errorf("%s has the causes %v", fault, causes)
			}
			for cause := range causes {
				if other := faultOf[cause]; other != "" {
					t.Errorf("%s and %s share the cause %q", fault, other, cause)
				}
				faultOf[cause] = fault
			}
		}
	}
}
