package gen

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var (
	opSAnd32   = isa.Op("S_AND_B32")
	logicStems = []string{"S_AND", "S_OR", "S_XOR", "S_ANDN2", "S_ORN2", "S_NAND", "S_NOR", "S_XNOR"}
)

// openTally starts a physical VGPR that remembers which lanes ran what. Even SSA
// code may write it again under another EXEC.
func (p *flowProgram) openTally() prog.Operand {
	tally := prog.Use(isa.V(firstTally+p.tallies%numTallies, 1))
	p.tallies++
	p.Emit(opCopy, tally, p.anInput(vector))
	return tally
}

// mark changes the tally in every active lane.
func (p *flowProgram) mark(tally prog.Operand) {
	const oddBits = 0x3f
	p.Emit(opVXor, tally, prog.Imm(int64(p.s.IntN(oddBits)|1)), tally)
}

// switchedExec runs an instruction under a logical function of EXEC and a
// mask, written as copy, operation and copy, with other work strewn between.
func (p *flowProgram) switchedExec() {
	const (
		inPlacePercent  = 50
		keptMaskPercent = 20
	)
	tally, test := p.openTally(), p.laneTest()
	inPlace := p.chance(inPlacePercent)
	if inPlace {
		test = p.Define(p.Target.MaskClass(), opCopy, test)
	}
	saved := p.copyOfExec()
	p.interlude(tally, saved)
	sources := draw.OneOf(p.s, [2]prog.Operand{saved, test}, [2]prog.Operand{test, saved})
	var mask prog.Operand
	if stem := draw.OneOf(p.s, logicStems...); inPlace {
		mask = p.stage.update(test, p.Target.MaskOpcode(stem), sources[:]...)
	} else {
		mask = p.maskOp(stem, sources[:]...)
	}
	p.interlude(tally, mask)
	if p.chance(interludePercent / 2) {
		mask = p.stage.update(mask, draw.OneOf(p.s, p.menu.maskLogic...), mask, p.anInput(laneMask))
	}
	if !p.mayCarryPhysical() || p.chance(sameBlockPercent) {
		p.Emit(draw.OneOf(p.s, opCopy, p.Target.MaskOpcode("S_MOV")), p.execMask(), mask)
	} else {
		p.Emit(p.maskTerminator("S_MOV"), p.execMask(), mask)
		p.continueInNextBlock()
	}
	p.mark(tally)
	p.Emit(p.Target.MaskOpcode("S_MOV"), p.execMask(), saved)
	p.value(vector, opCopy, tally)
	if p.chance(keptMaskPercent) {
		p.offer(laneMask, p.maskOp("S_MOV", mask))
	}
}

const interludePercent, sameBlockPercent = 30, 25

// interlude sometimes emits an instruction that has to do with EXEC or with a mask.
func (p *flowProgram) interlude(tally, mask prog.Operand) {
	if !p.chance(interludePercent) {
		return
	}
	switch p.s.IntN(6) {
	case 0:
		p.value(scalar, opSAdd, p.fromPool(scalar), p.anInput(scalar))
	case 1, 2:
		p.mark(tally)
	case 3:
		p.offer(laneMask, p.maskOp("S_XOR", draw.OneOf(p.s, mask, p.execMask()), p.anInput(laneMask)))
	case 4:
		p.combineIntoExec("S_AND", p.anInput(laneMask))
	default:
		half := prog.Use(isa.Exec.Slice(p.s.IntN(p.Target.MaskWords()), 1))
		p.Emit(opSAnd32, half, half, p.anInput(scalar))
	}
}

// stackedMasks narrows EXEC twice, and restores it in either order.
func (p *flowProgram) stackedMasks() {
	tally := p.openTally()
	var saved [2]prog.Operand
	for i := range saved {
		saved[i] = p.copyOfExec()
		p.combineIntoExec("S_AND", p.laneTest())
		p.mark(tally)
	}
	first := p.s.IntN(len(saved))
	p.restoreLanes(saved[first])
	if first == 1 { // the outer restore also undoes a write of EXEC
		p.interlude(tally, saved[0])
	}
	p.restoreLanes(saved[1-first])
	p.value(vector, opCopy, tally)
}

func (p *flowProgram) restoreLanes(saved prog.Operand) {
	if !p.chance(sameBlockPercent) {
		p.nextBlock()
	}
	p.combineIntoExec("S_OR", saved)
}
