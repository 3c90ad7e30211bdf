package wellformed_test

import (
	"slices"
	"testing"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/wellformed"
	"github.com/gcnsim/gcnsim/passes"
	"github.com/gcnsim/gcnsim/passes/llc"
)

const (
	fine    = wellformed.NumRules
	prelude = "bb.0:\nliveins: $vgpr0_vgpr1, $vgpr2, $sgpr0_sgpr1, $sgpr2, $vcc\n%0:vgpr_32 = COPY $vgpr0\n"
)

var cases = []struct {
	rule      wellformed.Rule
	cpu, code string
}{
	{wellformed.OpcodeOnTarget, "gfx803", "$vgpr0 = V_ADD_U32_e32 1, %0"},
	{wellformed.DPPControl, "gfx1030", "%1:vgpr_32 = V_MOV_B32_dpp %0, %0, 322, 15, 15, 0"},
	{fine, "gfx900", "%1:vgpr_32 = V_MOV_B32_dpp %0, %0, 322, 15, 15, 0"},
	{wellformed.OperandKind, "gfx900", "$vgpr0 = V_AND_B32_e32 %0, $sgpr0"},
	{wellformed.OperandKind, "gfx900", "$vgpr0 = V_AND_B32_e32 %0, 1"},
	{wellformed.OperandSize, "gfx900", "$sgpr0 = S_MOV_B32 $sgpr0_sgpr1"},
	{wellformed.Alignment, "gfx90a", "$vgpr1_vgpr2 = V_LSHLREV_B64_e64 1, $vgpr0_vgpr1"},
	{fine, "gfx900", "$vgpr1_vgpr2 = V_LSHLREV_B64_e64 1, $vgpr0_vgpr1"},
	{wellformed.Tied, "gfx900", "$vgpr0 = V_MAC_F32_e32 $vgpr0, $vgpr1, $vgpr2"},
	{wellformed.ConstantBus, "gfx900", "$vgpr0 = V_AND_B32_e64 $sgpr0, $sgpr1"},
	{fine, "gfx900", "$vgpr0 = V_AND_B32_e64 $sgpr0, $sgpr0"},
	{fine, "gfx1030", "$vgpr0 = V_AND_B32_e64 $sgpr0, 1000"},
	{wellformed.ConstantBus, "gfx900", "$vgpr0 = V_CNDMASK_B32_e32 $sgpr0, %0"},
	{wellformed.ConstantBus, "gfx900", "$sgpr0 = S_AND_B32 1000, 2000"},
	{fine, "gfx900", "$sgpr0 = S_AND_B32 1000, 1000"},
	{wellformed.Encoding, "gfx900", "$vgpr0 = V_AND_B32_e64 %0, 1000"},
	{fine, "gfx900", "$vgpr0 = V_MOV_B32_e32 -4294901761"},
	{fine, "gfx900", "$sgpr0_sgpr1 = V_CMP_CLASS_F16_e64 0, %0, 1065353216"},
	{fine, "gfx900", "$vgpr0 = V_ADD_U16_e32 4607182418800017408, %0"},
	{fine, "gfx900", "$vgpr0 = V_MAD_MIX_F32 0, %0, 8, 15360, 0, %0, 0, 0, 0"},
	{wellformed.Encoding, "gfx900", "$vgpr0 = V_MAD_MIX_F32 0, %0, 0, 15360, 0, %0, 0, 0, 0"},
	{wellformed.Encoding, "gfx900", "$sgpr0_sgpr1 = S_MOV_B64 30064771125"},
	{wellformed.PhiShape, "gfx900", "S_CBRANCH_EXECZ %bb.2\nbb.1:\nbb.2:\n%1:vgpr_32 = PHI %0, %bb.0"},
	{wellformed.TerminatorOrder, "gfx900", "S_ENDPGM 0\nS_NOP 0"},
	{wellformed.Successors, "gfx900", "bb.1:\nsuccessors: %bb.2\nS_BRANCH %bb.1\nbb.2:"},
	{wellformed.UndefinedVirtual, "gfx900", "S_NOP 0, implicit %1:vgpr_32"},
	{wellformed.UndefinedVirtual, "gfx900", "S_CBRANCH_EXECZ %bb.2\nbb.1:\n%1:vgpr_32 = COPY %0\nbb.2:\nS_NOP 0, implicit %1"},
	{fine, "gfx900", "S_NOP 0, implicit undef %1:vgpr_32"},
	{wellformed.UndefinedPhysical, "gfx900", "bb.1:\nS_NOP 0, implicit $vgpr0"},
	{fine, "gfx900", "S_NOP 0, implicit $vgpr2_vgpr3"},
	{wellformed.StaleKilled, "gfx900", "S_NOP 0, implicit killed %0\nS_NOP 0, implicit %0"},
	{wellformed.StaleKilled, "gfx900", "bb.1:\nS_NOP 0, implicit killed %0\nS_BRANCH %bb.1"},
	{wellformed.StaleKilled, "gfx900", "S_NOP 0, implicit killed $vgpr0_vgpr1\nS_NOP 0, implicit $vgpr1"},
	{fine, "gfx900", "$vgpr2 = COPY killed $vgpr2\nS_NOP 0, implicit $vgpr2"},
	{wellformed.StaleDead, "gfx900", "S_CMP_EQ_U32 0, 0, implicit-def dead $scc\n$sgpr0 = S_CSELECT_B32 0, 1"},
}

