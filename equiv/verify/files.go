package verify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/internal/ordered"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/runline"
	"github.com/gcnsim/gcnsim/isa/source"
	"github.com/gcnsim/gcnsim/passes/llc"
)

// Files runs a pass on the functions of users' files.
type Files struct {
	Options
	Paths   []string
	Reading mir.Options
	// With no Pipelines, each file's RUN lines say what Compiler is to do.
	Pipelines []trial.Pipeline
	Compiler  *llc.Compiler
	Flags     []string // for Compiler, beside those of a RUN line
}

// A task is some functions of one file, for one pipeline.
type task struct {
	file      int // the index in Paths
	pipeline  trial.Pipeline
	functions []*prog.Function
	isRunLine bool   // so the pipeline may be one that the compiler lacks, through no fault of the user
	skipped   string // why the pipeline cannot be run
	err       error
}

type outcome struct {
	file     int
	cases    []trial.Case
	unread   error              // why the file gave no cases
	findings []*finding.Finding // for each case, or nil
}

// thorough is for functions that a person wrote: they are few, and each verdict counts.
func thorough(options trial.Options) trial.Options {
	options.Replays = math.MaxInt
	return options
}

// Run checks every function. Among several files, one that cannot be read does
// not stop the others.
func (f *Files) Run(ctx context.Context) (*Report, error) {
	report := NewReport()
	err := ordered.Map(ctx, f.NumJobs(), f.tasks, f.newWorker, func(o outcome) error {
		if o.unread != nil {
			if len(f.Paths) == 1 {
				return o.unread
			}
			report.Unread = append(report.Unread, o.unread.Error())
		}
		for i := range o.cases {
			report.Count(&o.cases[i])
			report.List(&o.cases[i], o.findings[i])
		}
		f.report(o.file+1, report)
		return nil
	})
	return report, err
}

func (f *Files) tasks(yield func(task) bool) {
	for index, path := range f.Paths {
		tasks, err := f.plan(path)
		if err != nil && !yield(task{file: index, err: err}) {
			return
		}
		for _, whole := range tasks {
			// A module's functions may call each other, so llc gets them together.
			size := len(whole.functions)
			if whole.pipeline.Compiler == nil {
				size = builtinBatch
			}
			for part := range slices.Chunk(whole.functions, size) {
				if !yield(task{file: index, pipeline: whole.pipeline, functions: part, isRunLine: whole.isRunLine, skipped: whole.skipped}) {
					return
				}
			}
		}
	}
}

// plan reads a file, once for each RUN line if those decide.
func (f *Files) plan(path string) ([]task, error) {
	file, err := source.Open(path)
	if err != nil {
		return nil, err
	}
	var tasks []task
	skipped := errors.New("the file has no RUN line for llc; name a pass with --pass")
	if f.Pipelines == nil {
		if tasks, err = f.followRunLines(file, &skipped); err != nil || len(tasks) > 0 {
			return tasks, err
		}
	}
	module, err := file.Parse(f.Reading)
	if err != nil {
		return nil, err
	}
	if f.Pipelines == nil {
		return []task{{functions: module.Functions, skipped: skipped.Error()}}, nil
	}
	for _, p := range f.Pipelines {
		tasks = append(tasks, task{pipeline: p, functions: module.Functions})
	}
	return tasks, nil
}

// followRunLines makes a task of each distinct RUN line that rewrites the
// file. It sets skipped to the reason that another was left out.
func (f *Files) followRunLines(file source.File, skipped *error) (tasks []task, err error) {
	seen := map[string]bool{}
	for _, line := range runline.Parse(file.Text) {
		line.Flags = append(line.Flags, f.Flags...)
		pipeline, err := trial.FromRunLine(line, f.Compiler)
		if err != nil {
			*skipped = err
			continue
		}
		if f.Reading.Target.Name != "" {
			line.CPU, line.Features = "", "" // the user's target wins, so lines that differ only in theirs are one
		}
		key := fmt.Sprint(pipeline.Name(), line.Triple, line.CPU, line.Features, line.Flags)
		if seen[key] {
			continue
		}
		seen[key] = true
		reading := f.Reading
		reading.Command = &line
		module, err := file.Parse(reading)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, task{pipeline: pipeline, functions: module.Functions, isRunLine: true})
	}
	return tasks, nil
}

func (f *Files) newWorker() func(context.Context, task) (outcome, error) {
	options := f.Options.Options
	options.OpaqueImages = f.Compiler != nil // only llc rewrites them
	runner := trial.NewRunner(thorough(options))
	return func(ctx context.Context, t task) (o outcome, err error) {
		if o.file, o.unread = t.file, t.err; t.functions == nil {
			return o, nil
		}
		if o.cases, err = t.run(ctx, runner); err != nil {
			return o, fmt.Errorf("%s: %w", f.Paths[t.file], err)
		}
		o.findings = make([]*finding.Finding, len(o.cases))
		for i := range o.cases {
			c := &o.cases[i]
			if c.File = f.Paths[t.file]; c.Verdict.IsFinding() {
				c.Replay = slices.Concat([]string{"verify"}, t.pipeline.Args(), f.Args(c.Before.Target), []string{c.File})
				if o.findings[i], err = finding.Reduce(ctx, options, *c); err != nil {
					return o, err
				}
			}
		}
		return o, nil
	}
}

func (t task) run(ctx context.Context, runner *trial.Runner) ([]trial.Case, error) {
	if t.skipped == "" {
		cases, err := runner.RunTests(ctx, t.pipeline, t.functions)
		if !t.isRunLine || !errors.As(err, new(llc.UnusableError)) {
			return cases, err
		}
		t.skipped = err.Error()
	}
	cases := make([]trial.Case, len(t.functions))
	for i, f := range t.functions {
		cases[i] = trial.Case{Pipeline: t.pipeline, Before: f, Verdict: equiv.Unsupported, Reason: t.skipped}
	}
	return cases, nil
}
