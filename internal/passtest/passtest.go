// Package passtest has what the tests of passes and generators share.
package passtest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// Target finds a processor, with its default wave size.
func Target(t testing.TB, cpu string) isa.Target {
	t.Helper()
	target, err := isa.LookupTarget(cpu)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

// Targets are one processor of each generation that has DPP, in each of its
// wave sizes.
func Targets(t testing.TB) []isa.Target {
	t.Helper()
	var targets []isa.Target
	for _, cpu := range []string{"gfx803", "gfx900", "gfx90a", "gfx1030", "gfx1100", "gfx1200"} {
		for _, lanes := range []int{64, 32} {
			if target, err := Target(t, cpu).WithLanes(lanes); err == nil {
				targets = append(targets, target)
			}
		}
	}
	return targets
}

// Read parses the body of a function.
func Read(t testing.TB, target isa.Target, body string) *prog.Function {
	t.Helper()
	f, err := mir.ReadBody("test", body, target)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// LLVMAccepts runs the machine verifier of each version of llc on functions
// for one target.
func LLVMAccepts(t *testing.T, functions []*prog.Function, versions ...int) {
	t.Helper()
	for _, version := range versions {
		program, target := fmt.Sprint("llc-", version), functions[0].Target
		t.Run(fmt.Sprintf("%s/%s/wave%d", program, target.Name, target.Lanes), func(t *testing.T) {
			text, err := mir.Print(&prog.Module{Functions: functions}, version)
			if err != nil {
				t.Fatal(err)
			}
			llc := exec.CommandContext(t.Context(), tooltest.Path(t, program),
				"-mtriple=amdgcn", "-mcpu="+target.Name, "-x", "mir", "-run-pass=none", "-verify-machineinstrs", "-o", os.DevNull)
			var messages strings.Builder
			llc.Stdin, llc.Stderr = bytes.NewReader(text), &messages
			if err := llc.Run(); err != nil {
				t.Errorf("%v\n%s", err, messages.String())
			}
		})
	}
}

// VersionsFor lists the tested versions of LLVM that know a target.
func VersionsFor(t isa.Target) []int {
	if t.Is(isa.GFX11Up) {
		return []int{19, 22}
	}
	return []int{14, 19, 22}
}
