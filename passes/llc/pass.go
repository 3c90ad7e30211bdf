package llc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/runline"
	"github.com/gcnsim/gcnsim/passes"
)

// Pass runs the passes with those names, as -run-pass spells them, in order.
// The name "none" changes nothing. Run reports a name that llc does not know.
func (c *Compiler) Pass(names []string, extraArgs ...string) passes.Pass {
	list := strings.Join(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "none" }), ",")
	list = cmp.Or(list, "none")
	return &pass{Compiler: c, name: list, args: append([]string{"-run-pass=" + list}, extraArgs...)}
}

// lastMachinePass ends a pipeline that would otherwise go on to assembly.
const lastMachinePass = "branch-relaxation"

// RunLinePass runs what a RUN line does. Each function is compiled for its own
// target, so read the test with the line as mir.Options.Command. The error says
// why a line is not one that rewrites the test's MIR.
func (c *Compiler) RunLinePass(line runline.Line) (passes.Pass, error) {
	switch {
	case line.ExpectsFail:
		return nil, errors.New("the RUN line expects llc to fail")
	case line.Piped:
		return nil, errors.New("the RUN line gives llc another command's output")
	case len(line.RunPasses) > 0:
		return c.Pass(line.RunPasses, line.Flags...), nil
	case line.Pipeline != "":
		return &pass{Compiler: c, name: line.Pipeline, args: append([]string{"-passes=" + line.Pipeline}, line.Flags...)}, nil
	case line.StartBefore == "" && line.StartAfter == "":
		return nil, errors.New("the RUN line names no machine pass to run or to start at")
	case line.StopBefore == "" && line.StopAfter == "":
		line.StopAfter = lastMachinePass
	}
	var bounds []string
	for _, bound := range []string{"-start-before=" + line.StartBefore, "-start-after=" + line.StartAfter, "-stop-before=" + line.StopBefore, "-stop-after=" + line.StopAfter} {
		if !strings.HasSuffix(bound, "=") {
			bounds = append(bounds, bound)
		}
	}
	return &pass{Compiler: c, name: strings.Join(bounds, " "), args: append(bounds, line.Flags...), isStretch: true}, nil
}

type pass struct {
	*Compiler
	name      string
	args      []string
	isStretch bool        // of the whole pipeline, between two passes
	usable    atomic.Bool // llc is known to take args

	findPurpose sync.Once
	purpose     string
}

func (p *pass) Name() string { return p.name }

// A job is a function, and where its result goes.
type job struct {
	before *prog.Function
	result *passes.Result
}

// A batchKey is what the functions of one run of llc have in common.
type batchKey struct {
	origin mir.Origin
	target isa.Target
}

