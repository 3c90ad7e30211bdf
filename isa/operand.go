package isa

import (
	"strings"

	"github.com/gcnsim/gcnsim/isa/lane"
)

// A Type is how an instruction reads or writes an operand.
type Type struct {
	Bits   uint16 // of the whole operand; 0 for a lane mask or no operand
	Format lane.Format
	Packed bool // two elements side by side
	IsMask bool // a bit for each lane
}

// The operand types. Signedness lives in the lane function, not here.
var (
	I8     = Type{Bits: 8} // of a result that replaces one byte of a register
	I16    = Type{Bits: 16}
	I32    = Type{Bits: 32}
	I64    = Type{Bits: 64}
	F16    = Type{Bits: 16, Format: lane.Half}
	F32    = Type{Bits: 32, Format: lane.Single}
	F64    = Type{Bits: 64, Format: lane.Double}
	BF16   = Type{Bits: 16, Format: lane.BFloat}
	V2I16  = Type{Bits: 32, Packed: true}
	V2F16  = Type{Bits: 32, Format: lane.Half, Packed: true}
	V2BF16 = Type{Bits: 32, Format: lane.BFloat, Packed: true}
	V2I32  = Type{Bits: 64, Packed: true}
	V2F32  = Type{Bits: 64, Format: lane.Single, Packed: true}
	Mask   = Type{IsMask: true}
)

// Dwords is the type of n untyped words.
func Dwords(n int) Type { return Type{Bits: uint16(32 * n)} }

// Exists reports whether t is the type of some operand.
func (t Type) Exists() bool { return t != Type{} }

// IsFloat reports whether the elements of t are floating-point numbers.
func (t Type) IsFloat() bool { return t.Format != lane.Integer }

// Words is the number of registers that an operand of type t takes on target.
func (t Type) Words(target Target) int {
	if t.IsMask {
		return target.MaskWords()
	}
	return int(t.Bits+31) / 32
}

// A Role says what an operand is for.
type Role uint8

// The roles of explicit operands.
const (
	Dst       Role = iota
	MaskDst        // a comparison's result or a carry-out
	SecondDst      // of the second of a Pair
	Old            // what lanes keep when the instruction does not write them
	Src0
	Src1
	Src2
	SecondSrc0
	SecondSrc1
	SecondSrc2
	MaskSrc // a carry-in or a selector
	Mods0
	Mods1
	Mods2
	Clamp
	OMod
	OpSel
	OpSelHi
	NegLo
	NegHi
	DPPControl
	RowMask
	BankMask
	BoundCtrl
	FetchInactive
	DPP8Fetch // DPP8SkipsInactive or DPP8FetchesInactive
	DstSel
	DstUnused
	Src0Sel
	Src1Sel
	VAddr
	SAddr
	Resource
	SOffset
	Data0
	Data1
	Offset
	Offset1
	CachePolicy
	Swizzled
	GDS
	Frame       // a stack slot
	Destination // a block
	Callee
	Imm
	Imm1
	NumRoles
)

var roleNames = [NumRoles]string{
	"vdst", "sdst", "vdstY", "old", "src0", "src1", "src2", "src0Y", "src1Y", "src2Y",
	"mask", "src0_modifiers", "src1_modifiers", "src2_modifiers",
	"clamp", "omod", "op_sel", "op_sel_hi", "neg_lo", "neg_hi", "dpp_ctrl", "row_mask", "bank_mask", "bound_ctrl", "fi", "fi",
	"dst_sel", "dst_unused", "src0_sel", "src1_sel", "vaddr", "saddr", "srsrc", "soffset", "data0", "data1",
	"offset", "offset1", "cpol", "swz", "gds", "stack slot", "target", "callee", "imm", "imm1",
}

func (r Role) String() string { return roleNames[r] }

// Src is the role of source i.
func Src(i int) Role { return Src0 + Role(i) }

// Mods is the role of the modifiers of source i.
func Mods(i int) Role { return Mods0 + Role(i) }

// The bits of a source's modifiers, as LLVM 22 numbers them.
const (
	ModNeg     = 1
	ModAbs     = 2 // neg_hi on packed sources
	ModOpSel   = 4
	ModOpSelHi = 8 // on src0 of an unpacked instruction, op_sel of the destination
	ModSext    = 16
)

// The values of the SDWA selectors.
const (
	SelByte0 = iota
	SelByte1
	SelByte2
	SelByte3
	SelWord0
	SelWord1
	SelDword
)

// The values of SDWA's dst_unused.
const (
	UnusedPad = iota
	UnusedSext
	UnusedPreserve
)

// Accepts is a set of kinds of operand.
type Accepts uint8

// The kinds of operand.
const (
	AcceptVGPR Accepts = 1 << iota
	AcceptSGPR
	AcceptAGPR
	AcceptInline  // a constant that the encoding holds for free
	AcceptLiteral // any 32-bit constant, frame index or symbol
	AcceptField   // a number that is part of the encoding
	AcceptBlock
	AcceptAnything = ^Accepts(0)

	scalarSource = AcceptSGPR | AcceptInline | AcceptLiteral
	anySource    = AcceptVGPR | scalarSource
)

// A Slot describes one explicit operand of an Opcode.
type Slot struct {
	Role    Role
	Type    Type // absent where any size will do
	Accepts Accepts
	Tied    bool  // shares the destination's register once registers are allocated
	Default int64 // of a field: the value that changes nothing
}

// AcceptsOn is what slot i of op takes on a target, which may be more or less
// than the slot says.
func (op *Opcode) AcceptsOn(t Target, i int) Accepts {
	accepts := op.Slots[i].Accepts
	isSource := accepts&AcceptInline != 0 && accepts&AcceptVGPR != 0
	switch {
	case isSource && op.Form == E64 && t.Is(GFX10Up):
		accepts |= AcceptLiteral
	case op.Form == E64DPP && op.Slots[i].Role == Src1 && t.Is(GFX11) && !strings.HasPrefix(t.Name, "gfx115"):
		accepts = AcceptVGPR
	case isSource && op.Form == SDWA && t.Is(GFX8):
		accepts = AcceptVGPR
	case i > 0 && op.Slots[0].Accepts == AcceptAGPR && t.Is(GFX908):
		accepts &^= AcceptSGPR
	case op.Memory != nil && accepts == AcceptVGPR && op.Slots[i].Role != VAddr && t.Is(CDNA2Up):
		accepts |= AcceptAGPR
	}
	return accepts
}

func field(role Role) Slot { return Slot{Role: role, Accepts: AcceptField} }

func fieldOf(role Role, neutral int64) Slot {
	return Slot{Role: role, Accepts: AcceptField, Default: neutral}
}

func vgpr(role Role, t Type) Slot { return Slot{Role: role, Type: t, Accepts: AcceptVGPR} }
func sgpr(role Role, t Type) Slot { return Slot{Role: role, Type: t, Accepts: AcceptSGPR} }
func untyped(role Role) Slot      { return Slot{Role: role, Accepts: AcceptAnything} }

func (s Slot) or(more Accepts) Slot {
	s.Accepts |= more
	return s
}

func (s Slot) tied() Slot {
	s.Tied = true
	return s
}
