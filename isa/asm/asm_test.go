package asm_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/asm"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

func read(t *testing.T, cpu, text string) *prog.Module {
	t.Helper()
	var options asm.Options
	if cpu != "" {
		options.Target = passtest.Target(t, cpu)
	}
	m, err := asm.Read("test.s", []byte(text), options)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// explicit spells f's instructions as MIR does, without their implicit operands.
func explicit(f *prog.Function) string {
	var lines []string
	for _, in := range f.Instrs {
		line, _, _ := strings.Cut(mir.FormatInstr(f, in), " implicit")
		lines = append(lines, strings.NewReplacer("(tied-def 0)", "", "$", "").Replace(strings.TrimSuffix(line, ",")))
	}
	return strings.Join(lines, "; ")
}

// The encodings of symbolic operands are those that llvm-mc -show-encoding gives.
var instructions = []struct{ cpu, text, want string }{
	{"gfx803", "v_add_u32 v1, vcc, v0, v1", "vgpr1 = V_ADD_CO_U32_e32 vgpr0, vgpr1"},
	{"gfx803", "v_add_u32 v1, s[2:3], v0, 1", "vgpr1, sgpr2_sgpr3 = V_ADD_CO_U32_e64 vgpr0, 1, 0"},
	{"gfx900", "V_ADD_U32 v1, v0, s1", "vgpr1 = V_ADD_U32_e64 vgpr0, sgpr1, 0"},
	{"gfx900", "v_cmp_eq_u32 v0, v1", "V_CMP_EQ_U32_e32 vgpr0, vgpr1"},
	{"gfx900", "v_mov_b32 v0, 0xffffffff", "vgpr0 = V_MOV_B32_e32 -1"},
	{"gfx900", "v_mov_b32 v[2*3], -(1+2*3)|1<<4", "vgpr6 = V_MOV_B32_e32 -7"},
	{"gfx900", "n = 1\nn = n + 2\ns_mov_b32 s[n], n\nn = 9", "sgpr3 = S_MOV_B32 3"},
	{"gfx900", "n = 0\n" + strings.Repeat("n = n + 1\n", 2000) + "s_nop n", "S_NOP 2000"},
	{"gfx900", "s_mov_b64 [s4, s5], -1", "sgpr4_sgpr5 = S_MOV_B64 -1"},
	{"gfx900", "s_mov_b32 s9, SCRATCH_RSRC_DWORD1", "sgpr9 = S_MOV_B32 &SCRATCH_RSRC_DWORD1"},
	{"gfx900", ".L1:\ns_add_u32 s4, s4, (.L1-.Lpost_getpc0)&4294967295\ns_setpc_b64 s[4:5]", "sgpr4 = S_ADD_U32 sgpr4, 0; S_BRANCH %bb.0"},
	{"gfx900", "v_add_f16 v0, -1.0, v1", "vgpr0 = V_ADD_F16_e32 48128, vgpr1"},
	{"gfx900", "v_ceil_f64 v[0:1], 0x40590000", "vgpr0_vgpr1 = V_CEIL_F64_e32 4636737291354636288"},
	{"gfx900", "v_add_f32 v0, -|v1|, neg(2.0) clamp div:2", "vgpr0 = V_ADD_F32_e64 3, vgpr1, 1, 1073741824, 1, 3"},
	{"gfx900", "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0", "vgpr0 = V_MOV_B32_dpp vgpr0, vgpr1, 273, 15, 15, 1"},
	{"gfx900", "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:1", "vgpr0 = V_MOV_B32_dpp vgpr0, vgpr1, 273, 15, 15, 1"},
	{"gfx900", "v_mov_b32_dpp v0, v1 quad_perm:[1,0,3,2] row_mask:0xa", "vgpr0 = V_MOV_B32_dpp vgpr0, vgpr1, 177, 10, 15, 0"},
	{"gfx1030", "v_mov_b32 v0, v1 dpp8:[1,0,0,0,0,0,0,1] fi:1", "vgpr0 = V_MOV_B32_dpp8 vgpr0, vgpr1, 2097153, 234"},
	{"gfx900", "v_mov_b32 v0, sext(v1) dst_sel:WORD_1 src0_sel:BYTE_2", "vgpr0 = V_MOV_B32_sdwa 16, vgpr1, 0, 5, 2, 2"},
	{"gfx900", "v_pk_add_f16 v0, v1, v2 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[0,1]", "vgpr0 = V_PK_ADD_F16 4, vgpr1, 10, vgpr2, 0, 0, 0, 0, 0"},
	{"gfx900", "v_mad_u16 v0, v1, v2, v3 op_sel:[0,1,0,1]", "vgpr0 = V_MAD_U16_gfx9_e64 8, vgpr1, 4, vgpr2, 0, vgpr3, 0, 0"},
	{"gfx1100", "v_add_f16 v0.h, v1.l, v2.h", "vgpr0_hi16 = V_ADD_F16_t16_e32 vgpr1_lo16, vgpr2_hi16"},
	{"gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_add_nc_u32 v1, 3, v0", "vgpr0, vgpr1 = V_DUAL_MOV_B32_e32_X_ADD_U32_e32_gfx11 vgpr1, 3, vgpr0"},
	{"gfx1100", "s_load_b64 s[0:1], s[2:3], null", "sgpr0_sgpr1 = S_LOAD_DWORDX2_IMM sgpr2_sgpr3, 0, 0"},
	{"gfx900", "global_load_dword v0, v1, s[2:3] offset:-8 glc slc", "vgpr0 = GLOBAL_LOAD_DWORD_SADDR sgpr2_sgpr3, vgpr1, -8, 3"},
	{"gfx900", "global_load_dword v[2:3], off offset:4 lds", "GLOBAL_LOAD_LDS_DWORD vgpr2_vgpr3, 4, 0"},
	{"gfx950", "v_cvt_f32_bf16 v0, 0.71", "vgpr0 = V_CVT_F32_BF16_e32 16182"},
	{"gfx950", "v_cvt_f32_bf16 v0, 0.15915494", "vgpr0 = V_CVT_F32_BF16_e32 15906"},
	{"gfx900", "s_add_u32 s0, s0, table@rel32@lo+4", "sgpr0 = S_ADD_U32 sgpr0, target-flags(amdgpu-rel32-lo) @table + 4"},
	{"gfx900", "s_waitcnt vmcnt(17) & lgkmcnt(0)", "S_WAITCNT 16497"},
	{"gfx1100", "s_waitcnt lgkmcnt(0)", "S_WAITCNT 64519"},
	{"gfx1100", "s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)", "S_DELAY_ALU 1169"},
	{"gfx900", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3", "S_SETREG_IMM32_B32 3, 2305"},
	{"gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,16)", "vgpr0 = DS_SWIZZLE_B32 vgpr1, 16415, 0"},
	{"gfx900", `ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM,"01pip")`, "vgpr0 = DS_SWIZZLE_B32 vgpr1, 2311, 0"},
	{"gfx900", "image_load v0, v0, s[0:7] dmask:1", "image_load v0, v0, s[0:7] dmask:1"},
	{"gfx900", "s_nop 0\n.long 0xbf800000", "S_NOP 0; .long 0xbf800000"},
	{"gfx900", "1: s_nop 0\ns_cbranch_scc1 1f\ns_branch 1b\n1:", "S_NOP 0; S_CBRANCH_SCC1 %bb.2; S_BRANCH %bb.0"},
}

func TestInstructions(t *testing.T) {
	for _, c := range instructions {
		if got := explicit(read(t, c.cpu, c.text).Functions[0]); got != c.want {
			t.Errorf("%s\nreads as %s\n  and not %s", c.text, got, c.want)
		}
	}
}

var faults = []struct{ text, want string }{
	{"v_mov_b32 v0", "1:13: v_mov_b32 on gfx900: too few operands: expected 2"},
	{"v_mov_b32 v0, v1, v2", "1:19: v_mov_b32 on gfx900: too many operands: expected 2"},
	{"\n  v_mov_b32 v256, 0", "2:13: register out of range: v0 to v255 exist"},
	{"s_mov_b64 s0, 0", "1:11: s_mov_b64 on gfx900: expected 2 SGPRs"},
	{"v_mov_b32 v0, 0x100000000", "1:15: v_mov_b32 on gfx900: expected one VGPR"},
	{"v_mov_b32 v0, x", `1:15: v_mov_b32 on gfx900: "x" is no register, and nothing defines it`},
	{"v_mov_b32 v0, v1 row_shr:16", "1:26: 16 is outside the range from 1 to 15"},
	{"v_mov_b32 v0, v1 row_share:1", "1:18: v_mov_b32 on gfx900: it takes no row_share"},
	{"v_mov_b32 v0, v1 row_sh:1", `1:18: unknown modifier "row_sh"; the nearest is "row_shl"`},
	{"global_store_dword v[0:1], v2, off lds", "it cannot load into LDS"},
	{"s_branch nowhere", `1:10: no instruction has the label "nowhere"`},
	{"a:\na:", `2:1: the label "a" is defined twice`},
	{"s_nop 1/0", "1:8: division by zero"},
	{"s_nop " + strings.Repeat("(", 1000), "an expression nested deeper than the limit"},
	{".data\n.zero 1<<40", "2:7: 1099511627776 is outside the range"},
	{".amdhsa_kernel k\n", "the file ends inside"},
	{`.amdgcn_target "amdgcn-amd-amdhsa--gfx9000"`, `1:16: unknown target "gfx9000"`},
	{".lnog 1", "1:1: unknown directive .lnog"},
	{".rept 2\n.endr", "1:1: this directive needs llvm-mc, which is not on PATH; it is in the package llvm"},
	{".rept 2000\n.rept 0x800 ; inner\ns_nop 0\n.endr\n.endr", "3:1: repetition takes the file past the limit"},
	{".rept 2000000\n.long 0\n.endr\ns_nop 0", "needs llvm-mc"},
	{"\x7fELF", "1:1: an ELF file that is no AMDGPU code object"},
}

func TestFaults(t *testing.T) {
	t.Setenv("PATH", "")
	for _, c := range faults {
		if _, err := asm.Read("test.s", []byte(c.text), asm.Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q gives %v, not %s", c.text, err, c.want)
		}
	}
}

func sample(t testing.TB) string {
	text, err := os.ReadFile("testdata/lookup.s")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// outline is what must not depend on the form that a module came in.
func outline(m *prog.Module) map[string]any {
	parts := map[string]any{}
	for _, f := range m.Functions {
		for b := range f.Blocks {
			f.Blocks[b].Name = ""
		}
		parts[f.Name] = []any{explicit(f), f.Target, f.Mode, *f.ABI}
	}
	for _, g := range m.Globals {
		if !strings.HasSuffix(g.Name, ".kd") {
			parts[g.Name] = g.Data
		}
	}
	return parts
}

func TestKernel(t *testing.T) {
	m := read(t, "", sample(t))
	want := prog.ABI{
		Convention: prog.Kernel, CodeObject: 5, LDSBytes: 32, MaxWorkGroup: 256,
		Params: []prog.Param{{Name: "out", Bits: 64, IsPointer: true, AddrSpace: 1}, {Bits: 64, ElemBits: 32, IsFloat: true, Offset: 8}},
		Preloads: []prog.Preloaded{
			{What: prog.KernargSegmentPtr, Reg: isa.S(0, 2)}, {What: prog.WorkGroupIDX, Reg: isa.S(4, 1)},
			{What: prog.WorkItemIDX, Reg: isa.V(0, 1), Mask: 0x3ff}, {What: prog.WorkItemIDY, Reg: isa.V(0, 1), Mask: 0xffc00},
		},
		PreloadedArguments: isa.S(2, 2),
	}
	if diff := cmp.Diff(want, *m.Functions[0].ABI); diff != "" {
		t.Error(diff)
	}
	if got, want := m.Functions[0].Mode, isa.DefaultMode&^(isa.ModeF32DenormalsIn|isa.ModeF32DenormalsOut); got != want {
		t.Errorf("MODE is %#x, not %#x", got, want)
	}
	if diff := cmp.Diff([]prog.Global{{Name: "table", Data: []byte("\x01\x00\x00\x00\xfe\xffa;\x00\x00\x80\x3f\x07\x07\x07\x07")}}, m.Globals); diff != "" {
		t.Error(diff)
	}
}

const legacyKernel = `.hsa_code_object_version 2, 0
.hsa_code_object_isa 8, 0, 3, "AMD", "AMDGPU"
.amdgpu_hsa_kernel k
k:	.amd_kernel_code_t
		enable_sgpr_kernarg_segment_ptr = 1
		compute_pgm_rsrc2_user_sgpr = 4
		enable_sgpr_workgroup_id_y = 1
		float_mode = 192
		workgroup_group_segment_byte_size = 48
	.end_amd_kernel_code_t
	s_endpgm
`

func checkLegacyKernel(t *testing.T, f *prog.Function) {
	want := prog.ABI{Convention: prog.Kernel, CodeObject: 2, LDSBytes: 48, Preloads: []prog.Preloaded{
		{What: prog.KernargSegmentPtr, Reg: isa.S(0, 2)}, {What: prog.WorkGroupIDY, Reg: isa.S(4, 1)}, {What: prog.WorkItemIDX, Reg: isa.V(0, 1)},
	}}
	if diff := cmp.Diff(want, *f.ABI); diff != "" || f.Target.Name != "gfx803" || f.Mode != 192 {
		t.Errorf("%s with MODE %d\n%s", f.Target.Name, f.Mode, diff)
	}
}

func TestLegacyDescriptor(t *testing.T) { checkLegacyKernel(t, read(t, "", legacyKernel).Functions[0]) }

func TestLegacyCodeObject(t *testing.T) {
	command := exec.Command(tooltest.Path(t, "llvm-mc-14"), "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx803", "--amdhsa-code-object-version=2", "-filetype=obj")
	command.Stdin = strings.NewReader(legacyKernel)
	object, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	checkLegacyKernel(t, read(t, "", string(object)).Functions[0])
}

func TestPreloadGuard(t *testing.T) {
	m := read(t, "gfx942", "k: s_trap 2\n.fill 63, 4, 0xbf800000\ns_endpgm\n.amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_preload_length 1\n.end_amdhsa_kernel")
	if got := explicit(m.Functions[0]); got != "S_ENDPGM 0" {
		t.Errorf("got %s", got)
	}
}

func TestMasksDecideAnUnstatedWaveSize(t *testing.T) {
	for mask, want := range map[string]int{"vcc_lo": 32, "vcc": 64} {
		if got := read(t, "gfx1030", "v_cmp_eq_u32 "+mask+", v0, v1").Functions[0].Target.Lanes; got != want {
			t.Errorf("%s gives %d lanes, not %d", mask, got, want)
		}
	}
}

func TestSavedOnWindows(t *testing.T) {
	saved := "\ufeff" + strings.ReplaceAll(sample(t), "\n", " \r\n")
	if diff := cmp.Diff(outline(read(t, "", sample(t))), outline(read(t, "", saved))); diff != "" {
		t.Error(diff)
	}
}

func TestMacros(t *testing.T) {
	tooltest.Path(t, "llvm-mc-22")
	m := read(t, "gfx803", ".macro twice r\n.rept 2\nv_add_u32 v\\r, vcc, 1, v\\r\n.endr\n.endm\ntwice 3\n")
	if got, want := explicit(m.Functions[0]), "vgpr3 = V_ADD_CO_U32_e32 1, vgpr3; vgpr3 = V_ADD_CO_U32_e32 1, vgpr3"; got != want {
		t.Errorf("got %s, not %s", got, want)
	}
}

func TestCodeObjects(t *testing.T) {
	object, linked := filepath.Join(t.TempDir(), "k.o"), filepath.Join(t.TempDir(), "k.hsaco")
	for step, command := range []*exec.Cmd{
		exec.Command(tooltest.Path(t, "llvm-mc-22"), "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", "testdata/lookup.s", "-o", object),
		exec.Command(tooltest.Path(t, "ld.lld-22"), "-shared", object, "-o", linked),
	} {
		complaints, err := command.CombinedOutput()
		data, readErr := os.ReadFile(command.Args[len(command.Args)-1])
		if err = errors.Join(err, readErr); err != nil {
			t.Fatalf("%v: %s", err, bytes.TrimSpace(complaints))
		}
		if diff := cmp.Diff(outline(read(t, "", sample(t))), outline(read(t, "", string(data)))); diff != "" {
			t.Errorf("step %d: %s", step, diff)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Setenv("PATH", "")
	f.Add(sample(f), false)
	f.Add("0000000000000100 <f>:\n s_getpc_b64 s[0:1] // 000000000100: BE801C00\n s_add_u32 s0, s0, 4 // 000000000104: 80008400\n"+
		" s_addc_u32 s1, s1, 0 // 000000000108: 82018001\n 000000000000010c:  R_AMDGPU_REL32_HI f+0xc\n s_branch 65532 // 00000000010C: BF82FFFC\n", false)
	for _, c := range instructions {
		f.Add(c.text, len(c.cpu) > len("gfx900"))
	}
	for _, c := range faults {
		f.Add(c.text, false)
	}
	rdna, _ := isa.LookupTarget("gfx1100")
	f.Fuzz(func(t *testing.T, text string, isRDNA bool) {
		var options asm.Options
		if isRDNA {
			options.Target = rdna
		}
		m, err := asm.Read("fuzz.s", []byte(text), options)
		if placed := new(prog.Error); err != nil && (!errors.As(err, &placed) || placed.Pos.Line < 1) {
			t.Fatalf("an error with no place: %v", err)
		}
		for i := 0; err == nil && i < len(m.Functions); i++ {
			if body := mir.Body(m.Functions[i]); !strings.HasPrefix(body, "bb.0") {
				t.Fatalf("a function prints as %q", body)
			}
		}
	})
}
