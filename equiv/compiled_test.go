package equiv_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A compiled is a rewrite of a function that has IR and a header, in which
// "«a|b»" is a before and b after, and a semicolon ends an instruction.
type compiled struct {
	name, signature, header, code string
	want                          equiv.Verdict
	reason                        string
}

const (
	kernelHeader = `machineFunctionInfo: {argumentInfo: {kernargSegmentPtr: {reg: '$sgpr0_sgpr1'}, workItemIDX: {reg: '$vgpr0'}}}`
	finished     = `frameInfo: {stackSize: 0, isCalleeSavedInfoValid: «false|true»}`
	twoSlots     = `stack: [{id: 0, size: 8, alignment: 4}, {id: 1, size: 4, alignment: 4}]`
	// storeV1 stores $vgpr1 to the element of the first argument that $vgpr0 numbers.
	storeV1   = "$sgpr2_sgpr3 = S_LOAD_DWORDX2_IMM $sgpr0_sgpr1, 0, 0; $vgpr0 = V_LSHLREV_B32_e32 2, $vgpr0; GLOBAL_STORE_DWORD_SADDR $vgpr0, $vgpr1, $sgpr2_sgpr3, 0, 0; S_ENDPGM 0"
	exchange  = "$vgpr2 = V_LSHLREV_B32_e32 2, $vgpr0; DS_WRITE_B32_gfx9 $vgpr2, $vgpr0, 0, 0; $vgpr2 = V_XOR_B32_e32 256, $vgpr2; "
	readOther = "$vgpr1 = DS_READ_B32_gfx9 $vgpr2, 0, 0; "
	giveV0    = "; SI_RETURN implicit $vgpr0"
	invert    = "$vgpr0 = V_NOT_B32_e32 $vgpr0"
)

var compiledRewrites = []compiled{
	{"zeroext holds", "i32 @f(i8 zeroext %a)", "", "$vgpr0 = «V_AND_B32_e32 255,|COPY» $vgpr0" + giveV0, equiv.Agree, ""},
	{"only if it is stated", "i32 @f(i8 %a)", "", "$vgpr0 = «V_AND_B32_e32 255,|COPY» $vgpr0" + giveV0, equiv.Differ, ""},
	{"signext after a wide parameter", "i32 @f(i64 %a, i16 signext %b)", "", "$vgpr0 = «V_BFE_I32_e64 $vgpr2, 0, 16|COPY $vgpr2»" + giveV0, equiv.Agree, ""},
	{"inreg in a shader", "amdgpu_ps i32 @f(i32 %a, i8 inreg zeroext %b)", "", "$vgpr0 = «V_AND_B32_e64 255,|COPY» $sgpr0" + giveV0, equiv.Agree, ""},
	{"pointers are aligned", "i32 @f(ptr addrspace(1) %p)", "", "$vgpr0 = V_«ADD_U|OR_B»32_e32 4, $vgpr0" + giveV0, equiv.Agree, ""},
	{
		"noalias buffers are apart", "i32 @f(ptr addrspace(1) noalias %p, ptr addrspace(1) %q, i32 %x)", "",
		"«|$vgpr5 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0;» GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr4, 0, 0; $vgpr0 = «GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0|COPY $vgpr5»" + giveV0,
		equiv.Agree, "",
	},
	{
		"others may be one", "i32 @f(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %x)", "",
		"«|$vgpr5 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0;» GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr4, 0, 0; $vgpr0 = «GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0|COPY $vgpr5»" + giveV0,
		equiv.Differ, "",
	},
	{
		"stack arguments are defined", "i32 @f(<32 x i32> %a, i32 %b, i32 %c)", "fixedStack: [{id: 0, offset: 0, size: 4}, {id: 1, offset: 4, size: 4}]",
		"$vgpr0 = BUFFER_LOAD_DWORD_OFFEN %fixed-stack.«0|1», $private_rsrc_reg, 0, 0, 0, 0" + giveV0, equiv.Differ, "",
	},
	{
		"the caller's stack is observed", "void @f(ptr addrspace(5) %p, i32 %x)", "",
		"BUFFER_STORE_DWORD_OFFEN $vgpr1, $vgpr0, $private_rsrc_reg, 0, «0|4», 0, 0; SI_RETURN", equiv.Differ, "private memory",
	},
	{
		"an index may not leave its object", "i32 @f(i32 %x)", twoSlots,
		"$vgpr1 = V_MOV_B32_e32 %stack.1; BUFFER_STORE_DWORD_OFFEN $vgpr0, $vgpr1, $private_rsrc_reg, 0, 64, 0, 0 :: (store (s32), addrspace 5); $vgpr0 = «COPY|V_NOT_B32_e32» $vgpr0" + giveV0,
		equiv.Inconclusive, "outside every stack object",
	},
	{
		"two types may not share a place", "i32 @f(ptr addrspace(1) %p, i32 %x)", "",
		"GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr2, 0, 0 :: (store (s32), !tbaa !1); $vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0 :: (load (s32), !tbaa !2); $vgpr0 = «COPY|V_NOT_B32_e32» $vgpr0" + giveV0,
		equiv.Inconclusive, "metadata",
	},
	{"a half that is returned", "i16 @f(i16 %a)", "", "$vgpr0 = V_XOR_B32_e32 «1|65537», $vgpr0; SI_RETURN implicit $vgpr0_lo16", equiv.Agree, ""},
	{"and the other", "i16 @f(i16 %a)", "", "$vgpr0 = V_XOR_B32_e32 «1|65537», $vgpr0; SI_RETURN implicit $vgpr0_hi16", equiv.Differ, ""},

	{
		"work-item IDs match the lanes", `amdgpu_kernel void @f(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="1,64"`, kernelHeader,
		"$vgpr1 = «COPY $vgpr0|V_MBCNT_LO_U32_B32_e64 -1, 0; $vgpr1 = V_MBCNT_HI_U32_B32_e64 -1, $vgpr1»; " + storeV1, equiv.Agree, "",
	},
	{
		"but only in the first wave", "amdgpu_kernel void @f(ptr addrspace(1) %p)", kernelHeader,
		"$vgpr1 = «COPY $vgpr0|V_MBCNT_LO_U32_B32_e64 -1, 0; $vgpr1 = V_MBCNT_HI_U32_B32_e64 -1, $vgpr1»; " + storeV1, equiv.Differ, "",
	},
	{"a load may not cross a barrier", "amdgpu_kernel void @f(ptr addrspace(1) %p)", kernelHeader, exchange + "«S_BARRIER; |»" + readOther + "«|S_BARRIER; »" + storeV1, equiv.Differ, ""},
	{"unless the waves raced already", "amdgpu_kernel void @f(ptr addrspace(1) %p)", kernelHeader, exchange + "«|S_BARRIER; »" + readOther + "«S_BARRIER; |»" + storeV1, equiv.Agree, ""},

	{"a callee-saved SGPR", "i32 @f(i32 %a)", finished, "«|$sgpr64 = S_MOV_B32 1; »" + invert + giveV0, equiv.Differ, "$sgpr64 changed"},
	{"one that is put back", "i32 @f(i32 %a)", finished, "«|$sgpr4 = COPY $sgpr64; $sgpr64 = S_MOV_B32 1; $sgpr64 = COPY $sgpr4; $vgpr0 = COPY $vgpr0; »" + invert + giveV0, equiv.Agree, ""},
	{"the return address", "i32 @f(i32 %a)", finished, "«|$sgpr30 = S_MOV_B32 1; »" + invert + giveV0, equiv.Differ, "another address"},
	{"an inactive lane", "i32 @f(i32 %a)", finished, "«|$vgpr1 = V_WRITELANE_B32 7, 0, $vgpr1; »" + invert + giveV0, equiv.Differ, "lane 0 of $vgpr1"},
}

