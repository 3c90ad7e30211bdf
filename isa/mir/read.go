// Package mir reads and prints LLVM's machine IR.
//
// It reads what LLVM 8 to 22 print and what people write in tests, and converts
// every dialect to the operand layouts of package isa, which are LLVM 22's. It
// prints for LLVM 14 to 22. An instruction that is not modelled is kept as it
// was, under an isa.Unmodelled opcode.
package mir

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gcnsim/gcnsim/internal/suggest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/llvmir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/runline"
)

// The limits, past which Read refuses a file.
const (
	MaxFileBytes = 128 << 20
	MaxLines     = 1 << 22
	MaxBlocks    = 1 << 17 // in one function
	MaxOperands  = 1 << 15 // of one instruction
	// MaxSectionBytes bounds each part of a header that goes to the YAML library.
	MaxSectionBytes = 4 << 20
)

// Options say what a file does not, or override what it does.
type Options struct {
	// Target is the processor. If it is zero, that is what the file says, in an
	// attribute or else its first RUN line, and otherwise isa.DefaultTarget.
	Target isa.Target
	Lanes  int // overrides the wave size
	LLVM   int // the dialect, where the file does not show it; 0 for Newest
	// Command is the RUN line to go by, instead of the file's first.
	Command *runline.Line
}

// An Origin is what the functions of one file share. Functions can be printed
// as one module if their origins are equal.
type Origin struct {
	IR     *llvmir.Module // nil if the file embeds none
	Triple string
}

const defaultTriple = "amdgcn"

// OriginOf is the origin of f. Generated functions all have the same one.
func OriginOf(f *prog.Function) Origin {
	if h, ok := f.Header.(*header); ok {
		return h.origin
	}
	return Origin{Triple: defaultTriple}
}

// Inherit makes after, which was read from what llc made of before, stand alone
// again: it gets the name of before, and sheds the IR that Print made up.
func Inherit(after, before *prog.Function) {
	after.Name, after.Module, after.Compiled = before.Name, before.Module, before.Compiled
	h, old := *headerOf(after), headerOf(before)
	h.features = old.features
	if old.origin.IR == nil {
		h.origin, h.definition = OriginOf(before), nil
		abi := *after.ABI
		abi.Params, abi.MinWorkGroup, abi.MaxWorkGroup = before.ABI.Params, before.ABI.MinWorkGroup, before.ABI.MaxWorkGroup
		abi.RequiredWorkGroup, after.ABI = before.ABI.RequiredWorkGroup, &abi
	}
	after.Header = &h
}

// A reader holds what lasts from one function of a file to the next.
type reader struct {
	file string
	text string
	opts Options

	origin  Origin
	command *runline.Line // the first, if there is any
	shown   int           // the dialect that the file shows

	keys       map[string]bool // that checkKey has let pass
	targets    map[string]isa.Target
	infos      map[string]*functionInfo // by text, since most functions have the same
	classes    map[string]*isa.Class
	regs       map[string]isa.Reg
	unmodelled map[unmodelledKey]*isa.Opcode

	operands []prog.Operand // of the instruction being read
	instrs   []prog.Instr   // of the function being read
	slab     []prog.Operand

	placed     int // how far position has counted
	linesSoFar int32
}

func newReader(file, text string, opts Options) *reader {
	return &reader{
		file: file, text: text, opts: opts, origin: Origin{Triple: defaultTriple},
		targets: map[string]isa.Target{}, infos: map[string]*functionInfo{}, classes: map[string]*isa.Class{},
		keys: map[string]bool{}, regs: map[string]isa.Reg{}, unmodelled: map[unmodelledKey]*isa.Opcode{},
	}
}

// Read parses a MIR file. Its errors are of type *prog.Error.
func Read(file string, data []byte, opts Options) (*prog.Module, error) {
	return ReadString(file, string(data), opts)
}

