package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/source"
)

type equivCommand struct {
	targets targetFlags
	checks  checkFlags
	output  outputFlags
	input   string
	observe []string
}

func newEquivCommand() *cobra.Command {
	var c equivCommand
	cmd := &cobra.Command{
		Use:   "equiv BEFORE AFTER",
		Short: "Check two files against each other, function by function",
		Long: `Check that each function of AFTER does all that its namesake in BEFORE defines.
Either file may be MIR, assembly or a code object, or "-" for standard input.

` + exitStatusHelp,
		Example: `  gcnsim equiv before.mir after.mir
  llc -run-pass=machine-cse -o - test.mir | gcnsim equiv test.mir -`,
		Args: cobra.ExactArgs(2),
		RunE: c.run,
	}
	c.targets.register(cmd)
	c.checks.register(cmd)
	c.checks.registerProofs(cmd)
	c.output.register(cmd)
	cmd.Flags().StringVar(&c.input, "input", "", "try the input in this witness.json first")
	cmd.Flags().StringSliceVar(&c.observe, "observe", nil, "compare these registers too, such as v0,s[4:5]; assembly does not say which hold results")
	return cmd
}

func (c *equivCommand) run(cmd *cobra.Command, paths []string) error {
	started, pairs := time.Now(), verify.Pairs{Options: c.checks.Options}
	reading, err := c.targets.reading(nil)
	if err != nil {
		return err
	}
	if pairs.Before, pairs.After, err = source.LoadPair(paths[0], paths[1], reading); err != nil {
		return err
	}
	for _, f := range slices.Concat(pairs.Before.Functions, pairs.After.Functions) {
		if err := observe(f, c.observe); err != nil {
			return fmt.Errorf("--observe: %w", err)
		}
	}
	if c.input != "" {
		record, err := finding.ReadRecord(c.input)
		if err != nil {
			return err
		}
		if record.Witness != nil && record.Witness.Input != nil {
			pairs.First = append(pairs.First, record.Witness.Input)
		}
	}
	report, err := pairs.Run(cmd.Context())
	if err != nil {
		return err
	}
	return c.output.finish(cmd, report, time.Since(started))
}

// observe makes every exit of f use some registers.
func observe(f *prog.Function, names []string) error {
	for _, name := range names {
		r, err := parseRegister(f, name)
		if err != nil {
			return err
		}
		if last := &f.Blocks[len(f.Blocks)-1]; last.FallsThrough() {
			last.Instrs = append(last.Instrs, prog.NewInstr(f.Target, isa.Op("SI_RETURN")))
		}
		for _, in := range f.Instrs {
			if in.IsExit() {
				in.Ops = append(slices.Clip(in.Ops), prog.Use(r).With(prog.Implicit))
			}
		}
	}
	return nil
}
