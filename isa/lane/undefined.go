package lane

// A Word is a value of which some bits may be undefined. Under those bits, Val
// holds what this one run happened to compute.
type Word struct{ Val, Undef uint64 }

// Ones is the mask of the bits that are surely 1.
func (x Word) Ones() uint64 { return x.Val &^ x.Undef }

// Zeros is the mask of the bits that are surely 0.
func (x Word) Zeros() uint64 { return ^(x.Val | x.Undef) }

func (x Word) lowest() uint64  { return x.Val &^ x.Undef }
func (x Word) highest() uint64 { return x.Val | x.Undef }

// An undefRule gives the result bits that the operands' undefined bits may
// reach. It may name too many, never too few.
type undefRule = func(w Width, a, b, c Word) uint64

const everyBit = ^uint64(0)

func undefAdd(_ Width, a, b, _ Word) uint64 {
	return a.Undef | b.Undef | ((a.lowest() + b.lowest()) ^ (a.highest() + b.highest()))
}

func undefSub(_ Width, a, b, _ Word) uint64 {
	return a.Undef | b.Undef | ((a.lowest() - b.highest()) ^ (a.highest() - b.lowest()))
}

func undefMul(_ Width, a, b, _ Word) uint64 {
	if a.highest() == 0 || b.highest() == 0 {
		return 0
	}
	either := a.Undef | b.Undef
	return either | -either
}

func undefAnd(_ Width, a, b, _ Word) uint64 { return (a.Undef | b.Undef) &^ (a.Zeros() | b.Zeros()) }
func undefOr(_ Width, a, b, _ Word) uint64  { return (a.Undef | b.Undef) &^ (a.Ones() | b.Ones()) }
func undefXor(_ Width, a, b, _ Word) uint64 { return a.Undef | b.Undef }

func undefShift(shift binary) undefRule {
	return func(w Width, a, n, _ Word) uint64 {
		if n.Undef&uint64(w-1) != 0 {
			return everyBit
		}
		return shift(uint(w), a.Undef, n.Val)
	}
}

func undefMoved(move unary) undefRule {
	return func(w Width, a, _, _ Word) uint64 { return move(uint(w), a.Undef) }
}

func undefEq(_ Width, a, b, _ Word) uint64 {
	if (a.Val^b.Val)&^(a.Undef|b.Undef) != 0 {
		return 0
	}
	return 1
}

func undefLtU(_ Width, a, b, _ Word) uint64 {
	if a.highest() < b.lowest() || a.lowest() >= b.highest() {
		return 0
	}
	return 1
}

func undefMinU(_ Width, a, b, _ Word) uint64 {
	switch {
	case a.highest() <= b.lowest():
		return a.Undef
	case b.highest() <= a.lowest():
		return b.Undef
	}
	return undefEither(a, b)
}

func undefMaxU(w Width, a, b, c Word) uint64 {
	a.Val ^= w.Mask()
	b.Val ^= w.Mask()
	return undefMinU(w, a, b, c)
}

// asSigned turns a rule about the unsigned order into one about the signed.
func asSigned(rule undefRule) undefRule {
	return func(w Width, a, b, c Word) uint64 {
		a.Val ^= 1 << (w - 1)
		b.Val ^= 1 << (w - 1)
		return rule(w, a, b, c)
	}
}

// undefLeadingZeros needs no bit below the highest that is surely set.
func undefLeadingZeros(_ Width, a, _, _ Word) uint64 {
	if a.Ones() > a.Undef {
		return 0
	}
	return everyBit
}

func undefEither(a, b Word) uint64 { return a.Undef | b.Undef | (a.Val ^ b.Val) }

func undefSelect(_ Width, c, a, b Word) uint64 {
	switch {
	case c.Undef != 0:
		return undefEither(a, b)
	case c.Val != 0:
		return a.Undef
	}
	return b.Undef
}

// undefOpaque is the rule for primitives whose every result bit depends on
// every operand bit. A float that is surely a NaN counts as defined, and a NaN
// result has an undefined sign and payload. After a signalling operand, LLVM
// does not promise that the result is quiet either.
func (p *Prim) undefOpaque(w Width, result uint64, operands [3]Word) uint64 {
	maySignal := false
	for i, format := range p.Operands {
		x := operands[i]
		switch {
		case format != Integer && format.IsNaN(x.Ones()):
			maySignal = maySignal || x.Ones()&format.Quiet() == 0
		case format == Half && uint16(x.Undef) == 0:
		case format != Integer && x.Undef&(2*format.Sign()-1) == format.Sign():
			return p.undefEitherSign(w, result, operands, i)
		case x.Undef != 0 && p.Result == Half:
			return 0xffff
		case x.Undef != 0:
			return everyBit
		}
	}
	switch out := p.Result; {
	case out == Integer || !out.IsNaN(result):
		return 0
	case maySignal:
		return out.Sign() | out.Mantissa()
	default:
		return out.Sign() | out.Mantissa()&^out.Quiet()
	}
}

// undefEitherSign tries both signs of operand i. That keeps a zero of unknown
// sign, which nsz makes, from spoiling all that is computed from it.
func (p *Prim) undefEitherSign(w Width, result uint64, operands [3]Word, i int) uint64 {
	operands[i].Undef = 0
	undefined := p.undefOpaque(w, result, operands)
	operands[i].Val ^= p.Operands[i].Sign()
	other := p.Apply(w, operands[0], operands[1], operands[2])
	return undefined | other.Undef | (result ^ other.Val)
}

// Apply computes p at operand width w, with the result's undefined bits. Bits
// above the result's width are left for the caller to mask.
func (p *Prim) Apply(w Width, a, b, c Word) Word {
	result := Word{Val: p.eval(uint(w), a.Val, b.Val, c.Val)}
	switch {
	case p.undefined == nil:
		result.Undef = p.undefOpaque(w, result.Val, [3]Word{a, b, c})
	case a.Undef|b.Undef|c.Undef != 0:
		result.Undef = p.undefined(w, a, b, c)
	}
	return result
}
