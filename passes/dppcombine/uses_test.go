package dppcombine

import (
	"testing"

	"github.com/gcnsim/gcnsim/internal/passtest"
)

func TestEncodings(t *testing.T) {
	passtest.Run(t, Builtin.New("", ""), []passtest.Case{
		{
			Name: "abs and neg follow their sources",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			%7 = V_SUB_F32_e64 1, %1, 2, %6, 0, 0, implicit $mode`,
			Want: []string{"%7 = V_SUBREV_F32_dpp undef %8, 2, %0, 1, %1, 273, 15, 15, 1, implicit $mode"},
		},
		{
			Name: "SUBREV turns into SUB",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			%7 = V_SUBREV_U32_e32 %1, %6`,
			Want: []string{"%7 = V_SUB_U32_dpp undef %8, %0, %1, 273, 15, 15, 1"},
		},
		{
			Name: "SUB never into SUBREV",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			%7 = V_SUB_U32_e32 %1, %6`,
		},
		{
			Name: "no reversed shift",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			%7 = V_LSHLREV_B32_e32 %6, %1`,
		},
		{
			Name: "no omod",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			%7 = V_ADD_F32_e64 0, %6, 0, %1, 0, 1, implicit $mode`,
		},
		{
			Name: "no clamp",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			%7 = V_ADD_U32_e64 %6, %1, 1`,
		},
		{
			Name: "clamp on gfx11", CPU: "gfx1100",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			%7 = V_ADD_U32_e64 %6, %1, 1`,
			Want: []string{"%7 = V_ADD_U32_e64_dpp undef %8, %0, %1, 1, 273, 15, 15, 1"},
		},
		{
			Name: "a comparison on gfx11", CPU: "gfx1100",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			%7:sreg_32 = V_CMP_LT_U32_e64 %1, %6
			S_NOP 0, implicit %7`,
			Want: []string{"%7:sreg_32 = V_CMP_GT_U32_e64_dpp %0, %1, 273, 15, 15, 1"},
		},
		{
			Name: "a constant src1 on gfx12", CPU: "gfx1200",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			V_CMP_GT_U32_e32 -2, %6, implicit-def dead $vcc_lo`,
			Want: []string{"dead $vcc_lo = V_CMP_LT_U32_e64_dpp %0, -2, 273, 15, 15, 1"},
		},
		{
			Name: "no scalar src1",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			%7 = V_ADD_U32_e32 %3, %6`,
		},
		{
			Name: "an unused carry goes to VCC",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			%7, %8:sreg_64 = V_ADD_CO_U32_e64 %6, %1, 0`,
			Want: []string{"%7 = V_ADD_CO_U32_dpp undef %9, %0, %1, 273, 15, 15, 1, implicit-def dead $vcc"},
		},
		{
			Name: "not while VCC is live",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			$vcc = S_MOV_B64 1
			%7, %8:sreg_64 = V_ADD_CO_U32_e64 %6, %1, 0
			S_NOP 0, implicit $vcc`,
		},
	})
}

func TestUses(t *testing.T) {
	passtest.Run(t, Builtin.New("", ""), []passtest.Case{
		{
			Name: "all",
			Code: `
			%5 = V_MOV_B32_e32 0
			%6 = V_MOV_B32_dpp %5, %0, 273, 10, 15, 0
			%7 = V_OR_B32_e32 %6, %1
			%8 = V_XOR_B32_e32 killed %0, %6`,
			Want: []string{
				"%7 = V_OR_B32_dpp %1, %0, %1, 273, 10, 15, 0",
				"%8 = V_XOR_B32_dpp %0, %0, %0, 273, 10, 15, 0",
			},
		},
		{
			Name: "or none",
			Code: `
			%5 = V_MOV_B32_e32 0
			%6 = V_MOV_B32_dpp %5, %0, 273, 10, 15, 0
			%7 = V_OR_B32_e32 %6, %1
			%8 = V_AND_B32_e32 %6, %1`,
		},
		{
			Name: "not twice in one instruction",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			%7 = V_ADD_U32_e32 %6, %6`,
		},
		{
			Name: "not after a write to half of EXEC",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			$exec_hi = S_MOV_B32 %3
			%7 = V_NOT_B32_e32 %6`,
		},
		{
			Name: "not in another block",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			bb.1:
			%7 = V_NOT_B32_e32 %6`,
		},
		{
			Name: "a whole-wave use",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			%7 = V_NOT_B32_e32 %6
			%8 = STRICT_WWM %7, implicit $exec`,
			Want: []string{"%7 = V_NOT_B32_dpp undef %9, %0, 273, 15, 15, 1"},
		},
		{
			Name: "not beside an ordinary one",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			%7 = V_NOT_B32_e32 %6
			%8 = STRICT_WWM %7, implicit $exec
			%9 = V_BFREV_B32_e32 %6`,
		},
		{
			Name: "not from a physical register",
			Code: `
			%6 = V_MOV_B32_dpp %1, $vgpr0, 273, 15, 15, 1
			%7 = V_NOT_B32_e32 %6`,
		},
		{
			Name: "through REG_SEQUENCE",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			%7:vreg_64 = REG_SEQUENCE %1, %subreg.sub0, %6, %subreg.sub1
			%8 = V_ADD_U32_e32 %7.sub1, %7.sub0`,
			Want: []string{
				"%6 = IMPLICIT_DEF",
				"%8 = V_ADD_U32_dpp undef %9, %0, %7.sub0, 273, 15, 15, 1",
			},
		},
		{
			Name: "not if the sequence is read whole",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			%7:vreg_64 = REG_SEQUENCE %1, %subreg.sub0, %6, %subreg.sub1
			%8 = V_NOT_B32_e32 %7.sub1
			S_NOP 0, implicit %7`,
		},
		{
			Name: "one half of a 64-bit move",
			Code: `
			%5:vreg_64 = V_MOV_B64_DPP_PSEUDO %2, %2, 273, 15, 15, 1
			%6 = V_NOT_B32_e32 %5.sub1
			%7 = COPY %5.sub0`,
			Want: []string{
				"%8 = V_MOV_B32_dpp %2.sub0, %2.sub0, 273, 15, 15, 1",
				"%6 = V_NOT_B32_dpp undef %10, %2.sub1, 273, 15, 15, 1",
			},
		},
		{
			Name: "a whole 64-bit move", CPU: "gfx90a",
			Code: `
			%5:vreg_64_align2 = V_MOV_B64_DPP_PSEUDO %2, %2, 337, 15, 15, 1
			%6:vreg_64_align2 = V_CEIL_F64_e32 %5, implicit $mode`,
			Want: []string{"%6:vreg_64_align2 = V_CEIL_F64_dpp undef %7:vreg_64_align2, 0, %2, 337, 15, 15, 1, implicit $mode"},
		},
		{
			Name: "only with row_newbcast", CPU: "gfx90a",
			Code: `
			%5:vreg_64_align2 = V_MOV_B64_DPP_PSEUDO %2, %2, 273, 15, 15, 1
			%6:vreg_64_align2 = V_CEIL_F64_e32 %5, implicit $mode`,
		},
	})
}
