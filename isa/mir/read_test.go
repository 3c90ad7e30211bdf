package mir_test

import (
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/wellformed"
)

//go:embed testdata/kernel.mir
var sample string

func read(t testing.TB, text string, opts mir.Options) *prog.Module {
	t.Helper()
	m, err := mir.Read("test.mir", []byte(text), opts)
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, text)
	}
	return m
}

func printed(t testing.TB, llvm int, functions ...*prog.Function) string {
	t.Helper()
	text, err := mir.Print(&prog.Module{Functions: functions}, llvm)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// file wraps instructions so that the first stands at line 5, column 5.
func file(instructions string) string {
	return "---\nname: f\nbody: |\n  bb.0:\n    " + strings.ReplaceAll(instructions, "\n", "\n    ") + "\n"
}

func TestHeader(t *testing.T) {
	m := read(t, sample, mir.Options{})
	kernel, shader := m.Functions[0], m.Functions[1]
	want := &prog.ABI{
		Convention: prog.Kernel,
		Params: []prog.Param{
			{Name: "out", Bits: 64, IsPointer: true, AddrSpace: 1, Align: 16, NoAlias: true},
			{Name: "n", Bits: 16, Offset: 8, SignExt: true},
			{Name: "v", Bits: 96, ElemBits: 32, Offset: 16, IsFloat: true},
		},
		Preloads: []prog.Preloaded{{What: prog.WorkItemIDX, Reg: isa.V(0, 1), Mask: 1023}},
		LiveIns:  []isa.Reg{isa.V(0, 1)}, MinWorkGroup: 1, MaxWorkGroup: 128, LDSBytes: 64, StackPointer: isa.S(32, 1),
	}
	for what, diff := range map[string]string{
		"ABI":         cmp.Diff(want, kernel.ABI),
		"target":      cmp.Diff(isa.Target{Name: "gfx1030", Arch: isa.GFX1030, Lanes: 64}, kernel.Target),
		"mode":        cmp.Diff(isa.DefaultMode&^isa.ModeF32DenormalsOut, kernel.Mode),
		"stack":       cmp.Diff([]prog.StackObject{{Name: "slot", Size: 4, Align: 4}}, kernel.Stack),
		"successors":  cmp.Diff([]int{2, 1}, kernel.Blocks[0].Succs),
		"symbol":      cmp.Diff(prog.Symbol{Text: "target-flags(amdgpu-abs32-lo) @table + 8", Global: "table", Offset: 8, Reloc: "amdgpu-abs32-lo"}, kernel.Symbols[0]),
		"RUN line":    cmp.Diff("gfx803", shader.Target.Name),
		"shader mode": cmp.Diff(isa.DefaultModeInShaders, shader.Mode),
	} {
		if diff != "" {
			t.Errorf("%s: %s", what, diff)
		}
	}
}

func TestTarget(t *testing.T) {
	for _, c := range []struct {
		comment string
		opts    mir.Options
		want    string
	}{
		{"", mir.Options{}, "gfx900 64 "},
		{"# RUN: llc -mtriple=amdgcn -run-pass=none", mir.Options{}, "generic 64 "},
		{"# RUN: llc -mcpu=gfx1100", mir.Options{}, "gfx1100 32 "},
		{"# RUN: llc -mcpu=gfx1100 -mattr=+wavefrontsize64", mir.Options{}, "gfx1100 64 "},
		{"# RUN: llc -mcpu=gfx1100", mir.Options{Lanes: 64}, "gfx1100 64 "},
		{"# RUN: llc -mcpu=gfx1100", mir.Options{Target: isa.DefaultTarget}, "gfx900 64 "},
		{"# RUN: llc -mcpu=gfx9999", mir.Options{}, "gfx9999 64 processor gfx9999 (the nearest that is known is gfx909)"},
	} {
		f := read(t, c.comment+"\n"+file("S_ENDPGM 0"), c.opts).Functions[0]
		if got := fmt.Sprint(f.Target.Name, " ", f.Target.Lanes, " ", f.Unsupported); got != c.want {
			t.Errorf("%q, %+v: got %q, want %q", c.comment, c.opts, got, c.want)
		}
	}
}

func TestHowAFileIsSavedChangesNothing(t *testing.T) {
	want := printed(t, 22, read(t, sample, mir.Options{}).Functions...)
	ir, functions, _ := strings.Cut(sample, "...\n")
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(sample, "\n", "\r\n"),
		"byte-order mark": "\ufeff" + sample,
		"no last newline": strings.TrimSuffix(sample, "\n...\n"),
		"tabs":            ir + "...\n" + strings.NewReplacer("\n    ", "\n\t\t", "\n  ", "\n\t").Replace(functions),
		"comments":        strings.ReplaceAll(sample, "\nbody:", "\n# näme: x\nbody:"),
	} {
		if diff := cmp.Diff(want, printed(t, 22, read(t, text, mir.Options{}).Functions...)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	padded := read(t, strings.ReplaceAll(sample, "\n", " \t\n"), mir.Options{}).Functions[0]
	if diff := cmp.Diff(mir.Body(read(t, sample, mir.Options{}).Functions[0]), mir.Body(padded)); diff != "" {
		t.Errorf("trailing blanks: %s", diff)
	}
}

func TestDialects(t *testing.T) {
	const buffer = "$vgpr0 = BUFFER_LOAD_DWORD_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, 0, 4, "
	for _, c := range []struct {
		llvm      int
		old, want string
	}{
		{0, "S_ENDPGM", "S_ENDPGM 0"},
		{0, "frame-setup CFI_INSTRUCTION offset $vgpr40, 256", "frame-setup CFI_INSTRUCTION offset $vgpr40, 256"},
		{0, "$vgpr0 = V_ADD_I32_e32 1, $vgpr1", "$vgpr0 = V_ADD_CO_U32_e32 1, $vgpr1, implicit-def $vcc, implicit $exec"},
		{0, "$vgpr0, $vcc = V_ADD_I32_e64 1, $vgpr1", "$vgpr0, $vcc = V_ADD_CO_U32_e64 1, $vgpr1, 0, implicit $exec"},
		{0, "$vgpr0 = V_ADD_I32_e64 1, $vgpr1, -1", "$vgpr0 = V_ADD_I32_e64 1, $vgpr1, 1, implicit $exec"},
		{0, "$vgpr0 = V_CNDMASK_B32_e64 1, 2, $vcc", "$vgpr0 = V_CNDMASK_B32_e64 0, 1, 0, 2, $vcc, implicit $exec"},
		{0, "$vgpr0 = V_MUL_LO_U32 1, 2", "$vgpr0 = V_MUL_LO_U32_e64 1, 2, implicit $exec"},
		{0, "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 8, 1, 0, 1", "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 8, 5, implicit $exec"},
		{8, buffer + "0, 1, 0", buffer + "2, 0, implicit $exec"},
		{14, buffer + "2, 0, 1", buffer + "2, 1, implicit $exec"},
		{14, buffer + "0, 1, 0", buffer + "0, 1, 0"}, // tfe is not modelled
		{19, "$vgpr0 = V_MOV_B32_sdwa 1, $vgpr1, 0, 6, 0, 0", "$vgpr0 = V_MOV_B32_sdwa 16, $vgpr1, 0, 6, 0, 0, implicit $exec"},
		{22, "$vgpr0 = V_MOV_B32_sdwa 1, $vgpr1, 0, 6, 0, 0", "$vgpr0 = V_MOV_B32_sdwa 1, $vgpr1, 0, 6, 0, 0, implicit $exec"},
		{0, "$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 1, 15, 15, -1", "$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 1, 15, 15, 1, implicit $exec"},
		{0, "$vgpr0 = nsw NEW_OPCODE $lds_direct, float 1.0, debug-location !3", "$vgpr0 = nsw NEW_OPCODE $lds_direct, float 1.0, debug-location !3"},
	} {
		f := read(t, file(c.old), mir.Options{LLVM: c.llvm}).Functions[0]
		if got := mir.FormatInstr(f, &f.Blocks[0].Instrs[0]); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.old, got, c.want)
		}
	}
}

