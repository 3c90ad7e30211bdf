package mutate_test

import (
	"regexp"
	"testing"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/corpus/mutate"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/wellformed"
)

const ssa = `
bb.0:
  liveins: $vgpr0_vgpr1, $sgpr0
  %0:vreg_64 = COPY $vgpr0_vgpr1
  %1:sreg_32 = COPY $sgpr0
  %2:sreg_32 = S_AND_B32 %1, 12, implicit-def dead $scc
  %3:vgpr_32 = V_LSHRREV_B32_e32 8, %0.sub0, implicit $exec
  %4:vgpr_32 = V_MAX_F32_e64 0, %3, 0, %0.sub1, 0, 0, implicit $mode, implicit $exec
  $vgpr0 = COPY %4
  $sgpr0 = COPY %2
  SI_RETURN_TO_EPILOG $vgpr0, $sgpr0
`

const allocated = `
bb.0:
  liveins: $vgpr0, $vgpr1, $sgpr0_sgpr1, $sgpr2_sgpr3
  $sgpr0_sgpr1 = S_ANDN2_B64 $sgpr0_sgpr1, $sgpr2_sgpr3, implicit-def dead $scc
  $vgpr0 = V_ADD_CO_U32_e32 5, $vgpr0, implicit-def dead $vcc, implicit $exec
  $vgpr1 = COPY $vgpr0
  SI_RETURN_TO_EPILOG $vgpr1, $sgpr0_sgpr1
`

const loop = `
bb.0:
  liveins: $vgpr0
  %0:vgpr_32 = COPY $vgpr0
  %1:sreg_64 = S_MOV_B64 0
bb.1:
  %2:sreg_64 = PHI %1, %bb.0, %4, %bb.1
  %3:sreg_64 = V_CMP_LT_U32_e64 9, %0, implicit $exec
  %5:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
  %4:sreg_64 = SI_IF_BREAK %3, %2, implicit-def dead $scc
  SI_LOOP %4, %bb.1, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
  S_BRANCH %bb.2
bb.2:
  SI_END_CF %4, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
  S_ENDPGM 0
`

