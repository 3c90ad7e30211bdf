// Package prove settles, for every legal input, whether one loop-free function
// refines another.
//
// It runs the micro-operations of both on terms, with the precise engine's
// rules for undefined bits, so no instruction is defined a second time. What
// the sides share cancels as the terms are made. What is left is proved step by
// step, in small queries that most lanes have in common. An input that the
// solver finds counts only if the checker confirms it.
package prove

import (
	"cmp"
	"errors"
	"strings"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/equiv/prove/solver"
	"github.com/gcnsim/gcnsim/equiv/prove/term"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa/prog"
)

const (
	maxTerms   = 1 << 20
	maxOps     = 20_000 // of each side
	numSamples = 6
)

// NotProved starts the reason of a result that Prove leaves at Agree.
const NotProved = "not proved: "

// A Prover keeps its storage and the solver's answers between calls, so it
// serves one goroutine. Its verdicts do not depend on earlier calls.
type Prover struct {
	solver  *solver.Solver
	checker *equiv.Checker
	source  *input.Source
	algebra *algebra
	scratch *term.Builder
	rests   cache[*term.Query] // what simplification leaves of a query
	answers cache[solver.Status]

	// The state of the current proof.
	before, after *prog.Function
	inputs        inputs
	samples       []*term.Valuation
	contents      map[content]int
	budget        budget
	broken        error
}

// New makes a prover that has the checker confirm the solver's inputs.
func New(s *solver.Solver, checker *equiv.Checker) *Prover {
	return &Prover{
		solver: s, checker: checker, source: input.NewSource(0),
		algebra: newAlgebra(), scratch: term.NewBuilder(maxTerms),
	}
}

// Prove takes two functions that agree under test, and that result. It makes
// the verdict Proved, or Differ with a confirmed witness, or gives the reason
// that it stays Agree.
func (p *Prover) Prove(before, after *prog.Function, tested equiv.Result) equiv.Result {
	var confirmed *equiv.Result
	err := term.Bounded(func() (err error) {
		p.start(before, after)
		confirmed, err = p.settle()
		return err
	})
	switch {
	case confirmed != nil:
		confirmed.Add(tested.Work)
		return *confirmed
	case err == nil:
		tested.Verdict = equiv.Proved
	default:
		tested.Reason = strings.TrimSuffix(NotProved+cmp.Or(p.broken, err).Error()+"; "+tested.Reason, "; ")
	}
	return tested
}

func (p *Prover) start(before, after *prog.Function) {
	p.algebra.reset()
	p.source.Start(before)
	p.before, p.after, p.broken = before, after, nil
	p.inputs = inputs{withPreloads(p.source.Input(0), before.ABI), before.Target}
	p.samples, p.contents, p.budget = nil, map[content]int{}, budget{asked: map[term.Key]bool{}}
	for n := range numSamples {
		p.samples = append(p.samples, p.sample(n))
	}
}

func (p *Prover) sample(n int) *term.Valuation {
	return p.algebra.Valuation(p.inputs.values(withPreloads(p.source.Input(n), p.before.ABI)))
}

// settle gives neither a result nor an error if the proof is complete.
func (p *Prover) settle() (*equiv.Result, error) {
	cuts := &cutPoints{Prover: p, index: map[uint64]int{}}
	c, err := p.compare(0, cuts)
	if err != nil {
		return nil, err
	}
	s := search{Prover: p}
	confirmed, err := s.refute(c)
	if errors.Is(err, errUnconfirmed) && cuts.replaced {
		// A cut point may have promised too little of "after".
		if c, err = p.compare(0, nil); err != nil {
			return nil, err
		}
		confirmed, err = s.refute(c)
	}
	if confirmed != nil || err != nil {
		return confirmed, err
	}
	return nil, cmp.Or(c.gap, checkExact(p.before, p.after), p.checkObserved(c))
}

// compare runs both sides under a reading of the hardware. The cut points may be nil.
func (p *Prover) compare(readings micro.Readings, cuts *cutPoints) (*comparison, error) {
	var programs [2]micro.Program
	if err := equiv.LowerPair(&programs[0], &programs[1], p.before, p.after, micro.Options{Readings: readings}); err != nil {
		return nil, err
	}
	if max(len(programs[0].Ops), len(programs[1].Ops)) > maxOps {
		return nil, term.ErrTooLarge
	}
	before, after := newMachine(p.algebra, &programs[0]), newMachine(p.algebra, &programs[1])
	for _, m := range []*machine{before, after} {
		p.inputs.start(m)
		m.memory.contents = p.contents
	}
	if cuts != nil {
		before.onProduct, after.onProduct = cuts.record, cuts.match
	}
	if err := before.run(); err != nil {
		return nil, err
	}
	if err := after.run(); err != nil {
		return nil, err
	}
	return compare(before, after), nil
}

// legal lists the conditions on an input.
func (p *Prover) legal(c *comparison) []term.Term {
	return append(p.inputs.legalExec(p.algebra.Builder, p.before), p.algebra.Not(p.algebra.Any(c.before.stuck...)))
}

// checkObserved fails if the proof is vacuous: no legal input defines an output.
func (p *Prover) checkObserved(c *comparison) error {
	conditions := append(p.legal(c), c.observation(p.inputs.exec(p.algebra.Builder)))
	for n := range equiv.DefaultInputs {
		if p.sample(n).Satisfies(conditions) {
			return nil
		}
	}
	if status, _ := p.solve(conditions); status != solver.Satisfiable {
		return errors.New("no legal input is known to define an output")
	}
	return nil
}
