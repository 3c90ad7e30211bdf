package prove

import (
	"errors"
	"slices"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/prove/term"
	"github.com/gcnsim/gcnsim/exec/micro"
)

// A goal says that, where its guard is set, after refines before.
type goal struct {
	guard         term.Term
	before, after word
	spot          spot
	refusal       string // what is not modelled, if the goal is never to meet it
}

// A spot tells the goals of one comparison apart, and is the same under every
// reading of the hardware. It is zero for a goal about no output.
type spot struct {
	exits      [2]int
	output     int // from 1 up for registers, and from -1 down for stores
	word, lane int
	isExec     bool
}

// never is the goal that a condition does not arise.
func never(condition term.Term) goal { return goal{guard: condition, after: word{val: term.True}} }

// failure is set on the inputs that miss g.
func (a *algebra) failure(g goal) term.Term {
	if g.guard == term.False {
		return term.False
	}
	return a.And(g.guard, a.violates(g.before, g.after))
}

// split gives a goal for each bit of a lane mask, since each has its own lane's causes.
func (a *algebra) split(g goal) []goal {
	if g.before == g.after {
		return nil
	}
	if !a.IsMask(g.before.val) && !a.IsMask(g.after.val) {
		return []goal{g}
	}
	goals := slices.Repeat([]goal{g}, int(a.Width(g.before.val)))
	for i := range goals {
		goals[i].before, goals[i].after = a.given(a.bit(g.before, i), g.guard), a.given(a.bit(g.after, i), g.guard)
	}
	return goals
}

// A comparison is the runs of both sides, and all that must hold between them.
type comparison struct {
	*algebra
	before, after *machine
	goals         []goal
	// gap says why the goals are not all that must hold, if they are not.
	gap error
}

var (
	errStores = errors.New("the two sides do not make the same stores in the same order")
)

func compare(before, after *machine) *comparison {
	c := &comparison{algebra: before.algebra, before: before, after: after}
	for i := range before.exits {
		for j := range after.exits {
			c.addExits(i, j)
		}
	}
	c.addEffects()
	illegal := map[term.Term]bool{}
	for _, where := range before.stuck {
		illegal[where] = true
	}
	for _, where := range after.stuck {
		if !illegal[where] {
			c.goals = append(c.goals, never(where))
		}
	}
	for _, r := range slices.Concat(before.refused, after.refused) {
		g := never(r.where)
		g.refusal = r.what
		c.goals = append(c.goals, g)
	}
	return c
}

// addExits covers the inputs on which the sides leave through these two exits.
func (c *comparison) addExits(i, j int) {
	mine, theirs := c.before.exits[i], c.after.exits[j]
	path := c.And(mine.path, theirs.path)
	if path == term.False {
		return
	}
	outputs, ok := equiv.MatchOutputs(nil, c.before.program, c.after.program, mine.instr, theirs.instr)
	if !ok || equiv.EndsDiffer(mine.instr, theirs.instr) {
		c.goals = append(c.goals, never(path))
		return
	}
	c.before.path, c.after.path = path, path
	active := c.before.guards(micro.Exec)
	for index, o := range outputs {
		for w := range micro.Reg(o.Before.Words) {
			at := spot{exits: [2]int{i, j}, output: 1 + index, word: int(w), isExec: o.Before.File == micro.Scalar && o.Before.Reg == micro.Exec}
			add := func(guard term.Term, before, after word) {
				before.undef = c.Or(before.undef, c.Const(32, o.Ignored()))
				c.goals = append(c.goals, goal{guard: guard, before: before, after: after, spot: at})
			}
			if o.Before.File == micro.Scalar {
				add(path, c.before.scalar(o.Before.Reg+w, 1), c.after.scalar(o.After.Reg+w, 1))
				continue
			}
			for n, guard := range active {
				at.lane = n
				add(guard, c.before.lane(o.Before.Reg+w, 1, n, guard), c.after.lane(o.After.Reg+w, 1, n, guard))
			}
		}
	}
}

func (c *comparison) addEffects() {
	mine, theirs := c.before.memory.effects, c.after.memory.effects
	if !slices.EqualFunc(mine, theirs, func(x, y effect) bool { return x.traffic == y.traffic }) {
		c.gap = errStores
		return
	}
	for i, x := range mine {
		y := theirs[i]
		for n, guard := range x.guards {
			c.goals = append(c.goals,
				goal{guard: term.True, before: c.defined(guard), after: c.defined(y.guards[n])},
				goal{guard: guard, before: c.defined(x.addresses[n]), after: c.defined(y.addresses[n])})
			for w := range x.data[n] {
				c.goals = append(c.goals, goal{guard: guard, before: x.data[n][w], after: y.data[n][w], spot: spot{output: -1 - i, word: w, lane: n}})
			}
		}
	}
}

// observation is set if "before" defines some bit of an output, other than by
// handing back the EXEC that it was given.
func (c *comparison) observation(exec term.Term) term.Term {
	var observed []term.Term
	high, low := c.Halves(exec)
	for _, g := range c.goals {
		if isIdle := g.spot.isExec && g.before.val == [2]term.Term{low, high}[g.spot.word]; g.spot.output != 0 && g.guard != term.False && !isIdle {
			observed = append(observed, c.And(g.guard, c.NonZero(c.Not(g.before.undef))))
		}
	}
	return c.Any(observed...)
}
