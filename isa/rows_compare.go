package isa

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa/lane"
)

// A relation is a comparison, with the one that holds of the swapped operands.
type relation struct {
	name, swapped string
	holds         expr
}

// integerRelations are the six orderings; the encodings differ on what to call "not equal".
func integerRelations(less func(a, b expr) expr, a, b expr, unequal string) []relation {
	return []relation{
		{"LT", "GT", less(a, b)}, {"EQ", "EQ", a.Eq(b)}, {"LE", "GE", less(b, a).Not()},
		{"GT", "LT", less(b, a)}, {unequal, unequal, a.Ne(b)}, {"GE", "LE", less(a, b).Not()},
	}
}

func floatRelations(p *precision) []relation {
	a, b := p.s0, p.s1
	less, equal, greater := p.less(a, b), p.equal(a, b), p.less(b, a)
	ordered := p.equal(a, a).And(p.equal(b, b))
	relations := []relation{
		{"LT", "GT", less}, {"EQ", "EQ", equal}, {"LE", "GE", less.Or(equal)},
		{"GT", "LT", greater}, {"LG", "LG", less.Or(greater)}, {"GE", "LE", greater.Or(equal)},
	}
	for _, r := range relations {
		relations = append(relations, relation{"N" + r.name, "N" + r.swapped, r.holds.Not()})
	}
	return append(relations, relation{"O", "O", ordered}, relation{"U", "U", ordered.Not()})
}

func constantRelations(always string) []relation {
	return []relation{{"F", "F", k(0)}, {always, always, k(1)}}
}

// compareRows makes a row like the model for each relation.
func compareRows(prefix, suffix string, model Row, relations []relation) []Row {
	rows := make([]Row, len(relations))
	for i, r := range relations {
		rows[i] = model
		rows[i].Name, rows[i].Flag = prefix+r.name+suffix, r.holds
		if r.swapped != "" {
			rows[i].Twin = prefix + r.swapped + suffix
		}
	}
	return rows
}

func comparing(operand Type, on Arch) Row { return Row{Sig: sig(Type{}, operand, operand), On: on} }

func sopcRows() []Row {
	rows := slices.Concat(
		compareRows("S_CMP_", "_I32", comparing(I32, AnyArch), integerRelations(expr.LtS, s0, s1, "LG")),
		compareRows("S_CMP_", "_U32", comparing(I32, AnyArch), integerRelations(expr.LtU, s0, s1, "LG")),
		compareRows("S_CMP_", "_U64", comparing(I64, GFX8Up), []relation{{"EQ", "EQ", d0.Eq(d1)}, {"LG", "LG", d0.Ne(d1)}}),
		compareRows("S_CMP_", "_F16", comparing(F16, GFX12), floatRelations(half)),
		compareRows("S_CMP_", "_F32", comparing(F32, GFX12), floatRelations(single)))
	for _, z := range sizes {
		isSet := z.s0.LShr(s1).Trunc(1)
		rows = append(rows,
			Row{Name: "S_BITCMP0_B" + z.suffix, Sig: sig(Type{}, z.typ, I32), Flag: isSet.Not()},
			Row{Name: "S_BITCMP1_B" + z.suffix, Sig: sig(Type{}, z.typ, I32), Flag: isSet})
	}
	return rows
}

func vopcRows() []Row {
	rows := make([]Row, 0, 300)
	add := func(suffix string, model Row, relations []relation) {
		rows = append(rows, compareRows("V_CMP_", suffix, model, relations)...)
		before, after := with(WritesExec, model), with(WritesExec|OnlyExec, model)
		before.On, after.On = model.On&GFX6To9, model.On&GFX10Up
		rows = append(rows, compareRows("V_CMPX_", suffix, before, relations)...)
		if model.Has(RawFloats) {
			after.Traits |= HasModifiers
		}
		if after.On != 0 {
			rows = append(rows, compareRows("V_CMPX_", suffix+noMaskDst, after, relations)...)
		}
	}
	addIntegers := func(suffix string, operand Type, on, constantsOn Arch, less operator, a, b expr) {
		add(suffix, comparing(operand, on), integerRelations(less, a, b, "NE"))
		add(suffix, comparing(operand, constantsOn), constantRelations("T"))
	}
	addIntegers("_I16", I16, GFX8Up, GFX8To9, expr.LtS, i16s0, i16s1)
	addIntegers("_U16", I16, GFX8Up, GFX8To9, expr.LtS, u16s0, u16s1)
	for _, z := range sizes {
		addIntegers("_I"+z.suffix, z.typ, AnyArch, AnyArch&^GFX12, expr.LtS, z.s0, z.s1)
		addIntegers("_U"+z.suffix, z.typ, AnyArch, AnyArch&^GFX12, expr.LtU, z.s0, z.s1)
	}
	for _, p := range precisions {
		add(p.suffix, comparing(p.typ, p.on), floatRelations(p))
		add(p.suffix, comparing(p.typ, p.on&^GFX12), constantRelations("TRU"))
		add(p.suffix, Row{Sig: sig(Type{}, p.typ, p.integer), On: p.on, Traits: RawFloats},
			[]relation{{name: "CLASS", holds: s1.LShr(classOf(p)).Trunc(1)}})
	}
	return rows
}

// noMaskDst ends the names of the comparisons that write only EXEC.
const noMaskDst = "_nosdst"

// classOf numbers the kinds of src0: signalling and quiet NaN, then from minus
// infinity through normal, denormal and zero up to plus infinity.
func classOf(p *precision) expr {
	x := p.s0
	magnitude := Magnitude(p.Format, x)
	beyondZero := nonZero(magnitude).ZExt(32).
		Add(lane.K(p.Mantissa()).LtS(magnitude).ZExt(32)).
		Add(p.isInfinite(x).ZExt(32))
	number := p.isNegative(x).Select(k(5).Sub(beyondZero), k(6).Add(beyondZero))
	return IsNaN(p.Format, x).Select(nonZero(x.And(lane.K(p.Quiet()))).ZExt(32), number)
}
