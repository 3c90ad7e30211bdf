package equiv_test

import (
	"encoding/json"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A rewrite is two functions in one text: "{a|b}" is a before and b after. A
// semicolon ends a line, and "v1" and "s1" stand for "$vgpr1" and "$sgpr1".
type rewrite struct {
	name, code string
	want       equiv.Verdict
	reason     string // a part of it
}

const returnV0 = "; SI_RETURN_TO_EPILOG v0"

var rewrites = []rewrite{
	{"commuted", "v0 = V_ADD_U32_e32 {v0, v1|v1, v0}" + returnV0, equiv.Agree, ""},
	{"wrongly commuted", "v0 = V_SUB_U32_e32 {v0, v1|v1, v0}" + returnV0, equiv.Differ, "$vgpr0 lane"},
	{"renumbered", "{%1|%7}:vgpr_32 = COPY v1; v0 = COPY {%1|%7}" + returnV0, equiv.Unchanged, ""},
	{"only at the program's own constant", "$vcc = V_CMP_{LE|LT}_U32_e64 v0, s4; s4 = S_MOV_B32 305419896; $vcc = V_CMP_{LE|LT}_U32_e64 v0, s4; SI_RETURN_TO_EPILOG $vcc", equiv.Differ, "$vcc"},

	// Evidence.
	{"nothing is observed", "v0 = V_ADD_U32_e32 {v0, v1|v1, v0}; S_ENDPGM 0", equiv.Inconclusive, "nothing defined"},
	{"the change is dead", "v2 = V_{ADD|SUB}_U32_e32 v0, v1" + returnV0, equiv.Inconclusive, "reaches no defined"},
	{"the change is never run", "S_BRANCH %bb.2; bb.1:; v0 = V_{ADD|SUB}_U32_e32 v0, v1; bb.2:" + returnV0, equiv.Inconclusive, "reaches no defined"},
	{
		"the change runs in no lane", "s4_sgpr5 = S_AND_SAVEEXEC_B64 0; v0 = V_{ADD|SUB}_U32_e32 v0, v1; $exec = COPY s4_sgpr5" + returnV0,
		equiv.Inconclusive, "reaches no defined",
	},
	{"the change is undefined", "v1 = IMPLICIT_DEF; v1 = V_{ADD|SUB}_U32_e32 v0, v1; SI_RETURN_TO_EPILOG v0, v1", equiv.Inconclusive, "reaches no defined"},
	{"dead code goes", "{v2 = V_NOT_B32_e32 v0;|} v0 = V_NOT_B32_e32 v1" + returnV0, equiv.Agree, ""},
	{"every input branches on rubbish", "$vcc = IMPLICIT_DEF; S_CBRANCH_VCCZ %bb.1; bb.1:; v0 = V_{ADD|SUB}_U32_e32 v0, v1" + returnV0, equiv.Inconclusive, "branch on an undefined"},

	// Refinement.
	{"undefined may become anything", "v1 = {IMPLICIT_DEF|COPY v0}; v0 = V_ADD_U32_e32 {v0, v2|v2, v0}; SI_RETURN_TO_EPILOG v0, v1", equiv.Agree, ""},
	{"defined may not become undefined", "v0 = {V_MOV_B32_e32 0|IMPLICIT_DEF}" + returnV0, equiv.Differ, "is undefined"},
	{"nor may a branch come to depend on rubbish", "$vcc = {S_MOV_B64 0|IMPLICIT_DEF}; S_CBRANCH_VCCZ %bb.2; bb.1:; v0 = V_NOT_B32_e32 v0; bb.2:" + returnV0, equiv.Differ, ""},
	{
		"LLVM takes VCC for lost to a class test", "$vcc = S_MOV_B64 {0|-1}; s0_sgpr1 = V_CMP_CLASS_F32_sdwa 0, v0, 0, v1, 0, 6, 6; SI_RETURN_TO_EPILOG $vcc",
		equiv.Inconclusive, "",
	},
	{"half a word is still compared", "v1 = IMPLICIT_DEF; v1 = V_LSHLREV_B32_e32 16, v1; v0 = V_OR_B32_e32 {1|2}, v1" + returnV0, equiv.Differ, ""},
	{"a broken promise frees the result", "s0 = S_LSHR_B32 s0, 0; s0 = {nuw S_ADD_U32 s0, s1|S_ADD_U32 s0, s1; s0 = S_CSELECT_B32 7, s0}; SI_RETURN_TO_EPILOG s0", equiv.Agree, ""},
	{"the payload of a computed NaN is free", "v0 = {V_MUL_F32_e32 1065353216, v1|COPY v1}" + returnV0, equiv.Agree, ""},
	{"the payload of a moved NaN is not", "v0 = {COPY v1|V_MUL_F32_e32 1065353216, v1}" + returnV0, equiv.Agree, "leave open"},
	{"contraction is no alarm", "{v0 = contract V_MUL_F32_e32 v0, v1; v0 = contract V_ADD_F32_e32 v0, v2|v0 = V_FMA_F32_e64 0, v0, 0, v1, 0, v2, 0, 0}" + returnV0, equiv.Agree, "leave open"},
	{"fusing without leave is", "{v0 = V_MUL_F32_e32 v0, v1; v0 = V_ADD_F32_e32 v0, v2|v0 = V_FMA_F32_e64 0, v0, 0, v1, 0, v2, 0, 0}" + returnV0, equiv.Differ, ""},
	{"lanes that a broadcast does not feed", "v0 = V_MOV_B32_dpp v0, v1, 322, {14|15}, 15, 0" + returnV0, equiv.Agree, ""},
	{"a commuted median of both zeros", "v0 = V_AND_B32_e32 2147483648, v0; v0 = V_MED3_F32_e64 0, {v0, 0, 0|0, 0, v0}, 0, v2, 0, 0" + returnV0, equiv.Agree, "leave open"},
	{"a median of one zero keeps its sign", "v0 = V_MED3_F32_e64 {0|1}, 0, 1, 1065353216, 0, 1065353216, 0, 0" + returnV0, equiv.Differ, ""},
	{"rival readings excuse", "v0 = V_MOV_B32_dpp v0, v1, 177, 15, 15, {0|1}" + returnV0, equiv.Agree, "leave open"},

	// What is observed.
	{"EXEC at a return", "{|$exec = S_MOV_B64 -1;} v0 = V_NOT_B32_e32 v1" + returnV0, equiv.Differ, "$exec"},
	{"but not at the end of the program", "v0 = V_ADD_U32_e32 {v0, v1|v1, v0}; {|$exec = S_MOV_B64 -1;} S_ENDPGM 0, implicit v0", equiv.Agree, ""},
	{"a negative offset written unsigned", "v0 = GLOBAL_LOAD_DWORD v0_vgpr1, {-16|4294967280}, 0" + returnV0, equiv.Agree, ""},
	{"a lost store", "{GLOBAL_STORE_DWORD v0_vgpr1, v2, 0, 0;|} S_ENDPGM 0", equiv.Differ, "global memory"},
	{"a new store", "{|GLOBAL_STORE_DWORD v0_vgpr1, v2, 0, 0;} S_ENDPGM 0", equiv.Differ, "global memory"},
	{"ending instead of returning", "{SI_RETURN_TO_EPILOG v0|S_ENDPGM 0}", equiv.Differ, "ends the program"},
	{"a hang", "bb.1:; {S_NOP 0|S_BRANCH %bb.1}; bb.2:" + returnV0, equiv.Differ, "never ends"},
	{"a long loop is not a proven hang", "bb.1:; s0 = S_ADD_U32 s0, 1; {S_NOP 0|S_BRANCH %bb.1}; bb.2:" + returnV0, equiv.Inconclusive, "out of steps"},
	{
		"a race between lanes",
		"v1 = V_MBCNT_LO_U32_B32_e64 -1, 0; v1 = V_MBCNT_HI_U32_B32_e64 -1, v1; v1 = V_LSHLREV_B32_e32 2, v1;" +
			"{DS_WRITE_B32_gfx9 v1, v2, 0, 0; v0 = DS_READ_B32_gfx9 v1, 4, 0|v0 = DS_READ_B32_gfx9 v1, 4, 0; DS_WRITE_B32_gfx9 v1, v2, 0, 0}" + returnV0,
		equiv.Agree, "",
	},

	{"an immediate that cannot be encoded", "s0_sgpr1 = S_MOV_B64{_IMM_PSEUDO|} 30064771125; SI_RETURN_TO_EPILOG s0_sgpr1", equiv.Invalid, ""},
	{"an opcode that is not modelled", "v0 = V_INTERP_P1_F32 v{0|1}, 0, 0" + returnV0, equiv.Unsupported, "V_INTERP_P1_F32"},
}

var (
	alternatives  = regexp.MustCompile(`\{([^|]*)\|([^}]*)\}`)
	shortRegister = regexp.MustCompile(`\b([sv])(\d)`)
)

func (r rewrite) side(t *testing.T, choice string) *prog.Function {
	text := shortRegister.ReplaceAllString(alternatives.ReplaceAllString(r.code, choice), "$$${1}gpr$2")
	f, err := mir.ReadBody("f", "bb.0:\n"+strings.ReplaceAll(text, ";", "\n"), isa.DefaultTarget)
	if err != nil {
		t.Fatal(err)
	}
	f.TracksLiveness = false
	return f
}

func TestVerdicts(t *testing.T) {
	checker := equiv.NewChecker(equiv.Options{Seed: 1, Replays: math.MaxInt})
	for _, r := range rewrites {
		t.Run(r.name, func(t *testing.T) {
			if got := checker.Check(r.side(t, "$1"), r.side(t, "$2")); got.Verdict != r.want || !strings.Contains(got.Reason, r.reason) {
				t.Errorf("got %v (%s), want %v (%s)", got.Verdict, got.Reason, r.want, r.reason)
			}
		})
	}
}

func TestHasteIsNoAgreement(t *testing.T) {
	const loop = "s4 = S_MOV_B32 500; bb.1:; s4 = S_SUB_U32 s4, 1; S_CMP_LG_U32 s4, 0; S_CBRANCH_SCC1 %bb.1; bb.2:; "
	for code, haste := range map[string]equiv.Options{
		loop + "v0 = V_ADD_U32_e32 {v0, v1|v1, v0}": {MaxLaps: 4},
		// Every input is replayed, since half of the result is undefined.
		"v2 = IMPLICIT_DEF; v2 = V_LSHLREV_B32_e32 16, v2; v0 = V_XOR_B32_e32 {v0, v2|v2, v0}": {MaxReplays: 1},
	} {
		r := rewrite{code: code + returnV0}
		for options, want := range map[equiv.Options]equiv.Verdict{{}: equiv.Agree, haste: equiv.Inconclusive} {
			options.Replays = math.MaxInt
			if got := equiv.NewChecker(options).Check(r.side(t, "$1"), r.side(t, "$2")); got.Verdict != want {
				t.Errorf("%+v: got %v (%s), want %v", options, got.Verdict, got.Reason, want)
			}
		}
	}
}

func TestAWitnessSurvivesJSON(t *testing.T) {
	r := rewrite{code: "v2 = V_NOT_B32_e32 v2; v0 = V_{ADD|SUB}_U32_e32 s3, v1; v0 = V_XOR_B32_e32 v0, v2" + returnV0}
	before, after, checker := r.side(t, "$1"), r.side(t, "$2"), equiv.NewChecker(equiv.Options{})
	found := checker.Check(before, after)
	if found.Witness == nil || found.Witness.CulpritOpcode != "V_SUB_U32_e32" {
		t.Fatalf("got %+v", found)
	}
	data, err := json.Marshal(found.Witness)
	if err != nil {
		t.Fatal(err)
	}
	var stored equiv.Witness
	if err := json.Unmarshal(data, &stored); err != nil {
		t.Fatal(err)
	}
	if replayed := equiv.NewChecker(equiv.Options{Seed: 99}).CheckOnly(before, after, stored.Input); replayed.Reason != found.Reason {
		t.Errorf("the replay says %q, and the original %q", replayed.Reason, found.Reason)
	}
}
