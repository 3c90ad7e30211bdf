// Package term builds bit-vector terms over the primitives of package lane.
//
// Equal terms are one number, and each is simplified as it is made, so that
// what two programs share cancels before any solver sees it. One-bit terms are
// ordered decision diagrams, which settles most of the logic on lane masks.
package term

import (
	"errors"
	"math/bits"

	"github.com/gcnsim/gcnsim/isa/lane"
)

// A Term names a node of one Builder. It is greater than its operands.
type Term int32

// The two one-bit constants, in every Builder.
const (
	False Term = iota
	True
)

const oddMultiplier = 0x9e3779b97f4a7c15

type kind uint8

const (
	constant  kind = iota // k
	variable              // number k
	concat                // of a high and a low half
	extract               // from bit k up
	call                  // of the unknown function k
	sealed                // a decision diagram, as an atom
	primitive             // prim
)

type node struct {
	prim  *lane.Prim
	k     uint64
	args  [3]Term
	arity uint8
	kind  kind
	width lane.Width
	// gathered says that the node was put together from single bits, or is
	// bitwise logic on one that was.
	gathered bool
	branches uint8 // in a decision diagram, unfolded into a tree; at most maxBranches
}

func (n *node) operands() []Term { return n.args[:n.arity] }

// A Builder holds terms. It serves one goroutine.
type Builder struct {
	nodes []node
	index []int32 // open addressing; one more than a position in nodes
	memo  map[question]Term
	limit int
}

// A question is a recursive operation whose answer is remembered.
type question struct{ what, x, y, z Term }

const (
	askDecide Term = iota
	askRestrict
	askBit
)

// NewBuilder makes a builder with room for about limit terms. Use it under Bounded.
func NewBuilder(limit int) *Builder {
	b := &Builder{limit: limit}
	b.Reset()
	return b
}

// Reset forgets every term.
func (b *Builder) Reset() {
	b.nodes, b.memo = b.nodes[:0], map[question]Term{}
	b.reindex(minIndexSize)
	b.intern(node{width: 1})
	b.intern(node{width: 1, k: 1})
}

// ErrTooLarge says that a Builder ran out of room.
var ErrTooLarge = errors.New("the formula is too large")

type overflow struct{}

// Bounded runs work, and ends it with ErrTooLarge if a Builder runs out of room.
func Bounded(work func() error) (err error) {
	defer func() {
		switch r := recover(); r.(type) {
		case nil:
		case overflow:
			err = ErrTooLarge
		default:
			panic(r)
		}
	}()
	return work()
}

func (b *Builder) checkRoom() {
	if len(b.nodes) > b.limit || len(b.memo) > b.limit {
		panic(overflow{})
	}
}

const minIndexSize = 1024

func (b *Builder) reindex(size int) {
	b.index = append(b.index[:0], make([]int32, size)...)
	for t := range b.nodes {
		*b.slot(&b.nodes[t]) = int32(t + 1)
	}
}

// slot is where n is, or belongs, in the index. A Go map here would take most of a proof's time.
func (b *Builder) slot(n *node) *int32 {
	hash := n.k + uint64(n.width)<<56
	for _, operand := range n.args {
		hash = (hash ^ hash>>32 + uint64(operand)) * oddMultiplier
	}
	last := uint64(len(b.index) - 1)
	for i := hash >> bits.LeadingZeros64(last); ; i = (i + 1) & last {
		if position := b.index[i]; position == 0 || b.nodes[position-1] == *n {
			return &b.index[i]
		}
	}
}

func (b *Builder) intern(n node) Term {
	slot := b.slot(&n)
	if *slot != 0 {
		return Term(*slot - 1)
	}
	b.checkRoom()
	b.nodes = append(b.nodes, n)
	if *slot = int32(len(b.nodes)); 2*len(b.nodes) > len(b.index) {
		b.reindex(4 * len(b.index))
	}
	return Term(len(b.nodes) - 1)
}

func (b *Builder) remember(q question, answer Term) Term {
	b.checkRoom()
	b.memo[q] = answer
	return answer
}

// Width is the number of bits in t.
func (b *Builder) Width(t Term) lane.Width { return b.nodes[t].width }

