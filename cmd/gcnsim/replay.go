package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/fuzz"
)

type replayCommand struct {
	passes passFlags
	checks checkFlags
	json   bool
}

func newReplayCommand() *cobra.Command {
	var c replayCommand
	cmd := &cobra.Command{
		Use:   "replay DIR ...",
		Short: "Run saved findings again, to see what has been fixed",
		Long: `Run the pass of each finding again, and check it on the witness and on new
inputs. It starts the llc that the finding names, unless --llc names another.
DIR is a fuzzing folder, or one that --out wrote. It does not change.

Exit status: 1 if a finding still fails; 2 for bad usage; 3 if there is none, or
one can no longer be checked; 0 if all are fixed.`,
		Example: `  gcnsim replay fold
  gcnsim replay fold --llc build/bin/llc`,
		Args: cobra.MinimumNArgs(1),
		RunE: c.run,
	}
	c.passes.register(cmd)
	c.checks.register(cmd)
	cmd.Flags().BoolVar(&c.json, "json", false, jsonHelp)
	return cmd
}

func (c *replayCommand) run(cmd *cobra.Command, dirs []string) error {
	started := time.Now()
	contents, err := fuzz.Read(dirs...)
	if err != nil {
		return err
	}
	replay := fuzz.Replay{Options: c.checks.Options, Contents: contents, Spec: c.passes.Spec}
	if replay.Compiler, err = c.passes.compiler(cmd.Context()); err != nil {
		return err
	}
	report, status, err := replay.Run(cmd.Context())
	if err != nil {
		return err
	}
	if c.json {
		return cmp.Or(printJSON(cmd, report), error(exitStatus(status)))
	}
	newPrinter(cmd.OutOrStdout()).report(report, time.Since(started))
	fixed := report.Summary.Count(equiv.Verdict.IsEvidence) + report.Summary[equiv.Unchanged]
	fmt.Fprintf(cmd.OutOrStdout(), "%d of %d findings are fixed\n", fixed, len(report.Cases))
	return exitStatus(status)
}
