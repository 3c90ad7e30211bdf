package gen

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A kind is a sort of value, with a pool and a register class of its own.
type kind int

const (
	vector kind = iota
	vectorPair
	scalar
	scalarPair
	laneMask
	boolean // a vreg_1
	numKinds
)

const (
	// Reading what nothing has read yet chains the instructions, so that few
	// results are left for the epilogue.
	unreadPercent     = 65
	halfOfPairPercent = 10
	newPairPercent    = 25
)

var lowHalf, highHalf = isa.Sub(0, 1), isa.Sub(1, 1)

func (b *builder) anyHalf() isa.SubReg { return isa.Sub(b.s.IntN(2), 1) }

// kindOf is the kind that holds an operand of a type in VGPRs or in SGPRs.
func kindOf(typ isa.Type, inVGPRs bool) kind {
	switch {
	case typ.IsMask:
		return laneMask
	case inVGPRs && typ.Bits > 32:
		return vectorPair
	case inVGPRs:
		return vector
	case typ.Bits > 32:
		return scalarPair
	}
	return scalar
}

// offer lets later instructions read a whole virtual register. If none does,
// the epilogue returns it.
func (b *builder) offer(k kind, value prog.Operand) { b.pools[k] = append(b.pools[k], value.Reg) }

// pick is an available value. It may emit instructions to make one, but none
// that writes SCC, VCC or EXEC.
func (b *builder) pick(k kind) prog.Operand {
	if b.allocated {
		return b.fromBank(b.menu.classes[k])
	}
	switch k {
	case vector, scalar:
		if pair := k + 1; len(b.pools[pair]) > 0 && b.chance(halfOfPairPercent) {
			return b.fromPool(pair).Part(b.anyHalf())
		}
	case vectorPair, scalarPair:
		if half := k - 1; len(b.pools[k]) == 0 || b.chance(newPairPercent) {
			pair := b.join(k, b.fromPool(half), b.fromPool(half))
			b.offer(k, pair)
			return pair
		}
	}
	return b.fromPool(k)
}

func (b *builder) fromPool(k kind) prog.Operand {
	const lookBack = 8
	pool := b.pools[k]
	if b.chance(unreadPercent) {
		for i := len(pool) - 1; i >= max(0, len(pool)-lookBack); i-- {
			if index := pool[i].Index; !b.isRead[index] {
				b.isRead[index] = true
				return prog.Use(pool[i])
			}
		}
	}
	return prog.Use(pool[b.s.IntN(len(pool))])
}

// join makes a pair of two words. It does not offer it.
func (b *builder) join(k kind, low, high prog.Operand) prog.Operand {
	return b.Define(b.menu.classes[k], opRegSequence, low, prog.SubIndex(lowHalf), high, prog.SubIndex(highHalf))
}

// A scope is the state of the pools at some point.
type scope [numKinds]int

// enter opens a scope, for values that will not dominate the code after it or
// will not be defined in all its lanes.
func (b *builder) enter() scope {
	var s scope
	for k, pool := range b.pools {
		s[k] = len(pool)
	}
	return s
}

// leave withdraws the values offered since s was entered. Call digest first to
// keep them observable.
func (b *builder) leave(s scope) {
	for k := range b.pools {
		b.pools[k] = b.pools[k][:s[k]]
	}
}

// unread yields the values of a kind, offered since s, that nothing reads.
func (b *builder) unread(s scope, k kind, yield func(prog.Operand)) {
	for _, r := range b.pools[k][s[k]:] {
		if !b.isRead[r.Index] {
			yield(prog.Use(r))
		}
	}
}

// unreadWords is unread for vector or scalar, with both halves of their pairs.
func (b *builder) unreadWords(s scope, k kind, yield func(prog.Operand)) {
	b.unread(s, k, yield)
	b.unread(s, k+1, func(pair prog.Operand) {
		yield(pair.Part(lowHalf))
		yield(pair.Part(highHalf))
	})
}