func TestErrorsGivePlaceAndCause(t *testing.T) {
	for text, want := range map[string]string{
		file("$sgpr0 = S_MOV_B32 1, 2"):                   "5:5: S_MOV_B32 takes 1 operands, not 2",
		file("S_MOV_B32 1"):                               "5:5: S_MOV_B32 defines 1 registers, not 0",
		file("S_BRANCH %bb.3"):                            "5:5: there is no block bb.3",
		file("$sgpr0 = COPY $vgpr256"):                    "5:19: $vgpr256 is out of range",
		file("$sgpr0 = COPY $sgpr0_sgpr2"):                "5:19: $sgpr0_sgpr2 is not a register",
		file("$sgpr0 = COPY %x"):                          "5:5: %x has no register class",
		file("%0:vgpr_33 = IMPLICIT_DEF"):                 `5:5: "vgpr_33" is not a register class`,
		file("%0:vreg_64 = COPY %0.sub2"):                 "5:5: %0 is of class vreg_64, which has no sub2",
		file("$sgpr0 = S_MOV_B32 %stack.0"):               "5:24: there is no stack object %stack.0",
		file("$sgpr0 = S_MOV_B32 99999999999999999999"):   `5:24: "99999999999999999999" is not a 64-bit integer`,
		file("$sgpr0 ="):                                  "5:13: expected an opcode before the end of the line",
		file("S_NOP 0\nbb.0:"):                            "6:5: bb.0 is defined twice",
		file("BUNDLE {"):                                  "6:1: the bundle has no closing brace",
		file("S_NOP 0" + strings.Repeat(", 0", 1<<15)):    "limit of 32768 operands",
		"name: f\nstack:\n  - { id: 0 }\n  - { id: x }\n": "4:1: in stack: cannot construct",
		"body: |\n":          "1:1: the function has no name",
		"v_mov_b32 v0, v1\n": "1:1: expected a key of a machine function",
	} {
		_, err := mir.Read("test.mir", []byte(text), mir.Options{})
		if located := new(prog.Error); !errors.As(err, &located) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestTruncatedFilesDoNotPanic(t *testing.T) {
	for end := range len(sample) {
		m, err := mir.Read("cut.mir", []byte(sample[:end]), mir.Options{})
		if located := new(prog.Error); err == nil {
			printed(t, 22, m.Functions...)
		} else if !errors.As(err, &located) {
			t.Errorf("cut at %d: %v", end, err)
		}
	}
}

func TestSparseNumbersTakeNoRoom(t *testing.T) {
	f := passtest.Read(t, isa.DefaultTarget, "%3:sreg_32 = S_MOV_B32 0\n%2000000000:sreg_32 = COPY %3")
	if want := "bb.0:\n  %3:sreg_32 = S_MOV_B32 0\n  %4:sreg_32 = COPY %3\n"; mir.Body(f) != want {
		t.Errorf("got\n%s", mir.Body(f))
	}
}

// FuzzRead holds that no input panics, and that what is read can be checked,
// printed and read again.
func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Add("--- |\ndefine")
	f.Add(file("%0:_(s32) = G_CONSTANT i32 1\nDBG_VALUE %0, $noreg, !1, !DIExpression(), debug-location !2"))
	f.Add(file("successors: %bb.0(0x80000000)\n%0:vgpr_32 = PHI %1, %bb.0\n%1:vgpr_32 = V_MAC_F32_e32 1, %0, killed %0(tied-def 0)"))
	f.Fuzz(func(t *testing.T, text string) {
		m, err := mir.Read("fuzz.mir", []byte(text), mir.Options{})
		if located := new(prog.Error); err != nil && !errors.As(err, &located) {
			t.Fatalf("the error has no place: %v", err)
		}
		if err != nil {
			return
		}
		_, _ = mir.Print(m, mir.Oldest) // it may refuse
		for _, function := range m.Functions {
			wellformed.Check(function)
			if function.Unsupported != "" || len(function.Stack) > 0 || len(function.Symbols) > 0 {
				continue
			}
			again, err := mir.ReadBody("again", mir.Body(function), function.Target)
			if err != nil || again.NumInstrs() != function.NumInstrs() {
				t.Fatalf("%v\n%s", err, mir.Body(function))
			}
		}
	})
}
