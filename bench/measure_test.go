//go:build unix

package bench

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/internal/tooltest"
)

// cpuTime is what this process and its finished children have used.
func cpuTime(b *testing.B) time.Duration {
	return cpuTimeOf(b, syscall.RUSAGE_SELF) + cpuTimeOf(b, syscall.RUSAGE_CHILDREN)
}

func cpuTimeOf(b *testing.B, who int) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(who, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// A contender does some work, and says how many wave instructions that was.
type contender struct {
	name string
	run  func() (instructions int)
}

// race gives each contender's best rate on one core, in millions of wave
// instructions for each second of CPU time, and reports it.
func race(b *testing.B, contenders []contender) map[string]float64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	rates := map[string]float64{}
	for b.Loop() {
		for _, c := range contenders {
			runtime.GC()
			start := cpuTime(b)
			instructions := c.run()
			rates[c.name] = max(rates[c.name], float64(instructions)/1e6/(cpuTime(b)-start).Seconds())
		}
	}
	b.ReportMetric(0, "ns/op")
	for name, rate := range rates {
		b.ReportMetric(rate, name+"-Minstr/s")
	}
	for _, backend := range kernel.Available() {
		b.ReportMetric(rates[backend.String()]/rates["mgpusim"], backend.String()+"/mgpusim")
	}
	return rates
}

// build runs a compiler or an assembler, and gives the path and contents of its output.
func build(b *testing.B, program string, args ...string) (path string, contents []byte) {
	path = filepath.Join(b.TempDir(), "output")
	if complaints, err := exec.Command(tooltest.Path(b, program), append(args, "-o", path)...).CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", program, err, bytes.TrimSpace(complaints))
	}
	return path, must(os.ReadFile(path))(b)
}

// must ends a benchmark at an error.
func must[T any](value T, err error) func(*testing.B) T {
	return func(b *testing.B) T {
		b.Helper()
		if err != nil {
			b.Fatal(err)
		}
		return value
	}
}
