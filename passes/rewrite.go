package passes

import (
	"context"
	"fmt"

	"github.com/gcnsim/gcnsim/isa/prog"
)

// A Rewrite changes one function in place. It returns an error if the
// function is not of a kind that it takes.
type Rewrite func(f *prog.Function) error

// InProcess makes a Pass of a Rewrite, which is given a copy of each function.
// A panic counts as a crash on that function alone.
func InProcess(name string, rewrite Rewrite) Pass { return inProcess{name, rewrite} }

type inProcess struct {
	name    string
	rewrite Rewrite
}

func (p inProcess) Name() string { return p.name }

func (p inProcess) Run(ctx context.Context, functions []*prog.Function) ([]Result, error) {
	results := make([]Result, len(functions))
	for i, f := range functions {
		results[i] = p.apply(f.Clone())
	}
	return results, ctx.Err()
}

func (p inProcess) apply(f *prog.Function) (result Result) {
	defer func() {
		if cause := recover(); cause != nil {
			result = Result{Outcome: Crashed, Reason: fmt.Sprint("panic: ", cause)}
		}
	}()
	if err := p.rewrite(f); err != nil {
		return Result{Outcome: Refused, Reason: err.Error()}
	}
	return Result{After: f}
}
