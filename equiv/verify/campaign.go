package verify

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/gcnsim/gcnsim/corpus"
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/prove"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/internal/ordered"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A Campaign runs a pass on the corpus and on generated programs.
type Campaign struct {
	Options
	Pipelines []trial.Pipeline // the variants of the pass; generated programs go to each in turn
	Target    isa.Target
	NoCorpus  bool
	// KeepsPrograms lets Search show the functions of every case. Otherwise those
	// that are no finding may be nil, since their memory is used again.
	KeepsPrograms bool
	Skip          int // the number of the first generated program

	// A campaign ends at whichever of these is set and comes first. With
	// neither, it ends after DefaultPrograms, or sooner if many fail.
	Programs int
	Time     time.Duration
}

// The size of a campaign that has no other limit, without a solver and with one.
const (
	DefaultPrograms = 5000
	DefaultProofs   = 200
)

// Starting llc costs as much as running it on a hundred functions. A built-in
// pass does best with batches that stay in the cache.
const (
	llcBatch     = 500
	builtinBatch = 16
)

// maxReasons bounds Report.Unchecked.
const maxReasons = 64

// Generate is program number index of the campaigns with that seed.
func Generate(generate gen.Generator, target isa.Target, seed uint64, index int) *prog.Function {
	f := generate(draw.Seeded(seed, uint64(index)), target)
	f.Name = fmt.Sprintf("seed%d_program%d", seed, index)
	return f
}

// PipelineFor is the variant that a campaign gives its nth generated program.
func PipelineFor(pipelines []trial.Pipeline, n int) trial.Pipeline {
	return pipelines[n/builtinBatch%len(pipelines)]
}

// A batch is the corpus, or the generated programs from first up to end.
type batch struct {
	pipeline   trial.Pipeline
	kernels    []*prog.Function
	first, end int
}

// A judged case has the hash of its program, by which repeats are left out.
type judged struct {
	trial.Case
	hash   uint64
	totals Totals
}

// Size is the number of programs to generate, or 0 if only time limits it.
func (c *Campaign) Size() int {
	switch {
	case c.Programs > 0 || c.Time > 0:
		return c.Programs
	case c.Solver != nil:
		return DefaultProofs
	}
	return DefaultPrograms
}

// Run carries out the campaign, and shrinks what fails.
func (c *Campaign) Run(ctx context.Context) (*Report, error) {
	var found finding.Groups
	report, err := c.Search(ctx, func(one *trial.Case) (more bool) {
		found.Add(one)
		return c.Programs > 0 || c.Time > 0 || !found.AreEnough()
	})
	if err != nil {
		return nil, err
	}
	return report, report.ListFindings(ctx, &found, c.Options, c.Time > 0)
}

// Search runs the programs and counts their verdicts. It shows each distinct
// case to visit, in order, and ends with the batch in which that wants no more.
func (c *Campaign) Search(ctx context.Context, visit func(*trial.Case) (more bool)) (*Report, error) {
	var kernels []*prog.Function
	name, stage := c.Pipelines[0].Passes[0], c.Pipelines[0].Stage(ctx)
	generate, _ := gen.ForStage(name, stage)
	if !c.NoCorpus {
		var err error
		if kernels, err = corpus.ForPass(name, stage, c.Target); err != nil {
			return nil, err
		}
	}
	report, seen, more := NewReport(), newRecentHashes(c.Size()), true
	newWorker := func() worker { return c.newWorker(generate) }
	err := ordered.Map(ctx, c.NumJobs(), c.batches(kernels), newWorker, func(cases []judged) error {
		for i := range cases {
			if j := &cases[i]; seen.add(j.hash) {
				report.Add(j.totals)
				report.countUnchecked(&j.Case)
				more = visit(&j.Case) && more
			}
		}
		c.report(report.Stats.Programs, report)
		if !more {
			report.Notes = append(report.Notes, "stopped early because many programs fail; --programs or --time goes on")
			return ordered.ErrStop
		}
		return nil
	})
	return report, err
}

