package bisect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/asm"
	"github.com/gcnsim/gcnsim/isa/llvmir"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/runline"
	"github.com/gcnsim/gcnsim/isa/source"
	"github.com/gcnsim/gcnsim/passes"
	"github.com/gcnsim/gcnsim/passes/llc"
)

// A compilation is all that llc made of one file.
type compilation struct {
	compiler  *llc.Compiler
	file      string
	ir        *llvmir.Module // less the functions that llc failed on
	command   runline.Line
	args      []string
	testFlags []string // those of the args that come from a RUN line
	notes     []string

	failures []*llc.Failure
	dumps    map[string][]mir.Dump
	models   []*prog.Function // the functions as instruction selection left them
	module   *prog.Module     // the finished functions, which are what calls reach
	assembly *prog.Module
	unread   error // why there is no assembly

	references
}

var cpuAttribute = regexp.MustCompile(`"target-cpu"="[^"]*"`)

// configure settles llc's arguments: from the flags, or else the file's
// attributes, or else its first RUN line for a GCN target.
func (b *Bisect) configure(file source.File) (*compilation, error) {
	text, given := strings.TrimPrefix(file.Text, "\ufeff"), runline.Of(b.Flags)
	if given.RunPasses != nil || given.Pipeline+given.StartBefore+given.StartAfter+given.StopBefore+given.StopAfter != "" {
		return nil, errors.New("bisect checks a whole compilation, so llc's flags cannot choose passes")
	}
	c := &compilation{compiler: b.Compiler, file: file.Name, ir: llvmir.Scan(text)}
	var test runline.Line
	lines := runline.Parse(text)
	if i := slices.IndexFunc(lines, func(l runline.Line) bool { return !l.ExpectsFail && !strings.HasPrefix(l.Triple, "r600") }); i >= 0 {
		test = lines[i]
	}
	cpu := cmp.Or(given.CPU, b.CPU)
	if cpu != "" {
		c.ir = llvmir.Scan(cpuAttribute.ReplaceAllLiteralString(text, `"target-cpu"="`+cpu+`"`)) // which would override -mcpu
		test = runline.Line{Triple: test.Triple}
	} else if test.Number != 0 {
		cpu = test.Processor()
	}
	c.command = runline.Line{
		Triple: cmp.Or(given.Triple, test.Triple, c.ir.Triple, "amdgcn"), CPU: cmp.Or(cpu, isa.DefaultTarget.Name), Features: cmp.Or(given.Features, test.Features),
	}
	if given.Triple == "" && strings.HasPrefix(c.ir.Triple, "amdgcn") && !strings.Contains(c.command.Triple, "-") {
		c.command.Triple = c.ir.Triple // -march keeps the module's runtime
	}
	if !strings.HasPrefix(c.command.Triple, "amdgcn") {
		return nil, fmt.Errorf("%s is for %s, not for amdgcn", file.Name, c.command.Triple)
	}
	if b.Lanes != 0 {
		c.command.Features = strings.TrimPrefix(fmt.Sprintf("%s,-wavefrontsize%d,+wavefrontsize%d", c.command.Features, 96-b.Lanes, b.Lanes), ",")
	}
	c.args = []string{"-mtriple=" + c.command.Triple, "-mcpu=" + c.command.CPU, "-mattr=" + c.command.Features}
	if len(b.Flags) == 0 {
		c.args, c.testFlags = append(c.args, test.Flags...), test.Flags
	}
	c.args = append(c.args, withoutFlags(b.Flags, "mtriple", "march", "mcpu", "mattr", "o", "filetype")...)
	return c, nil
}

// withoutFlags drops the flags with those names, each of which has a value.
func withoutFlags(args []string, names ...string) (kept []string) {
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		if !slices.Contains(names, name) {
			kept = append(kept, args[i])
		} else if !hasValue {
			i++
		}
	}
	return kept
}

// maxFailures is how many functions llc may fail on before the file is given up.
const maxFailures = 16

// compile runs llc, and again without each function that it fails on.
func (c *compilation) compile(ctx context.Context) error {
	for {
		out, failure, err := c.dump(ctx)
		if err != nil {
			return err
		}
		if failure == nil {
			c.dumps = mir.SplitDumps(out.Stderr)
			return c.read(ctx, out.Stdout)
		}
		isRepeat := slices.ContainsFunc(c.failures, func(f *llc.Failure) bool { return f.Function == failure.Function })
		if !isRepeat {
			c.failures = append(c.failures, failure)
		}
		if isRepeat || failure.Function == "" || failure.Hung || len(c.failures) == maxFailures {
			return nil
		}
		c.ir = llvmir.Scan(c.ir.Rewrite(func(f *llvmir.Function) string {
			if f.Name == failure.Function {
				return f.Uncompiled()
			}
			return f.Text()
		}))
	}
}

