package exec_test

import (
	"fmt"
	"testing"

	"github.com/gcnsim/gcnsim/isa"
)

// descriptor puts one in s[4:7], for a buffer at 0x1000.
func descriptor(word1, records, word3 int64) string {
	return fmt.Sprintf("s4 = S_MOV_B32 4096; s5 = S_MOV_B32 %d; s6 = S_MOV_B32 %d; s7 = S_MOV_B32 %d; ", word1, records, word3)
}

func TestBuffers(t *testing.T) {
	const swizzled, addLaneID, groupsOf16, structured, emptyOnly, raw = 1 << 31, 1 << 23, 1 << 21, 0, 2 << 28, 3 << 28
	checkCases(t, []waveCase{
		{
			name: "each dword has its own range check, without soffset",
			code: descriptor(0, 40, 0) + "v[4:5] = BUFFER_LOAD_DWORDX2_OFFEN v2, s[4:7], 64, 8, 0, 0; v0 = V_ADD_U32_e32 v4, v5",
			want: func(n uint32) uint32 { return ifElse(n < 8, 0x1048+4*n, 0) + ifElse(n < 7, 0x104c+4*n, 0) },
		},
		{
			name: "a store out of range is dropped", code: descriptor(0, 8, 0) + "BUFFER_STORE_DWORD_OFFEN v0, v2, s[4:7], 0, 0, 0, 0",
			logged: map[uint64]uint32{0x1004: 1001, 0x1008: 0x1008},
		},
		{
			name: "an atomic out of range returns zero", code: descriptor(0, 8, 0) + "v0 = BUFFER_ATOMIC_ADD_OFFEN_RTN v0, v2, s[4:7], 0, 0, 1",
			want: func(n uint32) uint32 { return ifElse(n < 2, 0x1000+4*n, 0) }, logged: map[uint64]uint32{0x1004: 0x1004 + 1001, 0x1008: 0x1008},
		},
		{
			name: "an index counts records", code: descriptor(24<<16, 10, 0) + "v0 = BUFFER_LOAD_DWORD_IDXEN v1, s[4:7], 0, 32, 0, 0",
			want: func(n uint32) uint32 { return ifElse(n < 10, 0x1020+24*n, 0) },
		},
		{
			name: "the result may replace the address", code: descriptor(0, -1, 0) + "v[2:3] = BUFFER_LOAD_DWORDX2_OFFEN v2, s[4:7], 0, 0, 0, 0; v0 = COPY v3",
			want: func(n uint32) uint32 { return 0x1004 + 4*n },
		},
		{
			name: "swizzling interleaves groups of lanes", code: descriptor(swizzled|16<<16, 0, addLaneID|groupsOf16) + "v0 = BUFFER_LOAD_DWORD_OFFSET s[4:7], 0, 8, 0, 0",
			want: func(n uint32) uint32 { return 0x1000 + (n/16*16+8)*16 + n%16*4 },
		},
		{
			name: "gfx10 counts soffset and the payload", cpu: "gfx1030", code: descriptor(0, 30, raw) + "v0 = BUFFER_LOAD_DWORD_OFFEN v2, s[4:7], 16, 0, 0, 0",
			want: func(n uint32) uint32 { return ifElse(n < 3, 0x1010+4*n, 0) },
		},
		{
			name: "gfx10 keeps an offset within its record", cpu: "gfx1030", code: descriptor(16<<16, 64, structured) + "v0 = BUFFER_LOAD_DWORD_BOTHEN v[1:2], s[4:7], 0, 0, 0, 0",
			want: func(n uint32) uint32 { return ifElse(n < 4, 0x1000+20*n, 0) },
		},
		{
			name: "gfx11 may check nothing", cpu: "gfx1100", code: descriptor(0, 1, emptyOnly) + "v0 = BUFFER_LOAD_DWORD_OFFEN v2, s[4:7], 0, 0, 0, 0",
			want: func(n uint32) uint32 { return 0x1000 + 4*n },
		},
		{
			name: "scalar loads are checked by dword", code: descriptor(0, 12, 0) + "s[8:11] = S_BUFFER_LOAD_DWORDX4_IMM s[4:7], 4, 0; s8 = S_ADD_U32 s9, s10; v0 = COPY s8",
			want: always(0x1008),
		},
		{name: "scalar loads ignore EXEC", exec: 1 << 40, code: "s[4:5] = S_MOV_B64 64; s4 = S_LOAD_DWORD_IMM s[4:5], 6, 0; v0 = COPY s4", want: always(68)},
		{name: "a format that converts", code: descriptor(0, -1, 0) + "v0 = TBUFFER_LOAD_FORMAT_X_OFFSET s[4:7], 0, 0, 66, 0, 0", stops: "format 66"},
		{
			name: "a descriptor of two floats in order", code: descriptor(0, -1, 4|5<<3|7<<12|11<<15) + "v[4:5] = BUFFER_LOAD_FORMAT_XY_OFFEN v2, s[4:7], 0, 0, 0, 0; v0 = COPY v5",
			want: func(n uint32) uint32 { return 0x1004 + 4*n },
		},
		{
			name: "gfx11 numbers its formats", cpu: "gfx1100", code: descriptor(0, -1, raw|4|22<<12) + "v0 = BUFFER_LOAD_FORMAT_X_OFFEN v2, s[4:7], 0, 0, 0, 0",
			want: func(n uint32) uint32 { return 0x1000 + 4*n },
		},
		{name: "a descriptor of bytes", code: descriptor(0, -1, 4|4<<12|1<<15) + "v0 = BUFFER_LOAD_FORMAT_X_OFFSET s[4:7], 0, 0, 0, 0", stops: "converts"},
		{name: "a descriptor that swaps", code: descriptor(0, -1, 5|4<<3|7<<12|11<<15) + "v[4:5] = BUFFER_LOAD_FORMAT_XY_OFFSET s[4:7], 0, 0, 0, 0", stops: "reorders"},
		{name: "a typed access out of range", code: descriptor(0, 8, 0) + "v0 = TBUFFER_LOAD_FORMAT_X_OFFEN v2, s[4:7], 0, 0, 68, 0, 0", stops: "out of range"},
		{name: "an undefined descriptor", code: "v0 = BUFFER_LOAD_DWORD_OFFSET s[4:7], 0, 0, 0, 0", stops: "undefined"},
	})
}

