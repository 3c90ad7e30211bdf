// Package gate decides whether a pass may be switched on. It may if nothing
// differs and there is enough evidence that a difference would have shown.
package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/isa"
)

// A Gate tries each subject on each target.
type Gate struct {
	verify.Options
	Subjects   [][]trial.Pipeline // each is the variants of one pass
	Targets    []isa.Target
	Thresholds Thresholds
	Accepted   []Acceptance
	NoCorpus   bool
	Shard      verify.Shard

	// Each check ends at whichever of these is set and comes first. With
	// neither it has a default size, and ends sooner if many programs fail.
	Programs int           // over all shards
	Time     time.Duration // over all checks
}

// An Acceptance is a finding that does not close the gate.
type Acceptance struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// The default sizes of a check.
const (
	BuiltinPrograms = 10000
	LLCPrograms     = 4000
	ProvedPrograms  = 600 // with a solver
)

// Run carries out every check.
func (g *Gate) Run(ctx context.Context) (*Result, error) {
	result := &Result{Report: verify.NewReport(), Seed: g.Seed, Inputs: g.Inputs, Shard: g.Shard.String()}
	var err error
	if result.Compiler, result.Baseline, err = g.Subjects[0][0].Builds(); err != nil {
		return nil, err
	}
	for _, pipelines := range g.Subjects {
		for _, target := range g.Targets {
			check, err := g.check(ctx, pipelines, target)
			if err != nil {
				return nil, err
			}
			result.add(check)
		}
	}
	for _, a := range g.Accepted {
		if !slices.ContainsFunc(result.Checks, func(c *Check) bool { return slices.Contains(c.Accepted, a) }) {
			result.Notes = append(result.Notes, "the accepted finding "+a.ID+" did not show")
		}
	}
	return result, nil
}

// campaign is this shard's part of one check.
func (g *Gate) campaign(pipelines []trial.Pipeline, target isa.Target) (*verify.Campaign, error) {
	c := &verify.Campaign{Options: g.Options, Pipelines: pipelines, Target: target, NoCorpus: g.NoCorpus || g.Shard.Index() > 0}
	if g.Time > 0 {
		c.Time = max(1, g.Time/time.Duration(len(g.Subjects)*len(g.Targets)))
	}
	programs := g.Programs
	switch {
	case programs > 0:
	case g.Time > 0:
		const unreachable = 1 << 50
		programs = unreachable
	case g.Solver != nil:
		programs = ProvedPrograms
	case pipelines[0].Compiler != nil:
		programs = LLCPrograms
	default:
		programs = BuiltinPrograms
	}
	first, end := g.Shard.Span(programs)
	if c.Skip, c.Programs = first, end-first; c.Programs == 0 {
		return nil, errors.New("there are more shards than programs")
	}
	return c, nil
}

func (g *Gate) check(ctx context.Context, pipelines []trial.Pipeline, target isa.Target) (*Check, error) {
	campaign, err := g.campaign(pipelines, target)
	if err != nil {
		return nil, err
	}
	campaign.KeepsPrograms = true // to damage them
	check := &Check{Pass: pipelines[0].Label(), Target: target.Name, Wave: target.Lanes}
	// A failure may turn out to be an accepted one, so then all must be seen and shrunk.
	exhaustive := len(g.Accepted) > 0 || g.Time > 0
	var found finding.Groups
	var sample []trial.Case
	report, err := campaign.Search(ctx, func(c *trial.Case) (more bool) {
		if found.Add(c); c.Inherited {
			check.Inherited++
		}
		if c.Verdict.IsEvidence() && len(sample) < damageSample {
			sample = append(sample, *c)
		}
		return exhaustive || g.Programs > 0 || !found.AreEnough()
	})
	if err != nil {
		return nil, err
	}
	if err := report.ListFindings(ctx, &found, g.Options, exhaustive); err != nil {
		return nil, err
	}
	if check.Damage, err = tryDamage(ctx, g.Options, sample); err != nil {
		return nil, err
	}
	check.report, check.Totals = report, report.Totals
	g.sortFindings(check)
	check.Criteria = g.Thresholds.judge(check, g.Shard.Count())
	return check, nil
}

func (g *Gate) sortFindings(check *Check) {
	for _, c := range check.report.Cases {
		if i := slices.IndexFunc(g.Accepted, func(a Acceptance) bool { return a.ID == c.Finding.ID }); i >= 0 {
			check.Accepted = append(check.Accepted, g.Accepted[i])
		} else {
			check.Findings = append(check.Findings, c.Finding)
		}
	}
}

// A Result is the outcome of a gate. Its JSON is what --json prints. The report
// covers all checks, and lists accepted findings too.
type Result struct {
	*verify.Report
	Outcome  Outcome      `json:"outcome"`
	Checks   []*Check     `json:"checks"`
	Version  string       `json:"version"` // of gcnsim, for the caller to fill in
	Seed     uint64       `json:"seed"`
	Inputs   int          `json:"inputs"`
	Shard    string       `json:"shard,omitempty"`
	Compiler *trial.Build `json:"compiler,omitempty"`
	Baseline *trial.Build `json:"baseline,omitempty"`
}

func (r *Result) add(c *Check) {
	r.Add(c.Totals)
	r.Cases, r.Checks, r.Outcome = append(r.Cases, c.report.Cases...), append(r.Checks, c), max(r.Outcome, c.Outcome())
	for _, note := range c.report.Notes {
		r.Notes = append(r.Notes, c.Title()+": "+note)
	}
}

// Status is the exit status that r calls for.
func (r *Result) Status() int {
	return [...]int{Passed: verify.StatusOK, Unproven: verify.StatusUnchecked, Failed: verify.StatusFinding}[r.Outcome]
}

// A Check is the evidence on one pass for one target.
type Check struct {
	Pass   string `json:"pass"`
	Target string `json:"target"`
	Wave   int    `json:"wave"`
	verify.Totals
	Findings  []*finding.Finding `json:"findings,omitempty"` // that close the gate
	Accepted  []Acceptance       `json:"accepted,omitempty"`
	Inherited int                `json:"inherited"` // failing programs that the baseline gets wrong too
	Damage    []Damage           `json:"damage"`
	Criteria  []Criterion        `json:"criteria"`

	report *verify.Report
}

// Title names the pass and the target.
func (c *Check) Title() string { return fmt.Sprintf("%s on %s, wave%d", c.Pass, c.Target, c.Wave) }

// Outcome is what c alone would decide.
func (c *Check) Outcome() Outcome {
	switch {
	case len(c.Findings) > 0:
		return Failed
	case slices.ContainsFunc(c.Criteria, func(one Criterion) bool { return !one.Met }):
		return Unproven
	}
	return Passed
}

// An Outcome is a gate's decision. A greater one is worse.
type Outcome uint8

// The outcomes.
const (
	Passed Outcome = iota
	Unproven
	Failed
)

func (o Outcome) String() string { return [...]string{"passed", "too little evidence", "failed"}[o] }

// MarshalText gives the outcome's name.
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }
