package finding

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/source"
	"github.com/gcnsim/gcnsim/passes/builtin"
	"github.com/gcnsim/gcnsim/passes/llc"
)

func pipelinesOf(t *testing.T, pass, fault string, compiler *llc.Compiler) []trial.Pipeline {
	t.Helper()
	pipelines, err := trial.New(trial.Spec{Passes: []string{pass}, Fault: fault}, compiler)
	if err != nil {
		t.Fatal(err)
	}
	return pipelines
}

// findingOf is nil if the pass gets f right.
func findingOf(t *testing.T, runner *trial.Runner, p trial.Pipeline, f *prog.Function) *Finding {
	t.Helper()
	cases, err := runner.Run(t.Context(), p, []*prog.Function{f})
	if err != nil {
		t.Fatal(err)
	}
	if !cases[0].Verdict.IsFinding() {
		return nil
	}
	found, err := Reduce(t.Context(), trial.Options{}, cases[0])
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// causesOf shrinks the first few programs that a fault gets wrong, and counts their causes.
func causesOf(t *testing.T, pass, fault string) map[string]int {
	t.Helper()
	const failures, mostPrograms = 6, 10_000
	pipelines, runner, causes := pipelinesOf(t, pass, fault, nil), trial.NewRunner(trial.Options{}), map[string]int{}
	for n, found := 0, 0; found < failures; n++ {
		if n == mostPrograms {
			t.Fatalf("%s: %d failures in %d programs", fault, found, n)
		}
		if f := findingOf(t, runner, pipelines[n%len(pipelines)], gen.ForPass(pass)(draw.Seeded(1, uint64(n)), isa.DefaultTarget)); f != nil {
			causes[f.Cause]++
			found++
		}
	}
	return causes
}

// A fault is one true cause. Two faults can make the same mistake on a program,
// so they may share a cause, but never all their causes.
func TestEachFaultHasAtMostTwoCausesAndIsToldFromTheOthers(t *testing.T) {
	for _, pass := range builtin.All() {
		t.Run(pass.Name, func(t *testing.T) {
			t.Parallel()
			faultOf := map[string]string{}
			for _, fault := range pass.FaultNames() {
				causes := causesOf(t, pass.Name, fault)
				if len(causes) > 2 {
					t.Errorf("%s has the causes %v", fault, causes)
				}
				all := list(slices.Collect(maps.Keys(causes)))
				if other := faultOf[all]; other != "" {
					t.Errorf("%s and %s both have the causes %s", fault, other, all)
				}
				faultOf[all] = fault
			}
		})
	}
}

func TestMergingSwappedTwinsIsOneCauseWhateverTheOpcode(t *testing.T) {
	compiler, err := llc.Open(t.Context(), tooltest.Path(t, "llc-22"))
	if err != nil {
		t.Fatal(err)
	}
	for _, opcode := range []string{"V_MUL_LO_U16_dpp", "V_AND_B32_dpp", "V_MAX_I32_dpp"} {
		f := passtest.Read(t, isa.DefaultTarget, strings.ReplaceAll(`bb.0:
  liveins: $vgpr0, $vgpr1
  %0:vgpr_32 = COPY $vgpr0
  %1:vgpr_32 = COPY $vgpr1
  %2:vgpr_32 = OP %0, %0, %1, 273, 15, 15, 0, implicit $exec
  %3:vgpr_32 = OP %0, %1, %0, 273, 15, 15, 0, implicit $exec
  SI_RETURN_TO_EPILOG implicit %3
`, " OP ", " "+opcode+" "))
		found := findingOf(t, trial.NewRunner(trial.Options{}), pipelinesOf(t, "machine-cse", "", compiler)[0], f)
		if found == nil || found.Cause != "machine-cse: the sources of an operation are swapped" {
			t.Errorf("%s: got %+v", opcode, found)
		}
	}
}

func TestKnownFaultsOfLLVMHaveCausesOfTheirOwn(t *testing.T) {
	compiler, err := llc.Open(t.Context(), tooltest.Path(t, "llc-22"))
	if err != nil {
		t.Fatal(err)
	}
	runner, fileOf := trial.NewRunner(trial.Options{}), map[string]string{}
	for _, pass := range []string{"si-fold-operands", "si-peephole-sdwa", "gcn-dpp-combine", "machine-cse"} {
		files, _ := filepath.Glob("../../corpus/kernels/llvm/" + pass + "/*.mir")
		if len(files) == 0 {
			t.Errorf("%s has no reproducers", pass)
		}
		for _, file := range files {
			module, err := source.Load(file, mir.Options{})
			if err != nil {
				t.Fatal(err)
			}
			found := findingOf(t, runner, pipelinesOf(t, pass, "", compiler)[0], module.Functions[0])
			if found == nil {
				t.Fatalf("%s does not fail", file)
			}
			if other := fileOf[found.Cause]; other != "" {
				t.Errorf("%s and %s share the cause %q", file, other, found.Cause)
			}
			fileOf[found.Cause] = file
		}
	}
}
