package gen

import (
	"slices"
	"sync"

	"github.com/gcnsim/gcnsim/corpus/internal/palette"
	"github.com/gcnsim/gcnsim/isa"
)

// A menu is what a target offers to a generator. The opcodes on it compute
// results from their operands and leave EXEC alone.
type menu struct {
	vcc                                   isa.Reg
	classes                               [numKinds]*isa.Class
	maskAnd, maskOr, maskXor, andSaveExec *isa.Opcode
	maskLogic                             []*isa.Opcode
	controls                              [][]isa.DPPCtrl

	// Each has the e32, e64 or only form of its rows.
	integer, float, wide, narrow, compare, scalar, scalarCompare []*isa.Opcode
	// These leave the high half of their result undefined.
	halfDefined []*isa.Opcode
	// These are for conditions: they order 32-bit integers.
	orderToMask, orderToVCC, orderToSCC []*isa.Opcode
	dpp, sdwa                           []*isa.Opcode

	// These are for reading DPP moves.
	integerUsers, floatUsers rowMix
	wideUsers                []*isa.Row

	matches sync.Map // from a regular expression to the opcodes that it names
}

var menus sync.Map // from isa.Target

func menuFor(t isa.Target) *menu {
	known, ok := menus.Load(t)
	if !ok {
		known, _ = menus.LoadOrStore(t, newMenu(t))
	}
	return known.(*menu)
}

func newMenu(t isa.Target) *menu {
	m := &menu{
		vcc: t.VCC(),
		classes: [numKinds]*isa.Class{
			vector: isa.VGPR32, vectorPair: t.ClassFor(isa.VGPR, 2),
			scalar: isa.SReg32XM0, scalarPair: isa.SReg64, laneMask: t.MaskClass(), boolean: isa.VReg1,
		},
		maskAnd: t.MaskOpcode("S_AND"), maskOr: t.MaskOpcode("S_OR"), andSaveExec: t.MaskOpcode("S_AND_SAVEEXEC"),
		maskXor:  t.MaskOpcode("S_XOR"),
		controls: palette.ControlGroups(t),
	}
	for _, stem := range []string{"S_AND", "S_OR", "S_XOR", "S_ANDN2", "S_ORN2"} {
		m.maskLogic = append(m.maskLogic, t.MaskOpcode(stem))
	}
	for _, op := range isa.Opcodes() {
		if palette.Has(t, op) {
			list := m.listFor(t, op)
			*list = append(*list, op)
			m.addOrdering(op)
		}
	}
	m.addDPPUsers(t)
	return m
}

func (m *menu) listFor(t isa.Target, op *isa.Opcode) *[]*isa.Opcode {
	has := func(is func(isa.Type) bool) bool { return is(op.Sig.Dst) || slices.ContainsFunc(op.Sig.Src[:], is) }
	switch {
	case op.Sig.Dst.Bits == 16 && t.Is(op.KeepsHighHalf):
		return &m.halfDefined
	case op.Takes(isa.DPPControl):
		return &m.dpp
	case op.Form == isa.SDWA:
		return &m.sdwa
	case op.Family.IsSALU() && !op.Takes(isa.Dst):
		return &m.scalarCompare
	case op.Family.IsSALU():
		return &m.scalar
	case !op.Takes(isa.Dst):
		return &m.compare
	case has(func(t isa.Type) bool { return t.Bits > 32 }):
		return &m.wide
	case has(func(t isa.Type) bool { return t.Bits == 16 || t.Packed }):
		return &m.narrow
	case has(isa.Type.IsFloat) && !op.Has(isa.RawFloats):
		return &m.float
	}
	return &m.integer
}

func (m *menu) addOrdering(op *isa.Opcode) {
	// Of the comparisons, only orderings have a twin other than themselves.
	if op.Takes(isa.Dst) || op.Sig.Src[0] != isa.I32 || op.Commuted() == nil || op.Commuted() == op.Row {
		return
	}
	switch op.Form {
	case isa.E64:
		m.orderToMask = append(m.orderToMask, op)
	case isa.E32:
		m.orderToVCC = append(m.orderToVCC, op)
	case isa.Plain:
		m.orderToSCC = append(m.orderToSCC, op)
	}
}
