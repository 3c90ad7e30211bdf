package oracle_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/internal/oracle"
	"github.com/gcnsim/gcnsim/internal/oracle/irgen"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

// An intrinsic is one that LLVM can both fold and select.
type intrinsic struct {
	name      string
	on        isa.Arch
	result    irgen.Type
	operands  []irgen.Type
	tolerance float64 // the error allowed to an approximation
}

func intrinsics() []intrinsic {
	integer := func(bits int) irgen.Type { return irgen.Type{Bits: bits, Lanes: 1} }
	float := func(bits int) irgen.Type { return irgen.Type{IsFloat: true, Bits: bits, Lanes: 1} }
	i16, i32, i64, f16, f32, f64 := integer(16), integer(32), integer(64), float(16), float(32), float(64)
	var all []intrinsic
	add := func(names string, on isa.Arch, tolerance float64, result irgen.Type, operands ...irgen.Type) {
		for name := range strings.FieldsSeq(names) {
			all = append(all, intrinsic{name, on, result, operands, tolerance})
		}
	}
	for _, f := range []irgen.Type{f16, f32, f64} {
		add("fract frexp.mant rcp", isa.AnyArch, 0, f, f)
		add("class", isa.AnyArch, 0, integer(1), f, i32)
	}
	add("sin cos", isa.AnyArch, 1e-3, f16, f16)
	add("sin cos", isa.AnyArch, 2e-7, f32, f32)
	add("frexp.exp", isa.AnyArch, 0, i16, f16)
	add("frexp.exp", isa.AnyArch, 0, i32, f32)
	add("frexp.exp", isa.AnyArch, 0, i32, f64)
	add("cubeid cubema cubesc cubetc fmed3", isa.AnyArch, 0, f32, f32, f32, f32)
	add("fmed3", isa.GFX9Up, 0, f16, f16, f16, f16)
	add("fmul.legacy", isa.AnyArch, 0, f32, f32, f32)
	add("fma.legacy", isa.GFX1030|isa.GFX11Up, 0, f32, f32, f32, f32)
	add("cvt.pkrtz", isa.AnyArch, 0, irgen.Type{IsFloat: true, Bits: 16, Lanes: 2}, f32, f32)
	add("cvt.off.f32.i4", isa.AnyArch, 0, f32, i32)
	add("trig.preop", isa.AnyArch, 0, f64, f64, i32)
	add("perm ubfe sbfe", isa.AnyArch, 0, i32, i32, i32, i32)
	add("s.wqm s.quadmask", isa.AnyArch, 0, i32, i32)
	add("s.wqm s.quadmask", isa.AnyArch, 0, i64, i64)
	add("s.bitreplicate", isa.GFX9Up, 0, i64, i32)
	return all
}

// call sets %NAME to the bits of the result, as an i64.
func (in intrinsic) call(name string, operands []string) string {
	typed := make([]string, len(operands))
	for i, operand := range operands {
		typed[i] = fmt.Sprintf("%v %s", in.operands[i], operand)
	}
	widen := map[bool]string{true: "bitcast", false: "zext"}[in.bits() == 64]
	return fmt.Sprintf("%%%s.r = call %v @llvm.amdgcn.%s(%s)\n%%%[1]s.b = bitcast %[2]v %%%[1]s.r to i%[5]d\n%%%[1]s = %[6]s i%[5]d %%%[1]s.b to i64\n",
		name, in.result, in.name, strings.Join(typed, ", "), in.bits(), widen)
}

func (in intrinsic) bits() int { return in.result.Bits * in.result.Lanes }

// kernel runs the intrinsic once for each work-group.
func (in intrinsic) kernel(name string) string {
	text := "define amdgpu_kernel void @" + name + `(ptr addrspace(1) %out, ptr addrspace(4) %in) "amdgpu-flat-work-group-size"="1,1" {
%id = call i32 @llvm.amdgcn.workgroup.id.x()
%slot = getelementptr i64, ptr addrspace(1) %out, i32 %id
`
	var operands []string
	for i, typ := range in.operands {
		text += fmt.Sprintf("%%p%d = getelementptr [%d x i64], ptr addrspace(4) %%in, i32 %%id, i32 %[1]d\n%%x%[1]d = load %[3]v, ptr addrspace(4) %%p%[1]d, align 8\n", i, len(in.operands), typ)
		operands = append(operands, fmt.Sprintf("%%x%d", i))
	}
	return text + in.call("r", operands) + "store i64 %r, ptr addrspace(1) %slot\nret void\n}\n"
}

