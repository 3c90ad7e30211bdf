package fuzz

import (
	"fmt"
	"slices"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A recipe says how to make a program again. It takes a few bytes, and unlike
// printed MIR it gives back the very same program, so that a search that was
// resumed goes on as if it had never stopped.
type recipe struct {
	Given     input.Hex `json:"given,omitempty"`     // the hash of a kernel or of a user's function to start from
	Generated int       `json:"generated,omitempty"` // or else the number of a generated program
	Mutations []int     `json:"mutations,omitempty"` // the numbers that seed them
}

// A program is a recipe with its outcome, if that has been needed yet.
type program struct {
	recipe
	function *prog.Function
}

// build gives nil if p starts from a function that this run was not given.
func (w *worker) build(p *program) *prog.Function {
	if p.function != nil {
		return p.function
	}
	f := w.given[p.Given]
	if p.Given == 0 {
		f = verify.Generate(w.generate, w.Target, w.Seed, p.Generated)
	}
	for i := 0; i < len(p.Mutations) && f != nil; i++ {
		f = w.mutate(f, p.Mutations[i])
	}
	p.function = f
	return f
}

// mutant is program number n, made from a parent that has been built.
func (w *worker) mutant(parent *program, n int) *program {
	child := &program{parent.recipe, w.mutate(parent.function, n)}
	child.Mutations = append(slices.Clip(child.Mutations), n)
	return child
}

// mutate gives f itself if no mutation applies.
func (w *worker) mutate(f *prog.Function, n int) *prog.Function {
	const mostAtOnce = 4
	s := draw.Seeded(w.Seed, uint64(n))
	for range draw.Between(s, 1, mostAtOnce) {
		if next, ok := w.mutations.Once(s, f); ok {
			if f = next; f.Header == nil { // a user's function must match its IR
				f.Name = fmt.Sprintf("seed%d_mutant%d", w.Seed, n)
			}
		}
	}
	return f
}
