// Package trial runs a pass on functions and checks what comes out. It is the
// step that verify, fuzz and gate all repeat.
package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/internal/suggest"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/runline"
	"github.com/gcnsim/gcnsim/passes"
	"github.com/gcnsim/gcnsim/passes/builtin"
	"github.com/gcnsim/gcnsim/passes/llc"
)

// None is the name of the pass that changes nothing.
const None = "none"

// A Spec says what to test, as the command line does.
type Spec struct {
	Passes  []string `json:"passes"`
	Variant string   `json:"variant,omitempty"` // of a built-in pass
	Fault   string   `json:"fault,omitempty"`
	Flags   []string `json:"llc_flags,omitempty"`
}

// A Pipeline is a list of passes, all built in or all one llc's.
type Pipeline struct {
	Spec
	passes.Pass
	Compiler *llc.Compiler // nil for built-in passes
	// Baseline, if set, is a compiler whose failures are not held against Compiler.
	Baseline *llc.Compiler
}

// New resolves a spec into a pipeline for each variant that it leaves open.
// The compiler is nil for the built-in passes.
func New(spec Spec, compiler *llc.Compiler) ([]Pipeline, error) {
	if len(spec.Passes) == 0 {
		return nil, errors.New("no pass is named")
	}
	if compiler != nil {
		return newLLC(spec, compiler)
	}
	spec.Passes = slices.Clone(spec.Passes)
	var variants, faults []string
	for i, name := range spec.Passes {
		if name == None {
			continue
		}
		b, err := builtin.Lookup(name)
		if err != nil {
			return nil, fmt.Errorf("%w (for a pass of LLVM's, add --llc)", err)
		}
		spec.Passes[i], variants, faults = b.Name, append(variants, b.Variants...), append(faults, b.FaultNames()...)
	}
	switch {
	case spec.Fault != "" && !slices.Contains(faults, spec.Fault):
		return nil, unknownFault(spec.Fault, faults)
	case spec.Variant != "" && !slices.Contains(variants, spec.Variant):
		return nil, suggest.Unknown("variant", spec.Variant, variants)
	case spec.Variant != "" || len(variants) == 0:
		variants = []string{spec.Variant}
	}
	pipelines := make([]Pipeline, len(variants))
	for i, variant := range variants {
		spec.Variant = variant
		pipelines[i] = build(spec, nil)
	}
	return pipelines, nil
}

func unknownFault(name string, known []string) error {
	for _, b := range builtin.All() {
		if slices.Contains(b.FaultNames(), name) {
			return fmt.Errorf("the fault %q belongs to the pass %s", name, b.Name)
		}
	}
	return suggest.Unknown("fault", name, known)
}

func newLLC(spec Spec, compiler *llc.Compiler) ([]Pipeline, error) {
	if spec.Fault != "" || spec.Variant != "" {
		return nil, errors.New("faults and variants belong to the built-in passes, not to llc's")
	}
	spec.Passes = slices.Clone(spec.Passes)
	for i, name := range spec.Passes {
		spec.Passes[i] = LLVMName(name)
	}
	return []Pipeline{build(spec, compiler)}, nil
}

// LLVMName is what llc calls the pass that has this name here or there.
func LLVMName(name string) string {
	if b, err := builtin.Lookup(name); err == nil && b.LLVMName != "" {
		return b.LLVMName
	}
	return name
}

// FromRunLine is the pipeline of one of a test's RUN lines.
func FromRunLine(line runline.Line, compiler *llc.Compiler) (Pipeline, error) {
	pass, err := compiler.RunLinePass(line)
	return Pipeline{Passes: line.RunPasses, Flags: line.Flags, Pass: pass, Compiler: compiler}, err
}

// Stage is that of the code that p needs. Built-in passes refuse what is too
// early by themselves, so for them it is the first.
func (p Pipeline) Stage(ctx context.Context) prog.Stage {
	if p.Compiler == nil {
		return prog.SSA
	}
	return p.Compiler.StageOf(ctx, p.Passes[0], p.Flags...)
}

// Slice is the pipeline of the passes from one index up to another.
func (p Pipeline) Slice(from, to int) Pipeline {
	spec := p.Spec
	spec.Passes = spec.Passes[from:to]
	slice := build(spec, p.Compiler)
	slice.Baseline = p.Baseline
	return slice
}

func build(spec Spec, compiler *llc.Compiler) Pipeline {
	if compiler != nil {
		return Pipeline{Spec: spec, Pass: compiler.Pass(spec.Passes, spec.Flags...), Compiler: compiler}
	}
	var stages []passes.Rewrite
	var variant, fault string // those that one of these passes has
	for _, name := range spec.Passes {
		b, err := builtin.Lookup(name)
		if err != nil {
			continue // None
		}
		var ownVariant, ownFault string
		if slices.Contains(b.Variants, spec.Variant) {
			ownVariant, variant = spec.Variant, spec.Variant
		}
		if slices.Contains(b.FaultNames(), spec.Fault) {
			ownFault, fault = spec.Fault, spec.Fault
		}
		stages = append(stages, b.New(ownVariant, ownFault))
	}
	spec.Variant, spec.Fault = variant, fault
	return Pipeline{Spec: spec, Pass: passes.InProcess(strings.Join(spec.Passes, ","), chain(stages))}
}

// chain runs the stages in turn. It stops after one whose output is malformed,
// which leaves that output for the checker to judge.
func chain(stages []passes.Rewrite) passes.Rewrite {
	return func(f *prog.Function) error {
		var original *prog.Function
		if len(stages) > 1 {
			original = f.Clone()
		}
		for i, stage := range stages {
			if err := stage(f); err != nil || i == len(stages)-1 {
				return err
			}
			if _, malformed := equiv.NewProblem(original, f); malformed {
				break
			}
		}
		return nil
	}
}

// Args are the flags that select p on gcnsim's command line.
func (p Pipeline) Args() []string {
	var args []string
	add := func(flag, value string) {
		if value != "" {
			args = append(args, flag, value)
		}
	}
	if p.Compiler != nil {
		add("--llc", p.Compiler.Path)
	}
	add("--pass", strings.Join(p.Passes, ","))
	for _, flag := range p.Flags {
		if len(p.Passes) > 0 { // otherwise the RUN line is followed again, flags and all
			args = append(args, "--llc-flag="+flag)
		}
	}
	add("--variant", p.Variant)
	add("--fault", p.Fault)
	return args
}

// Label is the name of p. A pipeline with no Pass cannot be run again, and
// names what made two functions that were given, if that is known.
func (p Pipeline) Label() string {
	if p.Pass == nil {
		return strings.Join(p.Passes, ",")
	}
	return p.Name()
}

// LLCArgs are the flags that make llc do what p does.
func (p Pipeline) LLCArgs() []string {
	if len(p.Passes) == 0 {
		// A RUN line that gives a stretch of the pipeline is named by its flags.
		return append(strings.Fields(p.Name()), p.Flags...)
	}
	var names []string
	for _, name := range p.Passes {
		names = append(names, LLVMName(name))
	}
	return append([]string{"-run-pass=" + strings.Join(names, ",")}, p.Flags...)
}
