//go:build !unix

package child

import "os/exec"

// killAsGroup has no process groups to use, so only cmd itself is killed.
func killAsGroup(*exec.Cmd) {}
