package sim_test

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/isa/asm"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/source"
	"github.com/gcnsim/gcnsim/sim"
)

// TestCompiledKernel has the compiler say what the ABI is, on each generation.
func TestCompiledKernel(t *testing.T) {
	for _, flags := range []string{
		"-mcpu=gfx700", "-mcpu=gfx803", "-mcpu=gfx803 -mcode-object-version=4", "-mcpu=gfx900 -O0", "-mcpu=gfx90a", "-mcpu=gfx942",
		"-mcpu=gfx942 -mllvm -amdgpu-kernarg-preload-count=5", "-mcpu=gfx1030", "-mcpu=gfx1100", "-mcpu=gfx1100 -mwavefrontsize64", "-mcpu=gfx1200",
		"-mcpu=gfx900 -mllvm -stop-after=finalize-isel", "-mcpu=gfx1100 -mllvm -stop-after=virtregrewriter,2",
		"-mcpu=gfx803 -mcode-object-version=4 -mllvm -stop-after=branch-relaxation",
		"-mcpu=gfx942 -mllvm -amdgpu-kernarg-preload-count=5 -mllvm -stop-after=finalize-isel",
	} {
		t.Run(flags, func(t *testing.T) {
			args := strings.Fields("-x cl -target amdgcn-amd-amdhsa -nogpulib -O2 -w -S testdata/abi.cl -o - " + flags)
			text, err := exec.Command(tooltest.Path(t, "clang-22"), args...).Output()
			if err != nil {
				t.Fatal(err)
			}
			module, err := source.File{Name: "compiled", Text: string(text)}.Parse(mir.Options{})
			if err != nil {
				t.Fatal(err)
			}
			checkRecord(t, module)
		})
	}
}

func checkRecord(t *testing.T, module *prog.Module) {
	const tag, high = 3, 1000
	grid, size := [3]int{20, 15, 4}, [3]int{10, 5, 2}
	var want []uint32
	for i := range grid[0] * grid[1] * grid[2] {
		x, y, z := i%grid[0], i/grid[0]%grid[1], i/grid[0]/grid[1]
		first := x - x%size[0] + grid[0]*(y-y%size[1]+grid[1]*(z-z%size[2]))
		want = append(want, uint32(first), uint32(i%40*tag+[]int{2, 3, 5, 7, 11, 13, 17, 19}[i%8]+high))
	}
	out, count := sim.BufferOf(make([]uint32, len(want))...), sim.BufferOf[uint32](0)
	launch := sim.Launch{
		Kernel: module.Functions[slices.IndexFunc(module.Functions, func(f *prog.Function) bool { return f.Name == "record" })],
		Grid:   grid, WorkGroup: size, Jobs: 3, Module: module,
		Arguments: []sim.Argument{out, count, sim.ValueOf[int8](tag), sim.LDS(400), sim.ValueOf[uint64](high << 32)},
	}
	result, err := launch.Run(t.Context())
	if err != nil || result.UndefinedStore != nil {
		t.Fatal(err, result.UndefinedStore)
	}
	if diff := cmp.Diff(want, sim.Elements[uint32](out)); diff != "" {
		t.Errorf("%.600s", diff)
	}
	if got := sim.Elements[uint32](count)[0]; int(got) != len(want)/2 {
		t.Errorf("%d work-items counted themselves, not %d", got, len(want)/2)
	}
}