func TestRules(t *testing.T) {
	for _, c := range cases {
		problems := wellformed.Check(passtest.Read(t, passtest.Target(t, c.cpu), prelude+c.code))
		isOther := func(p wellformed.Problem) bool { return p.Rule != c.rule }
		if slices.ContainsFunc(problems, isOther) || len(problems) == 0 && c.rule != fine {
			t.Errorf("%s\ngot %v", c.code, problems)
		}
	}
}

func TestLLVMAgreesExceptOnEncodings(t *testing.T) {
	compiler, err := llc.Open(t.Context(), tooltest.Path(t, "llc-22"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		if c.rule == wellformed.Encoding || c.rule == wellformed.OpcodeOnTarget {
			continue
		}
		f := passtest.Read(t, passtest.Target(t, c.cpu), prelude+c.code)
		results, err := compiler.Pass(nil).Run(t.Context(), []*prog.Function{f})
		if err != nil {
			t.Fatal(err)
		}
		if (results[0].Outcome == passes.Done) != (c.rule == fine) {
			t.Errorf("%s\nllc says %q", c.code, results[0].Reason)
		}
	}
}

func TestBrokenStructureDoesNotPanic(t *testing.T) {
	for name, damage := range map[string]func(*prog.Function, *prog.Instr){
		"no operands":   func(_ *prog.Function, in *prog.Instr) { in.Ops = nil },
		"no register":   func(_ *prog.Function, in *prog.Instr) { in.Ops[0].Reg = isa.Virt(7) },
		"past the file": func(_ *prog.Function, in *prog.Instr) { in.Ops[1].Reg = isa.A(255, 2) },
		"no block":      func(_ *prog.Function, in *prog.Instr) { in.Ops[1] = prog.To(3) },
		"no successor":  func(f *prog.Function, _ *prog.Instr) { f.Blocks[0].Succs = []int{1} },
	} {
		f := passtest.Read(t, isa.DefaultTarget, prelude)
		damage(f, &f.Blocks[0].Instrs[0])
		if problems := wellformed.Check(f); len(problems) != 1 || problems[0].Rule != wellformed.Structure {
			t.Errorf("%s: got %v", name, problems)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	for name, generate := range map[string]gen.Generator{"straight": gen.DPP, "branching": gen.ControlFlow} {
		functions, instrs := make([]*prog.Function, 100), 0
		for i := range functions {
			functions[i] = generate(draw.Seeded(1, uint64(i)), isa.DefaultTarget)
			instrs += functions[i].NumInstrs()
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, f := range functions {
					wellformed.Check(f)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*instrs), "ns/instruction")
		})
	}
}
