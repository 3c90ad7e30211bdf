// Package heap tunes the garbage collector for checking many small programs,
// and to the limits that the process runs under.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

// Sizes for GrowTo. A fuzzing session keeps several times what other runs do.
const (
	Usual   = 72 << 20
	Fuzzing = 136 << 20
)

var (
	floor    atomic.Uint64
	watching sync.Once
)

// GrowTo lets the heap reach that many bytes between collections, however little
// of it is live. They would otherwise come every few hundred programs. Memory
// then stays level until half of it is live. GOGC and a limit on memory both win.
func GrowTo(bytes uint64) {
	if os.Getenv("GOGC") != "" {
		return
	}
	floor.Store(bytes)
	pace()
	watching.Do(paceAfterCollections)
}

func pace() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	size, kept := floor.Load(), live[0].Value.Uint64()
	// Whatever is live, the runtime lets the heap reach this times the percentage.
	const leastGoal = 4 << 20
	percent := min(100*(size-min(kept, size))/max(kept, 1), 100*size/leastGoal)
	debug.SetGCPercent(int(max(percent, 100)))
}

// paceAfterCollections leaves garbage, whose clean-up says that one has ended.
func paceAfterCollections() {
	runtime.AddCleanup(new(*byte), func(struct{}) {
		pace()
		paceAfterCollections()
	}, struct{}{})
}
