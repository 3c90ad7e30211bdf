package llvmir_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcnsim/gcnsim/isa/llvmir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

func TestGlobals(t *testing.T) {
	got := llvmir.Scan(`%pair = type { i8, half }
@pairs = internal addrspace(4) constant [2 x %pair] [%pair { i8 -1, half 0xH3C00 }, %pair zeroinitializer], align 2
@"two floats" = addrspace(1) global <2 x float> <float 1.000000e+00, float 0x3FB99999A0000000>
@text = addrspace(4) constant [3 x i8] c"a\0A\00"
@lds = addrspace(3) global [4 x i32] undef
@address = addrspace(4) constant ptr addrspace(4) @text
@elsewhere = external addrspace(1) global i32
`).Globals()
	want := []prog.Global{
		{Name: "pairs", Data: []byte{0xff, 0, 0, 0x3c, 0, 0, 0, 0}},
		{Name: "two floats", Data: []byte{0, 0, 0x80, 0x3f, 0xcd, 0xcc, 0xcc, 0x3d}},
		{Name: "text", Data: []byte("a\n\x00")},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
