package prove

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/prove/solver"
	"github.com/gcnsim/gcnsim/equiv/prove/term"
	"github.com/gcnsim/gcnsim/exec/micro"
)

// batchSizes are the numbers of goals in the whole queries about one comparison.
// One lane often shows what is wrong; many share the work of a proof.
var batchSizes = [...]int{1, 7, 56, 64, 64, 128, 128, 256, 512, 1024}

const (
	maxOpenBatches = 3 // that end with neither a proof nor a witness
	maxLessons     = 6 // times that the solver is told about floats, for one pair
)

var (
	errEffort      = errors.New("the solver reached its limit")
	errUnconfirmed = errors.New("the solver's counterexamples do not hold on the engine")
)

// A search takes the goals that no local proof settles, with all that leads to
// them, and looks for an input that misses one.
type search struct {
	*Prover
	lessons int
	rivals  []*comparison // under the other readings, once they are needed
}

// refute gives a confirmed difference, or the reason that a goal is open, or
// neither if all hold.
func (s *search) refute(c *comparison) (_ *equiv.Result, open error) {
	goals, legal, left := s.unsettled(c), s.legal(c), maxOpenBatches
	for _, size := range batchSizes {
		if len(goals) == 0 || left == 0 {
			return nil, open
		}
		size = min(size, len(goals))
		confirmed, err := s.pursue(goals[:size], legal)
		if goals = goals[size:]; confirmed != nil {
			return confirmed, nil
		}
		if err != nil {
			open, left = cmp.Or(open, err), left-1
		}
	}
	if len(goals) > 0 {
		return nil, cmp.Or(open, errEffort)
	}
	return nil, open
}

// unsettled lists the distinct goals that have no local proof. Those that a
// sample misses come first, since they surely have a solution.
func (s *search) unsettled(c *comparison) []goal {
	var missed, others []goal
	seen := map[term.Term]bool{}
	for _, whole := range c.goals {
		for _, g := range c.split(whole) {
			switch failure := c.failure(g); {
			case seen[failure]:
			case s.isSampled(failure):
				missed = append(missed, g)
			default:
				others = append(others, g)
			}
			seen[c.failure(g)] = true
		}
	}
	return append(missed, slices.DeleteFunc(others, s.holdsLocally)...)
}

// pursue asks for inputs that miss one of the goals until the checker confirms one.
func (s *search) pursue(goals []goal, legal []term.Term) (*equiv.Result, error) {
	conditions := append(slices.Clone(legal), s.anyOf(goals, s.algebra.failure))
	narrowed := false // to fewer than all the inputs that miss one
	for {
		status, values := s.solve(conditions)
		switch {
		case status != solver.Satisfiable && narrowed:
			return nil, errUnconfirmed
		case status == solver.Unknown:
			return nil, errEffort
		case status == solver.Unsatisfiable:
			return nil, nil
		}
		if result := s.checker.CheckOnly(s.before, s.after, s.inputs.input(values)); result.Verdict == equiv.Differ {
			return &result, nil
		}
		model := s.algebra.Valuation(values)
		if i := slices.IndexFunc(goals, func(g goal) bool { return g.refusal != "" && model.Of(g.guard) != 0 }); i >= 0 {
			return nil, fmt.Errorf("some input leads to %s, which is not modelled", goals[i].refusal)
		}
		switch lessons, isReal := model.Lessons(conditions...), model.Satisfies(conditions); {
		case !isReal && len(lessons) > 0 && s.lessons < maxLessons:
			// The solver chose results that no float operation gives.
			conditions, s.lessons = append(conditions, lessons...), s.lessons+1
		case !narrowed && (isReal || len(lessons) == 0):
			conditions, narrowed = append(conditions, s.beyondDoubt(goals)...), true
		default:
			return nil, errUnconfirmed
		}
	}
}

func (s *search) anyOf(goals []goal, condition func(goal) term.Term) term.Term {
	bits := make([]term.Term, len(goals))
	for i, g := range goals {
		bits[i] = condition(g)
	}
	return s.algebra.Any(bits...)
}

// beyondDoubt asks for a miss that the checker cannot excuse: a defined, wrong
// output, in the same spot under every reading of the hardware.
func (s *search) beyondDoubt(goals []goal) (conditions []term.Term) {
	a, rivals := s.algebra, s.underRivalReadings()
	for _, rival := range rivals {
		conditions = append(conditions, s.legal(rival)...)
	}
	return append(conditions, s.anyOf(goals, func(g goal) term.Term {
		if g.spot.output == 0 {
			return term.False
		}
		g.before.undef, g.after = a.Or(g.before.undef, g.after.undef), a.defined(g.after.val)
		excuses := []term.Term{a.Not(a.failure(g))}
		for _, rival := range rivals {
			if i := slices.IndexFunc(rival.goals, func(other goal) bool { return other.spot == g.spot }); i >= 0 {
				excuses = append(excuses, a.Not(a.failure(rival.goals[i])))
			}
		}
		return a.Not(a.Any(excuses...))
	}))
}

func (s *search) underRivalReadings() []*comparison {
	if s.rivals == nil {
		open := micro.OpenQuestions(s.before) | micro.OpenQuestions(s.after)
		for readings := open; readings != 0; readings = (readings - 1) & open {
			// The checker will judge without those that cannot be run.
			if c, err := s.compare(readings, nil); err == nil {
				s.rivals = append(s.rivals, c)
			}
		}
	}
	return s.rivals
}
