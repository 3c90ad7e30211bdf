package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/prove/solver"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/passes"
	"github.com/gcnsim/gcnsim/passes/builtin"
	"github.com/gcnsim/gcnsim/passes/llc"
)

// targetFlags say what programs are for, and how to read them.
type targetFlags struct {
	mcpu        string
	wave        int
	llvmVersion int
}

func (f *targetFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.mcpu, "mcpu", "", "the target (default: what the file says, else gfx900)")
	cmd.Flags().IntVar(&f.wave, "wave", 0, "lanes in a wave, 32 or 64 (default: what the file says, else the target's)")
	cmd.Flags().IntVar(&f.llvmVersion, "llvm-version", 0, "the MIR dialect, where a file does not show it (default: that of --llc, else 22)")
	complete(cmd, "mcpu", isa.TargetNames)
}

// target is for programs that come from no file.
func (f *targetFlags) target() (isa.Target, error) {
	t, err := isa.LookupTarget(cmp.Or(f.mcpu, isa.DefaultTarget.Name))
	if err != nil || f.wave == 0 {
		return t, err
	}
	return t.WithLanes(f.wave)
}

const oldestDialect = 8

// reading is how to read files. The compiler may be nil.
func (f *targetFlags) reading(compiler *llc.Compiler) (options mir.Options, err error) {
	options = mir.Options{Lanes: f.wave, LLVM: f.llvmVersion}
	if compiler != nil {
		options.LLVM = cmp.Or(f.llvmVersion, compiler.Dialect())
	}
	switch {
	case f.wave != 0 && f.wave != 32 && f.wave != 64:
		err = fmt.Errorf("--wave is 32 or 64, not %d", f.wave)
	case f.llvmVersion != 0 && f.llvmVersion < oldestDialect:
		err = fmt.Errorf("--llvm-version is %d or later, not %d", oldestDialect, f.llvmVersion)
	case f.mcpu != "":
		options.Target, err = f.target()
	}
	return options, err
}

// passFlags say what is tested.
type passFlags struct {
	trial.Spec
	llc string
}

func (f *passFlags) registerBuiltin(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.Passes, "pass", nil, "the passes to run, in order; 'gcnsim passes' lists ours")
	cmd.Flags().StringVar(&f.Fault, "fault", "", "put one known mistake into a built-in pass")
	cmd.Flags().StringVar(&f.Variant, "variant", "", "use one variant of a built-in pass that has several")
	complete(cmd, "pass", func() (names []string) {
		for _, b := range builtin.All() {
			names = append(names, cobra.CompletionWithDesc(b.Name, b.Summary))
		}
		return names
	})
	complete(cmd, "fault", func() []string { return f.ofChosen(passes.Builtin.FaultNames) })
	complete(cmd, "variant", func() []string { return f.ofChosen(func(b passes.Builtin) []string { return b.Variants }) })
}

// ofChosen lists something of each built-in pass that --pass names, or of all if it names none.
func (f *passFlags) ofChosen(list func(passes.Builtin) []string) (names []string) {
	for _, b := range builtin.All() {
		if len(f.Passes) == 0 || slices.Contains(f.Passes, b.Name) || slices.Contains(f.Passes, b.LLVMName) {
			names = append(names, list(b)...)
		}
	}
	return names
}

func (f *passFlags) register(cmd *cobra.Command) {
	f.registerBuiltin(cmd)
	cmd.Flags().StringVar(&f.llc, "llc", "", "the passes are this compiler's")
	cmd.Flags().StringArrayVar(&f.Flags, "llc-flag", nil, "give llc one more flag; may be repeated")
}

// compiler is nil without --llc.
func (f *passFlags) compiler(ctx context.Context) (*llc.Compiler, error) {
	switch {
	case f.llc != "":
		return llc.Open(ctx, f.llc)
	case len(f.Flags) > 0:
		return nil, errors.New("--llc-flag needs --llc")
	}
	return nil, nil
}

func (f *passFlags) pipelines(compiler *llc.Compiler) ([]trial.Pipeline, error) {
	if len(f.Passes) == 0 {
		return nil, errors.New("name a pass with --pass; 'gcnsim passes' lists the built-in ones")
	}
	return trial.New(f.Spec, compiler)
}

// checkFlags say how hard to look.
type checkFlags struct {
	verify.Options
	prove  bool
	solver string
}

const defaultSeed = 1

func (f *checkFlags) register(cmd *cobra.Command) {
	cmd.Flags().Uint64Var(&f.Seed, "seed", defaultSeed, "one seed gives one result, whatever the jobs or the host")
	f.Inputs = equiv.DefaultInputs
	cmd.Flags().Var((*positive)(&f.Inputs), "inputs", "inputs to try on each function")
	cmd.Flags().Var((*positive)(&f.Jobs), "jobs", "how much to run at once (default: all cores)")
}

// registerProofs is for the commands that can use a solver.
func (f *checkFlags) registerProofs(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.prove, "prove", false, "try an SMT solver on what agrees, to cover every input")
	cmd.Flags().StringVar(&f.solver, "solver", solver.Default, "the solver, with its arguments; naming one implies --prove")
	cmd.RunE = f.withSolver(cmd.RunE)
}

type runFunc = func(*cobra.Command, []string) error

// withSolver has the solver open, if one is wanted, for as long as a command runs.
func (f *checkFlags) withSolver(run runFunc) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		defer func() {
			if f.Solver != nil {
				f.Solver.Close()
			}
		}()
		if err := f.openSolverIf(cmd.Context(), f.prove || cmd.Flags().Changed("solver")); err != nil {
			return err
		}
		return run(cmd, args)
	}
}

func (f *checkFlags) openSolverIf(ctx context.Context, wanted bool) (err error) {
	if wanted && f.Solver == nil {
		f.Solver, err = solver.Open(ctx, f.solver)
	}
	return err
}

// A positive is a flag's number that must be at least 1.
type positive int

func (p *positive) String() string { return strconv.Itoa(int(*p)) }
func (p *positive) Type() string   { return "int" }

func (p *positive) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return errors.New("it must be a whole number from 1 up")
	}
	*p = positive(n)
	return nil
}
