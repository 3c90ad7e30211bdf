package prove

import (
	"github.com/gcnsim/gcnsim/equiv/prove/term"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// The rules in this file must give exactly the bits that package lane's do.
// With more, "before" would promise too little; with fewer, "after" would.

func (a *algebra) undefInteger(p *lane.Prim, w lane.Width, operands [3]word) term.Term {
	x, y := operands[0], operands[1]
	none, all := a.Const(w, 0), a.Const(w, ones)
	switch p {
	case lane.Select:
		return a.Select(x.undef, a.undefEither(y, operands[2]), a.Select(x.val, y.undef, operands[2].undef))
	case lane.Shl, lane.LShr, lane.AShr:
		return a.Select(a.NonZero(a.And(y.undef, a.Const(32, uint64(w-1)))), all, a.Binary(p, x.undef, y.val))
	case lane.ZExt, lane.SExt, lane.Trunc, lane.Reverse:
		return a.Apply(p, w, [3]term.Term{x.undef})
	case lane.LeadingZeros:
		return a.Select(a.AndNot(a.NonZero(x.undef), a.Less(x.undef, a.lowest(x))), all, none)
	case lane.LtS, lane.MinS, lane.MaxS:
		sign := uint64(1) << (a.Width(x.val) - 1)
		return a.undefOrdered(p, a.flipped(x, sign), a.flipped(y, sign))
	case lane.LtU, lane.MinU, lane.MaxU:
		return a.undefOrdered(p, x, y)
	}
	return a.undefArithmetic(p, x, y)
}

func (a *algebra) undefArithmetic(p *lane.Prim, x, y word) term.Term {
	either := a.Or(x.undef, y.undef)
	switch p {
	case lane.Xor:
		return either
	case lane.And:
		return a.And(either, a.And(a.highest(x), a.highest(y)))
	case lane.Or:
		return a.AndNot(either, a.Or(a.lowest(x), a.lowest(y)))
	case lane.Add:
		return a.Or(either, a.Xor(a.Binary(p, a.lowest(x), a.lowest(y)), a.Binary(p, a.highest(x), a.highest(y))))
	case lane.Sub:
		return a.Or(either, a.Xor(a.Binary(p, a.lowest(x), a.highest(y)), a.Binary(p, a.highest(x), a.lowest(y))))
	case lane.Mul:
		zero := a.Like(either, 0)
		return a.Select(a.And(a.NonZero(a.highest(x)), a.NonZero(a.highest(y))), a.Or(either, a.Binary(lane.Sub, zero, either)), zero)
	case lane.Eq:
		return a.AndNot(a.NonZero(either), a.NonZero(a.AndNot(a.Xor(x.val, y.val), either)))
	}
	panic("prove: no rule for the undefined bits of " + p.Name)
}

func (a *algebra) flipped(x word, bits uint64) word {
	return word{a.Xor(x.val, a.Like(x.val, bits)), x.undef}
}

func (a *algebra) undefEither(x, y word) term.Term {
	return a.Or(a.Or(x.undef, y.undef), a.Xor(x.val, y.val))
}

// undefOrdered is for comparisons, minima and maxima, in the unsigned order.
func (a *algebra) undefOrdered(p *lane.Prim, x, y word) term.Term {
	if p == lane.MaxU || p == lane.MaxS {
		x, y = a.flipped(x, ones), a.flipped(y, ones)
	}
	mayBeLess := a.Less(a.lowest(x), a.highest(y))
	if p == lane.LtU || p == lane.LtS {
		return a.AndNot(mayBeLess, a.Less(a.highest(x), a.lowest(y)))
	}
	return a.Select(a.Less(a.lowest(y), a.highest(x)), a.Select(mayBeLess, a.undefEither(x, y), y.undef), x.undef)
}

func (a *algebra) hasAny(x term.Term, bits uint64) term.Term {
	return a.NonZero(a.And(x, a.Like(x, bits)))
}

func (a *algebra) isNaN(f lane.Format, x term.Term) term.Term {
	return a.Less(a.Like(x, f.Exponent()), a.And(x, a.Like(x, f.Sign()-1)))
}

// undefOpaque is for primitives whose every result bit depends on every operand
// bit. Operands that commute are treated alike, so that their order leaves no trace.
func (a *algebra) undefOpaque(p *lane.Prim, result term.Term, x [3]word) term.Term {
	spoiled, maySignal, anySignOpen := term.False, term.False, term.False
	var otherSign [3]word // an operand, with the other sign if that alone is undefined
	for i, format := range p.Operands {
		if otherSign[i] = x[i]; format == lane.Integer {
			spoiled = a.Or(spoiled, a.NonZero(x[i].undef))
			continue
		}
		known, undef := a.lowest(x[i]), a.And(x[i].undef, a.Like(x[i].undef, 2*format.Sign()-1))
		surelyNaN, sign := a.isNaN(format, known), a.Like(undef, format.Sign())
		signOpen := a.AndNot(a.Eq(undef, sign), surelyNaN)
		spoiled = a.Or(spoiled, a.AndNot(a.hasAny(x[i].undef, format.Sign()-1), surelyNaN))
		maySignal = a.Or(maySignal, a.AndNot(surelyNaN, a.hasAny(known, format.Quiet())))
		anySignOpen, otherSign[i].val = a.Or(anySignOpen, signOpen), a.Select(signOpen, a.Xor(x[i].val, sign), x[i].val)
	}
	undef := a.undefPayload(p.Result, result, maySignal)
	if anySignOpen != term.False {
		with := func(first, second, third word) term.Term {
			other := a.onValues(p, a.Width(result), [3]word{first, second, third})
			return a.Or(a.Xor(result, other), a.undefPayload(p.Result, other, maySignal))
		}
		signs := func(third word) term.Term {
			return a.Or(a.Or(with(x[0], x[1], third), with(otherSign[0], otherSign[1], third)), a.Or(with(otherSign[0], x[1], third), with(x[0], otherSign[1], third)))
		}
		undef = a.Select(anySignOpen, a.Or(signs(x[2]), signs(otherSign[2])), undef)
	}
	if p.Result == lane.Half {
		return a.Select(spoiled, a.Like(result, 0xffff), undef)
	}
	return a.Select(spoiled, a.Like(result, ones), undef)
}

// undefPayload is what arithmetic leaves open of a NaN that it gives.
func (a *algebra) undefPayload(f lane.Format, result, maySignal term.Term) term.Term {
	none := a.Like(result, 0)
	if f == lane.Integer {
		return none
	}
	open := f.Sign() | f.Mantissa()
	return a.Select(a.isNaN(f, result), a.Select(maySignal, a.Like(result, open), a.Like(result, open&^f.Quiet())), none)
}
