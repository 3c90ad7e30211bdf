// Package child keeps the programs that we start from outliving us.
package child

import "os/exec"

// KillWithOffspring makes the end of cmd's context kill whatever cmd has
// started too, as it will have if it is a wrapper script.
func KillWithOffspring(cmd *exec.Cmd) { killAsGroup(cmd) }
