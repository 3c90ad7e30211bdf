// Package isa says what instructions are: the targets, their registers, and
// the opcode table. One Row gives an instruction's operands, targets and lane
// function; every encoding of it is derived as an Opcode.
package isa

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gcnsim/gcnsim/internal/suggest"
)

// An Arch is a set of processor families. A single bit is one family, whose
// members run the same instructions.
type Arch uint16

// The families, oldest first.
const (
	GFX6 Arch = 1 << iota
	GFX7
	GFX8
	GFX900
	GFX906
	GFX908
	GFX90A
	GFX942
	GFX950
	GFX1010
	GFX1030
	GFX11
	GFX12
)

// Sets of families.
const (
	GFX6To7  = GFX6 | GFX7
	GFX6To8  = GFX6To7 | GFX8
	GFX6To9  = GFX6To8 | GFX9
	GFX6To10 = GFX6To9 | GFX10
	GFX8To9  = GFX8 | GFX9
	GFX9     = GFX900 | GFX906 | CDNA
	CDNA     = GFX908 | CDNA2Up
	CDNA2Up  = GFX90A | CDNA3Up
	CDNA3Up  = GFX942 | GFX950
	GFX10    = GFX1010 | GFX1030
	GFX7Up   = GFX7 | GFX8Up
	GFX8Up   = GFX8 | GFX9Up
	GFX906Up = GFX9Up &^ GFX900
	GFX9Up   = GFX9 | GFX10Up
	GFX10Up  = GFX10 | GFX11Up
	GFX11Up  = GFX11 | GFX12
	AnyArch  = GFX6 | GFX7Up
)

// MaxLanes is the size of the widest wave.
const MaxLanes = 64

// A Target is a processor with a wave size.
type Target struct {
	Name  string // as -mcpu spells it
	Arch  Arch
	Lanes int
}

// DefaultTarget is used where nothing names a processor.
var DefaultTarget = Target{Name: "gfx900", Arch: GFX900, Lanes: 64}

var processors = map[Arch][]string{
	GFX6:    {"generic", "gfx600", "gfx601", "gfx602", "tahiti", "pitcairn", "verde", "oland", "hainan"},
	GFX7:    {"generic-hsa", "gfx700", "gfx701", "gfx702", "gfx703", "gfx704", "gfx705", "kaveri", "hawaii", "kabini", "mullins", "bonaire"},
	GFX8:    {"gfx801", "gfx802", "gfx803", "gfx805", "gfx810", "carrizo", "iceland", "tonga", "fiji", "polaris10", "polaris11", "tongapro", "stoney"},
	GFX900:  {"gfx900", "gfx902", "gfx904", "gfx909", "gfx90c", "gfx9-generic"},
	GFX906:  {"gfx906"},
	GFX908:  {"gfx908"},
	GFX90A:  {"gfx90a"},
	GFX942:  {"gfx940", "gfx941", "gfx942", "gfx9-4-generic"},
	GFX950:  {"gfx950"},
	GFX1010: {"gfx1010", "gfx1011", "gfx1012", "gfx1013", "gfx10-1-generic"},
	GFX1030: {"gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036", "gfx10-3-generic"},
	GFX11:   {"gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153", "gfx11-generic"},
	GFX12:   {"gfx1200", "gfx1201", "gfx12-generic"},
}

// LookupTarget finds a processor by name, with its default wave size.
func LookupTarget(name string) (Target, error) {
	for arch, names := range processors {
		if slices.Contains(names, name) {
			t := Target{Name: name, Arch: arch, Lanes: 64}
			if t.Is(GFX10Up) {
				t.Lanes = 32
			}
			return t, nil
		}
	}
	return Target{}, suggest.Unknown("target", name, TargetNames())
}

// TargetNames lists the processors that LookupTarget knows.
func TargetNames() []string {
	return slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(processors))...)))
}

// WithLanes is t with another wave size.
func (t Target) WithLanes(lanes int) (Target, error) {
	if lanes != 64 && (lanes != 32 || !t.Is(GFX10Up)) {
		return Target{}, fmt.Errorf("%s has no waves of %d lanes", t.Name, lanes)
	}
	t.Lanes = lanes
	return t, nil
}

// Is reports whether t belongs to one of the families.
func (t Target) Is(families Arch) bool { return t.Arch&families != 0 }

// AllLanes is the mask with a bit for each lane.
func (t Target) AllLanes() uint64 { return ^uint64(0) >> (MaxLanes - t.Lanes) }

// MaskWords is the number of SGPRs that hold a lane mask.
func (t Target) MaskWords() int { return t.Lanes / 32 }

// Exec is the part of EXEC that has a bit for each lane.
func (t Target) Exec() Reg { return Exec.Slice(0, t.MaskWords()) }

// VCC is the part of VCC that has a bit for each lane.
func (t Target) VCC() Reg { return VCC.Slice(0, t.MaskWords()) }

// MaskClass is the class for virtual lane masks.
func (t Target) MaskClass() *Class {
	if t.Lanes == 32 {
		return SReg32XM0XExec
	}
	return SReg64XExec
}

// MaskOpcode is the scalar opcode, such as "S_AND" or "S_OR_SAVEEXEC", at the
// width of a lane mask.
func (t Target) MaskOpcode(stem string) *Opcode {
	if t.Lanes == 32 {
		return Op(stem + "_B32")
	}
	return Op(stem + "_B64")
}

// ConstantBusLimit is how many distinct SGPRs and literals one vector
// instruction may read.
func (t Target) ConstantBusLimit(op *Opcode) int {
	if t.Is(GFX10Up) && !op.Has(NarrowConstantBus) {
		return 2
	}
	return 1
}
