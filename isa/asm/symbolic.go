package asm

import (
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/internal/suggest"
	"github.com/gcnsim/gcnsim/isa"
)

// encoders turn what stands in the brackets of a symbolic operand into its number.
var encoders = map[string]func(*symbols, *cursor) int64{
	"hwreg": (*symbols).hwreg, "swizzle": (*symbols).swizzle, "gpr_idx": (*symbols).indexMode, "sendmsg": (*symbols).message,
}

// named reads a name from a table, or a number up to most.
func (s *symbols) named(c *cursor, kind string, values map[string]int64, most int64) int64 {
	pos, word := c.pos(), c.peekWord()
	if value, ok := values[word]; ok {
		c.word()
		return value
	}
	if word != "" && !isDigit(word[0]) && s.definitions[word] == nil {
		fail(pos, "%v", suggest.Unknown(kind, word, slices.Collect(maps.Keys(values))))
	}
	return s.integerIn(c, 0, most)
}

// enumerate numbers names from 0. A dash skips a number, and a slash parts
// names that share one.
func enumerate(prefix, names string) map[string]int64 {
	values := map[string]int64{}
	for i, group := range strings.Fields(names) {
		for name := range strings.SplitSeq(strings.Trim(group, "-"), "/") {
			if name != "" {
				values[prefix+name] = int64(i)
			}
		}
	}
	return values
}

var hardwareRegisters = enumerate("HW_REG_", `- MODE STATUS TRAPSTS HW_ID/STATE_PRIV GPR_ALLOC LDS_ALLOC IB_STS - -
	PERF_SNAPSHOT_DATA PERF_SNAPSHOT_PC_LO PERF_SNAPSHOT_PC_HI - - SH_MEM_BASES/MEM_BASES TBA_LO TBA_HI/EXCP_FLAG_PRIV
	TMA_LO/EXCP_FLAG_USER TMA_HI/TRAP_CTRL FLAT_SCR_LO/SCRATCH_BASE_LO/XCC_ID FLAT_SCR_HI/SCRATCH_BASE_HI XNACK_MASK
	HW_ID1 HW_ID2 POPS_PACKER/SCHED_MODE - - IB_STS2 SHADER_CYCLES/SHADER_CYCLES_LO SHADER_CYCLES_HI`)

func (s *symbols) hwreg(c *cursor) int64 {
	c.text = strings.Replace(c.text, "HW_REG_WAVE_", "     HW_REG_", 1) // gfx12's spelling
	id, offset, size := s.named(c, "hardware register", hardwareRegisters, 63), int64(0), int64(32)
	if c.accept(",") {
		offset = s.integerIn(c, 0, 31)
		c.expect(",")
		size = s.integerIn(c, 1, 32)
	}
	return id | offset<<6 | (size-1)<<11
}

var swizzleModes = enumerate("", "QUAD_PERM BITMASK_PERM SWAP REVERSE BROADCAST FFT ROTATE")

func (s *symbols) swizzle(c *cursor) int64 {
	next := func(least, most int64) int64 {
		c.expect(",")
		return s.integerIn(c, least, most)
	}
	groupSize := func(least, most int64) int64 {
		pos, size := c.pos(), next(least, most)
		if bits.OnesCount64(uint64(size)) != 1 {
			fail(pos, "the size of a group must be a power of two")
		}
		return size
	}
	masks := func(and, or, xor int64) int64 { return and | or<<5 | xor<<10 }
	switch s.named(c, "swizzle mode", swizzleModes, -1) {
	case swizzleModes["QUAD_PERM"]:
		return 0x8000 | next(0, 3) | next(0, 3)<<2 | next(0, 3)<<4 | next(0, 3)<<6
	case swizzleModes["SWAP"]:
		return masks(31, 0, groupSize(1, 16))
	case swizzleModes["REVERSE"]:
		return masks(31, 0, groupSize(2, 32)-1)
	case swizzleModes["BROADCAST"]:
		size := groupSize(2, 32)
		return masks(32-size, next(0, size-1), 0)
	case swizzleModes["FFT"]:
		return 0xe000 | next(0, 31)
	case swizzleModes["ROTATE"]:
		return 0xc000 | next(0, 1)<<10 | next(0, 31)<<5
	}
	c.expect(",")
	pos, pattern := c.pos(), c.name()
	if len(pattern) != 5 || strings.Trim(pattern, "01pi") != "" {
		fail(pos, "expected five of the characters 0, 1, p and i")
	}
	var value int64
	for _, char := range pattern {
		value = value<<1 | masks(truth(char == 'p' || char == 'i'), truth(char == '1'), truth(char == 'i'))
	}
	return value
}

var indexedOperands = enumerate("", "SRC0 SRC1 SRC2 DST")

func (s *symbols) indexMode(c *cursor) (mode int64) {
	for more := !c.sees(")"); more; more = c.accept(",") {
		mode |= 1 << s.named(c, "operand", indexedOperands, -1)
	}
	return mode
}

