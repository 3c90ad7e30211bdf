package mutate

import (
	"math/bits"
	"slices"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/internal/palette"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var (
	opVMovLong      = isa.Op("V_MOV_B32_e64")
	opSMovWide      = isa.Op("S_MOV_B64_IMM_PSEUDO")
	opInsertSubreg  = isa.Op("INSERT_SUBREG")
	opReadFirstLane = isa.Op("V_READFIRSTLANE_B32")

	reversals = map[isa.File]*isa.Opcode{isa.SGPR: isa.Op("S_BREV_B32"), isa.VGPR: isa.Op("V_BFREV_B32_e32")}
	negations = map[isa.File]*isa.Opcode{isa.SGPR: isa.Op("S_NOT_B32"), isa.VGPR: isa.Op("V_NOT_B32_e32")}
	moves     = map[isa.File]*isa.Opcode{isa.SGPR: opSMov, isa.VGPR: opVMov}
	pairMoves = map[isa.File]*isa.Opcode{isa.SGPR: opSMov64, isa.VGPR: opVMov64}
)

func (e *editor) heldConstant(at site) bool {
	in, ok := e.editable(at)
	i := e.pickOperand(in, func(i int, slot isa.Slot) bool {
		isNumber := in.Ops[i].IsImm() && slot.Accepts&(isa.AcceptVGPR|isa.AcceptSGPR) != 0
		return i >= in.Op.NumDefs && slot.Type.Bits > 0 && slot.Type.Bits <= 64 && (isNumber || e.isData(in.Ops[i]))
	})
	if !ok || i < 0 {
		return false
	}
	slot, file := in.Op.Slots[i], fileOf(in.Op.Slots[i])
	if slot.Accepts&isa.AcceptSGPR != 0 && e.chance(evenPercent) {
		file = isa.SGPR
	}
	in.Ops[i] = e.hold(file, slot.Type)
	e.place(at)
	return true
}

// anyBits are mostly a constant of that type, but may be one of another, in
// either half or in both. A pass must know which constants an operand can encode.
func (e *editor) anyBits(typ isa.Type) int64 {
	element := func() int64 {
		return palette.Constant(e.s, draw.OneOf(e.s, typ, isa.I16, isa.F16, isa.I32, isa.F32, isa.F64))
	}
	half := 16 * typ.Words(e.Target)
	low, mask := element(), int64(1)<<half-1
	return draw.OneOf(e.s, low, low, low&mask, low<<half, low<<half|low&mask, element()<<half|low&mask)
}

// hold adds code that puts a constant in a register.
func (e *editor) hold(file isa.File, typ isa.Type) prog.Operand {
	value := e.anyBits(typ)
	switch {
	case typ.Bits <= 32:
		return e.holdWord(file, int32(value))
	case e.chance(evenPercent):
		return e.tuple(file, e.holdWord(file, int32(value)), e.holdWord(file, int32(value>>32)))
	case file == isa.SGPR:
		return e.define(file, 2, opSMovWide, prog.Imm(value))
	}
	return e.define(file, 2, opVMov64, prog.Imm(value))
}

func (e *editor) holdWord(file isa.File, value int32) prog.Operand {
	const ways, addressPercent = 8, 40
	switch way := e.s.IntN(ways); {
	case way == 0:
		return e.define(file, 1, reversals[file], prog.Imm(int64(int32(bits.Reverse32(uint32(value))))))
	case way == 1 && file == isa.VGPR: // the scalar one would write SCC
		return e.define(file, 1, negations[file], e.holdWord(file, ^value))
	case way == 2 && file == isa.VGPR:
		return e.copied(file, e.holdWord(isa.SGPR, value))
	case way == 3:
		return e.throughTuple(e.holdWord(file, value))
	case way == 4 && e.Header == nil && e.chance(addressPercent): // passes fold it as they do a number
		e.Stack = append(slices.Clip(e.Stack), prog.StackObject{Size: 16, Align: 4})
		return e.define(file, 1, moves[file], prog.InSlot(len(e.Stack)-1))
	}
	return e.define(file, 1, moves[file], prog.Imm(int64(value)))
}

