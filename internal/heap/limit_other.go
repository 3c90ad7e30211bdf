//go:build !linux

package heap

import "math"

// FitLimits does nothing, since only Linux holds a process to its limits on memory.
func FitLimits() {}

// Room is about how many more bytes the process may allocate.
func Room() int64 { return math.MaxInt64 }
