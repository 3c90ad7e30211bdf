package micro

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var (
	fnFlush = eachFormat(func(f lane.Format, x, _ *lane.Expr) *lane.Func { return valueFunc(isa.Flush(f, x)) })

	// fnScale is omod: it multiplies by B, and gives +0 for any zero.
	fnScale = eachFormat(func(f lane.Format, x, factor *lane.Expr) *lane.Func {
		var scaled *lane.Expr
		switch f {
		case lane.Half:
			scaled = lane.F32ToF16.Of(lane.FMul32.Of(lane.F16ToF32.Of(x), lane.F16ToF32.Of(factor)))
		case lane.BFloat:
			return nil // no such result takes omod
		case lane.Single:
			scaled = lane.FMul32.Of(x, factor)
		default:
			scaled = lane.FMul64.Of(x, factor)
		}
		return valueFunc(scaled.And(lane.K(f.Exponent())).Eq(lane.K(0)).Select(lane.K(0), scaled))
	})

	// fnClamp limits a float to [0, 1]. The condition is dx10_clamp, which makes a NaN 0.
	fnClamp = eachFormat(func(f lane.Format, x, _ *lane.Expr) *lane.Func {
		isNegative := x.And(lane.K(f.Sign())).Ne(lane.K(0))
		number := isNegative.Select(lane.K(0), x.MinS(lane.K(f.PowerOfTwo(0))))
		return valueFunc(isa.IsNaN(f, x).Select(cond.Select(lane.K(0), x), number))
	})
)

// modifySources applies SDWA selection or op_sel, abs, neg and denormal flushing.
func (l *lowerer) modifySources(alu *aluInstr) {
	op := l.in.Op
	for i := range op.Sig.NumSources() {
		typ, mods, source := op.Sig.Src[i], l.in.Field(isa.Mods(i)), alu.sources[i]
		switch {
		case typ.Packed:
			alu.sources[i] = l.rearranged(alu.file, i, source)
			continue
		case op.Has(isa.MixesPrecision) && mods&isa.ModOpSelHi != 0:
			alu.sources[i] = l.widenedHalf(source, mods)
			continue
		case op.Family == isa.VOP3P:
			mods = l.unpackedModifiers(i, mods)
		case op.Form == isa.SDWA && i < 2:
			source = l.selectField(source, l.in.Field(isa.Src0Sel+isa.Role(i)), mods&isa.ModSext != 0)
			mods &^= isa.ModSext
		case mods&(isa.ModOpSel|isa.ModOpSelHi) != 0:
			source, mods = l.selectHalf(alu.file, i, source, mods)
		}
		alu.sources[i] = l.modified(alu.file, typ, source, mods)
	}
}

// modified applies abs, neg and flushing to one number. It refuses any other modifier.
func (l *lowerer) modified(file File, typ isa.Type, x Reg, mods int64) Reg {
	if typ.IsFloat() {
		x = l.applySigns(file, typ, x, mods)
		if in, _ := isa.DenormalBits(typ.Format); !l.in.Op.Has(isa.KeepsInputDenormals) {
			x = l.flushUnless(in, file, typ.Format, x)
		}
		mods &^= isa.ModNeg | isa.ModAbs
	}
	if mods != 0 {
		l.unsupported("source modifier %d on %s", mods, l.in.Op.Name)
	}
	return x
}

func (l *lowerer) applySigns(file File, typ isa.Type, x Reg, mods int64) Reg {
	words := typ.Words(l.target)
	var fn *lane.Func
	switch mods & (isa.ModNeg | isa.ModAbs) {
	case 0:
		return x
	case isa.ModNeg:
		fn = fnXor[words]
	case isa.ModAbs:
		fn = fnAndNot[words]
	default:
		fn = fnOr[words]
	}
	return l.compute(file, fn, x, l.constant(file, words, typ.Format.Sign()))
}

