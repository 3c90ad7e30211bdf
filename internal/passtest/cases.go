package passtest

import (
	"cmp"
	"regexp"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

// A Case shows one rule of a pass on SSA code. Its MIR is abridged: it leaves
// out the class vgpr_32, and the "implicit $exec" that ends a vector
// instruction.
type Case struct {
	Name   string
	CPU    string   // the default target's, if left out
	Clear  isa.Mode // the bits to clear in the default MODE
	Code   string   // follows the copies of Inputs
	Want   []string // lines of the result; none if the pass must change nothing
	Absent string   // text that the result must not have
}

// Inputs starts every Case.
const Inputs = `bb.0:
liveins: $vgpr0, $vgpr1, $vgpr2_vgpr3, $sgpr0, $sgpr1
%0 = COPY $vgpr0
%1 = COPY $vgpr1
%2:vreg_64_align2 = COPY $vgpr2_vgpr3
%3:sreg_32 = COPY $sgpr0
%4:sreg_32 = COPY $sgpr1
`

var (
	classless    = regexp.MustCompile(`(?m)^(\s*%\d+)( =|,)`)
	vectorInstr  = regexp.MustCompile(`(?m)^.*\bV_.*$`)
	abridgements = strings.NewReplacer(":vgpr_32", "", ", implicit $exec", "")
)

// Abridged reads code as a Case gives it.
func Abridged(t testing.TB, target isa.Target, code string) *prog.Function {
	t.Helper()
	code = classless.ReplaceAllString(Inputs+code, "$1:vgpr_32$2")
	return Read(t, target, vectorInstr.ReplaceAllString(code, "$0, implicit $$exec"))
}

// Run checks what a pass makes of each case.
func Run(t *testing.T, rewrite passes.Rewrite, cases []Case) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			f := Abridged(t, Target(t, cmp.Or(c.CPU, isa.DefaultTarget.Name)), c.Code)
			f.Mode &^= c.Clear
			before := mir.Body(f)
			if err := rewrite(f); err != nil {
				t.Fatal(err)
			}
			after := mir.Body(f)
			if len(c.Want) == 0 && after != before {
				t.Errorf("changed to\n%s", after)
			}
			after = abridgements.Replace(after)
			for _, line := range c.Want {
				if !strings.Contains(after, " "+line+"\n") {
					t.Errorf("no line %q in\n%s", line, after)
				}
			}
			if c.Absent != "" && strings.Contains(after, c.Absent) {
				t.Errorf("%q remains in\n%s", c.Absent, after)
			}
		})
	}
}
