package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/equiv/fuzz"
	"github.com/gcnsim/gcnsim/internal/heap"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/source"
	"github.com/gcnsim/gcnsim/passes/llc"
)

const folderStatusHelp = `Exit status: 1 if the folder holds a finding, of this run or an earlier one;
2 for bad usage, or if the folder is in use or cannot be written; 3 if nothing
has been checked; otherwise 0.`

type fuzzCommand struct {
	targets targetFlags
	passes  passFlags
	checks  checkFlags
	search  searchFlags

	dir     string
	strands int
	json    bool
}

func newFuzzCommand() *cobra.Command {
	var c fuzzCommand
	cmd := &cobra.Command{
		Use:   "fuzz --pass P --dir DIR [FILE|DIR ...]",
		Short: "Search at length for what a pass gets wrong",
		Long: `Generate and mutate programs, steered by what the pass does to them, and save
each cause of failure in DIR/findings. The files, if any, are mutated too.

It runs until --time, --programs or Ctrl-C. Running it again resumes.

` + folderStatusHelp,
		Example: `  gcnsim fuzz --pass si-fold-operands --llc llc-22 --dir fold --time 10m
  gcnsim fuzz --pass dpp-combine --dir part3 --shard 3/4 --programs 1000000 tests/`,
		RunE: c.run,
	}
	c.targets.register(cmd)
	c.passes.register(cmd)
	c.checks.register(cmd)
	c.checks.registerProofs(cmd)
	c.search.register(cmd, "stop when the search has tried this many, over all its runs and shards")
	cmd.Flags().StringVar(&c.dir, "dir", "", "the folder for the findings and the state of the search")
	cmd.Flags().Var((*positive)(&c.strands), "strands",
		fmt.Sprintf("independent parts of the search, which cores and shards divide (default: %d, or the number of shards if that is more)", fuzz.DefaultStrands))
	cmd.Flags().BoolVar(&c.json, "json", false, jsonHelp)
	return cmd
}

func (c *fuzzCommand) run(cmd *cobra.Command, paths []string) error {
	heap.GrowTo(heap.Fuzzing)
	if c.dir == "" {
		return errors.New("name a folder with --dir")
	}
	fuzzer, err := c.plan(cmd.Context(), paths)
	if err != nil {
		return err
	}
	folder, err := fuzz.Open(c.dir)
	if err != nil {
		return err
	}
	if cores, mine := min(fuzzer.NumJobs(), runtime.NumCPU()), fuzzer.NumStrands()/c.search.shard.Count(); mine < cores && c.strands == 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "note: to keep %d cores busy, add --strands %d\n", cores, cores*c.search.shard.Count())
	}
	display := newDisplay(cmd.ErrOrStderr(), folder.Overview())
	fuzzer.Found, fuzzer.Saved = display.found, display.update
	err = fuzzer.Run(cmd.Context(), folder)
	display.close()
	if err = errors.Join(err, folder.Close()); err != nil {
		return err
	}
	return finishFolder(cmd, folder.Overview(), c.json)
}

func (c *fuzzCommand) plan(ctx context.Context, paths []string) (*fuzz.Fuzzer, error) {
	f := &fuzz.Fuzzer{
		Options: c.checks.Options, Strands: c.strands,
		NoCorpus: c.search.noCorpus, Shard: c.search.shard, Programs: c.search.programs, Time: c.search.time,
	}
	compiler, baseline, err := c.search.compilers(ctx, &c.passes)
	if err != nil {
		return nil, err
	}
	if f.Pipelines, err = c.passes.pipelinesAgainst(compiler, baseline); err != nil {
		return nil, err
	}
	if f.Target, err = c.targets.target(); err != nil {
		return nil, err
	}
	f.Seeds, err = c.readSeeds(paths, compiler)
	return f, err
}

func (c *fuzzCommand) readSeeds(paths []string, compiler *llc.Compiler) (seeds []*prog.Function, err error) {
	reading, err := c.targets.reading(compiler)
	if err != nil {
		return nil, err
	}
	if paths, err = source.Expand(paths); err != nil {
		return nil, err
	}
	for _, path := range paths {
		module, err := source.Load(path, reading)
		if err != nil {
			return nil, err
		}
		seeds = append(seeds, module.Functions...)
	}
	return seeds, nil
}

// finishFolder prints what a folder holds, and gives its exit status.
func finishFolder(cmd *cobra.Command, o *fuzz.Overview, asJSON bool) error {
	if asJSON {
		return cmp.Or(printJSON(cmd, o), error(exitStatus(o.Status())))
	}
	p := newPrinter(cmd.OutOrStdout())
	for _, c := range o.Cases {
		fmt.Fprintf(p, "%s %s\n%13s%s\n", p.styled(c.Verdict, fmt.Sprintf("%-12v", c.Verdict)), printable(c.Finding.Cause), "", printable(c.Finding.Dir))
	}
	for _, note := range o.Notes {
		fmt.Fprintln(p, "note:", printable(note))
	}
	if o.Inherited > 0 {
		fmt.Fprintf(p, "note: %d programs fail with the baseline too\n", o.Inherited)
	}
	fmt.Fprintf(p, "%s\n%s\n", p.summary(o.Summary), describeFolder(o))
	return exitStatus(o.Status())
}