// flushUnless flushes a denormal unless MODE has the bit that keeps it.
func (l *lowerer) flushUnless(keep isa.Mode, file File, format lane.Format, x Reg) Reg {
	op := l.in.Op
	always := op.Has(isa.FlushesDenormals) && format == op.Sig.Src[0].Format // not the halves of a mix
	switch {
	case op.Has(isa.RawFloats):
		return x
	case always:
	case l.modeWrites&keep != 0:
		return l.choose(file, int(format.Width()/32), l.modeHas(keep), x, l.compute(file, fnFlush[format], x))
	case l.f.Mode&keep != 0:
		return x
	}
	return l.compute(file, fnFlush[format], x)
}

// modifyResult applies omod, denormal flushing and clamp.
func (l *lowerer) modifyResult(alu *aluInstr) {
	switch op := l.in.Op; {
	case op.Sig.Dst.Packed && !op.IsElementwise():
		l.modifyResultElements(alu)
	case op.Sig.Dst.IsFloat() && !op.Has(isa.RawFloats):
		alu.value.Reg = l.finishFloat(alu.file, op.Sig.Dst.Format, alu.value.Reg)
		l.weakenIfFlagged(alu)
	case l.in.Field(isa.Clamp) != 0 && op.Saturated == nil && !l.clampOnlyRaisesExceptions():
		l.unsupported("clamp on %s", op.Name)
	default:
		l.weakenIfFlagged(alu)
	}
}

// clampOnlyRaisesExceptions reports whether the instruction turns one float into an integer.
func (l *lowerer) clampOnlyRaisesExceptions() bool {
	sig := l.in.Op.Sig
	return sig.Src[0].IsFloat() && sig.NumSources() == 1
}

func (l *lowerer) weakenIfFlagged(alu *aluInstr) {
	if l.in.Flags&^prog.NoFPExcept != 0 || l.options.HideNaNs || l.readings&(InexactIsUndefined|MedianGivesEitherZero) != 0 {
		l.weaken(alu)
	}
}

// fitResult places a narrow result in its register.
func (l *lowerer) fitResult(alu *aluInstr) {
	switch op := l.in.Op; {
	case op.Form == isa.SDWA:
		alu.value.Reg = l.placeField(alu.value.Reg)
	case op.Sig.Dst.Bits <= 16 && alu.file == Vector && !op.Has(isa.True16):
		alu.value.Reg = l.placeHalf(alu.value.Reg)
	}
}

func (l *lowerer) finishFloat(file File, format lane.Format, x Reg) Reg {
	_, keep := isa.DenormalBits(format)
	omod := l.in.Field(isa.OMod) & 3
	// Before gfx12, hardware ignores omod in IEEE mode and where output denormals are kept.
	modeDisables := l.f.Mode&(isa.ModeIEEE|keep) != 0 && !l.target.Is(isa.GFX12)
	if omod == 0 || modeDisables || l.in.Op.Sig.Dst.Packed {
		x = l.flushUnless(keep, file, format, x)
	} else {
		if l.readings&FlushBeforeOMod != 0 {
			x = l.compute(file, fnFlush[format], x)
		}
		factor := format.PowerOfTwo([...]int{1: 1, 2: 2, 3: -1}[omod])
		x = l.compute(file, fnScale[format], x, l.constant(file, int(format.Width()/32), factor))
	}
	if l.in.Field(isa.Clamp) != 0 {
		x = l.apply(file, fnClamp[format], maskIf(l.f.Mode&isa.ModeDX10Clamp != 0 || l.target.Is(isa.GFX12)), x).Dst
	}
	return x
}

// previousValue is what the destination holds where the instruction does not
// write it: the operand tied to it, or else a physical register's own contents.
func (l *lowerer) previousValue() Reg {
	dst := l.in.Arg(isa.Dst)
	words := l.in.Op.Sig.Dst.Words(l.target)
	for i := range l.in.Ops {
		if o := &l.in.Ops[i]; o.TiedDef == 1 || i < len(l.in.Op.Slots) && l.in.Op.Slots[i].Tied {
			return l.read(Vector, o, words)
		}
	}
	if old := l.in.Arg(isa.Old); old != nil && dst.IsVirtual() {
		return l.read(Vector, old, words)
	}
	if dst.IsVirtual() {
		return VectorUndefined
	}
	return l.read(Vector, dst, words)
}
