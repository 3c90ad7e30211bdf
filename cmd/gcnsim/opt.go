package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/source"
	"github.com/gcnsim/gcnsim/passes"
)

type optCommand struct {
	targets targetFlags
	passes  passFlags
}

func newOptCommand() *cobra.Command {
	var c optCommand
	cmd := &cobra.Command{
		Use:   "opt --pass P[,P] FILE",
		Short: "Print the result of built-in passes",
		Long: `Print FILE after the passes, in the dialect of --llvm-version, or else in its own.

A function that a pass does not take is printed as it was, and the exit status
is 3. It is 1 if a pass crashes or gives malformed code.`,
		Example: `  gcnsim opt --pass dpp-combine scan.mir
  gcnsim opt --pass none --llvm-version 14 test.mir`,
		Args: cobra.ExactArgs(1),
		RunE: c.run,
	}
	c.targets.register(cmd)
	c.passes.registerBuiltin(cmd)
	return cmd
}

func (c *optCommand) run(cmd *cobra.Command, paths []string) error {
	pipelines, err := c.passes.pipelines(nil)
	if err != nil {
		return err
	}
	reading, err := c.targets.reading(nil)
	if err != nil {
		return err
	}
	module, err := source.Load(paths[0], reading)
	if err != nil {
		return err
	}
	results, err := pipelines[0].Run(cmd.Context(), module.Functions)
	if err != nil {
		return err
	}
	var status exitStatus
	for i, result := range results {
		before := module.Functions[i]
		if result.Outcome == passes.Done {
			module.Functions[i] = result.After
			if problem, malformed := equiv.NewProblem(before, result.After); malformed {
				result = passes.Result{Outcome: passes.Malformed, Reason: problem.Message}
			}
		}
		if result.Outcome != passes.Done {
			fmt.Fprintln(cmd.ErrOrStderr(), &prog.Error{File: module.File, Pos: before.Pos, Cause: before.Name + ": " + result.Reason})
			if status = cmp.Or(status, verify.StatusUnchecked); result.Outcome != passes.Refused {
				status = verify.StatusFinding
			}
		}
	}
	text, err := mir.Print(module, cmp.Or(c.targets.llvmVersion, max(cmp.Or(module.LLVM, mir.Newest), mir.Oldest)))
	if err == nil {
		_, err = cmd.OutOrStdout().Write(text)
	}
	return cmp.Or(err, error(status))
}
