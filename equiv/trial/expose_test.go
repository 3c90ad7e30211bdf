package trial_test

import (
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/wellformed"
	"github.com/gcnsim/gcnsim/passes"
)

// Each test has one V_ADD_U32_e32 that shows in nothing as the test is written.
// A semicolon ends a line.
var tests = []struct {
	name, code string
	supplied   bool
}{
	{"dead result", "%0:vgpr_32 = V_ADD_U32_e32 $vgpr0, $vgpr1", false},
	{"IMPLICIT_DEF", "%0:vgpr_32 = IMPLICIT_DEF; %1:vgpr_32 = V_ADD_U32_e32 $vgpr0, %0; S_ENDPGM 0", true},
	{"physical IMPLICIT_DEF", "$vgpr5 = IMPLICIT_DEF; $vgpr0 = V_ADD_U32_e32 $vgpr0, $vgpr5; SI_RETURN implicit $vgpr0", true},
	{"undef virtual", "%1:vgpr_32 = V_ADD_U32_e32 $vgpr0, undef %0:vgpr_32", true},
	{"undef, but defined elsewhere", "%1:vgpr_32 = V_ADD_U32_e32 $vgpr0, undef %0; %0:vgpr_32 = COPY $vgpr1", true},
	{"undef physical", "$vgpr0 = V_ADD_U32_e32 $vgpr0, undef $vgpr7", true},
	{"part of a tuple is not live in", "%0:vreg_64 = COPY $vgpr1_vgpr2; %1:vgpr_32 = V_ADD_U32_e32 $vgpr0, %0.sub1", true},
	{"narrow copy", "%0:vreg_64 = COPY $vgpr1; %1:vgpr_32 = V_ADD_U32_e32 $vgpr0, %0.sub1", true},
	{"misfit indices", "%0:vreg_64 = REG_SEQUENCE $vgpr0, %subreg.hi16, $vgpr1, %subreg.lo16; %1:vgpr_32 = V_ADD_U32_e32 $vgpr0, %0.sub1", true},
	{"defined by a no-op", "S_NOP 0, implicit-def %0:vgpr_32; %1:vgpr_32 = V_ADD_U32_e32 $vgpr0, %0; S_NOP 0, implicit %1", true},
	{"used by inline assembly", `%0:vgpr_32 = V_ADD_U32_e32 $vgpr0, $vgpr1; INLINEASM &"", 1, 9, %0`, false},
	{"killed", "%0:vgpr_32 = V_ADD_U32_e32 $vgpr0, $vgpr1; KILL killed %0", false},
	{"overwritten", "$vgpr2 = V_ADD_U32_e32 $vgpr0, $vgpr1; $vgpr2 = V_MOV_B32_e32 0; S_ENDPGM 0", false},
	{"built in parts", "undef %0.sub0:vreg_64 = V_ADD_U32_e32 $vgpr0, $vgpr1; %0.sub1:vreg_64 = COPY $vgpr1", false},
	{"EXEC is cleared after it", "%0:vgpr_32 = V_ADD_U32_e32 $vgpr0, $vgpr1; $exec = S_MOV_B64 0; S_ENDPGM 0", false},
	{"off the path to the exit", "S_CBRANCH_SCC1 %bb.2, implicit undef $scc; bb.1:; liveins: $vgpr0, $vgpr1; %0:vgpr_32 = V_ADD_U32_e32 $vgpr0, $vgpr1; bb.2:; S_ENDPGM 0", true},
	{"before one of two exits", "%1:vgpr_32 = COPY $vgpr0; S_CBRANCH_VCCZ %bb.2, implicit undef $vcc; bb.1:; %0:vgpr_32 = V_ADD_U32_e32 7, %1; S_ENDPGM 0; bb.2:; S_ENDPGM 0", true},
	{"no exit", "%1:vgpr_32 = COPY $vgpr0; bb.1:; %0:vgpr_32 = V_ADD_U32_e32 7, %1; S_BRANCH %bb.1", false},
}

