package corpus_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/gcnsim/gcnsim/corpus"
	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes/builtin"
	"github.com/gcnsim/gcnsim/passes/llc"
)

// documented finds the rows of the manual's tables: a link to a reproducer, and its verdict.
var documented = regexp.MustCompile(`(?m)^\| \[[^]]+\]\(\.\./corpus/(kernels/llvm/([^/]+)/[^)]+)\) \| \w+ \| (\w+) \|`)

func TestDocumentedReproducersGiveTheirVerdicts(t *testing.T) {
	page, err := os.ReadFile("../docs/llvm-miscompiles.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := documented.FindAllStringSubmatch(string(page), -1)
	if files, _ := filepath.Glob("kernels/llvm/*/*.mir"); len(files) != len(rows) {
		t.Errorf("%d of %d reproducers are documented", len(rows), len(files))
	}
	compiler, err := llc.Open(t.Context(), tooltest.Path(t, "llc-22"))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		file, pass, want := row[1], row[2], row[3]
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		m, err := mir.Read(file, data, mir.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := run(t, pass, compiler, m.Functions)[0]; got.Verdict.String() != want {
			t.Errorf("%s: got %v (%s), want %s", file, got.Verdict, got.Reason, want)
		}
	}
}

func run(t *testing.T, pass string, compiler *llc.Compiler, functions []*prog.Function) (cases []trial.Case) {
	t.Helper()
	pipelines, err := trial.New(trial.Spec{Passes: []string{pass}}, compiler)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range pipelines {
		more, err := trial.NewRunner(trial.Options{}).Run(t.Context(), p, functions)
		if err != nil {
			t.Fatal(err)
		}
		cases = append(cases, more...)
	}
	return cases
}

func TestOurPassesKeepTheReproducers(t *testing.T) {
	agreed := 0
	for _, b := range builtin.All() {
		for _, target := range passtest.Targets(t) {
			functions, err := corpus.ForPass(b.LLVMName, prog.SSA, target)
			if err != nil {
				t.Fatal(err)
			}
			kernels, _ := corpus.Kernels(target)
			reproducers := slices.DeleteFunc(functions, func(f *prog.Function) bool {
				return slices.ContainsFunc(kernels, func(kernel *prog.Function) bool { return kernel.Name == f.Name })
			})
			for _, c := range run(t, b.Name, nil, reproducers) {
				if c.Verdict.IsFinding() {
					t.Errorf("%s on %s for %v: %s", b.Name, c.Before.Name, target, c.Reason)
				}
				if c.Verdict == equiv.Agree {
					agreed++
				}
			}
		}
	}
	if agreed == 0 {
		t.Error("no pass changed a reproducer")
	}
}

func TestALatePassGetsNoVirtualRegisters(t *testing.T) {
	functions, err := corpus.ForPass("postrapseudos", prog.Late, isa.DefaultTarget)
	if err != nil || len(functions) == 0 || slices.ContainsFunc(functions, func(f *prog.Function) bool { return len(f.VRegs) > 0 }) {
		t.Errorf("got %d functions, %v", len(functions), err)
	}
}

func TestOnlyItsOwnPassMeetsAReproducer(t *testing.T) {
	for _, c := range []struct {
		pass   string
		target isa.Target
		want   bool
	}{
		{"machine-cse", isa.DefaultTarget, true},
		{"machine-sink", isa.DefaultTarget, false},
		{"machine-cse", passtest.Target(t, "gfx1030"), false}, // another wave size
	} {
		functions, err := corpus.ForPass(c.pass, prog.SSA, c.target)
		if got := slices.ContainsFunc(functions, func(f *prog.Function) bool { return f.Name == "dpp_commuted" }); err != nil || got != c.want {
			t.Errorf("%s on %v: got %v, %v", c.pass, c.target, got, err)
		}
	}
}
