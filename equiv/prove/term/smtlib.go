package term

import (
	"fmt"
	"strings"

	"github.com/gcnsim/gcnsim/isa/lane"
)

// A spelling writes a primitive in SMT-LIB, for a first operand of width w.
// One-bit terms are Booleans there, and all others bit-vectors.
type spelling func(w int, x []string) string

// spellings has the integer primitives. Simplification removes those that only resize.
var spellings = map[*lane.Prim]spelling{
	lane.Add: named("bvadd"), lane.Sub: named("bvsub"), lane.Mul: named("bvmul"),
	lane.And: named("bvand"), lane.Or: named("bvor"), lane.Xor: named("bvxor"),
	lane.Shl: shift("bvshl"), lane.LShr: shift("bvlshr"), lane.AShr: shift("bvashr"),
	lane.Eq: named("="), lane.LtU: named("bvult"), lane.LtS: named("bvslt"),
	lane.MinU: extreme("bvult"), lane.MaxU: extreme("bvugt"), lane.MinS: extreme("bvslt"), lane.MaxS: extreme("bvsgt"),
	lane.Select: named("ite"), lane.ZExt: nil, lane.SExt: nil, lane.Trunc: nil,
	lane.Reverse: reverse, lane.PopCount: popCount, lane.LeadingZeros: leadingZeros,
}

// Encodes reports whether p has a meaning as a term.
func Encodes(p *lane.Prim) bool {
	_, ok := spellings[p]
	return ok || p.IsFloat()
}

func list(items ...string) string { return "(" + strings.Join(items, " ") + ")" }

func literal(w int, value uint64) string { return fmt.Sprintf("(_ bv%d %d)", value, w) }

func bitOf(x string, i int) string { return fmt.Sprintf("((_ extract %d %d) %s)", i, i, x) }

func widened(x string, by int) string { return fmt.Sprintf("((_ zero_extend %d) %s)", by, x) }

func sort(w lane.Width) string {
	if w == 1 {
		return "Bool"
	}
	return fmt.Sprintf("(_ BitVec %d)", w)
}

func named(name string) spelling {
	return func(_ int, x []string) string { return list(name, strings.Join(x, " ")) }
}

func shift(name string) spelling {
	return func(w int, x []string) string {
		return list(name, x[0], widened(list("bvand", x[1], literal(32, uint64(w-1))), w-32))
	}
}

func extreme(wins string) spelling {
	return func(_ int, x []string) string { return list("ite", list(wins, x[0], x[1]), x[0], x[1]) }
}

func reverse(w int, x []string) string {
	text := bitOf(x[0], 0)
	for i := 1; i < w; i++ {
		text = list("concat", text, bitOf(x[0], i))
	}
	return text
}

func popCount(w int, x []string) string {
	const countBits = 7
	text := literal(countBits, 0)
	for i := range w {
		text = list("bvadd", text, widened(bitOf(x[0], i), countBits-1))
	}
	return widened(text, 32-countBits)
}

func leadingZeros(w int, x []string) string {
	text := literal(32, uint64(w))
	for i := range w {
		text = list("ite", list("=", bitOf(x[0], i), "#b1"), literal(32, uint64(w-1-i)), text)
	}
	return text
}

// Names are what Script calls the variables.
func (q *Query) Names() []string {
	names := make([]string, len(q.Variables))
	for i := range names {
		names[i] = fmt.Sprint("v", i)
	}
	return names
}

// A script is SMT-LIB text in the making.
type script struct {
	declarations strings.Builder
	functions    map[string]bool // those declared
	axioms       []string
}

// Script states q in SMT-LIB, up to but without check-sat.
func (q *Query) Script() string {
	s, names, variables := script{functions: map[string]bool{}}, make([]string, len(q.nodes)), q.Names()
	var bindings strings.Builder
	depth := 0
	for i := range q.nodes {
		switch n := &q.nodes[i]; {
		case n.kind == constant && n.width == 1:
			names[i] = fmt.Sprint(n.k == 1)
		case n.kind == constant:
			names[i] = literal(int(n.width), n.k)
		case n.kind == variable:
			names[i] = variables[n.k]
			s.declarations.WriteString(list("declare-fun", names[i], "()", sort(n.width)))
		default:
			names[i] = fmt.Sprint("t", i)
			fmt.Fprintf(&bindings, "(let ((%s %s))\n", names[i], s.spell(q, n, names))
			depth++
		}
	}
	claims := append([]string{"and", "true"}, s.axioms...)
	for _, root := range q.roots {
		claims = append(claims, names[root])
	}
	logic := "QF_BV"
	if len(s.functions) > 0 {
		logic = "QF_UFBV"
	}
	return fmt.Sprintf("(set-logic %s)\n%s\n(assert %s%s%s)\n", logic, &s.declarations, &bindings, list(claims...), strings.Repeat(")", depth))
}

func (s *script) spell(q *Query, n *node, names []string) string {
	var x []string
	var widths []lane.Width
	for _, operand := range n.operands() {
		x, widths = append(x, names[operand]), append(widths, q.nodes[operand].width)
	}
	switch {
	case n.kind == concat && n.width == 2:
		return list("concat", list("ite", x[0], "#b1 #b0"), list("ite", x[1], "#b1 #b0"))
	case n.kind == concat:
		return list("concat", x[0], x[1])
	case n.kind == extract && n.width == 1:
		return list("=", bitOf(x[0], int(n.k)), "#b1")
	case n.kind == extract:
		return fmt.Sprintf("((_ extract %d %d) %s)", n.k+uint64(n.width)-1, n.k, x[0])
	case n.kind == sealed:
		return x[0]
	case n.kind == call:
		return named(s.declare(fmt.Sprint("f", n.k), widths, n.width))(0, x)
	case n.prim.IsFloat():
		return s.spellFloat(n, widths, x)
	}
	return spellings[n.prim](int(widths[0]), x)
}

// declare names the uninterpreted function of that stem and those widths.
func (s *script) declare(stem string, operands []lane.Width, result lane.Width) string {
	var sorts []string
	for _, w := range operands {
		stem, sorts = fmt.Sprint(stem, "_", w), append(sorts, sort(w))
	}
	if !s.functions[stem] {
		s.functions[stem] = true
		s.declarations.WriteString(list("declare-fun", stem, list(sorts...), sort(result)))
	}
	return stem
}
