// Package llc makes the machine passes of an LLVM compiler into passes.Pass. It
// hands llc whole batches through pipes, and narrows a failure to the function
// that causes it.
package llc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/gcnsim/gcnsim/internal/child"
	"github.com/gcnsim/gcnsim/isa/mir"
)

// DefaultTimeout is what Open sets Compiler.Timeout to.
const DefaultTimeout = 10 * time.Second

const installHint = "install LLVM with its AMDGPU target (on Debian, the package llvm-22, whose llc is llc-22)"

// A Compiler is an llc binary. It is safe for concurrent use.
type Compiler struct {
	Path    string
	Version int // LLVM's major version
	// Timeout is the limit on one run of llc. A large input gets longer.
	Timeout time.Duration

	hash func() (string, error)
	runs atomic.Int64
}

var versionLine = regexp.MustCompile(`LLVM version (\d+)`)

// Open finds llc, by path or on PATH, and checks that it can be used.
func Open(ctx context.Context, path string) (*Compiler, error) {
	found, err := exec.LookPath(path)
	if err != nil {
		return nil, fmt.Errorf("cannot run %s: %w; %s", path, errors.Unwrap(err), installHint)
	}
	c := &Compiler{Path: found, Timeout: DefaultTimeout, hash: sync.OnceValues(func() (string, error) { return hashFile(found) })}
	out, err := c.Exec(ctx, nil, c.Timeout, "--version")
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, installHint)
	}
	match := versionLine.FindSubmatch(out.Stdout)
	switch {
	case out.TimedOut:
		return nil, fmt.Errorf("%s --version hangs: no answer in %v; %s", path, c.Timeout, installHint)
	case match == nil:
		return nil, fmt.Errorf("%s is not llc: for --version it printed %.80q; %s", path, cmp.Or(string(out.Stdout), out.Stderr), installHint)
	}
	if c.Version, _ = strconv.Atoi(string(match[1])); c.Version < mir.Oldest {
		return nil, fmt.Errorf("%s is too old: it is LLVM %d, and %d or later is needed; %s", path, c.Version, mir.Oldest, installHint)
	}
	if !bytes.Contains(out.Stdout, []byte("amdgcn")) {
		return nil, fmt.Errorf("%s was built without the amdgcn target; %s", path, installHint)
	}
	return c, nil
}

// Dialect is the version of MIR to print for c.
func (c *Compiler) Dialect() int { return min(c.Version, mir.Newest) }

// Hash identifies the binary, though not the shared libraries that it loads.
func (c *Compiler) Hash() (string, error) { return c.hash() }

// Runs counts how often llc has been started.
func (c *Compiler) Runs() int { return int(c.runs.Load()) }

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	digest := xxhash.New()
	_, err = io.Copy(digest, file)
	return fmt.Sprintf("%016x", digest.Sum64()), errors.Join(err, file.Close())
}

// An Output is how one run of llc ended.
type Output = child.Output

// Exec runs llc once. It returns an error only if llc cannot be started or ctx
// ends. An llc that prints more than mir.MaxFileBytes to a stream is cut off.
func (c *Compiler) Exec(ctx context.Context, stdin []byte, timeout time.Duration, args ...string) (Output, error) {
	return c.execProgram(ctx, c.Path, stdin, timeout, args)
}

func (c *Compiler) execProgram(ctx context.Context, path string, stdin []byte, timeout time.Duration, args []string) (Output, error) {
	c.runs.Add(1)
	return child.Tool{Path: path, Args: args, Stdin: stdin, Timeout: timeout, MaxOutput: mir.MaxFileBytes}.Run(ctx)
}
