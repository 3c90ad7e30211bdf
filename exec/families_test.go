package exec_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/isa"
)

// tupleSizes are those of LLVM's register classes, in words.
var tupleSizes = []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32}

const firstOfTuple = 36

// numbered gives a tuple whose words hold 10, 11 and so on, and the code that fills it.
func numbered(file isa.File, words int) (tuple isa.Reg, code string) {
	tuple = isa.Reg{File: file, Index: firstOfTuple, Words: uint8(words)}
	for i := range words {
		code += fmt.Sprintf("s4 = S_MOV_B32 %d; %v = COPY s4; ", 10+i, tuple.Slice(i, 1))
	}
	return tuple, code
}

// digest leaves in v0 a number that depends on each word of a tuple and on its place.
func digest(tuple isa.Reg, word func(i int) uint32) (code string, want func(uint32) uint32) {
	var sum uint32
	code = "v0 = V_MOV_B32_e32 0"
	for i := range int(tuple.Words) {
		code += fmt.Sprintf("; v3 = COPY %v; v0 = V_MUL_LO_U32_e64 v0, 63; v0 = V_ADD_U32_e32 v0, v3", tuple.Slice(i, 1))
		sum = 63*sum + word(i)
	}
	return code, always(sum)
}

func TestSpillsOfEverySize(t *testing.T) {
	var cases []waveCase
	add := func(name string, file isa.File, words int, address string) {
		tuple, fill := numbered(file, words)
		restored := tuple
		restored.Index += 32
		check, want := digest(restored, func(i int) uint32 { return uint32(10 + i) })
		spill := fmt.Sprintf("SI_SPILL_%s_SAVE %v, %s; %v = SI_SPILL_%[1]s_RESTORE %[3]s; ", name, tuple, address, restored)
		cases = append(cases, waveCase{name: name, cpu: "gfx90a", code: fill + spill + check, want: want})
	}
	for _, words := range tupleSizes {
		add(fmt.Sprint("S", 32*words), isa.SGPR, words, "%stack.0")
		for class, file := range map[string]isa.File{"V": isa.VGPR, "A": isa.AGPR, "AV": isa.AGPR} {
			add(fmt.Sprint(class, 32*words), file, words, "%stack.0, s32, 0")
		}
	}
	add("WWM_AV32", isa.AGPR, 1, "%stack.0, s32, 0")
	checkCases(t, cases)
}

func TestIndirectAddressingOfEverySize(t *testing.T) {
	const sub0 = 3 // LLVM's number for that sub-register
	var cases []waveCase
	// Each reaches the last element of the tuple T, by the index in s5 and M0.
	add := func(form string, file isa.File, elements, elementWords int) {
		words := elements * elementWords
		tuple, fill := numbered(file, words)
		instr := strings.NewReplacer("_Vn", fmt.Sprint("_V", elements), "T ", tuple.String()+" ", "T,", tuple.String()+",").Replace(form)
		c := waveCase{name: instr, code: fill + fmt.Sprintf("s5 = S_MOV_B32 %d; $m0 = S_MOV_B32 %d; ", elements-1, words-elementWords) + instr, want: always(uint32(9 + words))}
		if strings.HasPrefix(form, "T = ") {
			check, want := digest(tuple, func(i int) uint32 {
				return ifElse(i < words-elementWords, uint32(10+i), ifElse(i == words-elementWords, 7, 0))
			})
			c.code, c.want = c.code+"; "+check, want
		}
		cases = append(cases, c)
	}
	for _, n := range tupleSizes {
		add("v0 = SI_INDIRECT_SRC_Vn T, s5, 0", isa.VGPR, n, 1)
		add("T = SI_INDIRECT_DST_Vn T, s5, 0, 7", isa.VGPR, n, 1)
		add(fmt.Sprint("v0 = V_INDIRECT_REG_READ_GPR_IDX_B32_Vn T, s5, ", sub0), isa.VGPR, n, 1)
		add(fmt.Sprint("T = V_INDIRECT_REG_WRITE_GPR_IDX_B32_Vn T, 7, s5, ", sub0), isa.VGPR, n, 1)
		add(fmt.Sprint("T = V_INDIRECT_REG_WRITE_MOVREL_B32_Vn T, 7, ", sub0), isa.VGPR, n, 1)
		add(fmt.Sprint("T = S_INDIRECT_REG_WRITE_MOVREL_B32_Vn T, 7, ", sub0), isa.SGPR, n, 1)
	}
	for _, n := range []int{1, 2, 4, 8, 16} {
		add(fmt.Sprint("T = S_INDIRECT_REG_WRITE_MOVREL_B64_Vn T, 7, ", sub0), isa.SGPR, n, 2)
	}
	checkCases(t, cases)
}

