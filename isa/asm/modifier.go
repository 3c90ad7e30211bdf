package asm

import (
	"maps"
	"slices"

	"github.com/gcnsim/gcnsim/internal/suggest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A modifier is a word after the operands, such as "clamp" or "offset:4".
type modifier struct {
	name  string
	pos   prog.Pos
	role  isa.Role
	value int64
	count int // of a list's elements
}

// These stand in for the role of a modifier that sets no field.
const (
	choosesAddressing = isa.NumRoles + iota
	choosesLDS
	notModelled
)

// A syntax says which field a modifier sets, and reads the value after its name.
type syntax struct {
	role isa.Role
	read func(s *symbols, c *cursor, m *modifier) int64
}

func flag(role isa.Role, value int64) syntax {
	return syntax{role, func(*symbols, *cursor, *modifier) int64 { return value }}
}

// ranged is a number with limits, which convert turns into the field.
func ranged(role isa.Role, least, most int64, convert func(int64) int64) syntax {
	return syntax{role, func(s *symbols, c *cursor, _ *modifier) int64 {
		c.expect(":")
		return convert(s.integerIn(c, least, most))
	}}
}

func plus[T ~uint16 | ~int](base T) func(int64) int64 {
	return func(n int64) int64 { return int64(base) + n }
}

func choice(role isa.Role, values map[string]int64, shift int) syntax {
	return syntax{role, func(_ *symbols, c *cursor, m *modifier) int64 {
		c.expect(":")
		pos, word := c.pos(), c.word()
		value, ok := values[word]
		if !ok {
			fail(pos, "%v", suggest.Unknown(m.name, word, slices.Collect(maps.Keys(values))))
		}
		return value << shift
	}}
}

// list packs numbers of that many bits, the first lowest.
func list(role isa.Role, bits, least, most int) syntax {
	return syntax{role, func(s *symbols, c *cursor, m *modifier) (packed int64) {
		c.expect(":")
		c.expect("[")
		for more := true; more && m.count < most; more = c.accept(",") {
			packed |= s.integerIn(c, 0, 1<<bits-1) << (bits * m.count)
			m.count++
		}
		if m.count < least {
			c.unexpected(`","`)
		}
		c.expect("]")
		return packed
	}}
}

func readOffset(s *symbols, c *cursor, _ *modifier) int64 {
	c.expect(":")
	if c.acceptCall("swizzle") {
		value := s.swizzle(c)
		c.expect(")")
		return value
	}
	const offsetBits = 24
	return s.integerIn(c, -1<<(offsetBits-1), 1<<offsetBits-1)
}

// skipValue passes over the value of a modifier that is not modelled.
func skipValue(_ *symbols, c *cursor, _ *modifier) int64 {
	c.at = len(c.text)
	return 0
}

// The bits of the cache policy. On an atomic, the first asks for the old value.
const (
	policyGLC = 1
	policySLC = 2
	policyDLC = 4
	policySCC = 16
)

var (
	selectors     = enumerate("", "BYTE_0 BYTE_1 BYTE_2 BYTE_3 WORD_0 WORD_1 DWORD")
	temporalHints = enumerate("TH_", `DEFAULT/LOAD_RT/STORE_RT/ATOMIC_RT LOAD_NT/STORE_NT/ATOMIC_RETURN/ATOMIC_RT_RETURN LOAD_HT/STORE_HT/ATOMIC_NT
		LOAD_LU/LOAD_BYPASS/STORE_WB/STORE_RT_WB/STORE_BYPASS/ATOMIC_NT_RETURN LOAD_NT_RT/STORE_NT_RT/ATOMIC_CASCADE_RT
		LOAD_RT_NT/STORE_RT_NT LOAD_NT_HT/STORE_NT_HT/ATOMIC_CASCADE_NT STORE_NT_WB`)
)

var syntaxes = map[string]syntax{
	"clamp":     flag(isa.Clamp, 1),
	"mul":       choice(isa.OMod, enumerate("", "1 2 4"), 0),
	"div":       choice(isa.OMod, enumerate("", "1 - - 2"), 0),
	"op_sel":    list(isa.OpSel, 1, 1, 4),
	"op_sel_hi": list(isa.OpSelHi, 1, 1, 3),
	"neg_lo":    list(isa.NegLo, 1, 1, 3),
	"neg_hi":    list(isa.NegHi, 1, 1, 3),
	"byte_sel":  ranged(isa.Imm, 0, 3, plus(0)),
	"bitop3":    ranged(isa.Imm, 0, 255, plus(0)),

	"quad_perm":       list(isa.DPPControl, 2, 4, 4),
	"dpp8":            list(isa.DPPControl, 3, 8, 8),
	"row_shl":         ranged(isa.DPPControl, 1, 15, plus(isa.RowShl)),
	"row_shr":         ranged(isa.DPPControl, 1, 15, plus(isa.RowShr)),
	"row_ror":         ranged(isa.DPPControl, 1, 15, plus(isa.RowRor)),
	"row_share":       ranged(isa.DPPControl, 0, 15, plus(isa.RowShare)),
	"row_newbcast":    ranged(isa.DPPControl, 0, 15, plus(isa.RowShare)),
	"row_xmask":       ranged(isa.DPPControl, 0, 15, plus(isa.RowXMask)),
	"wave_shl":        ranged(isa.DPPControl, 1, 1, plus(isa.WaveShl-1)),
	"wave_shr":        ranged(isa.DPPControl, 1, 1, plus(isa.WaveShr-1)),
	"wave_rol":        ranged(isa.DPPControl, 1, 1, plus(isa.WaveRol-1)),
	"wave_ror":        ranged(isa.DPPControl, 1, 1, plus(isa.WaveRor-1)),
	"row_bcast":       choice(isa.DPPControl, map[string]int64{"15": int64(isa.RowBcast15), "31": int64(isa.RowBcast31)}, 0),
	"row_mirror":      flag(isa.DPPControl, int64(isa.RowMirror)),
	"row_half_mirror": flag(isa.DPPControl, int64(isa.RowHalfMirror)),
	"row_mask":        ranged(isa.RowMask, 0, 15, plus(0)),
	"bank_mask":       ranged(isa.BankMask, 0, 15, plus(0)),
	"fi":              ranged(isa.FetchInactive, 0, 1, plus(0)),
	// Both bound_ctrl:0 and bound_ctrl:1 set the bit.
	"bound_ctrl": ranged(isa.BoundCtrl, 0, 1, func(int64) int64 { return 1 }),

	"dst_sel":    choice(isa.DstSel, selectors, 0),
	"src0_sel":   choice(isa.Src0Sel, selectors, 0),
	"src1_sel":   choice(isa.Src1Sel, selectors, 0),
	"dst_unused": choice(isa.DstUnused, enumerate("UNUSED_", "PAD SEXT PRESERVE"), 0),

	"offset":  {isa.Offset, readOffset},
	"offset0": ranged(isa.Offset, 0, 255, plus(0)),
	"offset1": ranged(isa.Offset1, 0, 255, plus(0)),
	"gds":     flag(isa.GDS, 1),
	"lds":     flag(choosesLDS, 1),
	"offen":   flag(choosesAddressing, int64(isa.BufferOffen)),
	"idxen":   flag(choosesAddressing, int64(isa.BufferIdxen)),
	"addr64":  flag(choosesAddressing, int64(isa.BufferAddr64)),
	"glc":     flag(isa.CachePolicy, policyGLC),
	"slc":     flag(isa.CachePolicy, policySLC),
	"dlc":     flag(isa.CachePolicy, policyDLC),
	"scc":     flag(isa.CachePolicy, policySCC),
	"sc0":     flag(isa.CachePolicy, policyGLC),
	"nt":      flag(isa.CachePolicy, policySLC),
	"sc1":     flag(isa.CachePolicy, policySCC),
	"th":      choice(isa.CachePolicy, temporalHints, 0),
	"scope":   choice(isa.CachePolicy, enumerate("SCOPE_", "CU SE DEV SYS"), 3),

	"tfe":    {notModelled, skipValue},
	"format": {notModelled, skipValue},
}

// modifier takes a modifier, if one comes next. Only the operand of a scalar
// or vector instruction can be called scc, and it follows a comma.
func (s *symbols) modifier(c *cursor, afterComma bool) (m modifier, ok bool) {
	ahead := *c
	m.pos, m.name = ahead.pos(), ahead.word()
	syntax, ok := syntaxes[m.name]
	switch hasValue := ahead.sees(":") && !ahead.sees("::"); {
	case !ok && hasValue:
		fail(m.pos, "%v", suggest.Unknown("modifier", m.name, slices.Collect(maps.Keys(syntaxes))))
	case !ok || !hasValue && afterComma && (m.name == "scc" || s.definitions[m.name] != nil):
		return m, false
	}
	*c, m.role = ahead, syntax.role
	m.value = syntax.read(s, c, &m)
	return m, true
}