// dump runs llc once, or more often if a failure may not be the file's doing.
func (c *compilation) dump(ctx context.Context) (llc.Output, *llc.Failure, error) {
	out, failure, err := c.compiler.Compile(ctx, c.file, c.ir, slices.Concat(c.args, c.compiler.DumpFlags())...)
	for _, flag := range c.testFlags {
		if i := slices.Index(c.args, flag); i >= 0 && strings.Contains(out.Stderr, "Unknown command line argument '"+flag+"'") {
			c.args, c.notes = slices.Delete(c.args, i, i+1), append(c.notes, c.file+": left out the RUN line's "+flag+", which this llc does not know")
			return c.dump(ctx)
		}
	}
	if err == nil && failure != nil && failure.Outcome == passes.Crashed {
		var plain *llc.Failure
		if _, plain, err = c.compiler.Compile(ctx, c.file, c.ir, c.args...); plain == nil {
			failure.Outcome, failure.Reason = passes.Refused, "only while it prints the stages, "+failure.Reason
		}
	}
	return out, failure, err
}

func (c *compilation) read(ctx context.Context, listing []byte) error {
	selected, _, err := c.selectInstructions(ctx, c.args)
	if err != nil {
		return err
	}
	c.models = slices.DeleteFunc(selected.Functions, func(f *prog.Function) bool { return c.dumps[f.Name] == nil })
	if len(c.models) == 0 {
		if len(c.failures) > 0 {
			return nil
		}
		return &prog.Error{File: c.file, Pos: prog.Pos{Line: 1, Column: 1}, Cause: "the file holds no function that llc compiles"}
	}
	c.module = &prog.Module{File: c.file}
	if target := c.models[0].Target; target.Arch != 0 {
		if c.assembly, c.unread = asm.Read("the assembly", listing, asm.Options{Target: target, Lanes: target.Lanes}); c.unread == nil {
			for _, g := range c.assembly.Globals {
				c.module.Globals = append(c.module.Globals, prog.Global{Name: strings.TrimPrefix(g.Name, privatePrefix), Data: g.Data})
			}
		}
	} else {
		c.unread = errors.New("processor " + target.Name)
	}
	for _, model := range c.models {
		if model.Module = c.module; model.ABI.Convention != prog.Callable {
			continue
		}
		dumps := c.dumps[model.Name]
		if finished, err := mir.NewDumpReader(model, c.compiler.Dialect(), dumps).Read(len(dumps) - 1); err == nil {
			c.module.Functions = append(c.module.Functions, finished)
		}
	}
	return nil
}

// selectInstructions compiles no further than to MIR, which has what dumps
// leave out. It also gives what llc said meanwhile.
func (c *compilation) selectInstructions(ctx context.Context, args []string) (*prog.Module, string, error) {
	out, failure, err := c.compiler.Compile(ctx, c.file, c.ir, slices.Concat(args, []string{"-stop-after=finalize-isel"})...)
	switch {
	case err != nil:
		return nil, "", err
	case failure != nil:
		return nil, "", fmt.Errorf("%s: %s", c.file, failure.Reason)
	}
	m, err := mir.Read("the MIR of "+c.file, out.Stdout, mir.Options{LLVM: c.compiler.Dialect(), Command: &c.command})
	return m, out.Stderr, err
}

// assemblyPass names the last stage, for which llc has no name.
const assemblyPass = "asm-printer"

// stages reads a function after each pass that changed it, and then as assembly.
func (c *compilation) stages(model *prog.Function) []stage {
	dumps := c.dumps[model.Name]
	if model.Name == "" {
		err := errors.New("a function with no name, whose stages cannot be told from another's")
		return []stage{{pass: dumps[0].Pass, err: err}, {pass: assemblyPass, err: err}}
	}
	reader, stages := mir.NewDumpReader(model, c.compiler.Dialect(), dumps), make([]stage, len(dumps), len(dumps)+1)
	for i, d := range dumps {
		stages[i].pass = d.Pass
		stages[i].Function, stages[i].err = reader.Read(i)
	}
	last := stages[len(stages)-1]
	printed := stage{pass: assemblyPass, err: cmp.Or(c.unread, last.err)}
	if printed.err == nil {
		printed.Function, printed.err = c.printed(last.Function)
	}
	return append(stages, printed)
}

// privatePrefix starts the assembly's name for what has private linkage.
const privatePrefix = ".L"

// printed finds the assembly of a finished function.
func (c *compilation) printed(last *prog.Function) (*prog.Function, error) {
	f := cmp.Or(c.assembly.ByName()[last.Name], c.assembly.ByName()[privatePrefix+last.Name])
	if f == nil {
		return nil, errors.New("the assembly has no function of this name")
	}
	// Only a kernel for HSA says there how it is entered.
	f = f.Clone()
	f.ABI, f.Mode, f.Module = last.ABI, last.Mode, c.module
	named := map[string]bool{}
	for i := range f.Symbols {
		f.Symbols[i].Global = strings.TrimPrefix(f.Symbols[i].Global, privatePrefix)
		named[f.Symbols[i].Global] = true
	}
	for _, s := range last.Symbols {
		if s.Global != "" && s.Reloc != "" && !named[s.Global] {
			return nil, fmt.Errorf("the assembly does not call @%s by that name", s.Global)
		}
	}
	for _, in := range f.Instrs {
		in.Pos = prog.Pos{} // of a text that the user never sees
	}
	return f, nil
}
