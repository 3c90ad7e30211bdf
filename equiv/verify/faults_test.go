package verify_test

import (
	"slices"
	"testing"

	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes/builtin"
)

const seeds = 20

// firstFinding goes through the programs of a default campaign until one fails.
func firstFinding(t *testing.T, pipelines []trial.Pipeline, seed uint64) (c trial.Case, programs int) {
	runner, generate := trial.NewRunner(trial.Options{Seed: seed}), gen.ForPass(pipelines[0].Passes[0])
	for index := range verify.DefaultPrograms {
		f := verify.Generate(generate, isa.DefaultTarget, seed, index)
		cases, err := runner.Run(t.Context(), verify.PipelineFor(pipelines, index), []*prog.Function{f})
		if err != nil {
			t.Fatal(err)
		}
		if cases[0].Verdict.IsFinding() {
			return cases[0], index + 1
		}
	}
	return trial.Case{}, verify.DefaultPrograms
}

func median(values []int) int { return slices.Sorted(slices.Values(values))[len(values)/2] }

// Run with -v, this prints the table of docs/passes.md.
func TestEveryFaultIsCaughtOnEverySeedAndShrinks(t *testing.T) {
	var sizes []int
	for _, pass := range builtin.All() {
		for _, fault := range pass.Faults {
			pipelines, err := trial.New(trial.Spec{Passes: []string{pass.Name}, Fault: fault.Name}, nil)
			if err != nil {
				t.Fatal(err)
			}
			var last trial.Case
			needed := make([]int, seeds)
			for seed := range needed {
				if last, needed[seed] = firstFinding(t, pipelines, uint64(seed+1)); last.Verdict != equiv.Differ {
					t.Fatalf("%s --fault %s --seed %d: no differ in %d programs: %s", pass.Name, fault.Name, seed+1, needed[seed], last.Reason)
				}
			}
			shrunk, err := finding.Reduce(t.Context(), trial.Options{Seed: seeds}, last)
			if err != nil || shrunk.Verdict != equiv.Differ {
				t.Fatalf("%s --fault %s: shrinking gives %+v, %v", pass.Name, fault.Name, shrunk, err)
			}
			sizes = append(sizes, shrunk.Instructions)
			t.Logf("| %s | `%s` | %s | %d | %d | %d |", pass.Name, fault.Name, fault.Summary, median(needed), slices.Max(needed), shrunk.Instructions)
		}
	}
	if size := median(sizes); size > 10 {
		t.Errorf("the median shrunk finding has %d instructions, and should have at most 10", size)
	}
}
