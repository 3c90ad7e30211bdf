package exec_test

import (
	"fmt"
	"math/bits"
	"strings"
	"testing"
)

const someLanes = 0x0ff0_f00f_7f3c_e7f6

func isOn(n uint32) bool { return uint64(someLanes)>>n&1 != 0 }

// from expects the v0 of another lane, and zero if that is not among someLanes.
func from(source func(n uint32) uint32) func(uint32) uint32 {
	return func(n uint32) uint32 { return ifElse(isOn(source(n)), 1000+source(n), 0) }
}

func TestSingleLanes(t *testing.T) {
	checkCases(t, []waveCase{
		{name: "readlane takes six bits", exec: 1, code: "s4 = S_MOV_B32 97; s4 = V_READLANE_B32 v0, s4; v0 = COPY s4", want: always(1033)},
		{name: "and five in a wave of 32", cpu: "gfx1030", code: "s4 = V_READLANE_B32 v0, 33; v0 = COPY s4", want: always(1001)},
		{name: "a pass need not keep inactive lanes", code: "%0:vgpr_32 = COPY v1; $exec = S_MOV_B64 1; s4 = V_READLANE_B32 %0, 3; v0 = COPY s4", exec: 9, want: func(n uint32) uint32 { return ifElse(n == 0, unknown, 1003) }},
		{name: "readfirstlane", exec: 0x30 << 32, code: "s4 = V_READFIRSTLANE_B32 v1; v0 = COPY s4", want: always(36)},
		{name: "readfirstlane with no lanes", code: "$exec = S_MOV_B64 0; s4 = V_READFIRSTLANE_B32 v0; $exec = S_MOV_B64 -1; v0 = COPY s4", want: always(1000)},
		{name: "writelane ignores EXEC", code: "$exec = S_MOV_B64 0; v0 = V_WRITELANE_B32 7, 40, v0", want: func(n uint32) uint32 { return ifElse(n == 40, 7, 1000+n) }},
		{
			name: "a chain of spills keeps its lanes", exec: 1, want: always(7),
			code: "s4 = S_MOV_B32 7; %0:vgpr_32 = IMPLICIT_DEF; %1:vgpr_32 = SI_SPILL_S32_TO_VGPR s4, 5, %0; %2:vgpr_32 = SI_SPILL_S32_TO_VGPR s32, 6, %1; " +
				"s5 = SI_RESTORE_S32_FROM_VGPR %2, 5; v0 = COPY s5",
		},
		{name: "a divergent copy to an SGPR", code: "s4 = COPY v1", stops: "divergent"},
	})
}

func TestPermutations(t *testing.T) {
	swizzle := func(pattern int) string { return fmt.Sprintf("v0 = DS_SWIZZLE_B32 v0, %d, 0", pattern) }
	// The nibbles make lane i of a row read lane 15 - i.
	permlane := func(opcode string, fi, boundCtrl int) string {
		return fmt.Sprintf("s4 = S_MOV_B32 %d; s5 = S_MOV_B32 %d; v0 = %s %d, v0, %d, s4, 0, s5, v0, 0", 0x89abcdef, 0x01234567, opcode, 4*fi, 4*boundCtrl)
	}
	xor := func(mask uint32) func(uint32) uint32 { return func(n uint32) uint32 { return n ^ mask } }
	cases := []waveCase{
		{name: "swizzle by masks", code: swizzle(5<<10 | 8<<5 | 0x1e), want: from(func(n uint32) uint32 { return (n&^1 | 8) ^ 5 })},
		{name: "swizzle of quads", code: swizzle(0x801b), want: from(xor(3))},
		{name: "swizzle left", code: swizzle(0xc020), want: from(func(n uint32) uint32 { return n&32 | (n+1)&31 })},
		{name: "swizzle right", code: swizzle(0xc420), want: from(func(n uint32) uint32 { return n&32 | (n+31)&31 })},
		{name: "swizzle for an FFT", code: swizzle(0xe000), want: from(func(n uint32) uint32 { return n&32 | bits.Reverse32(n)>>27 })},
		{name: "bpermute", code: "v0 = DS_BPERMUTE_B32 v2, v0, 20", want: from(func(n uint32) uint32 { return (n + 5) % 64 })},
		{name: "bpermute in halves", cpu: "gfx1030", lanes: 64, code: "v0 = DS_BPERMUTE_B32 v2, v0, 20", want: from(func(n uint32) uint32 { return n&32 | (n+5)&31 })},
		{name: "permute", code: "v0 = DS_PERMUTE_B32 v2, v0, 20", want: from(func(n uint32) uint32 { return (n + 59) % 64 })},
		{name: "the highest sender wins", code: "v2 = V_MOV_B32_e32 8; v0 = DS_PERMUTE_B32 v2, v0, 0", want: func(n uint32) uint32 { return ifElse(n == 2, 1059, 0) }},
		{name: "permlane16 with bound_ctrl", cpu: "gfx1030", lanes: 64, code: permlane("V_PERMLANE16_B32_e64", 0, 1), want: from(xor(15))},
		{name: "permlane16 without", cpu: "gfx1030", code: permlane("V_PERMLANE16_B32_e64", 0, 0), want: func(n uint32) uint32 { return 1000 + ifElse(isOn(n^15), n^15, n) }},
		{name: "permlanex16 with fi", cpu: "gfx1100", code: permlane("V_PERMLANEX16_B32_e64", 1, 0), want: func(n uint32) uint32 { return 1000 + (n ^ 31) }},
		{name: "permlane16 by a vector", cpu: "gfx1200", code: "v0 = V_PERMLANE16_VAR_B32_e64 0, v0, 4, v2, v0, 0", want: from(func(n uint32) uint32 { return n&16 | 4*n&15 })},
		{name: "permlanex16 by a vector", cpu: "gfx1200", code: "v0 = V_PERMLANEX16_VAR_B32_e64 0, v0, 4, v1, v0, 0", want: from(xor(16))},
		{name: "permlane64", cpu: "gfx1100", lanes: 64, code: "v0 = V_PERMLANE64_B32 v0", want: func(n uint32) uint32 { return 1000 + (n ^ 32) }},
		{name: "permlane64 in a wave of 32", cpu: "gfx1100", code: "v0 = V_PERMLANE64_B32 v1", want: func(n uint32) uint32 { return 1000 + n }},
	}
	for i := range cases {
		cases[i].exec = someLanes
	}
	checkCases(t, append(cases,
		waveCase{name: "swap rows", cpu: "gfx950", code: "v0, v1 = V_PERMLANE16_SWAP_B32_e32 v0, v1", want: func(n uint32) uint32 { return ifElse(n&16 != 0, n-16, 1000+n) }},
		waveCase{name: "swap halves", cpu: "gfx950", code: "v1, v0 = V_PERMLANE32_SWAP_B32_e64 v1, v0, 0, 0", want: func(n uint32) uint32 { return ifElse(n < 32, n+32, 1000+n) }}))
}

