package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/equiv/bisect"
	"github.com/gcnsim/gcnsim/passes/llc"
)

type bisectCommand struct {
	targets targetFlags
	checks  checkFlags
	output  outputFlags
	llc     string
	flags   []string
}

func newBisectCommand() *cobra.Command {
	var c bisectCommand
	cmd := &cobra.Command{
		Use:   "bisect --llc LLC FILE.ll... [-- LLC-FLAGS]",
		Short: "Check every stage of a compilation, and name the pass that goes wrong",
		Long: `Compile LLVM IR, and check each function after every pass that changes it,
from instruction selection to the final assembly. Arguments, buffers and the
shape of the launch are made up from the function's signature.

A function counts as checked if its last machine code agrees with its first.

` + exitStatusHelp,
		Example: `  gcnsim bisect --llc llc-22 kernel.ll
  gcnsim bisect --llc build/bin/llc --mcpu gfx1030 --out findings kernel.ll -- -O3 -amdgpu-early-ifcvt`,
		RunE: c.run,
	}
	c.targets.register(cmd)
	c.checks.register(cmd)
	c.output.register(cmd)
	cobra.CheckErr(cmd.Flags().MarkHidden("llvm-version")) // llc says which it is
	cmd.Flags().StringVar(&c.llc, "llc", "", "the compiler to check")
	cmd.Flags().StringArrayVar(&c.flags, "llc-flag", nil, "give llc one more flag, like those after --; may be repeated")
	cmd.Flags().BoolVar(&c.output.stages, "stages", false, "list every stage, and not just each function")
	return cmd
}

func (c *bisectCommand) run(cmd *cobra.Command, args []string) (err error) {
	b := bisect.Bisect{Options: c.checks.Options, Paths: args, Flags: c.flags, CPU: c.targets.mcpu, Lanes: c.targets.wave}
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		b.Paths, b.Flags = args[:dash], append(b.Flags, args[dash:]...)
	}
	if c.llc == "" || len(b.Paths) == 0 {
		return errors.New("name a compiler and a file of LLVM IR, as in: gcnsim bisect --llc llc-22 kernel.ll")
	}
	if _, err = c.targets.reading(nil); err != nil {
		return err
	}
	if b.Compiler, err = llc.Open(cmd.Context(), c.llc); err != nil {
		return err
	}
	started, bar := time.Now(), newProgress(0, "functions")
	b.Progress = bar.update
	report, err := b.Run(cmd.Context())
	if bar.close(); err != nil {
		return err
	}
	return c.output.finish(cmd, report, time.Since(started))
}
