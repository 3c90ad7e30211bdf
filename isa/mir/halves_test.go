package mir_test

import (
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
)

func TestOlder16BitOpcodesRoundTrip(t *testing.T) {
	for _, c := range []struct {
		llvm            int
		cpu, text, want string
	}{
		{14, "gfx900", "V_FMA_F16_gfx9_e64 0, $vgpr0, 0, $vgpr1, 0, $vgpr2, 1, 0", "V_FMA_F16_gfx9_e64"},
		{14, "gfx900", "V_ADD_U16_e64 $vgpr0, $vgpr1, 1", "V_ADD_U16_e64"},
		{14, "gfx1030", "V_ADD_U16_e64 $vgpr0, $vgpr1, 1", "V_ADD_NC_U16_e64"},
		{19, "gfx1100", "V_ADD_NC_U16_e64 0, $vgpr0, 0, $vgpr1, 1, 0", "V_ADD_NC_U16_fake16_e64"},
		{19, "gfx1100", "V_MINMAX_F16_e64 0, $vgpr0, 0, $vgpr1, 0, $vgpr2, 1, 0", "V_MINMAX_F16_fake16_e64"},
		{19, "gfx1100", "V_FMAC_F16_t16_e64 0, $vgpr1, 0, $vgpr2, 0, $vgpr0, 1, 0, 0", "V_FMAC_F16_fake16_e64"},
		{19, "gfx1100", "V_AND_B16_t16_e64 $vgpr0, $vgpr1", "V_AND_B16_fake16_e64"},
	} {
		target, err := isa.LookupTarget(c.cpu)
		if err != nil {
			t.Fatal(err)
		}
		m, err := mir.Read("f.mir", []byte("---\nname: f\nbody: |\n  bb.0:\n    $vgpr0 = "+c.text+"\n...\n"), mir.Options{Target: target, LLVM: c.llvm})
		if err != nil {
			t.Fatal(err)
		}
		if got := m.Functions[0].Blocks[0].Instrs[0].Op; got != isa.Op(c.want) {
			t.Errorf("%s on %s is read as %v, want %s", c.text, c.cpu, got, c.want)
		}
		if printed, err := mir.Print(m, c.llvm); err != nil || !strings.Contains(string(printed), c.text+", implicit") {
			t.Errorf("%s comes back as %s, %v", c.text, printed, err)
		}
	}
}
