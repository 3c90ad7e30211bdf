package prove_test

import (
	"cmp"
	"regexp"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/prove/provetest"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

// alternatives are written {before|after} in code that both sides share otherwise.
var alternatives = regexp.MustCompile(`\{([^|]*)\|([^}]*)\}`)

const (
	returns = "\nSI_RETURN implicit %9"
	store   = "GLOBAL_STORE_DWORD %2, "
	// isRare sets SCC for one value of $sgpr0 in four billion.
	isRare = "%20:sreg_32 = S_MUL_I32 %3, 1234567\nS_CMP_EQ_U32 %20, 987654321, implicit-def $scc\n"
)

// The code is abridged, and follows passtest.Inputs.
var pairs = []struct {
	name, code string
	abi        *prog.ABI
	want       equiv.Verdict
	reason     string
}{
	{name: "arithmetic that only the solver sees through", want: equiv.Proved,
		code: "%5 = V_AND_B32_e32 %0, %1\n%6 = V_OR_B32_e32 %0, %1\n%9 = V_ADD_U32_e32 {%0, %1|%5, %6}" + returns},
	{name: "an undefined value gets defined", want: equiv.Proved,
		code: "%5 = {IMPLICIT_DEF|COPY %1}\n%9 = V_MOV_B32_dpp %5, %0, 273, 15, 15, 0" + returns},
	{name: "a defined value gets undefined", want: equiv.Differ,
		code: "%5 = {V_MOV_B32_e32 0|IMPLICIT_DEF}\n%9 = V_MOV_B32_dpp %5, %0, 273, 15, 15, 0" + returns},
	{name: "two undefined values do not cancel, though the engine gives them one value", want: equiv.Agree, reason: "do not hold",
		code: "%5 = IMPLICIT_DEF\n%6 = IMPLICIT_DEF\n%9 = V_XOR_B32_e32 {%0, %0|%5, %6}" + returns},
	{name: "nothing is defined", want: equiv.Agree, reason: "no legal input",
		code: "%9 = {IMPLICIT_DEF|COPY %1}" + returns},
	{name: "no input is legal", want: equiv.Agree, reason: "no legal input",
		code: "$exec = IMPLICIT_DEF\n%9 = COPY {%0|%1}" + returns},
	{name: "a difference on illegal inputs alone", want: equiv.Proved,
		code: isRare + "%9:sreg_32 = S_CSELECT_B32 {1|2}, %4, implicit $scc\n$exec = S_CSELECT_B64 undef %8:sreg_64, $exec, implicit $scc" + returns},
	{name: "only after makes EXEC undefined", want: equiv.Differ,
		code: isRare + "%9 = COPY %0\n$exec = S_CSELECT_B64 {$exec|undef %8:sreg_64}, $exec, implicit $scc" + returns},
	{name: "a flag is dropped", want: equiv.Proved, code: "%9 = {nuw |}V_ADD_U32_e32 %0, %1" + returns},
	{name: "EXEC is never empty", want: equiv.Proved,
		code: "S_CMP_LG_U64 $exec, 0, implicit-def $scc\n%9:sreg_32 = S_CSELECT_B32 %3, {%4|%3}, implicit $scc" + returns},
	{name: "lane 0 of a kernel is on", want: equiv.Proved, abi: &prog.ABI{Convention: prog.Kernel},
		code: "%9:sreg_32 = {S_AND_B32 $exec_lo, 1, implicit-def $scc|S_MOV_B32 1}" + returns},
	{name: "lane 0 of a function may be off", want: equiv.Differ,
		code: "%9:sreg_32 = {S_AND_B32 $exec_lo, 1, implicit-def $scc|S_MOV_B32 1}" + returns},
	{name: "a rare exit ends the program", want: equiv.Differ,
		code: isRare + "%9 = COPY %0\nS_CBRANCH_SCC1 %bb.2, implicit $scc\nbb.1:" + returns + "\nbb.2:\n{SI_RETURN implicit %9|S_ENDPGM 0}"},
	{name: "a backward jump that is no loop", want: equiv.Proved,
		code: "S_BRANCH %bb.2\nbb.1:" + returns + "\nbb.2:\n%9 = V_ADD_U32_e32 {%0, %1|%1, %0}\nS_BRANCH %bb.1"},
	{name: "a loop", want: equiv.Agree, reason: "loop",
		code: "bb.1:\n%9 = V_ADD_U32_e32 {%0, %1|%1, %0}\nS_CBRANCH_EXECZ %bb.1, implicit $exec\nbb.2:" + returns},
	{name: "floats commute", want: equiv.Proved, code: "%9 = V_MUL_F32_e32 {%0, %1|%1, %0}" + returns},
	{name: "a float subtraction does not", want: equiv.Differ, code: "%9 = V_SUB_F32_e32 {%0, %1|%1, %0}" + returns},
	{name: "float arithmetic that the solver is not told", want: equiv.Agree, reason: "do not hold",
		code: "%5 = V_CVT_F32_U32_e32 %3\n%9 = {COPY %5|V_FLOOR_F32_e32 %5}" + returns},
	{name: "an approximation is folded", want: equiv.Agree, reason: "approximate",
		code: "%9 = {V_RCP_F32_e32 1077936128|V_MOV_B32_e32 1051372203}" + returns},
	{name: "a difference that a rival reading takes away, and a rare one that none does", want: equiv.Differ,
		code: isRare + "%5:sreg_32 = S_CSELECT_B32 {0|1}, 0, implicit $scc\n%6 = V_MOV_B32_dpp %1, %0, {322|228}, 1, 15, 1\n" +
			"%9 = V_ADD_U32_e32 %5, %6" + returns},
	{name: "a load is used twice", want: equiv.Proved,
		code: "%5 = GLOBAL_LOAD_DWORD %2, 0, 0, implicit $exec\n%6 = {GLOBAL_LOAD_DWORD %2, 0, 0, implicit $exec|COPY %5}\n" + store + "%6, 8, 0, implicit $exec\nS_ENDPGM 0"},
	{name: "a load passes a store", want: equiv.Agree, reason: "do not hold",
		code: "{|%9 = GLOBAL_LOAD_DWORD %2, 0, 0, implicit $exec\n}" + store + "%0, 2048, 0, implicit $exec{\n%9 = GLOBAL_LOAD_DWORD %2, 0, 0, implicit $exec|}" + returns},
	{name: "a rare value is stored", want: equiv.Differ,
		code: isRare + "%5:sreg_32 = S_CSELECT_B32 {%4|7}, %4, implicit $scc\n%6 = COPY %5\n" + store + "%6, 0, 0, implicit $exec\nS_ENDPGM 0"},
	{name: "a store is dropped", want: equiv.Agree, reason: "same stores",
		code: "{" + store + "%1, 0, 0, implicit $exec\n|}" + store + "%0, 0, 0, implicit $exec\nS_ENDPGM 0"},
	{name: "an atomic", want: equiv.Agree, reason: "GLOBAL_ATOMIC_ADD is not encoded",
		code: "%5 = V_ADD_U32_e32 {%0, %1|%1, %0}\nGLOBAL_ATOMIC_ADD %2, %5, 0, 0, implicit $exec\nS_ENDPGM 0"},
	{name: "a made-up address", want: equiv.Agree, reason: "made-up",
		code: "%5:sreg_64 = S_GETPC_B64\n%9:sreg_32 = {COPY %5.sub0|S_MOV_B32 0}" + returns},
	{name: "a calling convention to keep", want: equiv.Agree, reason: "calling convention", abi: &prog.ABI{FrameLaidOut: true},
		code: "%9 = V_ADD_U32_e32 {%0, %1|%1, %0}" + returns},
	{name: "an input that is not modelled", want: equiv.Agree, reason: "divergent VGPR",
		code: "%5 = V_ADD_U32_e32 {%0, %1|%1, %0}\n%9:sreg_32 = COPY %5" + returns},
}

func TestPairs(t *testing.T) {
	b := newBench(t)
	for _, pair := range pairs {
		t.Run(pair.name, func(t *testing.T) {
			side := func(which string) *prog.Function {
				f := passtest.Abridged(t, isa.DefaultTarget, alternatives.ReplaceAllString(pair.code, which))
				f.ABI = cmp.Or(pair.abi, f.ABI)
				return f
			}
			if got := b.proveUntested(side("$1"), side("$2")); got.Verdict != pair.want || !strings.Contains(got.Reason, pair.reason) {
				t.Errorf("got %v: %s", got.Verdict, got.Reason)
			}
		})
	}
}

// Shrinking has no solver, so it must get by on the witness.
func TestFindingOfTheSolverShrinks(t *testing.T) {
	before := passtest.Abridged(t, isa.DefaultTarget, "%5 = V_SUB_U32_e32 %0, %1\n%6 = V_XOR_B32_e32 %5, %1\n"+isRare+
		"%7:sreg_32 = S_CSELECT_B32 5, %4, implicit $scc\n%9 = V_ADD_U32_e32 %7, %6"+returns)
	neverSelects := passes.InProcess("never-selects", func(f *prog.Function) error {
		for _, in := range f.Instrs {
			if in.Op.Name == "S_CSELECT_B32" {
				*in.Arg(isa.Src0) = *in.Arg(isa.Src1)
			}
		}
		return nil
	})
	judge := func(options trial.Options) trial.Case {
		cases, err := trial.NewRunner(options).Run(t.Context(), trial.Pipeline{Pass: neverSelects}, []*prog.Function{before})
		check(t, err)
		return cases[0]
	}
	options := trial.Options{Solver: provetest.Solver(t)}
	if tested := judge(trial.Options{}); tested.Verdict != equiv.Agree {
		t.Fatalf("testing alone gives %v", tested.Verdict)
	}
	found, err := finding.Reduce(t.Context(), options, judge(options))
	check(t, err)
	if found.Verdict != equiv.Differ || found.Before.NumInstrs() >= before.NumInstrs()-2 {
		t.Fatalf("%v:\n%s", found.Verdict, mir.Body(found.Before))
	}
	if replayed := equiv.NewChecker(equiv.Options{}).CheckOnly(found.Before, found.After, found.Witness.Input); replayed.Verdict != equiv.Differ {
		t.Errorf("the witness gives %v", replayed.Verdict)
	}
}