var (
	messages = func() map[string]int64 {
		all := enumerate("MSG_", `- INTERRUPT GS/HS_TESSFACTOR GS_DONE/DEALLOC_VGPRS SAVEWAVE STALL_WAVE_GEN HALT_WAVES
			ORDERED_PS_DONE EARLY_PRIM_DEALLOC GS_ALLOC_REQ GET_DOORBELL GET_DDID - - - SYSMSG`)
		for name, id := range enumerate("MSG_RTN_", "GET_DOORBELL GET_DDID GET_TMA GET_REALTIME SAVE_WAVE GET_TBA GET_TBA_TO_PC GET_SE_AID_ID") {
			all[name] = 128 + id
		}
		return all
	}()
	messageOperations = enumerate("", `GS_OP_NOP GS_OP_CUT/SYSMSG_OP_ECC_ERR_INTERRUPT GS_OP_EMIT/SYSMSG_OP_REG_RD
		GS_OP_EMIT_CUT/SYSMSG_OP_HOST_TRAP_ACK SYSMSG_OP_TTRACE_PC`)
)

func (s *symbols) message(c *cursor) int64 {
	value := s.named(c, "message", messages, 255)
	if c.accept(",") {
		value |= s.named(c, "operation", messageOperations, 7) << 4
	}
	if c.accept(",") {
		value |= s.integerIn(c, 0, 3) << 8
	}
	return value
}

// A counter is a field of a hint, which is written as name(value).
type counter struct {
	mask   uint64           // its bits, which need not be adjacent
	values map[string]int64 // if they have names
}

var (
	dependencies = enumerate("", `NO_DEP VALU_DEP_1 VALU_DEP_2 VALU_DEP_3 VALU_DEP_4 TRANS32_DEP_1 TRANS32_DEP_2 TRANS32_DEP_3
		FMA_ACCUM_CYCLE_1 SALU_CYCLE_1 SALU_CYCLE_2 SALU_CYCLE_3`)
	delays = map[string]counter{
		"instid0": {0xf, dependencies}, "instid1": {0x780, dependencies},
		"instskip": {0x70, enumerate("", "SAME NEXT SKIP_1 SKIP_2 SKIP_3 SKIP_4")},
	}
	dependencyCounters = map[string]counter{
		"depctr_sa_sdst": {mask: 1}, "depctr_va_vcc": {mask: 2}, "depctr_vm_vsrc": {mask: 0x1c}, "depctr_hold_cnt": {mask: 0x80},
		"depctr_va_ssrc": {mask: 0x100}, "depctr_va_sdst": {mask: 0xe00}, "depctr_va_vdst": {mask: 0xf000},
	}
)

// countersOf gives the fields of a hint, and whether those left out are all ones.
func countersOf(mnemonic string, t isa.Target) (counters map[string]counter, defaultToOnes bool) {
	waits := func(vm, exp, lgkm uint64) map[string]counter {
		return map[string]counter{"vmcnt": {mask: vm}, "expcnt": {mask: exp}, "lgkmcnt": {mask: lgkm}}
	}
	switch {
	case mnemonic == "s_delay_alu":
		return delays, false
	case mnemonic == "s_waitcnt_depctr" || mnemonic == "s_wait_alu":
		return dependencyCounters, true
	case mnemonic != "s_waitcnt":
		return nil, false
	case t.Is(isa.GFX11Up):
		return waits(0xfc00, 0x7, 0x3f0), true
	case t.Is(isa.GFX10):
		return waits(0xc00f, 0x70, 0x3f00), true
	case t.Is(isa.GFX9):
		return waits(0xc00f, 0x70, 0xf00), true
	}
	return waits(0xf, 0x70, 0xf00), true
}

// counters reads the operand of a hint, such as "vmcnt(0) & lgkmcnt(1)", if it
// is written that way.
func (s *symbols) counters(mnemonic string, t isa.Target, c *cursor) (value int64, found bool) {
	counters, defaultToOnes := countersOf(mnemonic, t)
	if ahead := *c; counters == nil || ahead.word() == "" || !ahead.sees("(") {
		return 0, false
	}
	var encoded uint64
	for _, field := range counters {
		encoded |= field.mask * uint64(truth(defaultToOnes))
	}
	for !c.atEnd() {
		pos := c.pos()
		name, saturates := strings.CutSuffix(c.word(), "_sat")
		field, ok := counters[name]
		if !ok {
			fail(pos, "%v", suggest.Unknown("counter", name, slices.Collect(maps.Keys(counters))))
		}
		c.expect("(")
		most := int64(1)<<bits.OnesCount64(field.mask) - 1
		count := min(s.named(c, "value", field.values, most|truth(saturates)<<32), most)
		c.expect(")")
		encoded &^= field.mask
		for rest := field.mask; rest != 0; rest, count = rest&(rest-1), count>>1 {
			encoded |= rest & -rest * uint64(count&1)
		}
		_ = c.accept("&") || c.accept("|") || c.accept(",")
	}
	return int64(encoded), true
}
