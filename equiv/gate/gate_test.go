package gate

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/isa"
)

func newGate(t *testing.T, pass, fault string) *Gate {
	t.Helper()
	pipelines, err := trial.New(trial.Spec{Passes: []string{pass}, Fault: fault}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return &Gate{Subjects: [][]trial.Pipeline{pipelines}, Targets: []isa.Target{isa.DefaultTarget}, Thresholds: DefaultThresholds, Programs: 600}
}

func run(t *testing.T, g *Gate) *Result {
	t.Helper()
	result, err := g.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func unmet(criteria []Criterion) (names []string) {
	for _, c := range criteria {
		if !c.Met {
			names = append(names, c.Name)
		}
	}
	return names
}

func TestRightPassPasses(t *testing.T) {
	r := run(t, newGate(t, "dpp-combine", ""))
	if r.Status() != verify.StatusOK {
		t.Errorf("%s", r.Markdown())
	}
	for _, d := range r.Checks[0].Damage {
		if d.Noticed == 0 {
			t.Errorf("no %s was noticed in %d", d.Kind, d.Tried)
		}
	}
}

func TestIdlePassFailsWhateverTheThresholds(t *testing.T) {
	g := newGate(t, trial.None, "")
	g.Thresholds = Thresholds{}
	if r := run(t, g); r.Status() != verify.StatusUnchecked {
		t.Errorf("%s", r.Markdown())
	}
}

func TestOnlyAcceptedFindingsAreWaived(t *testing.T) {
	g := newGate(t, "dpp-combine", "subrev-shuffles-src0")
	found := run(t, g).Checks[0].Findings
	if len(found) < 2 {
		t.Fatalf("%d findings, want those of the shifts and of the subtractions", len(found))
	}
	for _, f := range found {
		if r := run(t, g); r.Status() != verify.StatusFinding {
			t.Errorf("with %v accepted:\n%s", g.Accepted, r.Markdown())
		}
		g.Accepted = append(g.Accepted, Acceptance{f.ID, "known"})
	}
	g.Accepted = append(g.Accepted, Acceptance{"differ-00000000", "long fixed"})
	if r := run(t, g); r.Status() != verify.StatusOK || !slices.Contains(r.Notes, "the accepted finding differ-00000000 did not show") {
		t.Errorf("%s", r.Markdown())
	}
}

func TestShardsAddUp(t *testing.T) {
	g := newGate(t, "fold-operands", "")
	g.Programs = 100
	whole := run(t, g).Totals
	var sum verify.Totals
	for _, shard := range []string{"1/3", "2/3", "3/3"} {
		if err := g.Shard.Set(shard); err != nil {
			t.Fatal(err)
		}
		sum.Add(run(t, g).Totals)
	}
	if diff := cmp.Diff(whole, sum); diff != "" {
		t.Error(diff)
	}
}

func TestEachThresholdCounts(t *testing.T) {
	// Of 125 changed programs, 25 proved, 75 agree and 25 are unchecked.
	check := &Check{Damage: []Damage{{Tried: 6, Noticed: 1}, {Tried: 4, Noticed: 4}}}
	check.Summary = verify.Summary{equiv.Proved: 25, equiv.Agree: 75, equiv.Unchanged: 1000, equiv.Inconclusive: 20, equiv.Unsupported: 5}
	check.Stats = verify.Stats{Programs: 1125, UnderPartialExec: 60}
	justMet := Thresholds{MinExercised: 100, MinPartialExec: 60, MaxUnchecked: 20, MinDamageNoticed: 50, MinProved: 25}
	if got := unmet(justMet.judge(check, 1)); got != nil {
		t.Errorf("%v are not met", got)
	}
	justMissed := Thresholds{MinExercised: 101, MinPartialExec: 61, MaxUnchecked: 19, MinDamageNoticed: 51, MinProved: 26}
	want := []string{minExercised, minPartialExec, maxUnchecked, minDamageNoticed, minProved}
	if diff := cmp.Diff(want, unmet(justMissed.judge(check, 1))); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(want[2:], unmet(justMissed.judge(check, 2))); diff != "" {
		t.Errorf("one of two shards: %s", diff)
	}
}

func TestReportsKeepTextAsText(t *testing.T) {
	const reason = "a | b\n# </failure><img src=x> [link](x)"
	r := &Result{Report: verify.NewReport(), Seed: 7, Compiler: &trial.Build{Path: "llc", Version: 22, Hash: "abc"}, Checks: []*Check{{
		Accepted: []Acceptance{{"differ-1", reason}}, Criteria: []Criterion{{Name: minExercised}},
	}}}
	data, err := r.JUnit()
	if err != nil {
		t.Fatal(err)
	}
	var document struct {
		Suite junitSuite `xml:"testsuite"`
	}
	if err := xml.Unmarshal(data, &document); err != nil {
		t.Fatal(err)
	}
	suite := document.Suite
	if suite.Tests != 3 || suite.Failures != 1 || suite.Skipped != 1 || suite.Cases[1].Skipped.Message != "accepted: "+reason ||
		!slices.Contains(suite.Properties, Fact{"compiler", "llc (LLVM 22, hash abc)"}) || !slices.Contains(suite.Properties, Fact{"seed", "7"}) {
		t.Errorf("%s", data)
	}
	if text := string(r.Markdown()); !strings.Contains(text, `| accepted: a \| b \# \</failure\>\<img src=x\> \[link\](x) |`) {
		t.Error(text)
	}
}
