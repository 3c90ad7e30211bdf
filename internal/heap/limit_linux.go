package heap

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"syscall"

	_ "github.com/gcnsim/gcnsim/internal/heap/onearena" // or the C library takes the room
)

// FitLimits adapts the process to "ulimit -v" and "ulimit -d", of which Go's
// runtime knows nothing.
func FitLimits() {
	room := limit(syscall.RLIMIT_DATA)
	if addresses := limit(syscall.RLIMIT_AS); addresses != unlimited {
		room = min(room, addresses-addressesInUse())
		// With the C library linked in, each thread reserves a stack of 8 MiB.
		const roomPerThread = 64 << 20
		runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), int(max(room/roomPerThread, 1))))
	}
	if room != unlimited {
		debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), max(room, 0)/3*2))
	}
}

const unlimited = math.MaxInt64

func limit(resource int) int64 {
	var l syscall.Rlimit
	if syscall.Getrlimit(resource, &l) != nil {
		return unlimited
	}
	return int64(min(l.Cur, unlimited))
}

// addressesInUse is some 700 MiB from the start, nearly all of it only reserved.
func addressesInUse() int64 {
	var pages int64
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &pages) // without /proc, nothing is known to be in use
	return pages * int64(os.Getpagesize())
}
