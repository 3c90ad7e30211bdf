//go:build sweep

package llvmtests

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/google/go-cmp/cmp"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/runline"
	"github.com/gcnsim/gcnsim/passes/llc"
)

var oneIn = flag.Uint64("one-in", 4, "the share to take of the files that test other passes")

// mainPasses are those whose tests must be checked nearly all.
var mainPasses = []string{
	"gcn-dpp-combine", "si-fold-operands", "si-shrink-instructions", "si-peephole-sdwa", "peephole-opt", "si-optimize-exec-masking",
	"si-optimize-exec-masking-pre-ra", "si-lower-control-flow", "si-pre-emit-peephole", "si-i1-copies", "si-load-store-opt",
	"machine-cse", "machine-sink", "early-machinelicm", "postrapseudos", "twoaddressinstruction",
}

const (
	mul24  = "1 is no identity of a 24-bit multiplication, so lanes that DPP skips keep a high byte that the product drops"
	subrev = "the subtraction is commuted into V_SUBREV with DPP, which shuffles the other source (an erratum reported from hardware)"
	andn2  = "EXEC & ~x becomes S_ANDN2_SAVEEXEC, which computes x & ~EXEC"
	addE32 = "S_ADD_U32 becomes V_ADD_CO_U32_e32, which gfx10 lacks: llc crashes when it comes to encode it"
)

// faults has every finding, with why it is LLVM's fault. The labels are model-labelled.
var faults = map[string]string{
	"dpp_combine.mir nonzero_old_is_identity_masks_partially_disabled_bctl_off": mul24,

	"dpp_combine.mir dpp_commute":                             mul24,
	"dpp_combine.mir mul_old_subreg":                          mul24,
	"dpp_combine_gfx11.mir mul_old_subreg":                    mul24,
	"dpp_combine_gfx11.mir dpp_seq_cf":                        subrev,
	"dpp_combine.mir dpp_seq":                                 subrev,
	"dpp_combine.mir dpp_seq_cf":                              subrev,
	"dpp_combine_gfx11.mir dpp_commute_e64":                   mul24,
	"dpp_combine_gfx11.mir dpp_commute_shrink":                mul24,
	"dpp_combine_gfx11.mir dpp_seq":                           subrev,
	"optimize-if-exec-masking.mir optimize_if_andn2_saveexec": andn2,
	"change-scc-to-vcc.mir change_scc_def":                    addE32,
	"change-scc-to-vcc.mir test-working-scc-def":              addE32,
}

func isMain(pass string) bool { return slices.Contains(mainPasses, pass) }

// sample takes the files that test a main pass or have a fault, and some of the others.
func sample(t *testing.T, shared string) []string {
	paths, _ := filepath.Glob(filepath.Join(shared, "llvm-tests/mir/*.mir"))
	return slices.DeleteFunc(paths, func(path string) bool {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name := filepath.Base(path)
		testsMain := slices.ContainsFunc(runline.Parse(string(text)), func(l runline.Line) bool { return slices.ContainsFunc(l.RunPasses, isMain) })
		hasFault := slices.ContainsFunc(slices.Collect(maps.Keys(faults)), func(key string) bool { return strings.HasPrefix(key, name+" ") })
		return !testsMain && !hasFault && xxhash.Sum64String(name)%*oneIn != 0
	})
}

func TestRunLines(t *testing.T) {
	shared := os.Getenv("GCNSIM_SHARED")
	if shared == "" {
		t.Skip("GCNSIM_SHARED is not set")
	}
	compiler, err := llc.Open(t.Context(), tooltest.Path(t, "llc-19"))
	if err != nil {
		t.Fatal(err)
	}
	files := verify.Files{Paths: sample(t, shared), Compiler: compiler, Reading: mir.Options{LLVM: compiler.Dialect()}}
	files.Seed = 1
	report, err := files.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Run("findings", func(t *testing.T) { checkFindings(t, report.Cases) })
	for name, counts := range map[string]func(verify.Case) bool{
		"up to gfx9": func(c verify.Case) bool {
			target, _ := isa.LookupTarget(c.Target)
			return target.Is(isa.GFX6To9)
		},
		"every target":          func(verify.Case) bool { return true },
		"wave32":                func(c verify.Case) bool { return c.Lanes == 32 },
		"dpp_combine_gfx11.mir": func(c verify.Case) bool { return filepath.Base(c.File) == "dpp_combine_gfx11.mir" },
	} {
		t.Run(name, func(t *testing.T) { checkShare(t, report.Cases, counts) })
	}
}

func checkFindings(t *testing.T, cases []verify.Case) {
	found := map[string]bool{}
	for _, c := range cases {
		if key := filepath.Base(c.File) + " " + c.Function; c.Verdict.IsFinding() {
			if found[key] = true; faults[key] == "" {
				t.Logf("%s for %s: %v: %s", key, c.Target, c.Verdict, c.Reason)
			}
		}
	}
	if diff := cmp.Diff(slices.Sorted(maps.Keys(faults)), slices.Sorted(maps.Keys(found))); diff != "" {
		t.Errorf("the findings are not the known faults (-known +found):\n%s", diff)
	}
}

// checkShare takes a function that llc rejects for changed, so that the share errs low.
func checkShare(t *testing.T, cases []verify.Case, counts func(verify.Case) bool) {
	changed, checked := 0, 0
	for _, c := range cases {
		if c.Verdict != equiv.Unchanged && slices.ContainsFunc(strings.Split(c.Pass, ","), isMain) && counts(c) {
			if changed++; !c.Verdict.IsUnchecked() {
				checked++
			}
		}
	}
	t.Logf("%d of %d changed functions are checked", checked, changed)
	if changed == 0 || 10*checked < 9*changed {
		t.Error("that is less than 90%")
	}
}