func TestSharedMemoryAndAtomics(t *testing.T) {
	const addDenormals = "v3 = V_MOV_B32_e32 1; DS_WRITE_B32_gfx9 v2, v3, 0, 0; DS_ADD_F32_gfx9 v2, v3, 0, 0; v0 = DS_READ_B32_gfx9 v2, 0, 0"
	checkCases(t, []waveCase{
		{
			name: "lanes take turns at an atomic", code: "v3 = V_MOV_B32_e32 0; DS_WRITE_B32_gfx9 v3, v3, 0, 0; v3 = DS_ADD_RTN_U32_gfx9 v3, v1, 0, 0; v0 = COPY v3",
			want: func(n uint32) uint32 { return n * (n - 1) / 2 },
		},
		{
			name: "both halves of a pair use the old address", code: "DS_WRITE_B32_gfx9 v2, v0, 0, 0; v[2:3] = DS_READ2_B32_gfx9 v2, 0, 1, 0; v0 = COPY v3",
			want: func(n uint32) uint32 { return ifElse(n < 63, 1001+n, unknown) },
		},
		{
			name: "a flat address leads to LDS", code: "DS_WRITE_B32_gfx9 v2, v1, 0, 0; s[4:5] = S_MOV_B64 $src_shared_base; v3 = COPY s5; v0 = FLAT_LOAD_DWORD v[2:3], 0, 0",
			want: func(n uint32) uint32 { return n },
		},
		{name: "LDS keeps denormals", code: addDenormals, want: always(2)},
		{name: "LDS flushes by MODE", code: addDenormals, mode: isa.ModeIEEE, want: always(0)},
		{
			name: "global memory flushes", cpu: "gfx90a", exec: 2, code: "v3 = V_MOV_B32_e32 0; GLOBAL_ATOMIC_ADD_F32 v[2:3], v1, 0, 0",
			logged: map[uint64]uint32{4: 0},
		},
		{name: "an offset has 16 bits", code: "DS_WRITE_B32_gfx9 v2, v1, -4, 0; v0 = DS_READ_B32_gfx9 v2, 65532, 0", want: func(n uint32) uint32 { return n }},
		{name: "GDS", code: "DS_WRITE_B32_gfx9 v2, v1, 0, 1", stops: "gds"},
	})
}

