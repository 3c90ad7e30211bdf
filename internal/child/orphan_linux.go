package child

import "syscall"

// dieWithParent covers the ends that we cannot tidy up after, such as SIGKILL.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
