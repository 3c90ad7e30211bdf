package micro

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// Lowering assumes that MODE is what the function starts with, rounding to
// nearest. Where the function writes MODE, flushing follows the register, and
// an instruction that depends on any other bit first checks the assumption.

const (
	singleRounding isa.Mode = 3
	otherRounding           = isa.ModeRounding &^ singleRounding // of doubles and halves
)

var (
	// fnHasBit is a mask of all lanes if A has the bit B.
	fnHasBit = valueFunc(isSet(a32.And(b32)).SExt(64))
	// fnDifferingBits are those of C in which A and B differ.
	fnDifferingBits = valueFunc(a32.Xor(b32).And(c32).ZExt(64))
	fnShl           = valueFunc(a32.Shl(b32))
)

func hardwareField(op *isa.Opcode, encoded int64) isa.HardwareField {
	if op.Hardware != 0 {
		return op.Hardware
	}
	return isa.HardwareField(encoded)
}

func (l *lowerer) findModeWrites() {
	if l.modeWrites = l.f.Mode & isa.ModeRounding; !l.kinds.has(isa.SetRegister) {
		return
	}
	for _, in := range l.Instrs {
		if field := hardwareField(in.Op, in.Field(isa.Imm)); in.Op.Kind == isa.SetRegister && field.Register() == isa.HardwareMode {
			l.modeWrites |= isa.Mode(field.Mask())
		}
	}
}

// modeHas is a condition, for either file, on a bit of MODE.
func (l *lowerer) modeHas(bit isa.Mode) Reg {
	return l.compute(Scalar, fnHasBit, modeReg, l.constant(Scalar, 1, uint64(bit)))
}

// requireMode stops the wave unless some bits of MODE are as assumed.
func (l *lowerer) requireMode(bits isa.Mode) {
	assumed := uint64(l.f.Mode &^ isa.ModeRounding)
	check := func(bits isa.Mode, what string) {
		if bits &= l.modeWrites; bits != 0 {
			l.refuseIf(l.compute(Scalar, fnDifferingBits, modeReg, l.constant(Scalar, 1, assumed), l.constant(Scalar, 1, uint64(bits))), l.in.Op.Name+what)
		}
	}
	check(bits&isa.ModeRounding, " under a rounding mode other than nearest-even")
	check(bits&^isa.ModeRounding, " under a MODE that the function has changed")
}

// requireAssumedMode checks the bits that the current ALU instruction depends on.
func (l *lowerer) requireAssumedMode() {
	op := l.in.Op
	if l.modeWrites == 0 {
		return
	}
	if op.Kind == isa.Paired {
		l.requireMode(singleRounding | isa.ModeIEEE)
		return
	}
	var bits isa.Mode
	switch fn := op.Func(false); {
	case fn == nil || !rounds(fn.Code()) || op.NamesRounding():
	case op.Directed != nil && op.Sig.Dst.Format == lane.Single:
		bits = isa.ModeRounding
	case op.Sig.Dst.Format == lane.Single:
		bits = singleRounding
	case op.Sig.Dst.IsFloat():
		bits = otherRounding
	}
	if op.Cond == isa.CondIEEE {
		bits |= isa.ModeIEEE
	}
	if l.in.Field(isa.Clamp) != 0 && op.Sig.Dst.IsFloat() {
		bits |= isa.ModeDX10Clamp
	}
	if _, keep := isa.DenormalBits(op.Sig.Dst.Format); l.in.Field(isa.OMod) != 0 {
		bits |= isa.ModeIEEE | keep
	}
	l.requireMode(bits)
}

// followsRounding reports whether the current instruction is a conversion that
// needs no assumption about a rounding mode that may have changed.
func (l *lowerer) followsRounding() bool {
	op := l.in.Op
	return op.Directed != nil && l.modeWrites&isa.ModeRounding != 0 && l.indexing == 0 && !op.Takes(isa.DPPControl) &&
		l.in.Field(isa.Clamp)|l.in.Field(isa.OMod) == 0
}

