package prove

import (
	"slices"

	"github.com/gcnsim/gcnsim/equiv/prove/term"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// A memory is the list of a program's stores and barriers. If both sides have
// the same list, their memories are alike after each entry, whatever is in them.
// So a load is an unknown function of its address and of its place in the list.
type memory struct {
	effects []effect
	tainted bool // undefined bits may have been stored
	// contents numbers the unknown functions, for both sides.
	contents map[content]int
}

// An effect is a store or, with no bytes, a barrier.
type effect struct {
	traffic
	guards    []term.Term
	addresses []term.Term
	data      [][]word // by lane
}

// Traffic is what two accesses must have in common to be the same.
type traffic struct {
	space  isa.Space
	bytes  int
	scalar bool
}

type content struct {
	traffic
	effects int // that came before
	word    int
	owner   int // the lane, in a space where each has its own memory
	isUndef bool
}

func (t traffic) words() int       { return (t.bytes + 3) / 4 }
func (t traffic) mayBeStack() bool { return t.space != isa.Global && t.space != isa.Local }

// access works out where each lane of op goes. The lanes of a scalar access are
// its dwords, and all have the address of the first.
func (m *machine) access(op *micro.Op) effect {
	e := effect{traffic: traffic{op.Access.Space, op.Access.Bytes, op.Access.Scalar}, guards: m.guards(op.Lanes)}
	if e.scalar {
		e.guards = e.guards[:e.words()]
	}
	base := m.scalar(op.Access.Base, 2)
	for n, guard := range e.guards {
		offset := m.join(m.lane(op.Src[1], 1, n, guard), m.lane(op.Src[0], 1, n, guard))
		m.stickIf(guard, m.NonZero(m.Or(base.undef, offset.undef)))
		address := m.Binary(lane.Add, m.Binary(lane.Add, base.val, offset.val), m.Const(64, uint64(op.Imm)))
		if e.space == isa.Local || e.space == isa.Private {
			address = m.And(address, m.Const(64, 1<<32-1))
		}
		e.addresses = append(e.addresses, address)
	}
	return e
}

func (m *machine) load(op *micro.Op) {
	e := m.access(op)
	for i := range e.words() {
		c, dst := content{traffic: e.traffic, effects: len(m.memory.effects), word: i}, op.Dst+micro.Reg(i)
		if e.scalar {
			m.setScalar(dst, m.choose(m.Given(e.guards[i], m.path), m.extended(m.fetch(c, e.addresses[i]), op.Access), m.scalar(dst, 1)))
			continue
		}
		words := make([]word, m.lanes)
		for n, address := range e.addresses {
			if e.mayBeStack() {
				c.owner = n
			}
			words[n] = m.extended(m.fetch(c, address), op.Access)
		}
		m.setVector(dst, e.guards, words)
	}
}

func (m *machine) fetch(c content, address term.Term) word {
	call := func() term.Term {
		if _, ok := m.memory.contents[c]; !ok {
			m.memory.contents[c] = len(m.memory.contents)
		}
		return m.Call(m.memory.contents[c], address)
	}
	x := m.defined(call())
	if c.isUndef = m.memory.tainted || c.mayBeStack(); c.isUndef {
		x.undef = call()
	}
	return x
}

// extended keeps the bytes of x that an access moves, and extends them to a word.
func (m *machine) extended(x word, a *micro.Access) word {
	spare, down := m.constant(uint64(32-8*min(a.Bytes, 4))), lane.LShr
	if a.Signed {
		down = lane.AShr
	}
	return m.apply(down, 32, [3]word{m.apply(lane.Shl, 32, [3]word{x, spare}), spare})
}

func (m *machine) store(op *micro.Op) {
	e := m.access(op)
	if slices.Max(e.guards) == term.False {
		return
	}
	e.data = make([][]word, len(e.guards))
	add := func(n int, x word) {
		e.data[n] = append(e.data[n], m.extended(x, op.Access))
		m.memory.tainted = m.memory.tainted || e.guards[n] != term.False && !m.isDefined(x)
	}
	for n, guard := range e.guards {
		if e.scalar {
			add(n, m.scalar(op.Src[2]+micro.Reg(n), 1))
			continue
		}
		for i := range micro.Reg(e.words()) {
			add(n, m.lane(op.Src[2]+i, 1, n, guard))
		}
	}
	m.memory.effects = append(m.memory.effects, e)
}

func (m *machine) barrier() {
	m.memory.effects = append(m.memory.effects, effect{guards: []term.Term{m.path}, addresses: make([]term.Term, 1), data: make([][]word, 1)})
}
