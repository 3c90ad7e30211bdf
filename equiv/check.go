// Package equiv decides whether two functions behave alike.
//
// A pass is right when "after" refines "before": on every legal input, whatever
// "before" surely defines and makes observable, "after" gives bit for bit. The
// fast engine searches for an input on which that fails. Nothing is reported
// until the precise engine has confirmed it under every reading of the
// hardware, and nothing agrees until changed code is seen to reach a compared
// value.
package equiv

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gcnsim/gcnsim/equiv/change"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/wellformed"
)

// Options set how hard a Checker looks.
type Options struct {
	Seed   uint64
	Inputs int // for each pair of functions; DefaultInputs if 0
	// Replays is how many inputs of each pair get the precise engine although
	// the fast one saw no difference, because it had to skip lanes that may be
	// defined in part. Each costs as much as some hundred fast inputs.
	Replays int
	// KeepsInputs fills in Result.Useful.
	KeepsInputs bool
	// OpaqueImages compares image reads as unknown functions of their operands,
	// where the pass rewrote one. Otherwise they are unsupported.
	OpaqueImages bool
	// MaxReplays, if not 0, is after how many replays that confirm nothing a
	// pair is given up as inconclusive.
	MaxReplays int `json:"-"`
	// MaxLaps, if not 0, cuts each side's steps to about that many times its length.
	MaxLaps int `json:"-"`
}

// DefaultInputs is enough to meet every style of input under a full and under
// a partial EXEC.
const DefaultInputs = 32

// The step limits. "Before" gets minSteps and stepsPerInstr for each of its
// instructions; "after" gets minSteps and slowdown times what "before" took.
const (
	minSteps      = 4096
	stepsPerInstr = 64
	slowdown      = 16
	// A function with parameters that ends on no input may well loop a fixed
	// number of times. It gets a few inputs with many more steps.
	longSteps, longInputs = 1 << 18, 2
)

// A Checker compares functions. It keeps its storage between calls, so it
// serves one goroutine.
type Checker struct {
	options       Options
	backend       kernel.Backend
	inputs        *input.Source
	change        change.Change
	fast, precise pair

	// The state of the current check.
	before, after *prog.Function
	readings      micro.Readings // that the precise pair has loaded, if preciseLoaded
	preciseLoaded bool
	progress
}

// progress is what the inputs tried so far have shown.
type progress struct {
	Result
	replays, probes   int
	replayed          int
	conventionChecked bool
	ranOut            bool // "before" did, of steps
	excused           int  // inputs whose difference another reading of the hardware takes away
	exercised         bool
	comparedAny       bool
	nansHidden        bool
	doubt             string // why the verdict cannot be Agree
	dropped           error  // why the first useless input was dropped
}

// NewChecker makes a Checker on the fastest back end.
func NewChecker(options Options) *Checker {
	options.Inputs = cmp.Or(options.Inputs, DefaultInputs)
	c := &Checker{options: options, backend: kernel.Fastest(), inputs: input.NewSource(options.Seed)}
	c.fast = pair{before: newMachine(exec.NewFast(c.backend)), after: newMachine(exec.NewFast(c.backend))}
	c.precise = pair{before: newMachine(exec.NewPrecise()), after: newMachine(exec.NewPrecise())}
	for _, m := range []*machine{c.fast.before, c.fast.after, c.precise.before, c.precise.after} {
		m.maxLaps = options.MaxLaps
	}
	c.fast.before.isBefore, c.precise.before.isBefore = true, true
	c.precise.before.refuseIllegalInputs()
	c.precise.after.wave.PressOn = true
	return c
}

// Check compares two functions on the given inputs, and then on its own.
func (c *Checker) Check(before, after *prog.Function, first ...*input.Input) Result {
	return c.check(before, after, first, c.options.Inputs)
}

// CheckOnly compares two functions on the given inputs alone.
func (c *Checker) CheckOnly(before, after *prog.Function, inputs ...*input.Input) Result {
	return c.check(before, after, inputs, 0)
}

// Compare is Check for two functions that are not one pass apart, and so need
// not be well formed by the same rules.
func (c *Checker) Compare(before, after *prog.Function) Result {
	return c.compare(before, after, nil, c.options.Inputs)
}

// CompareOnly is Compare on the given inputs alone.
func (c *Checker) CompareOnly(before, after *prog.Function, inputs ...*input.Input) Result {
	return c.compare(before, after, inputs, 0)
}

// CanRun gives the *micro.Unsupported that keeps f from being compared with anything, if there is one.
func (c *Checker) CanRun(f *prog.Function) error {
	return withCallees(f, micro.Options{}, func(options micro.Options) error { return c.fast.before.program.Lower(f, options) })
}

// Change is what the last check found changed, if its verdict was not
// Unchanged or Invalid. It is good until the next check.
func (c *Checker) Change() *change.Change { return &c.change }

func (c *Checker) check(before, after *prog.Function, given []*input.Input, drawn int) Result {
	if change.Identical(before, after) {
		return Result{Verdict: Unchanged}
	}
	if problem, ok := NewProblem(before, after); ok {
		return Result{Verdict: Invalid, Reason: problem.Message}
	}
	return c.compare(before, after, given, drawn)
}

