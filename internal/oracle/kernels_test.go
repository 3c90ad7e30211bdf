package oracle_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gcnsim/gcnsim/internal/oracle"
	"github.com/gcnsim/gcnsim/sim"
)

const groupItems, side = 256, 32 // the input is a square

// A reference is a kernel of testdata/kernels.cl, with its argument n.
type reference struct {
	kernel string
	n      int
	result func(in []int32, n int) sim.Value
}

var references = []reference{
	{"reduce", 1000, reduce}, {"scan", 32, scan}, {"multiply", side, multiply},
	{"sort", 64, sortRuns}, {"histogram", 4001, histogram}, {"stencil", side, stencil},
}

func reduce(in []int32, n int) sim.Value {
	var sum int64
	for _, x := range in[:n] {
		sum += int64(x)
	}
	return sim.ValueOf(sum)
}

func scan(in []int32, n int) sim.Value {
	out := slices.Clone(in)
	for i := range out {
		if i%n > 0 {
			out[i] += out[i-1]
		}
	}
	return sim.ValueOf(out...)
}

func multiply(in []int32, n int) sim.Value {
	out := make([]float32, len(in))
	for i := range out {
		for k := range n {
			out[i] += float32(int8(in[i-i%n+k])) * float32(int8(in[k*n+i%n]))
		}
	}
	return sim.ValueOf(out...)
}

func sortRuns(in []int32, n int) sim.Value {
	out := slices.Clone(in)
	for run := range slices.Chunk(out, n) {
		slices.Sort(run)
	}
	return sim.ValueOf(out...)
}

func histogram(in []int32, n int) sim.Value {
	var counts [256]uint32
	for _, b := range sim.ValueOf(in...)[:n] {
		counts[b]++
	}
	return sim.ValueOf(counts[:]...)
}

func stencil(in []int32, n int) sim.Value {
	weights, out := [3]float64{1, 4, 2}, make([]float64, len(in))
	for i := range out {
		var sum, total float64
		for k := range 9 {
			if x, y := i%n+k%3-1, i/n+k/3-1; min(x, y) >= 0 && max(x, y) < n {
				weight := weights[k%3] * weights[k/3]
				sum, total = sum+weight*float64(in[y*n+x]), total+weight
			}
		}
		out[i] = sum / total
	}
	return sim.ValueOf(out...)
}

func TestOpenCLKernelsAgreeWithGo(t *testing.T) {
	random, in := rand.New(rand.NewPCG(*seed, 0)), make([]int32, side*side)
	for i := range in {
		in[i] = int32(random.Uint32())
	}
	var record oracle.Record
	for i, target := range targets(t) {
		for _, level := range []string{"-O0", "-O2"} {
			wave := map[int]string{32: "-mno-wavefrontsize64", 64: "-mwavefrontsize64"}[target.Lanes]
			ir := mustRun(t, "", "clang-22", "-x", "cl", "-target", "amdgcn-amd-amdhsa", "-mcpu="+target.Name, wave, "-nogpulib", level,
				"-S", "-emit-llvm", "-o", "-", "testdata/kernels.cl")
			for _, flags := range []string{level, level + " " + stages[i%len(stages)]} {
				checkKernels(t, build{target, flags}, string(ir), in, &record)
			}
		}
	}
	checkRecord(t, oracle.Kernels, &record)
}

func checkKernels(t *testing.T, how build, ir string, in []int32, record *oracle.Record) {
	module, err := how.compile(t, ir)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range references {
		want := r.result(in, r.n)
		out := &sim.Buffer{Data: make([]byte, len(want))}
		launch := sim.Launch{
			Kernel: byName(module)[r.kernel], Grid: [3]int{len(in)}, WorkGroup: [3]int{groupItems},
			Arguments: []sim.Argument{out, sim.BufferOf(in...), sim.ValueOf(uint32(r.n))}, Module: module,
		}
		result, err := launch.Run(t.Context())
		if err == nil && (!bytes.Equal(out.Data, want) || result.UndefinedStore != nil) {
			err = errors.New("a wrong or undefined result")
		}
		if err != nil {
			t.Errorf("%v: %s: %v", how, r.kernel, err)
		}
		recordStart(t, launch, record)
	}
}
