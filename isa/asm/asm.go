// Package asm reads AMDGPU assembly: what llc and llvm-objdump print, and what
// people write. Instructions get the opcodes and operand layouts that they have
// in MIR. One that is not modelled is kept, under an isa.Unmodelled opcode.
//
// Macros and conditionals are expanded by llvm-mc, and a code object is
// disassembled by llvm-objdump. Nothing else needs LLVM.
package asm

import (
	"debug/elf"
	"fmt"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/runline"
)

// The limits, past which Read refuses a file.
const (
	MaxFileBytes  = 128 << 20
	MaxStatements = 1 << 20  // instructions, labels and symbols together
	MaxDataBytes  = 64 << 20 // of all data sections together
)

// Options say what a file does not, or override what it does.
type Options struct {
	// Target is the processor. If it is zero, that is what the file says, in a
	// directive or else its first RUN line, and otherwise isa.DefaultTarget.
	Target isa.Target
	Lanes  int // overrides the wave size
	// Command stands in for the file's first RUN line, if it is not nil.
	Command *runline.Line
}

// Read parses assembly or a code object. Its errors are of type *prog.Error.
func Read(file string, data []byte, opts Options) (*prog.Module, error) {
	return ReadString(file, string(data), opts)
}

// ReadString is Read without a copy of the data.
func ReadString(file, data string, opts Options) (m *prog.Module, err error) {
	defer catch(func(failure *prog.Error) { failure.File, err = file, failure })
	if len(data) > MaxFileBytes {
		fail(fileStart, "the file is larger than the limit of %d MiB", MaxFileBytes>>20)
	}
	text := strings.TrimPrefix(data, "\ufeff")
	if IsCodeObject(data) {
		text = disassemble([]byte(data))
		file += " (disassembled)"
	}
	l := scanListing(text)
	target := l.chooseTarget(text, opts)
	if l.needsExpansion.Line != 0 {
		checkRepetitions(text)
		text = expand(file, text, target, l.needsExpansion)
		file += " (expanded)"
		l = scanListing(text)
	}
	return l.module(file, target, opts.Lanes), nil
}

// IsCodeObject reports whether data is a binary, which Read would disassemble.
func IsCodeObject(data string) bool { return strings.HasPrefix(data, elf.ELFMAG) }

var fileStart = prog.Pos{Line: 1, Column: 1}

// catch, when deferred, hands on what fail threw.
func catch(handle func(*prog.Error)) {
	switch failure := recover().(type) {
	case nil:
	case *prog.Error:
		handle(failure)
	default:
		panic(failure)
	}
}

// fail ends the reading.
func fail(pos prog.Pos, format string, args ...any) {
	panic(&prog.Error{Pos: pos, Cause: fmt.Sprintf(format, args...)})
}

func (l *listing) chooseTarget(text string, opts Options) isa.Target {
	if opts.Target.Arch != 0 {
		return opts.Target
	}
	if l.processor != "" {
		target, err := isa.LookupTarget(l.processor)
		if err != nil {
			fail(l.processorPos, "%v", err)
		}
		return target
	}
	command := opts.Command
	if command == nil {
		commands := runline.Parse(text)
		if len(commands) == 0 {
			return isa.DefaultTarget
		}
		command = &commands[0]
	}
	target, err := command.Target()
	if err != nil {
		fail(prog.Pos{Line: int32(max(command.Number, 1)), Column: 1}, "%v", err)
	}
	return target
}
