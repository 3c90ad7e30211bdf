package micro

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A promise is an integer flag on one primitive, with the test for its breach.
type promise struct {
	prim   *lane.Prim
	flag   prog.InstrFlags
	broken bySize
}

func breach(test func(a, b *lane.Expr) *lane.Expr) bySize {
	return eachSize(func(a, b *lane.Expr) *lane.Func { return flagFunc(test(a, b)) })
}

var (
	shiftsOutOnes = breach(func(a, _ *lane.Expr) *lane.Expr { return a.LShr(b32).Shl(b32).Ne(a) })

	promises = []promise{
		{lane.Add, prog.NoUnsignedWrap, breach(func(a, b *lane.Expr) *lane.Expr { return a.Add(b).LtU(a) })},
		{lane.Add, prog.NoSignedWrap, breach(func(a, b *lane.Expr) *lane.Expr { return a.Add(b).LtS(a).Xor(b.LtS(lane.K(0))) })},
		{lane.Sub, prog.NoUnsignedWrap, breach(func(a, b *lane.Expr) *lane.Expr { return a.LtU(b) })},
		{lane.Sub, prog.NoSignedWrap, breach(func(a, b *lane.Expr) *lane.Expr { return a.Sub(b).LtS(lane.K(0)).Xor(a.LtS(b)) })},
		{lane.Mul, prog.NoUnsignedWrap, bySize{1: flagFunc(a32.ZExt(64).Mul(b32.ZExt(64)).Ne(a32.Mul(b32).ZExt(64)))}},
		{lane.Mul, prog.NoSignedWrap, bySize{1: flagFunc(a32.SExt(64).Mul(b32.SExt(64)).Ne(a32.Mul(b32).SExt(64)))}},
		{lane.Shl, prog.NoUnsignedWrap, breach(func(a, _ *lane.Expr) *lane.Expr { return a.Shl(b32).LShr(b32).Ne(a) })},
		{lane.Shl, prog.NoSignedWrap, breach(func(a, _ *lane.Expr) *lane.Expr { return a.Shl(b32).AShr(b32).Ne(a) })},
		{lane.LShr, prog.Exact, shiftsOutOnes},
		{lane.AShr, prog.Exact, shiftsOutOnes},
		{lane.Or, prog.Disjoint, breach(func(a, b *lane.Expr) *lane.Expr { return a.And(b).Ne(lane.K(0)) })},
	}

	fnHasBothZeros = byFormat{lane.Half: hasBothZeros(lane.Half), lane.Single: hasBothZeros(lane.Single)}

	fnIsNaN = eachFormat(func(f lane.Format, x, _ *lane.Expr) *lane.Func { return flagFunc(isa.IsNaN(f, x)) })
	// fnMagnitudeIs tests for B or its negation.
	fnMagnitudeIs = eachFormat(func(f lane.Format, x, b *lane.Expr) *lane.Func { return flagFunc(isa.Magnitude(f, x).Eq(b)) })
)

// weaken makes a result undefined where the instruction's flags let a pass
// give any other.
func (l *lowerer) weaken(alu *aluInstr) {
	if !l.weakest {
		return
	}
	if l.readings&InexactIsUndefined != 0 && IsInexact(l.in) {
		alu.value.Reg = undefined(alu.file)
		return
	}
	if l.readings&MedianGivesEitherZero != 0 && l.in.Op.Has(isa.OrderSignsZero) {
		l.weakenMedian(alu)
	}
	l.weakenInteger(alu)
	if dst := l.in.Op.Sig.Dst; l.options.HideNaNs && dst.IsFloat() && !l.in.Op.Has(isa.RawFloats) {
		l.undefineWhere(alu, l.test(alu.file, fnIsNaN[dst.Format], alu.value.Reg))
	}
	if l.in.Flags&(prog.NoNaNs|prog.NoInfs|prog.NoSignedZeros) != 0 && l.in.Op.Sig.Dst.IsFloat() && !l.in.Op.Has(isa.RawFloats) {
		l.weakenFloat(alu)
	}
}

// IsInexact reports whether a pass may give in's result another rounding.
func IsInexact(in *prog.Instr) bool {
	return in.Op.Has(isa.Approximate) || in.Flags&prog.Inexact != 0
}

func (l *lowerer) undefineWhere(alu *aluInstr, condition Reg) {
	alu.value.Reg = l.choose(alu.file, int(alu.value.Words), condition, undefined(alu.file), alu.value.Reg)
}

// weakenInteger handles the instructions that are one primitive on two sources.
func (l *lowerer) weakenInteger(alu *aluInstr) {
	code := alu.fn.Code()
	root := code.Steps[code.Value]
	left, right := code.Steps[root.Args[0]], code.Steps[root.Args[1]]
	if root.Prim == nil || !left.IsParam || !right.IsParam {
		return
	}
	for _, p := range promises {
		if broken := p.broken[alu.value.Words]; p.prim == root.Prim && l.in.Flags&p.flag != 0 && broken != nil {
			l.undefineWhere(alu, l.test(alu.file, broken, alu.sources[left.Value], alu.sources[right.Value]))
		}
	}
}

// withEitherZero is the result, with an undefined sign if it is zero.
func (l *lowerer) withEitherZero(alu *aluInstr) Reg {
	format, words := l.in.Op.Sig.Dst.Format, int(alu.value.Words)
	anyZero := l.compute(alu.file, fnAnd[words], undefined(alu.file), l.constant(alu.file, words, format.Sign()))
	return l.choose(alu.file, words, l.test(alu.file, fnMagnitudeIs[format], alu.value.Reg, zero(alu.file)), anyZero, alu.value.Reg)
}

// weakenMedian opens the sign of a zero where the sources have both. Only the
// "==" of the manuals' pseudocode says that the hardware takes those for equal.
func (l *lowerer) weakenMedian(alu *aluInstr) {
	fn := fnHasBothZeros[l.in.Op.Sig.Dst.Format]
	alu.value.Reg = l.choose(Vector, 1, l.test(Vector, fn, alu.sources[:]...), l.withEitherZero(alu), alu.value.Reg)
}

func hasBothZeros(f lane.Format) *lane.Func {
	has := func(zero uint64) *lane.Expr {
		is := func(x *lane.Expr) *lane.Expr { return x.And(lane.K(2*f.Sign() - 1)).Eq(lane.K(zero)) }
		return is(a32).Or(is(b32)).Or(is(c32))
	}
	return flagFunc(has(0).And(has(f.Sign())))
}

func (l *lowerer) weakenFloat(alu *aluInstr) {
	sig, flags, result := l.in.Op.Sig, l.in.Flags, alu.value.Reg
	check := func(typ isa.Type, x Reg) {
		if typ.IsFloat() && flags&prog.NoNaNs != 0 {
			l.undefineWhere(alu, l.test(alu.file, fnIsNaN[typ.Format], x))
		}
		if typ.IsFloat() && flags&prog.NoInfs != 0 {
			infinity := l.constant(alu.file, int(typ.Format.Width()/32), typ.Format.Exponent())
			l.undefineWhere(alu, l.test(alu.file, fnMagnitudeIs[typ.Format], x, infinity))
		}
	}
	if flags&prog.NoSignedZeros != 0 {
		alu.value.Reg = l.withEitherZero(alu)
	}
	check(sig.Dst, result)
	for i, typ := range sig.Src {
		check(typ, alu.sources[i])
	}
}
