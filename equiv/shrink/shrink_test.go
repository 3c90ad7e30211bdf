package shrink_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/equiv/shrink"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// shrunk also counts the instructions of all the candidates that were tried.
func shrunk(t *testing.T, f *prog.Function, fails func(*prog.Function) bool) (smallest *prog.Function, work int) {
	t.Helper()
	smallest, err := shrink.Function(t.Context(), f, func(_ context.Context, candidates []*prog.Function) (int, error) {
		return slices.IndexFunc(candidates, func(c *prog.Function) bool { work += c.NumInstrs(); return fails(c) }), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return smallest, work
}

func has(op *isa.Opcode) func(*prog.Function) bool {
	return func(f *prog.Function) bool {
		for _, in := range f.Instrs {
			if in.Op == op {
				return true
			}
		}
		return false
	}
}

func TestWorkIsLinearInTheBlocks(t *testing.T) {
	needle := isa.Op("V_XOR_B32_e32")
	for _, nested := range []bool{false, true} {
		var work [2]int
		for i, ifs := range []int{200, 2000} {
			f := passtest.ManyIfs(t, ifs, nested)
			inside := f.Blocks[2*ifs/5|1].Instrs
			inside[0].Op = needle
			if f, work[i] = shrunk(t, f, has(needle)); f.NumInstrs() > 4 || len(f.Blocks) > 1 {
				t.Errorf("%d ifs shrink to\n%s", ifs, mir.Body(f))
			}
		}
		if work[1] > 12*work[0] {
			t.Errorf("nested=%v: ten times the blocks take %d instructions of candidates against %d", nested, work[1], work[0])
		}
	}
}

// A break mask that starts from an input would switch on lanes that never entered the loop.
func TestALoopKeepsItsEmptyFirstMask(t *testing.T) {
	f := passtest.Read(t, isa.DefaultTarget, `bb.0:
liveins: $sgpr4_sgpr5
%0:sreg_64 = COPY $sgpr4_sgpr5
%1:sreg_64 = S_MOV_B64 0
bb.1:
%2:sreg_64 = PHI %1, %bb.0, %3, %bb.1
%3:sreg_64 = SI_IF_BREAK %0, %2
SI_LOOP %3, %bb.1
bb.2:
SI_END_CF %3
S_ENDPGM 0`)
	if f, _ = shrunk(t, f, has(isa.Op("SI_LOOP"))); !strings.Contains(mir.Body(f), "S_MOV_B64 0") {
		t.Errorf("it shrinks to\n%s", mir.Body(f))
	}
}
