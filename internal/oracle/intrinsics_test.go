package oracle_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/sim"
)

// A call is IR that sets the i32 %r. The intrinsics here are ones that LLVM
// cannot fold, so the results are model-labelled from its descriptions of them.
// They check that operands are read as llc means them.
type call struct {
	on   isa.Arch
	code string // lines end at semicolons; @. stands for @llvm.amdgcn.
	want func(n uint32) uint32
}

// A call runs in one wave. It sees its lane as %n and, converted, as %lane; its
// own dword of a buffer that holds 100 + n as %mine; and a descriptor of that
// buffer. Adding %z or %zero hides a constant from llc.
const callTemplate = `define amdgpu_kernel void @k%d(ptr addrspace(1) %%out, ptr addrspace(1) %%in) {
%%n = call i32 @.workitem.id.x(); %%lane = uitofp i32 %%n to float
%%mine = getelementptr i32, ptr addrspace(1) %%in, i32 %%n
%%rsrc = call ptr addrspace(8) @.make.buffer.rsrc.p8.p1(ptr addrspace(1) %%in, i16 0, i64 128, i32 822083584)
%%h = load i32, ptr addrspace(1) %%mine; %%z = lshr i32 %%h, 16; %%zero = uitofp i32 %%z to float
%s
%%slot = getelementptr i32, ptr addrspace(1) %%out, i32 %%n; store i32 %%r, ptr addrspace(1) %%slot; ret void
}
`

func is(word uint32) func(uint32) uint32 { return func(uint32) uint32 { return word } }

func isFloat(x float32) func(uint32) uint32 { return is(math.Float32bits(x)) }

