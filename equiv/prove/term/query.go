package term

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
)

// A Query asks whether some bits can all be set. It stands apart from its
// Builder and numbers its nodes afresh, so the same question about another
// lane, or another program, is an equal Query.
type Query struct {
	nodes []node
	roots []Term
	// Variables are the Builder's numbers for the query's variables, in the
	// order of Names. A term that was cut has -1.
	Variables []int
}

// A Cut is a set of terms to be taken for variables. That only adds solutions.
type Cut map[Term]bool

// cone lists the terms under the roots, operands first, down to the cut.
func (b *Builder) cone(roots []Term, cut Cut) (order []Term) {
	seen := map[Term]bool{}
	var visit func(Term)
	visit = func(t Term) {
		if seen[t] {
			return
		}
		if seen[t] = true; !cut[t] {
			for _, operand := range b.nodes[t].operands() {
				visit(operand)
			}
		}
		order = append(order, t)
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}

// Query asks whether the roots can all be set.
func (b *Builder) Query(cut Cut, roots ...Term) *Query {
	order := b.cone(roots, cut)
	q, local, functions := &Query{nodes: make([]node, len(order))}, make(map[Term]Term, len(order)), map[uint64]uint64{}
	for i, t := range order {
		n := b.nodes[t]
		switch {
		case cut[t]:
			n, q.Variables = node{kind: variable, width: n.width, k: uint64(len(q.Variables))}, append(q.Variables, -1)
		case n.kind == variable:
			n.k, q.Variables = uint64(len(q.Variables)), append(q.Variables, int(n.k))
		case n.kind == call:
			if _, ok := functions[n.k]; !ok {
				functions[n.k] = uint64(len(functions))
			}
			n.k = functions[n.k]
		}
		for j, operand := range n.operands() {
			n.args[j] = local[operand]
		}
		q.nodes[i], local[t] = n, Term(i)
	}
	for _, root := range roots {
		q.roots = append(q.roots, local[root])
	}
	return q
}

// Size is the number of terms in q.
func (q *Query) Size() int { return len(q.nodes) }

// A Key is equal for equal queries alone.
type Key [sha256.Size]byte

// Key identifies q.
func (q *Query) Key() Key {
	data := binary.AppendUvarint(make([]byte, 0, 12*len(q.nodes)), uint64(len(q.nodes)))
	for i := range q.nodes {
		n := &q.nodes[i]
		data = binary.AppendUvarint(append(data, byte(n.kind), byte(n.width)), n.k)
		if n.prim != nil {
			data = append(append(data, n.prim.Name...), 0)
		}
		for _, operand := range n.operands() {
			data = binary.AppendUvarint(data, uint64(operand))
		}
	}
	for _, root := range q.roots {
		data = binary.AppendUvarint(data, uint64(root))
	}
	return sha256.Sum256(data)
}

// Shared finds where the terms under two sets of roots meet, and cuts slack
// levels below that. Logic is never cut, only its atoms.
func (b *Builder) Shared(left, right []Term, slack int) Cut {
	type reach struct {
		sides uint8
		slack int
	}
	const bothSides = 3
	cut, reached := Cut{}, map[Term]reach{}
	var pending []Term // ascending, so that a term comes off after all its users
	push := func(terms []Term, r reach) {
		for _, t := range terms {
			old, ok := reached[t]
			if reached[t] = (reach{old.sides | r.sides, max(old.slack, r.slack)}); !ok {
				i, _ := slices.BinarySearch(pending, t)
				pending = slices.Insert(pending, i, t)
			}
		}
	}
	isOneSided := func(t Term) bool {
		r, ok := reached[t]
		return ok && r.sides != bothSides && b.nodes[t].kind != constant
	}
	push(left, reach{1, slack})
	push(right, reach{2, slack})
	for len(pending) > 0 {
		t := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch n, r := &b.nodes[t], reached[t]; {
		case n.kind == extract && n.width == 1 && b.nodes[n.args[0]].kind == variable:
			cut[t] = true // a bit of a mask that is an input: which one would set each lane apart
		case r.sides != bothSides || n.isDecision() || n.arity == 0 || b.isChoiceOfConstants(n):
			push(n.operands(), r)
		case slices.ContainsFunc(n.operands(), isOneSided):
			push(n.operands(), r) // simplification has looked into t on that side
		case r.slack > 0:
			push(n.operands(), reach{bothSides, r.slack - 1})
		default:
			cut[t] = true
		}
	}
	return cut
}
