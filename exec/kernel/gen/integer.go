package main

import "github.com/gcnsim/gcnsim/isa/lane"

// A value is a lane value of any width. Only a 64-bit one has a high word.
type value struct{ lo, hi *node }

func narrow(n *node) value { return value{lo: n} }

func (v value) isWide() bool { return v.hi != nil }

func eachWord(a, b value, op func(a, b *node) *node) value {
	if a.isWide() {
		return value{op(a.lo, b.lo), op(a.hi, b.hi)}
	}
	return narrow(op(a.lo, b.lo))
}

// integer selects instructions for an integer primitive.
func (g *graph) integer(step lane.Step, a, b, c value) (result value, ok bool) {
	switch step.Prim {
	case lane.And:
		return eachWord(a, b, g.and), true
	case lane.Or:
		return eachWord(a, b, g.or), true
	case lane.Xor:
		return eachWord(a, b, g.xor), true
	case lane.Select:
		return g.chooseValue(a.lo, b, c), true
	case lane.ZExt, lane.SExt, lane.Trunc:
		return g.resize(step, a), true
	}
	switch step.In {
	case 32:
		word := g.word(step.Prim, a.lo, b.lo)
		return narrow(word), word != nil
	case 64:
		result = g.doubleWord(step.Prim, a, b)
		return result, result.lo != nil
	}
	return value{}, false
}

func (g *graph) chooseValue(condition *node, yes, no value) value {
	return eachWord(yes, no, func(yes, no *node) *node { return g.choose(condition, yes, no) })
}

func (g *graph) resize(step lane.Step, a value) value {
	lo, hi := a.lo, g.k(0)
	switch {
	case step.Width == 1:
		return narrow(g.sign(g.shl(lo, 31)))
	case step.Prim == lane.SExt:
		hi = g.sign(lo)
	case step.In == 1:
		lo = g.shr(lo, 31)
	}
	if step.Width == 32 {
		return narrow(lo)
	}
	return value{lo, hi}
}

var (
	shiftStems = map[*lane.Prim]string{lane.Shl: "VPSLL", lane.LShr: "VPSRL", lane.AShr: "VPSRA"}
	extremes   = map[*lane.Prim]string{lane.MinU: "VPMINUD", lane.MaxU: "VPMAXUD", lane.MinS: "VPMINSD", lane.MaxS: "VPMAXSD"}
)

func (g *graph) word(p *lane.Prim, a, b *node) *node {
	switch p {
	case lane.Add:
		return g.add(a, b)
	case lane.Sub:
		return g.sub(a, b)
	case lane.Mul:
		return g.mul(a, b)
	case lane.Shl, lane.LShr, lane.AShr:
		return g.shift(shiftStems[p], a, g.and(b, g.k(31)))
	case lane.Eq:
		return g.eq(a, b)
	case lane.LtU:
		return g.ltU(a, b)
	case lane.LtS:
		return g.ltS(a, b)
	case lane.MinU, lane.MaxU, lane.MinS, lane.MaxS:
		return g.commuting(extremes[p], a, b)
	case lane.PopCount:
		return g.popCount(a)
	case lane.LeadingZeros:
		for n := uint32(1); n < 32; n *= 2 {
			a = g.or(a, g.shr(a, n))
		}
		return g.popCount(g.not(a))
	case lane.Reverse:
		for i, mask := range []uint32{0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0x0000ffff} {
			a = g.or(g.and(g.shr(a, 1<<i), g.k(mask)), g.shl(g.and(a, g.k(mask)), 1<<i))
		}
		return a
	}
	return nil
}

func (g *graph) popCount(a *node) *node {
	a = g.sub(a, g.and(g.shr(a, 1), g.k(0x55555555)))
	a = g.add(g.and(a, g.k(0x33333333)), g.and(g.shr(a, 2), g.k(0x33333333)))
	a = g.and(g.add(a, g.shr(a, 4)), g.k(0x0f0f0f0f))
	return g.shr(g.mul(a, g.k(0x01010101)), 24)
}

// doubleWord does 64-bit arithmetic on pairs of words, as the registers hold
// them. A true bit is -1, so subtracting it adds a carry.
func (g *graph) doubleWord(p *lane.Prim, a, b value) value {
	switch p {
	case lane.Add:
		lo := g.add(a.lo, b.lo)
		return value{lo, g.sub(g.add(a.hi, b.hi), g.ltU(lo, a.lo))}
	case lane.Sub:
		return value{g.sub(a.lo, b.lo), g.add(g.sub(a.hi, b.hi), g.ltU(a.lo, b.lo))}
	case lane.Mul:
		return value{g.mul(a.lo, b.lo), g.add(g.mulHigh(a.lo, b.lo), g.add(g.mul(a.lo, b.hi), g.mul(a.hi, b.lo)))}
	case lane.Shl, lane.LShr, lane.AShr:
		return g.doubleShift(p, a, g.and(b.lo, g.k(63)))
	case lane.Eq:
		return narrow(g.and(g.eq(a.lo, b.lo), g.eq(a.hi, b.hi)))
	case lane.LtU, lane.LtS:
		return narrow(g.or(g.word(p, a.hi, b.hi), g.and(g.eq(a.hi, b.hi), g.ltU(a.lo, b.lo))))
	case lane.MinU:
		return g.chooseValue(g.doubleWord(lane.LtU, a, b).lo, a, b)
	case lane.MaxU:
		return g.chooseValue(g.doubleWord(lane.LtU, a, b).lo, b, a)
	case lane.MinS:
		return g.chooseValue(g.doubleWord(lane.LtS, a, b).lo, a, b)
	case lane.MaxS:
		return g.chooseValue(g.doubleWord(lane.LtS, a, b).lo, b, a)
	case lane.PopCount:
		return narrow(g.add(g.popCount(a.lo), g.popCount(a.hi)))
	case lane.LeadingZeros:
		return narrow(g.add(g.word(p, a.hi, nil), g.and(g.eq(a.hi, g.k(0)), g.word(p, a.lo, nil))))
	case lane.Reverse:
		return value{g.word(p, a.hi, nil), g.word(p, a.lo, nil)}
	}
	return value{}
}

func (g *graph) mulHigh(a, b *node) *node {
	odd := func(x *node) *node { return g.raw("VPSRLQ $32, %0, %d", x) }
	evenProducts, oddProducts := g.op("VPMULUDQ", a, b), g.op("VPMULUDQ", odd(a), odd(b))
	return g.or(odd(evenProducts), g.raw("VPSLLQ $32, %0, %d", odd(oddProducts)))
}

// doubleShift relies on a negative count, being huge, shifting everything out.
func (g *graph) doubleShift(p *lane.Prim, a value, n *node) value {
	below, beyond := g.sub(g.k(32), n), g.sub(n, g.k(32))
	if p == lane.Shl {
		return value{g.shift("VPSLL", a.lo, n), g.or(g.or(g.shift("VPSLL", a.hi, n), g.shift("VPSRL", a.lo, below)), g.shift("VPSLL", a.lo, beyond))}
	}
	fromHigh := g.shift(shiftStems[p], a.hi, beyond)
	if p == lane.AShr {
		fromHigh = g.and(fromHigh, g.not(g.sign(beyond)))
	}
	return value{g.or(g.or(g.shift("VPSRL", a.lo, n), g.shift("VPSLL", a.hi, below)), fromHigh), g.shift(shiftStems[p], a.hi, n)}
}
