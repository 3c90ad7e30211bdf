package lane

import "github.com/gcnsim/gcnsim/isa/lane/prim"

// A Prim is one of the operations that instructions are composed from. Each
// back end gives every Prim a meaning once; no back end knows an opcode.
type Prim struct {
	Name        string   // that of its function in package prim
	Operands    []Format // how it reads each operand
	Result      Format
	Commutative bool // in the first two operands

	eval      func(w uint, a, b, c uint64) uint64
	undefined func(w Width, a, b, c Word) uint64 // nil: by the float rules, or all or nothing
}

// IsFloat reports whether p reads or produces a floating-point number.
func (p *Prim) IsFloat() bool { return p.Result != Integer || p.Operands[0] != Integer }

// Prims lists every primitive.
var Prims []*Prim

// The integer primitives work at any width.
var (
	Add          = define("Add", prim.Add).commutes().undefinedBy(undefAdd)
	Sub          = define("Sub", prim.Sub).undefinedBy(undefSub)
	Mul          = define("Mul", prim.Mul).commutes().undefinedBy(undefMul)
	And          = define("And", prim.And).commutes().undefinedBy(undefAnd)
	Or           = define("Or", prim.Or).commutes().undefinedBy(undefOr)
	Xor          = define("Xor", prim.Xor).commutes().undefinedBy(undefXor)
	Shl          = define("Shl", prim.Shl).undefinedBy(undefShift(prim.Shl))
	LShr         = define("LShr", prim.LShr).undefinedBy(undefShift(prim.LShr))
	AShr         = define("AShr", prim.AShr).undefinedBy(undefShift(prim.AShr))
	Eq           = define("Eq", prim.Eq).commutes().undefinedBy(undefEq)
	LtU          = define("LtU", prim.LtU).undefinedBy(undefLtU)
	LtS          = define("LtS", prim.LtS).undefinedBy(asSigned(undefLtU))
	MinU         = define("MinU", prim.MinU).commutes().undefinedBy(undefMinU)
	MaxU         = define("MaxU", prim.MaxU).commutes().undefinedBy(undefMaxU)
	MinS         = define("MinS", prim.MinS).commutes().undefinedBy(asSigned(undefMinU))
	MaxS         = define("MaxS", prim.MaxS).commutes().undefinedBy(asSigned(undefMaxU))
	Select       = define("Select", prim.Select).undefinedBy(undefSelect)
	ZExt         = define("ZExt", prim.ZExt).undefinedBy(undefMoved(prim.ZExt))
	SExt         = define("SExt", prim.SExt).undefinedBy(undefMoved(prim.SExt))
	Trunc        = define("Trunc", prim.Trunc).undefinedBy(undefMoved(prim.Trunc))
	Reverse      = define("Reverse", prim.Reverse).undefinedBy(undefMoved(prim.Reverse))
	PopCount     = define("PopCount", prim.PopCount)
	LeadingZeros = define("LeadingZeros", prim.LeadingZeros).undefinedBy(undefLeadingZeros)
)

// The float primitives each have one format.
var (
	FAdd32      = define("FAdd32", prim.FAdd32).floats(Single, Single).commutes()
	FAdd64      = define("FAdd64", prim.FAdd64).floats(Double, Double).commutes()
	FMul32      = define("FMul32", prim.FMul32).floats(Single, Single).commutes()
	FMul64      = define("FMul64", prim.FMul64).floats(Double, Double).commutes()
	FMA32       = define("FMA32", prim.FMA32).floats(Single, Single).commutes()
	FMA64       = define("FMA64", prim.FMA64).floats(Double, Double).commutes()
	FDiv32      = define("FDiv32", prim.FDiv32).floats(Single, Single)
	FDiv64      = define("FDiv64", prim.FDiv64).floats(Double, Double)
	FMin32      = define("FMin32", prim.FMin32).floats(Single, Single).commutes()
	FMin64      = define("FMin64", prim.FMin64).floats(Double, Double).commutes()
	FMax32      = define("FMax32", prim.FMax32).floats(Single, Single).commutes()
	FMax64      = define("FMax64", prim.FMax64).floats(Double, Double).commutes()
	FEq32       = define("FEq32", prim.FEq32).floats(Integer, Single).commutes()
	FEq64       = define("FEq64", prim.FEq64).floats(Integer, Double).commutes()
	FLt32       = define("FLt32", prim.FLt32).floats(Integer, Single)
	FLt64       = define("FLt64", prim.FLt64).floats(Integer, Double)
	Floor32     = define("Floor32", prim.Floor32).floats(Single, Single)
	Floor64     = define("Floor64", prim.Floor64).floats(Double, Double)
	RoundEven32 = define("RoundEven32", prim.RoundEven32).floats(Single, Single)
	RoundEven64 = define("RoundEven64", prim.RoundEven64).floats(Double, Double)
	Sqrt32      = define("Sqrt32", prim.Sqrt32).floats(Single, Single)
	Sqrt64      = define("Sqrt64", prim.Sqrt64).floats(Double, Double)
	F32ToF64    = define("F32ToF64", prim.F32ToF64).floats(Double, Single)
	F64ToF32    = define("F64ToF32", prim.F64ToF32).floats(Single, Double)
	F16ToF32    = define("F16ToF32", prim.F16ToF32).floats(Single, Half)
	F32ToF16    = define("F32ToF16", prim.F32ToF16).floats(Half, Single)
	I32ToF32    = define("I32ToF32", prim.I32ToF32).floats(Single, Integer)
	U32ToF32    = define("U32ToF32", prim.U32ToF32).floats(Single, Integer)
	I64ToF64    = define("I64ToF64", prim.I64ToF64).floats(Double, Integer)
	F32ToI32    = define("F32ToI32", prim.F32ToI32).floats(Integer, Single)
	F32ToU32    = define("F32ToU32", prim.F32ToU32).floats(Integer, Single)
	F64ToI32    = define("F64ToI32", prim.F64ToI32).floats(Integer, Double)
	F64ToU32    = define("F64ToU32", prim.F64ToU32).floats(Integer, Double)
)

type (
	unary   = func(w uint, a uint64) uint64
	binary  = func(w uint, a, b uint64) uint64
	ternary = func(w uint, a, b, c uint64) uint64
)

func define[F unary | binary | ternary](name string, fn F) *Prim {
	p := &Prim{Name: name}
	switch fn := any(fn).(type) {
	case unary:
		p.Operands = make([]Format, 1)
		p.eval = func(w uint, a, _, _ uint64) uint64 { return fn(w, a) }
	case binary:
		p.Operands = make([]Format, 2)
		p.eval = func(w uint, a, b, _ uint64) uint64 { return fn(w, a, b) }
	case ternary:
		p.Operands = make([]Format, 3)
		p.eval = fn
	}
	Prims = append(Prims, p)
	return p
}

func (p *Prim) commutes() *Prim {
	p.Commutative = true
	return p
}

func (p *Prim) undefinedBy(rule undefRule) *Prim {
	p.undefined = rule
	return p
}

// floats sets the formats. The last one given stands for all further operands.
func (p *Prim) floats(result Format, operands ...Format) *Prim {
	p.Result = result
	for i := range p.Operands {
		p.Operands[i] = operands[min(i, len(operands)-1)]
	}
	return p
}
