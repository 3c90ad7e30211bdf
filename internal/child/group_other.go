//go:build !unix

package child

import (
	"os"
	"os/exec"
)

// isolate has no process groups to use, so signals reach only cmd itself.
func isolate(*exec.Cmd) {}

func kill(p *os.Process) error  { return p.Kill() }
func abort(p *os.Process) error { return p.Kill() }
