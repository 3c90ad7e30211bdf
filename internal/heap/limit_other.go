//go:build !linux

package heap

// FitLimits does nothing, since only Linux holds a process to its limits on memory.
func FitLimits() {}
