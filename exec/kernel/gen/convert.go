package main

import (
	"math"

	"github.com/gcnsim/gcnsim/isa/lane"
)

// conversion selects instructions for a primitive that changes format. For any
// other it gives the zero value.
func (g *graph) conversion(p *lane.Prim, a value) value {
	x := g.numbers(a)
	switch p {
	case lane.I32ToF32:
		return narrow(g.toSingle(a.lo))
	case lane.U32ToF32:
		return narrow(g.arithmetic(lane.FMA32, "PS", g.toSingle(g.shr(a.lo, 16)), g.single(1<<16), g.toSingle(g.and(a.lo, g.k(0xffff)))))
	case lane.F32ToI32, lane.F32ToU32:
		return narrow(g.singleToInteger(x, p == lane.F32ToI32))
	case lane.F64ToI32:
		return narrow(g.doubleToInteger(x, math.MinInt32, math.MaxInt32))
	case lane.F64ToU32:
		return narrow(g.doubleToInteger(x, 0, math.MaxUint32))
	case lane.I64ToF64:
		return g.integerToDouble(a)
	case lane.F16ToF32:
		return g.canonical(floats{g.raw("VCVTPH2PS %h0, %d", g.packHalves(a.lo))})
	case lane.F32ToF16:
		return narrow(g.raw("VPMOVZXWD %h0, %d", g.raw("VCVTPS2PH $0, %0, %hd", g.canonical(x).lo)))
	case lane.F32ToF64:
		widen := func(half int) *node {
			return g.raw("VCVTPS2PD %h0, %d", g.op("VPERMD", g.table(func(i int) int { return i/2*4%g.lanes + 2*half + i%2 }), x[0]))
		}
		return g.canonical(floats{widen(0), widen(1)})
	case lane.F64ToF32:
		mnemonic := map[bool]string{false: "VCVTPD2PSY", true: "VCVTPD2PS"}[g.hasMaskRegs]
		round := func(doubles *node) *node { return g.raw("VPMOVZXDQ %h0, %d", g.raw(mnemonic+" %0, %hd", doubles)) }
		return g.canonical(floats{g.words(floats{round(x[0]), round(x[1])}).lo})
	}
	return value{}
}

func (g *graph) single(x float32) *node { return g.k(math.Float32bits(x)) }

func (g *graph) double(x float64) *node {
	bits := math.Float64bits(x)
	return g.numbers(value{g.k(uint32(bits)), g.k(uint32(bits >> 32))})[0]
}

func (g *graph) toSingle(a *node) *node { return g.raw("VCVTDQ2PS %0, %d", a) }

// singleToInteger saturates, where x86 gives the lowest integer for all that is out of range.
func (g *graph) singleToInteger(x floats, signed bool) *node {
	truncate := func(a *node) *node { return g.raw("VCVTTPS2DQ %0, %d", a) }
	below := func(bound float32) *node { return g.compareFloats("PS", lessThan, x[0], g.single(bound)) }
	if signed {
		return g.choose(below(1<<31), truncate(x[0]), g.choose(g.isNaN(x), g.k(0), g.k(math.MaxInt32)))
	}
	large := g.choose(below(1<<32), g.xor(truncate(g.op("VSUBPS", x[0], g.single(1<<31))), g.k(1<<31)), g.k(ones))
	return g.and(g.compareFloats("PS", lessThan, g.k(0), x[0]), g.choose(below(1<<31), truncate(x[0]), large))
}

// doubleToInteger adds a number so large that the integer ends up in the low word.
func (g *graph) doubleToInteger(x floats, lowest, highest float64) *node {
	var shifted floats
	for i, doubles := range x {
		limited := g.op("VMINPD", g.op("VMAXPD", doubles, g.double(lowest)), g.double(highest))
		shifted[i] = g.op("VADDPD", g.round("PD", towardZero, limited), g.double(3<<51))
	}
	return g.choose(g.isNaN(x), g.k(0), g.words(shifted).lo)
}

// integerToDouble puts each word into the mantissa of a double, and adds those.
func (g *graph) integerToDouble(a value) value {
	exponentOf := func(x float64) *node { return g.k(uint32(math.Float64bits(x) >> 32)) }
	low, high := g.numbers(value{a.lo, exponentOf(1 << 52)}), g.numbers(value{g.xor(a.hi, g.k(1<<31)), exponentOf(1 << 84)})
	var sum floats
	for i := range sum {
		sum[i] = g.op("VADDPD", g.op("VSUBPD", high[i], g.double(1<<84+1<<63+1<<52)), low[i])
	}
	return g.canonical(sum)
}

// packHalves gathers the low 16 bits of each lane in a half-width register.
func (g *graph) packHalves(a *node) *node {
	if g.hasMaskRegs {
		return g.raw("VPMOVDW %0, %hd", a)
	}
	a = g.and(a, g.k(0xffff))
	return g.raw("VPERMQ $0x08, %0, %d", g.op("VPACKUSDW", a, a))
}
