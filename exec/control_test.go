package exec_test

import (
	"testing"

	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
)

const ifAndElse = `
bb.0:
  %0:sreg_64 = V_CMP_GT_U32_e64 10, v1
  %1:sreg_64 = SI_IF %0, %bb.2
bb.1:
  %2:vgpr_32 = V_ADD_U32_e32 100, v1
bb.2:
  %3:vgpr_32 = PHI undef %9:vgpr_32, %bb.0, %2, %bb.1
  %4:sreg_64 = SI_ELSE %1, %bb.4
bb.3:
  %5:sreg_32 = S_MOV_B32 7
bb.4:
  %6:vgpr_32 = PHI %3, %bb.2, %5, %bb.3
  SI_END_CF %4
  v0 = COPY %6`

// countUp leaves the loop in lane n once the count has passed n.
const countUp = `
bb.0:
  %0:sreg_64 = S_MOV_B64 0
  %1:vgpr_32 = V_MOV_B32_e32 0
bb.1:
  %2:sreg_64 = PHI %0, %bb.0, %6, %bb.1
  %3:vgpr_32 = PHI %1, %bb.0, %4, %bb.1
  %4:vgpr_32 = V_ADD_U32_e32 3, %3
  %5:sreg_64 = V_CMP_GT_U32_e64 %4, v1
  %6:sreg_64 = SI_IF_BREAK %5, %2
  SI_LOOP %6, %bb.1
bb.2:
  %7:vgpr_32 = PHI %4, %bb.1
  SI_END_CF %6
  v0 = COPY %7`

const swapInLoop = `
bb.0:
  %0:sreg_32 = S_MOV_B32 1
  %1:sreg_32 = S_MOV_B32 2
bb.1:
  %2:sreg_32 = PHI %0, %bb.0, %3, %bb.1
  %3:sreg_32 = PHI %1, %bb.0, %2, %bb.1
  S_CMP_EQ_U32 %2, 1
  S_CBRANCH_SCC1 %bb.1
bb.2:
  v0 = COPY %3`

const longBranch = `
bb.0:
  successors: %bb.2
  s[4:5] = S_GETPC_B64
  s4 = S_ADD_U32 s4, target-flags(<unknown target flag>) <mcsymbol offset_lo>
  s5 = S_ADDC_U32 s5, target-flags(<unknown target flag>) <mcsymbol offset_hi>
  S_SETPC_B64 s[4:5]
bb.1:
  S_ENDPGM 0
bb.2:
  v0 = V_MOV_B32_e32 5`

func TestControlFlow(t *testing.T) {
	arms := func(n uint32) uint32 { return ifElse(n < 10, 100+n, 7) }
	untouched := func(n uint32) uint32 { return 1000 + n }
	checkCases(t, []waveCase{
		{name: "a PHI merges both arms", code: ifAndElse, exec: 0xff00ff0f, want: arms},
		{name: "no lane takes the first arm", code: ifAndElse, exec: 0xff0000, want: arms},
		{name: "no lane takes the second arm", code: ifAndElse, exec: 0x55, want: arms},
		{name: "lanes leave a loop with their own values", code: countUp, exec: 0xf0f0f0f0f0f0f0f7, want: func(n uint32) uint32 { return n/3*3 + 3 }},
		{name: "scalar PHIs read in parallel", code: swapInLoop, want: always(1)},
		{name: "a long branch", code: longBranch, want: always(5)},
		{name: "an unreachable end falls nowhere", code: "bb.0:; successors:; SI_MASKED_UNREACHABLE; bb.1:; v0 = COPY v1", want: untouched},
		{name: "an undefined branch", code: "bb.0:; S_CMP_EQ_U32 0, 0; SI_BR_UNDEF %bb.1; bb.1:; S_ENDPGM 0", stops: "a branch on an undefined value"},
		{name: "a trap ends the wave", code: "S_TRAP 2; v0 = COPY v1", want: untouched},
		{name: "a debugger's does not", code: "S_TRAP 3; v0 = V_MOV_B32_e32 5", want: always(5)},
		{name: "nor does the pseudo with no lanes", code: "$exec = S_MOV_B64 0; ENDPGM_TRAP; SI_INIT_EXEC -1; v0 = V_MOV_B32_e32 5", want: always(5)},
		{name: "a barrier of gfx12", cpu: "gfx1200", code: "S_BARRIER_SIGNAL_IMM -1; S_BARRIER_WAIT -1", stops: "waiting at a barrier"},
		{name: "a simulated trap", cpu: "gfx1100", code: "S_TRAP 2; s4 = S_SENDMSG_RTN_B32 128; S_SENDMSG 1; S_SETHALT 5", want: untouched},
		{name: "the halves of M0", code: "BUNDLE implicit-def $m0, implicit-def $m0_lo16 {; SI_INIT_M0 9; }; v0 = COPY $m0", want: always(9)},
		{name: "a message", code: "S_SENDMSG 3", stops: "S_SENDMSG 3"},
		{
			name: "hints change nothing", cpu: "gfx1100", want: untouched,
			code: "S_CLAUSE 1; S_DELAY_ALU 1; BUFFER_GL0_INV; ATOMIC_FENCE 4, 1; SCHED_BARRIER 0; LIFETIME_START %stack.0; S_SENDMSG 3",
		},
		{
			name: "EXEC from an input", want: func(n uint32) uint32 { return ifElse(n < 4, n, 1000+n) },
			code: "s4 = S_MOV_B32 34047; SI_INIT_EXEC_FROM_INPUT s4, 8; v0 = COPY v1",
		},
		{name: "EXEC of a full wave", code: "s4 = S_MOV_B32 64; SI_INIT_EXEC_FROM_INPUT s4, 0; v0 = V_MOV_B32_e32 5", want: always(5)},
		{name: "M0 and the size of LDS", code: "SI_INIT_M0 9; s4 = GET_GROUPSTATICSIZE; s4 = S_ADD_U32 s4, $m0; v0 = COPY s4", want: always(9)},
		{name: "SUBREG_TO_REG", code: "%0:vreg_64 = SUBREG_TO_REG 0, v1, %subreg.sub1; v0 = COPY %0.sub1", want: func(n uint32) uint32 { return n }},
		{name: "comments clobber", code: `INLINEASM &";def $0", 1, 12, implicit-def v0`, want: always(unknown)},
		{
			name: "comments keep a tied input", want: func(n uint32) uint32 { return n },
			code: `%0:vgpr_32 = COPY v1; INLINEASM &"", 1, 10, def %1:vgpr_32, 2147483657, %0(tied-def 3); v0 = COPY %1`,
		},
		{name: "inline instructions", code: `INLINEASM &";first\0As_nop 0", 1`, stops: "inline assembly"},
	})
}

