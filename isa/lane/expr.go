// Package lane is the language in which instructions are written: what one
// lane computes, as an expression over a few dozen primitives. The precise
// engine interprets it, the kernel generator compiles it, and the prover turns
// it into terms.
package lane

import "fmt"

// A Width is a number of bits: 1, 32 or 64.
type Width uint8

// Mask has the low w bits set.
func (w Width) Mask() uint64 { return everyBit >> (64 - w) }

// A Param names an input of a Func. A, B and C are words; M is one bit, which
// comes from a lane mask in vector code and from SCC in scalar code.
type Param uint8

// The inputs of a Func.
const (
	A Param = iota
	B
	C
	M
	NumParams
)

// An Expr is a primitive applied to operands, a parameter, or a constant.
type Expr struct {
	prim    *Prim
	args    [3]*Expr
	width   Width // 0 for a constant that has not met an operand yet
	isParam bool
	value   uint64 // the constant, or the Param
}

// Arg is parameter p, read at width w.
func Arg(p Param, w Width) *Expr { return &Expr{width: w, isParam: true, value: uint64(p)} }

// K is a constant. It takes the width of the operand beside it.
func K[I int | uint64](value I) *Expr { return &Expr{value: uint64(value)} }

// Const is a constant of width w.
func Const(w Width, value uint64) *Expr { return &Expr{width: w, value: value & w.Mask()} }

// Width is the number of bits in e's value.
func (e *Expr) Width() Width { return e.width }

func (e *Expr) sized(w Width) *Expr {
	switch e.width {
	case 0:
		return Const(w, e.value)
	case w:
		return e
	}
	panic(fmt.Sprintf("lane: a %d-bit operand stands where %d bits are needed", e.width, w))
}

// commonWidth is the width of operands that must be alike: 32 if all are K.
func commonWidth(operands ...*Expr) Width {
	for _, e := range operands {
		if e.width != 0 {
			return e.width
		}
	}
	return 32
}

func node(p *Prim, w Width, args ...*Expr) *Expr {
	e := &Expr{prim: p, width: w}
	copy(e.args[:], args)
	return e
}

func arithmetic(p *Prim, a, b *Expr) *Expr {
	w := commonWidth(a, b)
	return node(p, w, a.sized(w), b.sized(w))
}

func comparison(p *Prim, a, b *Expr) *Expr {
	e := arithmetic(p, a, b)
	e.width = 1
	return e
}

func shift(p *Prim, a, n *Expr) *Expr {
	w := commonWidth(a)
	return node(p, w, a.sized(w), n.sized(32))
}

// Add is e + x.
func (e *Expr) Add(x *Expr) *Expr { return arithmetic(Add, e, x) }

// Sub is e - x.
func (e *Expr) Sub(x *Expr) *Expr { return arithmetic(Sub, e, x) }

// Mul is the low half of e * x.
func (e *Expr) Mul(x *Expr) *Expr { return arithmetic(Mul, e, x) }

// And is e & x.
func (e *Expr) And(x *Expr) *Expr { return arithmetic(And, e, x) }

// Or is e | x.
func (e *Expr) Or(x *Expr) *Expr { return arithmetic(Or, e, x) }

// Xor is e ^ x.
func (e *Expr) Xor(x *Expr) *Expr { return arithmetic(Xor, e, x) }

// Not inverts every bit.
func (e *Expr) Not() *Expr { return e.Xor(K(-1)) }

// AndNot is e &^ x.
func (e *Expr) AndNot(x *Expr) *Expr { return e.And(x.sized(commonWidth(e, x)).Not()) }

// Shl shifts left by the 32-bit n, modulo e's width.
func (e *Expr) Shl(n *Expr) *Expr { return shift(Shl, e, n) }

// LShr shifts right by the 32-bit n, modulo e's width, bringing in zeros.
func (e *Expr) LShr(n *Expr) *Expr { return shift(LShr, e, n) }

// AShr shifts right by the 32-bit n, modulo e's width, bringing in the sign.
func (e *Expr) AShr(n *Expr) *Expr { return shift(AShr, e, n) }

// Eq is the bit e == x.
func (e *Expr) Eq(x *Expr) *Expr { return comparison(Eq, e, x) }

// Ne is the bit e != x.
func (e *Expr) Ne(x *Expr) *Expr { return e.Eq(x).Not() }

// LtU is the bit e < x, unsigned.
func (e *Expr) LtU(x *Expr) *Expr { return comparison(LtU, e, x) }

// LtS is the bit e < x, signed.
func (e *Expr) LtS(x *Expr) *Expr { return comparison(LtS, e, x) }

// MinU is the unsigned minimum.
func (e *Expr) MinU(x *Expr) *Expr { return arithmetic(MinU, e, x) }

// MaxU is the unsigned maximum.
func (e *Expr) MaxU(x *Expr) *Expr { return arithmetic(MaxU, e, x) }

// MinS is the signed minimum.
func (e *Expr) MinS(x *Expr) *Expr { return arithmetic(MinS, e, x) }

// MaxS is the signed maximum.
func (e *Expr) MaxS(x *Expr) *Expr { return arithmetic(MaxS, e, x) }

// Select is yes where the bit e is set, else no.
func (e *Expr) Select(yes, no *Expr) *Expr {
	w := commonWidth(yes, no)
	return node(Select, w, e.sized(1), yes.sized(w), no.sized(w))
}

// ZExt widens e to w bits with zeros.
func (e *Expr) ZExt(w Width) *Expr { return e.resized(ZExt, w) }

// SExt widens e to w bits with its sign.
func (e *Expr) SExt(w Width) *Expr { return e.resized(SExt, w) }

// Trunc keeps the low w bits.
func (e *Expr) Trunc(w Width) *Expr { return e.resized(Trunc, w) }

func (e *Expr) resized(p *Prim, w Width) *Expr {
	if e.width == w || e.width == 0 {
		return e.sized(w)
	}
	return node(p, w, e)
}

// Reverse mirrors the bits.
func (e *Expr) Reverse() *Expr { return node(Reverse, e.width, e) }

// PopCount is the 32-bit number of set bits.
func (e *Expr) PopCount() *Expr { return node(PopCount, 32, e) }

// LeadingZeros is the 32-bit number of zeros above the highest set bit.
func (e *Expr) LeadingZeros() *Expr { return node(LeadingZeros, 32, e) }

// Of applies a float primitive. An Integer operand keeps its own width.
func (p *Prim) Of(operands ...*Expr) *Expr {
	e := node(p, p.Result.Width())
	for i, format := range p.Operands {
		w := format.Width()
		if format == Integer {
			w = commonWidth(operands[i])
		}
		e.args[i] = operands[i].sized(w)
	}
	if p == FEq32 || p == FEq64 || p == FLt32 || p == FLt64 {
		e.width = 1
	}
	return e
}
