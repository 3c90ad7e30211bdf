package finding

import (
	"context"
	"slices"

	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/internal/ordered"
)

// Groups gathers failing cases by symptom, and keeps the smallest of each, so
// that a fault that shows in thousands of programs is shrunk only a few times.
// The zero value is empty.
type Groups struct {
	bySymptom map[string]*group
	list      []*group // in the order of first sightings
	cases     int
	hung      bool
}

type group struct {
	smallest trial.Case
	count    int
}

// This many cases end a run that has no set size, since confirming a difference
// costs as much as checking ten programs. llc gets longer: it has several faults
// at once, and a noisy one must not hide the rare ones.
const enough, enoughWithLLC = 64, 192

// AreEnough reports whether more programs would mostly add waiting.
func (g *Groups) AreEnough() bool {
	return g.hung || g.cases >= enoughWithLLC || g.cases >= enough && g.list[0].smallest.Pipeline.Compiler == nil
}

// Add takes a case if it is a finding that the baseline does not share.
func (g *Groups) Add(c *trial.Case) {
	if !c.Verdict.IsFinding() || c.Inherited {
		return
	}
	g.cases, g.hung = g.cases+1, g.hung || c.Hung
	if g.bySymptom == nil {
		g.bySymptom = map[string]*group{}
	}
	key := Symptom(c)
	known := g.bySymptom[key]
	if known == nil {
		known = &group{smallest: *c}
		g.bySymptom[key], g.list = known, append(g.list, known)
	}
	if known.count++; c.Before.NumInstrs() < known.smallest.Before.NumInstrs() {
		known.smallest = *c
	}
}

// patience is how many groups in a row may turn out to have a known cause
// before the rest are left alone.
const patience = 6

// Reduce shrinks a case of each group, and gives one finding for each cause.
// Unless it is to be exhaustive it may give up, and counts the cases left.
func (g *Groups) Reduce(ctx context.Context, options trial.Options, jobs int, exhaustive bool) (findings []*Finding, left int, err error) {
	reduce := func(ctx context.Context, one *group) (*Finding, error) {
		f, err := Reduce(ctx, options, one.smallest)
		if err == nil {
			f.Count = one.count
		}
		return f, err
	}
	left, repeats := g.cases, 0
	newWorker := func() func(context.Context, *group) (*Finding, error) { return reduce }
	err = ordered.Map(ctx, jobs, slices.Values(g.list), newWorker, func(f *Finding) error {
		left -= f.Count
		i := slices.IndexFunc(findings, func(known *Finding) bool { return known.Cause == f.Cause })
		if i < 0 {
			findings, repeats = append(findings, f), 0
			return nil
		}
		total := findings[i].Count + f.Count
		if f.Instructions < findings[i].Instructions {
			findings[i] = f
		}
		findings[i].Count = total
		if repeats++; repeats >= patience && !exhaustive {
			return ordered.ErrStop
		}
		return nil
	})
	return findings, left, err
}