func TestMode(t *testing.T) {
	const twice = "v3 = V_ADD_F32_e32 v1, v1; v0 = V_ADD_U32_e32 v0, v3; " // of a denormal
	once := func(n uint32) uint32 { return 1000 + 3*n }
	checkCases(t, []waveCase{
		{name: "denormals on and off", mode: isa.ModeIEEE, code: "S_SETREG_IMM32_B32 3, 2305; " + twice + "s4 = S_MOV_B32 0; S_SETREG_B32 s4, 2305; " + twice, want: once},
		{name: "denormals off and on", cpu: "gfx1030", code: "S_DENORM_MODE 12; " + twice + "S_DENORM_MODE 15; " + twice, want: once},
		{name: "reading a field", code: "S_SETREG_IMM32_B32 1, 2305; s4 = S_GETREG_B32 10497; v0 = COPY s4", want: always(0b111101)},
		{name: "another rounding", cpu: "gfx1030", code: "S_ROUND_MODE 1; " + twice, stops: "V_ADD_F32_e32 under a rounding mode"},
		{name: "another rounding of doubles", cpu: "gfx1030", code: "S_ROUND_MODE 4; " + twice, want: once},
		{name: "what does not round", cpu: "gfx1030", code: "S_ROUND_MODE 1; v0 = V_MAX_F32_e32 0, v1", want: func(n uint32) uint32 { return n }},
		{name: "IEEE mode switched off", code: "S_SETREG_IMM32_B32 0, 577; v0 = V_MAX_F32_e32 0, v1", stops: "under a MODE"},
		{name: "another register", code: "s4 = S_GETREG_B32 4", stops: "hardware register 4"},
	})
}

func addressIn(pair, reloc, name string) string {
	return pair + " = SI_PC_ADD_REL_OFFSET target-flags(amdgpu-" + reloc + "-lo) @" + name + ", target-flags(amdgpu-" + reloc + "-hi) @" + name + "; "
}

// callOf is a call before frames are laid out, which passes and returns v0.
func callOf(name string) string {
	return "ADJCALLSTACKUP 0, 0; " + addressIn("s[4:5]", "rel32", name) +
		"s[30:31] = SI_CALL s[4:5], @" + name + ", csr_amdgpu, implicit v0, implicit-def v0; ADJCALLSTACKDOWN 0, 0; "
}

func finalCallOf(name string) string {
	return "s[4:5] = S_GETPC_B64; s4 = S_ADD_U32 s4, target-flags(amdgpu-rel32-lo) @" + name + " + 4; " +
		"s5 = S_ADDC_U32 s5, target-flags(amdgpu-rel32-hi) @" + name + " + 12; s[30:31] = S_SWAPPC_B64 s[4:5]; "
}

