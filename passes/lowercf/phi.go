package lowercf

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa/prog"
)

// A cellWrite hands a PHI its value at the end of a predecessor.
type cellWrite struct{ cell, value prog.Operand }

func (l *lowering) makeCells() {
	l.cells, l.incoming = make([][]prog.Operand, len(l.Blocks)), make([][]cellWrite, len(l.Blocks))
	for b := range l.Blocks {
		block := &l.Blocks[b]
		for _, phi := range block.Instrs[:block.FirstNonPhi()] {
			cell := prog.Use(l.NewVReg(l.VRegs[phi.Ops[0].Reg.Index]))
			l.cells[b] = append(l.cells[b], cell)
			for pair := range slices.Chunk(phi.Explicit()[1:], 2) {
				from := pair[1].Imm
				l.incoming[from] = append(l.incoming[from], cellWrite{cell, pair[0]})
			}
		}
	}
}

func (l *lowering) readCell(phi *prog.Instr, cell prog.Operand) {
	s := beforeRestore
	if l.readsAfterRestore(l.Function, phi) {
		s = afterRestore
	}
	l.emit(s, opCopy, phi.Ops[0], cell)
}

// splitWrites sets apart the writes whose value a terminator defines.
func splitWrites(writes []cellWrite, terminators []prog.Instr) (early, late []cellWrite) {
	early = writes[:0]
	for _, w := range writes {
		if slices.ContainsFunc(terminators, func(in prog.Instr) bool { return in.Writes(w.value.Reg) }) {
			late = append(late, w)
		} else {
			early = append(early, w)
		}
	}
	return early, late
}

func (l *lowering) writeCells(writes []cellWrite) {
	for _, w := range writes {
		if w.value.Has(prog.Undef) {
			l.emit(body, opImplicitDef, w.cell)
		} else {
			l.emit(body, opCopy, w.cell, w.value)
		}
	}
}
