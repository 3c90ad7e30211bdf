package isa

import (
	"regexp"
	"strconv"
	"sync"
)

// A Class is the kind of a virtual register. Classes are interned, so their
// pointers can be compared.
type Class struct {
	Name  string
	File  File // VGPR for the classes that allow VGPRs and AGPRs alike
	Words int  // 1 for the 16-bit classes and for vreg_1
	Bits  int
}

// IsLaneBool reports whether c is vreg_1: one bit in each lane.
func (c *Class) IsLaneBool() bool { return c.Bits == 1 }

var (
	className = regexp.MustCompile(`^(vgpr|vreg|av|agpr|areg|sgpr|sreg|ccr_sgpr|gfx_ccr_sgpr|ttmp)_(?:lo)?(\d+)(?:_[a-z0-9_]+)?$`)
	classes   sync.Map
)

// LookupClass finds a register class by LLVM's name. It is nil if the name is
// not that of a class of allocatable registers.
func LookupClass(name string) *Class {
	if known, ok := classes.Load(name); ok {
		return known.(*Class)
	}
	match := className.FindStringSubmatch(name)
	if match == nil {
		return nil
	}
	bits, _ := strconv.Atoi(match[2])
	if name != "vreg_1" && bits != 16 && (bits%32 != 0 || bits == 0 || bits > 1024) {
		return nil
	}
	class := &Class{Name: name, File: SGPR, Words: (bits + 31) / 32, Bits: bits}
	switch match[1] {
	case "vgpr", "vreg", "av":
		class.File = VGPR
	case "agpr", "areg":
		class.File = AGPR
	}
	known, _ := classes.LoadOrStore(name, class)
	return known.(*Class)
}

// The classes that passes and generators create most.
var (
	VGPR32         = LookupClass("vgpr_32")
	VReg1          = LookupClass("vreg_1")
	VReg64         = LookupClass("vreg_64")
	SGPR32         = LookupClass("sgpr_32")
	SReg32         = LookupClass("sreg_32")
	SReg32XM0      = LookupClass("sreg_32_xm0")
	SReg32XM0XExec = LookupClass("sreg_32_xm0_xexec")
	SReg64         = LookupClass("sreg_64")
	SReg64XExec    = LookupClass("sreg_64_xexec")
)

// ClassFor is the plain class of that many words in a file. Vector tuples are
// even-aligned on the targets that need it.
func (t Target) ClassFor(file File, words int) *Class {
	prefix := [...]string{SGPR: "sgpr_", VGPR: "vreg_", AGPR: "areg_"}[file]
	switch {
	case words == 1:
		return LookupClass([...]string{SGPR: "sgpr_32", VGPR: "vgpr_32", AGPR: "agpr_32"}[file])
	case file != SGPR && t.Is(CDNA2Up):
		return LookupClass(prefix + strconv.Itoa(32*words) + "_align2")
	}
	return LookupClass(prefix + strconv.Itoa(32*words))
}
