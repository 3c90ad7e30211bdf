//go:build sweep

package compilations

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/bisect"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/passes/llc"
)

func find(t *testing.T, pattern string) []string {
	t.Helper()
	shared := os.Getenv("GCNSIM_SHARED")
	if shared == "" {
		t.Skip("GCNSIM_SHARED is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(shared, pattern))
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return paths
}

func run(t *testing.T, b bisect.Bisect) *verify.Report {
	t.Helper()
	var err error
	if b.Compiler, err = llc.Open(t.Context(), tooltest.Path(t, "llc-22")); err != nil {
		t.Fatal(err)
	}
	b.Seed = 1
	report, err := b.Run(t.Context())
	if err != nil && strings.Contains(err.Error(), "llc failed") {
		t.Log(err) // it refuses some tests whole on a target that they are not meant for
		return verify.NewReport()
	}
	if err != nil {
		t.Fatal(err)
	}
	return report
}

var guiltyPass = regexp.MustCompile(`(?m)^pass: (\S+)`)

func TestKnownMiscompilesNameTheirPassAlone(t *testing.T) {
	for _, path := range find(t, "cases/pipeline/*/kernel.ll") {
		notes, err := os.ReadFile(filepath.Join(filepath.Dir(path), "case.txt"))
		if err != nil {
			t.Fatal(err)
		}
		var blamed []string
		for _, c := range run(t, bisect.Bisect{Paths: []string{path}}).Cases {
			if c.Verdict.IsFinding() {
				blamed = append(blamed, c.Pass)
			}
		}
		if want := guiltyPass.FindStringSubmatch(string(notes))[1:]; !slices.Equal(blamed, want) {
			t.Errorf("%s: blamed %v, want %v", path, blamed, want)
		}
	}
}

func TestLLVMsTestsRaiseNoAlarm(t *testing.T) {
	const minChecked = 0.85
	paths := find(t, "llvm-tests/ir/*.ll")
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	var total verify.Summary
	for _, sample := range []struct {
		cpu, level string
		files      int
	}{{"gfx900", "-O2", 45}, {"gfx900", "-O0", 35}, {"gfx803", "-O2", 15}, {"gfx942", "-O2", 15}, {"gfx1030", "-O2", 15}, {"gfx1100", "-O2", 15}} {
		files := paths[:min(sample.files, len(paths))]
		paths = paths[len(files):]
		var functions []verify.Case
		for _, file := range files {
			functions = append(functions, run(t, bisect.Bisect{Paths: []string{file}, CPU: sample.cpu, Flags: []string{sample.level}}).Functions...)
		}
		for _, f := range functions {
			switch {
			case f.Verdict == equiv.Crashed || strings.Contains(f.Reason, "llc fail"): // many tests need another target
			case f.Verdict.IsFinding():
				t.Errorf("%s %s: %s: %s [%s]: %v: %s", sample.cpu, sample.level, f.File, f.Function, f.Pass, f.Verdict, f.Reason)
			default:
				total[f.Verdict]++
			}
		}
	}
	checked, unchecked := total.Count(equiv.Verdict.IsEvidence), total.Count(equiv.Verdict.IsUnchecked)
	if t.Logf("%d functions checked, %d not", checked, unchecked); float64(checked) < minChecked*float64(checked+unchecked) {
		t.Errorf("fewer than %.0f%% were checked", 100*minChecked)
	}
}
