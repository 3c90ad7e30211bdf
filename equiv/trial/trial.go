package trial

import (
	"cmp"
	"context"
	"strings"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/equiv/prove"
	"github.com/gcnsim/gcnsim/equiv/prove/solver"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

// A Case is one function, what a pipeline made of it, and the verdict.
type Case struct {
	File          string   // empty for a generated or corpus function
	Replay        []string // the arguments of a gcnsim command that repeats the case
	Pipeline      Pipeline
	Before, After *prog.Function // After is nil if the pass gave nothing
	Refused       bool           // the pass does not take such a function
	Caveat        string         // what the verdict rests on that the user did not write
	Hung          bool
	Unmodelled    string // what the pass is for, if that was not checked
	Inherited     bool   // the pipeline's baseline gets this function wrong too
	equiv.Result
}

// Options say how cases are judged.
type Options struct {
	equiv.Options
	// Solver, if set, is given the cases that agree under test.
	Solver *solver.Solver `json:"-"`
}

// A Runner judges cases. It serves one goroutine.
type Runner struct {
	Checker *equiv.Checker
	prover  *prove.Prover // nil without a solver
}

// NewRunner makes a runner.
func NewRunner(options Options) *Runner {
	r := &Runner{Checker: equiv.NewChecker(options.Options)}
	if options.Solver != nil {
		r.prover = prove.New(options.Solver, r.Checker)
	}
	return r
}

// Run applies the pipeline to the functions, as one batch, and judges each.
func (r *Runner) Run(ctx context.Context, p Pipeline, functions []*prog.Function) ([]Case, error) {
	cases, err := r.test(ctx, p, functions)
	if err != nil {
		return nil, err
	}
	return cases, r.finish(ctx, cases)
}

func (r *Runner) test(ctx context.Context, p Pipeline, functions []*prog.Function) ([]Case, error) {
	results, err := p.Run(ctx, functions)
	if err != nil {
		return nil, err
	}
	cases := make([]Case, len(functions))
	for i, before := range functions {
		cases[i] = r.Judge(p, before, results[i])
	}
	return cases, ctx.Err()
}

// finish does what is only worth doing for the cases that will be reported.
func (r *Runner) finish(ctx context.Context, cases []Case) error {
	for i := 0; i < len(cases) && ctx.Err() == nil; i++ {
		r.Prove(&cases[i])
	}
	return cmp.Or(r.MarkInherited(ctx, cases), ctx.Err())
}

// Prove tries the solver, if there is one, on a case that agrees.
func (r *Runner) Prove(c *Case) {
	if r.prover != nil && c.Verdict == equiv.Agree {
		c.Result = r.prover.Prove(c.Before, c.After, c.Result)
	}
}

// Judge tests what a pass made of a function, without the solver. The given
// inputs are tried first.
func (r *Runner) Judge(p Pipeline, before *prog.Function, result passes.Result, first ...*input.Input) Case {
	c := Case{Pipeline: p, Before: before, After: result.After, Hung: result.Hung}
	switch result.Outcome {
	case passes.Done:
		c.Result = r.Checker.Check(before, result.After, first...)
		r.excuseIllegalInput(&c)
		c.AdmitUnmodelled(result.Unmodelled)
		if c.Verdict == equiv.Unchanged && p.Compiler == nil {
			c.nameUnknownOpcode()
		}
	case passes.Refused:
		c.Refused, c.Verdict, c.Reason = true, equiv.Unsupported, "the pass does not take this function: "+result.Reason
	case passes.Malformed:
		c.Verdict, c.Reason = equiv.Invalid, result.Reason
	case passes.Crashed:
		c.Verdict, c.Reason = equiv.Crashed, result.Reason
	}
	return c
}

// nameUnknownOpcode keeps a misspelt opcode from passing as code that there was
// nothing to do about. llc would have rejected it.
func (c *Case) nameUnknownOpcode() {
	if c.Before.Target.Arch == 0 { // for which no opcode is known
		c.Verdict, c.Reason = equiv.Unsupported, c.Before.Unsupported
		return
	}
	for _, in := range c.Before.Instrs {
		if in.Op.Kind == isa.Unmodelled {
			c.Verdict, c.Reason = equiv.Unsupported, (&micro.Unsupported{What: in.Op.Name, Pos: in.Pos}).Error()
			return
		}
	}
}

// AdmitUnmodelled keeps a pass from being credited with what was not looked at.
func (c *Case) AdmitUnmodelled(purpose string) {
	if c.Unmodelled = purpose; purpose == "" || c.Verdict.IsFinding() {
		return
	}
	if c.Verdict.IsEvidence() {
		c.Verdict, c.Reason = equiv.Inconclusive, "values are kept"
	}
	c.AddReason("the purpose of the pass (" + purpose + ") was not checked")
}

// AddReason appends a remark to the reason.
func (c *Case) AddReason(more string) { c.Reason = strings.TrimPrefix(c.Reason+"; "+more, "; ") }
