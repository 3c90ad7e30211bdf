package isa

// IsMove reports whether r only copies its source.
func (r *Row) IsMove() bool {
	return r.Kind == ALU && (r.Value == s0 || r.Value == d0) && r.Flag == nil && r.Sig.Dst == r.Sig.Src[0] && len(r.Uses) == 0
}

// Commuted is the role that an operand takes when src0 and src1 change places.
func (r Role) Commuted() Role {
	switch r {
	case Src0, Mods0, Src0Sel:
		return r + 1
	case Src1, Mods1, Src1Sel:
		return r - 1
	}
	return r
}

// AllowsControl reports whether the DPP opcode op can have a control on a
// target. The 64-bit ALU has only row_newbcast.
func (op *Opcode) AllowsControl(t Target, c DPPCtrl) bool {
	if op.IsDPP8() {
		return true
	}
	isWide := op.Form != Plain && op.Sig.any(func(t Type) bool { return t.Bits > 32 })
	return t.Is(c.On()) && (!isWide || c&^15 == RowShare)
}

// RepeatsSource reports whether src0 must be the same as src1 or src2, as in
// V_DIV_SCALE: the one float operation with a flag.
func (r *Row) RepeatsSource() bool { return r.Flag != nil && r.Sig.Dst.IsFloat() }

// TakesConstants reports whether every version of LLVM lets op have the
// constants that its slots accept.
func (op *Opcode) TakesConstants() bool { return op.Form != SDWA && !op.Has(MixesPrecision) }

// NamesRounding reports whether an operand of r, and not MODE, says how it rounds.
func (r *Row) NamesRounding() bool { return r.Value == directedHalf || r.Value == directedSingle }
