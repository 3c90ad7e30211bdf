package exec_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// An aluCase runs code with each word of its input in every lane of a VGPR,
// from v0 up. The results are model-labelled from the manuals.
type aluCase struct {
	name, cpu string
	code      string // instructions, separated by semicolons; vN stands for $vgprN
	in        []uint32
	want      string // the VGPRs from v0 up in lane 0, with ? for an undefined digit
	mode      isa.Mode
}

const flushing = isa.DefaultMode &^ isa.ModeDenormals

// Halves: 1 is 3c00, 2 is 4000, 3 is 4200, 4 is 4400, 0.5 is 3800.
var aluCases = []aluCase{
	{name: "gfx9 clears the high half", cpu: "gfx900", code: "v0 = V_ADD_U16_e32 v1, v1", in: []uint32{0xaaaabbbb, 0x1234ffff}, want: "0000fffe"},
	{name: "the legacy fix-up clears the high half", cpu: "gfx900", code: "v0 = V_DIV_FIXUP_F16_e64 0, v1, 0, v1, 0, v1, 0, 0", in: []uint32{0xaaaabbbb, 0x3c00}, want: "00003c00"},
	{name: "gfx10 keeps the high half", cpu: "gfx1030", code: "v0 = V_ADD_F16_e32 v1, v1", in: []uint32{0xaaaabbbb, 0x12343c00}, want: "aaaa4000"},
	{name: "a new register has no high half", cpu: "gfx1030", code: "%0:vgpr_32 = V_ADD_F16_e32 v0, v0; v0 = COPY %0", in: []uint32{0x3c00}, want: "????4000"},
	{
		name: "an accumulator may lose its high half", cpu: "gfx900", in: []uint32{0x12343c00}, want: "????4000",
		code: "%0:vgpr_32 = COPY v0; %1:vgpr_32 = V_MAC_F16_e32 %0, %0, %0; v0 = COPY %1",
	},
	{name: "op_sel of sources and result", cpu: "gfx900", code: "v0 = V_FMA_F16_gfx9_e64 12, v1, 0, v1, 5, v2, 0, 0, 0", in: []uint32{0xaaaabbbb, 0x40004200, 0x44000000}, want: "4000bbbb"},
	{name: "op_sel of an integer", cpu: "gfx900", code: "v0 = V_MAD_I32_I16_e64 4, v0, 0, v0, 0, 1, 0, 0", in: []uint32{0xfffe0003}, want: "fffffffb"},
	{name: "packed halves stay apart", cpu: "gfx900", code: "v0 = V_PK_ADD_U16 8, v0, 8, v1, 0, 0, 0, 0, 0", in: []uint32{0x0001ffff, 0x00020002}, want: "00030001"},
	{name: "packed saturation", cpu: "gfx900", code: "v0 = V_PK_SUB_I16 8, v0, 8, v1, 1, 0, 0, 0, 0", in: []uint32{0x80017fff, 0x0002ffff}, want: "80007fff"},
	{name: "packed swap and neg_hi", cpu: "gfx900", code: "v0 = V_PK_MUL_F16 6, v0, 0, 16384, 0, 0, 0, 0, 0", in: []uint32{0x3c004000}, want: "c4004000"},
	{name: "packed clamp", cpu: "gfx900", code: "v0 = V_PK_ADD_F16 9, v0, 0, 0, 1, 0, 0, 0, 0", in: []uint32{0x40003800}, want: "3c000000"},
	{name: "packed flush", cpu: "gfx900", code: "v0 = V_PK_MUL_F16 8, v0, 0, 14336, 0, 0, 0, 0, 0", in: []uint32{0x84004000}, want: "80003c00", mode: flushing},
	{
		name: "packed singles", cpu: "gfx90a", in: []uint32{0x3f800000, 0x40000000}, want: "40800000 3f800000",
		code: "v0_vgpr1 = V_PK_ADD_F32 6, v0_vgpr1, 0, 1073741824, 0, 0, 0, 0, 0",
	},
	{name: "packed move", cpu: "gfx90a", code: "v0_vgpr1 = V_PK_MOV_B32 12, v0_vgpr1, 8, v2_vgpr3, 0, 0, 0, 0, 0", in: []uint32{1, 2, 3, 4}, want: "00000002 00000003"},
	{name: "mixed sources", cpu: "gfx906", code: "v0 = V_FMA_MIX_F32 14, v0, 9, v0, 0, v1, 0, 0, 0", in: []uint32{0xc0004200, 0x3f800000}, want: "c0a00000"},
	{name: "mixed into the high half", cpu: "gfx900", code: "v0 = V_MAD_MIXHI_F16 8, v1, 0, v2, 0, 0, 0, v0, 0, 0", in: []uint32{0xaaaabbbb, 1, 0x40000000}, want: "0002bbbb"},
	{name: "dot product", cpu: "gfx906", code: "v0 = V_DOT2_F32_F16 9, v0, 8, v0, 8, v1, 0, 0, 0, 0, 0", in: []uint32{0x42004000, 0x3f800000}, want: "40c00000"},
	{name: "neg chooses signed bytes", cpu: "gfx1100", code: "v0 = V_DOT4_I32_IU8 9, v0, 8, v0, 8, 0, 0, 0, 0", in: []uint32{0xff}, want: "ffffff01"},
	{name: "a truth table", cpu: "gfx950", code: "v0 = V_BITOP3_B32_e64 v0, v1, v2, 202", in: []uint32{0xffff0000, 0x12345678, 0x9abcdef0}, want: "1234def0"},
	{name: "clamp on two converted halves", cpu: "gfx900", code: "v0 = V_CVT_PKRTZ_F16_F32_e64 0, v0, 1, v0, 1, 0", in: []uint32{0x40000000}, want: "00003c00"},
	{name: "IEEE mode ignores omod", cpu: "gfx1100", code: "v0 = V_ADD_F32_e64 0, v0, 0, v0, 0, 1", in: []uint32{0x3f800000}, want: "40000000"},
	{name: "gfx12 always applies omod", cpu: "gfx1200", code: "v0 = V_ADD_F32_e64 0, v0, 0, v0, 0, 1", in: []uint32{0x3f800000}, want: "40800000"},
	{name: "op_sel needs its field", cpu: "gfx900", code: "v0 = V_ADD_F16_e64 12, v0, 0, v0, 0, 0", in: []uint32{0x42003c00}, want: "00004000"},
	{name: "gfx12 has no IEEE mode", cpu: "gfx1200", code: "v0 = V_MIN_F32_e32 v0, v1", in: []uint32{0x7f800001, 0x40000000}, want: "40000000"},
	{
		name: "V_DIV_FMAS keeps denormal inputs", cpu: "gfx900", in: []uint32{1, 0x7f000000}, want: "34800000", mode: flushing,
		code: "$vcc = S_MOV_B64 0; v0 = V_DIV_FMAS_F32_e64 0, v0, 0, v1, 0, 0, 0, 0",
	},
	{name: "halves of registers", cpu: "gfx1100", code: "v0_hi16 = V_ADD_F16_t16_e32 v0_lo16, v1_hi16", in: []uint32{0xaaaa3c00, 0x4000bbbb}, want: "42003c00"},
	{
		name: "halves of virtual registers", cpu: "gfx1100", in: []uint32{0x11112222}, want: "22221111 ????1111",
		code: "%0:vgpr_32 = COPY v0; %1:vgpr_16 = COPY %0.hi16; %2:vgpr_32 = REG_SEQUENCE %1, %subreg.lo16, %0.lo16, %subreg.hi16; v0 = COPY %2; v1 = COPY %1",
	},
	{name: "swap", cpu: "gfx900", code: "v0, v1 = V_SWAP_B32 v1, v0", in: []uint32{1, 2}, want: "00000002 00000001"},
	{name: "swap halves", cpu: "gfx1100", code: "v0_lo16, v0_hi16 = V_SWAP_B16 v0_hi16, v0_lo16", in: []uint32{0x11112222}, want: "22221111"},
	{name: "dual issue reads first", cpu: "gfx1200", code: "v0, v1 = V_DUAL_MOV_B32_e32_X_ADD_U32_e32_gfx12 v1, 5, v0", in: []uint32{1, 2}, want: "00000002 00000006"},
	{name: "DPP8", cpu: "gfx1030", code: "v0 = V_MBCNT_LO_U32_B32_e64 -1, 0; v0 = V_MOV_B32_dpp8_gfx10 v0, v0, 6, 233", want: "00000006"},
	{
		name: "DPP8 and inactive lanes", cpu: "gfx1100", in: []uint32{1, 2, 7}, want: "00000000 00000007",
		code: "$exec_lo = S_MOV_B32 1; v0 = V_MOV_B32_dpp8_gfx11 v0, v2, 6, 233; v1 = V_MOV_B32_dpp8_gfx11 v1, v2, 6, 234",
	},
	{
		name: "VOP3 with DPP", cpu: "gfx1100", in: []uint32{0, 0x100}, want: "00000106",
		code: "v0 = V_MBCNT_LO_U32_B32_e64 -1, 0; v0 = V_ADD3_U32_e64_dpp v0, v0, v1, 3, 259, 15, 15, 0",
	},
	{
		name: "V_CMPX leaves VCC alone from gfx10", cpu: "gfx1030", in: []uint32{0, 0}, want: "00000005 ffffffff",
		code: "$vcc_lo = S_MOV_B32 5; V_CMPX_EQ_U32_nosdst_e32 0, v0; v0 = V_MOV_B32_e32 $vcc_lo; v1 = V_MOV_B32_e32 $exec_lo",
	},
	{
		name: "scalar carries are lane masks", cpu: "gfx900", want: "00000004 ffffffff",
		code: "%0:sreg_32, %1:sreg_64_xexec = S_UADDO_PSEUDO -1, 2; %2:sreg_32, %3:sreg_64_xexec = S_ADD_CO_PSEUDO %0, 2, %1; v0 = COPY %2; v1 = COPY %1.sub1",
	},
	{
		name: "a pseudo clobbers SCC", cpu: "gfx900", want: "0000000?",
		code: "S_CMP_EQ_U32 0, 0; %0:sreg_64 = S_ADD_U64_PSEUDO 1, 2; %1:sreg_32 = S_CSELECT_B32 1, 0; v0 = COPY %1",
	},
}

