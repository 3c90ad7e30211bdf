package corpus

import (
	"slices"
	"testing"

	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa"
)

func kernelNames(t *testing.T, target isa.Target) (names []string) {
	t.Helper()
	kernels, err := Kernels(target)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range kernels {
		names = append(names, f.Name)
	}
	return names
}

// A malformed kernel would suit no target, and go unnoticed.
func TestEveryKernelSuitsSomeTarget(t *testing.T) {
	var suited []string
	for _, target := range passtest.Targets(t) {
		suited = append(suited, kernelNames(t, target)...)
	}
	all, err := readKernels(isa.DefaultTarget)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range all {
		if !slices.Contains(suited, f.Name) {
			t.Errorf("%s suits no target", f.Name)
		}
	}
}

func TestKernelsNeedWhatTheTargetHas(t *testing.T) {
	for _, c := range []struct {
		cpu, kernel string
		want        bool
	}{
		{"gfx900", "inclusive_scan_add", true},
		{"gfx803", "inclusive_scan_add", false}, // no add without carry
		{"gfx803", "inclusive_scan_add_carry", true},
		{"gfx1030", "reduce_xor", false}, // no row_bcast
		{"gfx1030", "butterfly_xor", true},
		{"gfx900", "butterfly_xor", false}, // no row_xmask
	} {
		if got := slices.Contains(kernelNames(t, passtest.Target(t, c.cpu)), c.kernel); got != c.want {
			t.Errorf("%s on %s: got %v", c.kernel, c.cpu, got)
		}
	}
}

func TestLLVMAcceptsKernels(t *testing.T) {
	for _, cpu := range []string{"gfx803", "gfx900"} {
		kernels, err := Kernels(passtest.Target(t, cpu))
		if err != nil {
			t.Fatal(err)
		}
		passtest.LLVMAccepts(t, kernels, 14, 19, 22)
	}
}