func TestWaitsCacheControlsAndMarkersChangeNothing(t *testing.T) {
	var cases []waveCase
	for _, group := range []struct{ cpu, operands, names string }{
		{"gfx900", "", "V_NOP_e32 V_NOP_e64 S_ICACHE_INV S_TTRACEDATA S_WAKEUP S_DCACHE_INV S_DCACHE_INV_VOL S_DCACHE_WB S_DCACHE_WB_VOL BUFFER_WBINVL1 BUFFER_WBINVL1_VOL"},
		{"gfx900", "", "WAVE_BARRIER MEMBARRIER S_WAITCNT_lds_direct"},
		{"gfx900", "1", "S_NOP S_WAITCNT S_WAITCNT_soft S_SLEEP S_SETPRIO S_INCPERFLEVEL S_DECPERFLEVEL IGLP_OPT CFI_INSTRUCTION EH_LABEL DBG_LABEL"},
		{"gfx900", "v0", "FAKE_USE DBG_VALUE DBG_VALUE_LIST DBG_INSTR_REF DBG_PHI"},
		{"gfx900", "%stack.0", "LIFETIME_END"},
		{"gfx900", "1, 1, 0", "SCHED_GROUP_BARRIER"},
		{"gfx600", "", "BUFFER_WBINVL1_SC"},
		{"gfx90a", "", "BUFFER_INVL2"},
		{"gfx942", "1", "BUFFER_WBL2 BUFFER_INV"},
		{"gfx1100", "", "S_WAIT_IDLE S_GL1_INV BUFFER_GL1_INV"},
		{"gfx1100", "1", "S_WAIT_EVENT S_WAITCNT_DEPCTR S_INST_PREFETCH"},
		{"gfx1100", "$sgpr_null, 1", "S_WAITCNT_VSCNT S_WAITCNT_VSCNT_soft S_WAITCNT_VMCNT S_WAITCNT_EXPCNT S_WAITCNT_LGKMCNT"},
		{"gfx1200", "1", "S_WAIT_LOADCNT_soft S_WAIT_STORECNT_soft S_WAIT_SAMPLECNT_soft S_WAIT_BVHCNT_soft S_WAIT_DSCNT_soft S_WAIT_KMCNT_soft S_WAIT_STORECNT_DSCNT"},
		{"gfx1200", "8", "GLOBAL_INV GLOBAL_WB GLOBAL_WBINV"},
		{"gfx1200", "s[0:1], 0, s2, 1", "S_PREFETCH_DATA S_PREFETCH_INST"},
	} {
		for name := range strings.FieldsSeq(group.names) {
			code := "S_CMP_EQ_U32 0, 0; " + name + " " + group.operands + "; s4 = S_CSELECT_B32 1, 2; v0 = V_XOR_B32_e32 s4, v0"
			cases = append(cases, waveCase{name: name, cpu: group.cpu, code: code, want: func(n uint32) uint32 { return (1000 + n) ^ 1 }})
		}
	}
	checkCases(t, cases)
}

