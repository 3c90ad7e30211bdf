package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/internal/suggest"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/source"
	"github.com/gcnsim/gcnsim/sim"
)

type runCommand struct {
	targets     targetFlags
	function    string
	print       []string
	json, trace bool
	options     sim.Options

	wave   waveFlags
	launch launchFlags
}

// A runReport is the outcome of a run, and its JSON.
type runReport struct {
	Registers    map[string]any      `json:"registers"`
	Buffers      map[string][]uint64 `json:"buffers,omitempty"`
	Waves        int                 `json:"waves"`
	Instructions int                 `json:"instructions"`
	Notes        []string            `json:"notes,omitempty"`
	Fault        *faultReport        `json:"fault,omitempty"`
	Unsupported  string              `json:"unsupported,omitempty"`

	text strings.Builder // for people
}

type faultReport struct {
	Reason      string `json:"reason"`
	Instruction string `json:"instruction"`
	Line        int32  `json:"line"`
	Group       [3]int `json:"group"`
	Wave        int    `json:"wave"`
	Lane        int    `json:"lane"`
}

func newRunCommand() *cobra.Command {
	var c runCommand
	cmd := &cobra.Command{
		Use:   "run FILE",
		Short: "Execute MIR, assembly or a code object",
		Long: `Run a function on one wave, from the registers that --set gives. Or, with --grid,
launch a kernel under the HSA ABI, with one --arg for each of its arguments:

  u32:7  f32:1,2,3,4    a value or a vector; the types are i8 to i64, u8 to u64, f16 to f64
  f32[256]              a buffer of zeros; f32[256]:1.5 and f32[256]:index fill it
  f32[]:1,2,3           a buffer of these elements
  f32[]:@in.bin         a buffer read from a file
  lds:1024              a pointer to that many bytes of LDS

Exit status: 1 if the code faults or does not end; 2 for bad usage or a file
that does not parse; 3 if it uses something that is not modelled; otherwise 0.`,
		Example: `  gcnsim run scan.s --exec 0xffff --set v0=lane --set s4=100 --print v1,s0,vcc
  gcnsim run add.s --grid 1000 --workgroup 256 --arg 'f32[]:@in.bin' --arg 'f32[1000]' --save arg2=out.bin`,
		Args: cobra.ExactArgs(1),
		RunE: c.run,
	}
	c.targets.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.function, "function", "", "the function to run (default: the only one, or the only kernel)")
	flags.StringSliceVar(&c.print, "print", nil, "the registers to print, or a launch's buffers as arg1, arg2, ...; add /x, /i or /f for hex, signed or float")
	flags.BoolVar(&c.json, "json", false, jsonHelp)
	flags.BoolVar(&c.trace, "trace", false, "show each instruction, with EXEC and the lanes that it changed")
	c.options.MaxSteps = sim.DefaultMaxSteps
	flags.Var((*positive)(&c.options.MaxSteps), "max-steps", "stop a wave that runs more instructions than this")
	c.wave.register(cmd)
	c.launch.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("grid", "exec")
	cmd.MarkFlagsMutuallyExclusive("grid", "set")
	return cmd
}

func (c *runCommand) run(cmd *cobra.Command, paths []string) error {
	reading, err := c.targets.reading(nil)
	if err != nil {
		return err
	}
	if c.options.Module, err = source.Load(paths[0], reading); err != nil {
		return err
	}
	f, err := c.chooseFunction()
	if err != nil {
		return err
	}
	traced := bufio.NewWriter(cmd.OutOrStdout())
	if c.json {
		traced = bufio.NewWriter(cmd.ErrOrStderr())
	}
	if c.trace {
		c.options.Trace = (&tracer{Writer: traced, showsWaves: c.launch.grid != nil}).event
	}
	report := &runReport{Registers: map[string]any{}}
	if c.launch.grid != nil {
		err = c.runLaunch(cmd.Context(), f, report)
	} else if err = c.launch.checkUnused(cmd); err == nil {
		err = c.runWave(cmd.Context(), f, report)
	}
	return c.finish(cmd, report, errors.Join(err, traced.Flush()))
}

func (c *runCommand) chooseFunction() (*prog.Function, error) {
	module := c.options.Module
	var names []string
	var kernels []*prog.Function
	for _, f := range module.Functions {
		if f.Name == c.function || c.function == "" && len(module.Functions) == 1 {
			return f, nil
		}
		if names = append(names, f.Name); f.ABI.Convention == prog.Kernel {
			kernels = append(kernels, f)
		}
	}
	switch {
	case c.function != "":
		return nil, suggest.Unknown("function", c.function, names)
	case len(kernels) == 1:
		return kernels[0], nil
	}
	const shown = 8
	if len(names) > shown {
		names = append(slices.Clip(names[:shown]), "...")
	}
	return nil, fmt.Errorf("%s has %d functions; choose one with --function: %s", module.File, len(module.Functions), printable(strings.Join(names, ", ")))
}

// finish prints the report, or what stopped the run.
func (c *runCommand) finish(cmd *cobra.Command, report *runReport, err error) error {
	var fault *sim.Fault
	var unsupported *micro.Unsupported
	status, problem := verify.StatusOK, &prog.Error{File: c.options.Module.File}
	switch {
	case errors.As(err, &fault):
		instruction := formatInstr(fault.Site)
		report.Fault = &faultReport{fault.Err.Error(), instruction, fault.Instr.Pos.Line, fault.Group, fault.Wave, fault.Lane}
		status, problem.Pos, problem.Cause = verify.StatusFinding, fault.Instr.Pos, fmt.Sprintf("%v\n  %s\n  in %v", fault.Err, instruction, fault.Site)
	case errors.As(err, &unsupported):
		report.Unsupported = unsupported.What
		status, problem.Pos, problem.Cause = verify.StatusUnchecked, unsupported.Pos, "unsupported: "+printable(unsupported.What)
	case err != nil:
		return err
	}
	for _, note := range report.Notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "note:", note)
	}
	if status != verify.StatusOK {
		fmt.Fprintln(cmd.ErrOrStderr(), problem)
	}
	if c.json {
		err = printJSON(cmd, report)
	} else {
		_, err = fmt.Fprint(cmd.OutOrStdout(), report.text.String())
	}
	return cmp.Or(err, error(exitStatus(status)))
}
