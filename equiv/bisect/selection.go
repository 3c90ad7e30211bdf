package bisect

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// Instruction selection has no machine code before it, so it is compared with
// other translations of the same IR. Any of them may differ from it by right,
// where the IR leaves a value open, or be the one that is wrong.

func isSelection(pass string) bool { return pass == "amdgpu-isel" || pass == "irtranslator" }

// references are a compilation's other translations. Each is made when it is first needed.
type references struct {
	independent reference // by the other instruction selector
	related     reference // by the same one, at another level of optimisation
	host        hostResults
}

type reference struct {
	once      sync.Once
	name      string
	functions map[string]*prog.Function
}

var (
	selectorFlag = regexp.MustCompile(`^--?(O\d?|O=\d|global-isel(-abort)?(=.*)?|verify-machineinstrs)$`)
	fellBack     = regexp.MustCompile(`used fallback path for (.*)`)
)

// translation is nil if llc cannot make it.
func (c *compilation) translation(ctx context.Context, r *reference, name string) *prog.Function {
	r.once.Do(func() {
		usesGlobalISel := c.dumps[name][0].Pass == "irtranslator"
		flags := []string{"-O0"}
		if r == &c.related && slices.Contains(c.args, "-O0") {
			flags[0] = "-O2"
		}
		r.name = "SelectionDAG at " + flags[0]
		if usesGlobalISel == (r == &c.related) {
			r.name, flags = "GlobalISel at "+flags[0], append(flags, "-global-isel", "-global-isel-abort=2")
		}
		m, said, err := c.selectInstructions(ctx, append(slices.DeleteFunc(slices.Clone(c.args), selectorFlag.MatchString), flags...))
		if err != nil {
			return
		}
		r.functions = m.ByName()
		for _, match := range fellBack.FindAllStringSubmatch(said, -1) {
			delete(r.functions, strings.TrimSpace(match[1]))
		}
		for _, f := range r.functions {
			f.Module, f.Compiled = c.module, true
			narrowResult(f, c.ir.Function(f.Name))
		}
	})
	return r.functions[name]
}

// compareWith also gives the reference, if there is one that takes its arguments as f does.
func (w *worker) compareWith(ctx context.Context, r *reference, f *prog.Function, inputs []*input.Input) (*prog.Function, equiv.Result) {
	other := w.translation(ctx, r, f.Name)
	// A pixel shader's unused inputs take no registers.
	if other == nil || f.ABI.Convention == prog.Shader && !slices.Equal(vectorInputs(f), vectorInputs(other)) {
		return nil, equiv.Result{Verdict: equiv.Unsupported}
	}
	if len(inputs) == 0 {
		return other, w.checker.Compare(other, f)
	}
	return other, w.checker.CompareOnly(other, f, inputs...)
}

func vectorInputs(f *prog.Function) []isa.Reg {
	return slices.DeleteFunc(slices.Clone(f.ABI.LiveIns), func(r isa.Reg) bool { return r.File == isa.SGPR })
}

// checkSelection gives the verdict on the first case. The stage is the first whose code is legal.
func (w *worker) checkSelection(ctx context.Context, o *outcome, s stage) {
	c := &o.cases[0]
	switch {
	case s.err != nil:
		c.Verdict, c.Reason = equiv.Unsupported, s.err.Error()
		return
	case w.useless != "":
		c.Verdict, c.Reason = equiv.Inconclusive, w.useless
		return
	}
	if len(o.cases) > 1 && o.cases[1].After == s.Function && o.cases[1].Verdict == equiv.Differ {
		s.Function = o.cases[1].Before
	}
	c.After = s.Function
	var few []*input.Input
	if !w.canBeSettled(s.Function) {
		few = slices.Concat(w.common, w.others[:w.share]) // no difference could be a finding, and each costs a precise run
	}
	other, result := w.compareWith(ctx, &w.independent, s.Function, few)
	c.Add(result.Work)
	wrong, asked := w.askHost(ctx, s.Function, result.Witness)
	switch {
	case wrong != nil:
		w.blameByHost(ctx, c, wrong)
	case result.Verdict == equiv.Differ && !asked:
		w.arbitrate(ctx, c, other, result)
	case result.Verdict == equiv.Agree || result.Verdict == equiv.Unchanged:
		if c.Verdict, c.Reason = equiv.Agree, "with "+w.independent.name; asked {
			c.Reason += ", and with the IR's value on the host"
		}
	case asked:
		c.Verdict, c.Reason = equiv.Agree, "with the IR's value on the host"
	default:
		c.Verdict, c.Reason = equiv.Inconclusive, "there is no independent translation to compare with"
		if other != nil {
			c.Reason = "against " + w.independent.name + ": " + result.Reason
		}
	}
}

