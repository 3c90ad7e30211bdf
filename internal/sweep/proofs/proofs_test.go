//go:build sweep

package proofs

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/prove"
	"github.com/gcnsim/gcnsim/equiv/prove/provetest"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/source"
)

// The prover gets each pair untested, so that nothing shields it from the wrong ones.
func TestProverAgreesWithKnownVerdicts(t *testing.T) {
	shared := os.Getenv("GCNSIM_SHARED")
	if shared == "" {
		t.Skip("GCNSIM_SHARED is not set")
	}
	checker := equiv.NewChecker(equiv.Options{Replays: 1})
	prover := prove.New(provetest.Solver(t), checker)
	for pattern, wrong := range map[string]equiv.Verdict{
		"miscompiled/*/after.mir": equiv.Proved, "miscompiled/*/fixed.mir": equiv.Differ, "correct/*/after.mir": equiv.Differ,
	} {
		paths, _ := filepath.Glob(filepath.Join(shared, "cases", pattern))
		if len(paths) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			mine, theirs, err := source.LoadPair(filepath.Join(filepath.Dir(path), "before.mir"), path, mir.Options{})
			if err != nil {
				t.Fatal(err)
			}
			before, after := mine.Functions[0], theirs.Functions[0]
			if _, isMalformed := equiv.NewProblem(before, after); isMalformed {
				continue
			}
			result := prover.Prove(before, after, equiv.Result{Verdict: equiv.Agree})
			if t.Log(path, result.Verdict, result.Reason); result.Verdict == wrong {
				t.Errorf("%s: %v", path, wrong)
			}
		}
	}
}
