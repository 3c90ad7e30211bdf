package oracle_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/gcnsim/gcnsim/internal/oracle"
	"github.com/gcnsim/gcnsim/internal/oracle/irgen"
	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

const kernelsPerBatch = 100

func TestRandomIRAgreesWithTheHost(t *testing.T) {
	for _, program := range []string{"opt-22", "lli-22", "llc-22"} {
		tooltest.Path(t, program) // a skipped part would leave the record short
	}
	var record oracle.Record
	t.Run("all", func(t *testing.T) {
		for round := range *rounds {
			for i, target := range targets(t) {
				t.Run(fmt.Sprintf("%s wave%d round %d", target.Name, target.Lanes, round), func(t *testing.T) {
					t.Parallel()
					newBatch(t, target, rand.New(rand.NewPCG(*seed, uint64(round<<8|i)))).checkBuilds(t, target, i+round, &record)
				})
			}
		}
	})
	checkRecord(t, oracle.Host, &record)
}

// A batch is kernels with the outputs that they have on the host.
type batch struct {
	kernels []irgen.Kernel
	inputs  []byte
	want    map[string][]byte
}

func newBatch(t *testing.T, target isa.Target, r *rand.Rand) *batch {
	b := &batch{inputs: irgen.NewInputs(r), want: map[string][]byte{}}
	for i := range kernelsPerBatch {
		b.kernels = append(b.kernels, irgen.NewKernel(r, fmt.Sprint("k", i), target.Is(isa.GFX8Up)))
	}
	// The host's back end has mistakes of its own, mostly in vectors.
	scalarised := mustRun(t, irgen.ForHost(b.kernels, b.inputs), "opt-22", "-passes=scalarizer<load-store>")
	outputs := mustRun(t, string(scalarised), "lli-22", "-O0")
	for _, k := range b.kernels {
		b.want[k.Name], outputs = outputs[:k.OutputBytes()], outputs[k.OutputBytes():]
	}
	return b
}

// checkBuilds compiles the batch in three ways. The options take turns, since
// trying every combination would cost too much.
func (b *batch) checkBuilds(t *testing.T, target isa.Target, turn int, record *oracle.Record) {
	flags := " -amdgpu-atomic-optimizer-strategy=" + []string{"DPP", "Iterative"}[turn/2%2]
	if target.Is(isa.GFX11Up) {
		flags += []string{" -mattr=-real-true16", " -mattr=+real-true16"}[turn%2]
	}
	b.check(t, build{target, "-O2" + flags}, b.kernels, record)
	b.check(t, build{target, "-O0"}, b.kernels[:kernelsPerBatch/4], record)
	b.check(t, build{target, []string{"-O2 ", "-O0 ", "-O2 "}[turn%3] + stages[turn%len(stages)] + flags}, b.kernels[kernelsPerBatch*2/3:], record)
}

var crashedKernel = regexp.MustCompile(`(?:on function '@|(?:in |- )function:? +)(k\d+)`)

func (b *batch) check(t *testing.T, how build, kernels []irgen.Kernel, record *oracle.Record) {
	module, err := how.compile(t, irgen.ForGPU(kernels))
	if err != nil {
		// A crash of llc says nothing about the simulator.
		culprit := crashedKernel.FindStringSubmatch(err.Error())
		if culprit == nil || len(kernels) < kernelsPerBatch/8 {
			t.Fatalf("%v: %v", how, err)
		}
		t.Logf("%v: leaving out %s: %.200v", how, culprit[1], err)
		b.check(t, how, slices.DeleteFunc(slices.Clone(kernels), func(k irgen.Kernel) bool { return k.Name == culprit[1] }), record)
		return
	}
	functions := byName(module)
	for _, k := range kernels {
		// The trace has the precise engine run the first work-group.
		var ran oracle.Record
		f := functions[k.Name]
		if b.agrees(t, how, k, f, irgen.Items, sim.Options{Module: module}) && b.agrees(t, how, k, f, irgen.GroupItems, sim.Options{Module: module, Trace: ran.Trace}) {
			record.Merge(&ran)
		}
	}
}

func (b *batch) agrees(t *testing.T, how build, k irgen.Kernel, f *prog.Function, items int, options sim.Options) bool {
	out := &sim.Buffer{Data: bytes.Repeat([]byte{irgen.Unwritten}, k.OutputBytes())}
	options.MaxSteps = 1_000_000
	launch := sim.Launch{
		Kernel: f, Grid: [3]int{items}, WorkGroup: [3]int{irgen.GroupItems}, Jobs: 1, Options: options,
		Arguments: []sim.Argument{&sim.Buffer{Data: b.inputs}, out, &sim.Buffer{Data: make([]byte, irgen.WorkBytes)}},
	}
	result, err := launch.Run(t.Context())
	if err != nil {
		t.Errorf("%v: %s: %v", how, k.Name, err)
		return false
	}
	agrees := true
	for i, e := range k.Expressions {
		for item := range items {
			got, want := out.Data[k.Slot(i, item):][:irgen.SlotBytes], b.want[k.Name][k.Slot(i, item):][:irgen.SlotBytes]
			if bytes.Equal(got, want) || e.Approximate && areClose(e.Type, got, want) {
				continue
			}
			agrees = false
			report(t, oracle.Host, how, e.Text, fmt.Sprintf("%s, expression %d: work-item %d gives %x, and on the host %x", k.Name, i, item, elements(e.Type, got), elements(e.Type, want)))
			break
		}
	}
	if site := result.UndefinedStore; site != nil && agrees {
		t.Errorf("%v: %s: %s at line %d stores undefined bits", how, k.Name, site.Instr.Op, site.Instr.Pos.Line)
		return false
	}
	return agrees
}

func elements(typ irgen.Type, slot []byte) (values []uint64) {
	for element := range slices.Chunk(slot[:typ.Lanes*typ.Bits/8], typ.Bits/8) {
		var word [8]byte
		copy(word[:], element)
		values = append(values, binary.LittleEndian.Uint64(word[:]))
	}
	return values
}

func areClose(typ irgen.Type, got, want []byte) bool {
	tolerance := map[int]float64{16: 5e-3, 32: 2e-6}[typ.Bits]
	return slices.EqualFunc(elements(typ, got), elements(typ, want), func(a, b uint64) bool {
		return a == b || math.Abs(typ.Float(a)-typ.Float(b)) <= tolerance*max(1, min(math.Abs(typ.Float(a)), math.Abs(typ.Float(b))))
	})
}
