package llvmir

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

const module = `
%pair = type { i8, double }
%loop = type { %loop, %loop }
; define void @comment() {
define internal amdgpu_kernel void @"a\22b"(i8 zeroext, float addrspace(3)* %lds,
    ptr addrspace(4) byref(%pair) align 16 %s, [3 x i16] %a, i64 inreg %n) #0 "denormal-fp-math-f32"="ieee,preserve-sign" !dbg !1 !reqd_work_group_size !0 {
  call void asm "}", ""() ; }
  ret void
}
define { i32, i32 } @second(%loop %l, ...) { unreachable }
attributes #0 = { nounwind "amdgpu-ieee"="false" "denormal-fp-math"="preserve-sign" }
!0 = !{i32 8, i32 4, i32 1}
`

func TestSignatureAndAttributes(t *testing.T) {
	m := Scan(module)
	if len(m.Functions) != 2 || m.Function("second").ABI("").Convention != prog.Callable {
		t.Fatalf("found %d functions", len(m.Functions))
	}
	f := m.Function(`a"b`)
	want := prog.ABI{Convention: prog.Kernel, RequiredWorkGroup: [3]int{8, 4, 1}, Params: []prog.Param{
		{Bits: 8, ZeroExt: true},
		{Name: "lds", Bits: 32, Offset: 4, IsPointer: true, AddrSpace: 3},
		{Name: "s", Bits: 128, Offset: 16, AddrSpace: 4, Align: 16},
		{Name: "a", Bits: 48, Offset: 32},
		{Name: "n", Bits: 64, Offset: 40, InReg: true},
	}}
	if diff := cmp.Diff(want, f.ABI("amdgcn-amd-amdhsa")); diff != "" {
		t.Error(diff)
	}
	if offset := f.ABI("amdgcn").Params[0].Offset; offset != 36 {
		t.Errorf("with no runtime, arguments start at %d", offset)
	}
	if mode := f.Mode(); mode != isa.ModeDX10Clamp|isa.ModeF32DenormalsOut {
		t.Errorf("the mode is %#x", mode)
	}
}

func TestRewrite(t *testing.T) {
	m := Scan(module)
	if m.Rewrite(func(f *Function) string { return f.Compiled(f.Name, "") }) != module {
		t.Error("an edit that changes nothing changed the module")
	}
	f := m.Functions[0]
	if got := f.Compiled("copy", "#1"); !strings.Contains(got, "@copy(") || !strings.Contains(got, `sign" #1`) || strings.Contains(got, "!dbg") {
		t.Error(got)
	}
	if got := f.Uncompiled(); !strings.HasPrefix(got, `define available_externally amdgpu_kernel void @"a\22b"(`) {
		t.Error(got)
	}
}

func FuzzScan(f *testing.F) {
	f.Add(module)
	f.Add("@table = addrspace(4) constant [2 x i32] [i32 1, i32 2]\ndefine void @\"a\\22b\"() {\n")
	f.Fuzz(func(t *testing.T, text string) {
		m := Scan(text)
		m.Globals()
		rewritten := 0
		m.Rewrite(func(*Function) string { rewritten++; return "" })
		if rewritten != len(m.Functions) {
			t.Errorf("%d of %d functions are rewritten", rewritten, len(m.Functions))
		}
		if name := Unquote(Quote(text)); name != text {
			t.Errorf("the name %q comes back as %q", text, name)
		}
	})
}
