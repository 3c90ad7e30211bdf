// Package child runs other programs within limits, and keeps them from outliving us.
package child

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/gcnsim/gcnsim/internal/capped"
)

// KillWithOffspring makes the end of cmd's context kill whatever cmd has
// started too, as it will have if it is a wrapper script.
func KillWithOffspring(cmd *exec.Cmd) {
	isolate(cmd)
	cmd.Cancel = func() error { return kill(cmd.Process) }
}

// A Tool is one run of a program of LLVM's.
type Tool struct {
	Path      string
	Args      []string
	Stdin     []byte
	Timeout   time.Duration
	MaxOutput int // in bytes, of each stream
}

// An Output is how a run ended.
type Output struct {
	Stdout     []byte
	Stderr     string
	Failure    string // the exit status or signal; empty for success
	TimedOut   bool
	Overflowed bool // it printed too much, and was cut off
}

// Run returns an error only if the program cannot be started or ctx ends.
func (t Tool) Run(ctx context.Context) (Output, error) {
	const timeToDie = 2 * time.Second
	limited, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	stdout, stderr := capped.Buffer{Limit: t.MaxOutput}, capped.Buffer{Limit: t.MaxOutput}
	cmd := exec.CommandContext(limited, t.Path, t.Args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(t.Stdin), &stdout, &stderr, timeToDie
	cmd.Env = append(os.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1") // which takes seconds
	isolate(cmd)
	cmd.Cancel = func() error {
		if ctx.Err() != nil {
			return kill(cmd.Process)
		}
		return abort(cmd.Process) // llc then says which function it was working on
	}
	if err := cmd.Start(); err != nil {
		return Output{}, cmp.Or(ctx.Err(), fmt.Errorf("cannot run %s: %w", t.Path, err))
	}
	err := cmd.Wait()
	_ = kill(cmd.Process) // usually nothing is left
	out := Output{Stdout: stdout.Bytes(), Stderr: strings.ToValidUTF8(string(stderr.Bytes()), "?"), Overflowed: stdout.IsFull() || stderr.IsFull()}
	switch {
	case out.Overflowed:
		out.Failure = fmt.Sprintf("it prints more than the limit of %d MiB", t.MaxOutput>>20)
	case err != nil:
		out.Failure, out.TimedOut = err.Error(), limited.Err() != nil
	}
	return out, ctx.Err()
}
