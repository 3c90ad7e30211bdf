package ssa

import (
	"math"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// traceLimit is how many definitions one question may visit. It keeps passes
// linear on long chains of copies.
const traceLimit = 24

// Constant is the value of a register operand of one or two words, if it is
// built from immediates by moves, other unary integer instructions, copies and
// the sub-register pseudos.
//
// EXEC and blocks do not matter. A lane that one of those instructions skipped
// holds the same constant from an earlier execution, or is undefined, and an
// undefined lane may be taken for the constant.
func (v *Values) Constant(o prog.Operand) (value uint64, ok bool) {
	t := tracer{v, traceLimit}
	return t.constant(o)
}

type tracer struct {
	*Values
	fuel int
}

func (t *tracer) constant(o prog.Operand) (value uint64, ok bool) {
	if !o.IsVirtual() || t.f.Words(o) > 2 {
		return 0, false
	}
	for i := range t.f.Words(o) {
		word, ok := t.word(o, i)
		if !ok {
			return 0, false
		}
		value |= uint64(word) << (32 * i)
	}
	return value, true
}

// word is word i of o.
func (t *tracer) word(o prog.Operand, i int) (uint32, bool) {
	def, _ := t.Def(o)
	if t.fuel--; def == nil || t.fuel < 0 || !t.IsWords(o) || i >= t.f.Words(o) || !def.Ops[0].SameReg(prog.Use(o.Reg)) {
		return 0, false
	}
	i += int(o.Sub.Offset)
	wanted := isa.Sub(i, 1)
	inPart := func(value prog.Operand, sub isa.SubReg) (uint32, bool) {
		if sub.Part != isa.Whole {
			return 0, false
		}
		return t.word(value, i-int(sub.Offset))
	}
	switch ops := def.Explicit(); def.Op.Kind {
	case isa.Copy:
		return t.word(ops[1], i)
	case isa.ExtractSubreg:
		return t.word(ops[1].Part(ops[2].Sub), i)
	case isa.InsertSubreg:
		if ops[3].Sub.Overlaps(wanted) {
			return inPart(ops[2], ops[3].Sub)
		}
		return t.word(ops[1], i)
	case isa.RegSequence:
		for j := 1; j+1 < len(ops); j += 2 {
			if ops[j+1].Sub.Overlaps(wanted) {
				return inPart(ops[j], ops[j+1].Sub)
			}
		}
	case isa.ALU:
		value, ok := t.unary(def)
		return uint32(value >> (32 * i)), ok
	}
	return 0, false
}

func (t *tracer) unary(in *prog.Instr) (uint64, bool) {
	op := in.Op
	isPlain := func(typ isa.Type) bool { return typ == isa.I32 || typ == isa.I64 }
	if len(op.Slots) != 2 || !isPlain(op.Sig.Dst) || !isPlain(op.Sig.Src[0]) || !op.Takes(isa.Src0) ||
		op.Cond != isa.NoCond || op.Implied != isa.NothingImplied || len(op.Row.Uses) > 0 {
		return 0, false
	}
	source := in.Ops[1]
	value, ok := uint64(source.Imm), source.IsImm()
	switch {
	case !ok:
		value, ok = t.constant(source)
	case op.Sig.Src[0] == isa.I64 && !op.Has(isa.AnyImmediate):
		// How a literal with its top bit set widens is left to the engines.
		ok = value <= math.MaxInt32 || t.f.Target.IsInline(source.Imm, isa.I64)
	}
	if !ok {
		return 0, false
	}
	return t.Evaluate(op.Row, value, 0), true
}

// Evaluate is what one lane of a row computes from two sources, with no
// modifiers and no condition.
func (v *Values) Evaluate(row *isa.Row, src0, src1 uint64) uint64 {
	value, _ := v.interpreter.Eval(row.Func(false).Code(), &lane.Args{lane.A: {Val: src0}, lane.B: {Val: src1}})
	return value.Val
}

// IsWords reports whether the virtual register operand o is made of whole
// 32-bit words.
func (v *Values) IsWords(o prog.Operand) bool {
	return o.Sub.Part == isa.Whole && v.f.VRegs[o.Reg.Index].Bits%32 == 0
}

// NeverNaN reports whether o, read in a format, is surely a number wherever it
// is defined.
func (v *Values) NeverNaN(o prog.Operand, format lane.Format) bool {
	if value, ok := v.Constant(o); ok {
		return !format.IsNaN(value)
	}
	def, _ := v.Def(o)
	if def == nil || def.Op.Kind != isa.ALU || !o.Sub.IsWhole() || def.Op.Sig.Dst.Format != format ||
		def.Op.Has(isa.RawFloats) || def.Op.Form == isa.SDWA || def.Op.Takes(isa.DPPControl) {
		return false
	}
	code := def.Op.Func(false).Code()
	last := code.Steps[code.Value].Prim
	convertsInteger := last != nil && last.Result == format && len(last.Operands) == 1 && last.Operands[0] == lane.Integer
	return convertsInteger || def.Flags&prog.NoNaNs != 0
}
