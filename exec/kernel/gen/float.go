package main

import (
	"fmt"

	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/lane/prim"
)

// The predicates of VCMPPS and VCMPPD, and the rounding modes of VROUNDPS.
const (
	equal, lessThan, unordered  = 0x00, 0x11, 0x03
	toNearest, down, towardZero = 8, 9, 11
)

// floatOps are the primitives that are one instruction, named without "PS" or "PD".
var floatOps = map[*lane.Prim]string{
	lane.FAdd32: "VADD", lane.FMul32: "VMUL", lane.FDiv32: "VDIV",
	lane.FAdd64: "VADD", lane.FMul64: "VMUL", lane.FDiv64: "VDIV",
}

// float selects instructions for a float primitive.
func (g *graph) float(p *lane.Prim, a, b, c value) (result value, ok bool) {
	if result = g.conversion(p, a); result.lo != nil {
		return result, true
	}
	x, y, z := g.numbers(a), g.numbers(b), g.numbers(c)
	var computed floats
	switch p.Operands[0] {
	case lane.Single:
		computed = floats{g.arithmetic(p, "PS", x[0], y[0], z[0])}
	case lane.Double:
		computed = floats{g.arithmetic(p, "PD", x[0], y[0], z[0]), g.arithmetic(p, "PD", x[1], y[1], z[1])}
	}
	switch {
	case computed[0] == nil:
		return value{}, false
	case p.Result == lane.Integer:
		return narrow(g.words(computed).lo), true
	}
	return g.canonical(computed), true
}

// floats are a vector of singles, or two of doubles. Within each four lanes,
// the first of those holds lanes 0 and 1 and the second 2 and 3.
type floats [2]*node

// numbers gives v as float instructions need it. What one of them computed goes
// straight to the next, since no float primitive tells one NaN from another.
func (g *graph) numbers(v value) floats {
	switch known, ok := g.computed[v]; {
	case ok:
		return known
	case !v.isWide():
		return floats{v.lo}
	case v.lo.constant && v.hi.constant:
		both := g.table(func(i int) int { return int([...]uint32{v.lo.value, v.hi.value}[i%2]) })
		return floats{both, both}
	}
	return floats{g.op("VPUNPCKLDQ", v.lo, v.hi), g.op("VPUNPCKHDQ", v.lo, v.hi)}
}

// words is the inverse of numbers.
func (g *graph) words(x floats) value {
	if x[1] == nil {
		return narrow(x[0])
	}
	return value{g.op("VSHUFPS $0x88,", x[0], x[1]), g.op("VSHUFPS $0xdd,", x[0], x[1])}
}

func (g *graph) isNaN(x floats) *node {
	if x[1] == nil {
		return g.compareFloats("PS", unordered, x[0], x[0])
	}
	return g.words(floats{g.compareFloats("PD", unordered, x[0], x[0]), g.compareFloats("PD", unordered, x[1], x[1])}).lo
}

// canonical is the bits of x, with any NaN replaced by the one that package prim gives.
func (g *graph) canonical(x floats) value {
	nan := narrow(g.k(prim.NaN32))
	if x[1] != nil {
		nan = value{g.k(0), g.k(prim.NaN64 >> 32)}
	}
	v := g.chooseValue(g.isNaN(x), nan, g.words(x))
	g.computed[v] = x
	return v
}

// arithmetic works on packed singles ("PS") or doubles ("PD").
func (g *graph) arithmetic(p *lane.Prim, packed string, a, b, c *node) *node {
	switch p {
	case lane.FMA32, lane.FMA64:
		return g.intern(node{text: "VFMADD231" + packed + " %0, %1, %d", args: [3]*node{a, b, c}, tied: true, folds: true})
	case lane.Sqrt32, lane.Sqrt64:
		return g.raw("VSQRT"+packed+" %0, %d", a)
	case lane.Floor32, lane.Floor64:
		return g.round(packed, down, a)
	case lane.RoundEven32, lane.RoundEven64:
		return g.round(packed, toNearest, a)
	case lane.FEq32, lane.FEq64:
		return g.compareFloats(packed, equal, a, b)
	case lane.FLt32, lane.FLt64:
		return g.compareFloats(packed, lessThan, a, b)
	case lane.FMin32, lane.FMin64:
		return g.extreme("VMIN", packed, g.or, a, b)
	case lane.FMax32, lane.FMax64:
		return g.extreme("VMAX", packed, g.and, a, b)
	}
	if stem, ok := floatOps[p]; ok {
		return g.op(stem+packed, a, b)
	}
	return nil
}

func (g *graph) round(packed string, mode int, a *node) *node {
	stem := "VROUND"
	if g.hasMaskRegs {
		stem = "VRNDSCALE"
	}
	return g.raw(fmt.Sprintf("%s%s $%d, %%0, %%d", stem, packed, mode), a)
}

func (g *graph) compareFloats(packed string, predicate int, a, b *node) *node {
	element := map[string]string{"PS": "D", "PD": "Q"}[packed]
	return g.compare(fmt.Sprintf("VCMP%s $%d,", packed, predicate), element, a, b)
}

// extreme is min or max. x86 returns its second operand for equal zeros and
// for a NaN, so it runs both ways: signs merges the zeros, and a NaN loses.
func (g *graph) extreme(stem, packed string, signs func(a, b *node) *node, a, b *node) *node {
	numbers := signs(g.op(stem+packed, a, b), g.op(stem+packed, b, a))
	return g.choose(g.compareFloats(packed, unordered, a, a), b, g.choose(g.compareFloats(packed, unordered, b, b), a, numbers))
}
