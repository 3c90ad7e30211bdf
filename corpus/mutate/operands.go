package mutate

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/internal/palette"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var (
	opSMov64   = isa.Op("S_MOV_B64")
	opVMov64   = isa.Op("V_MOV_B64_PSEUDO")
	opSDWAMove = isa.Op("V_MOV_B32_sdwa")
	opDPPMove  = isa.Op("V_MOV_B32_dpp")
)

// inPlace applies a change of one instruction at a site.
func (e *editor) inPlace(at site, change func(*prog.Instr) bool) bool {
	in, ok := e.editable(at)
	return ok && change(in)
}

func (e *editor) setField(at site) bool      { return e.inPlace(at, e.changeField) }
func (e *editor) swapOperands(at site) bool  { return e.inPlace(at, e.swap) }
func (e *editor) otherConstant(at site) bool { return e.inPlace(at, e.changeConstant) }

// changeField takes the long form of an instruction that has no fields.
func (e *editor) changeField(in *prog.Instr) bool {
	changed := *in
	if in.Op.Form == isa.E32 {
		var ok bool
		if changed, ok = e.inForm(in, isa.E64); !ok {
			return false
		}
	}
	i := e.pickOperand(&changed, func(_ int, slot isa.Slot) bool { return len(e.fieldValues(changed.Op, slot)) > 0 })
	if i < 0 {
		return false
	}
	value := draw.OneOf(e.s, e.fieldValues(changed.Op, changed.Op.Slots[i])...)
	if value == changed.Ops[i].Imm {
		return false
	}
	changed.Ops[i].Imm, *in = value, changed
	return true
}

// fieldValues are values that a field may take, whatever the other operands are.
func (e *editor) fieldValues(op *isa.Opcode, slot isa.Slot) []int64 {
	t, isFloat := e.Target, op.Sig.Dst.IsFloat() && !op.Has(isa.RawFloats)
	switch slot.Role {
	case isa.Mods0, isa.Mods1, isa.Mods2:
		if palette.MayModify(op, slot.Role) {
			return modifierValues(op, op.Sig.Src[slot.Role-isa.Mods0], slot.Default)
		}
	case isa.Clamp:
		if isFloat || op.Saturated != nil && t.Is(isa.GFX9Up) {
			return []int64{1, 1, 0}
		}
	case isa.OMod:
		if isFloat && (op.Form != isa.SDWA || t.Is(isa.GFX9Up)) {
			return []int64{0, 1, 2, 3}
		}
	case isa.DPPControl:
		if !op.IsDPP8() {
			return []int64{e.anyControl()}
		}
	case isa.RowMask, isa.BankMask:
		return []int64{15, int64(draw.Between(e.s, 1, 14))}
	case isa.BoundCtrl:
		return []int64{0, 1}
	case isa.Src0Sel, isa.Src1Sel, isa.DstSel:
		if slot.Role != isa.DstSel || !op.Has(isa.Accumulates) {
			return []int64{isa.SelByte0, isa.SelByte1, isa.SelByte2, isa.SelByte3, isa.SelWord0, isa.SelWord1}
		}
	}
	return nil
}

func modifierValues(op *isa.Opcode, source isa.Type, neutral int64) []int64 {
	switch {
	case op.Has(isa.MixesPrecision | isa.HasOpSel | isa.True16):
	case source.Packed && source.IsFloat() && op.IsElementwise():
		return []int64{neutral, neutral | isa.ModNeg, neutral | isa.ModAbs, neutral | isa.ModOpSel, 0}
	case source.Packed && op.IsElementwise():
		return []int64{neutral, neutral | isa.ModOpSel, 0}
	case source.IsFloat() && !source.Packed && op.Family != isa.VOP3P:
		return []int64{isa.ModNeg, isa.ModAbs, isa.ModNeg | isa.ModAbs, 0}
	case op.Form == isa.SDWA:
		return []int64{isa.ModSext, 0}
	}
	return nil
}

