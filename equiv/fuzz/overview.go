package fuzz

import (
	"maps"
	"slices"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/verify"
)

// An Overview sums up a folder. Its JSON is what --json prints.
type Overview struct {
	*verify.Report
	Coverage  int      `json:"coverage"`  // the number of features
	Inherited int      `json:"inherited"` // failing programs that the baseline gets wrong too
	Searches  []Search `json:"searches"`
}

// Overview sums c up.
func (c *Contents) Overview() *Overview {
	o := &Overview{Report: verify.NewReport(), Coverage: len(c.firstSightings()), Searches: []Search{}}
	previous := ""
	for _, name := range slices.Sorted(maps.Keys(c.strands)) {
		s := c.strands[name]
		o.Add(s.Totals)
		o.Inherited += s.Inherited
		if key := s.Search.key(); key != previous {
			previous, o.Searches = key, append(o.Searches, s.Search)
		}
	}
	for _, saved := range c.Findings() {
		found := &finding.Finding{ID: saved.ID, Cause: saved.Cause, Count: 1, Instructions: saved.Instructions, Dir: saved.Dir}
		o.Cases = append(o.Cases, verify.Case{
			Function: saved.Function, Pass: saved.Pass(), Target: saved.Target, Lanes: saved.Lanes,
			Verdict: saved.Verdict, Reason: saved.Reason, Witness: saved.Witness, Finding: found,
		})
	}
	o.Notes = c.notes()
	return o
}

func (c *Contents) notes() (notes []string) {
	for _, problem := range c.damaged {
		notes = append(notes, "left out: "+problem)
	}
	return notes
}

// ChangedPercent is the share of programs that the pass changed.
func (o *Overview) ChangedPercent() int {
	return 100 * (o.Stats.Programs - o.Summary[equiv.Unchanged] - o.Summary[equiv.Unsupported]) / max(o.Stats.Programs, 1)
}

// Failing counts the failing programs that the baseline does not share.
func (o *Overview) Failing() int { return o.Summary.Count(equiv.Verdict.IsFinding) - o.Inherited }

// Status is the exit status that the folder calls for.
func (o *Overview) Status() int {
	switch {
	case len(o.Cases) > 0 || o.Failing() > 0:
		return verify.StatusFinding
	case o.Summary.Count(equiv.Verdict.IsEvidence) == 0:
		return verify.StatusUnchecked
	}
	return verify.StatusOK
}

// firstSightings gives for each feature the fewest programs that a strand took to show it.
func (c *Contents) firstSightings() map[Feature]int {
	first := map[Feature]int{}
	for _, s := range c.strands {
		for f, t := range s.Features {
			noteEarliest(first, f, int(t.first))
		}
	}
	return first
}

func noteEarliest[K comparable](first map[K]int, key K, at int) {
	if known, ok := first[key]; !ok || at < known {
		first[key] = at
	}
}

// A Moment is the state of a search after some number of programs.
type Moment struct{ Programs, Coverage, Causes int }

// History gives evenly spaced moments, from the start to now, as if the strands
// had all run side by side.
func (c *Contents) History(intervals int) []Moment {
	longest, causes := 0, map[string]int{}
	for _, s := range c.strands {
		longest = max(longest, s.Stats.Programs)
		for id, at := range s.Causes {
			noteEarliest(causes, id, at)
		}
	}
	features, found := slices.Sorted(maps.Values(c.firstSightings())), slices.Sorted(maps.Values(causes))
	history := make([]Moment, intervals+1)
	for i := range history {
		m, each := &history[i], longest*i/intervals
		for _, s := range c.strands {
			m.Programs += min(each, s.Stats.Programs)
		}
		m.Coverage, _ = slices.BinarySearch(features, each+1)
		m.Causes, _ = slices.BinarySearch(found, each+1)
	}
	return history
}