// directedConversion narrows a float under the rounding mode that MODE holds.
func (l *lowerer) directedConversion() {
	field := func(bits isa.Mode, offset uint64) Reg {
		return l.compute(Scalar, fnShr, l.compute(Scalar, fnAnd[1], modeReg, l.constant(Scalar, 1, uint64(bits))), l.constant(Scalar, 1, offset))
	}
	rounding := field(otherRounding, 2)
	if l.in.Op.Sig.Dst.Format == lane.Single {
		// No manual says which field counts. LLVM sets that of doubles, and AMD's emulator reads the other.
		differing := l.compute(Scalar, fnDifferingBits, rounding, modeReg, l.constant(Scalar, 1, uint64(singleRounding)))
		l.refuseIf(differing, l.in.Op.Name+" under two different rounding modes")
	}
	alu := aluInstr{file: Vector, fn: lane.NewFunc(l.in.Op.Directed, nil)}
	l.fetchSources(&alu)
	l.modifySources(&alu)
	alu.sources[lane.B] = l.convert(Vector, Place{Scalar, 1, rounding})
	l.evaluate(&alu)
	l.modifyResult(&alu)
	l.fitResult(&alu)
	l.deliver(&alu)
}

var exactPrims = []*lane.Prim{
	lane.FMin32, lane.FMin64, lane.FMax32, lane.FMax64, lane.Floor32, lane.Floor64, lane.RoundEven32, lane.RoundEven64,
	lane.F32ToF64, lane.F16ToF32,
}

// rounds reports whether code has an inexact primitive. One on constants alone only makes a NaN.
func rounds(code *lane.Code) bool {
	isVariable := func(arg int) bool { return code.Steps[arg].Prim != nil || code.Steps[arg].IsParam }
	return slices.ContainsFunc(code.Steps, func(s lane.Step) bool {
		return s.Prim != nil && s.Prim.Result != lane.Integer && !slices.Contains(exactPrims, s.Prim) && slices.ContainsFunc(s.Args[:len(s.Prim.Operands)], isVariable)
	})
}

// hardwareRegister is where the register that a field is in lives.
func (l *lowerer) hardwareRegister(field isa.HardwareField) Reg {
	switch id := field.Register(); {
	case id == isa.HardwareMode:
		return modeReg
	case (id == isa.HardwareFlatScratchLo || id == isa.HardwareFlatScratchHi) && l.target.Is(isa.GFX10Up):
		return Reg(isa.FlatScratch.Index) + Reg(id-isa.HardwareFlatScratchLo)
	case id == isa.HardwareMemoryBases && l.in.Op.Kind == isa.GetRegister && l.target.Is(isa.GFX9Up):
		return l.constant(Scalar, 1, SharedAperture|PrivateAperture>>16)
	}
	l.unsupported("%s of hardware register %d", l.in.Op.Name, field.Register())
	return modeReg
}

func (l *lowerer) setRegister() {
	// Above these, MODE enables exceptions and indexing, and clamps halves that overflow.
	const modelledBits = isa.ModeRounding | isa.DefaultMode
	field, source := hardwareField(l.in.Op, l.in.Field(isa.Imm)), &l.in.Ops[0]
	register := l.hardwareRegister(field)
	value := l.compute(Scalar, fnShl, l.read(Scalar, source, 1), l.constant(Scalar, 1, uint64(field.Offset())))
	l.apply(Scalar, fnBlend, ScalarZero, value, register, l.constant(Scalar, 1, uint64(field.Mask()))).Dst = register
	if others := isa.Mode(field.Mask()) &^ modelledBits; register == modeReg && others != 0 {
		set := l.compute(Scalar, fnDifferingBits, modeReg, ScalarZero, l.constant(Scalar, 1, uint64(others)))
		l.refuseIf(set, "a bit of MODE above the tenth")
	}
}

func (l *lowerer) getRegister() {
	field := isa.HardwareField(l.in.Field(isa.Imm))
	bits := l.compute(Scalar, fnAnd[1], l.hardwareRegister(field), l.constant(Scalar, 1, uint64(field.Mask())))
	l.write(l.in.Arg(isa.Dst), Place{Scalar, 1, l.compute(Scalar, fnShr, bits, l.constant(Scalar, 1, uint64(field.Offset())))})
}
