package exec_test

import (
	"fmt"
	"testing"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// In each case, lane n starts with v0 = 7000+n, v1 = 100+n and v2 = 1000+10n,
// and v0 is both the destination and the old value. The expected values are
// model-labelled from the Vega manual's rules for DPP.
var dppCases = []struct {
	name, opcode, fields string
	exec                 uint64
	want                 map[int]uint32
}{
	{"a source", "V_ADD_U32", "273, 15, 15, 0", ^uint64(0), map[int]uint32{1: 100 + 1010, 17: 116 + 1170}},
	{"no source, no write", "V_ADD_U32", "273, 15, 15, 0", ^uint64(0), map[int]uint32{0: 7000, 16: 7016}},
	{"no source reads zero under bound_ctrl", "V_ADD_U32", "273, 15, 15, 1", ^uint64(0), map[int]uint32{0: 1000, 16: 1160}},
	{"an inactive source, no write", "V_ADD_U32", "273, 15, 15, 0", ^uint64(2), map[int]uint32{1: 7001, 2: 7002, 3: 102 + 1030}},
	{"an inactive source reads zero under bound_ctrl", "V_ADD_U32", "273, 15, 15, 1", ^uint64(2), map[int]uint32{1: 7001, 2: 1020}},
	{"row_mask beats bound_ctrl", "V_ADD_U32", "273, 13, 15, 1", ^uint64(0), map[int]uint32{0: 1000, 16: 7016, 31: 7031, 33: 132 + 1330}},
	{"a masked bank is still a source", "V_ADD_U32", "273, 15, 14, 1", ^uint64(0), map[int]uint32{3: 7003, 4: 103 + 1040, 19: 7019}},
	{"row_bcast:15", "V_ADD_U32", "322, 10, 15, 0", ^uint64(0), map[int]uint32{0: 7000, 16: 115 + 1160, 32: 7032, 63: 147 + 1630}},
	{"row_bcast:31", "V_ADD_U32", "323, 12, 15, 0", ^uint64(0), map[int]uint32{31: 7031, 32: 131 + 1320, 63: 131 + 1630}},
	{"wave_ror crosses rows", "V_ADD_U32", "316, 15, 15, 0", ^uint64(0), map[int]uint32{0: 163 + 1000, 16: 115 + 1160}},
	{"a subtraction shuffles src0", "V_SUB_U32", "177, 15, 15, 1", ^uint64(0), map[int]uint32{0: 1<<32 + 101 - 1000}},
	{"a reversed one shuffles src1", "V_SUBREV_U32", "177, 15, 15, 1", ^uint64(0), map[int]uint32{0: 1010 - 100}},
	{"and so does a reversed shift", "V_LSHLREV_B32", "177, 15, 15, 1", ^uint64(0), map[int]uint32{0: 1010 << (100 % 32)}},
}

func TestDPPWrites(t *testing.T) {
	waves := []*exec.Wave{exec.NewPrecise()}
	for _, backend := range kernel.Available() {
		waves = append(waves, exec.NewFast(backend))
	}
	for _, c := range dppCases {
		f, err := mir.ReadBody(c.name, fmt.Sprintf("$vgpr0 = %s_dpp $vgpr0, $vgpr1, $vgpr2, %s", c.opcode, c.fields), isa.DefaultTarget)
		if err != nil {
			t.Fatal(err)
		}
		var p micro.Program
		if err := p.Lower(f, micro.Options{}); err != nil {
			t.Fatal(err)
		}
		v0, _ := p.Locate(prog.Use(isa.V(0, 1)))
		for _, w := range waves {
			w.Load(&p)
			w.Reset(1)
			w.SetMask(micro.Exec, lane.Word{Val: c.exec})
			for n := range uint64(isa.MaxLanes) {
				for i, value := range []uint64{7000 + n, 100 + n, 1000 + 10*n} {
					w.SetLane(v0.Reg+micro.Reg(i), 1, int(n), lane.Word{Val: value})
				}
			}
			w.Run(10)
			for n, want := range c.want {
				if got := w.Lane(v0.Reg, 1, n); got != (lane.Word{Val: uint64(want)}) {
					t.Errorf("%s: lane %d is %d, want %d", c.name, n, got, want)
				}
			}
		}
	}
}
