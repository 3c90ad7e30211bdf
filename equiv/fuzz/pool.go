package fuzz

import (
	"cmp"
	"math"
	"slices"

	"github.com/gcnsim/gcnsim/corpus/draw"
)

// A parent is a program on which the pass did something new, and did it right.
// One that fails is never kept: its mutants would fail for the same reason.
type parent struct {
	Program *program  `json:"program"`
	Novel   []Feature `json:"novel"` // some of those that it was the first to show
	Size    int       `json:"size,omitempty"`
	Picks   int       `json:"picks,omitempty"`
}

const (
	maxPool      = 256
	maxNovel     = 4
	maxMutations = 24
)

// staleness grows as a parent's rarest feature gets common, and as it is used. A
// long program starts stale: it costs more, and few mutations hit what was new.
func (s *strand) staleness(p parent) int {
	const instrsPerPick = 2
	rarest := math.MaxInt32
	for _, f := range p.Novel {
		rarest = min(rarest, int(s.Features[f].agreed))
	}
	return rarest + p.Picks + p.Size/instrsPerPick
}

// trimPool drops the stalest parents.
func (s *strand) trimPool() {
	slices.SortStableFunc(s.Pool, func(a, b parent) int { return cmp.Compare(s.staleness(a), s.staleness(b)) })
	if len(s.Pool) > maxPool {
		s.Pool = slices.Delete(s.Pool, maxPool, len(s.Pool))
	}
}

// pickParent favours the front of a pool that has been trimmed.
func (s *strand) pickParent(random draw.Source) *program {
	p := &s.Pool[min(random.IntN(len(s.Pool)), random.IntN(len(s.Pool)))]
	p.Picks++
	return p.Program
}

// The sources of programs.
const (
	generation = iota
	mutation
	numSources
)

// A yield is what a source of programs has lately brought and cost.
type yield struct {
	Novel int `json:"novel"` // programs with a new feature
	Cost  int `json:"cost"`  // in programs that agree
}

// failureCost is what confirming a difference costs, in programs that agree.
const failureCost = 30

// mutationPercent shares the effort by what each source brings for its cost. So
// where a noisy bug fails many generated programs, the search turns to the
// mutants of programs that it spares.
func (s *strand) mutationPercent() int {
	const least, most = 50, 90
	g, m := s.Yields[generation], s.Yields[mutation]
	generating, mutating := int64(g.Novel+1)*int64(m.Cost+1), int64(m.Novel+1)*int64(g.Cost+1)
	return min(max(int(100*mutating/max(generating+mutating, 1)), least), most)
}

// fadeYields makes old rounds count for less.
func (s *strand) fadeYields() {
	for i := range s.Yields {
		y := &s.Yields[i]
		y.Novel, y.Cost = y.Novel*15/16, y.Cost*15/16
	}
}
