package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/isa/source"
	"github.com/gcnsim/gcnsim/passes/llc"
)

type verifyCommand struct {
	targets targetFlags
	passes  passFlags
	checks  checkFlags
	output  outputFlags

	programs, skip int
	time           time.Duration
	noCorpus       bool
}

func newVerifyCommand() *cobra.Command {
	var c verifyCommand
	cmd := &cobra.Command{
		Use:   "verify --pass P[,P] [FILE|DIR ...]",
		Short: "Run a pass, on files or on generated and corpus kernels, and check what it makes",
		Long: `Run a pass and check, lane by lane, that its output behaves as its input does.

With no files it runs on the embedded kernels and on generated programs. With
files, --llc and no --pass, their RUN lines decide what llc does.

` + exitStatusHelp,
		Example: `  gcnsim verify --pass dpp-combine
  gcnsim verify --pass dpp-combine --llc llc-22 --out findings
  gcnsim verify --llc build/bin/llc llvm/test/CodeGen/AMDGPU/dpp_combine.mir`,
		RunE: c.run,
	}
	c.targets.register(cmd)
	c.passes.register(cmd)
	c.checks.register(cmd)
	c.checks.registerProofs(cmd)
	c.output.register(cmd)
	cmd.Flags().Var((*positive)(&c.programs), "programs", "how many programs to generate (default: 5000, 200 with --prove, or as many as --time allows)")
	cmd.Flags().IntVar(&c.skip, "skip", 0, "start at the generated program with this number")
	cmd.Flags().DurationVar(&c.time, "time", 0, "keep generating for this long, such as 60s")
	cmd.Flags().BoolVar(&c.noCorpus, "no-corpus", false, "use generated programs only")
	return cmd
}

func (c *verifyCommand) run(cmd *cobra.Command, paths []string) error {
	if c.skip < 0 || c.time < 0 {
		return errors.New("--skip and --time cannot be negative")
	}
	compiler, err := c.passes.compiler(cmd.Context())
	if err != nil {
		return err
	}
	started := time.Now()
	var report *verify.Report
	if len(paths) == 0 {
		report, err = c.runCampaign(cmd.Context(), compiler)
	} else {
		for _, flag := range []string{"programs", "skip", "time"} {
			if cmd.Flags().Changed(flag) {
				cmd.PrintErrf("note: --%s is for generated programs, and does nothing with files\n", flag)
			}
		}
		report, err = c.runFiles(cmd.Context(), compiler, paths)
	}
	if err != nil {
		return err
	}
	return c.output.finish(cmd, report, time.Since(started))
}

func (c *verifyCommand) runCampaign(ctx context.Context, compiler *llc.Compiler) (_ *verify.Report, err error) {
	campaign := verify.Campaign{Options: c.checks.Options, NoCorpus: c.noCorpus, Programs: c.programs, Skip: c.skip, Time: c.time}
	if campaign.Pipelines, err = c.passes.pipelines(compiler); err != nil {
		return nil, err
	}
	if campaign.Target, err = c.targets.target(); err != nil {
		return nil, err
	}
	bar := newProgress(campaign.Size(), "programs")
	defer bar.close()
	campaign.Progress = bar.update
	return campaign.Run(ctx)
}

func (c *verifyCommand) runFiles(ctx context.Context, compiler *llc.Compiler, paths []string) (_ *verify.Report, err error) {
	files := verify.Files{Options: c.checks.Options, Compiler: compiler, Flags: c.passes.Flags}
	if compiler == nil || len(c.passes.Passes) > 0 {
		if files.Pipelines, err = c.passes.pipelines(compiler); err != nil {
			return nil, err
		}
	}
	if files.Reading, err = c.targets.reading(compiler); err != nil {
		return nil, err
	}
	if files.Paths, err = source.Expand(paths); err != nil {
		return nil, err
	}
	bar := newProgress(len(files.Paths), "files")
	defer bar.close()
	files.Progress = bar.update
	return files.Run(ctx)
}
