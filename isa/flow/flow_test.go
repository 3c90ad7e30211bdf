package flow_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/internal/proptest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// anyFunction has copies among regs, in blocks joined in any way at all.
func anyFunction(t *rapid.T) (f *prog.Function, regs []isa.Reg) {
	b := prog.Builder{Function: prog.NewFunction("f", isa.DefaultTarget)}
	regs = []isa.Reg{isa.S(63, 1), isa.V(255, 1), b.NewVReg(isa.VGPR32), b.NewVReg(isa.VGPR32), b.NewVReg(isa.VGPR32)}
	b.Blocks = make([]prog.Block, rapid.IntRange(1, 9).Draw(t, "blocks"))
	for b.Block = range b.Blocks {
		b.Blocks[b.Block].Succs = rapid.SliceOfNDistinct(rapid.IntRange(0, len(b.Blocks)-1), 0, min(3, len(b.Blocks)), rapid.ID).Draw(t, "successors")
		for range rapid.IntRange(0, 3).Draw(t, "copies") {
			b.Emit(isa.Op("COPY"), prog.Use(rapid.SampledFrom(regs).Draw(t, "to")), prog.Use(rapid.SampledFrom(regs).Draw(t, "from")))
		}
	}
	return b.Function, regs
}

// search lists the blocks on paths from start that go on only where enter allows.
func search(f *prog.Function, start int, enter func(b int) bool) []int {
	found := []int{start}
	for i := 0; i < len(found); i++ {
		for _, succ := range f.Blocks[found[i]].Succs {
			if enter(found[i]) && !slices.Contains(found, succ) {
				found = append(found, succ)
			}
		}
	}
	return found
}

func TestDominatorsMatchTheirDefinition(t *testing.T) {
	proptest.Check(t, 500, func(t *rapid.T) {
		f, _ := anyFunction(t)
		g := flow.NewGraph(f)
		for a := range f.Blocks {
			avoiding := search(f, 0, func(b int) bool { return b != a })
			for b := range f.Blocks {
				if want := a == b || !slices.Contains(avoiding, b); g.Dominates(a, b) != want {
					t.Fatalf("Dominates(%d, %d) is not %v", a, b, want)
				}
				if slices.Contains(g.Preds(b), a) != slices.Contains(f.Blocks[a].Succs, b) {
					t.Fatalf("Preds(%d) is wrong about %d", b, a)
				}
			}
		}
	})
}

func TestLivenessMatchesItsDefinition(t *testing.T) {
	proptest.Check(t, 500, func(t *rapid.T) {
		f, regs := anyFunction(t)
		live := flow.NewLiveness(f, flow.NewGraph(f))
		var set flow.Set
		for _, r := range regs {
			firstMention := func(b int) int {
				return slices.IndexFunc(f.Blocks[b].Instrs, func(in prog.Instr) bool { return in.Reads(r) || in.Writes(r) })
			}
			for b := range f.Blocks {
				want := slices.ContainsFunc(search(f, b, func(b int) bool { return firstMention(b) < 0 }), func(b int) bool {
					return firstMention(b) >= 0 && f.Blocks[b].Instrs[firstMention(b)].Reads(r)
				})
				live.StartAtEnd(b, &set)
				for _, in := range slices.Backward(f.Blocks[b].Instrs) {
					set.StepBack(&in)
				}
				if live.In(b).Has(r) != want || set.Has(r) != want {
					t.Fatalf("%v live into bb.%d is not %v", r, b, want)
				}
			}
		}
	})
}

const diamond = `
bb.0:
  %0:sreg_32 = COPY $sgpr0
  S_BRANCH %bb.2
bb.1:
  %1:sreg_32 = S_MOV_B32 1
bb.2:
  %2:sreg_32 = PHI %1, %bb.1, %0, %bb.0
  S_ENDPGM 0, implicit killed %2, implicit $vgpr4_vgpr5, implicit $exec`

func TestPhiInputsAreLiveOnlyOnTheirEdge(t *testing.T) {
	f := passtest.Read(t, isa.DefaultTarget, diamond)
	live := flow.NewLiveness(f, flow.NewGraph(f))
	if r := isa.Virt(0); !live.Out(0).Has(r) || live.Out(1).Has(r) || live.In(2).Has(r) || live.In(2).Has(isa.Virt(2)) {
		t.Error("a PHI's input or result is live in the wrong place")
	}
}

func TestEditing(t *testing.T) {
	f := passtest.Read(t, isa.DefaultTarget, diamond)
	flow.RemoveUnreachable(f)
	flow.RecomputeLiveIns(f)
	flow.ClearKills(f)
	const want = `bb.0:
  liveins: $sgpr0, $vgpr4, $vgpr5
  %0:sreg_32 = COPY $sgpr0
  S_BRANCH %bb.1

bb.1:
  liveins: $vgpr4, $vgpr5
  %2:sreg_32 = PHI %0, %bb.0
  S_ENDPGM 0, implicit %2, implicit $vgpr4_vgpr5, implicit $exec
`
	if got := mir.Body(f); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestLiveInsNameALaneMaskWhole(t *testing.T) {
	const body = "bb.0:\n  $sgpr4_sgpr5 = S_MOV_B64 1\nbb.1:\n  SI_RETURN_TO_EPILOG $sgpr4, $sgpr5\n"
	for cpu, want := range map[string][]isa.Reg{"gfx900": {isa.S(4, 2)}, "gfx1030": {isa.S(4, 1), isa.S(5, 1)}} {
		f := passtest.Read(t, passtest.Target(t, cpu), body)
		if flow.RecomputeLiveIns(f); !slices.Equal(f.Blocks[1].LiveIns, want) {
			t.Errorf("%s: got %v", cpu, f.Blocks[1].LiveIns)
		}
	}
}
