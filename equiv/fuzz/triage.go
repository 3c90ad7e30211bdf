package fuzz

import (
	"cmp"
	"context"
	"slices"

	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// triage decides which failing programs to shrink. Shrinking one costs as much
// as trying a thousand, and nearly all show a bug that is known. The telling
// ones have a feature that fails more often than it agrees, and that no earlier
// finding explains.
type triage struct {
	Suspects []suspect      `json:"suspects"`           // the most suspicious first
	Bar      int            `json:"bar"`                // the suspicion that earns a shrink
	Symptoms map[string]int `json:"symptoms,omitempty"` // how often each symptom and outline was shrunk
	Causes   map[string]int `json:"causes,omitempty"`   // by finding: the count of programs when it showed
}

// A suspect is a failing program that has not been shrunk.
type suspect struct {
	Recipe    recipe    `json:"program"`
	Variant   int       `json:"variant,omitempty"`
	Symptom   string    `json:"symptom"`
	Outline   string    `json:"outline,omitempty"`
	Size      int       `json:"size"`
	Features  []Feature `json:"features,omitempty"` // none unless it differs
	AtCulprit []Feature `json:"at_culprit,omitempty"`
	Suspicion int       `json:"suspicion"`
}

const (
	certain     = 1000 // the greatest suspicion
	maxSuspects = 24
)

// failureRate is in parts of certain. One failure alone makes it a half.
func (t tally) failureRate() int {
	return int(certain * int64(t.failed) / (int64(t.failed) + int64(t.agreed) + 1))
}

// suspicion estimates how likely it is that a failure has a new cause.
func (s *strand) suspicion(one *suspect) int {
	repeats := s.Symptoms[one.Symptom]
	if len(one.Features) == 0 { // the symptom is all of the cause
		return certain * (1 - min(repeats, 1))
	}
	var unexplained, explained int
	for _, f := range one.Features {
		switch t := s.Features[f]; {
		case t.explained > 0:
			explained = max(explained, t.failureRate())
		case slices.Contains(one.AtCulprit, f):
			unexplained = max(unexplained, t.failureRate())
		default:
			unexplained = max(unexplained, t.failureRate()/2)
		}
	}
	// A new bug may sit in a rewrite whose features a known one explains.
	unfamiliar := 0
	if one.Outline != "" {
		unfamiliar = certain / 2 >> (2 * s.Symptoms[one.Outline])
	}
	return 1 + max(unfamiliar, unexplained*(certain-explained)/certain*3/(3+repeats))
}

// rankSuspects weighs the suspects again, by all that is known now.
func (s *strand) rankSuspects() {
	for i := range s.Suspects {
		s.Suspects[i].Suspicion = s.suspicion(&s.Suspects[i])
	}
	s.Suspects = slices.DeleteFunc(s.Suspects, func(one suspect) bool { return one.Suspicion == 0 })
	slices.SortStableFunc(s.Suspects, func(a, b suspect) int { return cmp.Or(b.Suspicion-a.Suspicion, a.Size-b.Size) })
	perSymptom := map[string]int{}
	s.Suspects = slices.DeleteFunc(s.Suspects, func(one suspect) bool {
		const most = 2
		perSymptom[one.Symptom]++
		return perSymptom[one.Symptom] > most
	})
	s.Suspects = slices.Clone(s.Suspects[:min(len(s.Suspects), maxSuspects)])
}

// endRound lowers the bar by more if the round was dear beside a shrink, as llc's are.
func (s *strand) endRound() {
	if s.Search.Compiler != nil {
		s.Bar = s.Bar * 13 / 16
	} else {
		s.Bar = s.Bar * 15 / 16
	}
	s.rankSuspects()
}

// wantsToShrink lets no bar hold back what is certain to be new.
func (s *strand) wantsToShrink() bool {
	return len(s.Suspects) > 0 && (s.Suspects[0].Suspicion >= s.Bar || len(s.Suspects[0].Features) == 0)
}

// shrink reduces the first suspect. If its cause is known the bar rises, which
// bounds the time that a noisy bug takes from the search.
func (w *worker) shrink(ctx context.Context, s *strand) (*finding.Finding, error) {
	const penalty = certain / 2
	one := s.Suspects[0]
	s.Suspects = s.Suspects[1:]
	defer s.rankSuspects()
	f := w.build(&program{recipe: one.Recipe})
	if f == nil || one.Variant < 0 || one.Variant >= len(w.Pipelines) {
		return nil, nil
	}
	cases, err := w.runner.Run(ctx, w.Pipelines[one.Variant], []*prog.Function{f})
	if err != nil || !cases[0].Verdict.IsFinding() || cases[0].Inherited {
		return nil, err // another release may make another program of a recipe
	}
	found, err := finding.Reduce(ctx, w.Options.Options, cases[0])
	if err != nil {
		return nil, err
	}
	if s.Symptoms[one.Symptom]++; one.Outline != "" {
		s.Symptoms[one.Outline]++
	}
	s.explain(one.AtCulprit)
	if found.Witness != nil {
		w.observer.observe(&found.Case)
		s.explain(w.observer.all)
	}
	if _, known := s.Causes[found.ID]; known {
		s.Bar = max(s.Bar, one.Suspicion) + penalty
	} else {
		s.Causes[found.ID] = s.Stats.Programs
	}
	return found, nil
}

func (s *strand) explain(features []Feature) {
	for _, f := range features {
		if t, known := s.Features[f]; known {
			t.explained++
			s.Features[f] = t
		}
	}
}
