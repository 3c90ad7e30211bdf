package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/internal/ordered"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

// Pairs checks two modules against each other, function by function.
type Pairs struct {
	Options
	Before, After *prog.Module
	First         []*input.Input // inputs to try before any others
}

// Run pairs functions by name, or with each other if each side has just one.
func (p *Pairs) Run(ctx context.Context) (*Report, error) {
	partners := map[string]*prog.Function{}
	for _, f := range p.After.Functions {
		partners[f.Name] = f
	}
	if len(p.Before.Functions) == 1 && len(p.After.Functions) == 1 {
		partners[p.Before.Functions[0].Name] = p.After.Functions[0]
	}
	report := NewReport()
	newWorker := func() func(context.Context, *prog.Function) (outcome, error) {
		runner := trial.NewRunner(thorough(p.Options.Options))
		return func(ctx context.Context, before *prog.Function) (outcome, error) {
			return p.compare(ctx, runner, before, partners[before.Name])
		}
	}
	err := ordered.Map(ctx, p.NumJobs(), slices.Values(p.Before.Functions), newWorker, func(o outcome) error {
		report.Count(&o.cases[0])
		report.List(&o.cases[0], o.findings[0])
		p.report(report.Stats.Programs, report)
		return nil
	})
	return report, err
}

func (p *Pairs) compare(ctx context.Context, runner *trial.Runner, before, after *prog.Function) (o outcome, err error) {
	c := trial.Case{Before: before}
	if after == nil {
		c.Verdict, c.Reason = equiv.Inconclusive, fmt.Sprintf("%s has no function of this name", p.After.File)
	} else {
		c = runner.Judge(trial.Pipeline{}, before, passes.Result{After: after}, p.First...)
		runner.Prove(&c)
	}
	c.File = p.Before.File
	var found *finding.Finding
	if c.Verdict.IsFinding() {
		c.Replay = slices.Concat([]string{"equiv"}, p.Args(before.Target), []string{p.Before.File, p.After.File})
		found, err = finding.Reduce(ctx, p.Options.Options, c)
	}
	return outcome{cases: []trial.Case{c}, findings: []*finding.Finding{found}}, err
}