func TestWholeWaveMode(t *testing.T) {
	// Each lane reads its neighbour's value plus one, where an inactive neighbour counts as 50.
	const neighbour = "%2:vgpr_32 = V_ADD_U32_e32 1, %1; %3:vgpr_32 = V_MOV_B32_dpp undef %3, %2, 177, 15, 15, 1; "
	const start, marked = "%0:vgpr_32 = COPY v0; ", neighbour + "%4:vgpr_32 = STRICT_WWM %3; v0 = COPY %4"
	const enter, exit = "%5:sreg_64 = ENTER_STRICT_WWM -1; ", "$exec = EXIT_STRICT_WWM %5; "
	want := func(n uint32) uint32 { return ifElse(isOn(n^1), 1001+(n^1), 51) }
	cases := []waveCase{
		{name: "producers are marked", code: start + "%5:sreg_64 = IMPLICIT_DEF; %1:vgpr_32 = V_SET_INACTIVE_B32 0, %0, 0, 50, %5; " + marked, want: want},
		{name: "with two inputs", code: start + "%1:vgpr_32 = V_SET_INACTIVE_B32 %0, 50; " + marked, want: want},
		{
			name: "only definitions that reach are marked", want: want,
			code: "v0 = V_ADD_U32_e32 1, v0; %1:vgpr_32 = V_ADD_U32_e32 -1, v0; %1 = V_SET_INACTIVE_B32 %1, 50; " + marked,
		},
		{name: "across blocks", code: "bb.0:; " + start + "%6:vgpr_32 = V_SET_INACTIVE_B32 %0, 50; bb.1:; %1:vgpr_32 = PHI %6, %bb.0; " + marked, want: want},
		{name: "a producer sees every lane on", code: "%0:sreg_32 = S_BCNT1_I32_B64 $exec; %1:sreg_32 = STRICT_WWM %0; v0 = COPY %1", want: always(64)},
		{name: "the saved mask is read although undef", code: start + enter + "%1:vgpr_32 = V_SET_INACTIVE_B32 0, %0, 0, 50, undef %5; " + neighbour + exit + "v0 = COPY %3", want: want},
		{
			name: "and still is once it is a select", want: want,
			code: "s[4:5] = S_OR_SAVEEXEC_B64 -1; %1:vgpr_32 = V_CNDMASK_B32_e64 0, 50, 0, v0, undef s[4:5]; " + neighbour + "$exec = S_MOV_B64 s[4:5]; v0 = COPY %3",
		},
		{name: "any other undef mask is undefined", code: "s[4:5] = S_MOV_B64 0; v0 = V_CNDMASK_B32_e64 0, 1, 0, 2, undef s[4:5]", want: always(unknown)},
		{name: "its inactive lanes stay readable", code: enter + "%0:vgpr_32 = COPY v2; " + exit + "s4 = V_READLANE_B32 %0, 63; v0 = COPY s4", want: always(252)},
		{name: "WWM_COPY", code: "v3 = WWM_COPY v1; s4 = V_READLANE_B32 v3, 63; v0 = COPY s4", want: always(63)},
		{name: "a wide V_SET_INACTIVE", code: "v[4:5] = V_SET_INACTIVE_B64 v[0:1], -1; s4 = V_READLANE_B32 v5, 63; v0 = COPY s4", want: always(0xffffffff)},
	}
	for i := range cases {
		cases[i].exec = someLanes
	}
	checkCases(t, cases)
}

