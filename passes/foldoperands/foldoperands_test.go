package foldoperands

import (
	"testing"

	"github.com/gcnsim/gcnsim/internal/passtest"
)

func TestConstants(t *testing.T) {
	passtest.Run(t, Builtin.New("", ""), []passtest.Case{
		{
			Name: "a literal as src0",
			Code: `
			%5 = V_MOV_B32_e32 1000
			%6 = V_ADD_U32_e32 %5, %0`,
			Want:   []string{"%6 = V_ADD_U32_e32 1000, %0"},
			Absent: "V_MOV",
		},
		{
			Name: "as src1, by reversing",
			Code: `
			%5 = V_MOV_B32_e32 1000
			%6 = V_SUB_U32_e32 %0, %5`,
			Want: []string{"%6 = V_SUBREV_U32_e32 1000, %0"},
		},
		{
			Name: "not without a twin",
			Code: `
			%5 = V_MOV_B32_e32 1000
			%6 = V_LSHLREV_B32_e32 %0, %5`,
		},
		{
			Name: "no literal in the long encoding",
			Code: `
			%5 = V_MOV_B32_e32 1000
			%6 = V_MUL_LO_U32_e64 %0, %5`,
		},
		{
			Name: "until gfx10", CPU: "gfx1030",
			Code: `
			%5 = V_MOV_B32_e32 1000
			%6 = V_MUL_LO_U32_e64 %0, %5`,
			Want: []string{"%6 = V_MUL_LO_U32_e64 %0, 1000"},
		},
		{
			Name: "not two literals",
			Code: `
			%5:sreg_32 = S_MOV_B32 1000
			%6:sreg_32 = S_MUL_I32 %5, 2000`,
		},
		{
			Name: "VCC takes the constant bus",
			Code: `
			%5 = V_MOV_B32_e32 1000
			%6 = V_CNDMASK_B32_e32 %5, %0, implicit undef $vcc`,
		},
		{
			Name: "the move stays for another reader",
			Code: `
			%5 = V_MOV_B32_e32 1000
			%6 = V_NOT_B32_e32 %5
			$vgpr0 = COPY %5`,
			Want: []string{
				"%5 = V_MOV_B32_e32 1000",
				"%6 = V_NOT_B32_e32 1000",
			},
		},
		{
			Name: "half of a pair, in another block",
			Code: `
			%5:vreg_64 = V_MOV_B64_PSEUDO 12884901889
			bb.1:
			%6 = V_NOT_B32_e32 %5.sub1`,
			Want: []string{"%6 = V_NOT_B32_e32 3"},
		},
		{
			Name: "a pair that is inline",
			Code: `
			%5:vreg_64 = V_MOV_B64_PSEUDO -1
			%6:vreg_64 = V_LSHLREV_B64_e64 %0, %5`,
			Want: []string{"%6:vreg_64 = V_LSHLREV_B64_e64 %0, -1"},
		},
		{
			Name: "not a pair whose low half is",
			Code: `
			%5:vreg_64 = V_MOV_B64_PSEUDO 4294967295
			%6:vreg_64 = V_LSHLREV_B64_e64 %0, %5`,
		},
		{
			Name: "not into an accumulator",
			Code: `
			%5 = V_MOV_B32_e32 1000
			%6 = V_MAC_F32_e32 %0, %1, %5, implicit $mode`,
		},
	})
}

func TestCopies(t *testing.T) {
	passtest.Run(t, Builtin.New("", ""), []passtest.Case{
		{
			Name: "of an SGPR",
			Code: `
			%5 = COPY %3
			%6 = V_ADD_U32_e32 %0, %5`,
			Want:   []string{"%6 = V_ADD_U32_e32 %3, %0"},
			Absent: "%5",
		},
		{
			Name: "in a chain",
			Code: `
			%5 = COPY %3
			%6 = V_MOV_B32_e32 %5
			%7 = V_NOT_B32_e32 %6`,
			Want:   []string{"%7 = V_NOT_B32_e32 %3"},
			Absent: "%6",
		},
		{
			Name: "within the constant bus",
			Code: `
			%5 = COPY %3
			%6 = V_MUL_LO_U32_e64 %4, %5`,
		},
		{
			Name: "on which one SGPR counts once",
			Code: `
			%5 = COPY %3
			%6 = V_MUL_LO_U32_e64 %3, %5`,
			Want: []string{"%6 = V_MUL_LO_U32_e64 %3, %3"},
		},
		{
			Name: "by halves",
			Code: `
			%5:vreg_64 = COPY killed %2
			%6 = V_NOT_B32_e32 %5.sub1
			S_NOP 0, implicit %5`,
			Want: []string{
				"%5:vreg_64 = COPY %2",
				"%6 = V_NOT_B32_e32 %2.sub1",
			},
		},
		{
			Name: "not across a write to EXEC",
			Code: `
			%5 = COPY %3
			$exec_lo = S_MOV_B32 %4
			%6 = V_NOT_B32_e32 %5`,
		},
		{
			Name: "not into another block",
			Code: `
			%5 = COPY %3
			bb.1:
			%6 = V_NOT_B32_e32 %5`,
		},
		{
			Name: "unless it is scalar",
			Code: `
			%5:sreg_32 = COPY %3
			bb.1:
			%6 = V_NOT_B32_e32 %5`,
			Want: []string{"%6 = V_NOT_B32_e32 %3"},
		},
		{
			Name: "not of a physical register",
			Code: `
			%5:sreg_64 = COPY $exec
			$exec = S_MOV_B64 1
			$exec = S_MOV_B64 %5`,
		},
	})
}
