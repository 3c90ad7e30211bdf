package main

import (
	"fmt"

	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/lane/prim"
)

// The predicates of VCMPPS and VCMPPD, and the rounding modes of VROUNDPS.
const (
	equal, lessThan, unordered = 0x00, 0x11, 0x03
	toNearest, down            = 8, 9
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
	if p.Operands[0] == lane.Single {
		result = narrow(g.arithmetic(p, "PS", a.lo, b.lo, c.lo))
	} else if p.Operands[0] == lane.Double {
		x, y, z := g.interleave(a), g.interleave(b), g.interleave(c)
		result = g.separate(g.arithmetic(p, "PD", x[0], y[0], z[0]), g.arithmetic(p, "PD", x[1], y[1], z[1]))
	}
	switch {
	case result.lo == nil:
		return value{}, false
	case p.Result == lane.Integer:
		return narrow(result.lo), true
	}
	return g.canonical(result), true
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

// interleave turns low and high words into two vectors of doubles. Within each
// four lanes, the first holds lanes 0 and 1 and the second 2 and 3.
func (g *graph) interleave(v value) (doubles [2]*node) {
	if v.isWide() {
		doubles = [2]*node{g.op("VPUNPCKLDQ", v.lo, v.hi), g.op("VPUNPCKHDQ", v.lo, v.hi)}
	}
	return doubles
}

func (g *graph) separate(first, second *node) value {
	if first == nil {
		return value{}
	}
	return value{g.op("VSHUFPS $0x88,", first, second), g.op("VSHUFPS $0xdd,", first, second)}
}

func (g *graph) isNaN(v value) *node {
	if !v.isWide() {
		return g.compareFloats("PS", unordered, v.lo, v.lo)
	}
	x := g.interleave(v)
	return g.separate(g.compareFloats("PD", unordered, x[0], x[0]), g.compareFloats("PD", unordered, x[1], x[1])).lo
}

// canonical replaces any NaN with the one that package prim gives.
func (g *graph) canonical(v value) value {
	if v.isWide() {
		return g.chooseValue(g.isNaN(v), value{g.k(0), g.k(prim.NaN64 >> 32)}, v)
	}
	return narrow(g.choose(g.isNaN(v), g.k(prim.NaN32), v.lo))
}

const twoTo16, twoTo31, twoTo32 = 0x47800000, 0x4f000000, 0x4f800000

func (g *graph) conversion(p *lane.Prim, a value) value {
	toFloat := func(x *node) *node { return g.raw("VCVTDQ2PS %0, %d", x) }
	toInteger := func(x *node) *node { return g.raw("VCVTTPS2DQ %0, %d", x) }
	below := func(bound uint32) *node { return g.compareFloats("PS", lessThan, a.lo, g.k(bound)) }
	switch p {
	case lane.I32ToF32:
		return narrow(toFloat(a.lo))
	case lane.U32ToF32:
		return narrow(g.arithmetic(lane.FMA32, "PS", toFloat(g.shr(a.lo, 16)), g.k(twoTo16), toFloat(g.and(a.lo, g.k(0xffff)))))
	case lane.F32ToI32:
		return narrow(g.choose(below(twoTo31), toInteger(a.lo), g.choose(g.isNaN(a), g.k(0), g.k(1<<31-1))))
	case lane.F32ToU32:
		large := g.choose(below(twoTo32), g.xor(toInteger(g.op("VSUBPS", a.lo, g.k(twoTo31))), g.k(1<<31)), g.k(ones))
		return narrow(g.and(g.compareFloats("PS", lessThan, g.k(0), a.lo), g.choose(below(twoTo31), toInteger(a.lo), large)))
	case lane.F16ToF32:
		return g.canonical(narrow(g.raw("VCVTPH2PS %h0, %d", g.packHalves(a.lo))))
	case lane.F32ToF16:
		halves := g.raw("VCVTPS2PH $0, %0, %hd", g.canonical(a).lo)
		return narrow(g.raw("VPMOVZXWD %h0, %d", halves))
	case lane.F32ToF64:
		widen := func(half int) *node {
			return g.raw("VCVTPS2PD %h0, %d", g.op("VPERMD", g.table(func(i int) int { return i/2*4%g.lanes + 2*half + i%2 }), a.lo))
		}
		return g.canonical(g.separate(widen(0), widen(1)))
	case lane.F64ToF32:
		mnemonic := map[bool]string{false: "VCVTPD2PSY", true: "VCVTPD2PS"}[g.hasMaskRegs]
		round := func(doubles *node) *node { return g.raw("VPMOVZXDQ %h0, %d", g.raw(mnemonic+" %0, %hd", doubles)) }
		x := g.interleave(a)
		return g.canonical(narrow(g.separate(round(x[0]), round(x[1])).lo))
	}
	return value{}
}

// packHalves gathers the low 16 bits of each lane in a half-width register.
func (g *graph) packHalves(a *node) *node {
	if g.hasMaskRegs {
		return g.raw("VPMOVDW %0, %hd", a)
	}
	a = g.and(a, g.k(0xffff))
	return g.raw("VPERMQ $0x08, %0, %d", g.op("VPACKUSDW", a, a))
}
