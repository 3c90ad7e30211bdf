package micro

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// The parameters of the lane functions that lowering adds to the table's.
var (
	a32, b32, c32 = lane.Arg(lane.A, 32), lane.Arg(lane.B, 32), lane.Arg(lane.C, 32)
	a64, b64      = lane.Arg(lane.A, 64), lane.Arg(lane.B, 64)
	cond          = lane.Arg(lane.M, 1)
)

var glue []*lane.Func

// newFunc records a lane function so that it gets generated kernels.
func newFunc(value, flag *lane.Expr) *lane.Func {
	fn := lane.NewFunc(value, flag)
	glue = append(glue, fn)
	return fn
}

func valueFunc(value *lane.Expr) *lane.Func { return newFunc(value, nil) }
func flagFunc(flag *lane.Expr) *lane.Func   { return newFunc(nil, flag) }

// bySize has a function for one word at index 1, and for two at index 2.
type bySize [3]*lane.Func

func eachSize(build func(a, b *lane.Expr) *lane.Func) bySize {
	return bySize{1: build(a32, b32), 2: build(a64, b64)}
}

// byFormat has a function for each float format.
type byFormat [lane.BFloat + 1]*lane.Func

func eachFormat(build func(f lane.Format, a, b *lane.Expr) *lane.Func) byFormat {
	return byFormat{
		lane.Half:   build(lane.Half, a32, b32),
		lane.BFloat: build(lane.BFloat, a32, b32),
		lane.Single: build(lane.Single, a32, b32),
		lane.Double: build(lane.Double, a64, b64),
	}
}

var (
	fnMove    = eachSize(func(a, _ *lane.Expr) *lane.Func { return valueFunc(a) })
	fnSelect  = eachSize(func(a, b *lane.Expr) *lane.Func { return valueFunc(cond.Select(a, b)) })
	fnAdd     = eachSize(func(a, b *lane.Expr) *lane.Func { return valueFunc(a.Add(b)) })
	fnSub     = eachSize(func(a, b *lane.Expr) *lane.Func { return valueFunc(a.Sub(b)) })
	fnAnd     = eachSize(func(a, b *lane.Expr) *lane.Func { return valueFunc(a.And(b)) })
	fnAndNot  = eachSize(func(a, b *lane.Expr) *lane.Func { return valueFunc(a.AndNot(b)) })
	fnOr      = eachSize(func(a, b *lane.Expr) *lane.Func { return valueFunc(a.Or(b)) })
	fnXor     = eachSize(func(a, b *lane.Expr) *lane.Func { return valueFunc(a.Xor(b)) })
	fnDiffers = eachSize(func(a, b *lane.Expr) *lane.Func { return flagFunc(a.Ne(b)) })
	fnShr     = valueFunc(a32.LShr(b32))
	fnWiden   = valueFunc(a32.ZExt(64))
	// fnBlend takes the bits of A where C has ones, and the rest from B.
	fnBlend = valueFunc(a32.And(c32).Or(b32.AndNot(c32)))
)

// maskFuncs is the logic on lane masks of one wave size.
type maskFuncs struct{ and, andNot, or, xor *lane.Func }

var maskFuncsByWords = [3]maskFuncs{
	1: {fnAnd[1], fnAndNot[1], fnOr[1], fnXor[1]},
	2: {fnAnd[2], fnAndNot[2], fnOr[2], fnXor[2]},
}

// Funcs lists the lane functions that lowering can put in a ScalarALU and in a
// VectorALU op, for the kernel generator.
func Funcs() (scalar, vector []*lane.Func) {
	scalar, vector = append(scalar, glue...), append(vector, glue...)
	for _, op := range isa.Opcodes() {
		switch {
		case op.Kind != isa.ALU && op.Kind != isa.WaveReduce || op.Func(false) == nil:
		case op.Family.IsVALU() || op.Kind == isa.WaveReduce:
			vector = append(vector, op.Func(false), op.Func(true))
		default:
			scalar = append(scalar, op.Func(false))
		}
	}
	return scalar, vector
}

// apply emits fn with its results in temporaries.
func (l *lowerer) apply(file File, fn *lane.Func, condition Reg, sources ...Reg) *Op {
	op := l.startALU(file, fn, condition)
	copy(op.Src[:], sources)
	code := op.Fn
	if code.Value != lane.Absent {
		op.Dst = l.temp(file, int(code.ValueWidth/32))
	}
	if code.Flag != lane.Absent {
		op.Flag = l.temp(Scalar, 2)
	}
	return op
}

// compute is the value of fn.
func (l *lowerer) compute(file File, fn *lane.Func, sources ...Reg) Reg {
	return l.apply(file, fn, ScalarZero, sources...).Dst
}

// test is the flag of fn.
func (l *lowerer) test(file File, fn *lane.Func, sources ...Reg) Reg {
	return l.apply(file, fn, ScalarZero, sources...).Flag
}

// choose is yes where the condition holds, and no elsewhere.
func (l *lowerer) choose(file File, words int, condition, yes, no Reg) Reg {
	return l.apply(file, fnSelect[words], condition, yes, no).Dst
}
