//go:build unix

package bench

import (
	"runtime"
	"syscall"
	"testing"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/internal/heap"
	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/passes/builtin"
	"github.com/gcnsim/gcnsim/passes/llc"
)

// search runs a campaign without shrinking, and gives the seconds of CPU time
// that gcnsim and llc spent on each program.
func search(b *testing.B, pass string, compiler *llc.Compiler, programs int) (own, children float64) {
	pipelines, err := trial.New(trial.Spec{Passes: []string{pass}}, compiler)
	if err != nil {
		b.Fatal(err)
	}
	campaign := verify.Campaign{Pipelines: pipelines, Target: isa.DefaultTarget, NoCorpus: true, Programs: programs}
	ownStart, childrenStart := cpuTimeOf(b, syscall.RUSAGE_SELF), cpuTimeOf(b, syscall.RUSAGE_CHILDREN)
	report, err := campaign.Search(b.Context(), func(*trial.Case) bool { return true })
	if err != nil || report.Summary[equiv.Agree]+report.Summary[equiv.Unchanged] < programs/2 {
		b.Fatalf("%s: %v, %+v", pass, err, report)
	}
	return (cpuTimeOf(b, syscall.RUSAGE_SELF) - ownStart).Seconds() / float64(programs),
		(cpuTimeOf(b, syscall.RUSAGE_CHILDREN) - childrenStart).Seconds() / float64(programs)
}

// BenchmarkVerify gives the programs that one core generates, rewrites and
// checks in a second, beside the rate at which llc only reads and prints them.
func BenchmarkVerify(b *testing.B) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	heap.GrowTo(heap.Usual)
	compiler, err := llc.Open(b.Context(), tooltest.Path(b, "llc-22"))
	if err != nil {
		b.Fatal(err)
	}
	rates := map[string]float64{}
	for b.Loop() {
		for _, pass := range builtin.All() {
			own, _ := search(b, pass.Name, nil, 5000)
			rates[pass.Name+"/s"] = max(rates[pass.Name+"/s"], 1/own)
		}
		_, reading := search(b, trial.None, compiler, 2000)
		rates["llc/s"] = max(rates["llc/s"], 1/reading)
		own, compiling := search(b, "dpp-combine", compiler, 2000)
		rates["gcnsim/llc-time"] = own / compiling
	}
	rates["dpp-combine/llc"], rates["ns/op"] = rates["dpp-combine/s"]/rates["llc/s"], 0
	for unit, rate := range rates {
		b.ReportMetric(rate, unit)
	}
}
