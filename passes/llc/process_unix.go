//go:build unix

package llc

import (
	"context"
	"os/exec"
	"syscall"
)

// supervise gives cmd a process group, so that what a wrapper script starts ends
// with it. When time runs out llc is aborted rather than killed, since it then
// says which function it was working on.
func supervise(ctx context.Context, cmd *exec.Cmd) (cleanUp func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error {
		if ctx.Err() != nil {
			return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		}
		return syscall.Kill(-cmd.Process.Pid, syscall.SIGABRT)
	}
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // the group is usually gone already
}
