package finding

import (
	"context"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/change"
	"github.com/gcnsim/gcnsim/equiv/shrink"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

// Reduce makes a finding of a failing case. Without a pipeline to run again,
// only the input is shrunk.
func Reduce(ctx context.Context, options trial.Options, c trial.Case) (*Finding, error) {
	r := reducer{runner: trial.NewRunner(trial.Options{Options: options.Options}), best: c}
	if c.Pipeline.Pass != nil {
		if err := r.blame(ctx); err != nil {
			return nil, err
		}
		if err := r.shrinkProgram(ctx); err != nil {
			return nil, err
		}
	}
	if r.best.Witness != nil {
		if c.Pipeline.Pass != nil {
			r.renumber()
		}
		r.best.Result = shrink.Input(r.runner.Checker, r.best.Before, r.best.After, r.best.Result)
	}
	r.best.File, r.best.Replay = c.File, c.Replay
	return newFinding(r.best), nil
}

type reducer struct {
	runner *trial.Runner
	best   trial.Case
}

func (r *reducer) rerun(p trial.Pipeline, before *prog.Function, result passes.Result) trial.Case {
	if r.best.Witness == nil {
		return r.runner.Judge(p, before, result)
	}
	return r.runner.Judge(p, before, result, r.best.Witness.Input)
}

func (r *reducer) runOne(ctx context.Context, p trial.Pipeline, before *prog.Function) (trial.Case, error) {
	results, err := p.Run(ctx, []*prog.Function{before})
	if err != nil {
		return trial.Case{}, err
	}
	return r.rerun(p, before, results[0]), nil
}

// blame narrows a list of passes to the first whose output is wrong. If that
// pass fails only behind the others, they stay with it.
func (r *reducer) blame(ctx context.Context) error {
	whole, original := r.best.Pipeline, r.best.Before
	previous := original
	for end := 1; end <= len(whole.Passes) && len(whole.Passes) > 1; end++ {
		prefix, err := r.runOne(ctx, whole.Slice(0, end), original)
		if err != nil {
			return err
		}
		if !prefix.Verdict.IsFinding() {
			previous = prefix.After
			continue
		}
		if r.best = prefix; end == 1 || previous == nil {
			return nil
		}
		alone, err := r.runOne(ctx, whole.Slice(end-1, end), previous)
		if alone.Verdict == prefix.Verdict {
			r.best = alone
		}
		return err
	}
	return nil
}

func (r *reducer) shrinkProgram(ctx context.Context) error {
	if r.best.Hung {
		return nil // every candidate that kept the failure would take the whole time limit
	}
	if _, err := shrink.Function(ctx, r.best.Before, r.oracle(r.isSameFailure)); err != nil || r.best.File != "" {
		return err // a user's function keeps the opcodes that its author chose
	}
	_, err := shrink.Opcodes(ctx, r.best.Before, r.oracle(r.isSimilarFailure))
	return err
}

// renumber gives both sides small, matching register numbers.
func (r *reducer) renumber() {
	before := change.Compacted(r.best.Before)
	if c := r.rerun(r.best.Pipeline, before, passes.Result{After: change.Renumbered(before, r.best.After)}); c.Verdict == r.best.Verdict {
		r.best = c
	}
}

func (r *reducer) oracle(accept func(*trial.Case) bool) shrink.Oracle {
	return func(ctx context.Context, candidates []*prog.Function) (int, error) {
		results, err := r.best.Pipeline.Run(ctx, candidates)
		for i, result := range results {
			if c := r.rerun(r.best.Pipeline, candidates[i], result); accept(&c) {
				r.best = c
				return i, err
			}
		}
		return -1, err
	}
}

// isSimilarFailure lets the failure move to another opcode.
func (r *reducer) isSimilarFailure(c *trial.Case) bool {
	switch {
	case c.Verdict != r.best.Verdict:
		return false
	case c.Verdict != equiv.Differ:
		return Symptom(c) == Symptom(&r.best)
	}
	return c.Witness.RestsOnErratum == r.best.Witness.RestsOnErratum
}

// isSameFailure keeps the shrinker from sliding to another fault in the same
// program. A culprit that the pass did not touch is only a bystander.
func (r *reducer) isSameFailure(c *trial.Case) bool {
	return r.isSimilarFailure(c) && (c.Witness == nil || !r.best.Witness.CulpritChanged || Symptom(c) == Symptom(&r.best))
}