func TestCalls(t *testing.T) {
	const keep, reload = "BUFFER_STORE_DWORD_OFFEN v0, %stack.0, s[0:3], 0, 0, 0, 0; ", "v1 = BUFFER_LOAD_DWORD_OFFEN %stack.0, s[0:3], 0, 0, 0, 0; "
	const add, leave = "v0 = V_ADD_U32_e32 v0, v1; ", "SI_RETURN implicit v0"
	callees := map[string]string{
		"double": "v40 = COPY v0; v0 = V_ADD_U32_e32 v40, v40; " + leave,
		"triple": keep + callOf("double") + reload + add + leave,
		"tail":   "v0 = V_ADD_U32_e32 1, v0; " + addressIn("s[6:7]", "rel32", "double") + "SI_TCRETURN s[6:7], @double, 0, csr_amdgpu, implicit v0",
		"early":  callOf("early") + leave,
		// sum adds the numbers from s8 down, and keeps its return address on the stack.
		"sum": "bb.0:; S_CMP_EQ_U32 s8, 0; S_CBRANCH_SCC1 %bb.2; bb.1:; v[4:5] = COPY s[30:31]; BUFFER_STORE_DWORDX2_OFFSET v[4:5], s[0:3], s32, 0, 0, 0; " +
			"s32 = S_ADD_U32 s32, 512; v0 = V_ADD_U32_e32 s8, v0; s8 = S_SUB_U32 s8, 1; " + finalCallOf("sum") +
			"s32 = S_SUB_U32 s32, 512; v[4:5] = BUFFER_LOAD_DWORDX2_OFFSET s[0:3], s32, 0, 0, 0; s[30:31] = COPY v[4:5]; bb.2:; S_SETPC_B64 s[30:31]",
	}
	times := func(factor uint32) func(uint32) uint32 { return func(n uint32) uint32 { return factor * (1000 + n) } }
	const record, row = 256 << 10, 256
	cases := []waveCase{
		{name: "each call returns to its own place", code: callOf("double") + callOf("double"), exec: 0xf0f, want: times(4)},
		{name: "each function has its own frame", code: keep + "v0 = V_ADD_U32_e32 v0, v0; " + callOf("triple") + reload + add, want: times(7)},
		{name: "a callee with no prologue keeps what it must", code: "v40 = COPY v0; " + callOf("double") + callOf("double") + "v0 = COPY v40", want: times(1)},
		{name: "a call clobbers by its mask", code: callOf("double") + add, want: always(unknown)},
		{name: "a tail call", code: callOf("tail"), want: func(n uint32) uint32 { return 2002 + 2*n }},
		{
			name: "an indirect call", want: times(2),
			code: addressIn("s[4:5]", "gotprel32", "double") + "s[4:5] = S_LOAD_DWORDX2_IMM s[4:5], 0, 0; s[30:31] = SI_CALL s[4:5], 0, csr_amdgpu, implicit v0, implicit-def v0",
		},
		{name: "recursion in final code", code: "s8 = S_MOV_B32 10; " + finalCallOf("sum"), want: func(n uint32) uint32 { return 1055 + n }},
		{name: "recursion with no frames", code: callOf("early"), stops: "recursion before frames are laid out"},
		{name: "an unknown function", code: callOf("other"), stops: "a call of other"},
		{name: "an unknown address", code: finalCallOf("other"), stops: "not in the module"},
		{
			name: "an opaque call records its arguments", code: callOf("other") + callOf("other"), opaque: true, exec: 6,
			want: func(n uint32) uint32 { return record + 512*row + 4*n },
			logged: map[uint64]uint32{
				micro.CallLog + 4: uint32(micro.MadeUpAddress("other")), micro.CallLog + 128*row + 8: 1002, micro.CallLog + record + 128*row + 8: 512*row + 8,
			},
		},
		{name: "an opaque call leaves the frame alone", code: keep + callOf("other") + reload + "v0 = COPY v1", opaque: true, want: times(1)},
	}
	for i := range cases {
		cases[i].callees = callees
	}
	checkCases(t, cases)
}

func TestAddressesOfGlobals(t *testing.T) {
	const load = "s4 = S_LOAD_DWORD_IMM s[4:5], 0, 0; v0 = COPY s4"
	checkCases(t, []waveCase{
		{name: "relative", code: addressIn("s[4:5]", "rel32", "table + 8") + load, want: always(0x34567008)},
		{name: "its high word", code: addressIn("s[4:5]", "rel32", "table") + "v0 = COPY s5", want: always(0x12)},
		{
			name: "as LLVM 14 writes it", want: always(0x34567008),
			code: "s[4:5] = SI_PC_ADD_REL_OFFSET target-flags(amdgpu-rel32-lo) @table + 12, target-flags(amdgpu-rel32-hi) @table + 20; " + load,
		},
		{
			name: "with a hazard between", cpu: "gfx1200", want: always(0x34567008 + 0x12),
			code: "s[4:5] = S_GETPC_B64; S_WAITCNT_DEPCTR 0; s5 = S_SEXT_I32_I16 s5; s4 = S_ADD_U32 s4, target-flags(amdgpu-rel32-lo) @table + 20; " +
				"S_WAITCNT_DEPCTR 0; s5 = S_ADDC_U32 s5, target-flags(amdgpu-rel32-hi) @table + 32; s4 = S_ADD_U32 s4, s5; v0 = COPY s4",
		},
		{name: "through the offset table", code: addressIn("s[4:5]", "gotprel32", "table") + "s[4:5] = S_LOAD_DWORDX2_IMM s[4:5], 0, 0; " + load, want: always(0x34567000)},
		{name: "absolute", code: "v0 = V_MOV_B32_e32 target-flags(amdgpu-abs32-lo) @lds + 4", want: always(uint32(micro.MadeUpAddress("lds") + 4))},
	})
}
