package isa_test

import (
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/isa"
)

func target(t *testing.T, name string) isa.Target {
	t.Helper()
	found, err := isa.LookupTarget(name)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestTargets(t *testing.T) {
	for name, want := range map[string]struct {
		arch      isa.Arch
		exec, and string
	}{
		"tahiti": {isa.GFX6, "$exec", "S_AND_B64"}, "fiji": {isa.GFX8, "$exec", "S_AND_B64"}, "gfx940": {isa.GFX942, "$exec", "S_AND_B64"},
		"gfx1030": {isa.GFX1030, "$exec_lo", "S_AND_B32"}, "gfx1201": {isa.GFX12, "$exec_lo", "S_AND_B32"},
	} {
		if got := target(t, name); got.Arch != want.arch || got.Exec().String() != want.exec || got.MaskOpcode("S_AND").Name != want.and {
			t.Errorf("%s is %+v, want %+v", name, got, want)
		}
	}
	if _, err := isa.LookupTarget("fijj"); err == nil || !strings.Contains(err.Error(), "fiji") {
		t.Errorf("a misspelt target gives %v, want a suggestion", err)
	}
	if _, err := target(t, "gfx900").WithLanes(32); err == nil {
		t.Error("gfx900 accepts waves of 32")
	}
	if wide, err := target(t, "gfx1100").WithLanes(64); err != nil || wide.VCC() != isa.VCC {
		t.Errorf("gfx1100 in waves of 64 is %+v, %v", wide, err)
	}
}

func TestInlineConstants(t *testing.T) {
	for _, c := range []struct {
		cpu     string
		typ     isa.Type
		yes, no []int64
	}{
		{"gfx900", isa.I32, []int64{-16, 64, 0xfffffff0, 0x3f000000, 0xc0800000, 0x3e22f983}, []int64{-17, 65, 0x80000000, 0x41000000, 0x3e800000, 0xbe22f983, 1 << 32}},
		{"tahiti", isa.F32, []int64{0x3f800000}, []int64{0x3e22f983}},
		{"gfx900", isa.F64, []int64{-1, 0x3ff << 52, 0x3fc45f306dc9c882}, []int64{0x3f800000, 0xffffffff}},
		{"gfx900", isa.F16, []int64{0xfff0, -16, 0x3c00, 0xc400, 0x3118}, []int64{0x3f800000, 0x4800, 0x8000}},
		{"gfx900", isa.I16, []int64{0xfff0, -16, 64}, []int64{65, 0x3c00}},
		{"gfx900", isa.V2F16, []int64{-1, 0xffffffff, 64, 0x3c00}, []int64{0xffef, 0x3c003c00, 0x3f800000}},
		{"gfx900", isa.V2I16, []int64{-1, 0xffffffff, 64, 0x3f800000}, []int64{0xffef, 0x00010001, 0x3c00}},
		{"gfx90a", isa.V2F32, []int64{-1, 0x3f800000}, []int64{0x3ff << 52}},
	} {
		for i, value := range append(c.yes, c.no...) {
			if got := target(t, c.cpu).IsInline(value, c.typ); got != (i < len(c.yes)) {
				t.Errorf("%#x as %+v on %s: inline is %v", value, c.typ, c.cpu, got)
			}
		}
	}
}

func TestLiteralsHold32Bits(t *testing.T) {
	if !isa.IsLiteral(0x4009<<48, isa.F64) || !isa.IsLiteral(-1<<31, isa.I64) || isa.IsLiteral(1<<32, isa.I64) || isa.IsLiteral(0x4009<<48|1, isa.F64) {
		t.Error("a literal is a word, or the high word of a double")
	}
}

func TestRegisterNames(t *testing.T) {
	high := isa.V(3, 1)
	high.Part = isa.Hi16
	for want, r := range map[string]isa.Reg{
		"$sgpr4_sgpr5": isa.S(4, 2), "$agpr0": isa.A(0, 1), "$vgpr3_hi16": high, "%7": isa.Virt(7), "$noreg": {},
		"$vcc_hi": isa.VCC.Slice(1, 1), "$ttmp2_ttmp3": isa.TTMP.Slice(2, 2),
	} {
		if r.String() != want {
			t.Errorf("%s is spelt %v", want, r)
		}
	}
	if got := isa.Sub(2, 2).Compose(isa.Sub(1, 1)).String(); got != "sub3" {
		t.Errorf("sub1 of sub2_sub3 is %s", got)
	}
}

func TestRegistersOverlap(t *testing.T) {
	low, high := isa.V(3, 1), isa.V(3, 1)
	low.Part, high.Part = isa.Lo16, isa.Hi16
	for _, c := range []struct {
		a, b isa.Reg
		want bool
	}{
		{isa.V(2, 2), isa.V(3, 4), true}, {isa.V(2, 2), isa.V(4, 1), false}, {isa.V(2, 1), isa.A(2, 1), false},
		{isa.V(2, 2), high, true}, {low, high, false}, {isa.Exec, isa.Exec.Slice(1, 1), true}, {isa.Reg{}, isa.Reg{}, false},
	} {
		if c.a.Overlaps(c.b) != c.want || c.b.Overlaps(c.a) != c.want {
			t.Errorf("%v overlaps %v: want %v", c.a, c.b, c.want)
		}
	}
}

func TestEveryOpcodeIsFoundByItsName(t *testing.T) {
	for _, op := range isa.Opcodes() {
		if isa.Lookup(op.Name) != op {
			t.Errorf("%s is stated twice, or cannot be looked up", op.Name)
		}
	}
	for _, name := range []string{"", "_", "V_ADD_F32", "V_ADD_F32_e16", "V_FMA_F32_e32", "S_MOV_B32_e32"} {
		if op := isa.Lookup(name); op != nil {
			t.Errorf("%q is taken for %v", name, op)
		}
	}
}
