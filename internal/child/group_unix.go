//go:build unix

package child

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives cmd a process group, so that a signal reaches all that it starts.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
}

func kill(leader *os.Process) error  { return syscall.Kill(-leader.Pid, syscall.SIGKILL) }
func abort(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGABRT) }