func (c *Checker) compare(before, after *prog.Function, given []*input.Input, drawn int) Result {
	if c.change.Find(before, after); c.change.IsEmpty() {
		return Result{Verdict: Unchanged}
	}
	if before.Target.Arch != after.Target.Arch || before.Target.Lanes != after.Target.Lanes {
		return Result{Verdict: Unsupported, Reason: "the two sides are for different targets: " + before.Target.Name + " and " + after.Target.Name}
	}
	opaqueImages := c.options.OpaqueImages && slices.ContainsFunc(c.change.Before.Opcodes(), micro.IsImageRead)
	c.fast.opaqueImages, c.precise.opaqueImages = opaqueImages, opaqueImages
	if err := c.fast.load(before, after, micro.Options{}); err != nil {
		return Result{Verdict: Unsupported, Reason: err.Error()}
	}
	c.before, c.after, c.preciseLoaded, c.progress = before, after, false, progress{}
	c.inputs.Start(before)
	for n := 0; n < len(given)+drawn && c.Witness == nil; n++ {
		if c.options.MaxReplays > 0 && c.replayed >= c.options.MaxReplays {
			return Result{Verdict: Inconclusive, Reason: "too many replays confirm nothing"}
		}
		if n < len(given) {
			c.try(c.inputs.Adapt(given[n]))
		} else {
			c.try(c.inputs.Input(n - len(given)))
		}
	}
	for n := 0; n < min(drawn, longInputs) && c.ranOut && !c.comparedAny && c.Witness == nil && len(before.ABI.Params) > 0; n++ {
		in := c.inputs.Input(n)
		in.Steps = longSteps
		c.try(in)
	}
	return c.conclude()
}

// NewProblem finds a rule of well-formedness that "after" breaks and "before"
// kept. Tests often break some on purpose, and that is not the pass's doing.
func NewProblem(before, after *prog.Function) (problem wellformed.Problem, ok bool) {
	problems := wellformed.Check(after)
	if len(problems) == 0 {
		return problem, false
	}
	old := wellformed.Check(before)
	for _, problem := range problems {
		if after.Compiled && problem.IsExcusedIfReserved() {
			continue // a dump does not say which registers are reserved
		}
		if !slices.ContainsFunc(old, func(p wellformed.Problem) bool { return p.Rule == problem.Rule }) {
			return problem, true
		}
	}
	return problem, false
}

func (c *Checker) beforeLimit(in *input.Input) int {
	return max(minSteps+stepsPerInstr*len(c.fast.before.program.Instrs), min(in.Steps, longSteps))
}

func afterLimit(before *machine) int { return minSteps + slowdown*before.retired() }

// try runs one input on the fast engine, and replays it if that leaves doubt.
func (c *Checker) try(in *input.Input) {
	p := &c.fast
	cause := p.before.run(in, chance{}, c.beforeLimit(in))
	c.WaveInstructions += p.before.retired()
	if cause != exec.Exited {
		// The fast engine may have taken a partly defined value for undefined.
		if cause != exec.OutOfSteps && cause != exec.Refused && c.mayReplay() {
			c.replay(in)
		} else {
			c.drop(p.before.stop)
		}
		return
	}
	cause = p.after.run(in, chance{}, afterLimit(p.before))
	c.Inputs++
	c.WaveInstructions += p.after.retired()
	if cause == exec.OutOfSteps && c.doubt != "" {
		return // one search for a repeated state is enough
	}
	if cause != exec.Exited || p.endsDiffer() || !p.matchExits() {
		c.replay(in)
		return
	}
	switch t := p.compare(c.backend); {
	case t.suspect:
		c.replay(in)
		c.hideNaNs()
	case t.skipped && c.mayReplay():
		c.replay(in)
	default:
		c.credit(p, in, t)
	}
	c.checkConvention(in)
}

// hideNaNs follows a suspicion that came to nothing. Its usual cause is the
// payload of a NaN, which would come up again on every input with one.
func (c *Checker) hideNaNs() {
	if c.Witness != nil || c.nansHidden {
		return
	}
	c.nansHidden = true
	if err := c.fast.load(c.before, c.after, micro.Options{HideNaNs: true}); err != nil {
		panic(err) // the same functions have just been lowered
	}
}

func (c *Checker) mayReplay() bool {
	c.replays++
	// Compiled code often computes a word as half of a pair whose other half is undefined.
	const untilCompared = 8
	return c.replays <= c.options.Replays || c.before.Compiled && !c.comparedAny && c.replays <= untilCompared
}

// drop discards an input on which "before" has no defined behaviour.
func (c *Checker) drop(stop exec.Stop) {
	if c.ranOut = c.ranOut || stop.Cause == exec.OutOfSteps; c.dropped == nil {
		c.dropped = cmp.Or(stop.Err, errors.New(stop.String()))
	}
}

func (c *Checker) conclude() Result {
	var unsupported *micro.Unsupported
	c.Verdict = Inconclusive
	var brokenRule string
	if c.Witness != nil || c.excused > 0 {
		brokenRule = illegalInput(c.before, c.after)
	}
	switch {
	case brokenRule != "":
		c.Witness, c.Reason = nil, "the input is illegal: "+brokenRule
	case c.Witness != nil:
		c.Verdict, c.Reason = Differ, c.Witness.Summary()
	case c.doubt != "":
		c.Reason = c.doubt
	case c.exercised:
		if c.Verdict = Agree; c.excused > 0 {
			c.Reason = fmt.Sprintf("on %d inputs, %v", c.excused, errUnspecified)
		} else if c.fast.opaqueImages {
			c.Reason = "images are not modelled, and were compared as unknown functions of their operands"
		}
	case errors.As(c.dropped, &unsupported):
		c.Verdict, c.Reason = Unsupported, unsupported.Error()
	case c.comparedAny:
		c.Reason = "the changed code reaches no defined, observed value"
	case c.dropped != nil:
		c.Reason = "no input was usable: " + c.dropped.Error()
	default:
		c.Reason = "nothing defined is observed"
	}
	return c.Result
}
