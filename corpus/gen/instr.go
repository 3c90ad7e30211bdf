package gen

import (
	"slices"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/internal/palette"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

const (
	maxOperands = 20 // explicit ones, of any ALU opcode

	constantSourcePercent = 18
	scalarSourcePercent   = 18
	modifierPercent       = 28
	clampPercent          = 12
	omodPercent           = 12
	partialMaskPercent    = 25 // for each of row_mask and bank_mask
	boundCtrlPercent      = 35
	fetchInactivePercent  = 10
	narrowSelectPercent   = 50
)

// A pin fixes one operand of an instruction that is otherwise random.
type pin struct {
	role    isa.Role
	operand prog.Operand
}

// A budget is what an instruction's remaining sources may use.
type budget struct {
	scalars, literals int
	onlyRegisters     bool
}

// instruction emits a legal instance of an ALU opcode and offers its results.
// The pointer is good until the next instruction is emitted.
func (b *builder) instruction(op *isa.Opcode, pins ...pin) *prog.Instr {
	var explicit [maxOperands]prog.Operand
	operands := explicit[:len(op.Slots)]
	pinned := 0
	for _, p := range pins {
		if i := op.Index(p.role); i >= 0 {
			operands[i], pinned = p.operand, pinned|1<<i
		}
	}
	left := b.budgetOf(op)
	for _, p := range pins {
		b.spend(&left, op, p)
	}
	for i := op.NumDefs; i < len(operands); i++ {
		switch slot := &op.Slots[i]; {
		case pinned>>i&1 != 0:
		case slot.Accepts == isa.AcceptField:
			operands[i].Imm = b.field(op, slot)
		default:
			operands[i] = b.source(op, i, &left)
		}
	}
	b.setFlagsFor(op)
	for i, slot := range op.Slots[:op.NumDefs] {
		if pinned>>i&1 == 0 {
			operands[i] = b.destination(op, slot)
		}
	}
	if b.allocated {
		tie(op, operands)
	}
	return b.Emit(op, operands...)
}

func (b *builder) destination(op *isa.Opcode, slot isa.Slot) prog.Operand {
	if slot.Role == isa.MaskDst && op.Form == isa.SDWA && b.Target.Is(isa.GFX8) {
		return prog.Use(isa.VCC) // the encoding has no room for another
	}
	k := kindOf(slot.Type, slot.Accepts&isa.AcceptVGPR != 0)
	result := b.newResult(b.menu.classes[k])
	b.offer(k, result)
	return result
}

// budgetOf sets aside what the operands that can only be scalar will take.
func (b *builder) budgetOf(op *isa.Opcode) budget {
	left := budget{scalars: b.Target.ConstantBusLimit(op), literals: 1, onlyRegisters: !op.TakesConstants()}
	if !op.Family.IsVALU() {
		left.scalars = len(op.Slots)
	}
	if op.Cond == isa.CondMask {
		left.scalars--
	}
	for i := range op.Slots {
		if op.Slots[i].Accepts&^isa.AcceptInline == isa.AcceptLiteral {
			left = budget{scalars: left.scalars - 1, onlyRegisters: true}
		}
	}
	return left
}

// spend takes what a pinned source needs out of the budget.
func (b *builder) spend(left *budget, op *isa.Opcode, p pin) {
	switch {
	case p.role < isa.Src0 || p.role > isa.Src2 || b.IsVector(p.operand):
	case p.operand.IsReg():
		left.scalars--
	case !b.Target.IsInline(p.operand.Imm, op.Sig.Src[p.role-isa.Src0]):
		left.scalars, left.literals = left.scalars-1, 0
	}
}

func (b *builder) source(op *isa.Opcode, i int, left *budget) prog.Operand {
	typ, accepts := op.Slots[i].Type, op.AcceptsOn(b.Target, i)
	switch {
	case accepts&(isa.AcceptVGPR|isa.AcceptSGPR) == 0:
		return prog.Imm(b.constant(typ))
	case accepts&isa.AcceptInline != 0 && !left.onlyRegisters && b.chance(constantSourcePercent):
		if accepts&isa.AcceptLiteral == 0 || left.literals == 0 || left.scalars <= 0 {
			return prog.Imm(b.inline(typ))
		}
		value := b.constant(typ)
		if !b.Target.IsInline(value, typ) {
			left.scalars, left.literals = left.scalars-1, 0
		}
		return prog.Imm(value)
	case accepts&isa.AcceptVGPR == 0:
		return b.pick(kindOf(typ, false))
	case accepts&isa.AcceptSGPR != 0 && left.scalars > 0 && b.chance(scalarSourcePercent):
		left.scalars--
		return b.pick(kindOf(typ, false))
	}
	return b.pick(kindOf(typ, true))
}

// field draws the value of a field of the encoding.
func (b *builder) field(op *isa.Opcode, slot *isa.Slot) int64 {
	sometimes := func(percent, low, high int) int64 {
		if b.chance(percent) {
			return int64(draw.Between(b.s, low, high))
		}
		return slot.Default
	}
	switch slot.Role {
	case isa.Mods0, isa.Mods1, isa.Mods2:
		if modifiers := b.modifiers(op, op.Sig.Src[slot.Role-isa.Mods0]); palette.MayModify(op, slot.Role) {
			return slot.Default | modifiers
		}
	case isa.Clamp:
		if op.Sig.Dst.IsFloat() && !op.Has(isa.RawFloats) || op.Saturated != nil && b.Target.Is(isa.GFX9Up) {
			return sometimes(clampPercent, 1, 1)
		}
	case isa.OMod:
		if op.Sig.Dst.IsFloat() && (op.Form != isa.SDWA || b.Target.Is(isa.GFX9Up)) {
			return sometimes(omodPercent, 1, 3)
		}
	case isa.DPPControl:
		return int64(b.control(op))
	case isa.RowMask, isa.BankMask:
		return sometimes(partialMaskPercent, 1, 14)
	case isa.BoundCtrl:
		return sometimes(boundCtrlPercent, 1, 1)
	case isa.FetchInactive:
		return sometimes(fetchInactivePercent, 1, 1)
	case isa.DstSel, isa.Src0Sel, isa.Src1Sel:
		if slot.Role != isa.DstSel || !op.Has(isa.Accumulates) {
			return sometimes(narrowSelectPercent, isa.SelByte0, isa.SelWord1)
		}
	case isa.DstUnused:
		return int64(draw.Between(b.s, isa.UnusedPad, isa.UnusedSext))
	case isa.Src0, isa.Src1, isa.Src2:
		return b.constant(isa.I16) & 0x7fff
	}
	return slot.Default
}

func (b *builder) modifiers(op *isa.Opcode, typ isa.Type) int64 {
	switch {
	case !b.chance(modifierPercent):
	case op.Family == isa.VOP3P && !op.Has(isa.MixesPrecision): // its bit for abs means neg_hi
	case typ.IsFloat() && !typ.Packed:
		return draw.OneOf[int64](b.s, isa.ModNeg, isa.ModAbs, isa.ModNeg|isa.ModAbs)
	case op.Form == isa.SDWA:
		return isa.ModSext
	}
	return 0
}

// control draws a DPP control that op may have.
func (b *builder) control(op *isa.Opcode) isa.DPPCtrl {
	if op.Form == isa.DPP && (op.Sig.Dst.Bits > 32 || op.Sig.Src[0].Bits > 32) {
		return isa.RowShare + isa.DPPCtrl(b.s.IntN(16)) // the only kind that 64-bit ALUs have
	}
	return draw.OneOf(b.s, draw.OneOf(b.s, b.menu.controls...)...)
}

// setFlagsFor makes sure that SCC and VCC hold something, if op reads them.
func (b *builder) setFlagsFor(op *isa.Opcode) {
	if op.Cond == isa.CondSCC && !b.isSet(b.scc) {
		b.scalarCondition()
	}
	if slices.Contains(op.Uses, isa.VCC) && !b.isSet(b.vcc) {
		b.instruction(draw.OneOf(b.s, b.menu.orderToVCC...))
	}
}

// condition emits a comparison on which lanes are likely to disagree, and
// returns its mask.
func (b *builder) condition() prog.Operand {
	in := b.instruction(draw.OneOf(b.s, b.menu.orderToMask...), pin{isa.Src0, b.pick(vector)})
	return in.Ops[0].Without(prog.Def)
}

// scalarCondition emits a comparison that sets SCC.
func (b *builder) scalarCondition() {
	b.instruction(draw.OneOf(b.s, b.menu.orderToSCC...), pin{isa.Src0, b.pick(scalar)})
}