func conversionCalls() []call {
	const (
		ocp     = isa.GFX950 | isa.GFX12
		codes   = "%x = add i32 %z, u0x48c04038; " // as E4M3, from the lowest: 1, 2, -2 and 4
		numbers = "%old = add i32 %z, u0x11223344; %a = fadd float %zero, 2.0; %b = fadd float %zero, -4.0; "
		halves  = "%w = add i32 %z, u0xc4004000; %ab = bitcast i32 %w to <2 x half>; "
		second  = "; %f = extractelement <2 x float> %v, i32 1"
		asBits  = "; %r = bitcast float %f to i32"
	)
	return []call{
		{ocp, codes + "%f = call float @.cvt.f32.fp8(i32 %x, i32 1)" + asBits, isFloat(2)},
		{isa.GFX942, codes + "%f = call float @.cvt.f32.fp8(i32 %x, i32 2)" + asBits, isFloat(-1)},
		{ocp, codes + "%f = call float @.cvt.f32.bf8(i32 %x, i32 0)" + asBits, isFloat(0.5)},
		{ocp, codes + "%v = call <2 x float> @.cvt.pk.f32.fp8(i32 %x, i1 1)" + second + asBits, isFloat(4)},
		{isa.GFX942, codes + "%v = call <2 x float> @.cvt.pk.f32.fp8(i32 %x, i1 0)" + second + asBits, isFloat(1)},
		{ocp, numbers + "%r = call i32 @.cvt.pk.fp8.f32(float %a, float %b, i32 %old, i1 1)", is(0xc8403344)},
		{isa.GFX942, numbers + "%r = call i32 @.cvt.pk.bf8.f32(float %a, float %b, i32 %old, i1 0)", is(0x1122c844)},
		{ocp, numbers + "%r = call i32 @.cvt.sr.fp8.f32(float %a, i32 %n, i32 %old, i32 1)", is(0x11224044)},
		{isa.GFX942, numbers + "%r = call i32 @.cvt.sr.fp8.f32(float %b, i32 %n, i32 %old, i32 2)", is(0x11d03344)},
		{isa.GFX950, codes + "%f = call float @.cvt.scalef32.f32.fp8(i32 %x, float 4.0, i32 1)" + asBits, isFloat(8)},
		{isa.GFX950, codes + "%f = call float @.cvt.scalef32.f32.fp8(i32 %x, float 4.0, i32 2)" + asBits, isFloat(-8)},
		{isa.GFX950, codes + halves + "%v = call <2 x half> @.cvt.scalef32.f16.fp8(<2 x half> %ab, i32 %x, float 0.5, i32 3, i1 1); %r = bitcast <2 x half> %v to i32", is(0x40004000)},
		{isa.GFX950, codes + "%v = call <2 x bfloat> @.cvt.scalef32.pk.bf16.fp8(i32 %x, float 2.0, i1 1); %r = bitcast <2 x bfloat> %v to i32", is(0x4100c080)},
		{isa.GFX950, codes + "%v = call <2 x float> @.cvt.scalef32.pk.f32.fp4(i32 %x, float 4.0, i32 2)" + second + asBits, isFloat(-8)},
		{isa.GFX950, numbers + "%r = call i32 @.cvt.scalef32.pk.fp4.f32(i32 %old, float %a, float %b, float 2.0, i32 1)", is(0x1122c244)},
		{isa.GFX950, numbers + halves + "%r = call i32 @.cvt.scalef32.pk.fp4.f16(i32 %old, <2 x half> %ab, float 2.0, i32 3)", is(0xc2223344)},
		{
			isa.GFX950, numbers + halves + "%o = bitcast i32 %old to <2 x i16>; " +
				"%v = call <2 x i16> @.cvt.scalef32.pk.fp8.f16(<2 x i16> %o, <2 x half> %ab, float 2.0, i1 1); %r = bitcast <2 x i16> %v to i32", is(0xc0383344),
		},
		{isa.GFX12, codes + numbers + "%c = fneg float %a; %f = call float @.dot4.f32.fp8.fp8(i32 %x, i32 %x, float %c)" + asBits, isFloat(23)},
		{
			isa.GFX950 | isa.GFX11Up, numbers + "%w = add i32 %z, u0x40404000; %v = bitcast i32 %w to <2 x bfloat>; " +
				"%f = call float @.fdot2.f32.bf16(<2 x bfloat> %v, <2 x bfloat> <bfloat 2.0, bfloat 0.0>, float %b, i1 0)" + asBits, isFloat(0),
		},
		{
			isa.GFX11Up, "%w = add i32 %z, u0x40404000; %v = bitcast i32 %w to <2 x bfloat>; " +
				"%d = call bfloat @.fdot2.bf16.bf16(<2 x bfloat> %v, <2 x bfloat> %v, bfloat 1.0); %f = fpext bfloat %d to float" + asBits, isFloat(14),
		},
		{
			isa.GFX8Up, `%x = fadd float %zero, 2049.0; %u = call half @llvm.fptrunc.round.f16.f32(float %x, metadata !"round.upward"); ` +
				"%s = bitcast half %u to i16; %r = zext i16 %s to i32", is(0x6801),
		},
	}
}

