// Command gcnsim simulates AMD GCN waves, and checks that compiler passes keep
// the behaviour of the code that they rewrite.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/internal/heap"
)

func main() {
	heap.FitLimits()
	heap.GrowTo(heap.Usual)
	os.Exit(execute(interruptible(), newRootCommand()))
}

// An exitStatus ends a command that has said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func execute(ctx context.Context, root *cobra.Command) int {
	err := root.ExecuteContext(ctx)
	var status exitStatus
	switch {
	case err == nil || errors.As(err, &status):
		return int(status)
	case ctx.Err() != nil:
		return statusInterrupted
	}
	fmt.Fprintln(root.ErrOrStderr(), "gcnsim:", err)
	return verify.StatusUsage
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gcnsim",
		Short: "Check, lane by lane and with no GPU, that AMDGPU compiler passes keep behaviour",
		Example: `  gcnsim verify --pass dpp-combine
  gcnsim verify --pass si-fold-operands --llc llc-22`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		exitsPromptly(newVerifyCommand()),
		exitsPromptly(newEquivCommand()),
		exitsPromptly(newBisectCommand()),
		exitsPromptly(newOptCommand()),
		exitsPromptly(newRunCommand()),
		newGateCommand(),
		newFuzzCommand(),
		newReplayCommand(),
		newMergeCommand(),
		newReportCommand(),
		newPassesCommand(),
	)
	for _, cmd := range root.Commands() {
		explainUsage(cmd)
	}
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}
