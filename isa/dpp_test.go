package isa_test

import (
	"testing"

	"github.com/gcnsim/gcnsim/isa"
)

const none = -1

// The expected lanes are model-labelled from the manuals' table of controls.
func TestDPPSourceLanes(t *testing.T) {
	lanes := [...]int{0, 1, 6, 15, 16, 29, 31, 32, 47, 48, 63}
	for _, c := range []struct {
		ctrl isa.DPPCtrl
		text string
		on   isa.Arch
		want [len(lanes)]int
	}{
		{0x01b, "quad_perm:[3,2,1,0]", isa.GFX8Up, [...]int{3, 2, 5, 12, 19, 30, 28, 35, 44, 51, 60}},
		{0x0e4, "quad_perm:[0,1,2,3]", isa.GFX8Up, lanes},
		{0x103, "row_shl:3", isa.GFX8Up, [...]int{3, 4, 9, none, 19, none, none, 35, none, 51, none}},
		{0x112, "row_shr:2", isa.GFX8Up, [...]int{none, none, 4, 13, none, 27, 29, none, 45, none, 61}},
		{0x124, "row_ror:4", isa.GFX8Up, [...]int{12, 13, 2, 11, 28, 25, 27, 44, 43, 60, 59}},
		{0x130, "wave_shl:1", isa.GFX8To9, [...]int{1, 2, 7, 16, 17, 30, 32, 33, 48, 49, none}},
		{0x134, "wave_rol:1", isa.GFX8To9, [...]int{1, 2, 7, 16, 17, 30, 32, 33, 48, 49, 0}},
		{0x138, "wave_shr:1", isa.GFX8To9, [...]int{none, 0, 5, 14, 15, 28, 30, 31, 46, 47, 62}},
		{0x13c, "wave_ror:1", isa.GFX8To9, [...]int{63, 0, 5, 14, 15, 28, 30, 31, 46, 47, 62}},
		{0x140, "row_mirror", isa.GFX8Up, [...]int{15, 14, 9, 0, 31, 18, 16, 47, 32, 63, 48}},
		{0x141, "row_half_mirror", isa.GFX8Up, [...]int{7, 6, 1, 8, 23, 26, 24, 39, 40, 55, 56}},
		{0x142, "row_bcast:15", isa.GFX8To9, [...]int{none, none, none, none, 15, 15, 15, 31, 31, 47, 47}},
		{0x143, "row_bcast:31", isa.GFX8To9, [...]int{none, none, none, none, none, none, none, 31, 31, 31, 31}},
		{0x155, "row_share:5", isa.CDNA2Up | isa.GFX10Up, [...]int{5, 5, 5, 5, 21, 21, 21, 37, 37, 53, 53}},
		{0x169, "row_xmask:9", isa.GFX10Up, [...]int{9, 8, 15, 6, 25, 20, 22, 41, 38, 57, 54}},
	} {
		if c.ctrl.String() != c.text || c.ctrl.On() != c.on {
			t.Errorf("%#x is %v on %b, want %s on %b", uint16(c.ctrl), c.ctrl, c.ctrl.On(), c.text, c.on)
		}
		for i, n := range lanes {
			got, ok := c.ctrl.Source(n)
			if !ok {
				got = none
			}
			if got != c.want[i] {
				t.Errorf("%s: lane %d reads %d, want %d", c.text, n, got, c.want[i])
			}
		}
	}
}

func TestReservedDPPControlsAreOnNoTarget(t *testing.T) {
	for _, ctrl := range []isa.DPPCtrl{0x100, 0x110, 0x120, 0x131, 0x13f, 0x144, 0x14f, 0x170} {
		if ctrl.On() != 0 {
			t.Errorf("%#x is accepted", uint16(ctrl))
		}
	}
}

func TestDPPMasksEnableRowsAndBanks(t *testing.T) {
	for _, c := range [][3]uint64{{15, 15, 1<<64 - 1}, {0b1010, 15, 0xffff0000ffff0000}, {0b0011, 0b1001, 0xf00ff00f}, {15, 0, 0}} {
		if got := isa.DPPEnabledLanes(int64(c[0]), int64(c[1])); got != c[2] {
			t.Errorf("row_mask:%#x bank_mask:%#x enables %#x, want %#x", c[0], c[1], got, c[2])
		}
	}
}

func TestDPP8SourceLanes(t *testing.T) {
	const reversed = 0o01234567
	for n, want := range map[int]int{0: 7, 2: 5, 7: 0, 8: 15, 61: 58} {
		if got := isa.DPP8Source(reversed, n); got != want {
			t.Errorf("lane %d reads %d, want %d", n, got, want)
		}
	}
}

func TestDPPFormsOfAssembly(t *testing.T) {
	dpp := isa.Op("V_ADD_F32_dpp")
	if op := dpp.AsDPP8(); !op.IsDPP8() || op.Takes(isa.RowMask) || op.Index(isa.Src1) != dpp.Index(isa.Src1) || op.On != isa.GFX10Up {
		t.Errorf("%v on %b has %v", op, op.On, op.Slots)
	}
	if op := dpp.WithFetchInactive(); op.IsDPP8() || op.Index(isa.FetchInactive) != len(dpp.Slots) || op.On != isa.GFX10Up {
		t.Errorf("%v on %b has %v", op, op.On, op.Slots)
	}
}
