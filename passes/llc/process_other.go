//go:build !unix

package llc

import (
	"context"
	"os/exec"
)

// supervise leaves cmd to be killed when its context ends.
func supervise(context.Context, *exec.Cmd) (cleanUp func()) { return func() {} }
