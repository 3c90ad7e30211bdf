package isa

import (
	"slices"
	"strings"
)

// deriveOpcodes makes an Opcode for each form that r has.
func (r *Row) deriveOpcodes() []*Opcode {
	switch {
	case r.Slots != nil || r.Kind != ALU:
		return []*Opcode{r.opcode(Plain, r.On, r.Slots)}
	case r.Family.IsSALU():
		return []*Opcode{r.opcode(Plain, r.On, r.scalarSlots())}
	}
	var opcodes []*Opcode
	for form := E32; form < NumForms; form++ {
		if on := r.familiesWith(form); on != 0 {
			opcodes = append(opcodes, r.opcode(form, on, r.vectorSlots(form)))
		}
	}
	return opcodes
}

func (r *Row) familiesWith(form Form) Arch {
	on := r.On
	if only, ok := r.Only[form]; ok {
		on &= only
	}
	isWide := r.Sig.any(func(t Type) bool { return t.Bits > 32 })
	switch {
	case form == E64:
		return on
	case form == E64DPP && (isWide || r.IsElementwise()):
		return 0
	case form == E64DPP:
		return on & GFX11Up
	case r.Family >= VOP3:
		return 0
	case form == E32:
		return on
	case form == DPP && r.Family == VOPC && !isWide:
		return on & GFX11Up
	case form == DPP && r.Family != VOPC && isWide:
		return on & CDNA2Up
	case isWide && !r.Has(NoDstSel):
		return 0
	case form == DPP:
		return on & GFX8Up
	case r.Has(Accumulates):
		return on & GFX8
	}
	return on & (GFX8To9 | GFX10)
}

// suffix is form.Suffix but for LLVM's irregular names.
func (r *Row) suffix(form Form) string {
	switch {
	case r.Family == VOP3P:
		return strings.TrimPrefix(form.Suffix(), E64.Suffix())
	case r.Family == VOPC && form == DPP:
		return "_e32_dpp"
	}
	return form.Suffix()
}

func (r *Row) opcode(form Form, on Arch, slots []Slot) *Opcode {
	op := &Opcode{Row: r, Name: r.Name + r.suffix(form), Form: form, On: on, Slots: slots}
	for i, slot := range slots {
		op.position[slot.Role] = int8(i + 1)
		if slot.Role == Dst || slot.Role == MaskDst || slot.Role == SecondDst {
			op.NumDefs++
		}
	}
	op.ModifiesSources = op.Takes(Mods0) || op.Takes(Mods2) || r.Sig.Src[0].IsFloat()
	op.deriveImplicitOperands()
	return op
}

func (op *Opcode) deriveImplicitOperands() {
	add := func(regs *[]Reg, r Reg, wanted bool) {
		if wanted {
			*regs = append(*regs, r)
		}
	}
	isALU := op.Kind == ALU
	isVALU, isSALU := isALU && op.Family.IsVALU(), isALU && op.Family.IsSALU()
	// LLVM lists VCC for a class test in SDWA form although it has a destination.
	isClassSDWA := op.Form == SDWA && op.Family == VOPC && op.Has(RawFloats)
	add(&op.Defs, VCC, isVALU && op.Flag != nil && !op.Has(OnlyExec) && (!op.Takes(MaskDst) || isClassSDWA))
	add(&op.Defs, Exec, op.Has(WritesExec))
	add(&op.Defs, SCC, isSALU && op.Flag != nil)
	op.Defs = slices.Concat(op.Defs, op.Row.Defs)

	add(&op.Uses, ModeReg, isALU && op.Sig.any(Type.IsFloat) && !op.Has(RawFloats|NoModeOperand))
	add(&op.Uses, VCC, op.Cond == CondMask && !op.Takes(MaskSrc))
	add(&op.Uses, SCC, op.Cond == CondSCC)
	add(&op.Uses, Exec, isVALU || op.Implied == ImpliedExec)
	op.Uses = slices.Concat(op.Uses, op.Row.Uses)
}

func (r *Row) scalarSlots() []Slot {
	slots := []Slot{}
	if r.Sig.Dst.Exists() {
		slots = append(slots, sgpr(Dst, r.Sig.Dst))
	}
	for i := range r.Sig.NumSources() {
		slot := sgpr(Src(i), r.Sig.Src[i])
		if slot.Tied = r.isAccumulator(i); !slot.Tied {
			slot.Accepts = scalarSource
		}
		slots = append(slots, slot)
	}
	return slots
}

func (r *Row) isAccumulator(source int) bool {
	return r.Has(Accumulates) && source == r.Sig.NumSources()-1
}

// A layout collects the slots of one form.
type layout []Slot

func (l *layout) add(wanted bool, more ...Slot) {
	if wanted {
		*l = append(*l, more...)
	}
}

