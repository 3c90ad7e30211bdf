package solver_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gcnsim/gcnsim/equiv/prove/provetest"
	"github.com/gcnsim/gcnsim/equiv/prove/solver"
	"github.com/gcnsim/gcnsim/internal/tooltest"
)

// factoring asks for the factors of a prime, which is far beyond a solver.
const factoring = `(declare-fun x () (_ BitVec 60))(declare-fun y () (_ BitVec 60))
(assert (= (bvmul ((_ zero_extend 60) x) ((_ zero_extend 60) y)) (_ bv618970019642690137449562111 120)))`

func TestAnswers(t *testing.T) {
	s := provetest.Solver(t)
	if answer, err := s.Ask(solver.Question{Script: factoring, Effort: 10000}); err != nil || answer.Status != solver.Unknown {
		t.Errorf("with little effort: %v, %v", answer, err)
	}
	if _, err := s.Ask(solver.Question{Script: "(assert undeclared)(assert false)"}); err == nil || !strings.Contains(err.Error(), "undeclared") {
		t.Errorf("after an error in the script: %v", err)
	}
	answer, err := s.Ask(solver.Question{
		Script: `(declare-fun x () (_ BitVec 64))(declare-fun y () (_ BitVec 3))(declare-fun z () Bool)
			(assert (and z (= y #b101) (= (bvadd x (_ bv2 64)) (_ bv0 64))))`,
		Wanted: []string{"x", "y", "z"},
	})
	if want := []uint64{1<<64 - 2, 5, 1}; err != nil || !slices.Equal(answer.Values, want) {
		t.Errorf("got %v, %v; want %v", answer, err, want)
	}
}

func TestEndOfContextEndsAQuestion(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s, err := solver.Open(ctx, tooltest.Path(t, solver.Default))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	time.AfterFunc(50*time.Millisecond, cancel)
	if _, err := s.Ask(solver.Question{Script: factoring}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestMissingSolverNamesThePackage(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, command := range []string{solver.Default, "z3 -in", ""} {
		if _, err := solver.Open(t.Context(), command); err == nil || !strings.Contains(err.Error(), "install the package z3") {
			t.Errorf("%q: %v", command, err)
		}
	}
}
