package exec_test

import (
	"math"
	"testing"
)

func floatBits(x float32) func(uint32) uint32 { return always(math.Float32bits(x)) }

func TestLDSThroughM0(t *testing.T) {
	// The dword at address 4n starts as 1000+n.
	const filled = "DS_WRITE_B32_gfx9 v2, v0, 0, 0; $m0 = S_MOV_B32 8; "
	const thenRead = "; v3 = V_MOV_B32_e32 12; v3 = DS_READ_B32_gfx9 v3, 0, 0; v0 = V_LSHL_OR_B32_e64 v0, 16, v3"
	checkCases(t, []waveCase{
		{name: "append", exec: 0xf0_0000_000c, code: filled + "v0 = DS_APPEND 4, 0" + thenRead, want: always(1003<<16 | 1009)},
		{name: "consume", cpu: "gfx1030", code: filled + "v0 = DS_CONSUME 4, 0" + thenRead, want: always(1003<<16 | 971)},
		{name: "append with no lanes", code: filled + "$exec = S_MOV_B64 0; v0 = DS_APPEND 4, 0; $exec = S_MOV_B64 -1; v0 = V_MOV_B32_e32 0" + thenRead, want: always(1003)},
		{name: "a base that the manual denies", cpu: "gfx942", code: filled + "v0 = DS_APPEND 4, 0", stops: "a base in M0"},
		{name: "a counter in GDS", code: filled + "v0 = DS_APPEND 4, 1", stops: "with gds"},
		{
			name: "gfx950 reaches past 64 KiB", cpu: "gfx950", want: func(n uint32) uint32 { return 0x500 + 4*n },
			code: "$m0 = S_MOV_B32 65536; s[4:5] = S_MOV_B64 1280; GLOBAL_LOAD_LDS_DWORD_SADDR s[4:5], v2, 0, 0; v2 = V_ADD_U32_e32 65536, v2; v0 = DS_READ_B32_gfx9 v2, 0, 0",
		},
		{name: "equal offsets write the first data", code: "DS_WRITE2_B32_gfx9 v2, v1, v0, 1, 1, 0; v0 = DS_READ_B32_gfx9 v2, 4, 0", want: func(n uint32) uint32 { return n }},
		{name: "an exchange with equal offsets", code: "v[4:5] = DS_WRXCHG2_RTN_B32_gfx9 v2, v1, v0, 1, 1, 0", stops: "equal offsets"},
	})
}

func TestFloatReductions(t *testing.T) {
	reduce := func(name string, want float32) waveCase {
		code := "v3 = V_CVT_F32_U32_e32 v1; s4 = WAVE_REDUCE_" + name + "_PSEUDO_F32 v3, 1; v0 = COPY s4"
		return waveCase{name: name, exec: 1<<40 | 0b1100, code: code, want: floatBits(want)}
	}
	checkCases(t, []waveCase{reduce("FADD", 45), reduce("FSUB", -45), reduce("FMIN", 2), reduce("FMAX", 40)})
}

func TestConversionsFollowTheRoundingMode(t *testing.T) {
	const toHalf = "; v3 = COPY v1; v3 = V_CVT_F16_F32_e64 1, 1157632000, 0, 0; v0 = V_AND_B32_e32 65535, v3" // of -2049
	const double = "v[4:5] = V_CVT_F64_U32_e32 16777217; "
	checkCases(t, []waveCase{
		{name: "upward", cpu: "gfx1030", code: "S_ROUND_MODE 4" + toHalf, want: always(0xe800)},
		{name: "downward", cpu: "gfx1030", code: "S_ROUND_MODE 8" + toHalf, want: always(0xe801)},
		{name: "the field of singles", cpu: "gfx1030", code: "S_ROUND_MODE 2" + toHalf, want: always(0xe800)},
		{name: "both fields", cpu: "gfx1030", code: double + "S_ROUND_MODE 5; v0 = V_CVT_F32_F64_e32 v[4:5]", want: floatBits(16777218)},
		{name: "only one field", cpu: "gfx1030", code: double + "S_ROUND_MODE 4; v0 = V_CVT_F32_F64_e32 v[4:5]", stops: "two different rounding modes"},
		{name: "a pseudo names its own", cpu: "gfx1030", code: double + "S_ROUND_MODE 15; v0 = FPTRUNC_ROUND_F32_F64_PSEUDO v[4:5], 1", want: floatBits(16777218)},
	})
}

func TestRareArithmetic(t *testing.T) {
	const halves = "v3 = V_MOV_B32_e32 1107312640; v0 = COPY v3; " // 3 and 2
	const sums = "v[4:5] = V_MOV_B64_PSEUDO 578437695752307201; v[8:9] = V_MOV_B64_PSEUDO 0; v10 = COPY v1; v11 = V_MOV_B32_e32 -2; s4 = S_MOV_B32 16777731; "
	checkCases(t, []waveCase{
		{name: "packed accumulation", cpu: "gfx1030", code: halves + "v0 = V_PK_FMAC_F16_e32 v3, v3", want: always(0x4a004600)},
		{
			name: "packed accumulation under DPP", cpu: "gfx908", code: halves + "v0 = V_PK_FMAC_F16_dpp v0, 0, v3, 0, v3, 273, 15, 15, 0",
			want: func(n uint32) uint32 { return ifElse(n%16 == 0, 0x42004000, 0x4a004600) },
		},
		{name: "packed accumulation of a constant", cpu: "gfx1030", code: "v0 = V_PK_FMAC_F16_e32 15360, v1", stops: "inline constant"},
		{name: "a constant pair to scale", cpu: "gfx950", code: "v0 = V_CVT_SCALEF32_PK_FP8_BF16_e64 0, 16256, 0, v1, v0, 0", stops: "inline constant"},
		{name: "a byte into the destination", code: "v0 = V_CVT_PKACCUM_U8_F32_e64 0, 1082130432, 0, 2, 0", want: func(n uint32) uint32 { return 4<<16 | (1000 + n) }},
		{name: "a negated bfloat", cpu: "gfx950", code: "v0 = V_CVT_F32_BF16_e64 1, 16384, 0, 0", want: floatBits(-2)},
		{name: "the third window", code: sums + "v[8:11] = V_MQSAD_U32_U8_e64 v[4:5], s4, v[8:11], 0; v0 = COPY v10", want: func(n uint32) uint32 { return n + 0 + 2 + 5 }},
		{name: "the fourth saturates", code: sums + "v[8:11] = V_MQSAD_U32_U8_e64 v[4:5], s4, v[8:11], 1; v0 = COPY v11", want: always(math.MaxUint32)},
		{name: "a word where a byte is converted", cpu: "gfx942", code: "v0 = V_CVT_F32_FP8_sdwa 0, v1, 0, 0, 5", stops: "SDWA selector 5"},
		{name: "clamp that SDWA ignores", cpu: "gfx942", code: "v0 = V_CVT_F32_FP8_sdwa 0, v1, 1, 0, 1", stops: "output modifier"},
		{name: "the clock", code: "s[4:5] = S_MOV_B64 0; s[4:5] = S_MEMTIME; v0 = COPY s5", want: always(unknown)},
		{name: "the steady clock", code: "s[4:5] = S_MOV_B64 0; s[4:5] = S_MEMREALTIME; v0 = COPY s4", want: always(unknown)},
	})
}
