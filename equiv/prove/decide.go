package prove

import (
	"fmt"
	"slices"

	"github.com/gcnsim/gcnsim/equiv/prove/solver"
	"github.com/gcnsim/gcnsim/equiv/prove/term"
)

// The limits on the solver, in its own steps. z3 takes some millions a second.
const (
	localEffort = 1_000_000
	wholeEffort = 10_000_000

	// The solver's count leaves out reading a query, so their sizes are limited too.
	maxLocalTerms = 1000
	maxWholeTerms = 30_000

	// For one pair, each distinct query counts towards these, answered before or not.
	maxLocalQueries = 100
	maxLocalUnknown = 4
	// And so do the terms of all its local queries together.
	maxLocalWork = 1 << 21
)

// slacks are the depths, below where two terms meet, at which they are cut in turn.
var slacks = [...]int{0, 2, 6}

// A budget is what has been asked about one pair.
type budget struct {
	asked   map[term.Key]bool
	unknown int
	terms   int
}

// holdsLocally tries to prove g from its last few steps, whatever went into
// them. Such queries are small, and the same in most lanes and many programs.
// Simplification gets its turn at every depth before the solver does.
func (p *Prover) holdsLocally(g goal) bool {
	failure := p.algebra.failure(g)
	if failure == term.False {
		return true
	}
	if p.isSampled(failure) || p.budget.terms > maxLocalWork {
		return false
	}
	var open []*term.Query
	for _, slack := range slacks {
		cut := p.algebra.Shared([]term.Term{g.guard, g.before.val, g.before.undef}, []term.Term{g.guard, g.after.val, g.after.undef}, slack)
		rest := p.simplified(p.algebra.Query(cut, failure))
		if rest == nil {
			return true
		}
		if open = append(open, rest); len(cut) == 0 {
			break
		}
	}
	for _, q := range open {
		if status := p.decide(q); status != solver.Satisfiable {
			return status == solver.Unsatisfiable
		}
	}
	return false
}

// isSampled reports whether one of the sample inputs sets a bit.
func (p *Prover) isSampled(bit term.Term) bool {
	return slices.ContainsFunc(p.samples, func(s *term.Valuation) bool { return s.Of(bit) != 0 })
}

func (p *Prover) simplified(q *term.Query) *term.Query {
	p.budget.terms += q.Size()
	key := q.Key()
	rest, ok := p.rests.known[key]
	if !ok {
		rest = q.ByCases(p.scratch)
		p.rests.add(key, rest, q.Size())
	}
	return rest
}

func (p *Prover) decide(q *term.Query) solver.Status {
	if q.Size() > maxLocalTerms {
		return solver.Unknown
	}
	key := q.Key()
	isNew := !p.budget.asked[key]
	if isNew && (len(p.budget.asked) >= maxLocalQueries || p.budget.unknown >= maxLocalUnknown) {
		return solver.Unknown
	}
	status, ok := p.answers.known[key]
	if !ok {
		if status = p.ask(solver.Question{Script: q.Script(), Effort: localEffort}).Status; p.broken == nil {
			p.answers.add(key, status, 1)
		}
	}
	if p.budget.asked[key] = true; isNew && status == solver.Unknown {
		p.budget.unknown++
	}
	return status
}

// A cache of what is known about queries starts afresh when it is full.
type cache[V any] struct {
	known map[term.Key]V
	size  int
}

func (c *cache[V]) add(key term.Key, value V, size int) {
	const capacity = 1 << 20
	if c.size += size; c.known == nil || c.size > capacity {
		c.known, c.size = map[term.Key]V{}, size
	}
	c.known[key] = value
}

// ask gives Unknown once the solver has failed on this pair.
func (p *Prover) ask(q solver.Question) solver.Answer {
	if p.broken != nil {
		return solver.Answer{}
	}
	answer, err := p.solver.Ask(q)
	if err != nil {
		p.broken = fmt.Errorf("the solver failed: %w", err)
		return solver.Answer{}
	}
	return answer
}

// solve looks for an input that sets all the conditions, and gives the values
// of the variables. Those that do not matter are the template's.
func (p *Prover) solve(conditions []term.Term) (solver.Status, []uint64) {
	q := p.algebra.Query(nil, conditions...)
	if q.Size() > maxWholeTerms {
		return solver.Unknown, nil
	}
	answer := p.ask(solver.Question{Script: q.Script(), Wanted: q.Names(), Effort: wholeEffort})
	values := p.inputs.values(p.inputs.template)
	for i, value := range answer.Values {
		values[q.Variables[i]] = value
	}
	return answer.Status, values
}
