package finding

import (
	"context"
	"slices"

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
	// The failure may be in lanes that only the precise engine compares.
	options.Replays = max(options.Replays, 1)
	r := reducer{options: options.Options, runner: trial.NewRunner(trial.Options{Options: options.Options}), best: c}
	if c.Pipeline.Pass != nil {
		if err := r.blame(ctx); err != nil {
			return nil, err
		}
		if err := r.shrinkProgram(ctx); err != nil {
			return nil, err
		}
	}
	var learnt lessons
	if r.best.Witness != nil {
		if c.Pipeline.Pass != nil {
			r.renumber()
		}
		if c.Pipeline.Pass != nil && r.isSmall() {
			var err error
			if learnt, err = r.experiment(ctx); err != nil {
				return nil, err
			}
		}
		r.best.Result = shrink.Input(r.runner.Checker, r.best.Before, r.best.After, r.best.Result)
	}
	r.best.File, r.best.Replay = c.File, c.Replay
	return newFinding(r.best, learnt), nil
}

type reducer struct {
	options equiv.Options
	runner  *trial.Runner // judges in full
	sieve   *trial.Runner // judges candidates, and passes over the slow ones
	best    trial.Case
}

func (r *reducer) rerun(p trial.Pipeline, before *prog.Function, result passes.Result) trial.Case {
	return r.runner.Judge(p, before, result, r.best.Witnessed()...)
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
	// Many a cut makes a loop long or endless, and replaying those would take
	// most of the time. They get their steps only if no quick candidate fails.
	const fewLaps, fewReplays = 4, 4
	original := r.best.Before
	for _, laps := range []int{fewLaps, 0} {
		options := r.options
		options.MaxReplays, options.MaxLaps = fewReplays, laps
		r.sieve = trial.NewRunner(trial.Options{Options: options})
		if _, err := shrink.Function(ctx, original, r.oracle(r.isSameFailure)); err != nil {
			return err
		}
		if r.best.Before != original || r.best.Witness == nil || !hasLoop(original) {
			break
		}
	}
	if r.best.File != "" || !r.isSmall() {
		return nil // a user's function keeps the opcodes that its author chose
	}
	_, err := shrink.Opcodes(ctx, r.best.Before, r.oracle(r.isSimilarFailure))
	return err
}

// isSmall reports whether the case has shrunk enough for experiments on single
// instructions, each of which costs a run of the whole, to be worth it.
func (r *reducer) isSmall() bool {
	const most = 200
	return r.best.Before.NumInstrs() <= most
}

// renumber gives both sides small, matching register numbers.
func (r *reducer) renumber() {
	before := change.Compacted(r.best.Before)
	if c := r.rerun(r.best.Pipeline, before, passes.Result{After: change.Renumbered(before, r.best.After)}); c.Verdict == r.best.Verdict {
		r.best = c
	}
}

// batchSize is how many candidates the pass is given at once. Starting llc is
// dear, but it starts again for each function that it stops on.
func (r *reducer) batchSize(candidates int) int {
	const forStops = 16
	switch {
	case r.best.Pipeline.Compiler == nil:
		return 1
	case r.best.After == nil:
		return forStops
	}
	return max(candidates, 1)
}

func (r *reducer) oracle(accept func(*trial.Case) bool) shrink.Oracle {
	return func(ctx context.Context, candidates []*prog.Function) (int, error) {
		index := 0
		for batch := range slices.Chunk(candidates, r.batchSize(len(candidates))) {
			results, err := r.best.Pipeline.Run(ctx, batch)
			if err != nil {
				return -1, err
			}
			for _, result := range results {
				c := r.sieve.Judge(r.best.Pipeline, candidates[index], result, r.best.Witnessed()...)
				if taken, err := r.consider(ctx, c, accept); taken || err != nil {
					return index, err
				}
				index++
			}
		}
		return -1, nil
	}
}

// consider makes c the best case if it still fails, and the baseline does not.
func (r *reducer) consider(ctx context.Context, c trial.Case, accept func(*trial.Case) bool) (taken bool, err error) {
	if !accept(&c) {
		return false, nil
	}
	one := []trial.Case{c}
	if err := r.runner.MarkInherited(ctx, one); err != nil || one[0].Inherited {
		return false, err
	}
	r.best = c
	return true, nil
}

// isSimilarFailure lets the failure move to another opcode.
func (r *reducer) isSimilarFailure(c *trial.Case) bool {
	switch {
	case c.Verdict != r.best.Verdict:
		return false
	case c.Verdict != equiv.Differ:
		return Symptom(c) == Symptom(&r.best)
	}
	return (c.Witness.Erratum == "") == (r.best.Witness.Erratum == "")
}

// isSameFailure keeps the shrinker from sliding to another fault in the same
// program. A culprit that the pass did not touch is only a bystander.
func (r *reducer) isSameFailure(c *trial.Case) bool {
	if !r.isSimilarFailure(c) {
		return false
	}
	if c.Witness == nil || !r.best.Witness.CulpritChanged {
		return true
	}
	// The culprit of an undefined value is a guess, and a poor one among many suspects.
	isGuess := r.best.Witness.Undefined && c.Witness.Undefined && !r.isSmall()
	return isGuess || Symptom(c) == Symptom(&r.best)
}

// Unreduced makes a finding of a failing case as it is.
func Unreduced(c trial.Case) *Finding { return newFinding(c, lessons{}) }