func otherCalls() []call {
	const (
		toLDS    = isa.GFX9 | isa.GFX10
		readBack = "; fence syncscope(\"workgroup\") seq_cst; %p = getelementptr i32, ptr addrspace(3) @lds, i32 %i; %r = load i32, ptr addrspace(3) %p"
	)
	reduce := func(name string, want float32) call {
		code := "%x = fsub float %lane, 3.0; %f = call float @.wave.reduce." + name + "(float %x, i32 1); %r = bitcast float %f to i32"
		return call{isa.GFX8To9, code, isFloat(want)}
	}
	return []call{
		reduce("fadd", 1824), reduce("fsub", -1824), reduce("fmin", -3), reduce("fmax", 60),
		{isa.GFX950, "%x = or i32 %n, u0x80000000; %r = call i32 @.prng.b32(i32 %x)", func(n uint32) uint32 { return 2*n ^ 197 }},
		{
			isa.AnyArch, "%x = add i32 %z, u0x01000203; %v = call <4 x i32> @.mqsad.u32.u8(i64 u0x0807060504030201, i32 %x, <4 x i32> <i32 10, i32 20, i32 30, i32 40>); " +
				"%r = extractelement <4 x i32> %v, i32 3", is(40 + 1 + 3 + 6),
		},
		{isa.GFX7, "%f = call float @.rsq.clamp(float %zero); %r = bitcast float %f to i32", isFloat(math.MaxFloat32)},
		{isa.GFX8To9, "%t = call i64 @llvm.readcyclecounter(); %u = call i64 @llvm.readsteadycounter(); %r = add i32 %n, 0", func(n uint32) uint32 { return n }},
		{
			toLDS, "call void @.global.load.lds(ptr addrspace(1) %mine, ptr addrspace(3) @lds, i32 4, i32 8, i32 0); %i = add i32 %n, 2" + readBack,
			func(n uint32) uint32 { return 102 + n },
		},
		{
			isa.GFX950, "call void @.global.load.lds(ptr addrspace(1) %mine, ptr addrspace(3) @lds, i32 12, i32 0, i32 0); %j = mul i32 %n, 4; %i = add i32 %j, 2" + readBack,
			func(n uint32) uint32 { return 102 + n },
		},
		{
			toLDS, "%o = mul i32 %n, 4; call void @.raw.ptr.buffer.load.lds(ptr addrspace(8) %rsrc, ptr addrspace(3) @lds, i32 1, i32 %o, i32 0, i32 4, i32 0); %i = add i32 %n, 1" + readBack,
			func(n uint32) uint32 { return map[bool]uint32{true: 101 + n}[n < 31] },
		},
		{
			isa.GFX7 | isa.GFX8To9, "%q = getelementptr i32, ptr addrspace(3) @lds, i32 %n; store i32 7, ptr addrspace(3) %q; call void @.s.barrier(); " +
				"%a = call i32 @.ds.append(ptr addrspace(3) @lds, i1 0); %b = call i32 @.ds.consume(ptr addrspace(3) @lds, i1 0); %r = mul i32 %a, %b", is(7 * 71),
		},
	}
}

func TestIntrinsicsMeanWhatLLVMSays(t *testing.T) {
	calls := append(conversionCalls(), otherCalls()...)
	for _, target := range targets(t) {
		if target.Is(isa.GFX906|isa.GFX908|isa.GFX1010) || target.Is(isa.GFX10Up) && target.Lanes == 64 {
			continue
		}
		ir := "@lds = addrspace(3) global [256 x i32] poison\n"
		for i, c := range calls {
			if target.Is(c.on) {
				ir += strings.NewReplacer("; ", "\n", "@.", "@llvm.amdgcn.").Replace(fmt.Sprintf(callTemplate, i, c.code))
			}
		}
		for _, flags := range []string{"-O2", "-O0", "-stop-after=amdgpu-isel", stages[3]} {
			how := build{target, flags}
			module, err := how.compile(t, ir)
			if err != nil {
				t.Fatal(err)
			}
			for i, c := range calls {
				if target.Is(c.on) {
					c.check(t, how, sim.Launch{Kernel: byName(module)[fmt.Sprint("k", i)]})
				}
			}
		}
	}
}

func (c call) check(t *testing.T, how build, launch sim.Launch) {
	lanes, in := how.target.Lanes, make([]uint32, 2*isa.MaxLanes)
	for n := range in {
		in[n] = 100 + uint32(n)
	}
	out := sim.BufferOf(make([]uint32, lanes)...)
	launch.Shape, launch.Arguments = sim.Shape{Grid: [3]int{lanes}, WorkGroup: [3]int{lanes}}, []sim.Argument{out, sim.BufferOf(in...)}
	if _, err := launch.Run(t.Context()); err != nil {
		t.Errorf("%v: %s: %v", how, c.code, err)
		return
	}
	for n, got := range sim.Elements[uint32](out) {
		if want := c.want(uint32(n)); got != want {
			t.Errorf("%v: %s: lane %d has %#x, want %#x", how, c.code, n, got, want)
			return
		}
	}
}
