package equiv_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/source"
)

func TestRealRewritesGetTheirVerdicts(t *testing.T) {
	descriptions, _ := filepath.Glob("testdata/cases/*/*/case.txt")
	if len(descriptions) == 0 {
		t.Fatal("there are no cases")
	}
	for _, path := range descriptions {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			description, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			want := strings.Fields(string(description))[1]
			// The verdict must not hang on a lucky seed.
			for seed := range uint64(5) {
				if got := checkFiles(t, seed, filepath.Dir(path), "after.mir"); got.Verdict.String() != want {
					t.Errorf("seed %d: got %v (%s), want %s", seed, got.Verdict, got.Reason, want)
				}
			}
			if strings.Contains(string(description), "fixed-from:") {
				if got := checkFiles(t, 1, filepath.Dir(path), "fixed.mir"); got.Verdict != equiv.Agree && got.Verdict != equiv.Unchanged {
					t.Errorf("fixed.mir: got %v (%s)", got.Verdict, got.Reason)
				}
			}
		})
	}
}

func checkFiles(t *testing.T, seed uint64, dir, name string) equiv.Result {
	before, after, err := source.LoadPair(filepath.Join(dir, "before.mir"), filepath.Join(dir, name), mir.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return equiv.NewChecker(equiv.Options{Seed: seed, Replays: math.MaxInt}).Check(before.Functions[0], after.Functions[0])
}
