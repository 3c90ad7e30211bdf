//go:build unix

package bench

import (
	"cmp"
	"math"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

const integerAdd = "$vgpr4 = V_ADD_U32_e32 $vgpr0, $vgpr1"

var classes = []struct{ name, cpu, instruction string }{
	{"add", "", integerAdd},
	{"add-wave32", "gfx1030", integerAdd},
	{"scalar", "", "$sgpr0 = S_ADD_U32 1, 2"},
	{"compare", "", "$vcc = V_CMP_LT_U32_e64 $vgpr0, $vgpr1"},
	{"shift64", "", "$vgpr4_vgpr5 = V_LSHLREV_B64_e64 $vgpr0, $vgpr2_vgpr3"},
	{"fma32", "", "$vgpr4 = V_FMA_F32_e64 0, $vgpr0, 0, $vgpr1, 0, $vgpr2, 0, 0"},
	{"fma64", "", "$vgpr4_vgpr5 = V_FMA_F64_e64 0, $vgpr0_vgpr1, 0, $vgpr2_vgpr3, 0, $vgpr0_vgpr1, 0, 0"},
	{"packed16", "", "$vgpr4 = V_PK_ADD_F16 8, $vgpr0, 8, $vgpr1, 0, 0, 0, 0, 0"},
	{"sine", "", "$vgpr4 = V_SIN_F32_e32 $vgpr0"},
	{"dpp", "", "$vgpr4 = V_ADD_U32_dpp $vgpr4, $vgpr0, $vgpr1, 273, 15, 14, 0"},
	{"sdwa", "", "$vgpr4 = V_ADD_U32_sdwa 0, $vgpr0, 0, $vgpr1, 0, 5, 0, 1, 4"},
}

// repeating is a wave that runs one instruction in an endless loop.
func repeating(b *testing.B, cpu, instruction string) *exec.Wave {
	target, err := isa.LookupTarget(cmp.Or(cpu, isa.DefaultTarget.Name))
	if err != nil {
		b.Fatal(err)
	}
	f, err := mir.ReadBody("loop", "bb.0:\n"+strings.Repeat(instruction+"\n", 32)+"S_BRANCH %bb.0", target)
	program := new(micro.Program)
	if err == nil {
		err = program.Lower(f, micro.Options{AtLeast: micro.RegisterCounts{VGPRs: 6}})
	}
	if err != nil {
		b.Fatal(err)
	}
	wave := exec.NewFast(kernel.Fastest())
	wave.Load(program)
	wave.Reset(0)
	wave.SetMask(micro.Exec, lane.Word{Val: target.AllLanes()})
	var values exec.Vec
	kernel.Splat(kernel.Portable, &values, 0x3e4c3d55) // an ordinary number in every format
	for n := range 6 {
		place, _ := program.Locate(prog.Use(isa.V(n, 1)))
		wave.SetVector(place.Reg, &values)
	}
	return wave
}

// BenchmarkClasses gives the cost of each kind of instruction, in integer adds.
func BenchmarkClasses(b *testing.B) {
	const instructions = 2_000_000
	best := map[string]float64{}
	for b.Loop() {
		for _, class := range classes {
			wave := repeating(b, class.cpu, class.instruction)
			start := cpuTime(b)
			if stop := wave.Run(instructions); stop.Cause != exec.OutOfSteps {
				b.Fatal(class.name, ": ", stop)
			}
			best[class.name] = min(cmp.Or(best[class.name], math.Inf(1)), float64(cpuTime(b)-start)/instructions)
		}
	}
	b.ReportMetric(best["add"], "ns/op")
	for _, class := range classes[1:] {
		b.ReportMetric(best[class.name]/best["add"], class.name+"/add")
	}
}
