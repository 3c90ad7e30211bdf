package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/passes/llc"
)

// searchFlags are what fuzz and gate share.
type searchFlags struct {
	programs int
	time     time.Duration
	shard    verify.Shard
	noCorpus bool
	baseline string
}

func (f *searchFlags) register(cmd *cobra.Command, programsHelp string) {
	cmd.Flags().Var((*positive)(&f.programs), "programs", programsHelp)
	cmd.Flags().DurationVar(&f.time, "time", 0, "keep going for this long, such as 10m")
	cmd.Flags().Var(&f.shard, "shard", "do only one of N parts; I runs from 1 to N, or from 0 to N-1")
	cmd.Flags().BoolVar(&f.noCorpus, "no-corpus", false, "leave out the embedded kernels")
	cmd.Flags().StringVar(&f.baseline, "baseline-llc", "", "ignore the programs that this compiler gets wrong too")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if f.time < 0 {
			return errors.New("--time cannot be negative")
		}
		return nil
	}
}

// compilers opens --llc and --baseline-llc. Each is nil without its flag.
func (f *searchFlags) compilers(ctx context.Context, passes *passFlags) (compiler, baseline *llc.Compiler, err error) {
	if compiler, err = passes.compiler(ctx); err != nil || f.baseline == "" {
		return compiler, nil, err
	}
	if compiler == nil {
		return nil, nil, errors.New("--baseline-llc needs --llc")
	}
	baseline, err = llc.Open(ctx, f.baseline)
	return compiler, baseline, err
}

func (f *passFlags) pipelinesAgainst(compiler, baseline *llc.Compiler) ([]trial.Pipeline, error) {
	pipelines, err := f.pipelines(compiler)
	for i := range pipelines {
		pipelines[i].Baseline = baseline
	}
	return pipelines, err
}