func TestEachMutationOnExamples(t *testing.T) {
	for name, c := range map[string]struct {
		kind       mutate.Kinds
		body, want string
	}{
		"SCC":               {mutate.ReadFlag, ssa, `12, implicit-def \$scc(?s:.*)S_CSELECT_B32`},
		"VCC":               {mutate.ReadFlag, allocated, `implicit-def \$vcc(?s:.*)V_CNDMASK_B32_e64 .*\$vcc`},
		"VCC across":        {mutate.ReadFlag, ssa, `V_CMP_LT_U32_e32.*\n.*V_MAX_F32(?s:.*)V_CNDMASK`},
		"second reader":     {mutate.AddReader, ssa, `COPY %3\n`},
		"half of EXEC":      {mutate.WriteExec, ssa, `\$exec_hi = S_AND_B32.*\n.*\n.*V_MAX_F32.*\n *\$exec = S_MOV_B64.*\n *%4:vgpr_32 = V_CNDMASK`},
		"EXEC":              {mutate.WriteExec, allocated, `SAVEEXEC.*\n.*V_ADD_CO.*\n *\$exec = S_MOV_B64`},
		"clamp":             {mutate.SetField, allocated, `V_ADD_CO_U32_e64 5, \$vgpr0, 1,`},
		"one modifier":      {mutate.SetField, ssa, `V_MAX_F32_e64 0, %3, 1, %0.sub1`},
		"swap":              {mutate.SwapOperands, allocated, `S_ANDN2_B64 \$sgpr2_sgpr3, \$sgpr0_sgpr1`},
		"narrower type":     {mutate.MixWidths, ssa, `V_LSHRREV_B16_e32 8`},
		"half a pair":       {mutate.MixWidths, allocated, `\$sgpr1 = S_ANDN2_B32 \$sgpr1, \$sgpr3`},
		"constant in tuple": {mutate.ConstantInTuple, ssa, `S_MOV_B64 12\n.*S_AND_B32 %1, %\d+.sub0`},
		"overlap":           {mutate.OverlapTuples, allocated, `\$vgpr10_vgpr11_vgpr12 = COPY \$vgpr8_vgpr9_vgpr10`},
		"whole of a part":   {mutate.WholeAndPart, ssa, `vreg_64 = COPY %0\n`},
		"part of a whole":   {mutate.WholeAndPart, allocated, `= COPY \$sgpr1\n`},
		"SDWA source":       {mutate.FeedSelected, ssa, `V_MOV_B32_sdwa 0, %3`},
		"DPP source":        {mutate.FeedSelected, allocated, `\$vgpr2 = V_MOV_B32_dpp \$vgpr2, \$vgpr0`},
		"other form":        {mutate.Reencode, ssa, `V_MAX_F32_dpp %3, 0, %3, 0, %0.sub1`},
		"repeat":            {mutate.RepeatNearly, ssa, `V_MAX_F32_e64 0, %3(?s:.*)V_MAX_F32_e64 0, %0.sub1, 0, %3`},
		"use after loop":    {mutate.UseAfterLoop, loop, `SI_END_CF.*\n.*COPY %5`},
		"repeat after loop": {mutate.UseAfterLoop, loop, `SI_END_CF.*\n.*V_CMP_LT_U32_e64 9, %0`},
		"flags":             {mutate.FlagEnds, ssa, `S_AND_B32 killed %1`},
		"constant":          {mutate.OtherConstant, ssa, `V_LSHRREV_B32_e32 16,`},
		"sibling":           {mutate.SiblingOpcode, ssa, `S_OR_B32 %1, 12`},
		"source":            {mutate.OtherSource, ssa, `V_MAX_F32_e64 0, %3, 0, %3`},
		"rare producer":     {mutate.NewProducer, ssa, `V_(MED3_F16|DIV_SCALE_F32|WRITELANE_B32).*\n.*V_MAX_F32`},
		"new reader":        {mutate.NewReader, ssa, `V_(MIN|MAX)_.* %4\b(?s:.*)SI_RETURN.*implicit`},
		"held constant":     {mutate.HeldConstant, ssa, `S_BREV_B32.*\n.*S_AND_B32`},
		"stack address":     {mutate.HeldConstant, ssa, `MOV_B32\w* %stack.0`},
		"through M0":        {mutate.Detour, ssa, `\$m0 = COPY %1\n.*COPY \$m0\n(?s:.*)\$m0 = COPY`},
		"through a tuple":   {mutate.Detour, ssa, `INSERT_SUBREG %\d+, %3`},
		"float flag":        {mutate.AnyField, ssa, `nsz V_MAX_F32`},
	} {
		t.Run(name, func(t *testing.T) {
			const tries = 600
			f, want := passtest.Read(t, isa.DefaultTarget, c.body), regexp.MustCompile(c.want)
			for i := range uint64(tries) {
				if mutant, _ := c.kind.Once(draw.Seeded(1, i), f); want.MatchString(mir.Body(mutant)) {
					return
				}
			}
			t.Errorf("no mutant matches %s", c.want)
		})
	}
}

func TestMasksOfControlFlowStayAsTheyAre(t *testing.T) {
	f := passtest.Read(t, isa.DefaultTarget, loop)
	kept, read := regexp.MustCompile(`%1:sreg_64 = S_MOV_B64 0\n`), regexp.MustCompile(`COPY (killed )?%[124]\b`)
	for i := range uint64(500) {
		mutant, _ := mutate.Once(draw.Seeded(1, i), f)
		if text := mir.Body(mutant); !kept.MatchString(text) || read.MatchString(text) {
			t.Fatal(text)
		}
	}
}

