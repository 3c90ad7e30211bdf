package term

import "github.com/gcnsim/gcnsim/isa/lane"

// A floatText writes SMT-LIB about the bit patterns of one format.
type floatText struct{ lane.Format }

// exactFloats are cheap enough to spell out.
var exactFloats = map[*lane.Prim]func(f floatText, x, y string) string{
	lane.FEq32: floatText.equal, lane.FEq64: floatText.equal,
	lane.FLt32: floatText.less, lane.FLt64: floatText.less,
	lane.FMin32: floatText.minimum, lane.FMin64: floatText.minimum,
	lane.FMax32: floatText.maximum, lane.FMax64: floatText.maximum,
}

// neutralFloats are the operands with which a primitive gives back the other.
var neutralFloats = map[*lane.Prim]uint64{
	lane.FAdd32: lane.Single.Sign(), lane.FAdd64: lane.Double.Sign(),
	lane.FMul32: lane.Single.PowerOfTwo(0), lane.FMul64: lane.Double.PowerOfTwo(0),
}

func isUninterpreted(p *lane.Prim) bool { return p.IsFloat() && exactFloats[p] == nil }

// spellFloat tells the solver no more of most floats than that they are
// functions, whether they commute, and what is neutral to them.
func (s *script) spellFloat(n *node, widths []lane.Width, x []string) string {
	f := floatText{n.prim.Operands[0]}
	if exact := exactFloats[n.prim]; exact != nil {
		return exact(f, x[0], x[1])
	}
	apply := named(s.declare(n.prim.Name, widths, n.width))
	text := apply(0, x)
	if n.prim.Commutative {
		s.axioms = append(s.axioms, list("=", text, apply(0, append([]string{x[1], x[0]}, x[2:]...))))
	}
	if neutral, ok := neutralFloats[n.prim]; ok {
		for i := range x {
			text = list("ite", list("=", x[i], f.literal(neutral)), f.result(x[1-i]), text)
		}
	}
	return text
}

func (f floatText) literal(value uint64) string { return literal(int(f.Width()), value) }

func (f floatText) magnitude(x string) string { return list("bvand", x, f.literal(f.Sign()-1)) }

func (f floatText) isNaN(x string) string {
	return list("bvugt", f.magnitude(x), f.literal(f.Exponent()))
}

// result is x as arithmetic gives it: there is only one NaN.
func (f floatText) result(x string) string {
	return list("ite", f.isNaN(x), f.literal(f.Exponent()|f.Quiet()), x)
}

// below orders numbers, with -0 under +0.
func (f floatText) below(x, y string) string {
	rank := func(x string) string {
		return list("ite", list("bvslt", x, f.literal(0)), list("bvxor", x, f.literal(f.Sign()-1)), x)
	}
	return list("bvslt", rank(x), rank(y))
}

func (f floatText) ordered(x, y string) string {
	return list("not", list("or", f.isNaN(x), f.isNaN(y)))
}

func (f floatText) bothZero(x, y string) string {
	return list("=", f.magnitude(list("bvor", x, y)), f.literal(0))
}

func (f floatText) equal(x, y string) string {
	return list("and", f.ordered(x, y), list("or", list("=", x, y), f.bothZero(x, y)))
}

func (f floatText) less(x, y string) string {
	return list("and", f.ordered(x, y), f.below(x, y), list("not", f.bothZero(x, y)))
}

func (f floatText) minimum(x, y string) string { return f.pick(f.below(x, y), x, y) }
func (f floatText) maximum(x, y string) string { return f.pick(f.below(y, x), x, y) }

// pick is x if it wins and y if not, but a NaN loses to a number.
func (f floatText) pick(wins, x, y string) string {
	return list("ite", f.isNaN(x), f.result(y), list("ite", list("or", f.isNaN(y), wins), x, y))
}
