package dppcombine

import (
	"testing"

	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa"
)

func TestNoLaneIsSkipped(t *testing.T) {
	passtest.Run(t, Builtin.New("", ""), []passtest.Case{
		{
			Name: "bound_ctrl",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			%7 = V_NOT_B32_e32 %6`,
			Want:   []string{"%7 = V_NOT_B32_dpp undef %8, %0, 273, 15, 15, 1"},
			Absent: "V_MOV_B32_dpp",
		},
		{
			Name: "a zero old becomes bound_ctrl",
			Code: `
			%5 = V_MOV_B32_e32 0
			%6 = V_MOV_B32_dpp %5, %0, 273, 15, 15, 0
			%7 = V_SUB_U32_e32 %6, %1`,
			Want: []string{"%7 = V_SUB_U32_dpp undef %8, %0, %1, 273, 15, 15, 1"},
		},
		{
			Name: "not under a partial mask",
			Code: `
			%5 = V_MOV_B32_e32 0
			%6 = V_MOV_B32_dpp %5, %0, 273, 15, 14, 1
			%7 = V_SUB_U32_e32 %6, %1`,
		},
		{
			Name: "two rows are all of a wave of 32", CPU: "gfx1030",
			Code: `
			%5 = V_MOV_B32_e32 0
			%6 = V_MOV_B32_dpp %5, %0, 273, 3, 15, 0
			%7 = V_NOT_B32_e32 %6`,
			Want: []string{"%7 = V_NOT_B32_dpp undef %8, %0, 273, 3, 15, 1"},
		},
		{
			Name: "not an old that is the source",
			Code: `
			%6 = V_MOV_B32_dpp %0, %0, 273, 15, 15, 0
			%7 = V_ADD_U32_e32 %6, %1`,
		},
		{
			Name: "not an undefined old alone",
			Code: `
			%5 = IMPLICIT_DEF
			%6 = V_MOV_B32_dpp %5, %0, 273, 15, 15, 0
			%7 = V_AND_B32_e32 %6, %1`,
		},
		{
			Name: "MAC",
			Code: `
			%6 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1
			%7 = V_MAC_F32_e32 %6, %1, %0, implicit $mode`,
			Want: []string{"%7 = V_MAC_F32_dpp 0, %0, 0, %1, %0, 273, 15, 15, 1, implicit $mode"},
		},
	})
}

func TestOldIsTheIdentity(t *testing.T) {
	passtest.Run(t, Builtin.New("", ""), []passtest.Case{
		{
			Name: "AND",
			Code: `
			%5 = V_MOV_B32_e32 4294967295
			%6 = V_MOV_B32_dpp %5, %0, 273, 10, 15, 0
			%7 = V_AND_B32_e32 %6, %1`,
			Want: []string{"%7 = V_AND_B32_dpp %1, %0, %1, 273, 10, 15, 0"},
		},
		{
			Name: "not that of OR for AND",
			Code: `
			%5 = V_MOV_B32_e32 0
			%6 = V_MOV_B32_dpp %5, %0, 273, 10, 15, 0
			%7 = V_AND_B32_e32 %6, %1`,
		},
		{
			Name: "bound_ctrl stays",
			Code: `
			%5 = V_MOV_B32_e32 -1
			%6 = V_MOV_B32_dpp %5, %0, 273, 10, 15, 1
			%7 = V_MIN_U32_e32 %6, %1`,
			Want: []string{"%7 = V_MIN_U32_dpp %1, %0, %1, 273, 10, 15, 1"},
		},
		{
			Name: "a 24-bit multiply has none",
			Code: `
			%5 = V_MOV_B32_e32 1
			%6 = V_MOV_B32_dpp %5, %0, 273, 15, 15, 0
			%7 = V_MUL_U32_U24_e32 %6, %1`,
		},
		{
			Name: "a 16-bit add has none",
			Code: `
			%5 = V_MOV_B32_e32 0
			%6 = V_MOV_B32_dpp %5, %0, 273, 10, 15, 0
			%7 = V_ADD_U16_e32 %6, %1`,
		},
		{
			Name: "built by V_BFREV",
			Code: `
			%5 = V_BFREV_B32_e32 -2
			%6 = V_MOV_B32_dpp %5, %0, 273, 10, 15, 0
			%7 = V_MIN_I32_e32 %1, %6`,
			Want: []string{"%7 = V_MIN_I32_dpp %1, %0, %1, 273, 10, 15, 0"},
		},
		{
			Name: "from another block",
			Code: `
			%5 = V_MOV_B32_e32 0
			bb.1:
			%6 = V_MOV_B32_dpp %5, %0, 273, 10, 15, 0
			%7 = V_OR_B32_e32 %6, killed %1`,
			Want: []string{"%7 = V_OR_B32_dpp %1, %0, killed %1, 273, 10, 15, 0"},
		},
		{
			Name: "through a sub-register",
			Code: `
			%5 = V_MOV_B32_e32 0
			%8:vreg_64 = INSERT_SUBREG %2, %5, %subreg.sub1
			%6 = V_MOV_B32_dpp %8.sub1, %0, 273, 10, 15, 0
			%7 = V_XOR_B32_e32 %6, %2.sub0`,
			Want: []string{"%7 = V_XOR_B32_dpp %2.sub0, %0, %2.sub0, 273, 10, 15, 0"},
		},
		{
			Name: "with a carry that is not read",
			Code: `
			%5 = V_MOV_B32_e32 0
			%6 = V_MOV_B32_dpp %5, %0, 273, 10, 15, 0
			%7 = V_ADD_CO_U32_e32 %6, %1, implicit-def $vcc`,
			Want: []string{"%7 = V_ADD_CO_U32_dpp %1, %0, %1, 273, 10, 15, 0, implicit-def $vcc"},
		},
		{
			Name: "not with one that a later block reads",
			Code: `
			%5 = V_MOV_B32_e32 0
			%6 = V_MOV_B32_dpp %5, %0, 273, 10, 15, 0
			%7 = V_ADD_CO_U32_e32 %6, %1, implicit-def $vcc
			bb.1:
			liveins: $vcc
			%8:sreg_64 = COPY $vcc`,
		},
	})
}

func TestFloatIdentities(t *testing.T) {
	passtest.Run(t, Builtin.New("", ""), []passtest.Case{
		{
			Name: "minus zero for add",
			Code: `
			%5 = V_MOV_B32_e32 -2147483648
			%6 = V_MOV_B32_dpp %5, %0, 273, 15, 15, 0
			%7 = V_ADD_F32_e32 %6, %1, implicit $mode`,
			Want: []string{"%7 = V_ADD_F32_dpp %1, 0, %0, 0, %1, 273, 15, 15, 0, implicit $mode"},
		},
		{
			Name: "not plus zero",
			Code: `
			%5 = V_MOV_B32_e32 0
			%6 = V_MOV_B32_dpp %5, %0, 273, 10, 15, 0
			%7 = V_ADD_F32_e32 %6, %1, implicit $mode`,
		},
		{
			Name: "unless it is negated",
			Code: `
			%5 = V_MOV_B32_e32 0
			%6 = V_MOV_B32_dpp %5, %0, 273, 10, 15, 0
			%7 = V_ADD_F32_e64 1, %6, 0, %1, 0, 0, implicit $mode`,
			Want: []string{"%7 = V_ADD_F32_dpp %1, 1, %0, 0, %1, 273, 10, 15, 0, implicit $mode"},
		},
		{
			Name: "not with a modifier on src1",
			Code: `
			%5 = V_MOV_B32_e32 1065353216
			%6 = V_MOV_B32_dpp %5, %0, 273, 15, 15, 0
			%7 = V_MUL_F32_e64 0, %6, 2, %1, 0, 0, implicit $mode`,
		},
		{
			Name: "not where denormals are flushed", Clear: isa.ModeF32DenormalsOut,
			Code: `
			%5 = V_MOV_B32_e32 1065353216
			%6 = V_MOV_B32_dpp %5, %0, 273, 15, 15, 0
			%7 = V_MUL_F32_e32 %6, %1, implicit $mode`,
		},
		{
			Name: "not min of what may be a NaN",
			Code: `
			%5 = V_MOV_B32_e32 2139095040
			%6 = V_MOV_B32_dpp %5, %0, 273, 15, 15, 0
			%7 = V_MIN_F32_e32 %6, %1, implicit $mode`,
		},
		{
			Name: "min of a converted integer",
			Code: `
			%5 = V_MOV_B32_e32 2139095040
			%6 = V_MOV_B32_dpp %5, %0, 273, 15, 15, 0
			%7 = V_CVT_F32_I32_e32 %1, implicit $mode
			%8 = V_MIN_F32_e32 %6, %7, implicit $mode`,
			Want: []string{"%8 = V_MIN_F32_dpp %7, 0, %0, 0, %7, 273, 15, 15, 0, implicit $mode"},
		},
		{
			Name: "max with nnan",
			Code: `
			%5 = V_MOV_B32_e32 -8388608
			%6 = V_MOV_B32_dpp %5, %0, 273, 15, 15, 0
			%7 = nnan V_MAX_F32_e32 %6, %1, implicit $mode`,
			Want: []string{"%7 = nnan V_MAX_F32_dpp %1, 0, %0, 0, %1, 273, 15, 15, 0, implicit $mode"},
		},
	})
}
