// Package fuzz searches for miscompilations for as long as it is let, and keeps
// what it finds and learns in a folder.
//
// A search is a number of strands. Each generates programs, mutates those on
// which the pass did something new, and shrinks the failures that look new. What
// a strand does follows from the settings and its own number alone, so any
// split into jobs, shards and sittings gives one result.
package fuzz

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gcnsim/gcnsim/corpus"
	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/corpus/mutate"
	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/expose"
	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// The number of strands. More can keep more cores busy, but each learns alone.
const (
	DefaultStrands = 8
	MaxStrands     = verify.MaxShards
)

// A Fuzzer says what to search, and for how long.
type Fuzzer struct {
	verify.Options
	Pipelines []trial.Pipeline // the variants of the pass
	Target    isa.Target
	Seeds     []*prog.Function // from users' files
	NoCorpus  bool
	Strands   int // over all shards; 0 for DefaultStrands, or one for each shard if that is more
	Shard     verify.Shard

	// A run ends at whichever of these is set and comes first, or with its context.
	Programs int           // over all shards and sittings
	Time     time.Duration // of this sitting

	// Found and Saved, if set, are told of each new cause and of progress, once
	// that is safe in the folder.
	Found func(*finding.Saved)
	Saved func(*Overview)
}

// NumStrands is Strands, with its default.
func (f *Fuzzer) NumStrands() int { return cmp.Or(f.Strands, max(DefaultStrands, f.Shard.Count())) }

// A session is what the workers of one run share. It does not change.
type session struct {
	*Fuzzer
	generate  gen.Generator
	mutations mutate.Kinds
	given     map[input.Hex]*prog.Function
	byStrand  [][]input.Hex // the given functions that each is to try
	users     []input.Hex   // those that are no kernels
}

func (f *Fuzzer) newSession(ctx context.Context) (*session, error) {
	if n := f.NumStrands(); n < f.Shard.Count() || n > MaxStrands {
		return nil, fmt.Errorf("the strands must number from %d, one for each shard, to %d", f.Shard.Count(), MaxStrands)
	}
	s := &session{Fuzzer: f, given: map[input.Hex]*prog.Function{}, byStrand: make([][]input.Hex, f.NumStrands())}
	pass, stage := f.Pipelines[0].Passes[0], f.Pipelines[0].Stage(ctx)
	s.generate, s.mutations = gen.ForStage(pass, stage)
	// A pass that assumes too much for some near mutation assumes too much for the far.
	if compiler := f.Pipelines[0].Compiler; s.mutations == mutate.All && (compiler == nil || compiler.Version >= mir.Newest) {
		s.mutations |= mutate.Far
	}
	for _, seed := range f.Seeds {
		s.users = append(s.users, s.give(expose.WithResults(seed)))
	}
	if f.NoCorpus {
		return s, nil
	}
	kernels, err := corpus.ForPass(pass, stage, f.Target)
	for _, kernel := range kernels {
		s.give(kernel)
	}
	return s, err
}

func (s *session) give(f *prog.Function) input.Hex {
	hash := input.Hex(f.Hash())
	if s.given[hash] == nil {
		number := hash % input.Hex(len(s.byStrand))
		s.given[hash], s.byStrand[number] = f, append(s.byStrand[number], hash)
	}
	return hash
}

func (s *session) untried(one *strand) []input.Hex {
	return slices.DeleteFunc(slices.Clone(s.byStrand[one.Number]), one.hasTried)
}

// quota is how many programs a strand is to draw.
func (s *session) quota(one *strand) int {
	if s.Programs == 0 {
		return math.MaxInt
	}
	return (s.Programs + len(s.byStrand) - 1 - one.Number) / len(s.byStrand)
}

func (s *session) roundSize() int {
	if s.Pipelines[0].Compiler != nil {
		return llcRound
	}
	return builtinRound
}

func (s *session) newWorker() *worker {
	options := s.Options.Options
	if s.Pipelines[0].Compiler != nil {
		options.Replays = max(options.Replays, 1) // cheap beside llc
	}
	return &worker{session: s, runner: trial.NewRunner(options)}
}

func (f *Fuzzer) search() (s Search, err error) {
	s = Search{
		Pipeline: f.Pipelines[0].Spec, Target: f.Target.Name, Wave: f.Target.Lanes,
		Seed: input.Hex(f.Seed), Inputs: cmp.Or(f.Inputs, equiv.DefaultInputs), NoCorpus: f.NoCorpus,
	}
	if len(f.Pipelines) > 1 {
		s.Pipeline.Variant = ""
	}
	s.Compiler, s.Baseline, err = f.Pipelines[0].Builds()
	return s, err
}

// Run goes on with the search in a folder. The end of the context is no error.
func (f *Fuzzer) Run(ctx context.Context, folder *Folder) error {
	session, err := f.newSession(ctx)
	if err != nil {
		return err
	}
	search, err := f.search()
	if err != nil {
		return err
	}
	s := scheduler{session: session, folder: folder, unsaved: map[int]*strand{}}
	for number := range f.NumStrands() {
		if fresh := (&strand{Search: search, Number: number}); f.Shard.Has(number) {
			s.idle = append(s.idle, cmp.Or(folder.strands[fresh.name()], fresh))
		}
	}
	return s.run(ctx)
}
