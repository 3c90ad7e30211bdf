package trial

import (
	"context"
	"slices"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/change"
	"github.com/gcnsim/gcnsim/equiv/expose"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// maxGroups bounds the functions spent on finding which additions a pass tolerates.
const maxGroups = 32

// SuppliedInputs is the caveat on a verdict that the test as written does not reach.
const SuppliedInputs = "with inputs supplied for what the test leaves undefined"

// RunTests is Run for functions that people wrote to test a pass. Most compute
// on undefined values and have no effect, so they are given inputs and
// observers before the pass runs. An addition can stop the pass from firing;
// those that do are dropped again.
func (r *Runner) RunTests(ctx context.Context, p Pipeline, functions []*prog.Function) ([]Case, error) {
	functions, err := nameIndices(ctx, p, functions)
	if err != nil {
		return nil, err
	}
	cases, err := r.test(ctx, p, functions)
	if err != nil {
		return nil, err
	}
	var open []*exposure
	for i := range cases {
		if e := newExposure(&cases[i]); e != nil {
			open = append(open, e)
		}
	}
	all := func(e *exposure) []expose.Addition { return e.additions }
	if open, err = r.try(ctx, p, open, all); err != nil {
		return nil, err
	}
	// New uses always change what an allocator does, and its tests have their own.
	noNewUses := func(e *exposure) []expose.Addition {
		return slices.DeleteFunc(slices.Clone(e.additions), expose.Addition.IsNewUse)
	}
	if open, err = r.try(ctx, p, open, noNewUses); err != nil {
		return nil, err
	}
	if err = dropObstacles(ctx, p, open); err != nil {
		return nil, err
	}
	if open, err = r.try(ctx, p, open, all); err != nil {
		return nil, err
	}
	for _, e := range open {
		if e.Verdict == equiv.Inconclusive {
			e.AddReason("with more inputs or uses the pass does something else")
		}
	}
	return cases, r.finish(ctx, cases)
}

// nameIndices has llc spell out the sub-register indices that are given as
// numbers, since only it knows what they mean.
func nameIndices(ctx context.Context, p Pipeline, functions []*prog.Function) ([]*prog.Function, error) {
	if p.Compiler == nil || !slices.ContainsFunc(functions, hasNumericIndex) {
		return functions, nil
	}
	results, err := p.Compiler.Pass(nil).Run(ctx, functions)
	named := slices.Clone(functions)
	for i, result := range results {
		if result.After != nil && hasNumericIndex(functions[i]) {
			named[i] = result.After
		}
	}
	return named, err
}

func hasNumericIndex(f *prog.Function) bool {
	for _, in := range f.Instrs {
		switch in.Op.Kind {
		case isa.RegSequence, isa.InsertSubreg, isa.ExtractSubreg, isa.SubregToReg:
			if ops := in.Explicit(); ops[len(ops)-1].IsImm() {
				return true
			}
		}
	}
	return false
}

// An exposure is the search for additions that make one case say something.
type exposure struct {
	*Case
	original  *prog.Function
	wanted    change.Rewrite // what the pass did without any
	additions []expose.Addition
	tried     [][]expose.Addition
}

// newExposure is nil for a case that needs no additions, or that none can help.
func newExposure(c *Case) *exposure {
	if c.After == nil || !c.Verdict.IsUnchecked() && (c.Verdict != equiv.Agree || expose.HasEffect(c.Before)) {
		return nil
	}
	additions := expose.Additions(c.Before)
	mendsLayout := slices.ContainsFunc(additions, func(a expose.Addition) bool { return a.Kind == expose.Layout })
	neverRan := c.Verdict == equiv.Unsupported && c.WaveInstructions == 0
	if len(additions) == 0 || neverRan && !mendsLayout {
		return nil
	}
	return &exposure{Case: c, original: c.Before, wanted: rewriteOf(c.Before, c.After), additions: additions}
}

// rewriteOf leaves out the instructions that additions replace or give operands.
func rewriteOf(before, after *prog.Function) change.Rewrite {
	isScaffolding := func(name string) bool {
		op := isa.Lookup(name)
		return op != nil && slices.Contains([]isa.Kind{isa.Nop, isa.InlineAsm, isa.ImplicitDef, isa.Kill, isa.Return, isa.EndProgram}, op.Kind)
	}
	rewrite := change.Between(before, after).Rewrite()
	return change.Rewrite{Removed: slices.DeleteFunc(rewrite.Removed, isScaffolding), Added: slices.DeleteFunc(rewrite.Added, isScaffolding)}
}

// isSameRewrite reports whether the pass still brought in all that it did
// without the additions. It may delete less, now that less is dead, but not
// nothing if deleting was all that it did.
func (e *exposure) isSameRewrite(before, after *prog.Function) bool {
	if after == nil || change.Between(before, after).IsEmpty() {
		return false
	}
	found := rewriteOf(before, after)
	if len(e.wanted.Added) == 0 && len(e.wanted.Removed) > 0 {
		return slices.ContainsFunc(found.Removed, func(name string) bool { return slices.Contains(e.wanted.Removed, name) })
	}
	for _, name := range e.wanted.Added {
		i, ok := slices.BinarySearch(found.Added, name)
		if !ok {
			return false
		}
		found.Added = found.Added[i+1:]
	}
	return true
}

// try gives each case the chosen additions, and returns those that stay open.
func (r *Runner) try(ctx context.Context, p Pipeline, open []*exposure, choose func(*exposure) []expose.Addition) (unsettled []*exposure, err error) {
	var functions []*prog.Function
	var trying []*exposure
	for _, e := range open {
		chosen := choose(e)
		if len(chosen) == 0 || slices.ContainsFunc(e.tried, func(tried []expose.Addition) bool { return slices.Equal(tried, chosen) }) {
			unsettled = append(unsettled, e)
			continue
		}
		e.tried, trying, functions = append(e.tried, chosen), append(trying, e), append(functions, expose.With(e.original, chosen))
	}
	cases, err := r.test(ctx, p, functions)
	if err != nil {
		return nil, err
	}
	for i, e := range trying {
		if !e.settle(cases[i]) {
			unsettled = append(unsettled, e)
		}
	}
	return unsettled, nil
}

// settle takes the case with the additions that were last tried, if it says
// more. A difference counts whatever the rewrite was: the function with the
// additions is as legal as the one without.
func (e *exposure) settle(c Case) (done bool) {
	c.Add(e.Work)
	e.Work = c.Work
	isSame, chosen := e.isSameRewrite(c.Before, c.After), e.tried[len(e.tried)-1]
	if c.Verdict == equiv.Differ || isSame && (c.Verdict == equiv.Agree || c.Verdict.IsUnchecked() && e.Verdict != equiv.Agree) {
		if slices.ContainsFunc(chosen, func(a expose.Addition) bool { return a.IsInput(e.original) }) {
			c.Caveat = SuppliedInputs
		}
		*e.Case = c
	}
	// No additions make evidence for a pass whose purpose is not modelled.
	return c.Verdict == equiv.Differ || e.Unmodelled != "" || isSame && (c.Verdict == equiv.Agree || len(chosen) == len(e.additions))
}

// dropObstacles keeps the groups of additions that, each alone, leave the rewrite as it was.
func dropObstacles(ctx context.Context, p Pipeline, open []*exposure) error {
	groupsOf := func(e *exposure) [][]expose.Addition {
		return slices.Collect(slices.Chunk(e.additions, (len(e.additions)+maxGroups-1)/maxGroups))
	}
	var functions []*prog.Function
	for _, e := range open {
		for _, group := range groupsOf(e) {
			functions = append(functions, expose.With(e.original, group))
		}
	}
	results, err := p.Run(ctx, functions)
	if err != nil {
		return err
	}
	next := 0
	for _, e := range open {
		var kept []expose.Addition
		for _, group := range groupsOf(e) {
			if e.isSameRewrite(functions[next], results[next].After) {
				kept = append(kept, group...)
			}
			next++
		}
		e.additions = kept
	}
	return nil
}
