package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/equiv/gate"
	"github.com/gcnsim/gcnsim/equiv/prove/solver"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes/llc"
)

type gateCommand struct {
	targets targetFlags
	passes  passFlags
	checks  checkFlags
	output  outputFlags
	search  searchFlags

	config, junit, markdown string
}

func newGateCommand() *cobra.Command {
	var c gateCommand
	cmd := &cobra.Command{
		Use:   "gate --pass P",
		Short: "Decide whether a pass may be enabled",
		Long: `Decide whether a pass may be enabled. It may if nothing differs, and there is
enough evidence that a difference would have shown. Flags override --config.

Exit status: 1 for a finding that is neither accepted nor the baseline's too;
2 for bad usage; 3 for too little evidence; otherwise 0.`,
		Example: `  gcnsim gate --pass dpp-combine
  gcnsim gate --pass si-fold-operands --llc build/bin/llc --baseline-llc llc-22
  gcnsim gate --config gate.yaml --junit gate.xml --markdown gate.md`,
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	c.targets.register(cmd)
	c.passes.register(cmd)
	c.checks.register(cmd)
	c.checks.registerProofs(cmd)
	c.output.register(cmd)
	c.search.register(cmd, fmt.Sprintf("programs for each pass and target (default: %d; %d with --llc; %d with --prove)",
		gate.BuiltinPrograms, gate.LLCPrograms, gate.ProvedPrograms))
	cmd.Flags().StringVar(&c.config, "config", "", "a YAML file with passes, targets, thresholds and accepted findings")
	cmd.Flags().StringVar(&c.junit, "junit", "", "write the result to this file as JUnit XML")
	cmd.Flags().StringVar(&c.markdown, "markdown", "", "write a summary to this file as Markdown")
	return cmd
}

func (c *gateCommand) run(cmd *cobra.Command, _ []string) error {
	started := time.Now()
	g, err := c.plan(cmd)
	if err != nil {
		return err
	}
	bar := newProgress(0, "programs")
	g.Progress = bar.update
	result, err := g.Run(cmd.Context())
	if bar.close(); err != nil {
		return err
	}
	result.Version = version()
	err = errors.Join(c.output.save(result.Report), c.writeFiles(result))
	if c.output.json {
		err = cmp.Or(err, printJSON(cmd, result))
	} else {
		newPrinter(cmd.OutOrStdout()).gate(result, time.Since(started))
	}
	return cmp.Or(err, error(exitStatus(result.Status())))
}

func (c *gateCommand) readConfig() (*gate.Config, error) {
	if c.config == "" {
		return &gate.Config{Thresholds: gate.DefaultThresholds}, nil
	}
	data, err := os.ReadFile(c.config)
	if err != nil {
		return nil, err
	}
	return gate.ReadConfig(c.config, data)
}

func (c *gateCommand) plan(cmd *cobra.Command) (*gate.Gate, error) {
	config, err := c.readConfig()
	if err != nil {
		return nil, err
	}
	if err := c.checks.openSolverIf(cmd.Context(), config.Thresholds.MinProved > 0); err != nil {
		return nil, err
	}
	g := &gate.Gate{
		Options: c.checks.Options, Targets: config.Targets, Thresholds: config.Thresholds, Accepted: config.Accepted,
		NoCorpus: c.search.noCorpus, Shard: c.search.shard, Programs: cmp.Or(c.search.programs, config.Programs), Time: c.search.time,
	}
	if g.Solver == nil && g.Thresholds.MinProved > 0 {
		if g.Solver, err = solver.Open(cmd.Context(), solver.Default); err != nil {
			return nil, err
		}
	}
	if len(g.Targets) == 0 || c.targets.mcpu != "" || c.targets.wave != 0 {
		target, err := c.targets.target()
		if err != nil {
			return nil, err
		}
		g.Targets = []isa.Target{target}
	}
	compiler, baseline, err := c.search.compilers(cmd.Context(), &c.passes)
	if err != nil {
		return nil, err
	}
	return g, c.addSubjects(g, config.Passes, compiler, baseline)
}

func (c *gateCommand) addSubjects(g *gate.Gate, subjects []gate.Subject, compiler, baseline *llc.Compiler) error {
	if len(subjects) == 0 || len(c.passes.Passes) > 0 {
		subjects = []gate.Subject{{Passes: c.passes.Passes}}
	}
	for _, subject := range subjects {
		c.passes.Passes = subject.Passes
		pipelines, err := c.passes.pipelinesAgainst(compiler, baseline)
		if err != nil && subject.Pos.Line > 0 {
			err = &prog.Error{File: c.config, Pos: subject.Pos, Cause: err.Error()}
		}
		if err != nil {
			return err
		}
		g.Subjects = append(g.Subjects, pipelines)
	}
	return nil
}

func (c *gateCommand) writeFiles(result *gate.Result) (err error) {
	if c.junit != "" {
		var data []byte
		if data, err = result.JUnit(); err == nil {
			err = os.WriteFile(c.junit, data, 0o666)
		}
	}
	if c.markdown != "" {
		err = errors.Join(err, os.WriteFile(c.markdown, result.Markdown(), 0o666))
	}
	return err
}

func (p printer) outcome(o gate.Outcome, text string) string {
	switch o {
	case gate.Failed:
		return p.bad.Render(text)
	case gate.Unproven:
		return p.doubtful.Render(text)
	}
	return p.good.Render(text)
}

func (p printer) gate(r *gate.Result, took time.Duration) {
	for _, check := range r.Checks {
		for _, f := range check.Findings {
			p.diagnosis(f.Diagnosis())
		}
	}
	for _, check := range r.Checks {
		fmt.Fprintf(p, "%s: %s\n", printable(check.Title()), p.summary(check.Summary))
		for _, line := range check.Lines() {
			fmt.Fprintf(p, "  %s %-27s %s\n", p.outcome(line.Outcome, fmt.Sprintf("%-6s", line.Mark())), line.Name, printable(line.Detail))
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintln(p, "note:", printable(note))
	}
	for _, fact := range r.Facts() {
		fmt.Fprintf(p, "%s %s; ", fact.Name, printable(fact.Value))
	}
	fmt.Fprintf(p, "%v\ngate: %s\n", took.Round(time.Millisecond), p.outcome(r.Outcome, r.Outcome.String()))
}
