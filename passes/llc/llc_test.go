package llc_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/llvmir"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/runline"
	"github.com/gcnsim/gcnsim/passes"
	"github.com/gcnsim/gcnsim/passes/llc"
)

func open(t testing.TB, path string) *llc.Compiler {
	t.Helper()
	c, err := llc.Open(t.Context(), tooltest.Path(t, path))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func run(t testing.TB, pass passes.Pass, functions ...*prog.Function) []passes.Result {
	t.Helper()
	results, err := pass.Run(t.Context(), functions)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// script writes a shell script to stand in for llc.
func script(t *testing.T, body string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "llc")
	if err := os.WriteFile(path, []byte("#!"+tooltest.Path(t, "sh")+"\n"+body), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

const (
	answerVersion = `[ "$1" = --version ] && { echo "LLVM version 22.1 amdgcn"; exit; }` + "\n"
	withDeadCode  = "%0:sreg_32 = S_MOV_B32 7\nS_ENDPGM 0"
	shader        = "# RUN: llc -mcpu=gfx1030 -start-before=dead-mi-elimination -stop-after=dead-mi-elimination\n" +
		"--- |\n  define amdgpu_ps void @test(i32 inreg %x) { ret void }\n  define void @other() { ret void }\n...\n" +
		"---\nname: test\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    %0:sreg_32 = S_MOV_B32 7\n    S_ENDPGM 0\n"
)

func readShader(t *testing.T) *prog.Function {
	t.Helper()
	m, err := mir.Read("shader.mir", []byte(shader), mir.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m.Functions[0]
}

func TestMixedBatch(t *testing.T) {
	fromFile, plain := readShader(t), passtest.Read(t, isa.DefaultTarget, withDeadCode)
	functions := []*prog.Function{plain, fromFile, plain, fromFile, passtest.Read(t, passtest.Target(t, "gfx803"), withDeadCode)}
	for _, program := range []string{"llc-14", "llc-19", "llc-22"} {
		pass := open(t, program).Pass([]string{"dead-mi-elimination"})
		for i, result := range run(t, pass, functions...) {
			before, after := functions[i], result.After
			if after == nil {
				t.Fatalf("%s: %s", program, result.Reason)
			}
			if after.NumInstrs() != 1 || after.Name != before.Name || after.Target != before.Target || after.Mode != before.Mode || after.ABI.Convention != before.ABI.Convention {
				t.Errorf("%s: function %d became %+v", program, i, after)
			}
			if again := run(t, pass, after)[0]; again.Outcome != passes.Done {
				t.Errorf("%s does not take its own output: %s", program, again.Reason)
			}
		}
	}
}

func TestRunLinePass(t *testing.T) {
	pass, err := open(t, "llc-22").RunLinePass(runline.Parse(shader)[0])
	if err != nil {
		t.Fatal(err)
	}
	if result := run(t, pass, readShader(t))[0]; result.After == nil || result.After.NumInstrs() != 1 {
		t.Errorf("got %+v", result)
	}
}

func TestFailuresAreNarrowedAndClassified(t *testing.T) {
	read := func(code string) *prog.Function { return passtest.Read(t, isa.DefaultTarget, code) }
	functions := slices.Repeat([]*prog.Function{read("S_ENDPGM 0")}, 300)
	want := make([]passes.Outcome, len(functions))
	functions[10], want[10] = read("NO_SUCH_OPCODE"), passes.Refused
	functions[100], want[100] = read("S_NOP 0, implicit $vgpr0"), passes.Refused
	functions[250], want[250] = read("$vgpr0 = IMPLICIT_DEF\n$sgpr0 = COPY $vgpr0\nS_ENDPGM 0"), passes.Crashed
	functions[280], want[280] = read("$vgpr0_vgpr1 = V_MOV_B64_PSEUDO 0, implicit-def $sgpr0\nS_ENDPGM 0, implicit $sgpr0"), passes.Malformed
	for _, program := range []string{"llc-14", "llc-19", "llc-22"} {
		c := open(t, program)
		for i, result := range run(t, c.Pass([]string{"postrapseudos"}), functions...) {
			if result.Outcome != want[i] {
				t.Errorf("%s: function %d has outcome %d, not %d: %s", program, i, result.Outcome, want[i], result.Reason)
			}
		}
		if c.Runs() > 12 {
			t.Errorf("%s ran %d times", program, c.Runs())
		}
	}
}

func TestACrashOnWhatLLCCannotEncodeIsNoFinding(t *testing.T) {
	f := passtest.Read(t, passtest.Target(t, "gfx1100"), "bb.0:\n  liveins: $vgpr0\n  $vgpr0 = V_ALIGNBIT_B32_e64 $vgpr0, $vgpr0, 3, implicit $exec\n  S_ENDPGM 0\n")
	if result := run(t, open(t, "llc-22").Pass([]string{"branch-relaxation"}), f)[0]; result.Outcome != passes.Refused || !strings.Contains(result.Reason, "no encoding") {
		t.Errorf("got %+v", result)
	}
}

func TestCrashesAndHangsThatNameNoFunction(t *testing.T) {
	for action, want := range map[string]string{"kill -SEGV $$": "segmentation fault", "sleep 60": "hung"} {
		c := open(t, script(t, answerVersion+`in=$(cat); case "$in $*" in *"S_NOP 7"*-run-pass=p*) `+action+`;; esac; printf '%s\n' "$in"`))
		c.Timeout = 500 * time.Millisecond
		results := run(t, c.Pass([]string{"p"}), passtest.Read(t, isa.DefaultTarget, "S_NOP 0"), passtest.Read(t, isa.DefaultTarget, "S_NOP 7"))
		if results[0].Outcome != passes.Done || results[1].Outcome != passes.Crashed || !strings.Contains(results[1].Reason, want) {
			t.Errorf("%s: got %+v", action, results)
		}
	}
}

func TestUnusableCompilers(t *testing.T) {
	f := passtest.Read(t, isa.DefaultTarget, withDeadCode)
	for path, want := range map[string]string{
		filepath.Join(t.TempDir(), "absent"):          "llvm-22",
		script(t, "echo LLVM version 9.0.1 amdgcn"):   "too old",
		script(t, "echo LLVM version 22.1.0 x86"):     "without the amdgcn target",
		script(t, "echo hello"):                       "is not llc",
		script(t, answerVersion+"echo rubbish"):       "cannot read what llc printed",
		script(t, answerVersion+"echo oh >&2; false"): "exit status 1",
	} {
		c, err := llc.Open(t.Context(), path)
		if err == nil {
			_, err = c.Pass(nil).Run(t.Context(), []*prog.Function{f})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestACompilerThatFailsOnAnyModuleIsNoFinding(t *testing.T) {
	for body, want := range map[string]string{"kill -SEGV $$": "segmentation fault", "sleep 60": "even an empty module"} {
		c := open(t, script(t, answerVersion+body))
		c.Timeout = 100 * time.Millisecond
		_, failure, err := c.Compile(t.Context(), "f.ll", llvmir.Scan("define void @f() {\n  ret void\n}\n"))
		if failure != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %+v, %v", body, failure, err)
		}
	}
}

func TestUnknownPass(t *testing.T) {
	_, err := open(t, "llc-22").Pass([]string{"si-fold-operand"}).Run(t.Context(), []*prog.Function{passtest.Read(t, isa.DefaultTarget, withDeadCode)})
	if err == nil || !strings.Contains(err.Error(), `the nearest is "si-fold-operands"`) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkRun(b *testing.B) {
	pass, functions := open(b, "llc-22").Pass([]string{"gcn-dpp-combine"}), make([]*prog.Function, 500)
	for i := range functions {
		functions[i] = gen.DPP(draw.Seeded(1, uint64(i)), isa.DefaultTarget)
	}
	for b.Loop() {
		run(b, pass, functions...)
	}
	b.ReportMetric(float64(b.N*len(functions))/b.Elapsed().Seconds(), "functions/s")
}
