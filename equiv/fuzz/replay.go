package fuzz

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/internal/ordered"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes/llc"
)

// A Replay runs the pass of each saved finding again.
type Replay struct {
	verify.Options
	*Contents
	// These replace the pass and the compiler that the findings name, if set.
	Spec     trial.Spec
	Compiler *llc.Compiler
}

type replayed struct {
	saved     *finding.Saved
	pipelines []trial.Pipeline
}

// Run gives a report with a case for each finding, and the exit status.
func (r *Replay) Run(ctx context.Context) (report *verify.Report, status int, err error) {
	compilers := map[string]*llc.Compiler{}
	tasks := make([]replayed, len(r.findings))
	for i, saved := range r.Findings() {
		pipelines, err := r.pipelines(ctx, saved, compilers)
		if err != nil {
			return nil, 0, fmt.Errorf("%s: %w", saved.Dir, err)
		}
		tasks[i] = replayed{saved, pipelines}
	}
	options := r.Options.Options
	options.Replays = math.MaxInt
	newWorker := func() func(context.Context, replayed) (trial.Case, error) {
		runner := trial.NewRunner(options)
		return func(ctx context.Context, task replayed) (trial.Case, error) { return task.run(ctx, runner) }
	}
	report = verify.NewReport()
	report.Notes = r.notes()
	err = ordered.Map(ctx, r.NumJobs(), slices.Values(tasks), newWorker, func(c trial.Case) error {
		report.Count(&c)
		report.List(&c, nil)
		return nil
	})
	// Here a pass that changes nothing does count: it has given up the wrong rewrite.
	if status = report.Status(); len(tasks) > 0 && report.Summary[equiv.Unchanged] == len(tasks) {
		status = verify.StatusOK
	}
	if status == verify.StatusOK && len(r.damaged) > 0 {
		status = verify.StatusUnchecked
	}
	return report, status, err
}

func (r *Replay) pipelines(ctx context.Context, saved *finding.Saved, opened map[string]*llc.Compiler) (_ []trial.Pipeline, err error) {
	spec, compiler := saved.Spec, r.Compiler
	if compiler == nil && saved.LLC != "" {
		if opened[saved.LLC] == nil {
			if opened[saved.LLC], err = llc.Open(ctx, saved.LLC); err != nil {
				return nil, fmt.Errorf("%w; or name another with --llc", err)
			}
		}
		compiler = opened[saved.LLC]
	}
	if len(r.Spec.Passes) > 0 {
		spec = trial.Spec{Passes: r.Spec.Passes}
	}
	if compiler != nil {
		spec.Fault, spec.Variant = "", ""
	}
	spec.Fault, spec.Variant, spec.Flags = cmp.Or(r.Spec.Fault, spec.Fault), cmp.Or(r.Spec.Variant, spec.Variant), slices.Concat(spec.Flags, r.Spec.Flags)
	return trial.New(spec, compiler)
}

// run gives the first variant that fails, or else the last.
func (task replayed) run(ctx context.Context, runner *trial.Runner) (c trial.Case, err error) {
	saved, err := task.saved.Case()
	if err != nil {
		return c, err
	}
	for _, p := range task.pipelines {
		results, err := p.Run(ctx, []*prog.Function{saved.Before})
		if err != nil {
			return c, err
		}
		if c = runner.Judge(p, saved.Before, results[0], saved.Witnessed()...); c.Verdict.IsFinding() {
			break
		}
	}
	c.File = filepath.Join(task.saved.Dir, finding.BeforeFile)
	return c, nil
}