// canBeSettled reports whether anything could say which of two translations of f is right.
func (w *worker) canBeSettled(f *prog.Function) bool {
	definition := w.ir.Function(f.Name)
	return leavesOpen(definition) == "" || newQuestion(definition, f) != nil || definition != nil && f.ABI.Convention == prog.Kernel && new(writer).kernel(definition)
}

// shareBlame follows a finding against selection that was made on the code after
// legalisation, and asks whether that pass is the one to go wrong on its witness.
func (w *worker) shareBlame(o *outcome) {
	selection := &o.cases[0]
	if len(o.cases) < 2 || o.cases[1].After != selection.After {
		return
	}
	next := &o.cases[1]
	switch result := w.checker.CompareOnly(next.Before, next.After, selection.Witness.Input); {
	case result.Verdict == equiv.Differ:
		next.Result = result
		selection.Verdict, selection.Reason, selection.Witness = equiv.Inconclusive, "it was compared only after "+next.Pipeline.Label()+", which goes wrong", nil
	case result.Inputs == 0:
		selection.AddReason("together with " + next.Pipeline.Label() + ", before which the code cannot be run")
	}
}

const hostSays = "; the IR's value on the host says so"

// blameByHost looks for a translation that has the host's value, to show beside the wrong one.
func (w *worker) blameByHost(ctx context.Context, c *trial.Case, wrong *equiv.Witness) {
	for _, r := range []*reference{&w.independent, &w.related} {
		if other, result := w.compareWith(ctx, r, c.After, []*input.Input{wrong.Input}); result.Witness != nil && result.Witness.Expected == wrong.Expected {
			result.Reason += hostSays + ", and so does " + r.name
			c.Before, c.Result = other, result
			return
		}
	}
	c.Before, c.Verdict, c.Reason, c.Witness = c.After, equiv.Differ, wrong.Summary()+hostSays, wrong
}

// arbitrate settles a difference from the independent translation: by the host's
// value if there is one, or else by the third translation if the IR leaves nothing open.
func (w *worker) arbitrate(ctx context.Context, c *trial.Case, other *prog.Function, result equiv.Result) {
	name, witness := w.independent.name, result.Witness
	switch value, ok := w.runNatively(ctx, c.After, witness); {
	case ok && value == witness.Expected && !witness.Undefined:
		result.Reason += hostSays + ", and so does " + name
		c.Before, c.Result = other, result
		return
	case ok && value == witness.Actual:
		c.Verdict, c.Reason = equiv.Agree, "with the IR's value on the host, where "+name+" gives another"
		return
	case ok && !witness.Undefined: // the two selectors share some patterns
		wrong := &equiv.Witness{Input: witness.Input, Output: witness.Output, Lane: witness.Lane, Expected: value, Actual: witness.Actual}
		c.Before, c.Verdict, c.Reason, c.Witness = c.After, equiv.Differ, wrong.Summary()+hostSays, wrong
		return
	}
	c.Verdict, c.Reason = equiv.Inconclusive, "it differs from "+name
	if open := leavesOpen(w.ir.Function(c.After.Name)); open != "" {
		c.Reason += ", as it may: the IR has " + open
		return
	}
	_, second := w.compareWith(ctx, &w.related, c.After, []*input.Input{witness.Input})
	if second.Witness == nil || second.Witness.Summary() != witness.Summary() {
		c.Reason += " (" + result.Reason + "), and nothing says which is right"
		return
	}
	result.Reason += "; " + name + " and " + w.related.name + " say so"
	c.Before, c.Result = other, result
}
