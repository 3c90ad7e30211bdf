package trial

import (
	"context"
	"slices"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/change"
	"github.com/gcnsim/gcnsim/equiv/expose"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// maxSingleUses bounds the runs spent on finding which uses a pass tolerates.
const maxSingleUses = 48

// RunTests is Run for functions that people wrote to test a pass. Most have no
// observable effect, so their dead results are given uses before the pass
// runs. A use can stop the pass from firing; such uses are dropped again.
func (r *Runner) RunTests(ctx context.Context, p Pipeline, functions []*prog.Function) ([]Case, error) {
	cases, err := r.test(ctx, p, functions)
	if err != nil {
		return nil, err
	}
	var open []*exposure
	for i := range cases {
		c := &cases[i]
		if c.Verdict == equiv.Inconclusive || c.Verdict == equiv.Agree && !expose.HasEffect(c.Before) {
			if results := expose.DeadResults(c.Before); len(results) > 0 {
				open = append(open, &exposure{Case: c, original: c.Before, wanted: change.Between(c.Before, c.After).Rewrite(), results: results})
			}
		}
	}
	if open, err = r.tryTogether(ctx, p, open); err != nil {
		return nil, err
	}
	if err = r.dropObstacles(ctx, p, open); err != nil {
		return nil, err
	}
	if open, err = r.tryTogether(ctx, p, open); err != nil {
		return nil, err
	}
	for _, e := range open {
		if e.Verdict == equiv.Inconclusive {
			e.Reason = "nothing is observed, and with uses of the dead results the pass does something else"
		}
	}
	return cases, r.finish(ctx, cases)
}

// An exposure is the search for uses that make one case say something.
type exposure struct {
	*Case
	original *prog.Function
	wanted   change.Rewrite // what the pass did without any
	results  []isa.Reg
}

// isSameRewrite reports whether the pass still brought in all that it did
// without the uses. It may delete less, now that less is dead.
func (e *exposure) isSameRewrite(before, after *prog.Function) bool {
	if after == nil {
		return false
	}
	found := change.Between(before, after)
	added := found.Rewrite().Added
	for _, name := range e.wanted.Added {
		i := slices.Index(added, name)
		if i < 0 {
			return false
		}
		added = slices.Delete(added, i, i+1)
	}
	return !found.IsEmpty()
}

// tryTogether appends all the remaining uses of each case, and returns the
// cases that this does not settle. A finding counts whatever the rewrite was:
// the function with the uses is as legal as the one without.
func (r *Runner) tryTogether(ctx context.Context, p Pipeline, open []*exposure) (unsettled []*exposure, err error) {
	functions := make([]*prog.Function, len(open))
	for i, e := range open {
		functions[i] = expose.WithUses(e.original, e.results)
	}
	cases, err := r.test(ctx, p, functions)
	if err != nil {
		return nil, err
	}
	for i, e := range open {
		c := &cases[i]
		c.Work.Add(e.Work)
		switch {
		case len(e.results) == 0 || c.Verdict != equiv.Differ && !e.isSameRewrite(c.Before, c.After):
			unsettled = append(unsettled, e)
		case c.Verdict == equiv.Differ || c.Verdict == equiv.Agree || e.Verdict != equiv.Agree && c.Verdict.IsUnchecked():
			*e.Case = *c
		}
	}
	return unsettled, nil
}

// dropObstacles keeps the uses that, each alone, leave the rewrite as it was.
func (r *Runner) dropObstacles(ctx context.Context, p Pipeline, open []*exposure) error {
	var functions []*prog.Function
	for _, e := range open {
		e.results = e.results[:min(len(e.results), maxSingleUses)]
		for i := range e.results {
			functions = append(functions, expose.WithUses(e.original, e.results[i:i+1]))
		}
	}
	results, err := p.Run(ctx, functions)
	if err != nil {
		return err
	}
	next := 0
	for _, e := range open {
		var kept []isa.Reg
		for _, result := range e.results {
			if e.isSameRewrite(functions[next], results[next].After) {
				kept = append(kept, result)
			}
			next++
		}
		e.results = kept
	}
	return nil
}
