package isa

import "slices"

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
	case r.Family >= VOP3:
		return 0
	case form == E32:
		return on
	case isWide:
		return 0
	case form == SDWA:
		return on & (GFX8To9 | GFX10)
	case r.Family == VOPC:
		return 0
	}
	return on & GFX8Up
}

func (r *Row) opcode(form Form, on Arch, slots []Slot) *Opcode {
	op := &Opcode{Row: r, Name: r.Name + form.Suffix(), Form: form, On: on, Slots: slots}
	for i, slot := range slots {
		op.position[slot.Role] = int8(i + 1)
		if slot.Role == Dst || slot.Role == MaskDst {
			op.NumDefs++
		}
	}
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
	add(&op.Defs, VCC, isVALU && op.Flag != nil && !op.Takes(MaskDst))
	add(&op.Defs, Exec, op.Has(WritesExec))
	add(&op.Defs, SCC, isSALU && op.Flag != nil)
	op.Defs = slices.Concat(op.Defs, op.Row.Defs)

	add(&op.Uses, ModeReg, isALU && op.Sig.any(Type.IsFloat) && !op.Has(RawFloats))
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

func (r *Row) vectorSlots(form Form) []Slot {
	slots := make([]Slot, 0, 12)
	add := func(wanted bool, more ...Slot) {
		if wanted {
			slots = append(slots, more...)
		}
	}
	hasDst := r.Sig.Dst.Exists()
	add(hasDst, vgpr(Dst, r.Sig.Dst))
	add(r.Flag != nil && (form == E64 || form == SDWA && !hasDst), sgpr(MaskDst, Mask))
	add(form == DPP && !r.Has(Accumulates), vgpr(Old, r.Sig.Dst).tied())
	for i := range r.Sig.NumSources() {
		add(r.takesModifiers(form, i), field(Mods(i)))
		add(true, r.vectorSource(form, i))
	}
	add(form == E64 && r.Cond == CondMask, sgpr(MaskSrc, Mask))

	isFloat := !r.Has(RawFloats) && (r.Sig.Dst.IsFloat() || r.Sig.Src[0].IsFloat())
	floatResult := !r.Has(RawFloats) && r.Sig.Dst.IsFloat()
	add(form == SDWA || form == E64 && (isFloat || r.Saturated != nil), field(Clamp))
	add(form == SDWA && floatResult || form == E64 && (floatResult || r.Has(HasOMod)), field(OMod))

	add(form == DPP, fieldOf(DPPControl, int64(QuadIdentity)), fieldOf(RowMask, 15), fieldOf(BankMask, 15), field(BoundCtrl))
	add(form == SDWA && hasDst, fieldOf(DstSel, SelDword), field(DstUnused))
	add(form == SDWA, fieldOf(Src0Sel, SelDword))
	add(form == SDWA && r.Sig.NumSources() > 1, fieldOf(Src1Sel, SelDword))
	return slots
}

func (r *Row) takesModifiers(form Form, source int) bool {
	switch {
	case form == E32 || form != E64 && r.isAccumulator(source):
		return false
	case form == SDWA:
		return true
	}
	return r.Sig.Src[source].IsFloat() || r.Sig.Src[0].IsFloat() && r.Family != VOPC
}

func (r *Row) vectorSource(form Form, i int) Slot {
	slot := vgpr(Src(i), r.Sig.Src[i])
	switch {
	case r.isAccumulator(i):
		return slot.tied()
	case form == E32 && i == 0:
		return slot.or(scalarSource)
	case form == E64 || form == SDWA:
		return slot.or(AcceptSGPR | AcceptInline)
	}
	return slot
}
