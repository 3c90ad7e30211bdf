package term

import "github.com/gcnsim/gcnsim/isa/lane"

const ones = ^uint64(0)

// And is x & y.
func (b *Builder) And(x, y Term) Term { return b.Binary(lane.And, x, y) }

// Or is x | y.
func (b *Builder) Or(x, y Term) Term { return b.Binary(lane.Or, x, y) }

// Xor is x ^ y.
func (b *Builder) Xor(x, y Term) Term { return b.Binary(lane.Xor, x, y) }

// Not inverts every bit.
func (b *Builder) Not(x Term) Term { return b.Xor(x, b.Like(x, ones)) }

// AndNot is x &^ y.
func (b *Builder) AndNot(x, y Term) Term { return b.And(x, b.Not(y)) }

// Eq is the bit x == y.
func (b *Builder) Eq(x, y Term) Term { return b.Apply(lane.Eq, 1, [3]Term{x, y}) }

// Less is the bit x < y, unsigned.
func (b *Builder) Less(x, y Term) Term { return b.Apply(lane.LtU, 1, [3]Term{x, y}) }

// NonZero is the bit x != 0.
func (b *Builder) NonZero(x Term) Term { return b.Not(b.Eq(x, b.Like(x, 0))) }

// Binary applies a primitive whose result is as wide as x.
func (b *Builder) Binary(p *lane.Prim, x, y Term) Term { return b.Apply(p, b.Width(x), [3]Term{x, y}) }

// Apply is p of as many operands as it takes, with a result of width w.
func (b *Builder) Apply(p *lane.Prim, w lane.Width, args [3]Term) Term {
	n := node{kind: primitive, prim: p, width: w, arity: uint8(len(p.Operands))}
	copy(n.operands(), args[:])
	switch x, y := n.args[0], n.args[1]; {
	case p == lane.Select:
		return b.Select(x, y, n.args[2])
	case w == 1 && p == lane.And:
		return b.logic(x, y, False)
	case w == 1 && p == lane.Or:
		return b.logic(x, True, y)
	case w == 1 && p == lane.Xor:
		return b.logic(x, b.decide(y, False, True), y)
	case p.Commutative && b.comesAfter(x, y):
		n.args[0], n.args[1] = y, x
	}
	if t, ok := b.evaluated(n); ok {
		return t
	}
	if t, ok := b.resized(n); ok {
		return t
	}
	if t, ok := b.reduced(n); ok {
		return t
	}
	n.gathered = isBitwise(p) && (b.IsMask(n.args[0]) || b.IsMask(n.args[1]))
	return b.intern(n)
}

// comesAfter orders commuting operands by age, with a constant last.
func (b *Builder) comesAfter(x, y Term) bool {
	if xFixed, yFixed := b.nodes[x].kind == constant, b.nodes[y].kind == constant; xFixed != yFixed {
		return xFixed
	}
	return x > y
}

// evaluated computes n if its operands are constants, and takes it case by case
// if one is a bit, or if the only other is a choice between two constants.
func (b *Builder) evaluated(n node) (Term, bool) {
	var values [3]uint64
	open, last := 0, 0
	for i, operand := range n.operands() {
		var fixed bool
		if values[i], fixed = b.Value(operand); fixed {
			continue
		}
		if open, last = open+1, i; b.Width(operand) == 1 {
			return b.byCases(n, i, [3]Term{operand, True, False}), true
		}
	}
	if open == 0 {
		return b.Const(n.width, compute(n.prim, b.Width(n.args[0]), values)), true
	}
	if x := b.nodes[n.args[last]]; open == 1 && b.isChoiceOfConstants(&x) {
		return b.byCases(n, last, x.args), true
	}
	return 0, false
}

func (b *Builder) isChoiceOfConstants(n *node) bool {
	return n.prim == lane.Select && b.nodes[n.args[1]].kind == constant && b.nodes[n.args[2]].kind == constant
}

