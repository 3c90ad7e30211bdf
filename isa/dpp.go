package isa

import (
	"fmt"
	"strings"
)

// A DPPCtrl is the dpp_ctrl field: which lane each lane reads.
type DPPCtrl uint16

// The controls. Those that take a count or a pattern are bases to add it to.
const (
	QuadPerm      DPPCtrl = 0x000
	RowShl        DPPCtrl = 0x100
	RowShr        DPPCtrl = 0x110
	RowRor        DPPCtrl = 0x120
	WaveShl       DPPCtrl = 0x130
	WaveRol       DPPCtrl = 0x134
	WaveShr       DPPCtrl = 0x138
	WaveRor       DPPCtrl = 0x13c
	RowMirror     DPPCtrl = 0x140
	RowHalfMirror DPPCtrl = 0x141
	RowBcast15    DPPCtrl = 0x142
	RowBcast31    DPPCtrl = 0x143
	RowShare      DPPCtrl = 0x150 // row_newbcast on gfx90a
	RowXMask      DPPCtrl = 0x160
	NumDPPCtrls           = 0x170

	// QuadIdentity is quad_perm:[0,1,2,3]: every lane reads itself.
	QuadIdentity DPPCtrl = 0xe4
)

// On is the set of families that have c. It is empty for a reserved value.
func (c DPPCtrl) On() Arch {
	switch {
	case c < RowShl, c < WaveShl && c&15 != 0, c == RowMirror, c == RowHalfMirror:
		return GFX8Up
	case c&^12 == WaveShl, c == RowBcast15, c == RowBcast31:
		return GFX8To9
	case c&^15 == RowShare:
		return CDNA2Up | GFX10Up
	case c&^15 == RowXMask:
		return GFX10Up
	}
	return 0
}

// Source is the lane that lane n reads, if it has one.
func (c DPPCtrl) Source(n int) (source int, ok bool) {
	row, i, k := n&^15, n&15, int(c&15)
	switch {
	case c < RowShl:
		return n&^3 + int(c)>>(2*(n&3))&3, true
	case c&^15 == RowShl:
		return n + k, i+k <= 15
	case c&^15 == RowShr:
		return n - k, i >= k
	case c&^15 == RowRor:
		return row + (i-k)&15, true
	case c&^15 == RowShare:
		return row + k, true
	case c&^15 == RowXMask:
		return n ^ k, true
	}
	switch c {
	case WaveShl:
		return n + 1, n < 63
	case WaveShr:
		return n - 1, n > 0
	case WaveRol:
		return (n + 1) & 63, true
	case WaveRor:
		return (n - 1) & 63, true
	case RowMirror:
		return n ^ 15, true
	case RowHalfMirror:
		return n ^ 7, true
	case RowBcast15:
		return row - 1, n >= 16
	case RowBcast31:
		return 31, n >= 32
	}
	return 0, false
}

// ShufflesSrc1On reports whether DPP applies to r's src1 on a target. No manual
// says so, but hardware swaps the sources of integer REV opcodes first: the
// subtractions on every generation, the shifts before gfx11.
func (r *Row) ShufflesSrc1On(t Target) bool {
	return r.Has(ShufflesSrc1) && (!t.Is(GFX11Up) || strings.HasPrefix(r.Name, "V_SUB"))
}

// DPPEnabledLanes is the mask of the lanes that a row mask and a bank mask
// allow to be written.
func DPPEnabledLanes(rowMask, bankMask int64) uint64 {
	var rows, banks uint64
	for i := range 4 {
		rows |= uint64(rowMask>>i&1) * 0xffff << (16 * i)
		banks |= uint64(bankMask>>i&1) * 0x000f000f000f000f << (4 * i)
	}
	return rows & banks
}

// String spells c as the assembler does.
func (c DPPCtrl) String() string {
	counted := map[DPPCtrl]string{RowShl: "row_shl", RowShr: "row_shr", RowRor: "row_ror", RowShare: "row_share", RowXMask: "row_xmask"}
	fixed := map[DPPCtrl]string{
		WaveShl: "wave_shl:1", WaveRol: "wave_rol:1", WaveShr: "wave_shr:1", WaveRor: "wave_ror:1",
		RowMirror: "row_mirror", RowHalfMirror: "row_half_mirror", RowBcast15: "row_bcast:15", RowBcast31: "row_bcast:31",
	}
	switch {
	case c.On() == 0:
		return fmt.Sprintf("dpp_ctrl:%#x", uint16(c))
	case c < RowShl:
		return fmt.Sprintf("quad_perm:[%d,%d,%d,%d]", c&3, c>>2&3, c>>4&3, c>>6&3)
	case fixed[c] != "":
		return fixed[c]
	}
	return fmt.Sprintf("%s:%d", counted[c&^15], c&15)
}