func TestAllocatedCodeStaysAllocated(t *testing.T) {
	f := passtest.Read(t, isa.DefaultTarget, allocated)
	for i := range uint64(500) {
		if mutant, _ := mutate.Reencode.Once(draw.Seeded(1, i), f); len(mutant.VRegs) > 0 {
			t.Fatal(mir.Body(mutant))
		}
	}
}

func TestAnOpcodeThatTheTargetLacksIsLeftAlone(t *testing.T) {
	f := passtest.Read(t, passtest.Target(t, "tahiti"), "bb.0:\n  $vgpr1 = V_MOV_B32_dpp $vgpr1, $vgpr0, 0, 15, 15, 0, implicit $exec\n")
	if mutant, ok := mutate.SetField.Once(draw.Seeded(1, 0), f); ok {
		t.Error(mir.Body(mutant))
	}
}

func TestNothingToMutate(t *testing.T) {
	f := passtest.Read(t, isa.DefaultTarget, "bb.0:\n  S_ENDPGM 0\n")
	if mutant, ok := mutate.Once(draw.Seeded(1, 0), f); ok || mutant != f {
		t.Errorf("got %s", mir.Body(mutant))
	}
}

func TestPruningKeepsOnlyWhatTheRestNeeds(t *testing.T) {
	for i := range uint64(50) {
		f := gen.Mix(draw.Seeded(1, i), isa.DefaultTarget)
		if mutant, ok := mutate.Prune.Once(draw.Seeded(2, i), f); ok && mutant.NumInstrs() < f.NumInstrs()/2 {
			return
		}
	}
	t.Error("no program was halved")
}

func TestOtherModeChangesOnlyTheMode(t *testing.T) {
	f := passtest.Read(t, isa.DefaultTarget, ssa)
	if mutant, ok := mutate.OtherMode.Once(draw.Seeded(1, 0), f); !ok || mutant.Mode == f.Mode || mir.Body(mutant) != mir.Body(f) {
		t.Errorf("got %v, MODE %#x in\n%s", ok, mutant.Mode, mir.Body(mutant))
	}
}

func TestFarMutationsNeedSSA(t *testing.T) {
	if mutant, ok := mutate.Far.Once(draw.Seeded(1, 0), passtest.Read(t, isa.DefaultTarget, allocated)); ok {
		t.Error(mir.Body(mutant))
	}
}

func TestMutantsAreNewAndLegal(t *testing.T) {
	generators := []gen.Generator{gen.Mix, gen.Foldable, gen.ControlFlow, gen.LoweredControlFlow, gen.AllocatedControlFlow}
	checkMutants(t, mutate.All, generators, passtest.VersionsFor)
}

func TestFarMutantsAreNewAndLegal(t *testing.T) {
	generators := []gen.Generator{gen.Mix, gen.Foldable, gen.ControlFlow}
	checkMutants(t, mutate.Far&^mutate.OtherMode, generators, func(isa.Target) []int { return []int{mir.Newest} })
}

func checkMutants(t *testing.T, kinds mutate.Kinds, generators []gen.Generator, versions func(isa.Target) []int) {
	t.Helper()
	const programsEach, generations = 8, 8
	for _, target := range passtest.Targets(t) {
		var sample []*prog.Function
		for _, generate := range generators {
			for i := range uint64(programsEach) {
				s := draw.Seeded(1, i)
				f := generate(s, target)
				for range generations {
					text := mir.Body(f)
					mutant, ok := kinds.Once(s, f)
					if problems := wellformed.Check(mutant); !ok || problems != nil || mir.Body(f) != text || mir.Body(mutant) == text {
						t.Fatalf("%v: %v, %v in\n%s", target, ok, problems, mir.Body(mutant))
					}
					f = mutant
				}
				sample = append(sample, f)
			}
		}
		passtest.LLVMAccepts(t, sample, versions(target)...)
	}
}

func BenchmarkOnce(b *testing.B) {
	s := draw.Seeded(1, 0)
	f := gen.Foldable(s, isa.DefaultTarget)
	for b.Loop() {
		mutate.Once(s, f)
	}
}
