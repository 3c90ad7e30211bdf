package fuzz

import (
	"context"
	"slices"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// The programs of a round go to the pass together, and are all made before the
// strand learns from any.
const (
	llcRound     = 500
	builtinRound = 250
)

// A worker takes steps on strands. It serves one goroutine.
type worker struct {
	*session
	runner   *trial.Runner
	observer observer
}

// step does the next thing that s has to do, on a clone. The finding may be nil.
func (w *worker) step(ctx context.Context, s *strand) (next *strand, found *finding.Finding, err error) {
	next = s.clone()
	next.Steps++
	switch untried := w.untried(s); {
	case s.wantsToShrink():
		found, err = w.shrink(ctx, next)
	case len(untried) > 0:
		err = w.tryGiven(ctx, next, untried[:min(len(untried), w.roundSize())])
	default:
		err = w.round(ctx, next)
	}
	return next, found, err
}

func (w *worker) tryGiven(ctx context.Context, s *strand, hashes []input.Hex) error {
	var programs []*program
	for _, hash := range hashes {
		programs = append(programs, &program{recipe{Given: hash}, w.given[hash]})
	}
	for variant := range w.Pipelines {
		if err := w.try(ctx, s, variant, programs); err != nil {
			return err
		}
	}
	s.Given = append(s.Given, hashes...)
	slices.Sort(s.Given)
	return nil
}

func (w *worker) round(ctx context.Context, s *strand) error {
	variant := (s.Number + s.Drawn/w.roundSize()) % len(w.Pipelines)
	random, percent := draw.Seeded(^w.Seed, uint64(s.Drawn*MaxStrands+s.Number)), s.mutationPercent()
	programs := make([]*program, min(w.roundSize(), w.quota(s)-s.Drawn))
	batches := batchSet{{mir.OriginOf(&prog.Function{}), w.Target}}
	for i := range programs {
		n := s.nextNumber()
		if w.mutations != 0 && draw.Percent(random, percent) {
			if from := w.chooseParent(s, random); from != nil && w.build(from) != nil && batches.admit(from.function) {
				programs[i] = w.mutant(from, n)
				continue
			}
		}
		programs[i] = &program{Generated: n}
	}
	s.fadeYields()
	return w.try(ctx, s, variant, programs)
}

// chooseParent may give nil. A user's function gets mutants even if the pass
// leaves it alone, since it is likely to be a near miss.
func (w *worker) chooseParent(s *strand, random draw.Source) *program {
	const percentFromUser = 15
	switch {
	case len(w.users) > 0 && draw.Percent(random, percentFromUser):
		return &program{Given: draw.OneOf(random, w.users...)}
	case len(s.Pool) > 0:
		return s.pickParent(random)
	}
	return nil
}

// A batchSet lists the files and targets that a round's programs come from.
// Each takes a run of llc, so there may be only a few.
type batchSet []batchKey

type batchKey struct {
	origin mir.Origin
	target isa.Target
}

func (b *batchSet) admit(f *prog.Function) bool {
	const most = 5
	key := batchKey{mir.OriginOf(f), f.Target}
	if !slices.Contains(*b, key) && len(*b) < most {
		*b = append(*b, key)
	}
	return slices.Contains(*b, key)
}

// try runs the pass on the programs, and learns from what it does.
func (w *worker) try(ctx context.Context, s *strand, variant int, programs []*program) error {
	functions := make([]*prog.Function, len(programs))
	for i, p := range programs {
		functions[i] = w.build(p)
	}
	cases, err := w.runner.Run(ctx, w.Pipelines[variant], functions)
	if err != nil {
		return err
	}
	for i, p := range programs {
		// The corpus has kernels of every stage, and a pass takes only its own.
		if c := &cases[i]; !c.Refused || p.Given == 0 || slices.Contains(w.users, p.Given) {
			w.learn(s, p, variant, c)
		}
	}
	s.trimPool()
	s.endRound()
	return nil
}

func (w *worker) learn(s *strand, p *program, variant int, c *trial.Case) {
	s.Count(c)
	earned := &s.Yields[min(len(p.Mutations), mutation)]
	earned.Cost++
	switch {
	case c.Verdict.IsEvidence():
		w.observer.observe(c)
		if novel := s.note(w.observer.all, true); len(novel) > 0 {
			if earned.Novel++; len(p.Mutations) < maxMutations && isQuick(c) {
				p.function = p.function.Clone() // without the slack that editing left
				s.Pool = append(s.Pool, parent{Program: p, Size: c.Before.NumInstrs(), Novel: novel[:min(len(novel), maxNovel)]})
			}
		}
	case c.Inherited:
		earned.Cost += failureCost
		s.Inherited++
	case c.Verdict.IsFinding():
		earned.Cost += failureCost
		one := suspect{Recipe: p.recipe, Variant: variant, Symptom: finding.Symptom(c), Size: c.Before.NumInstrs()}
		if c.Verdict == equiv.Differ {
			w.observer.observe(c)
			s.note(w.observer.all, false)
			one.Features, one.AtCulprit = slices.Clone(w.observer.all), slices.Clone(w.observer.atCulprit)
			one.Outline = w.observer.outline
		}
		s.Suspects = append(s.Suspects, one)
	}
}

// isQuick keeps the pool from filling with loops that often run out of steps.
func isQuick(c *trial.Case) bool {
	const stepsPerInstr = 16
	return c.WaveInstructions <= stepsPerInstr*c.Inputs*c.Before.NumInstrs()
}

// note counts the features of a case, and lists those that never agreed before.
func (s *strand) note(features []Feature, agreed bool) (novel []Feature) {
	for _, f := range features {
		t, known := s.Features[f]
		if !known {
			t.first = uint32(s.Stats.Programs)
		}
		if !agreed {
			t.failed++
		} else if t.agreed++; t.agreed == 1 {
			novel = append(novel, f)
		}
		s.Features[f] = t
	}
	return novel
}
