package bisect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes/llc"
)

// A stage is a function after one pass.
type stage struct {
	*prog.Function
	pass string
	err  error // why it cannot be read or run
}

// A worker checks one function after another.
type worker struct {
	*compilation
	checker *equiv.Checker
	inputs  int
	seed    uint64

	// The state of the current function.
	earliest stage          // the first whose code is legal
	first    *prog.Function // what every stage is compared with
	common   []*input.Input // are tried on every stage
	others   []*input.Input // take turns
	useless  string         // why no input is of use, if the first stage ends on none
	share    int            // how many of those a stage gets
}

func newWorker(c *compilation, options equiv.Options) *worker {
	options.KeepsInputs, options.Replays = true, max(options.Replays, 1)
	return &worker{compilation: c, checker: equiv.NewChecker(options), seed: options.Seed, inputs: cmp.Or(options.Inputs, equiv.DefaultInputs)}
}

// legalisation is the pass before which code copies vectors into scalars, and
// so has a meaning on few inputs.
const legalisation = "si-fix-sgpr-copies"

func (w *worker) check(ctx context.Context, model *prog.Function) (outcome, error) {
	var o outcome
	stages := w.stages(model)
	for i := range stages {
		if s := &stages[i]; s.err == nil {
			s.err = w.checker.CanRun(s.Function)
		}
	}
	runs := func(s stage) bool { return s.err == nil }
	start := max(slices.IndexFunc(stages, func(s stage) bool { return s.pass == legalisation }), 0)
	start += max(slices.IndexFunc(stages[start:], runs), 0)
	w.earliest = stages[start]
	whole := w.endToEnd(w.earliest, stages[len(stages)-2])

	o.cases = []trial.Case{w.newCase(stages[0].pass, model, nil)}
	if w.first = nil; start == 0 {
		w.first = stages[0].Function
	}
	for i := 1; i < len(stages) && ctx.Err() == nil; i++ {
		if c := w.checkStage(model, stages[:i+1]); c.Verdict != equiv.Unchanged {
			o.cases = append(o.cases, c)
		}
		if i == start {
			w.first = stages[i].Function
		}
	}
	if w.checkSelection(ctx, &o, w.earliest); o.cases[0].Verdict == equiv.Differ {
		w.shareBlame(&o)
	}
	o.cases[0].Add(whole.Work)
	o.whole = summary(o.cases, whole)
	o.whole.File, o.whole.Function, o.whole.Target, o.whole.Lanes = w.file, model.Name, model.Target.Name, model.Target.Lanes
	return o, ctx.Err()
}

func (w *worker) newCase(pass string, before, after *prog.Function) trial.Case {
	return trial.Case{Pipeline: trial.Pipeline{Spec: trial.Spec{Passes: []string{pass}}, Compiler: w.compiler}, Before: before, After: after}
}

// stageWork is about how many wave instructions a stage gets, for each of Options.Inputs.
const stageWork = 2000

// endToEnd compares the first and the last machine code on all inputs, and
// shares out among the stages those that were of use.
func (w *worker) endToEnd(first, last stage) equiv.Result {
	w.common, w.others, w.share, w.useless = nil, nil, 0, ""
	if err := cmp.Or(first.err, last.err); err != nil {
		return equiv.Result{Verdict: equiv.Unsupported, Reason: err.Error()}
	}
	result := w.checker.Compare(first.Function, last.Function)
	if result.Witness != nil {
		result = w.unlessIllegal(result)
	}
	switch {
	case result.Witness != nil:
		w.common = append(w.common, result.Witness.Input)
	case len(result.Useful) > 0:
		w.common, w.others = result.Useful[:1], result.Useful[1:]
		w.share = min(w.inputs/8, w.inputs*stageWork*result.Inputs/max(result.WaveInstructions, 1), len(w.others))
	case result.Verdict == equiv.Inconclusive && result.Inputs == 0:
		w.useless = result.Reason
	}
	return result
}

