package prove_test

import (
	"slices"
	"testing"
	"time"

	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/change"
	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/prove"
	"github.com/gcnsim/gcnsim/equiv/prove/provetest"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
	"github.com/gcnsim/gcnsim/passes/builtin"
	"github.com/gcnsim/gcnsim/passes/dppcombine"
	"github.com/gcnsim/gcnsim/passes/execmask"
)

type bench struct {
	checker *equiv.Checker
	prover  *prove.Prover
}

func newBench(t testing.TB) bench {
	checker := equiv.NewChecker(equiv.Options{Replays: 2})
	return bench{checker, prove.New(provetest.Solver(t), checker)}
}

func (b bench) testAndProve(before, after *prog.Function) equiv.Result {
	result := b.checker.Check(before, after)
	if result.Verdict != equiv.Agree {
		return result
	}
	return b.prover.Prove(before, after, result)
}

// proveUntested lets the prover alone judge a pair.
func (b bench) proveUntested(before, after *prog.Function) equiv.Result {
	return b.prover.Prove(before, after, equiv.Result{Verdict: equiv.Agree})
}

func rewritten(t testing.TB, rewrite passes.Rewrite, before *prog.Function) *prog.Function {
	t.Helper()
	after := before.Clone()
	check(t, rewrite(after))
	return after
}

// miscompiled yields generated programs, with what a fault makes of them, that
// testing tells apart. They are shrunk to the fault, if that is asked for.
func miscompiled(t *testing.T, pass passes.Builtin, fault string, shrunk bool) func(func(before, after *prog.Function) bool) {
	const programs = 6000
	targets, runner := passtest.Targets(t), trial.NewRunner(trial.Options{})
	pipelines, err := trial.New(trial.Spec{Passes: []string{pass.Name}, Fault: fault}, nil)
	check(t, err)
	return func(yield func(before, after *prog.Function) bool) {
		for n := range programs {
			f := verify.Generate(gen.ForPass(pass.Name), targets[n%len(targets)], *sampleSeed, n)
			cases, err := runner.Run(t.Context(), pipelines[n/len(targets)%len(pipelines)], []*prog.Function{f})
			check(t, err)
			c := cases[0]
			if c.Verdict == equiv.Differ && shrunk {
				found, err := finding.Reduce(t.Context(), trial.Options{}, c)
				check(t, err)
				c = found.Case
			}
			if c.Verdict == equiv.Differ && !yield(c.Before, c.After) {
				return
			}
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSolverAloneRefutesEveryFault(t *testing.T) {
	const attempts = 8
	b := newBench(t)
	for _, pass := range []passes.Builtin{dppcombine.Builtin, execmask.Builtin} {
		for _, fault := range pass.FaultNames() {
			t.Run(pass.Name+"/"+fault, func(t *testing.T) {
				var reasons []string
				for before, after := range miscompiled(t, pass, fault, true) {
					switch result := b.proveUntested(before, after); {
					case result.Verdict == equiv.Differ:
						return
					case result.Verdict == equiv.Proved || len(reasons) == attempts:
						t.Fatalf("%v, after %q\n%s\n%s", result.Verdict, reasons, mir.Body(before), mir.Body(after))
					case result.Reason != prove.NotProved+"the function has a loop":
						reasons = append(reasons, result.Reason)
					}
				}
				t.Errorf("no counterexample, after %q", reasons)
			})
		}
	}
}

func TestNeverProvesWhatDiffers(t *testing.T) {
	each := 1
	if *everything {
		each = 2
	}
	b, verdicts := newBench(t), map[string]int{}
	for _, pass := range builtin.All() {
		for _, fault := range pass.FaultNames() {
			left := each
			for before, after := range miscompiled(t, pass, fault, !*everything) {
				result := b.proveUntested(before, after)
				if result.Verdict == equiv.Proved {
					t.Errorf("%s with %s is proved:\n%s\n%s", pass.Name, fault, mir.Body(before), mir.Body(after))
				}
				if result.Verdict == equiv.Differ {
					result.Reason = "refuted"
				}
				if verdicts[result.Reason]++; left == 1 {
					break
				}
				left--
			}
		}
	}
	t.Log(verdicts)
}

// integerCombines yields generated programs in which dpp-combine rewrites
// integer instructions, and only those.
func (b bench) integerCombines(t testing.TB) func(func(before, after *prog.Function) bool) {
	targets, rewrite := passtest.Targets(t), dppcombine.Builtin.New("", "")
	isFloat := func(op *isa.Opcode) bool { return op.Sig.Dst.IsFloat() || op.Sig.Src[0].IsFloat() }
	return func(yield func(before, after *prog.Function) bool) {
		for n := 0; ; n++ {
			before := verify.Generate(gen.DPP, targets[n%len(targets)], *sampleSeed, n)
			after := rewritten(t, rewrite, before)
			if b.checker.Check(before, after).Verdict == equiv.Agree && !slices.ContainsFunc(change.Between(before, after).Before.Opcodes(), isFloat) && !yield(before, after) {
				return
			}
		}
	}
}

func TestProvesMostIntegerCombines(t *testing.T) {
	programs := 30
	if *everything {
		programs = 200
	}
	b, tried, proved := newBench(t), 0, 0
	for before, after := range b.integerCombines(t) {
		if result := b.proveUntested(before, after); result.Verdict == equiv.Proved {
			proved++
		} else {
			t.Log(before.Target.Name, before.Name, result.Verdict, result.Reason)
		}
		if tried++; tried == programs {
			break
		}
	}
	if t.Logf("%d of %d are proved", proved, tried); 10*proved < 9*tried {
		t.Error("that is under 90%")
	}
}

// BenchmarkIntegerCombines reports the median too, since a few programs take far longer.
func BenchmarkIntegerCombines(t *testing.B) {
	b := newBench(t)
	var times []time.Duration
	for before, after := range b.integerCombines(t) {
		started := time.Now()
		b.proveUntested(before, after)
		if times = append(times, time.Since(started)); len(times) == t.N {
			break
		}
	}
	slices.Sort(times)
	t.ReportMetric(float64(times[len(times)/2].Microseconds())/1000, "median-ms")
}