func read(t *testing.T, code string) *prog.Function {
	f, err := mir.ReadBody("f", "bb.0:\nliveins: $vgpr0, $vgpr1\n"+strings.ReplaceAll(code, ";", "\n"), isa.DefaultTarget)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// check runs a pass that gives the additions that it picks another opcode.
func check(t *testing.T, f *prog.Function, opcode string, picks func(*prog.Function) bool) trial.Case {
	pass := passes.InProcess("test", func(f *prog.Function) error {
		fires := picks(f)
		for _, in := range f.Instrs {
			if in.Op.Name == "V_ADD_U32_e32" && fires {
				*in = prog.NewInstr(f.Target, isa.Op(opcode), in.Explicit()...)
			}
		}
		return nil
	})
	cases, err := trial.NewRunner(trial.Options{}).RunTests(t.Context(), trial.Pipeline{Pass: pass}, []*prog.Function{f})
	if err != nil {
		t.Fatal(err)
	}
	return cases[0]
}

func always(*prog.Function) bool { return true }

func TestAdditionsTellRightFromWrong(t *testing.T) {
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			for opcode, want := range map[string]equiv.Verdict{"V_ADD_U32_e64": equiv.Agree, "V_SUB_U32_e32": equiv.Differ} {
				c := check(t, read(t, test.code), opcode, always)
				if c.Verdict != want || (c.Caveat == trial.SuppliedInputs) != test.supplied {
					t.Errorf("%s: %v (%s; %s), want %v\n%s", opcode, c.Verdict, c.Reason, c.Caveat, want, mir.Body(c.Before))
				}
				if problems := wellformed.Check(c.Before); len(problems) > 0 {
					t.Errorf("%s\n%s", problems[0].Message, mir.Body(c.Before))
				}
			}
		})
	}
}

func hasImplicitDef(f *prog.Function) bool { return strings.Contains(mir.Body(f), "IMPLICIT_DEF") }

func TestOnlyTheAdditionThatStopsThePassIsDropped(t *testing.T) {
	f := read(t, "%0:vgpr_32 = IMPLICIT_DEF; %2:vgpr_32 = V_ADD_U32_e32 $vgpr0, undef %1:vgpr_32")
	if c := check(t, f, "V_SUB_U32_e32", hasImplicitDef); c.Verdict != equiv.Differ {
		t.Errorf("%v: %s", c.Verdict, c.Reason)
	}
}

func TestAPassThatNeedsItsInputUndefinedIsNotChecked(t *testing.T) {
	f := read(t, "%0:vgpr_32 = IMPLICIT_DEF; %1:vgpr_32 = V_ADD_U32_e32 $vgpr0, %0")
	if c := check(t, f, "V_SUB_U32_e32", hasImplicitDef); c.Verdict != equiv.Inconclusive {
		t.Errorf("%v: %s", c.Verdict, c.Reason)
	}
}

func TestAWitnessNamesTheProbeAndItsRegister(t *testing.T) {
	c := check(t, read(t, "$vgpr2 = V_ADD_U32_e32 $vgpr0, $vgpr1"), "V_SUB_U32_e32", always)
	if want := "at S_NOP 16384, visit 1, $vgpr2 lane "; !strings.HasPrefix(c.Reason, want) {
		t.Errorf("the reason is %q", c.Reason)
	}
}

func TestTheCarryOfAScalarPseudoIsNotShown(t *testing.T) {
	const code = "%0:sreg_32, %1:sreg_64_xexec = S_UADDO_PSEUDO 1, 2; %2:vgpr_32 = V_ADD_U32_e32 %0, $vgpr0"
	if body := mir.Body(check(t, read(t, code), "V_ADD_U32_e64", always).Before); !strings.Contains(body, "EPILOG implicit %2\n") {
		t.Errorf("the sum should be all that is shown:\n%s", body)
	}
}