func (c *aluCase) lower(t *testing.T) *micro.Program {
	target, err := isa.LookupTarget(c.cpu)
	if err != nil {
		t.Fatal(err)
	}
	text := strings.NewReplacer(" v", " $vgpr", ";", "\n").Replace("bb.0:\n " + c.code)
	f, err := mir.ReadBody(c.name, text, target)
	if err != nil {
		t.Fatal(err)
	}
	f.Mode = cmp.Or(c.mode, isa.DefaultMode)
	p := new(micro.Program)
	if err := p.Lower(f, micro.Options{Weakest: true, AtLeast: micro.RegisterCounts{VGPRs: len(c.in)}}); err != nil {
		t.Fatal(err)
	}
	return p
}

// run spells the result as aluCase.want does.
func (c *aluCase) run(t *testing.T, wave *exec.Wave, p *micro.Program) string {
	vgpr := func(n int) micro.Reg {
		place, _ := p.Locate(prog.Use(isa.V(n, 1)))
		return place.Reg
	}
	wave.Load(p)
	wave.Reset(1)
	wave.SetMask(micro.Exec, wave.Mask(micro.AllLanes))
	for n, value := range c.in {
		var lanes exec.Vec
		kernel.Splat(kernel.Portable, &lanes, value)
		wave.SetVector(vgpr(n), &lanes)
	}
	if stop := wave.Run(100); stop.Cause != exec.Exited {
		t.Fatal(stop)
	}
	words := strings.Fields(c.want)
	for n := range words {
		x := wave.Lane(vgpr(n), 1, 0)
		digits := fmt.Appendf(nil, "%08x", x.Val)
		for i := range digits {
			if x.Undef>>(28-4*i)&15 != 0 {
				digits[i] = '?'
			}
		}
		words[n] = string(digits)
	}
	return strings.Join(words, " ")
}

func TestModifiersAndNarrowOperands(t *testing.T) {
	for _, c := range aluCases {
		t.Run(c.name, func(t *testing.T) {
			p := c.lower(t)
			if got := c.run(t, exec.NewPrecise(), p); got != c.want {
				t.Errorf("the precise engine gives %s, want %s", got, c.want)
			}
			if got := c.run(t, exec.NewFast(kernel.Fastest()), p); got != c.want && !strings.Contains(c.want, "?") {
				t.Errorf("the fast engine gives %s, want %s", got, c.want)
			}
		})
	}
}
