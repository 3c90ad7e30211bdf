package prove

import (
	"slices"
	"testing"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/equiv/prove/term"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// crossLane has what the generators seldom make.
const crossLane = `bb.0:
liveins: $vgpr0, $vgpr1, $sgpr0, $scc
%0:vgpr_32 = COPY $vgpr0
%1:vgpr_32 = DS_BPERMUTE_B32 $vgpr1, %0, 0, implicit $exec
%2:vgpr_32 = V_MOV_B32_dpp undef %9:vgpr_32, %1, 273, 15, 15, 0, implicit $exec
%3:vgpr_32 = DS_BPERMUTE_B32 %2, $vgpr0, 4, implicit $exec
%4:sreg_32 = V_READLANE_B32 %3, $sgpr0
%5:sreg_32 = V_READFIRSTLANE_B32 %2, implicit $exec
%6:sreg_32 = V_READLANE_B32 $vgpr1, %5
%8:sreg_32 = V_READFIRSTLANE_B32 $vgpr1, implicit $exec
$vgpr0 = V_WRITELANE_B32 7, %8, $vgpr0
%7:sreg_32 = S_CSELECT_B32 %4, $sgpr0, implicit $scc
S_CMP_EQ_U32 %7, 0, implicit-def $scc
S_CBRANCH_SCC1 %bb.2, implicit $scc
bb.1:
SI_RETURN implicit %3
bb.2:
S_ENDPGM 0`

// Under any input, the terms in the registers must be what the precise engine leaves there.
func TestMachineRunsAsTheEngine(t *testing.T) {
	const programs = 120
	targets := passtest.Targets(t)
	generators := []gen.Generator{gen.Mix, gen.DPP, gen.ControlFlow, gen.LoweredControlFlow, gen.AllocatedControlFlow}
	a, compared := newAlgebra(), 0
	for n := range programs {
		compared += runBothWays(t, a, generators[n%len(generators)](draw.Seeded(1, uint64(n)), targets[n%len(targets)]), 4)
	}
	for _, target := range targets {
		if runBothWays(t, a, passtest.Read(t, target, crossLane), 32) == 0 {
			t.Errorf("no run across lanes was compared on %s", target.Name)
		}
	}
	if compared < programs {
		t.Errorf("only %d runs were compared", compared)
	}
}

func runBothWays(t *testing.T, a *algebra, f *prog.Function, numInputs int) (compared int) {
	var program micro.Program
	if err := program.Lower(f, micro.Options{Weakest: true}); err != nil {
		t.Fatal(err)
	}
	source, wave := input.NewSource(1), exec.NewPrecise()
	source.Start(f)
	a.reset()
	m, variables := newMachine(a, &program), inputs{source.Input(0).Clone(), f.Target}
	if variables.start(m); program.TouchesMemory || m.run() != nil {
		return 0
	}
	wave.Load(&program)
	for n := range numInputs {
		in := source.Input(n)
		values := variables.values(in)
		v, stop := a.Valuation(values), runOnEngine(wave, variables.input(values))
		isStuck := slices.ContainsFunc(m.stuck, func(where term.Term) bool { return v.Of(where) != 0 })
		if isStuck != (stop.Cause != exec.Exited) {
			t.Fatalf("input %d: stuck is %v, but the engine stops for %v:\n%s", n, isStuck, stop, mir.Body(f))
		}
		if isStuck {
			continue
		}
		for _, e := range m.exits {
			if (v.Of(e.path) != 0) != (e.instr == program.Exits[stop.Op.Imm].Instr) {
				t.Fatalf("input %d takes another exit:\n%s", n, mir.Body(f))
			}
		}
		compareRegisters(t, m, v, wave)
		compared++
	}
	return compared
}

func runOnEngine(wave *exec.Wave, in *input.Input) exec.Stop {
	wave.Reset(0)
	for _, r := range in.Registers {
		if place, _ := wave.Program().Locate(prog.Use(r.Reg)); r.Lanes != nil {
			wave.SetVector(place.Reg, r.Lanes)
		} else {
			wave.SetScalar(place.Reg, 1, lane.Word{Val: uint64(r.Scalar)})
		}
	}
	wave.SetScalar(micro.Exec, 2, lane.Word{Val: in.Exec})
	wave.SetScalar(micro.FrameBase, 1, lane.Word{})
	return wave.Run(1 << 20)
}

func compareRegisters(t *testing.T, m *machine, v *term.Valuation, wave *exec.Wave) {
	check := func(r micro.Reg, n int, x word, want lane.Word) {
		if got := (lane.Word{Val: v.Of(x.val), Undef: v.Of(x.undef)}); got.Undef != want.Undef || got.Ones() != want.Ones() {
			t.Fatalf("register %d in lane %d is %x, and on the engine %x:\n%s", r, n, got, want, mir.Body(m.program.Function))
		}
	}
	for r := range micro.Reg(m.program.NumScalars) {
		check(r, -1, m.scalar(r, 1), wave.Scalar(r, 1))
	}
	for r := range micro.Reg(m.program.NumVectors) {
		for n := range m.lanes {
			check(r, n, m.lane(r, 1, n, term.True), wave.Lane(r, 1, n))
		}
	}
}
