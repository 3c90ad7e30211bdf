package term

import "slices"

// The limits on splitting a query into cases.
const (
	maxSplits     = 24
	maxSplitNodes = 2000
)

// ByCases is a query that has a solution just if q has, or nil if q plainly has
// none. It simplifies q, in the scratch builder, for both values of the one-bit
// variables nearest its roots. Most rewrites of masked code then cancel,
// multiplications and all. If that makes q no smaller, it gives q.
func (q *Query) ByCases(scratch *Builder) *Query {
	if len(q.nodes) > maxSplitNodes {
		return q
	}
	scratch.Reset()
	copies, whole := map[Term]Term{}, True
	for i, n := range q.nodes {
		copies[Term(i)] = scratch.rebuild(n, copies)
	}
	for _, root := range q.roots {
		whole = scratch.And(whole, copies[root])
	}
	cases := scratch.cases(whole)
	if len(cases) == 0 {
		return nil
	}
	if rest := scratch.Query(nil, scratch.Any(cases...)); len(rest.nodes) < len(q.nodes) {
		return rest
	}
	return q
}

// cases lists terms, of which one can be set just if whole can.
func (b *Builder) cases(whole Term) (cases []Term) {
	open, seen := []Term{whole}, map[Term]bool{False: true}
	for splits := 0; len(open) > 0; {
		t := open[0]
		if open = open[1:]; seen[t] {
			continue
		}
		seen[t] = true
		if bit, ok := b.nearestBit(t); ok && splits < maxSplits {
			open, splits = append(open, b.substituted(t, bit, True), b.substituted(t, bit, False)), splits+1
		} else {
			cases = append(cases, t)
		}
	}
	return cases
}

// nearestBit finds the one-bit variable that is the fewest steps under t.
func (b *Builder) nearestBit(t Term) (bit Term, ok bool) {
	queue, seen := []Term{t}, map[Term]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		switch n := &b.nodes[queue[0]]; {
		case n.kind == variable && n.width == 1:
			return queue[0], true
		case !seen[queue[0]]:
			seen[queue[0]], queue = true, append(queue, n.operands()...)
		}
	}
	return False, false
}

func (b *Builder) substituted(root, old, replacement Term) Term {
	copies := map[Term]Term{}
	for _, t := range b.cone([]Term{root}, nil) {
		switch n := b.nodes[t]; {
		case t == old:
			copies[t] = replacement
		case slices.ContainsFunc(n.operands(), func(x Term) bool { return copies[x] != x }):
			copies[t] = b.rebuild(n, copies)
		default:
			copies[t] = t
		}
	}
	return copies[root]
}

// rebuild makes a node in b, from the copies of its operands.
func (b *Builder) rebuild(n node, copies map[Term]Term) Term {
	for i, operand := range n.operands() {
		n.args[i] = copies[operand]
	}
	switch {
	case n.kind == primitive:
		return b.Apply(n.prim, n.width, n.args)
	case n.kind == sealed:
		return n.args[0]
	case n.kind == concat:
		return b.Concat(n.args[0], n.args[1])
	case n.kind == extract && n.width == 1:
		return b.Bit(n.args[0], int(n.k))
	case n.kind == extract:
		high, low := b.Halves(n.args[0])
		return [2]Term{low, high}[n.k/32]
	}
	return b.intern(n)
}