// ListFindings shrinks the groups, and lists a case for each cause.
func (r *Report) ListFindings(ctx context.Context, found *finding.Groups, options Options, exhaustive bool) error {
	findings, unshrunk, err := found.Reduce(ctx, options.Options, options.NumJobs(), exhaustive)
	for _, f := range findings {
		r.List(&f.Case, f)
	}
	if unshrunk > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%d more failing programs were not shrunk, since no new cause turned up; with --time all are", unshrunk))
	}
	return err
}

func (c *Campaign) batches(kernels []*prog.Function) iter.Seq[batch] {
	size, total := builtinBatch, c.Size()
	if c.Pipelines[0].Compiler != nil {
		size = llcBatch
	}
	return func(yield func(batch) bool) {
		deadline := time.Now().Add(c.Time)
		for _, p := range c.Pipelines {
			if len(kernels) > 0 && !yield(batch{pipeline: p, kernels: kernels}) {
				return
			}
		}
		for n := 0; (total == 0 || n*size < total) && (c.Time == 0 || n == 0 || time.Now().Before(deadline)); n++ {
			b := batch{pipeline: PipelineFor(c.Pipelines, n*size), first: c.Skip + n*size, end: c.Skip + (n+1)*size}
			if total > 0 {
				b.end = min(b.end, c.Skip+total)
			}
			if !yield(b) {
				return
			}
		}
	}
}

type worker = func(context.Context, batch) ([]judged, error)

func (c *Campaign) newWorker(generate gen.Generator) worker {
	options := c.Options.Options
	if c.Pipelines[0].Compiler != nil {
		options.Replays = max(options.Replays, 1) // cheap beside llc
	}
	runner := trial.NewRunner(options)
	return func(ctx context.Context, b batch) ([]judged, error) {
		functions := b.kernels
		for index := b.first; index < b.end; index++ {
			functions = append(functions, Generate(generate, c.Target, c.Seed, index))
		}
		cases, err := runner.Run(ctx, b.pipeline, functions)
		results := make([]judged, 0, len(cases))
		for i := range cases {
			one := &cases[i]
			if one.Verdict.IsFinding() {
				one.Replay = c.replay(b, i)
			}
			// The corpus has kernels of every stage, and a pass takes only its own.
			if b.kernels != nil && one.Refused {
				continue
			}
			results = append(results, judged{Case: *one, hash: one.Before.Hash() + xxhash.Sum64String(b.pipeline.Variant)})
			j := &results[len(results)-1]
			if j.totals.Count(one); !c.KeepsPrograms && b.kernels == nil && b.pipeline.Compiler == nil && one.After != nil && !one.Verdict.IsFinding() {
				j.Before.Release()
				j.After.Release()
				j.Before, j.After = nil, nil
			}
		}
		return results, err
	}
}

// replay is the command that runs program i of a batch again.
func (c *Campaign) replay(b batch, i int) []string {
	args := slices.Concat([]string{"verify"}, b.pipeline.Args(), c.Args(c.Target))
	if b.kernels != nil {
		return append(args, "--programs", "1")
	}
	return append(args, "--no-corpus", "--skip", strconv.Itoa(b.first+i), "--programs", "1")
}

func (r *Report) countUnchecked(c *trial.Case) {
	if reasons, ok := strings.CutPrefix(c.Reason, prove.NotProved); ok {
		first, _, _ := strings.Cut(reasons, ";")
		countReason(&r.Unproved, first)
	}
	if c.Verdict.IsUnchecked() || c.Unmodelled != "" && !c.Verdict.IsFinding() {
		countReason(&r.Unchecked, c.Reason)
	}
}

func countReason(counts *map[string]int, reason string) {
	if *counts == nil {
		*counts = map[string]int{}
	}
	if (*counts)[reason] == 0 && len(*counts) >= maxReasons {
		reason = "other reasons"
	}
	(*counts)[reason]++
}
