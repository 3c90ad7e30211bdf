package isa

import "github.com/gcnsim/gcnsim/isa/lane"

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

func floatRelations(lessThan, equalTo *lane.Prim, a, b expr) []relation {
	less, equal, greater := lessThan.Of(a, b), equalTo.Of(a, b), lessThan.Of(b, a)
	ordered := equalTo.Of(a, a).And(equalTo.Of(b, b))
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

func compareRows(prefix, suffix string, operand Type, traits Trait, relations []relation) []Row {
	rows := make([]Row, len(relations))
	for i, r := range relations {
		rows[i] = Row{
			Name: prefix + r.name + suffix, Twin: prefix + r.swapped + suffix,
			Sig: sig(Type{}, operand, operand), Flag: r.holds, Traits: traits,
		}
	}
	return rows
}

func sopcRows() []Row {
	return append(
		compareRows("S_CMP_", "_I32", I32, 0, integerRelations(expr.LtS, s0, s1, "LG")),
		compareRows("S_CMP_", "_U32", I32, 0, integerRelations(expr.LtU, s0, s1, "LG"))...)
}

func vopcRows() []Row {
	var rows []Row
	add := func(suffix string, operand Type, relations []relation, always string) {
		relations = append(relations, constantRelations(always)...)
		rows = append(rows, compareRows("V_CMP_", suffix, operand, 0, relations)...)
		rows = append(rows, compareRows("V_CMPX_", suffix, operand, WritesExec, relations)...)
	}
	add("_I32", I32, integerRelations(expr.LtS, s0, s1, "NE"), "T")
	add("_U32", I32, integerRelations(expr.LtU, s0, s1, "NE"), "T")
	add("_F32", F32, floatRelations(lane.FLt32, lane.FEq32, s0, s1), "TRU")
	return rows
}
