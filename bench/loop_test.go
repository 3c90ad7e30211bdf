//go:build unix

package bench

import (
	"os"
	osexec "os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/asm"
	"github.com/gcnsim/gcnsim/sim"
)

const loopPath, instructionsPerTrip = "testdata/loop.s", 11

// loopResult is what the loop leaves in v5 of one lane, if v0 holds the lane's
// number and v1 and v2 start at zero.
func loopResult(lane uint32, trips int) uint32 {
	var v1, v2 uint32
	for range trips {
		v1 += lane
		v2 ^= v1
		v1 += v2 << 3
		v2 ^= v1 >> 5
	}
	return v1&v2 | lane
}

// loopContender runs the loop for a number of trips, and checks one lane of v5.
func loopContender(b *testing.B, name string, trips int, run func(trips, lane int) uint32) contender {
	const lane = 37
	want := loopResult(lane, trips)
	return contender{name, func() int {
		if got := run(trips, lane); got != want {
			b.Fatalf("%s gives %#x, not %#x", name, got, want)
		}
		return trips * instructionsPerTrip
	}}
}

// BenchmarkLoop compares the engines on a loop of integer instructions.
func BenchmarkLoop(b *testing.B) {
	options := asm.Options{Target: must(isa.LookupTarget("gfx803"))(b)}
	loop := must(asm.Read(loopPath, must(os.ReadFile(loopPath))(b), options))(b).Functions[0]
	_, object := build(b, "llvm-mc-22", "-triple=amdgcn", "-mcpu=gfx803", "-filetype=obj", loopPath)
	native, _ := build(b, "gcc", "-O2", "-march=native", "testdata/loop.c")
	p := newPeer(b, object, "")
	var ids exec.Vec
	var wideIDs []uint64
	for n := range ids {
		ids[n], wideIDs = uint32(n), append(wideIDs, uint64(n))
	}

	contenders := []contender{
		loopContender(b, "mgpusim", 10_000, func(trips, lane int) uint32 {
			w := newPeerWave()
			w.setVector(0, &ids)
			w.setScalar(4, uint32(trips))
			p.run(w)
			return w.VRegValue(lane, 5)
		}),
		loopContender(b, "c", 4_000_000, func(trips, lane int) uint32 {
			printed := strings.Fields(string(must(osexec.Command(native, strconv.Itoa(trips)).Output())(b)))
			return uint32(must(strconv.ParseUint(printed[lane], 10, 32))(b))
		}),
	}
	for _, backend := range kernel.Available() {
		contenders = append(contenders, loopContender(b, backend.String(), 1_000_000, func(trips, lane int) uint32 {
			wave := sim.Wave{Function: loop, Backend: &backend, Set: []sim.Setting{
				{Reg: isa.V(0, 1), Values: wideIDs}, {Reg: isa.V(1, 2), Values: []uint64{0}}, {Reg: isa.S(4, 1), Values: []uint64{uint64(trips)}},
			}}
			return uint32(must(must(wave.Run(b.Context()))(b).Register(isa.V(5, 1)))(b)[lane].Val)
		}))
	}
	rates := race(b, contenders)
	b.ReportMetric(rates["c"]/rates[kernel.Fastest().String()], "c/"+kernel.Fastest().String())
}
