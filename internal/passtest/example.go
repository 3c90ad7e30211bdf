package passtest

import (
	"cmp"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/passes"
)

// An Example gives a whole function before and after a pass, for passes in
// which the order of instructions is the point. Its MIR may leave out implicit
// operands. Liveness flags and the numbers of virtual registers do not count.
type Example struct {
	Name    string
	CPU     string // the default target's, if left out
	Before  string
	After   string // left out if the pass must change nothing
	Refusal string // part of the error, if the pass must give one
}

// RunExamples checks what a pass makes of each example.
func RunExamples(t *testing.T, rewrite passes.Rewrite, examples []Example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.Name, func(t *testing.T) {
			target := Target(t, cmp.Or(e.CPU, isa.DefaultTarget.Name))
			f := Read(t, target, e.Before)
			err := rewrite(f)
			if e.Refusal != "" {
				if err == nil || !strings.Contains(err.Error(), e.Refusal) {
					t.Errorf("got error %v, want one with %q", err, e.Refusal)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			if want := Read(t, target, cmp.Or(e.After, e.Before)); f.Hash() != want.Hash() {
				t.Errorf("got\n%s\nwant\n%s", mir.Body(f), mir.Body(want))
			}
		})
	}
}
