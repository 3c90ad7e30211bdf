package gen

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// narrowed emits body between two plain writes to EXEC, which switch some lanes
// off and on again. What body leaves unread is merged into one VGPR that is
// defined in every lane.
func (b *builder) narrowed(body func()) {
	t, masks := b.Target, b.menu.classes[laneMask]
	exec := prog.Use(t.Exec())
	var saved, active prog.Operand
	switch b.s.IntN(3) {
	case 0:
		active = b.condition()
		saved = b.Define(masks, b.menu.andSaveExec, active)
	case 1:
		active, saved = b.pick(laneMask), b.Define(masks, opCopy, exec)
		b.Emit(b.menu.maskAnd, exec, exec, active)
	default:
		half := exec.Part(isa.Sub(draw.Between(b.s, 0, t.MaskWords()-1), 1))
		saved = b.Define(masks, opCopy, exec)
		b.Emit(opSAnd32, half, half, b.pick(scalar))
		active = b.Define(masks, opCopy, exec)
	}
	inner := b.enter()
	body()
	sum := b.digest(inner)
	b.leave(inner)
	b.Emit(b.menu.maskOr, exec, exec, saved)
	noMods := prog.Imm(0)
	b.value(vector, opVSelectByMask, noMods, b.pick(vector), noMods, sum, active)
}
