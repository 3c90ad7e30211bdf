package micro_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

func plainALU(t testing.TB) *prog.Function {
	const code = "$vgpr0 = V_ADD_U32_e32 $vgpr0, $vgpr1\n$sgpr0 = S_AND_B32 $sgpr0, 99\n$vgpr1 = V_MUL_F32_e32 $sgpr0, $vgpr0\n$vgpr2 = COPY $vgpr1\n"
	f, err := mir.ReadBody("f", strings.Repeat(code, 10)+"S_ENDPGM 0", isa.DefaultTarget)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestLoweringALUCodeAllocatesNothing(t *testing.T) {
	f, p := plainALU(t), new(micro.Program)
	allocations := testing.AllocsPerRun(10, func() {
		if err := p.Lower(f, micro.Options{Weakest: true, OpaqueCalls: true}); err != nil {
			t.Fatal(err)
		}
	})
	if allocations != 0 {
		t.Errorf("Lower allocates %v times", allocations)
	}
}

func TestEveryKindFitsTheSetOfKinds(t *testing.T) {
	for _, op := range isa.Opcodes() {
		if op.Kind >= 64 {
			t.Fatalf("%s has kind %d", op.Name, op.Kind)
		}
	}
}

func BenchmarkLower(b *testing.B) {
	f, p := plainALU(b), new(micro.Program)
	for b.Loop() {
		if err := p.Lower(f, micro.Options{Weakest: true}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*f.NumInstrs()), "ns/instr")
}

func TestARegisterBankMattersOnlyIfItIsUsed(t *testing.T) {
	const header = "---\nname: f\nregisters:\n  - { id: 0, class: vgpr }\n  - { id: 1, class: vgpr_32 }\nbody: |\n  bb.0:\n    "
	for code, want := range map[string]string{"%1 = IMPLICIT_DEF": "<nil>", "%0 = IMPLICIT_DEF": "register class or bank vgpr"} {
		m, err := mir.Read("test.mir", []byte(header+code+"\n...\n"), mir.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(new(micro.Program).Lower(m.Functions[0], micro.Options{})); !strings.HasPrefix(got, want) {
			t.Errorf("%s gives %s, want %s", code, got, want)
		}
	}
}
