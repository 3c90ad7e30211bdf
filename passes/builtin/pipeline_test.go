package builtin

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gcnsim/gcnsim/corpus"
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/equivtest"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
	"github.com/gcnsim/gcnsim/passes/regalloc"
)

// pipeline runs every pass, from SSA to allocated code, and shows each one's
// output to observe.
func pipeline(spills string, observe func(*prog.Function)) passes.Rewrite {
	var rewrites []passes.Rewrite
	for _, b := range All() {
		variant := ""
		if slices.Contains(b.Variants, spills) {
			variant = spills
		}
		rewrites = append(rewrites, b.New(variant, ""))
	}
	return func(f *prog.Function) error {
		for _, rewrite := range rewrites {
			if err := rewrite(f); err != nil {
				return err
			}
			observe(f)
		}
		return nil
	}
}

func ignore(*prog.Function) {}

func anySSAProgram(s draw.Source, t isa.Target) *prog.Function {
	return draw.OneOf(s, gen.ControlFlow, gen.ControlFlow, gen.DPP, gen.Foldable)(s, t)
}

func TestPipelineKeepsBehaviour(t *testing.T) {
	for _, spills := range regalloc.Builtin.Variants {
		equivtest.Check(t, passes.InProcess(spills, pipeline(spills, ignore)), anySSAProgram, passtest.Targets(t)...)
	}
}

func TestPipelineKeepsTheKernels(t *testing.T) {
	checker := equiv.NewChecker(equiv.Options{})
	for _, cpu := range []string{"gfx900", "gfx1030"} {
		kernels, err := corpus.Kernels(passtest.Target(t, cpu))
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range kernels {
			if verdict := equivtest.Compare(t, checker, passes.InProcess(f.Name, pipeline("", ignore)), f); verdict != equiv.Agree {
				t.Errorf("%s on %s: %v", f.Name, cpu, verdict)
			}
		}
	}
}

// The saved masks of so many ifs do not fit in the lane VGPRs, and some go to memory.
func TestPipelineKeepsDeepNesting(t *testing.T) {
	const depth = 300
	pass := passes.InProcess("all", pipeline("", ignore))
	if verdict := equivtest.Compare(t, equiv.NewChecker(equiv.Options{}), pass, passtest.ManyIfs(t, depth, true)); verdict != equiv.Agree {
		t.Errorf("got %v", verdict)
	}
}

func TestLLVMAcceptsEveryStage(t *testing.T) {
	const programs = 8
	for _, target := range passtest.Targets(t) {
		var stages []*prog.Function
		for _, spills := range regalloc.Builtin.Variants {
			passtest.Changed(t, pipeline(spills, func(f *prog.Function) { stages = append(stages, f.Clone()) }), anySSAProgram, target, programs)
		}
		passtest.LLVMAccepts(t, stages, passtest.VersionsFor(target)...)
	}
}

func BenchmarkManyBlocks(b *testing.B) {
	for _, nested := range []bool{false, true} {
		for _, blocks := range []int{500, 5000} {
			b.Run(fmt.Sprintf("nested=%v/blocks=%d", nested, blocks), func(b *testing.B) {
				f, rewrite := passtest.ManyIfs(b, blocks/2, nested), pipeline("", ignore)
				for b.Loop() {
					if err := rewrite(f.Clone()); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
