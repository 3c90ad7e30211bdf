package llc

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gcnsim/gcnsim/isa/llvmir"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

// printsChanges is the version from which -print-changed covers machine passes.
const printsChanges = 16

// DumpFlags make llc print each machine function after each pass. Unlike
// -print-after-all, -print-changed buffers its text, and is twenty times as fast.
func (c *Compiler) DumpFlags() []string {
	if c.Version >= printsChanges {
		return []string{"-print-changed=quiet"}
	}
	return []string{"-print-after-all", "-print-slotindexes=false"}
}

// A Failure is why llc did not compile a module that it had read.
type Failure struct {
	passes.Result
	Function string // empty if llc does not say
	Title    string // of the pass that was running, if llc says
}

var (
	irError = regexp.MustCompile(`<stdin>:(\d+):(\d+): error: (.*)`)
	crash   = regexp.MustCompile(`Stack dump:|LLVM ERROR|Bad machine code`)
)

const timePerIRByte = time.Millisecond

// Compile runs llc on a module of IR. It is an error if llc rejects the module
// as a whole, or the flags; file is the name to give the module then.
func (c *Compiler) Compile(ctx context.Context, file string, ir *llvmir.Module, args ...string) (Output, *Failure, error) {
	timeout := c.Timeout + time.Duration(len(ir.Text))*timePerIRByte
	out, err := c.Exec(ctx, []byte(ir.Text), timeout, append(args[:len(args):len(args)], "-o", "-")...)
	if reason := c.lacksProcessor(out, args); reason != "" {
		return out, nil, fmt.Errorf("%s: %s", file, reason)
	}
	if err != nil || out.Failure == "" {
		return out, nil, err
	}
	if out.Overflowed {
		return out, nil, fmt.Errorf("%s: llc prints more than the limit of %d MiB; llvm-extract can split the file", file, mir.MaxFileBytes>>20)
	}
	if match := irError.FindStringSubmatch(out.Stderr); match != nil {
		line, _ := strconv.Atoi(match[1])
		column, _ := strconv.Atoi(match[2])
		return out, nil, &prog.Error{File: file, Pos: prog.Pos{Line: int32(line), Column: int32(column)}, Cause: match[3]}
	}
	names := make([]string, len(ir.Functions))
	for i, f := range ir.Functions {
		names[i] = f.Name
	}
	met := diagnose(out, nil, names, timeout)
	failure := &Failure{Outcome: met.outcome, Reason: met.reason, Hung: met.timedOut}
	if met.culprit >= 0 {
		failure.Function = names[met.culprit]
	} else if err := c.checkCompiles(ctx); err != nil {
		return out, nil, err
	}
	if match := runningPass.FindStringSubmatch(out.Stderr); match != nil {
		failure.Title = match[1]
	}
	switch {
	case out.TimedOut || strings.HasPrefix(out.Failure, "signal") || crash.MatchString(out.Stderr):
	case met.culprit >= 0:
		failure.Outcome = passes.Refused
	case strings.Contains(out.Stderr, "cannot be verified"):
		cause, _, _ := strings.Cut(out.Stderr, "\n")
		return out, nil, fmt.Errorf("%s: LLVM's verifier rejects the IR: %.300s", file, cause)
	default:
		return out, nil, fmt.Errorf("%s: %s", file, met.reason)
	}
	return out, failure, nil
}

// PassName is how llc's options spell the pass that its crash reports give a
// title. Failing that, it is the title.
func (c *Compiler) PassName(ctx context.Context, title string, args ...string) string {
	// A loop, so that the passes for those run too.
	const probe = "define void @probe() {\n br label %again\nagain:\n br label %again\n}\n"
	out, _ := c.Exec(ctx, []byte(probe), c.Timeout, append([]string{"-print-after-all", "-o", "-"}, args...)...)
	_, rest, found := strings.Cut(out.Stderr, "IR Dump After "+title+" (")
	if name, _, _ := strings.Cut(rest, ")"); found && name != "" {
		return name
	}
	return title
}

// Tool runs another of LLVM's programs that is installed beside c, such as opt,
// on some IR, and gives what it prints.
func (c *Compiler) Tool(ctx context.Context, tool, ir string, args ...string) (string, error) {
	dir, name := filepath.Split(c.Path)
	if !strings.Contains(name, "llc") {
		return "", fmt.Errorf("there is no %s to go with %s", tool, c.Path)
	}
	path := dir + strings.Replace(name, "llc", tool, 1)
	out, err := c.execProgram(ctx, path, []byte(ir), c.Timeout+time.Duration(len(ir))*timePerIRByte, args)
	if err == nil && out.Failure != "" {
		err = fmt.Errorf("%s failed (%s): %.300s", path, out.Failure, out.Stderr)
	}
	return string(out.Stdout), err
}

// checkCompiles fails for a compiler that is broken whatever it is given.
func (c *Compiler) checkCompiles(ctx context.Context) error {
	out, err := c.Exec(ctx, nil, c.Timeout, "-mtriple=amdgcn", "-o", "-")
	if err != nil || out.Failure == "" {
		return err
	}
	return fmt.Errorf("%s cannot compile even an empty module: %s", c.Path, diagnose(out, nil, nil, c.Timeout).reason)
}