var dppFields = []Slot{fieldOf(DPPControl, int64(QuadIdentity)), fieldOf(RowMask, 15), fieldOf(BankMask, 15), field(BoundCtrl)}

func (r *Row) vectorSlots(form Form) []Slot {
	l := make(layout, 0, 12)
	hasDst, isLong := r.Sig.Dst.Exists(), form == E64 || form == E64DPP
	l.add(hasDst, vgpr(Dst, r.Sig.Dst))
	l.add(r.Flag != nil && !r.Has(OnlyExec) && (isLong || form == SDWA && !hasDst), sgpr(MaskDst, Mask))

	old := vgpr(Old, r.Sig.Dst)
	old.Tied = !r.Has(Accumulates|MixesPrecision) || r.Has(True16) && !r.Has(Accumulates)
	l.add(hasDst && (form == E64DPP || form == DPP && old.Tied), old)
	for i := range r.Sig.NumSources() {
		l.add(r.takesModifiers(form, i), r.modifiers(i))
		l.add(true, r.vectorSource(form, i))
	}
	// The third bit of op_sel helps to choose a byte even if there is no third source.
	l.add(r.Sig.Dst == I8 && r.Has(HasOpSel) && r.Sig.NumSources() == 2, field(Mods2))
	l.add(isLong && r.Cond == CondMask && !r.Has(ImplicitVCC), sgpr(MaskSrc, Mask))
	switch {
	case isLong:
		r.addLongFields(&l)
	case form == SDWA:
		r.addSDWAFields(&l)
	}
	l.add(form == DPP || form == E64DPP, dppFields...)
	return l
}

func (r *Row) hasFloatResult() bool { return !r.Has(RawFloats) && r.Sig.Dst.IsFloat() }

func (r *Row) addLongFields(l *layout) {
	isFloat := !r.Has(RawFloats|NoClamp) && (r.Sig.Dst.IsFloat() || r.Sig.Src[0].IsFloat())
	isPacked := r.Family == VOP3P
	hasByteSel := (r.Sig.Dst == I8 || r.Implied == ImpliedByteIndex) && !r.Has(HasOpSel)
	kept := vgpr(Old, I32).tied()
	if r.Has(True16) {
		kept.Type = r.Sig.Dst
	}
	l.add(r.Has(KeepsOld), kept)
	l.add(r.ValueFor != nil && !isPacked || hasByteSel, field(Imm))
	l.add(isFloat || isPacked || r.Saturated != nil, field(Clamp))
	l.add(r.hasFloatResult() && !isPacked && !r.Has(NoOMod) || r.Has(HasOMod), field(OMod))
	l.add(r.Has(MixesPrecision) && r.Sig.Dst == F16 && !r.Has(True16), kept)
	l.add(isPacked || r.Has(HasOpSel), field(OpSel))
	l.add(isPacked, field(OpSelHi))
	l.add(isPacked && r.Sig.Src[0].Packed, field(NegLo), field(NegHi))
}

func (r *Row) addSDWAFields(l *layout) {
	l.add(!r.Has(OnlyExec), field(Clamp))
	l.add(r.hasFloatResult(), field(OMod))
	l.add(r.Sig.Dst.Exists() && !r.Has(NoDstSel), fieldOf(DstSel, SelDword), field(DstUnused))
	l.add(true, fieldOf(Src0Sel, SelDword))
	l.add(r.Sig.NumSources() > 1, fieldOf(Src1Sel, SelDword))
}

func (r *Row) takesModifiers(form Form, source int) bool {
	isLong := form == E64 || form == E64DPP
	switch {
	case form == E32 || !isLong && r.isAccumulator(source):
		return false
	case form == SDWA || r.Family == VOP3P || r.Has(HasModifiers|HasOpSel):
		return true
	}
	return r.Sig.Src[source].IsFloat() || r.Sig.Src[0].IsFloat() && r.Family != VOPC
}

// modifiers is the slot before a source. A packed source is unmodified when
// its high half feeds the high half.
func (r *Row) modifiers(source int) Slot {
	if r.Family == VOP3P && !r.Has(MixesPrecision) {
		return fieldOf(Mods(source), ModOpSelHi)
	}
	return field(Mods(source))
}

func (r *Row) vectorSource(form Form, i int) Slot {
	slot := vgpr(Src(i), r.Sig.Src[i])
	switch {
	case r.isAccumulator(i):
		return slot.tied()
	case form == E32 && i == 0:
		return slot.or(scalarSource)
	case form == E64DPP && i == 1 && r.Has(MixesPrecision):
		return slot
	case form == E64 || form == SDWA || form == E64DPP && i > 0:
		return slot.or(AcceptSGPR | AcceptInline)
	}
	return slot
}