func TestRareVariants(t *testing.T) {
	laneID, untouched := func(n uint32) uint32 { return n }, func(n uint32) uint32 { return 1000 + n }
	skips := func(setUp, branch string) string {
		return "bb.0:; " + setUp + "; " + branch + " %bb.2; bb.1:; v0 = COPY v1; bb.2:; S_ENDPGM 0"
	}
	checkCases(t, []waveCase{
		{name: "INSERT_SUBREG", code: "%0:vreg_64 = COPY v[0:1]; %1:vreg_64 = INSERT_SUBREG %0, v2, %subreg.sub0; v0 = V_ADD_U32_e32 %1.sub0, %1.sub1", want: func(n uint32) uint32 { return 5 * n }},
		{name: "EXTRACT_SUBREG", code: "%0:vreg_64 = COPY v[0:1]; v0 = EXTRACT_SUBREG %0, %subreg.sub1", want: laneID},
		{name: "INIT_UNDEF", code: "v0 = INIT_UNDEF", want: always(unknown)},
		{name: "ARITH_FENCE", code: "%0:vgpr_32 = COPY v1; %1:vgpr_32 = ARITH_FENCE %0; v0 = COPY %1", want: laneID},
		{name: "VCCZ is taken", code: skips("$vcc = S_MOV_B64 0", "S_CBRANCH_VCCZ"), want: untouched},
		{name: "VCCZ sees the high half", code: skips("$vcc = S_LSHL_B64 1, 40", "S_CBRANCH_VCCZ"), want: laneID},
		{name: "VCCNZ is taken", code: skips("$vcc = S_LSHL_B64 1, 40", "S_CBRANCH_VCCNZ"), want: untouched},
		{name: "VCCNZ is not", code: skips("$vcc = S_MOV_B64 0", "S_CBRANCH_VCCNZ"), want: laneID},
		{name: "a waterfall goes on while lanes are left", code: skips("S_NOP 0", "SI_WATERFALL_LOOP"), want: untouched},
		{name: "a return to an epilogue", code: "bb.0:; SI_RETURN_TO_EPILOG v0; bb.1:; v0 = COPY v1", want: untouched},
		{name: "SIMULATED_TRAP", cpu: "gfx1100", code: "SIMULATED_TRAP; v0 = COPY v1", want: untouched},
		{name: "a swap", code: "v0, v1 = V_SWAP_B32 v1, v0; v0 = V_SUB_U32_e32 v1, v0", want: always(1000)},
		{name: "a swap of halves", cpu: "gfx1100", code: "$vgpr0_lo16, $vgpr0_hi16 = V_SWAP_B16 $vgpr0_hi16, $vgpr0_lo16", want: func(n uint32) uint32 { return (1000 + n) << 16 }},
		{name: "swap rows", cpu: "gfx950", code: "v0, v1 = V_PERMLANE16_SWAP_B32_e64 v0, v1, 0, 0", want: func(n uint32) uint32 { return ifElse(n&16 != 0, n-16, 1000+n) }},
		{name: "swap halves", cpu: "gfx950", code: "v0, v1 = V_PERMLANE32_SWAP_B32_e32 v0, v1", want: func(n uint32) uint32 { return ifElse(n >= 32, n-32, 1000+n) }},
		{name: "an indexed read", code: "S_SET_GPR_IDX_ON 1, 1; v3 = V_MOV_B32_indirect_read undef v0, implicit v[0:2]; S_SET_GPR_IDX_OFF; v0 = COPY v3", want: laneID},
		{name: "relative scalars", code: "$m0 = S_MOV_B32 3; S_MOVRELD_B32 s4, 9; $m0 = S_MOV_B32 2; s[8:9] = S_MOVRELS_B64 s[4:5]; v0 = COPY s9", want: always(9)},
		{
			name: "MODE by its own opcodes", want: always(0b1001),
			code: "S_SETREG_IMM32_B32_mode 1, 2305; s4 = S_MOV_B32 2; S_SETREG_B32_mode s4, 2433; s4 = S_GETREG_B32_const 6401; v0 = COPY s4",
		},
		{
			name: "the pseudo for the program counter", want: always(0x34567000),
			code: "s[4:5] = S_GETPC_B64_pseudo; s4 = S_ADD_U32 s4, target-flags(amdgpu-rel32-lo) @table + 4; " +
				"s5 = S_ADDC_U32 s5, target-flags(amdgpu-rel32-hi) @table + 12; v0 = COPY s4",
		},
		{
			name: "a tail call of a graphics function", code: callOf("tail"), want: func(n uint32) uint32 { return 1001 + n },
			callees: map[string]string{
				"tail": addressIn("s[6:7]", "rel32", "next") + "SI_TCRETURN_GFX s[6:7], @next, 0, csr_amdgpu, implicit v0",
				"next": "v0 = V_ADD_U32_e32 1, v0; SI_RETURN implicit v0",
			},
		},
	})
}