// A folded is an intrinsic with the operands on which LLVM gave a constant.
type folded struct {
	intrinsic
	inputs, want []uint64
}

var storedValue = regexp.MustCompile(`store volatile i64 ([^,]*)`)

func fold(t *testing.T, all []intrinsic) []folded {
	cases, random := 300**rounds, rand.New(rand.NewPCG(*seed, 0))
	var text strings.Builder
	var drawn [][]uint64
	for i, in := range all {
		fmt.Fprintf(&text, "define void @f%d(ptr %%p) {\n", i)
		for n := range cases {
			var bits []uint64
			var operands []string
			for _, typ := range in.operands {
				x := typ.Draw(random)
				bits, operands = append(bits, x), append(operands, typ.Constant(x))
			}
			drawn = append(drawn, bits)
			fmt.Fprintf(&text, "%sstore volatile i64 %%r%d, ptr %%p\n", in.call(fmt.Sprint("r", n), operands), n)
		}
		text.WriteString("ret void\n}\n")
	}
	output := mustRun(t, text.String(), "opt-22", "-S", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-passes=instcombine<no-verify-fixpoint>")
	results := make([]folded, len(all))
	for n, match := range storedValue.FindAllStringSubmatch(string(output), -1) {
		f := &results[n/cases]
		f.intrinsic = all[n/cases]
		if value, err := strconv.ParseInt(match[1], 10, 64); err == nil {
			f.inputs, f.want = append(f.inputs, drawn[n]...), append(f.want, uint64(value))
		}
	}
	return results
}

func TestIntrinsicsAgreeWithLLVMsFolding(t *testing.T) {
	var record oracle.Record
	all := fold(t, intrinsics())
	for _, target := range targets(t) {
		if !target.Is(isa.GFX8|isa.GFX942|isa.GFX1030|isa.GFX12) || target.Is(isa.GFX10Up) && target.Lanes == 64 {
			continue
		}
		var ir string
		for i, f := range all {
			if target.Is(f.on) {
				ir += f.kernel(fmt.Sprint("k", i))
			}
		}
		how := build{target, "-O2"}
		module, err := how.compile(t, ir)
		if err != nil {
			t.Fatal(err)
		}
		for i, f := range all {
			if target.Is(f.on) {
				f.check(t, how, byName(module)[fmt.Sprint("k", i)], &record)
			}
		}
	}
	checkRecord(t, oracle.Folding, &record)
}

func (f folded) check(t *testing.T, how build, kernel *prog.Function, record *oracle.Record) {
	if len(f.want) == 0 {
		t.Fatalf("LLVM does not fold %s of %v", f.name, f.operands)
	}
	out := sim.BufferOf(make([]uint64, len(f.want))...)
	launch := sim.Launch{Kernel: kernel, Grid: [3]int{len(f.want)}, Arguments: []sim.Argument{out, sim.BufferOf(f.inputs...)}}
	if _, err := launch.Run(t.Context()); err != nil {
		t.Fatalf("%v: %s: %v", how, f.name, err)
	}
	for n, got := range sim.Elements[uint64](out) {
		if f.agree(got, f.want[n]) {
			continue
		}
		call := f.name
		for i, x := range f.inputs[n*len(f.operands):][:len(f.operands)] {
			if typ := f.operands[i]; typ.IsFloat {
				call += fmt.Sprintf(" %v %g", typ, typ.Float(x))
			} else {
				call += fmt.Sprintf(" %v %#x", typ, x)
			}
		}
		report(t, oracle.Folding, how, call, fmt.Sprintf("the instruction gives %#x, and folding %#x", got, f.want[n]))
	}
	recordStart(t, launch, record)
}

func (in intrinsic) agree(got, want uint64) bool {
	for shift := 0; shift < in.bits(); shift += in.result.Bits {
		a, b := got>>shift<<(64-in.result.Bits), want>>shift<<(64-in.result.Bits)
		x, y := in.result.Float(got>>shift), in.result.Float(want>>shift)
		isClose := math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) < in.tolerance
		if a != b && (!in.result.IsFloat || !isClose) {
			return false
		}
	}
	return true
}