// IsMask reports whether t is best looked at bit by bit.
func (b *Builder) IsMask(t Term) bool { return b.nodes[t].gathered }

// Const is a constant.
func (b *Builder) Const(w lane.Width, value uint64) Term {
	if w == 1 {
		return Term(value & 1)
	}
	return b.intern(node{width: w, k: value & w.Mask()})
}

// Like is a constant as wide as t.
func (b *Builder) Like(t Term, value uint64) Term { return b.Const(b.Width(t), value) }

// Value is what t holds, if it is a constant.
func (b *Builder) Value(t Term) (value uint64, ok bool) {
	return b.nodes[t].k, b.nodes[t].kind == constant
}

// Is reports whether t is that constant, cut to t's width.
func (b *Builder) Is(t Term, value uint64) bool {
	n := &b.nodes[t]
	return n.kind == constant && n.k == value&n.width.Mask()
}

// Var is the variable with that number, which must always get the same width.
func (b *Builder) Var(w lane.Width, number int) Term {
	return b.intern(node{kind: variable, width: w, k: uint64(number)})
}

// Call applies the unknown function with that number, from 64 bits to 32.
func (b *Builder) Call(function int, argument Term) Term {
	return b.intern(node{kind: call, width: 32, k: uint64(function), arity: 1, args: [3]Term{argument}})
}

// Concat joins two terms of one width.
func (b *Builder) Concat(high, low Term) Term {
	h, l := b.nodes[high], b.nodes[low]
	w := 2 * l.width
	switch {
	case h.kind == constant && l.kind == constant:
		return b.Const(w, h.k<<l.width|l.k)
	case h.kind == extract && l.kind == extract && h.args == l.args && l.k == 0 && h.k == uint64(l.width) && b.Width(l.args[0]) == w:
		return l.args[0]
	}
	return b.intern(node{kind: concat, width: w, arity: 2, args: [3]Term{high, low}, gathered: w <= 32})
}

// Halves splits a 64-bit term.
func (b *Builder) Halves(t Term) (high, low Term) {
	switch n := b.nodes[t]; n.kind {
	case constant:
		return b.Const(32, n.k>>32), b.Const(32, n.k)
	case concat:
		return n.args[0], n.args[1]
	}
	return b.part(t, 32, 32), b.part(t, 0, 32)
}

func (b *Builder) part(t Term, from int, w lane.Width) Term {
	return b.intern(node{kind: extract, width: w, k: uint64(from), arity: 1, args: [3]Term{t}})
}

// Gather makes a word of bits, the lowest first. Their number is a power of two.
func (b *Builder) Gather(bits []Term) Term {
	if len(bits) == 1 {
		return bits[0]
	}
	return b.Concat(b.Gather(bits[len(bits)/2:]), b.Gather(bits[:len(bits)/2]))
}

// Bit is bit i of t.
func (b *Builder) Bit(t Term, i int) Term {
	n := b.nodes[t]
	switch half := int(n.width / 2); {
	case n.width == 1:
		return t
	case n.kind == constant:
		return Term(n.k >> i & 1)
	case n.kind == concat:
		return b.Bit(n.args[1-i/half], i%half)
	case n.kind == extract:
		return b.Bit(n.args[0], i+int(n.k))
	case !isBitwise(n.prim) || b.isChoiceOfData(&n):
		return b.part(t, i, 1)
	}
	q := question{askBit, t, Term(i), 0}
	if known, ok := b.memo[q]; ok {
		return known
	}
	for j, operand := range n.operands() {
		n.args[j] = b.Bit(operand, i)
	}
	return b.remember(q, b.Apply(n.prim, 1, n.args))
}

func isBitwise(p *lane.Prim) bool {
	return p == lane.And || p == lane.Or || p == lane.Xor || p == lane.Select
}

// isChoiceOfData reports whether n selects between words that look like no
// masks. Reading across lanes makes thousands, and their bits have no logic to show.
func (b *Builder) isChoiceOfData(n *node) bool {
	return n.prim == lane.Select && !n.gathered && b.nodes[n.args[1]].kind != constant && b.nodes[n.args[2]].kind != constant
}