func (e *editor) anyControl() int64 {
	return int64(draw.OneOf(e.s, draw.OneOf(e.s, vocabularyOf(e.Target).controls...)...))
}

func (e *editor) swap(in *prog.Instr) bool {
	const thirdPercent = 30
	op, first, second := in.Op, 0, 1
	if op.Takes(isa.Src2) && e.chance(thirdPercent) {
		first, second = e.s.IntN(2), 2
	}
	i, j := op.Index(isa.Src(first)), op.Index(isa.Src(second))
	if i < 0 || j < 0 || op.Slots[i].Type != op.Slots[j].Type || op.Slots[i].Tied || op.Slots[j].Tied || in.Ops[i] == in.Ops[j] {
		return false
	}
	in.Ops[i], in.Ops[j] = in.Ops[j], in.Ops[i]
	if a, b := in.Arg(isa.Mods(first)), in.Arg(isa.Mods(second)); a != nil && b != nil && !op.Has(isa.HasOpSel) && e.chance(evenPercent) {
		*a, *b = *b, *a
	}
	return true
}

// changeConstant changes a constant source, or less often makes one.
func (e *editor) changeConstant(in *prog.Instr) bool {
	const ofRegisterPercent, neighbourPercent = 20, 30
	ofRegister := e.chance(ofRegisterPercent)
	i := e.pickOperand(in, func(i int, slot isa.Slot) bool {
		return slot.Accepts&isa.AcceptInline != 0 && slot.Type.Exists() && (in.Ops[i].IsImm() || ofRegister && e.isData(in.Ops[i]))
	})
	if i < 0 || !in.Op.TakesConstants() {
		return false
	}
	o, typ := &in.Ops[i], in.Op.Slots[i].Type
	switch {
	case o.IsImm() && typ == isa.I32 && e.chance(neighbourPercent):
		*o = prog.Imm(int64(int32(draw.OneOf(e.s, o.Imm+1, o.Imm-1, ^o.Imm, -o.Imm, o.Imm<<1, o.Imm<<8))))
	case in.Op.AcceptsOn(e.Target, i)&isa.AcceptLiteral != 0:
		*o = prog.Imm(palette.Constant(e.s, typ))
	default:
		*o = prog.Imm(palette.Inline(e.s, typ))
	}
	return true
}

// withSource replaces a source of an editable instruction by what derive makes
// of it, in code that goes just before.
func (e *editor) withSource(at site, wanted func(prog.Operand) bool, derive func(prog.Operand) prog.Operand) bool {
	in, ok := e.editable(at)
	if !ok {
		return false
	}
	source := e.pickSource(in, wanted)
	if source == nil {
		return false
	}
	*source = derive(plain(*source))
	e.place(at)
	return true
}

func (e *editor) otherSource(at site) bool {
	return e.withSource(at, e.isData, func(old prog.Operand) prog.Operand {
		other, ok := e.earlier(at, func(o prog.Operand) bool { return !o.SameReg(old) && e.mayReplace(old, o) })
		if e.failed = !ok; !ok {
			return old
		}
		return other
	})
}

// mayReplace goes by class, since LLVM asks more of some operands than their size.
func (e *editor) mayReplace(old, other prog.Operand) bool {
	if e.File(old.Reg) != e.File(other.Reg) || e.Words(old) != e.Words(other) {
		return false
	}
	return e.isAllocated || e.isVectorWord(old) && e.VRegs[other.Reg.Index] == isa.VGPR32 || e.VRegs[old.Reg.Index] == e.VRegs[other.Reg.Index]
}