// launchOf runs code on gfx900 in four work-groups of two waves. It has a buffer
// of 512 words in s[0:1], the work-group in s2 and the work-item in v0. The
// code starts on line 2.
func launchOf(t *testing.T, code string) (*sim.Launch, *sim.Buffer) {
	module, err := asm.Read("test.s", []byte("k: s_load_dwordx2 s[0:1], s[0:1], 0\n"+code+`
		s_endpgm
		.amdhsa_kernel k
			.amdhsa_user_sgpr_kernarg_segment_ptr 1
			.amdhsa_group_segment_fixed_size 512
		.end_amdhsa_kernel`), asm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	buffer := sim.BufferOf(make([]uint32, 512)...)
	return &sim.Launch{
		Kernel: module.Functions[0], Grid: [3]int{512}, WorkGroup: [3]int{128},
		Arguments: []sim.Argument{buffer}, Jobs: 2, MaxSteps: 1_000_000,
	}, buffer
}

func TestFaults(t *testing.T) {
	type place struct{ line, group, wave, lane int }
	const fillLDS = "v_lshlrev_b32 v1, 2, v0\n ds_write_b32 v1, v0\n s_barrier\n"
	const secondWave = "v_readfirstlane_b32 s3, v0\n s_cmp_eq_u32 s3, 64\n"
	for _, c := range []struct {
		name, code string
		kind       error
		want       place
	}{
		{"past a buffer", "v_lshl_add_u32 v0, s2, 7, v0\n v_mul_u32_u24 v0, 6, v0\n global_load_dword v0, v0, s[0:1]", sim.ErrOutOfBounds, place{4, 2, 1, 21}},
		{"before a buffer", "v_lshlrev_b32 v0, 2, v0\n global_store_dword v0, v0, s[0:1] offset:-4", sim.ErrOutOfBounds, place{3, 0, 0, 0}},
		{"scalar load", "s_load_dwordx2 s[4:5], s[0:1], 2044", sim.ErrOutOfBounds, place{2, 0, 0, 0}},
		{"past LDS", "v_lshlrev_b32 v0, 2, v0\n ds_write_b32 v0, v0 offset:8", sim.ErrOutOfBounds, place{3, 0, 1, 62}},
		{"unwritten LDS", "v_lshlrev_b32 v1, 2, v0\n v_and_b32 v2, 15, v1\n ds_write_b32 v2, v0\n ds_read_b32 v1, v1\n v_cmpx_ne_u32 vcc, 0, v1", sim.ErrUndefined, place{6, 0, 0, 4}},
		{"LDS spoilt after a barrier", fillLDS + "ds_write_b32 v1, v9\n ds_read_b32 v2, v1\n v_cmpx_ne_u32 vcc, 0, v2", sim.ErrUndefined, place{7, 0, 0, 0}},
		{"past full LDS", fillLDS + "ds_read_b32 v2, v1 offset:12", sim.ErrOutOfBounds, place{5, 0, 1, 61}},
		{"undefined branch", "s_cmp_eq_u32 s9, 0\n s_cbranch_scc1 .L\n.L:", sim.ErrUndefined, place{3, 0, 0, 0}},
		{"undefined address", "global_load_dword v0, v9, s[0:1]", sim.ErrUndefined, place{2, 0, 0, 0}},
		{"deadlock", secondWave + ".L: s_cbranch_scc1 .L\n s_barrier", sim.ErrDeadlock, place{5, 0, 0, 0}},
		{"repeating loop", secondWave + ".L: s_cbranch_scc1 .L", sim.ErrEndless, place{4, 0, 1, 0}},
		{"step limit", ".L: s_add_u32 s2, s2, 1\n s_branch .L", sim.ErrEndless, place{3, 0, 0, 0}},
		{"trap", "s_trap 2", sim.ErrTrap, place{2, 0, 0, 0}},
	} {
		launch, _ := launchOf(t, c.code)
		_, err := launch.Run(t.Context())
		var fault *sim.Fault
		if !errors.Is(err, c.kind) || !errors.As(err, &fault) || (place{int(fault.Instr.Pos.Line), fault.Group[0], fault.Wave, fault.Lane}) != c.want {
			t.Errorf("%s: got %v, not %v at %+v", c.name, err, c.kind, c.want)
		}
	}
}

func TestResults(t *testing.T) {
	const address = "v_lshl_add_u32 v1, s2, 7, v0\n v_lshlrev_b32 v1, 2, v1\n"
	const store = "\n global_store_dword v1, v2, s[0:1]"
	for _, c := range []struct {
		name, code  string
		want        uint32 // in the last word of the buffer
		isUndefined bool
	}{
		// The fast engine cannot see that the mask leaves no undefined bit. The
		// launch starts over, and must not add twice.
		{"masked", address + "v_mov_b32 v2, 5\n global_atomic_add v1, v2, s[0:1]\n s_cmp_lt_u32 s2, 2\n s_cbranch_scc1 .L\n" +
			"v_and_b32 v2, 0, v9\n v_cmp_eq_u32 vcc, 0, v2\n s_cbranch_vccz .L\n.L:", 5, false},
		{"half defined", address + "v_lshlrev_b32 v2, 16, v9\n v_or_b32 v2, 7, v2\n global_store_short v1, v2, s[0:1]", 7, false},
		{"undefined store", address + store, 0, true},
		{"an ended wave leaves the barrier", address + "v_cmp_gt_u32 vcc, 64, v0\n s_cbranch_vccnz .L\n s_barrier\n v_mov_b32 v2, 9" + store + "\n.L:", 9, false},
		{"through full LDS", address + "v_lshlrev_b32 v3, 2, v0\n ds_write_b32 v3, v0\n s_barrier\n v_xor_b32 v4, 12, v3\n ds_read_b32 v5, v4\n s_barrier\n" +
			"ds_write_b32 v3, v5\n ds_read_b32 v2, v3" + store, 124, false},
		{"waves take turns", address + "v_mov_b32 v3, 0\n ds_write_b32 v3, v3\n s_barrier\n v_cmp_gt_u32 vcc, 64, v0\n s_cbranch_vccnz .Lwait\n ds_write_b32 v3, v0\n" +
			".Lwait: ds_read_b32 v2, v3\n v_cmp_eq_u32 vcc, 0, v2\n s_cbranch_vccnz .Lwait" + store, 127, false},
	} {
		launch, buffer := launchOf(t, c.code)
		result, err := launch.Run(t.Context())
		words := sim.Elements[uint32](buffer)
		if err != nil || words[127] != c.want || words[511] != c.want || (result.UndefinedStore != nil) != c.isUndefined {
			t.Errorf("%s: got %d and %d, %+v, %v; want %d", c.name, words[127], words[511], result, err, c.want)
		}
	}
}

func TestLowWordOfAWideSumStaysFast(t *testing.T) {
	launch, buffer := launchOf(t, "v_mov_b32 v3, 128\n v_mad_u64_u32 v[0:1], vcc, s2, v3, v[0:1]\n v_lshlrev_b32 v1, 2, v0\n global_store_dword v1, v0, s[0:1]")
	if result, err := launch.Run(t.Context()); err != nil || result.PreciseGroups != 0 || sim.Elements[uint32](buffer)[300] != 300 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestLastWorkGroupIsPartial(t *testing.T) {
	launch, buffer := launchOf(t, "v_mov_b32 v0, 0\n v_mov_b32 v1, 1\n global_atomic_add v0, v1, s[0:1]")
	launch.Shape = sim.Shape{Grid: [3]int{101, 7, 3}, WorkGroup: [3]int{16, 4, 2}}
	if _, err := launch.Run(t.Context()); err != nil || sim.Elements[uint32](buffer)[0] != 101*7*3 {
		t.Errorf("%d work-items ran: %v", sim.Elements[uint32](buffer)[0], err)
	}
}

func TestCancel(t *testing.T) {
	launch, _ := launchOf(t, ".L: s_add_u32 s2, s2, 1\n s_branch .L")
	ctx, cancel := context.WithCancel(t.Context())
	launch.Trace = func(*sim.Event) { cancel() }
	if _, err := launch.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
