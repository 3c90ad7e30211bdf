package equiv_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

const (
	loadImage = "IMAGE_LOAD_V1_V1 v0, $sgpr8_sgpr9_sgpr10_sgpr11_sgpr12_sgpr13_sgpr14_sgpr15"
	loadTwo   = "$vgpr2_vgpr3 = IMAGE_LOAD_V2_V1 v0, $sgpr8_sgpr9_sgpr10_sgpr11_sgpr12_sgpr13_sgpr14_sgpr15"
	fields    = ", 0, 0, 0, 0, 0, 0, 0, implicit $exec"
	returnTwo = "; SI_RETURN_TO_EPILOG v2, v3"
)

// llvmRewrites are of the kinds that LLVM's own tests hold.
var llvmRewrites = []rewrite{
	{"merged image loads", "{v2 = " + loadImage + ", 1" + fields + "; v3 = " + loadImage + ", 4|" + loadTwo + ", 5}" + fields + returnTwo, equiv.Agree, ""},
	{"image channels mixed up", "{v2 = " + loadImage + ", 4" + fields + "; v3 = " + loadImage + ", 1|" + loadTwo + ", 5}" + fields + returnTwo, equiv.Differ, "$vgpr2"},
	{"an image beside a store", loadTwo + ", {3|5}" + fields + "; GLOBAL_STORE_DWORD $vgpr4_vgpr5, v2, 0, 0", equiv.Unsupported, "IMAGE_LOAD"},

	{"a probe sees EXEC", "$exec = S_{AND|ANDN2}_B64 $exec, $vcc; S_NOP 16384, implicit $exec; S_ENDPGM 0", equiv.Differ, "mark of activity"},
	{"a probe sees a scalar in a VGPR", "{s1 = S_NOT_B32 s4|v1 = V_NOT_B32_e32 s4}; S_NOP 16384, implicit {s1|v1}, implicit $exec", equiv.Agree, ""},
	{"a renamed probe that shows nothing", "S_NOP 16384, implicit undef {v1|v2}, implicit $exec", equiv.Inconclusive, "reaches no"},

	{"undef on a swap", "{|v1, v7 = V_SWAP_B32 undef v7, undef v1; }v0 = V_NOT_B32_e32 {v7|undef v1}" + returnV0, equiv.Agree, ""},
	{"undef elsewhere", "v0 = V_NOT_B32_e32 {|undef }v7" + returnV0, equiv.Differ, "undefined"},
	{"what a swap leaves of a move", "{v0 = COPY v1|v0, v1 = V_SWAP_B32 v1, v0; $vgpr0_vgpr1 = IMPLICIT_DEF}" + returnV0, equiv.Agree, ""},
	{"undef on a kept half", "{$vgpr0_hi16 = COPY $vgpr1_hi16; v0 = COPY v0|v0 = V_MOV_B32_sdwa 0, v1, 0, 5, 2, 5, implicit $exec, implicit undef v0(tied-def 0)}" + returnV0, equiv.Agree, ""},
	{"the high half of an SGPR", "s2 = COPY s1; {$sgpr1_lo16 = COPY $sgpr0_lo16|s1 = S_MOV_B32 s0}; SI_RETURN_TO_EPILOG s1", equiv.Agree, ""},
	{"the legacy fixup clears the high half", "v0 = V_DIV_FIXUP_F16_e64 0, v0, 0, v1, 0, v2, 0, 0; v0 = {V_AND_B32_e32 65535,|COPY} v0" + returnV0, equiv.Agree, ""},
	{
		"a copy behind SI_IF", "%0:sreg_64 = SI_IF $vcc, %bb.2{|; %1:sreg_64 = S_MOV_B64_term %0}; bb.1:; v0 = V_NOT_B32_e32 v0; bb.2:; SI_END_CF {%0|%1}" + returnV0,
		equiv.Agree, "",
	},

	{"SI_ELSE with its own mask", "%0:sreg_64 = COPY $vcc; {%1:sreg_64 = SI_ELSE %0, %bb.1|}; bb.1:" + returnV0, equiv.Inconclusive, "illegal: the mask"},
	{
		"a loop that gains lanes", "v0 = V_MOV_B32_e32 {1|2}; bb.1:; $exec = S_OR_B64 $exec, 1; S_CBRANCH_EXECZ %bb.1; bb.2:" + returnV0,
		equiv.Inconclusive, "illegal: a loop",
	},
	{"a branch to the next block", "{S_CBRANCH_EXECZ %bb.1|successors:}; bb.1:; S_ENDPGM 0", equiv.Inconclusive, "illegal: a conditional branch"},
}

func checkThoroughly(before, after *prog.Function) equiv.Result {
	return equiv.NewChecker(equiv.Options{Replays: math.MaxInt, OpaqueImages: true}).Check(before, after)
}

func TestWhatLLVMsTestsHold(t *testing.T) {
	for _, r := range llvmRewrites {
		t.Run(r.name, func(t *testing.T) {
			if got := checkThoroughly(r.side(t, "$1"), r.side(t, "$2")); got.Verdict != r.want || !strings.Contains(got.Reason, r.reason) {
				t.Errorf("%v (%s), want %v (%s)", got.Verdict, got.Reason, r.want, r.reason)
			}
		})
	}
}

func TestAValueInTheRegisterForAGPRCopiesIsIllegal(t *testing.T) {
	r := rewrite{code: "liveins: v63; {|v63 = COPY v1; }SI_RETURN_TO_EPILOG v63"}
	before, after := r.side(t, "$1"), r.side(t, "$2")
	after.ABI = &prog.ABI{AGPRCopy: isa.V(63, 1)}
	if got := checkThoroughly(before, after); got.Verdict != equiv.Inconclusive || !strings.Contains(got.Reason, "reserves") {
		t.Errorf("%v (%s)", got.Verdict, got.Reason)
	}
}

func TestPartOfAStackAddressIsNotCompared(t *testing.T) {
	r := rewrite{code: "v0 = V_OR_B32_e32 {%stack.0|%stack.1}, v1" + returnV0}
	if got := checkThoroughly(r.side(t, "$1"), r.side(t, "$2")); got.Verdict.IsFinding() {
		t.Errorf("%v (%s)", got.Verdict, got.Reason)
	}
}