func TestStack(t *testing.T) {
	laneID := func(n uint32) uint32 { return n }
	checkCases(t, []waveCase{
		{
			name: "soffset counts a wave's bytes, and scratch a lane's", want: laneID,
			code: "s4 = S_MOV_B32 1024; BUFFER_STORE_DWORD_OFFSET v1, s[0:3], s4, 4, 0, 0; s4 = S_MOV_B32 12; v0 = SCRATCH_LOAD_DWORD_SADDR s4, 8, 0",
		},
		{
			name: "a wave of 32 has half the bytes", cpu: "gfx1030", want: laneID,
			code: "s4 = S_MOV_B32 1024; BUFFER_STORE_DWORD_OFFSET v1, s[0:3], s4, 0, 0, 0; v0 = SCRATCH_LOAD_DWORD_ST 32, 0",
		},
		{
			name: "a prologue builds the descriptor", want: laneID,
			code: "s8 = S_MOV_B32 &SCRATCH_RSRC_DWORD0; s9 = S_MOV_B32 &SCRATCH_RSRC_DWORD1; s10 = S_MOV_B32 -1; s11 = S_MOV_B32 15204352; " +
				"BUFFER_STORE_DWORD_OFFSET v1, s[8:11], 0, 4, 0, 0; v0 = BUFFER_LOAD_DWORD_OFFSET $private_rsrc_reg, 0, 4, 0, 0",
		},
		{
			name: "a flat address leads to a stack slot", want: laneID,
			code: "BUFFER_STORE_DWORD_OFFEN v1, %stack.1, $private_rsrc_reg, 0, 0, 0, 0; BUFFER_STORE_DWORD_OFFEN v2, %stack.0, $private_rsrc_reg, 0, 0, 0, 0; " +
				"s4 = S_GETREG_B32 30735; s4 = S_LSHL_B32 s4, 16; v2 = V_MOV_B32_e32 %stack.1; v3 = COPY s4; v0 = FLAT_LOAD_DWORD v[2:3], 0, 0",
		},
		{
			name: "a vector spill obeys EXEC", want: func(n uint32) uint32 { return ifElse(n < 4, n, unknown) },
			code: "$exec = S_MOV_B64 15; SI_SPILL_V32_SAVE v1, %stack.0, s32, 0; $exec = S_MOV_B64 -1; v0 = SI_SPILL_V32_RESTORE %stack.0, s32, 0",
		},
		{
			name: "a whole-wave spill does not", want: laneID,
			code: "$exec = S_MOV_B64 15; SI_SPILL_WWM_V32_SAVE v1, %stack.0, s32, 0; v0 = SI_SPILL_WWM_V32_RESTORE %stack.0, s32, 0; $exec = S_MOV_B64 -1",
		},
		{
			name: "nor does a scalar one", want: always(7),
			code: "$exec = S_MOV_B64 0; s4 = S_MOV_B32 7; SI_SPILL_S32_SAVE s4, %stack.0; s5 = SI_SPILL_S32_RESTORE %stack.0; $exec = S_MOV_B64 -1; v0 = COPY s5",
		},
		{
			name: "a spill of half a register", cpu: "gfx1100", want: func(n uint32) uint32 { return n<<16 | (1000 + n) },
			code: "SI_SPILL_V16_SAVE $vgpr1_lo16, %stack.0, s32, 0; $vgpr0_hi16 = SI_SPILL_V16_RESTORE %stack.0, s32, 0",
		},
	})
}