func (e *editor) constantInTuple(at site) bool {
	const ofRegisterPercent = 25
	in, ok := e.editable(at)
	ofRegister := e.chance(ofRegisterPercent)
	i := e.pickOperand(in, func(i int, slot isa.Slot) bool {
		isConstant := in.Ops[i].IsImm() && slot.Accepts&isa.AcceptSGPR != 0
		return i >= in.Op.NumDefs && slot.Type.Bits == 32 && !slot.Tied && (isConstant || ofRegister && e.isData(in.Ops[i]))
	})
	if !ok || i < 0 {
		return false
	}
	value, half := int32(palette.Constant(e.s, isa.I32)), e.s.IntN(2)
	if in.Ops[i].IsImm() {
		value = int32(in.Ops[i].Imm)
	}
	var halves [2]int32
	halves[half], halves[1-half] = value, int32(palette.Constant(e.s, isa.I32))
	file, accepts := isa.SGPR, in.Op.Slots[i].Accepts
	if accepts&isa.AcceptSGPR == 0 || accepts&isa.AcceptVGPR != 0 && e.chance(evenPercent) {
		file = isa.VGPR
	}
	in.Ops[i] = e.constantPair(file, halves).Part(isa.Sub(half, 1))
	e.place(at)
	return true
}

func (e *editor) constantPair(file isa.File, halves [2]int32) prog.Operand {
	const inOnePercent = 70
	low, high := int64(halves[0]), int64(halves[1])
	switch inOne := e.chance(inOnePercent); {
	case inOne && file == isa.SGPR && low >= -16:
		// The high word is what is left to it: versions disagree on a negative literal.
		return e.define(file, 2, opSMov64, prog.Imm(low))
	case inOne && file == isa.VGPR && !e.isAllocated:
		return e.define(file, 2, opVMov64, prog.Imm(high<<32|int64(uint32(low))))
	case file == isa.SGPR:
		return e.tuple(file, e.define(file, 1, opSMov, prog.Imm(low)), e.define(file, 1, opSMov, prog.Imm(high)))
	}
	return e.tuple(file, e.define(file, 1, opVMov, prog.Imm(low)), e.define(file, 1, opVMov, prog.Imm(high)))
}

// tuple joins registers into a new one.
func (e *editor) tuple(file isa.File, parts ...prog.Operand) prog.Operand {
	var operands []prog.Operand
	words := 0
	for _, part := range parts {
		operands = append(operands, part, prog.SubIndex(isa.Sub(words, e.Words(part))))
		words += e.Words(part)
	}
	e.failed = e.failed || e.isAllocated && !e.hasCopies
	return e.define(file, words, opRegSequence, operands...)
}

// overlapTuples makes a source the end of a tuple, which is then moved by less
// than its length.
func (e *editor) overlapTuples(at site) bool {
	const shift = 2 // keeps every alignment of vector registers
	wanted := func(o prog.Operand) bool { return e.File(o.Reg) == isa.VGPR && e.Words(o) <= shift }
	return e.withSource(at, wanted, func(source prog.Operand) prog.Operand {
		filler := e.define(isa.VGPR, 1, opVMov, prog.Imm(palette.Inline(e.s, isa.I32)))
		words := shift + e.Words(source)
		last := isa.Sub(shift, e.Words(source))
		whole := e.tuple(isa.VGPR, filler, source.Part(e.anyWordOf(source)), source)
		if !e.isAllocated {
			return e.tuple(isa.VGPR, whole.Part(isa.Sub(0, 1)), filler, whole.Part(last)).Part(last)
		}
		room := e.fresh(isa.VGPR, words+shift)
		from, to := room.Part(isa.Sub(0, words)), room.Part(isa.Sub(shift, words))
		if e.chance(evenPercent) {
			from, to = to, from
		}
		e.copyInto(from, whole)
		e.copyInto(to, from)
		return to.Part(last)
	})
}

func (e *editor) feedSelected(at site) bool {
	op := draw.OneOf(e.s, opSDWAMove, opDPPMove)
	return e.Target.Is(op.On) && e.withSource(at, e.isVectorWord, func(source prog.Operand) prog.Operand {
		result := e.fresh(isa.VGPR, 1)
		plainMove := e.Instr(opVMov, result, source)
		move, ok := e.inForm(&plainMove, op.Form)
		if e.failed = e.failed || !ok; ok {
			e.add(move)
		}
		return result
	})
}
