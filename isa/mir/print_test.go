package mir_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

func generated(t isa.Target, count int, generators ...gen.Generator) []*prog.Function {
	functions := make([]*prog.Function, count)
	for i := range functions {
		functions[i] = generators[i%len(generators)](draw.Seeded(1, uint64(i)), t)
	}
	return functions
}

func TestGeneratedProgramsReadBackEqual(t *testing.T) {
	for _, target := range passtest.Targets(t) {
		functions := generated(target, 40, gen.Mix, gen.DPP, gen.ControlFlow, gen.AllocatedControlFlow)
		for _, llvm := range passtest.VersionsFor(target) {
			for i, f := range read(t, printed(t, llvm, functions...), mir.Options{LLVM: llvm}).Functions {
				if f.Target != target || f.Mode != functions[i].Mode || f.ABI.Convention != functions[i].ABI.Convention {
					t.Fatalf("LLVM %d: %v in mode %#x became %v in mode %#x", llvm, target, functions[i].Mode, f.Target, f.Mode)
				}
				if diff := cmp.Diff(mir.Body(functions[i]), mir.Body(f)); diff != "" && llvm == mir.Newest {
					t.Fatalf("%v: %s", target, diff)
				}
			}
		}
	}
}

func TestPrintingLosesNothing(t *testing.T) {
	m := read(t, sample, mir.Options{})
	text := printed(t, 22, m.Functions...)
	for _, kept := range []string{"preferred-register: '$vcc'", "virtual-reg: '%0'", "name: slot", "bb.0.entry:", "%address:", "into %ir.out", `&"; a, b"`} {
		if !strings.Contains(text, kept) {
			t.Errorf("lost %s", kept)
		}
	}
	if diff := cmp.Diff(text, printed(t, 22, read(t, text, mir.Options{}).Functions...)); diff != "" {
		t.Error(diff)
	}
	passtest.LLVMAccepts(t, m.Functions, 19, 22)
}

func TestChangesReachTheHeader(t *testing.T) {
	original := read(t, sample, mir.Options{}).Functions[0]
	changed, abi := original.Clone(), *original.ABI
	abi.ScratchRsrc, abi.StackPointer = isa.S(0, 4), isa.S(33, 1)
	changed.ABI, changed.Mode, changed.Target = &abi, isa.DefaultMode&^isa.ModeIEEE, isa.DefaultTarget
	changed.Stack = append(changed.Stack, prog.StackObject{Size: 8, Align: 4, Spill: true, HoldsSGPRs: true})

	both := read(t, printed(t, 22, original, changed), mir.Options{}).Functions
	got := both[1]
	if diff := cmp.Diff([]any{changed.ABI, changed.Mode, changed.Target, changed.Stack}, []any{got.ABI, got.Mode, got.Target, got.Stack}); diff != "" {
		t.Error(diff)
	}
	if both[0].Target != original.Target {
		t.Errorf("the original's target became %v", both[0].Target)
	}
	passtest.LLVMAccepts(t, []*prog.Function{changed, changed}, 19, 22)
}

func TestUniqueNames(t *testing.T) {
	var functions []*prog.Function
	for _, name := range []string{"f", "f", "f.copy1", ""} {
		functions = append(functions, prog.NewFunction(name, isa.DefaultTarget))
	}
	if got := mir.UniqueNames(functions); !slices.Equal(got, []string{"f", "f.copy2", "f.copy1", "unnamed.copy1"}) {
		t.Error(got)
	}
}

func BenchmarkPrint(b *testing.B) {
	functions := generated(isa.DefaultTarget, 500, gen.DPP)
	for b.Loop() {
		printed(b, 22, functions...)
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(functions)), "µs/function")
}

func BenchmarkRead(b *testing.B) {
	const count = 500
	text := printed(b, 22, generated(isa.DefaultTarget, count, gen.DPP)...)
	for b.Loop() {
		read(b, text, mir.Options{})
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*count), "µs/function")
}

func BenchmarkLongFunction(b *testing.B) {
	for _, blocks := range []int{500, 5000} {
		var body strings.Builder
		for i := range blocks {
			fmt.Fprintf(&body, "bb.%d:\n", i+1)
			for j := range 19 {
				fmt.Fprintf(&body, "%%r%d_%d:vgpr_32 = V_MOV_B32_e32 1, implicit $exec\n", i, j)
			}
			body.WriteString("S_CBRANCH_EXECZ %bb.1, implicit $exec\n")
		}
		text := file(body.String())
		b.Run(fmt.Sprint(blocks, " blocks"), func(b *testing.B) {
			for b.Loop() {
				printed(b, 22, read(b, text, mir.Options{}).Functions...)
			}
		})
	}
}

func TestOlderLLVMTakesNewerLayouts(t *testing.T) {
	f := passtest.Read(t, passtest.Target(t, "gfx1100"), `liveins: $vgpr0
		$vgpr0 = V_ALIGNBIT_B32_fake16_e64 0, $vgpr0, 0, $vgpr0, 0, 7, 0, 0
		$vgpr0 = V_MINMAX_F16_fake16_e64_dpp $vgpr0, 0, $vgpr0, 0, $vgpr0, 0, $vgpr0, 0, 0, 0, 228, 15, 15, 0`)
	passtest.LLVMAccepts(t, []*prog.Function{f}, 19, 22)
}