// copied adds a copy. One of a scalar into VGPRs lists EXEC, as LLVM needs in a loop.
func (e *editor) copied(file isa.File, value prog.Operand) prog.Operand {
	if file == isa.VGPR && !e.IsVector(value) {
		return e.define(file, e.Words(value), opCopy, value, prog.Use(isa.Exec).With(prog.Implicit))
	}
	return e.define(file, e.Words(value), opCopy, value)
}

func (e *editor) detour(at site) bool {
	return e.withSource(at, e.isOrdinary, func(source prog.Operand) prog.Operand {
		const mostLegs = 3
		value := source
		for range draw.Between(e.s, 1, mostLegs) {
			value = draw.OneOf(e.s, e.throughMove, e.throughMove, e.throughTuple, e.throughTuple, e.throughLane, e.throughPhysical)(value)
		}
		if e.chance(evenPercent) {
			return e.everywhereIn(at, source, value)
		}
		return value
	})
}

func (e *editor) throughMove(value prog.Operand) prog.Operand {
	file, words := e.File(value.Reg), e.Words(value)
	switch {
	case e.chance(evenPercent):
		return e.copied(file, value)
	case words == 2:
		return e.define(file, words, pairMoves[file], value)
	case file == isa.VGPR && e.chance(evenPercent):
		return e.define(file, words, opVMovLong, value)
	}
	return e.define(file, words, moves[file], value)
}

// throughTuple puts value among constants in a tuple of four words, which may
// be copied, and reads it back, perhaps in two steps.
func (e *editor) throughTuple(value prog.Operand) prog.Operand {
	const quad = 4
	file, words := e.File(value.Reg), e.Words(value)
	offset := words * e.s.IntN(quad/words)
	isInserted := e.chance(evenPercent / 2)
	var parts []prog.Operand
	for at := 0; at < quad; at += e.Words(parts[len(parts)-1]) {
		switch fitsPair := at%2 == 0 && at+1 != offset; {
		case at == offset && !isInserted:
			parts = append(parts, value)
		case fitsPair && e.chance(evenPercent):
			parts = append(parts, e.define(file, 2, pairMoves[file], prog.Imm(palette.Inline(e.s, draw.OneOf(e.s, isa.I64, isa.F64)))))
		default:
			parts = append(parts, e.define(file, 1, moves[file], prog.Imm(palette.Inline(e.s, isa.I32))))
		}
	}
	whole, part := e.tuple(file, parts...), isa.Sub(offset, words)
	if isInserted {
		whole = e.define(file, quad, opInsertSubreg, whole, value, prog.SubIndex(part))
	}
	if e.chance(evenPercent) {
		whole = e.copied(file, whole)
	}
	if words == 1 && e.chance(evenPercent) {
		return e.copied(file, whole.Part(isa.Sub(offset&^1, 2))).Part(isa.Sub(offset&1, 1))
	}
	return whole.Part(part)
}

// throughLane takes a scalar to a VGPR and back.
func (e *editor) throughLane(value prog.Operand) prog.Operand {
	if e.IsVector(value) || e.Words(value) > 1 {
		return e.throughMove(value)
	}
	lanes, result := e.copied(isa.VGPR, value), prog.Use(e.NewVReg(isa.SReg32XM0))
	e.add(e.Instr(opReadFirstLane, result, lanes))
	return result
}

// throughPhysical overwrites the register before the value is used.
func (e *editor) throughPhysical(value prog.Operand) prog.Operand {
	file, words := e.File(value.Reg), e.Words(value)
	if e.hasCalls {
		return e.throughMove(value)
	}
	room := e.freePhysical(file, words)
	if file == isa.SGPR && words == 1 && !e.taken.Has(isa.M0) && e.chance(evenPercent) {
		room = prog.Use(isa.M0)
	}
	if file == isa.SGPR && words == e.Target.MaskWords() && !e.taken.Has(isa.VCC) && e.chance(evenPercent) {
		room = prog.Use(e.Target.VCC())
	}
	e.copyInto(room, value)
	back := e.copied(file, room)
	e.copyInto(room, e.hold(file, isa.Dwords(words)))
	return back
}
