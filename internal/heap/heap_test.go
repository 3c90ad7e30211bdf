package heap

import (
	"runtime"
	"runtime/metrics"
	"testing"
)

func TestTheGoalStaysLevelUntilHalfIsLive(t *testing.T) {
	t.Setenv("GOGC", "")
	for liveMiB, wantMiB := range map[int]uint64{1: 72, 10: 72, 30: 72, 60: 120} {
		live := make([]byte, liveMiB<<20)
		runtime.GC()
		GrowTo(72 << 20)
		goal := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}}
		metrics.Read(goal)
		if got := goal[0].Value.Uint64() >> 20; got < wantMiB-2 || got > wantMiB+8 {
			t.Errorf("with %d MiB live, the next collection is at %d MiB, want %d", liveMiB, got, wantMiB)
		}
		runtime.KeepAlive(live)
	}
}
