package term

import "github.com/gcnsim/gcnsim/isa/lane"

// A one-bit term is a constant, an atom, or a Select on an atom between terms
// whose atoms are all older. That makes equivalent logic on the same atoms equal.

func (n *node) isDecision() bool { return n.prim == lane.Select && n.width == 1 }

// top is the newest atom of a one-bit term, or the term itself if it is constant.
func (b *Builder) top(t Term) Term {
	if n := &b.nodes[t]; n.isDecision() {
		return n.args[0]
	}
	return t
}

// branches are t with an atom, no older than its top, set and clear.
func (b *Builder) branches(t, atom Term) (set, unset Term) {
	switch n := &b.nodes[t]; {
	case t == atom:
		return True, False
	case n.isDecision() && n.args[0] == atom:
		return n.args[1], n.args[2]
	}
	return t, t
}

// maxBranches is the size at which a diagram becomes an atom, since some logic,
// such as picking a lane by its number, has no small one.
const maxBranches = 200

// logic is Select on one-bit terms.
func (b *Builder) logic(c, yes, no Term) Term {
	t := b.decide(c, yes, no)
	if b.nodes[t].branches < maxBranches {
		return t
	}
	return b.intern(node{kind: sealed, width: 1, arity: 1, args: [3]Term{t}})
}

func (b *Builder) decide(c, yes, no Term) Term {
	switch {
	case c == True || yes == no:
		return yes
	case c == False:
		return no
	case (yes == True || yes == c) && (no == False || no == c):
		return c
	}
	q := question{askDecide, c, yes, no}
	if known, ok := b.memo[q]; ok {
		return known
	}
	atom := max(b.top(c), b.top(yes), b.top(no))
	c1, c0 := b.branches(c, atom)
	yes1, yes0 := b.branches(yes, atom)
	no1, no0 := b.branches(no, atom)
	return b.remember(q, b.decision(atom, b.decide(c1, yes1, no1), b.decide(c0, yes0, no0)))
}

func (b *Builder) decision(atom, set, unset Term) Term {
	switch {
	case set == unset:
		return set
	case set == True && unset == False:
		return atom
	}
	branches := min(1+int(b.nodes[set].branches)+int(b.nodes[unset].branches), maxBranches)
	return b.intern(node{kind: primitive, prim: lane.Select, width: 1, arity: 3, args: [3]Term{atom, set, unset}, branches: uint8(branches)})
}

// restrict is Given for one-bit terms: Coudert and Madre's operator.
func (b *Builder) restrict(t, care Term) Term {
	switch {
	case care <= True || t <= True:
		return t
	case t == care:
		return True
	}
	q := question{askRestrict, t, care, 0}
	if known, ok := b.memo[q]; ok {
		return known
	}
	atom := max(b.top(t), b.top(care))
	t1, t0 := b.branches(t, atom)
	switch care1, care0 := b.branches(care, atom); {
	case care0 == False:
		t = b.restrict(t1, care1)
	case care1 == False:
		t = b.restrict(t0, care0)
	case t1 == t0:
		t = b.restrict(t, b.decide(care1, True, care0))
	default:
		t = b.decision(atom, b.restrict(t1, care1), b.restrict(t0, care0))
	}
	return b.remember(q, t)
}

// Given is a term, often simpler, that equals t wherever the fact holds.
func (b *Builder) Given(t, fact Term) Term {
	if b.Width(t) == 1 {
		return b.restrict(t, fact)
	}
	for fact > True && b.nodes[t].prim == lane.Select {
		args := b.nodes[t].args
		switch c := b.restrict(args[0], fact); c {
		case True:
			t = args[1]
		case False:
			t = args[2]
		case args[0]:
			return t
		default:
			return b.choice(c, args[1], args[2])
		}
	}
	return t
}

// Select is yes where the bit c is set, else no.
func (b *Builder) Select(c, yes, no Term) Term {
	switch w := b.Width(yes); {
	case w == 1 || c <= True || yes == no:
		return b.logic(c, yes, no)
	case w == 64:
		yesHigh, yesLow := b.Halves(yes)
		noHigh, noLow := b.Halves(no)
		return b.Concat(b.Select(c, yesHigh, noHigh), b.Select(c, yesLow, noLow))
	}
	return b.choice(c, b.Given(yes, c), b.Given(no, b.Not(c)))
}

// choice is Select on words. It joins two selections that have an arm in common.
func (b *Builder) choice(c, yes, no Term) Term {
	if c <= True || yes == no {
		return b.decide(c, yes, no)
	}
	switch y, n := b.nodes[yes], b.nodes[no]; {
	case y.prim == lane.Select && y.args[1] == no:
		return b.choice(b.AndNot(c, y.args[0]), y.args[2], no)
	case y.prim == lane.Select && y.args[2] == no:
		return b.choice(b.And(c, y.args[0]), y.args[1], no)
	case n.prim == lane.Select && (n.args[1] == yes || n.args[2] == yes):
		return b.choice(b.Not(c), no, yes)
	case b.holdsByDefault(c):
		c, yes, no = b.Not(c), no, yes
	}
	return b.intern(node{
		kind: primitive, prim: lane.Select, width: b.Width(yes), arity: 3, args: [3]Term{c, yes, no},
		gathered: b.IsMask(yes) || b.IsMask(no),
	})
}

// holdsByDefault reports whether c is set when all its atoms are clear, which
// is so for just one of c and its negation.
func (b *Builder) holdsByDefault(c Term) bool {
	for b.nodes[c].isDecision() {
		c = b.nodes[c].args[2]
	}
	return c == True
}

// Any is set if one of the bits is. Unlike a chain of Or, it stays small
// whatever the bits are, because it makes a new atom.
func (b *Builder) Any(bits ...Term) Term {
	const group = 32
	for len(bits) > 1 {
		var groups []Term
		for ; len(bits) > 0; bits = bits[min(group, len(bits)):] {
			var padded [group]Term
			copy(padded[:], bits)
			groups = append(groups, b.NonZero(b.Gather(padded[:])))
		}
		bits = groups
	}
	if len(bits) == 0 {
		return False
	}
	return bits[0]
}
