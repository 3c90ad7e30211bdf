//go:build sweep

package rediscovery

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/gcnsim/gcnsim/equiv/change"
	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/passes/llc"
)

// A fault is known by the diff of a failing function, before and after shrinking.
type fault struct{ name, llc, cpu, pass, diff string }

var faults = []fault{
	{"cse-cmp-after-loop", "llc-22", "gfx900", "machine-cse", `SI_END_CF(?s:.*)^-.*V_CMP_\w+_e64.*\n-.*S_AND_B64`},
	{"cse-dpp-commuted", "llc-22", "gfx900", "machine-cse", `^-.*V_(ADD|AND|OR|XOR|MIN|MAX|MUL)_\w+_dpp`},
	{"dpp-mul24-identity", "llc-22", "gfx900", "gcn-dpp-combine", `^\+.*V_MUL_[IU]32_[IU]24_dpp`},
	{"dpp-subrev-hardware", "llc-22", "gfx900", "gcn-dpp-combine", `^-.*V_SUB_U32_e(?s:.*)^\+.*V_SUBREV_U32_dpp`},
	{"fix-unencodable-mov64", "llc-22", "gfx900", "si-fix-sgpr-copies", `^\+.*S_MOV_B64 -?\d{10}`},
	{"fold-clamp-one-sided-neg", "llc-22", "gfx900", "si-fold-operands", `^-.*V_MAX_F(32|64)_e64 (0, %\d+, [13]|[13], %\d+, 0), %\d+, 1,`},
	{"i1-merge-clobbers-scc", "llc-22", "gfx900", "si-i1-copies", `^\+.*S_OR_B64.*\n .*S_CSELECT_B32`},
	{"lowercf-mask-dropped", "llc-22", "gfx900", "si-lower-control-flow", `^-.*S_AND_B64.*\$exec`},
	{"lso-foreign-carry", "llc-22", "gfx900", "si-load-store-opt", `^\+.*V_ADDC_U32`},
	{"peep-bitcmp-inverts-scc", "llc-22", "gfx900", "peephole-opt", `^\+.*S_BITCMP0`},
	{"prera-exec-copy-past-write", "llc-22", "gfx900", "si-optimize-exec-masking-pre-ra", `^\+.*\$exec = (S_OR_B64 \$exec,|COPY) \$exec`},
	{"saveexec-andn2-swapped", "llc-22", "gfx900", "si-optimize-exec-masking", `^-.*S_ANDN2_B64(?s:.*)^\+.*S_ANDN2_SAVEEXEC`},
	{"saveexec-read-after-copy", "llc-22", "gfx900", "si-optimize-exec-masking", `^-.*\$exec = S_MOV_B64_term.*\n-.*S_MOV_B64_term.*\n\+.*S_(N?AND|N?OR|XN?OR)_SAVEEXEC`},
	{"sdwa-ashr16-high-half", "llc-22", "gfx900", "si-peephole-sdwa", `V_ASHRREV_I16_e(32|64) 8.*\n-`},
	{"shrink-imm-ignores-subreg", "llc-22", "gfx900", "si-shrink-instructions", `^-.*_B64.*\n-.*_e64 .*%\d+\.sub1`},
	{"sdwa-overwrites-selection", "llc-19", "gfx900", "si-peephole-sdwa", `V_LSHRREV_B32_e(32|64) (16|24).*\n-.*_sdwa`},
	{"shrink-bitset-live-scc", "llc-19", "gfx900", "si-shrink-instructions", `^\+.*S_BITSET.*\n.*S_CSELECT`},
	{"preemit-execz-over-jump", "llc-19", "gfx900", "si-pre-emit-peephole", `^-.*S_CBRANCH_EXECZ(?s:.*)^ .*S_BRANCH`},
	{"fold-const-drops-live-scc", "llc-14", "gfx900", "si-fold-operands", `^-.*= S_\w+32 .*implicit-def \$scc\n(\+.*\n)?.*S_CSELECT`},
	{"post-agpr-overlap", "llc-14", "gfx908", "postrapseudos", `^-.*\$agpr\w+_\w+ = COPY (killed )?\$agpr`},
	{"sink-out-of-divergent-loop", "llc-14", "gfx900", "machine-sink", `^-.*V_(?s:.*)SI_LOOP(?s:.*)^\+.*V_`},
}

// Shrinking may take a function that shows several faults to another of them.
const mostPrograms, mostShrunk = 20_000, 6

func TestGeneratorsLeadToKnownFaults(t *testing.T) {
	for _, known := range faults {
		t.Run(known.name, func(t *testing.T) {
			t.Parallel()
			compiler, err := llc.Open(t.Context(), tooltest.Path(t, known.llc))
			if err != nil {
				t.Fatal(err)
			}
			pipelines, err := trial.New(trial.Spec{Passes: []string{known.pass}}, compiler)
			if err != nil {
				t.Fatal(err)
			}
			campaign := verify.Campaign{Pipelines: pipelines, Target: passtest.Target(t, known.cpu), NoCorpus: true}
			campaign.Seed, campaign.Jobs = 1, 1
			search(t, campaign, regexp.MustCompile("(?m)"+known.diff))
		})
	}
}

func search(t *testing.T, campaign verify.Campaign, wanted *regexp.Regexp) {
	const step = 500
	shrunk := 0
	for campaign.Programs = step; campaign.Skip < mostPrograms && shrunk < mostShrunk; campaign.Skip += step {
		var suspects []trial.Case
		_, err := campaign.Search(t.Context(), func(c *trial.Case) bool {
			isOtherErratum := c.Witness != nil && !strings.Contains(wanted.String(), c.Witness.Erratum)
			if c.Verdict.IsFinding() && !isOtherErratum && wanted.MatchString(diff(c)) {
				suspects = append(suspects, *c)
			}
			return true
		})
		if err != nil {
			t.Fatal(err)
		}
		slices.SortStableFunc(suspects, func(a, b trial.Case) int { return a.Before.NumInstrs() - b.Before.NumInstrs() })
		for _, suspect := range suspects[:min(len(suspects), 2)] {
			found, err := finding.Reduce(t.Context(), trial.Options{}, suspect)
			if err != nil {
				t.Fatal(err)
			}
			if shrunk++; wanted.MatchString(diff(&found.Case)) {
				t.Logf("within %d programs:\n%s", campaign.Skip+step, diff(&found.Case))
				return
			}
			t.Logf("%s shrank to something else:\n%s", suspect.Before.Name, diff(&found.Case))
		}
	}
	t.Errorf("not found in %d programs", campaign.Skip)
}

func diff(c *trial.Case) string {
	if c.After == nil {
		return ""
	}
	before := change.Compacted(c.Before)
	return udiff.Unified("before", "after", mir.Body(before), mir.Body(change.Renumbered(before, c.After)))
}