func (c compiled) side(t *testing.T, which int) *prog.Function {
	t.Helper()
	text := "--- |\n  target triple = \"amdgcn-amd-amdhsa\"\n  define " + c.signature + " { unreachable }\n...\n---\nname: f\n" + c.header +
		"\nbody: |\n  bb.0:\n    " + strings.ReplaceAll(c.code, ";", "\n    ") + "\n"
	var chosen strings.Builder
	for part := range strings.SplitSeq(text, "»") {
		common, choice, _ := strings.Cut(part, "«")
		chosen.WriteString(common + strings.Split(choice+"|", "|")[which])
	}
	m, err := mir.Read(c.name, []byte(chosen.String()), mir.Options{})
	if err != nil {
		t.Fatal(err)
	}
	m.Functions[0].Compiled = true
	return m.Functions[0]
}

func TestInputsFollowTheSignature(t *testing.T) {
	checker := equiv.NewChecker(equiv.Options{Seed: 1, Replays: 1})
	for _, c := range compiledRewrites {
		t.Run(c.name, func(t *testing.T) {
			before, after := c.side(t, 0), c.side(t, 1)
			got := checker.Check(before, after)
			if got.Verdict != c.want || !strings.Contains(got.Reason, c.reason) {
				t.Fatalf("%v: %s; want %v: %s", got.Verdict, got.Reason, c.want, c.reason)
			}
			if got.Witness == nil {
				return
			}
			var saved input.Input
			data, err := json.Marshal(got.Witness.Input)
			if err == nil {
				err = json.Unmarshal(data, &saved)
			}
			if again := checker.CheckOnly(before, after, &saved); err != nil || again.Reason != got.Reason {
				t.Errorf("from JSON (%v) the witness gives %q, not %q", err, again.Reason, got.Reason)
			}
		})
	}
}

func TestRunningIntoTheNextStackObjectIsObjectedTo(t *testing.T) {
	checker := equiv.NewChecker(equiv.Options{})
	for offset, isLegal := range map[string]bool{"4": true, "8": false} {
		f := compiled{
			signature: "void @f(i32 %x)", header: twoSlots,
			code: "BUFFER_STORE_DWORD_OFFEN $vgpr0, %stack.0, $private_rsrc_reg, 0, " + offset + ", 0, 0 :: (store (s32), addrspace 5); SI_RETURN",
		}.side(t, 0)
		if err := checker.Objection(f, &input.Input{Exec: 1}); (err == nil) != isLegal {
			t.Errorf("at offset %s of 8 bytes: %v", offset, err)
		}
	}
}
