package gen

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// One undefined value spoils all that is folded with it, so there are several
// results.
const vectorResults, scalarResults = 4, 2

var opVSelectByMask = isa.Op("V_CNDMASK_B32_e64")

// finish ends the current block by returning every offered value that nothing
// has read.
func (b *builder) finish() *prog.Function {
	var results [vectorResults + scalarResults + 1]prog.Operand
	vectors, scalars, masks := results[:0:vectorResults], results[vectorResults:][:0:scalarResults], results[len(results)-1:][:0]
	folded := 0
	fold := func(into []prog.Operand, k kind, xor *isa.Opcode, value prog.Operand) []prog.Operand {
		if len(into) < cap(into) {
			return append(into, value)
		}
		folded++
		into[folded%len(into)] = b.Define(b.menu.classes[k], xor, into[folded%len(into)], value)
		return into
	}
	b.unreadWords(scope{}, vector, func(v prog.Operand) { vectors = fold(vectors, vector, opVXor, v) })
	b.unreadWords(scope{}, scalar, func(v prog.Operand) { scalars = fold(scalars, scalar, opSXor, v) })
	b.unread(scope{}, laneMask, func(v prog.Operand) { masks = fold(masks, laneMask, b.menu.maskXor, v) })
	if len(vectors) == 0 {
		vectors = append(vectors, prog.Use(b.pools[vector][len(b.pools[vector])-1]))
	}

	returned := make([]prog.Operand, 0, len(results))
	give := func(r isa.Reg, value prog.Operand) {
		b.Emit(opCopy, prog.Use(r), value)
		returned = append(returned, prog.Use(r))
	}
	for i, v := range vectors {
		give(isa.V(i, 1), v)
	}
	for i, v := range scalars {
		give(isa.S(i, 1), v)
	}
	for _, v := range masks {
		give(isa.S(scalarResults, b.Target.MaskWords()), v)
	}
	b.Emit(opReturn, returned...)
	return b.Function
}

// digest folds all that was offered since s, and not read, into one VGPR that
// can be carried out of the scope. It writes neither SCC nor VCC.
func (b *builder) digest(s scope) prog.Operand {
	sum := b.fromPool(vector)
	b.isRead[sum.Reg.Index] = true
	add := func(v prog.Operand) { sum = b.Define(isa.VGPR32, opVXor, v, sum) }
	b.unreadWords(s, vector, add)
	b.unreadWords(s, scalar, add)
	b.unread(s, laneMask, func(mask prog.Operand) {
		noMods := prog.Imm(0)
		add(b.Define(isa.VGPR32, opVSelectByMask, noMods, prog.Imm(0), noMods, prog.Imm(-1), mask))
	})
	return sum
}