// checkStage judges the last of the stages, by the nearest one before it that
// can be run and by the first. Otherwise one pass could leave a value undefined
// and excuse the next for changing it.
func (w *worker) checkStage(model *prog.Function, stages []stage) trial.Case {
	s, previous := stages[len(stages)-1], len(stages)-2
	for previous >= 0 && stages[previous].err != nil {
		previous--
	}
	if s.err != nil || previous < 0 {
		c := w.newCase(s.pass, model, nil)
		if c.Verdict, c.Reason = equiv.Unsupported, "no stage before it can be run"; s.err != nil {
			c.Reason = s.err.Error()
		}
		return c
	}
	c := w.newCase(s.pass, stages[previous].Function, s.Function)
	c.Result = w.compare(c.Before, c.After, len(stages))
	if !c.Verdict.IsFinding() && c.Verdict != equiv.Unchanged && w.first != nil && w.first != c.Before && len(w.common) > 0 {
		overall := w.checker.CompareOnly(w.first, c.After, w.common...)
		if c.Add(overall.Work); overall.Verdict == equiv.Differ {
			overall.Work = c.Work
			c.Before, c.Result = w.first, overall
			c.AddReason("this shows only against the first stage")
		}
	}
	if c.Verdict == equiv.Differ {
		c.Result = w.unlessIllegal(c.Result)
	}
	if c.Verdict == equiv.Differ {
		w.first = c.After // the later stages are not to blame for this
	}
	if skipped := stages[previous+1 : len(stages)-1]; len(skipped) > 0 && c.Verdict != equiv.Unchanged {
		c.AddReason("together with the stages from " + skipped[0].pass + " on, which cannot be run")
	}
	if c.Verdict != equiv.Unchanged {
		c.AdmitUnmodelled(llc.UnmodelledPurpose(s.pass))
	}
	return c
}

// unlessIllegal puts a witness to the earliest code, which shows most of the IR's promises.
func (w *worker) unlessIllegal(result equiv.Result) equiv.Result {
	if w.earliest.err != nil {
		return result
	}
	if err := w.checker.Objection(w.earliest.Function, result.Witness.Input); err != nil {
		result.Verdict, result.Reason, result.Witness = equiv.Inconclusive, "it differs on an input that is not legal: "+err.Error(), nil
	}
	return result
}

// compare gives a stage its share of the inputs, and the rest only if those say nothing.
func (w *worker) compare(before, after *prog.Function, turn int) equiv.Result {
	if w.useless != "" {
		result := w.checker.CheckOnly(before, after)
		if result.Verdict == equiv.Inconclusive {
			result.Reason = w.useless
		}
		return result
	}
	if len(w.others) == 0 && (len(w.common) == 0 || w.common[0].Steps == 0) || w.first == nil {
		return w.checker.Check(before, after, w.common...)
	}
	start := turn * w.share % max(len(w.others), 1)
	inputs := slices.Concat(w.common, w.others[start:], w.others[:start])
	n := len(w.common) + w.share
	result := w.checker.CheckOnly(before, after, inputs[:n]...)
	if rest := inputs[n:min(len(inputs), 3*n)]; result.Verdict == equiv.Inconclusive && len(rest) > 0 {
		spent := result.Work
		result = w.checker.CheckOnly(before, after, rest...)
		result.Add(spent)
	}
	return result
}

// summary is the verdict on a function: its first finding, or else that of the
// comparison of its first machine code with its last.
func summary(cases []trial.Case, endToEnd equiv.Result) verify.Case {
	if i := slices.IndexFunc(cases, func(c trial.Case) bool { return c.Verdict.IsFinding() }); i >= 0 {
		return verify.Case{Pass: cases[i].Pipeline.Label(), Verdict: cases[i].Verdict, Reason: cases[i].Reason}
	}
	if endToEnd.Verdict == equiv.Differ {
		return verify.Case{Verdict: equiv.Inconclusive, Reason: "the last stage differs from the first, but no stage can be blamed"}
	}
	whole := verify.Case{Verdict: endToEnd.Verdict, Reason: endToEnd.Reason}
	if whole.Verdict != equiv.Agree {
		return whole
	}
	var gaps []string
	for _, end := range []trial.Case{cases[0], cases[len(cases)-1]} {
		if end.Verdict.IsUnchecked() {
			gaps = append(gaps, end.Pipeline.Label()+" ("+end.Reason+")")
		}
	}
	if whole.Reason = ""; len(gaps) > 0 {
		whole.Reason = "not checked: " + strings.Join(gaps, " and ")
	}
	return whole
}
