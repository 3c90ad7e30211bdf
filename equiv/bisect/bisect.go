// Package bisect checks every stage of a compilation from LLVM IR to assembly,
// and names the pass that goes wrong.
package bisect

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/internal/ordered"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/source"
	"github.com/gcnsim/gcnsim/passes"
	"github.com/gcnsim/gcnsim/passes/llc"
)

// Bisect checks the compilations of some files of LLVM IR.
type Bisect struct {
	verify.Options
	Compiler *llc.Compiler
	Paths    []string
	Flags    []string // for llc
	CPU      string   // overrides what a file says
	Lanes    int      // likewise, if it is not 0
}

// An outcome is what became of one function.
type outcome struct {
	whole    verify.Case
	cases    []trial.Case // one for each stage that changed the code
	findings []*finding.Finding
}

// Run gives a report whose Cases are the stages, and whose Functions sum them up.
func (b *Bisect) Run(ctx context.Context) (*verify.Report, error) {
	report := verify.NewReport()
	for _, path := range b.Paths {
		file, err := b.open(ctx, path)
		if err != nil {
			return nil, err
		}
		c, err := b.configure(file)
		if err == nil {
			err = c.compile(ctx)
		}
		if err == nil {
			err = b.check(ctx, c, report)
		}
		if err != nil {
			return nil, err
		}
	}
	var names []string
	for _, c := range report.Cases {
		names = append(names, c.Pass)
	}
	if purposes := llc.UnmodelledPurpose(names...); purposes != "" {
		report.Notes = append(report.Notes, "not checked, because they are not modelled: "+purposes)
	}
	return report, nil
}

// open turns bitcode into text, which is what the checks of instruction selection read.
func (b *Bisect) open(ctx context.Context, path string) (source.File, error) {
	const bitcodeMagic = "BC\xc0\xde"
	file, err := source.Open(path)
	if err != nil || !strings.HasPrefix(file.Text, bitcodeMagic) {
		return file, err
	}
	text, err := b.Compiler.Tool(ctx, "opt", file.Text, "-S")
	if err != nil {
		return file, fmt.Errorf("%s is bitcode: %w", path, err)
	}
	return source.File{Name: file.Name, Text: text}, nil
}

func (b *Bisect) check(ctx context.Context, c *compilation, report *verify.Report) error {
	c.listFailures(ctx, report)
	report.Notes = append(report.Notes, c.notes...)
	newWorker := func() func(context.Context, *prog.Function) (outcome, error) {
		w := newWorker(c, b.Options.Options.Options)
		return func(ctx context.Context, model *prog.Function) (outcome, error) {
			o, err := w.check(ctx, model)
			if err == nil {
				err = b.reduce(ctx, w, &o)
			}
			return o, err
		}
	}
	return ordered.Map(ctx, b.NumJobs(), slices.Values(c.models), newWorker, func(o outcome) error {
		for i := range o.cases {
			report.Count(&o.cases[i])
			report.List(&o.cases[i], o.findings[i])
		}
		if report.Functions = append(report.Functions, o.whole); b.Progress != nil {
			b.Progress(len(report.Functions), report)
		}
		return nil
	})
}

// listFailures reports the functions that llc failed on and, if it never got
// through the file, the others too.
func (c *compilation) listFailures(ctx context.Context, report *verify.Report) {
	list := func(function, pass string, result equiv.Result) {
		one := verify.Case{File: c.file, Function: function, Pass: pass, Verdict: result.Verdict, Reason: result.Reason}
		report.Summary[one.Verdict]++
		report.Cases, report.Functions = append(report.Cases, one), append(report.Functions, one)
	}
	for _, failure := range c.failures {
		verdict := map[passes.Outcome]equiv.Verdict{passes.Refused: equiv.Unsupported, passes.Malformed: equiv.Invalid, passes.Crashed: equiv.Crashed}[failure.Outcome]
		list(failure.Function, c.compiler.PassName(ctx, failure.Title, c.args...), equiv.Result{Verdict: verdict, Reason: failure.Reason})
	}
	if c.module != nil {
		return
	}
	for _, f := range c.ir.Functions {
		if !slices.ContainsFunc(c.failures, func(failure *llc.Failure) bool { return failure.Function == f.Name }) {
			list(f.Name, "", equiv.Result{Verdict: equiv.Unsupported, Reason: "llc fails before it has finished the file"})
		}
	}
}

// reduce shrinks each finding: with its pass, if that alone gives a finding
// again when llc reads the stage before it, and otherwise just the input.
func (b *Bisect) reduce(ctx context.Context, w *worker, o *outcome) error {
	o.findings = make([]*finding.Finding, len(o.cases))
	// Backwards, so that the function is left with the reason of its first finding.
	for i := len(o.cases) - 1; i >= 0; i-- {
		one := &o.cases[i]
		if one.File = w.file; !one.Verdict.IsFinding() {
			continue
		}
		one.Replay = b.replay(w.file)
		found, err := finding.Reduce(ctx, b.Options.Options, b.alone(ctx, *one))
		if err != nil {
			return err
		}
		if i == 0 && !w.isWellDefined(ctx, found.After, found.Witness) {
			found = finding.Unreduced(*one)
		}
		if _, remarks, ok := strings.Cut(one.Reason, "; "); ok && !strings.HasSuffix(found.Reason, remarks) {
			found.AddReason(remarks)
		}
		o.findings[i], o.whole.Reason = found, found.Reason
	}
	return ctx.Err()
}

func (b *Bisect) alone(ctx context.Context, found trial.Case) trial.Case {
	if pass := found.Pipeline.Label(); pass == assemblyPass || isSelection(pass) {
		return found
	}
	pipelines, err := trial.New(trial.Spec{Passes: found.Pipeline.Passes}, b.Compiler)
	if err != nil {
		return found
	}
	results, err := pipelines[0].Run(ctx, []*prog.Function{found.Before})
	if err != nil {
		return found // not every pass can run by itself
	}
	again := trial.NewRunner(b.Options.Options).Judge(pipelines[0], found.Before, results[0], found.Witnessed()...)
	if again.Verdict != found.Verdict || again.After == nil {
		return found
	}
	again.File, again.Replay = found.File, found.Replay
	return again
}

func (b *Bisect) replay(file string) []string {
	args := slices.Concat([]string{"bisect", "--llc", b.Compiler.Path}, b.Args(isa.Target{}))
	if b.CPU != "" {
		args = append(args, "--mcpu", b.CPU)
	}
	if b.Lanes != 0 {
		args = append(args, "--wave", strconv.Itoa(b.Lanes))
	}
	if args = append(args, file); len(b.Flags) > 0 {
		args = append(append(args, "--"), b.Flags...)
	}
	return args
}
