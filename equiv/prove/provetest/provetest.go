// Package provetest has what the tests of proofs share.
package provetest

import (
	"testing"

	"github.com/gcnsim/gcnsim/equiv/prove/solver"
	"github.com/gcnsim/gcnsim/internal/tooltest"
)

// Solver opens the default solver until the test ends, or skips the test.
func Solver(t testing.TB) *solver.Solver {
	t.Helper()
	s, err := solver.Open(t.Context(), tooltest.Path(t, solver.Default))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}
