package isa

import (
	"fmt"
	"strconv"
	"strings"
)

// A File is a bank of registers.
type File uint8

// The register files. The zero Reg is MIR's $noreg.
const (
	NoFile  File = iota
	Virtual      // numbered within a function, which knows its Class
	SGPR         // with the special scalar registers above the numbered ones
	VGPR
	AGPR
)

// A Part selects 16 bits of a 32-bit register.
type Part uint8

// The parts of a register.
const (
	Whole Part = iota
	Lo16
	Hi16
)

// A Reg is a virtual register, or a run of consecutive physical ones.
type Reg struct {
	File  File
	Words uint8 // 0 for a virtual register: its Class says
	Part  Part
	Index int32
}

// The sizes of the register files, in words.
const (
	NumSGPRs       = 106
	NumVGPRs       = 256
	NumScalarWords = 160 // SGPRs and special registers together
)

// The special scalar registers. Those below SCC have the hardware's numbers.
var (
	VCC            = S(106, 2)
	TTMP           = S(108, 16)
	M0             = S(124, 1)
	Exec           = S(126, 2)
	SCC            = S(128, 1)
	ModeReg        = S(130, 1)
	FlatScratch    = S(132, 2)
	XnackMask      = S(134, 2)
	Null           = S(136, 2) // reads as zero and ignores writes
	SharedBase     = S(138, 2)
	SharedLimit    = S(140, 2)
	PrivateBase    = S(142, 2)
	PrivateLimit   = S(144, 2)
	VCCZ           = S(146, 1)
	ExecZ          = S(147, 1)
	PrivateRsrcReg = S(148, 4) // this and the next three stand in until frames are laid out
	SPReg          = S(152, 1)
	FPReg          = S(153, 1)
	ScratchWaveReg = S(154, 1)
)

// SpecialRegs maps the names of the special registers, as MIR spells them
// after the dollar sign, to the registers.
var SpecialRegs = func() map[string]Reg {
	regs := map[string]Reg{
		"m0": M0, "scc": SCC, "mode": ModeReg, "src_vccz": VCCZ, "src_execz": ExecZ,
		"sgpr_null": Null.Slice(0, 1), "sgpr_null64": Null,
		"private_rsrc_reg": PrivateRsrcReg, "sp_reg": SPReg, "fp_reg": FPReg, "scratch_wave_offset_reg": ScratchWaveReg,
	}
	for name, pair := range map[string]Reg{
		"vcc": VCC, "exec": Exec, "flat_scr": FlatScratch, "xnack_mask": XnackMask,
		"src_shared_base": SharedBase, "src_shared_limit": SharedLimit,
		"src_private_base": PrivateBase, "src_private_limit": PrivateLimit,
	} {
		regs[name], regs[name+"_lo"], regs[name+"_hi"] = pair, pair.Slice(0, 1), pair.Slice(1, 1)
	}
	return regs
}()

var specialNames = func() map[Reg]string {
	names := make(map[Reg]string, len(SpecialRegs))
	for name, r := range SpecialRegs {
		names[r] = name
	}
	return names
}()

// S is a run of SGPRs.
func S(index, words int) Reg { return Reg{File: SGPR, Index: int32(index), Words: uint8(words)} }

// V is a run of VGPRs.
func V(index, words int) Reg { return Reg{File: VGPR, Index: int32(index), Words: uint8(words)} }

// A is a run of AGPRs.
func A(index, words int) Reg { return Reg{File: AGPR, Index: int32(index), Words: uint8(words)} }

// Virt is the virtual register with that number.
func Virt(number int) Reg { return Reg{File: Virtual, Index: int32(number)} }

// IsVirtual reports whether r is a virtual register.
func (r Reg) IsVirtual() bool { return r.File == Virtual }

// IsPhysical reports whether r is a hardware register.
func (r Reg) IsPhysical() bool { return r.File > Virtual }

// IsSpecial reports whether r is a scalar register with a name of its own.
func (r Reg) IsSpecial() bool { return r.File == SGPR && r.Index >= NumSGPRs }

// End is the index just past the physical register r.
func (r Reg) End() int32 { return r.Index + int32(r.Words) }

// Slice is a run of words within the physical register r.
func (r Reg) Slice(offset, words int) Reg {
	r.Index += int32(offset)
	r.Words = uint8(words)
	return r
}

// Overlaps reports whether r and other share a bit.
func (r Reg) Overlaps(other Reg) bool {
	switch {
	case r.File != other.File || r.File == NoFile:
		return false
	case r.File == Virtual:
		return r.Index == other.Index
	}
	return r.Index < other.End() && other.Index < r.End() && r.Part|other.Part != Lo16|Hi16
}

// Contains reports whether every word of the physical register other is in r.
func (r Reg) Contains(other Reg) bool {
	return r.File == other.File && r.Index <= other.Index && other.End() <= r.End()
}

// String spells r as MIR does.
func (r Reg) String() string { return string(r.Append(nil)) }

// Append adds the MIR spelling of r to text.
func (r Reg) Append(text []byte) []byte {
	prefix, first := [...]string{SGPR: "sgpr", VGPR: "vgpr", AGPR: "agpr"}[r.File], r.Index
	switch {
	case r.File == NoFile:
		return append(text, "$noreg"...)
	case r.File == Virtual:
		return strconv.AppendInt(append(text, '%'), int64(r.Index), 10)
	case TTMP.Contains(r):
		prefix, first = "ttmp", r.Index-TTMP.Index
	case r.IsSpecial():
		return append(append(append(text, '$'), specialNames[Reg{File: SGPR, Words: r.Words, Index: r.Index}]...), partSuffixes[r.Part]...)
	}
	separator := byte('$')
	for i := range int32(r.Words) {
		text = strconv.AppendInt(append(append(text, separator), prefix...), int64(first+i), 10)
		separator = '_'
	}
	return append(text, partSuffixes[r.Part]...)
}

var partSuffixes = [...]string{Lo16: "_lo16", Hi16: "_hi16"}

// A SubReg selects part of a virtual register. The zero value selects all.
type SubReg struct {
	Offset, Words uint8
	Part          Part
}

// Sub selects words starting at offset.
func Sub(offset, words int) SubReg { return SubReg{Offset: uint8(offset), Words: uint8(words)} }

// IsWhole reports whether s selects the whole register.
func (s SubReg) IsWhole() bool { return s.Words == 0 }

// Compose selects inner within what s selects.
func (s SubReg) Compose(inner SubReg) SubReg {
	if inner.IsWhole() {
		return s
	}
	inner.Offset += s.Offset
	return inner
}

// Overlaps reports whether s and other share a bit of one register.
func (s SubReg) Overlaps(other SubReg) bool {
	return s.IsWhole() || other.IsWhole() ||
		s.Offset < other.Offset+other.Words && other.Offset < s.Offset+s.Words && s.Part|other.Part != Lo16|Hi16
}

// String spells s as MIR does.
func (s SubReg) String() string {
	var names []string
	if s.Part == Whole || s.Offset > 0 {
		for i := range s.Words {
			names = append(names, fmt.Sprint("sub", s.Offset+i))
		}
	}
	if s.Part != Whole {
		names = append(names, [...]string{Lo16: "lo16", Hi16: "hi16"}[s.Part])
	}
	return strings.Join(names, "_")
}
