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
	room := Room()
	if room == unlimited {
		return
	}
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), room/4*3))
	// Each thread has a checker and, with the C library linked in, a stack of 8 MiB.
	const roomPerThread = 48 << 20
	if threads := max(room/roomPerThread, 1); threads < int64(runtime.GOMAXPROCS(0)) {
		runtime.GOMAXPROCS(int(threads))
	}
}

// Room is about how many more bytes the process may allocate.
func Room() int64 {
	// Go reserves some 700 MiB of addresses at the start.
	var addresses, resident, shared, code, libraries, data int64
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &addresses, &resident, &shared, &code, &libraries, &data) // without /proc, all stay 0
	room := int64(unlimited)
	for resource, pages := range map[int]int64{syscall.RLIMIT_AS: addresses, syscall.RLIMIT_DATA: data} {
		if most := limit(resource); most != unlimited {
			room = min(room, max(most-pages*int64(os.Getpagesize()), 0))
		}
	}
	return room
}

const unlimited = math.MaxInt64

func limit(resource int) int64 {
	var l syscall.Rlimit
	if syscall.Getrlimit(resource, &l) != nil {
		return unlimited
	}
	return int64(min(l.Cur, unlimited))
}
