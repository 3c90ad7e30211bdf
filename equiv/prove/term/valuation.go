package term

import (
	"math/bits"
	"slices"
)

// A Valuation gives the values of a Builder's terms for one value of each
// variable. Floats are computed as the engine does.
type Valuation struct {
	builder   *Builder
	variables []uint64
	values    []uint64
}

// Valuation starts one from the variables' values, by number.
func (b *Builder) Valuation(variables []uint64) *Valuation {
	return &Valuation{builder: b, variables: variables}
}

// Of is the value of t.
func (v *Valuation) Of(t Term) uint64 {
	for int(t) >= len(v.values) {
		n := &v.builder.nodes[len(v.values)]
		v.values = append(v.values, v.compute(n)&n.width.Mask())
	}
	return v.values[t]
}

func (v *Valuation) compute(n *node) uint64 {
	var x [3]uint64
	for i, operand := range n.operands() {
		x[i] = v.values[operand]
	}
	switch n.kind {
	case constant:
		return n.k
	case variable:
		return v.variables[n.k]
	case concat:
		return x[0]<<(n.width/2) | x[1]
	case extract, sealed:
		return x[0] >> n.k
	case call:
		return bits.ReverseBytes64((x[0] + n.k<<48 + 1) * oddMultiplier) // any function will do
	}
	return compute(n.prim, v.builder.Width(n.args[0]), x)
}

// Lessons are true statements about the floats under the roots that a solver
// knows only by name: what each gives for the operands that it has under v.
func (v *Valuation) Lessons(roots ...Term) (lessons []Term) {
	b := v.builder
	for _, t := range b.cone(roots, nil) {
		n := b.nodes[t]
		if n.prim == nil || !isUninterpreted(n.prim) {
			continue
		}
		lesson := b.Eq(t, b.Like(t, v.Of(t)))
		for _, operand := range n.operands() {
			lesson = b.Or(lesson, b.Not(b.Eq(operand, b.Like(operand, v.Of(operand)))))
		}
		lessons = append(lessons, lesson)
	}
	return lessons
}

// Satisfies reports whether all the bits are set.
func (v *Valuation) Satisfies(bits []Term) bool {
	return !slices.ContainsFunc(bits, func(t Term) bool { return v.Of(t) == 0 })
}
