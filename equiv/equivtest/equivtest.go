// Package equivtest checks a pass written in Go from an ordinary test:
//
//	func TestMyPass(t *testing.T) {
//		equivtest.Check(t, passes.InProcess("my-pass", rewrite), gen.Mix)
//	}
//
// It is a package of its own to keep "testing" out of the gcnsim binary.
package equivtest

import (
	"context"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/internal/proptest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

// programs is how many Check tries, unless -rapid.checks says otherwise.
const programs = 200

// Check is a seeded rapid property: on generated programs for the targets, or for the
// default one, the pass keeps behaviour lane by lane. Rapid shrinks a failure.
// The test also fails if no program gave evidence, as with a pass that never fires.
func Check(t *testing.T, pass passes.Pass, generate func(draw.Source, isa.Target) *prog.Function, targets ...isa.Target) {
	t.Helper()
	if len(targets) == 0 {
		targets = []isa.Target{isa.DefaultTarget}
	}
	checker, evidence := equiv.NewChecker(equiv.Options{Replays: 1}), 0
	proptest.Check(t, programs, func(rt *rapid.T) {
		before := generate(Source(rt), rapid.SampledFrom(targets).Draw(rt, "target"))
		if Compare(rt, checker, pass, before).IsEvidence() {
			evidence++
		}
	})
	if evidence == 0 && !t.Failed() {
		t.Errorf("%s: no generated program was both changed and checked", pass.Name())
	}
}

// Compare runs the pass on one function, and fails the test on any finding.
func Compare(t rapid.TB, checker *equiv.Checker, pass passes.Pass, before *prog.Function) equiv.Verdict {
	t.Helper()
	results, err := pass.Run(context.Background(), []*prog.Function{before})
	if err != nil {
		t.Fatal(err)
	}
	if results[0].Outcome != passes.Done {
		t.Fatalf("%s: %s\n%s", pass.Name(), results[0].Reason, mir.Body(before))
	}
	result := checker.Check(before, results[0].After)
	if result.Verdict.IsFinding() {
		t.Fatalf("%s: %v: %s\nbefore:\n%s\nafter:\n%s", pass.Name(), result.Verdict, result.Reason, mir.Body(before), mir.Body(results[0].After))
	}
	return result.Verdict
}

// Source lets a generator draw its choices from rapid, which can then shrink them.
func Source(t *rapid.T) draw.Source { return source{t} }

type source struct{ t *rapid.T }

// Rapid favours small numbers, which would starve a generator's rarer choices.
// Scrambling makes them even, and keeps zero the plainest choice.
func (s source) Uint64() uint64 { return exec.Mix(rapid.Uint64().Draw(s.t, "choice")) }

func (s source) IntN(n int) int { return int(s.Uint64() % uint64(n)) }
