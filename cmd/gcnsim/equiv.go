package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/isa/source"
)

type equivCommand struct {
	targets targetFlags
	checks  checkFlags
	output  outputFlags
	input   string
}

func newEquivCommand() *cobra.Command {
	var c equivCommand
	cmd := &cobra.Command{
		Use:   "equiv BEFORE AFTER",
		Short: "Check two files against each other, function by function",
		Long: `Check that each function of AFTER does all that its namesake in BEFORE defines.
Either file may be "-", for standard input.

` + exitStatusHelp,
		Example: `  gcnsim equiv before.mir after.mir
  llc -run-pass=machine-cse -o - test.mir | gcnsim equiv test.mir -`,
		Args: cobra.ExactArgs(2),
		RunE: c.run,
	}
	c.targets.register(cmd)
	c.checks.register(cmd)
	c.output.register(cmd)
	cmd.Flags().StringVar(&c.input, "input", "", "try the input in this witness.json first")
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