func (p *pass) Run(ctx context.Context, functions []*prog.Function) ([]passes.Result, error) {
	results := make([]passes.Result, len(functions))
	var batches [][]job
	index := map[batchKey]int{}
	for i, f := range functions {
		key := batchKey{mir.OriginOf(f), f.Target}
		if _, ok := index[key]; !ok {
			index[key], batches = len(batches), append(batches, nil)
		}
		batches[index[key]] = append(batches[index[key]], job{f, &results[i]})
	}
	for _, batch := range batches {
		if err := p.complete(ctx, batch); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// complete gives every job its result. llc stops at the first function that
// fails and then prints nothing, so the jobs before that one are put aside to
// run together at the end, and the search goes on behind it.
func (p *pass) complete(ctx context.Context, jobs []job) error {
	const minWindow = 128
	var aside []job
	for window := len(jobs); len(jobs) > 0; {
		batch := jobs[:min(window, len(jobs))]
		fault, err := p.attempt(ctx, batch)
		if err != nil {
			return err
		}
		done := len(batch)
		switch {
		case fault == nil:
			window *= 2
		case len(batch) == 1 || fault.culprit >= 0 && !fault.timedOut:
			done = max(fault.culprit, 0) + 1
			aside, window = append(aside, batch[:done-1]...), max(minWindow, 4*done)
			err = p.blame(ctx, batch[done-1], fault)
		case fault.culprit >= 0: // it may only have been where time ran out
			done = fault.culprit + 1
			err = p.completeEach(ctx, batch[:done-1], batch[done-1:done])
		default:
			err = p.completeEach(ctx, batch[:done/2], batch[done/2:])
		}
		if err != nil {
			return err
		}
		if jobs = jobs[done:]; len(jobs)+len(aside) <= minWindow && fault != nil && len(jobs) > 0 {
			jobs, aside = append(aside, jobs...), nil // too few to be worth a run of their own
		}
	}
	if len(aside) == 0 {
		return nil
	}
	return p.complete(ctx, aside)
}

func (p *pass) completeEach(ctx context.Context, first, second []job) error {
	if err := p.complete(ctx, first); err != nil {
		return err
	}
	return p.complete(ctx, second)
}

// attempt runs llc once, and either gives all the jobs their results or says
// what went wrong.
func (p *pass) attempt(ctx context.Context, jobs []job) (*fault, error) {
	functions := make([]*prog.Function, len(jobs))
	for i, j := range jobs {
		functions[i] = j.before
	}
	after, fault, err := p.compile(ctx, functions, p.args)
	if err != nil {
		return nil, err
	}
	if fault != nil && fault.isTarget {
		for _, j := range jobs {
			*j.result = passes.Result{Outcome: fault.outcome, Reason: fault.reason}
		}
		return nil, nil
	}
	if fault != nil {
		return fault, p.checkUsable(ctx, fault)
	}
	p.usable.Store(true)
	p.findPurpose.Do(func() { p.purpose = p.unmodelledPurpose(ctx) })
	for i, j := range jobs {
		*j.result = passes.Result{After: after[i], Unmodelled: p.purpose}
	}
	return nil, nil
}

func (c *Compiler) compile(ctx context.Context, functions []*prog.Function, args []string) ([]*prog.Function, *fault, error) {
	const timePerByte = 5 * time.Microsecond
	input, unprintable := mir.Print(&prog.Module{Functions: functions}, c.Dialect())
	if unprintable != nil {
		return nil, refusal(unprintable), nil
	}
	names, target := mir.UniqueNames(functions), functions[0].Target
	args = append([]string{
		"-x=mir", "-mtriple=" + mir.OriginOf(functions[0]).Triple, "-mcpu=" + target.Name, "-simplify-mir", "-verify-machineinstrs", "-o", "-",
	}, args...)
	timeout := c.Timeout + time.Duration(len(input))*timePerByte
	out, err := c.Exec(ctx, input, timeout, args...)
	if err != nil {
		return nil, nil, err
	}
	if reason := c.lacksProcessor(out, args); reason != "" {
		return nil, &fault{outcome: passes.Refused, reason: reason, isTarget: true}, nil
	}
	if out.Failure != "" {
		return nil, diagnose(out, input, names, timeout), nil
	}
	after, unreadable := readOutput(out.Stdout, functions, names, mir.Options{Target: target, LLVM: c.Dialect()})
	if unreadable != nil {
		return nil, refusal(fmt.Errorf("cannot read what llc printed: %w", unreadable)), nil
	}
	return after, nil, nil
}

func readOutput(text []byte, before []*prog.Function, names []string, opts mir.Options) ([]*prog.Function, error) {
	m, err := mir.Read("output", text, opts)
	if err != nil {
		return nil, err
	}
	byName := make(map[string]*prog.Function, len(m.Functions))
	for _, f := range m.Functions {
		byName[f.Name] = f
	}
	after := make([]*prog.Function, len(before))
	for i, name := range names {
		if after[i] = byName[name]; after[i] == nil {
			return nil, fmt.Errorf("it lacks the function %s", name)
		}
		mir.Inherit(after[i], before[i])
	}
	return after, nil
}