func compute(p *lane.Prim, w lane.Width, x [3]uint64) uint64 {
	return p.Apply(w, lane.Word{Val: x[0]}, lane.Word{Val: x[1]}, lane.Word{Val: x[2]}).Val
}

// byCases moves n into both arms of the selection that is its operand i.
func (b *Builder) byCases(n node, i int, selection [3]Term) Term {
	yes, no := n.args, n.args
	yes[i], no[i] = selection[1], selection[2]
	return b.Select(selection[0], b.Apply(n.prim, n.width, yes), b.Apply(n.prim, n.width, no))
}

// resized states changes of width, and logic on 64 bits, in terms of halves.
func (b *Builder) resized(n node) (Term, bool) {
	switch x := n.args[0]; {
	case n.prim == lane.Trunc && n.width == 1:
		return b.Bit(x, 0), true
	case n.prim == lane.Trunc:
		_, low := b.Halves(x)
		return low, true
	case n.prim == lane.ZExt:
		return b.Concat(b.Const(32, 0), x), true
	case n.prim == lane.SExt:
		return b.Concat(b.Binary(lane.AShr, x, b.Const(32, 31)), x), true
	case n.width == 64 && isBitwise(n.prim):
		xHigh, xLow := b.Halves(x)
		yHigh, yLow := b.Halves(n.args[1])
		return b.Concat(b.Binary(n.prim, xHigh, yHigh), b.Binary(n.prim, xLow, yLow)), true
	}
	return 0, false
}

// reduced applies the identities of integer arithmetic.
func (b *Builder) reduced(n node) (Term, bool) {
	x, y := n.args[0], n.args[1]
	sign := uint64(1) << (n.width - 1)
	switch n.prim {
	case lane.And:
		return b.lattice(n, ones, 0)
	case lane.Or:
		return b.lattice(n, 0, ones)
	case lane.MinU:
		return b.lattice(n, ones, 0)
	case lane.MaxU:
		return b.lattice(n, 0, ones)
	case lane.MinS:
		return b.lattice(n, sign-1, sign)
	case lane.MaxS:
		return b.lattice(n, sign, sign-1)
	case lane.Xor, lane.Sub:
		if x == y {
			return b.Like(x, 0), true
		}
		return b.withConstant(n, 0)
	case lane.Add:
		return b.withConstant(n, 0)
	case lane.Mul:
		if b.Is(y, 0) {
			return y, true
		}
		return b.withConstant(n, 1)
	case lane.Shl, lane.LShr, lane.AShr:
		amount, fixed := b.Value(y)
		return x, n.width == 1 || b.Is(x, 0) || fixed && amount%uint64(n.width) == 0
	case lane.Eq:
		return True, x == y
	case lane.LtU:
		return False, x == y || b.Is(y, 0) || b.Is(x, ones)
	case lane.LtS:
		return False, x == y
	}
	return 0, false
}

// lattice reduces an operation that gives x for x and x.
func (b *Builder) lattice(n node, neutral, absorbing uint64) (Term, bool) {
	x, y := n.args[0], n.args[1]
	if x == y || b.Is(y, absorbing) {
		return y, true
	}
	if inverse := b.nodes[y]; isBitwise(n.prim) && inverse.prim == lane.Xor && inverse.args[0] == x && b.Is(inverse.args[1], ones) {
		return b.Like(x, absorbing), true
	}
	return b.withConstant(n, neutral)
}

// withConstant drops a neutral second operand, and joins the constants of two
// steps of an operation that commutes, since all of those here associate too.
func (b *Builder) withConstant(n node, neutral uint64) (Term, bool) {
	x, y := b.nodes[n.args[0]], n.args[1]
	if n.prim.Commutative && x.prim == n.prim && b.nodes[y].kind == constant && b.nodes[x.args[1]].kind == constant {
		return b.Binary(n.prim, x.args[0], b.Binary(n.prim, x.args[1], y)), true
	}
	return n.args[0], b.Is(y, neutral)
}