// ReadString is Read without a copy of the text.
func ReadString(file, text string, opts Options) (m *prog.Module, err error) {
	defer catch(&err)
	switch start := newReader(file, "", opts); {
	case len(text) > MaxFileBytes:
		start.failAt(0, "the file is larger than the limit of %d MiB", MaxFileBytes>>20)
	case strings.Count(text, "\n") > MaxLines:
		start.failAt(0, "the file has more than the limit of %d lines", MaxLines)
	}
	r := newReader(file, normalise(text), opts)
	ir, documents := r.split()
	m = &prog.Module{File: file, IR: ir, Functions: make([]*prog.Function, len(documents))}
	if ir != "" {
		r.origin.IR = llvmir.Scan(ir)
		m.Globals = r.origin.IR.Globals()
		r.origin.Triple = cmp.Or(r.origin.IR.Triple, defaultTriple)
	}
	if commands := runline.Parse(r.text); len(commands) > 0 {
		r.command = &commands[0]
	}
	if r.command = cmp.Or(opts.Command, r.command); r.command != nil {
		r.origin.Triple = cmp.Or(r.command.Triple, r.origin.Triple)
	}
	if len(documents) > 0 {
		r.shown = shownDialect(documents[0], opts.LLVM)
	}
	m.LLVM = r.shown
	for i, d := range documents {
		m.Functions[i] = r.function(d)
		m.Functions[i].Module = m
	}
	return m, nil
}

// ReadBody parses blocks alone, as Body prints them. The first block's label may
// be left out. The function is like a generated one, with no Header.
func ReadBody(name, text string, t isa.Target) (f *prog.Function, err error) {
	defer catch(&err)
	r := newReader(name, normalise(text), Options{})
	f = prog.NewFunction(name, t)
	p := newParser(r, f, &header{}, len(r.text))
	p.anyStack = true
	p.body(0, len(r.text))
	return f, nil
}

func normalise(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}

// failAt abandons the file. The scanner is many calls deep when it meets a
// fault, so the error travels as a panic that catch stops.
func (r *reader) failAt(offset int, format string, args ...any) {
	panic(&prog.Error{File: r.file, Pos: r.position(offset), Cause: fmt.Sprintf(format, args...)})
}

func catch(err *error) {
	switch fault := recover().(type) {
	case nil:
	case *prog.Error:
		*err = fault
	default:
		panic(fault)
	}
}

// position is cheap for an offset near the last one.
func (r *reader) position(offset int) prog.Pos {
	if offset >= r.placed {
		r.linesSoFar += int32(strings.Count(r.text[r.placed:offset], "\n"))
	} else {
		r.linesSoFar -= int32(strings.Count(r.text[offset:r.placed], "\n"))
	}
	r.placed = offset
	return prog.Pos{Line: r.linesSoFar + 1, Column: int32(offset - strings.LastIndexByte(r.text[:offset], '\n'))}
}

// chooseTarget sets the target of f, and records the features that go with it.
func (r *reader) chooseTarget(f *prog.Function, h *header, at int) {
	h.features = h.definition.Attribute("target-features")
	if f.Target = r.opts.Target; f.Target.Name == "" {
		processor := h.definition.Attribute("target-cpu")
		if r.command != nil {
			processor = cmp.Or(processor, r.command.Processor())
			if !strings.HasSuffix(h.features, r.command.Features) {
				h.features = strings.Trim(r.command.Features+","+h.features, ",")
			}
		}
		f.Target = r.target(cmp.Or(processor, isa.DefaultTarget.Name))
	}
	f.Target = runline.WithFeatures(f.Target, h.features)
	if f.Target.Arch == 0 {
		f.Unsupported = fmt.Sprintf("processor %s (the nearest that is known is %s)", f.Target.Name, suggest.Nearest(f.Target.Name, isa.TargetNames()))
	} else if r.opts.Lanes != 0 {
		var err error
		if f.Target, err = f.Target.WithLanes(r.opts.Lanes); err != nil {
			r.failAt(at, "%v", err)
		}
	}
}

// target gives a processor that is not known no family.
func (r *reader) target(name string) isa.Target {
	t, ok := r.targets[name]
	if !ok {
		var err error
		if t, err = isa.LookupTarget(name); err != nil {
			t = isa.Target{Name: name, Lanes: isa.MaxLanes}
		}
		r.targets[name] = t
	}
	return t
}
