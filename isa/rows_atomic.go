package isa

import "github.com/gcnsim/gcnsim/isa/lane"

// An atomic is one read-modify-write, as the flat and buffer families name it
// and as LDS does. Its value is the new contents, from the old ones in A and
// the data in B and C.
type atomic struct {
	name            string // empty if only LDS has it
	stem, suffix    string // in LDS, which puts "_RTN" between them
	on, inLDS       Arch
	typ             Type
	value, flushing expr
	hasSecondData   bool
	alwaysReturns   bool // in LDS
}

func (a atomic) access() Access {
	access := Access{Bytes: int(a.typ.Bits / 8)}
	if a.flushing != nil {
		access.Flushing = lane.NewFunc(a.flushing, nil)
	}
	return access
}

func atomics() []atomic {
	all := floatAtomics()
	for _, z := range sizes {
		all = append(all, integerAtomics(z)...)
	}
	borrows := s0.LtU(s1)
	return append(all,
		atomic{stem: "WRAP", suffix: "B32", inLDS: GFX7Up &^ GFX12, typ: I32, value: borrows.Select(s0.Add(s2), s0.Sub(s1)), hasSecondData: true, alwaysReturns: true},
		atomic{name: "CSUB", stem: "SUB_CLAMP", suffix: "U32", on: GFX1030 | GFX11Up, inLDS: GFX12, typ: I32, value: borrows.Select(k(0), s0.Sub(s1))},
		atomic{name: "COND_SUB_U32", stem: "COND_SUB", suffix: "U32", on: GFX12, inLDS: GFX12, typ: I32, value: borrows.Select(s0, s0.Sub(s1))})
}

func integerAtomics(z size) []atomic {
	old, data, second := z.s0, z.s1, z.s2
	all := []atomic{
		{name: "SWAP", stem: "WRXCHG", suffix: "B", value: data, alwaysReturns: true},
		{name: "ADD", stem: "ADD", suffix: "U", value: old.Add(data)},
		{name: "SUB", stem: "SUB", suffix: "U", value: old.Sub(data)},
		{name: "SMIN", stem: "MIN", suffix: "I", value: old.MinS(data)},
		{name: "UMIN", stem: "MIN", suffix: "U", value: old.MinU(data)},
		{name: "SMAX", stem: "MAX", suffix: "I", value: old.MaxS(data)},
		{name: "UMAX", stem: "MAX", suffix: "U", value: old.MaxU(data)},
		{name: "AND", stem: "AND", suffix: "B", value: old.And(data)},
		{name: "OR", stem: "OR", suffix: "B", value: old.Or(data)},
		{name: "XOR", stem: "XOR", suffix: "B", value: old.Xor(data)},
		{name: "INC", stem: "INC", suffix: "U", value: old.LtU(data).Select(old.Add(k(1)), k(0))},
		{name: "DEC", stem: "DEC", suffix: "U", value: old.Eq(k(0)).Or(data.LtU(old)).Select(data, old.Sub(k(1)))},
		{name: "CMPSWAP", stem: "CMPSTORE", suffix: "B", inLDS: GFX11Up, value: old.Eq(second).Select(data, old), hasSecondData: true},
		{stem: "CMPST", suffix: "B", inLDS: GFX6To10, value: old.Eq(data).Select(second, old), hasSecondData: true},
		{stem: "MSKOR", suffix: "B", value: old.AndNot(data).Or(second), hasSecondData: true},
		{stem: "RSUB", suffix: "U", value: data.Sub(old)},
	}
	for i := range all {
		a := &all[i]
		if a.typ, a.on, a.suffix = z.typ, AnyArch, a.suffix+z.suffix; a.inLDS == 0 {
			a.inLDS = AnyArch
		}
		if a.name != "" && z.typ == I64 {
			a.name += "_X2"
		}
	}
	return all
}

func floatAtomics() []atomic {
	const ordersSingles, ordersDoubles = GFX6To7 | GFX10Up, GFX6To7 | GFX10 | CDNA2Up
	flush := func(x expr) expr { return Flush(lane.Single, x) }
	// A bfloat is the top of a single, which has enough bits for rounding twice to do no harm.
	addBFloats := func(a, b expr) expr {
		sum := single.add(fromBFloat(a), fromBFloat(b))
		return high16(single.isNaN(sum).Select(sum, sum.Add(k(0x7fff)).Add(high16(sum).And(k(1)))))
	}
	pairwise := func(add operator) expr { return pack16(add(s0, s1), add(high16(s0), high16(s1))) }
	return []atomic{
		{name: "ADD_F32", stem: "ADD", suffix: "F32", on: CDNA | GFX11Up, inLDS: GFX8Up, typ: F32, value: single.add(s0, s1), flushing: flush(single.add(flush(s0), flush(s1)))},
		{name: "ADD_F64", stem: "ADD", suffix: "F64", on: CDNA2Up, inLDS: CDNA2Up, typ: F64, value: double.add(d0, d1)},
		{name: "FMIN", stem: "MIN", suffix: "F32", on: ordersSingles, inLDS: AnyArch, typ: F32, value: single.minNum(s0, s1)},
		{name: "FMAX", stem: "MAX", suffix: "F32", on: ordersSingles, inLDS: AnyArch, typ: F32, value: single.maxNum(s0, s1)},
		{name: "MIN_F64", stem: "MIN", suffix: "F64", on: ordersDoubles, inLDS: AnyArch, typ: F64, value: double.minNum(d0, d1)},
		{name: "MAX_F64", stem: "MAX", suffix: "F64", on: ordersDoubles, inLDS: AnyArch, typ: F64, value: double.maxNum(d0, d1)},
		{name: "FCMPSWAP", stem: "CMPSTORE", suffix: "F32", on: ordersSingles, inLDS: GFX11, typ: F32, value: single.equal(s0, s2).Select(s1, s0), hasSecondData: true},
		{name: "FCMPSWAP_X2", stem: "CMPSTORE", suffix: "F64", on: GFX6To7 | GFX10, inLDS: GFX11, typ: F64, value: double.equal(d0, d2).Select(d1, d0), hasSecondData: true},
		{stem: "CMPST", suffix: "F32", inLDS: GFX6To10, typ: F32, value: single.equal(s0, s1).Select(s2, s0), hasSecondData: true},
		{stem: "CMPST", suffix: "F64", inLDS: GFX6To10, typ: F64, value: double.equal(d0, d1).Select(d2, d0), hasSecondData: true},
		{name: "PK_ADD_F16", stem: "PK_ADD", suffix: "F16", on: CDNA | GFX12, inLDS: CDNA3Up | GFX12, typ: V2F16, value: pairwise(half.add)},
		{name: "PK_ADD_BF16", stem: "PK_ADD", suffix: "BF16", on: CDNA3Up | GFX12, inLDS: CDNA3Up | GFX12, typ: I32, value: pairwise(addBFloats)},
	}
}
