//go:build unix

package bench

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/isa/asm"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

// A problem is the input of a kernel, and its result as Go works it out. The
// kernel takes its output, its inputs and one number.
type problem struct {
	grid   [3]int
	want   sim.Value
	inputs []sim.Value
	number uint32
}

// smallFloats are whole numbers, so that no order of summing rounds them.
func smallFloats(n int) []float32 {
	random, values := rand.New(rand.NewPCG(uint64(n), 0)), make([]float32, n)
	for i := range values {
		values[i] = float32(random.IntN(16))
	}
	return values
}

func firProblem(n int) problem {
	const taps = 32
	in, weights, out := smallFloats(n+taps), smallFloats(taps), make([]float32, n)
	for i := range out {
		for tap, weight := range weights {
			out[i] += weight * in[i+tap]
		}
	}
	return problem{[3]int{n}, sim.ValueOf(out...), []sim.Value{sim.ValueOf(in...), sim.ValueOf(weights...)}, taps}
}

// multiplyProblem gives the first rows of a product of matrices of 128 columns.
func multiplyProblem(n int) problem {
	const size = 128
	a, b, out := smallFloats(n), smallFloats(size*size), make([]float32, n)
	for i := range out {
		for k := range size {
			out[i] += a[i-i%size+k] * b[k*size+i%size]
		}
	}
	return problem{[3]int{size, n / size}, sim.ValueOf(out...), []sim.Value{sim.ValueOf(a...), sim.ValueOf(b...)}, size}
}

func sortProblem(n int) problem {
	const block = 512
	random, keys := rand.New(rand.NewPCG(1, 2)), make([]uint32, n)
	for i := range keys {
		keys[i] = random.Uint32()
	}
	in := sim.ValueOf(keys...)
	for part := range slices.Chunk(keys, block) {
		slices.Sort(part)
	}
	return problem{[3]int{n / 2}, sim.ValueOf(keys...), []sim.Value{in}, block}
}

// eachKernel compiles the kernels for gfx803, and runs a benchmark for each.
// Work-groups all do the same work, so slower contenders can be given fewer.
func eachKernel(b *testing.B, run func(b *testing.B, object []byte, f *prog.Function, small, large problem)) {
	_, object := build(b, "clang-22", "-x", "cl", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx803", "-nogpulib", "-O2", "-c", "testdata/kernels.cl",
		"-Xclang", "-target-feature", "-Xclang", "-load-store-opt") // MGPUSim lacks some of the merged LDS instructions
	problems := map[string]func(int) problem{"fir": firProblem, "multiply": multiplyProblem, "sort": sortProblem}
	for _, f := range must(asm.Read("kernels.o", object, asm.Options{}))(b).Functions {
		if f.ABI.Convention == prog.Kernel {
			b.Run(f.Name, func(b *testing.B) { run(b, object, f, problems[f.Name](1<<13), problems[f.Name](1<<19)) })
		}
	}
}

func (p *problem) shape(f *prog.Function) sim.Shape {
	return sim.Shape{Grid: p.grid, WorkGroup: f.ABI.RequiredWorkGroup}
}

func (p *problem) check(b *testing.B, name string, got []byte) {
	if !bytes.Equal(got, p.want) {
		b.Fatalf("%s gives the wrong result", name)
	}
}

func (p *problem) onGCNSim(b *testing.B, f *prog.Function, backend kernel.Backend, jobs int) func() int {
	out := &sim.Buffer{Data: make([]byte, len(p.want))}
	launch := sim.Launch{Kernel: f, Shape: p.shape(f), Arguments: []sim.Argument{out}, Jobs: jobs, Backend: &backend}
	for _, in := range p.inputs {
		launch.Arguments = append(launch.Arguments, &sim.Buffer{Data: in})
	}
	launch.Arguments = append(launch.Arguments, sim.ValueOf(p.number))
	return func() int {
		clear(out.Data)
		result := must(launch.Run(b.Context()))(b)
		p.check(b, backend.String(), out.Data)
		return result.Instructions
	}
}

func (p *problem) onPeer(b *testing.B, object []byte, f *prog.Function) func() int {
	const outAddress = 1 << 32
	peer := newPeer(b, object, f.Name)
	var arguments []byte
	for i, data := range append([]sim.Value{make([]byte, len(p.want))}, p.inputs...) {
		address := outAddress * uint64(i+1)
		peer.place(address, data)
		arguments = append(arguments, sim.ValueOf(address)...)
	}
	d := must(sim.NewDispatch(f, p.shape(f), append(arguments, sim.ValueOf(p.number)...), 0))(b)
	peer.place(sim.PacketAddress, d.Segment)
	return func() int {
		instructions := peer.launch(b, d)
		p.check(b, "mgpusim", peer.memory.Read(0, outAddress, uint64(len(p.want))))
		return instructions
	}
}

// BenchmarkKernel compares the emulators on the same machine code.
func BenchmarkKernel(b *testing.B) {
	eachKernel(b, func(b *testing.B, object []byte, f *prog.Function, small, large problem) {
		contenders := []contender{{"mgpusim", small.onPeer(b, object, f)}}
		for _, backend := range kernel.Available() {
			contenders = append(contenders, contender{backend.String(), large.onGCNSim(b, f, backend, 1)})
		}
		race(b, contenders)
	})
}

// BenchmarkCores compares two cores with one. The ratio of elapsed times needs
// an idle machine. That of CPU times is what it would be if neither core waited.
func BenchmarkCores(b *testing.B) {
	eachKernel(b, func(b *testing.B, _ []byte, f *prog.Function, _, large problem) {
		elapsed, used := [2]time.Duration{time.Hour, time.Hour}, [2]time.Duration{time.Hour, time.Hour}
		for b.Loop() {
			for i := range elapsed {
				run := large.onGCNSim(b, f, kernel.Fastest(), i+1)
				started, startCPU := time.Now(), cpuTime(b)
				run()
				elapsed[i], used[i] = min(elapsed[i], time.Since(started)), min(used[i], cpuTime(b)-startCPU)
			}
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(elapsed[0].Seconds()/elapsed[1].Seconds(), "speedup")
		b.ReportMetric(2*used[0].Seconds()/used[1].Seconds(), "speedup-by-cpu")
	})
}