func TestWaveReductions(t *testing.T) {
	// Lanes 1, 2 and 40 hold -2, -1 and 37, and the same as 64-bit numbers.
	const values = "v4 = V_ADD_U32_e32 -3, v1; v5 = V_ASHRREV_I32_e32 31, v4; "
	var cases []waveCase
	for name, want := range map[string]int64{
		"ADD_PSEUDO_I": 34, "SUB_PSEUDO_I": -34, "AND_PSEUDO_B": 36, "OR_PSEUDO_B": -1, "XOR_PSEUDO_B": 36,
		"UMIN_PSEUDO_U": 37, "UMAX_PSEUDO_U": -1, "MIN_PSEUDO_I": -2, "MAX_PSEUDO_I": 37,
	} {
		wide := strings.NewReplacer("ADD_PSEUDO_I", "ADD_PSEUDO_U", "SUB_PSEUDO_I", "SUB_PSEUDO_U").Replace(name)
		cases = append(cases,
			waveCase{name: name + "32", code: "s4 = WAVE_REDUCE_" + name + "32 v4, 0; v0 = COPY s4", want: always(uint32(want))},
			waveCase{name: wide + "64", code: "s[4:5] = WAVE_REDUCE_" + wide + "64 v[4:5], 0; s4 = S_ADD_U32 s4, s5; v0 = COPY s4", want: always(uint32(want + want>>32))})
	}
	for i := range cases {
		cases[i].exec, cases[i].code = 1<<40|6, values+cases[i].code
	}
	checkCases(t, cases)
}

func TestIndirectAddressing(t *testing.T) {
	const tuple = "%0:vreg_96 = COPY v[0:2]; "
	laneID, address := func(n uint32) uint32 { return n }, func(n uint32) uint32 { return 4 * n }
	checkCases(t, []waveCase{
		{name: "a divergent read", code: tuple + "v0 = SI_INDIRECT_SRC_V3 %0, v1, 1", want: func(n uint32) uint32 { return ifElse(n < 2, 4*n, unknown) }},
		{name: "a divergent write", exec: 7, code: tuple + "%1:vreg_96 = SI_INDIRECT_DST_V3 %0, v1, 0, v0; v0 = COPY %1.sub1", want: func(n uint32) uint32 { return ifElse(n == 1, 1001, n) }},
		{name: "a write out of range", code: tuple + "%1:vreg_96 = SI_INDIRECT_DST_V3 %0, v1, 0, v0", stops: "undefined"},
		{name: "from a numbered sub-register", code: tuple + "v0 = V_INDIRECT_REG_READ_GPR_IDX_B32_V3 %0, 1, 11", want: address},
		{name: "into a numbered sub-register", code: tuple + "%1:vreg_96 = V_INDIRECT_REG_WRITE_GPR_IDX_B32_V3 %0, 9, -1, 21; v0 = COPY %1.sub1", want: always(9)},
		{name: "by M0", cpu: "gfx803", code: tuple + "$m0 = S_MOV_B32 2; %1:vreg_96 = V_INDIRECT_REG_WRITE_MOVREL_B32_V3 %0, v1, 3; v0 = COPY %1.sub2", want: laneID},
		{name: "within a listed tuple", cpu: "gfx803", code: tuple + "$m0 = S_MOV_B32 1; v0 = V_MOVRELS_B32_e32 undef %0.sub1, implicit %0", want: address},
		{name: "in the whole file", cpu: "gfx803", code: "$m0 = S_MOV_B32 9; V_MOVRELD_B32_e32 v1, v2; $m0 = S_MOV_B32 8; v0 = V_MOVRELS_B32_e32 v2", want: address},
		{name: "scalars", code: "$m0 = S_MOV_B32 2; S_MOVRELD_B64 s[4:5], 9; $m0 = S_MOV_B32 1; s8 = S_MOVRELS_B32 s5; v0 = COPY s8", want: always(9)},
		{name: "a scalar pseudo", code: "$m0 = S_MOV_B32 1; s[4:7] = S_INDIRECT_REG_WRITE_MOVREL_B32_V4 undef s[4:7], 9, 21; v0 = COPY s7", want: always(9)},
		{name: "an indexed source", code: "S_SET_GPR_IDX_ON 2, 1; v3 = V_MOV_B32_e32 v0; S_SET_GPR_IDX_OFF; v0 = V_MOV_B32_e32 v3", want: address},
		{name: "an indexed destination", code: "S_SET_GPR_IDX_ON 3, 8; V_MOV_B32_indirect_write undef v4, v1, implicit-def v[4:7]; S_SET_GPR_IDX_OFF; v0 = COPY v7", want: laneID},
		{name: "indexed arithmetic", code: "S_SET_GPR_IDX_ON 2, 1; v0 = V_NOT_B32_e32 v0; S_SET_GPR_IDX_OFF", stops: "GPR indexing"},
	})
}
