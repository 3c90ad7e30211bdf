package dppcombine

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes/ssa"
)

const maxSlots = 20 // of any DPP opcode

// A user is an instruction that reads the moved value, seen with that value as
// src0.
type user struct {
	*prog.Instr
	site     ssa.Site
	row      *isa.Row
	commuted bool
}

// swapped is the role that an operand has in the other view of u.
func (u *user) swapped(role isa.Role) isa.Role {
	if u.commuted {
		return role.Commuted()
	}
	return role
}

func (u *user) arg(role isa.Role) *prog.Operand { return u.Arg(u.swapped(role)) }
func (u *user) field(role isa.Role) int64       { return u.Field(u.swapped(role)) }

// fold builds the DPP instruction that can replace the one at use.
func (c *combiner) fold(use ssa.Use) (prog.Instr, bool) {
	in := c.values.Instr(use.Site)
	op := in.Op
	if op.Kind != isa.ALU || op.Form == isa.SDWA || op.Takes(isa.DPPControl) || op.Has(isa.WritesExec|isa.WholeWave) || !isPlain(in) {
		return prog.Instr{}, false
	}
	if op.Implied == isa.ImpliedDst {
		return prog.Instr{}, false // the old operand would take the place of what it accumulates into
	}
	u := user{Instr: in, site: use.Site, row: op.Row}
	if int(use.Operand) == op.Index(isa.Src1) {
		u.row, u.commuted = c.twin(op.Row), true
	}
	if u.row == nil || int(use.Operand) != op.Index(u.swapped(isa.Src0)) || !c.readsWholeMove(&u) {
		return prog.Instr{}, false
	}
	skipsNoLane := c.fillsWithZero(&c.move)
	if !skipsNoLane && !c.givesSrc1(&u) {
		return prog.Instr{}, false
	}
	for form := range isa.NumForms {
		if dpp := u.row.In(form); dpp != nil && c.canEncode(&u, dpp) {
			return c.build(&u, dpp, skipsNoLane), true
		}
	}
	return prog.Instr{}, false
}

func (c *combiner) readsWholeMove(u *user) bool {
	moved := *u.arg(isa.Src0)
	return c.values.IsWords(moved) && c.f.Words(moved) == c.move.Op.Sig.Dst.Words(c.f.Target)
}

// canEncode reports whether dpp has room for all that u says.
func (c *combiner) canEncode(u *user, dpp *isa.Opcode) bool {
	t := c.f.Target
	if !dpp.Takes(isa.DPPControl) || !t.Is(dpp.On) || !c.shufflesSrc0(dpp) || !dpp.AllowsControl(t, isa.DPPCtrl(c.move.Field(isa.DPPControl))) {
		return false
	}
	// From gfx11, the short encodings reach only the first 128 VGPRs with a 16-bit operand.
	if t.Is(isa.GFX11Up) && dpp.Form == isa.DPP && (dpp.Sig.Dst.Bits == 16 || dpp.Sig.Src[0].Bits == 16) {
		return false
	}
	if c.move.Field(isa.FetchInactive) != 0 && !dpp.Takes(isa.FetchInactive) {
		return false
	}
	for i := range u.Op.Slots {
		slot, o := &u.Op.Slots[i], u.Ops[i]
		if place := dpp.Index(u.swapped(slot.Role)); place >= 0 {
			if !c.fits(dpp, place, o) {
				return false
			}
		} else if !c.canLeaveOut(u, slot, o) {
			return false
		}
	}
	return true
}

// fits reports whether o can be operand i of dpp.
func (c *combiner) fits(dpp *isa.Opcode, i int, o prog.Operand) bool {
	slot, accepts := &dpp.Slots[i], dpp.AcceptsOn(c.f.Target, i)
	switch slot.Role {
	case isa.Dst:
		return o.IsVirtual() // it is tied to the fallback
	case isa.Mods0, isa.Mods1, isa.Mods2:
		// DPP cannot move halves about: low stays low, and high stays high.
		if dpp.Family == isa.VOP3P {
			return o.Imm&^(isa.ModNeg|isa.ModAbs) == isa.ModOpSelHi
		}
		return o.Imm&^(isa.ModNeg|isa.ModAbs) == 0
	case isa.OpSel:
		return o.Imm == 0
	case isa.Src1, isa.Src2:
		return c.f.IsVector(o) ||
			o.IsReg() && accepts&isa.AcceptSGPR != 0 ||
			o.IsImm() && accepts&isa.AcceptInline != 0 && c.f.Target.IsInline(o.Imm, slot.Type)
	}
	return true
}

// canLeaveOut reports whether u can do without an operand. The short encoding
// has VCC in place of both mask operands.
func (c *combiner) canLeaveOut(u *user, slot *isa.Slot, o prog.Operand) bool {
	switch {
	case slot.Type.IsMask && o.Reg == c.f.Target.VCC():
		return true
	case slot.Role == isa.MaskDst:
		return o.IsVirtual() && !c.values.IsUsed(o.Reg) && c.mayClobberVCC(&c.vcc, u.site)
	}
	return slot.Accepts == isa.AcceptField && c.isNeutral(slot, o.Imm)
}

func (c *combiner) build(u *user, dpp *isa.Opcode, skipsNoLane bool) prog.Instr {
	var explicit [maxSlots]prog.Operand
	for i := range dpp.Slots {
		switch role := dpp.Slots[i].Role; {
		case role == isa.Src0:
			explicit[i] = *c.move.Arg(role)
		case i == dpp.Index(isa.Old) && u.Op.Takes(isa.Old):
			explicit[i] = *u.Arg(role) // the half that a mixed-precision instruction keeps
		case role == isa.Old && skipsNoLane:
			explicit[i] = prog.Use(c.f.NewVReg(c.f.VRegs[u.Ops[0].Reg.Index])).With(prog.Undef)
		case role == isa.Old:
			explicit[i] = c.fallback(&c.move, *u.arg(isa.Src1)).Without(prog.Killed)
		case role == isa.BoundCtrl && skipsNoLane:
			explicit[i] = prog.Imm(1)
		case u.arg(role) != nil:
			explicit[i] = *u.arg(role)
		case dpp.Slots[i].Type.IsMask:
			explicit[i] = prog.Use(c.f.Target.VCC()) // the long encoding names what the short one implies
		case c.move.Op.Takes(role):
			explicit[i] = *c.move.Arg(role)
		default:
			explicit[i] = prog.Imm(dpp.Slots[i].Default)
		}
	}
	combined := prog.NewInstr(c.f.Target, dpp, explicit[:len(dpp.Slots)]...)
	combined.Flags, combined.Pos = u.Flags, u.Pos
	for i := range combined.Ops {
		if o := &combined.Ops[i]; o.Reg.IsSpecial() {
			o.Flags |= c.livenessFlags(u, *o)
		}
	}
	return combined
}

// livenessFlags are those that a special register has in u. If u lacks it, it
// is VCC, which takes an unused carry.
func (c *combiner) livenessFlags(u *user, o prog.Operand) prog.RegFlags {
	for _, was := range u.Ops {
		if was.IsDef() == o.IsDef() && was.Reg.Overlaps(o.Reg) {
			return was.Flags & (prog.Dead | prog.Killed | prog.Undef)
		}
	}
	if o.IsDef() && !c.vcc.isLiveAfter(u.site) {
		return prog.Dead
	}
	return 0
}
