package ssa_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes/ssa"
)

func analyse(t *testing.T, code string) (*prog.Function, *ssa.Values) {
	t.Helper()
	f := passtest.Abridged(t, isa.DefaultTarget, code)
	values, err := ssa.Analyse(f)
	if err != nil {
		t.Fatal(err)
	}
	return f, values
}

func TestConstant(t *testing.T) {
	const pairs = `
		%5 = V_MOV_B32_e32 -2
		%6 = V_BFREV_B32_e32 %5
		%7:vreg_64 = REG_SEQUENCE %5, %subreg.sub0, %6, %subreg.sub1
		%8:vreg_64 = INSERT_SUBREG %7, %0, %subreg.sub0
		%9:vreg_128 = REG_SEQUENCE %7, %subreg.sub2_sub3
		%10 = EXTRACT_SUBREG %9, %subreg.sub3
		%11:sreg_64 = S_MOV_B64 -1
		%12 = V_MOV_B32_dpp %5, %6, 273, 15, 15, 0
		%13:sreg_64 = S_MOV_B64 4294967295
		S_NOP 0, implicit `
	for operand, want := range map[string]string{
		"%5": "fffffffe", "%6": "7fffffff", "%7": "7ffffffffffffffe", "%8.sub1": "7fffffff", "%9.sub2": "fffffffe",
		"%10": "7fffffff", "%11.sub1": "ffffffff",
		"%0": "", "undef %5": "", "%5.hi16": "", "%8": "", "%8.sub0": "", "%9.sub0": "", "%12": "", "%13": "", "$vgpr0": "",
	} {
		f, values := analyse(t, pairs+operand)
		instrs, got := f.Blocks[0].Instrs, ""
		if value, ok := values.Constant(instrs[len(instrs)-1].Ops[1]); ok {
			got = fmt.Sprintf("%x", value)
		}
		if got != want {
			t.Errorf("%s is %q, want %q", operand, got, want)
		}
	}
}

func TestConstantEndsOnACycleOfCopies(t *testing.T) {
	f, values := analyse(t, "%5 = COPY %6\n%6 = COPY %5")
	if _, ok := values.Constant(f.Blocks[0].Instrs[5].Ops[1]); ok {
		t.Error("a cycle is a constant")
	}
}

func TestAnalyseRefusesWhatIsNotSSA(t *testing.T) {
	for _, code := range []string{"%0 = COPY %1", "undef %5.sub0:vreg_64 = COPY %1"} {
		if _, err := ssa.Analyse(passtest.Abridged(t, isa.DefaultTarget, code)); err == nil || !strings.Contains(err.Error(), "SSA") {
			t.Errorf("%s: got %v", code, err)
		}
	}
}

func TestAWriteToExecStillStartsUnderTheOldOne(t *testing.T) {
	f, values := analyse(t, "$exec_lo = S_MOV_B32 %3\n$exec_hi = S_MOV_B32 %3")
	input := f.Blocks[0].Instrs[3].Ops[0]
	_, def := values.Def(input)
	var same []bool
	for use := range values.Uses(input.Reg) {
		same = append(same, def.SameExec(use.Site))
	}
	if fmt.Sprint(same) != "[true false]" {
		t.Errorf("got %v", same)
	}
}
