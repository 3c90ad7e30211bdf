package gen

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var (
	opWriteAccumulator = isa.Op("V_ACCVGPR_WRITE_B32_e64")
	opIndexingOn       = isa.Op("S_SET_GPR_IDX_ON")
	opIndexingOff      = isa.Op("S_SET_GPR_IDX_OFF")
	opIndexedMove      = isa.Op("V_MOV_B32_indirect_read")
)

// pseudoShapes are what postrapseudos expands.
var pseudoShapes = shapes{
	{55, (*builder).physicalCopy},
	{25, (*builder).wideMove},
	{10, func(b *builder) {
		if b.Target.Is(opWideDPPMove.On) {
			b.instruction(opWideDPPMove)
		}
	}},
	{10, (*builder).copyOfSCC},
}

// physicalCopy copies a register or a tuple, within or between files.
func (b *builder) physicalCopy() {
	const writtenPercent = 35
	files := []isa.File{isa.SGPR, isa.VGPR, isa.VGPR}
	if b.Target.Is(isa.CDNA) {
		files = append(files, isa.AGPR, isa.AGPR, isa.AGPR)
	}
	from, to, words := draw.OneOf(b.s, files...), draw.OneOf(b.s, files...), draw.OneOf(b.s, 1, 2, 2, 3, 4, 5, 6)
	if to == isa.SGPR {
		from = to
	}
	if from == isa.SGPR && words == 3 {
		words++ // LLVM 14 aligns three SGPRs in a way of its own
	}
	source, dst := b.anyRegister(from, words), b.anyRegister(to, words)
	if from == isa.AGPR && b.chance(writtenPercent) {
		value := draw.OneOf(b.s, b.pick(vector), prog.Imm(b.inline(isa.I32)))
		b.Emit(opWriteAccumulator, source.Part(isa.Sub(b.s.IntN(words), 1)), value)
		b.meddle(value)
	}
	b.Emit(opCopy, dst, source)
}

func (b *builder) wideMove() {
	half := int64(b.anyWord())
	value := prog.Imm(draw.OneOf(b.s, b.bitsFor(isa.I64), b.bitsFor(isa.F64), b.bitsFor(isa.V2F32), half<<32|half))
	if b.chance(stepBetweenPercent) {
		b.value(scalarPair, opSMovWide, value)
	} else {
		b.value(vectorPair, opVMov64, draw.OneOf(b.s, value, b.pick(vectorPair), b.pick(scalarPair)))
	}
}

// copyOfSCC keeps SCC in an SGPR for a while. LLVM defines no more of that SGPR
// than whether it is zero, so nothing else reads it.
func (b *builder) copyOfSCC() {
	kept := prog.Use(isa.S(bankSizes[isa.SGPR], draw.Between(b.s, 1, 2)))
	b.scalarCondition()
	b.Emit(opCopy, kept, prog.Use(isa.SCC))
	b.steps(1)
	b.Emit(opCopy, prog.Use(isa.SCC), kept)
	b.readSCC()
}

// execShapes are what si-optimize-exec-masking merges.
var execShapes = shapes{
	{45, func(b *builder) { b.underExec(b.savedAndCombined) }},
	{15, func(b *builder) { b.underExec(b.combinedIntoExec) }},
	{25, func(b *builder) { b.underExec(b.comparedAndSaved) }},
	{15, func(b *builder) { b.underExec(b.savedAndInverted) }},
}

// underExec ends a block with a switch of EXEC, marks the lanes that it leaves
// on, and switches back. The switch gives the masks that it has touched.
func (b *builder) underExec(change func() []prog.Operand) {
	const readSCCPercent, carriedPercent = 3, 20
	entry := prog.Use(isa.S(bankSizes[isa.SGPR], b.Target.MaskWords()))
	b.Emit(b.Target.MaskOpcode("S_MOV"), entry, b.execMask())
	b.nextBlock()
	masks := change()
	block := &b.Blocks[b.Block]
	if block.FirstTerminator() == len(block.Instrs) {
		b.meddle(masks...)
		if b.isSet(b.scc) && b.chance(readSCCPercent) {
			b.readSCC()
		}
	} else if b.chance(carriedPercent) {
		carried := b.pick(laneMask)
		b.Emit(b.maskTerminator("S_MOV"), carried, draw.OneOf(b.s, masks...))
		defer b.selectBy(carried)
	}
	hasSCC := b.isSet(b.scc)
	b.nextBlock()
	if hasSCC && b.chance(readSCCPercent) {
		b.readSCC()
	}
	b.markLanes()
	b.Emit(b.Target.MaskOpcode("S_MOV"), b.execMask(), entry)
	if b.chance(stepBetweenPercent) {
		b.selectBy(draw.OneOf(b.s, masks...))
	}
}

func (b *builder) anyLogic() string { return draw.OneOf(b.s, "S_AND", draw.OneOf(b.s, logicStems...)) }

func (b *builder) combined(stem string, x, y prog.Operand) prog.Operand {
	sources := draw.OneOf(b.s, [2]prog.Operand{x, y}, [2]prog.Operand{y, x})
	return b.maskOp(stem, sources[:]...)
}

func (b *builder) moveToExec(mask prog.Operand) {
	b.Emit(draw.OneOf(b.s, b.maskTerminator("S_MOV"), b.maskTerminator("S_MOV"), opCopy), b.execMask(), mask)
}

func (b *builder) savedAndCombined() []prog.Operand {
	const elsePercent = 25
	saved := b.copyOfExec()
	test := b.maskOtherThan(saved)
	b.meddle(saved, test)
	taken := b.combined(b.anyLogic(), saved, test)
	b.meddle(saved, taken, test)
	if b.chance(elsePercent) {
		b.Emit(b.menu.maskXor, saved, taken, saved)
	}
	b.moveToExec(taken)
	return []prog.Operand{saved, taken}
}

func (b *builder) maskOtherThan(taken prog.Operand) prog.Operand {
	for {
		if mask := b.pick(laneMask); mask != taken {
			return mask
		}
	}
}

func (b *builder) combinedIntoExec() []prog.Operand {
	taken := b.combined(b.anyLogic(), b.execMask(), b.pick(laneMask))
	b.meddle(taken)
	b.moveToExec(taken)
	return []prog.Operand{taken}
}

func (b *builder) comparedAndSaved() []prog.Operand {
	compare := b.instruction(b.named(draw.OneOf(b.s, `V_CMP_\w+_e64`, `V_CMP_[LG][TE]_[IU]32_e64`)))
	test, left, right := compare.Ops[0].Without(prog.Def|prog.Dead), *compare.Arg(isa.Src0), *compare.Arg(isa.Src1)
	b.meddle(test, left, right)
	return []prog.Operand{b.maskOp("S_AND_SAVEEXEC", test)}
}

func (b *builder) savedAndInverted() []prog.Operand {
	saved := b.maskOp("S_OR_SAVEEXEC", b.pick(laneMask))
	b.meddle(saved)
	sources := draw.OneOf(b.s, [2]prog.Operand{b.execMask(), saved}, [2]prog.Operand{saved, b.execMask()})
	b.Emit(draw.OneOf(b.s, b.menu.maskXor, b.maskTerminator("S_XOR")), b.execMask(), sources[0], sources[1])
	return []prog.Operand{saved}
}

// branchShapes are what si-pre-emit-peephole simplifies.
var branchShapes = shapes{
	{55, (*builder).branchOnMaskedVCC},
	{35, (*builder).skippedIfEmpty},
	{10, (*builder).indexedTwice},
}

// branchOnMaskedVCC branches on the AND of EXEC and a constant or a comparison.
func (b *builder) branchOnMaskedVCC() {
	const sccPercent, narrowedPercent = 15, 15
	vcc, mask := prog.Use(b.menu.vcc), b.pick(laneMask)
	if b.chance(narrowedPercent) {
		b.combineIntoExec("S_AND", b.pick(laneMask))
	}
	switch b.s.IntN(5) {
	case 0:
		mask = prog.Imm(b.inline(isa.Mask))
	case 1, 2:
		b.Emit(b.Target.MaskOpcode("S_MOV"), mask, prog.Imm(b.inline(isa.Mask)))
	case 3:
		b.instruction(b.named(`V_CMP_\w+32_e(32|64)`), pin{isa.MaskDst, vcc})
		mask = vcc
	default:
		mask = draw.OneOf(b.s, mask, b.execMask())
	}
	b.meddle(mask)
	sources := draw.OneOf(b.s, [2]prog.Operand{b.execMask(), mask}, [2]prog.Operand{b.execMask(), mask}, [2]prog.Operand{mask, b.execMask()})
	if sources[0].IsImm() { // LLVM keeps a constant on the right
		sources[0], sources[1] = sources[1], sources[0]
	}
	b.Emit(b.Target.MaskOpcode(draw.OneOf(b.s, "S_AND", "S_AND", "S_ANDN2")), vcc, sources[0], sources[1])
	b.meddle(vcc, mask)
	if b.chance(sccPercent) {
		b.readSCC()
	}
	b.branchAround(draw.OneOf(b.s, opsBranchOnVCC...), func() { b.markLanes(); b.maybeStep() })
}

// branchAround ends the block with a branch over body, which may itself jump
// over what the branch leads to.
func (b *builder) branchAround(branch *isa.Opcode, body func()) {
	const explicitPercent, jumpPercent, likelyPercent = 20, 12, 70
	const certain = 1 << 31
	from, skip := b.Block, b.jumpOf(b.Emit(branch, prog.To(0)))
	if b.chance(explicitPercent) {
		b.Emit(opAlwaysBranch, prog.To(b.Block+1))
	}
	b.nextBlock()
	body()
	var over jump
	if b.chance(jumpPercent) {
		over = b.jumpOf(b.Emit(opAlwaysBranch, prog.To(0)))
	}
	b.nextBlock(skip)
	if b.chance(likelyPercent) {
		taken := uint32(certain) >> draw.Between(b.s, 1, 8)
		b.Blocks[from].Weights = []uint32{taken, certain - taken}
	}
	if over.target != nil {
		b.value(scalar, opSMov, prog.Imm(b.inline(isa.I32)))
		b.markLanes()
		b.nextBlock(over)
	}
}

// skippedIfEmpty branches over vector code. LLVM may run that with no lanes
// instead, so it leaves no scalar behind.
func (b *builder) skippedIfEmpty() {
	const mostInstructions = 3
	saved := prog.Use(isa.S(bankSizes[isa.SGPR], b.Target.MaskWords()))
	b.Emit(b.menu.andSaveExec, saved, b.pick(laneMask))
	b.branchAround(opSkipIfNoLanes, func() {
		for range draw.Between(b.s, 1, mostInstructions) {
			if op := draw.OneOf(b.s, b.menu.integer...); op.Flag == nil && op.Cond == isa.NoCond {
				b.instruction(op)
			}
		}
	})
	b.combineIntoExec("S_OR", saved)
}

// indexedTwice reads VGPRs by one index, and turns indexing off in between.
func (b *builder) indexedTwice() {
	const tupleWords, indexesSrc0 = 4, 1
	if !b.Target.Is(opIndexingOn.On) {
		return
	}
	index := b.pick(scalar)
	for i := range draw.Between(b.s, 2, 3) {
		if i == 0 || b.chance(stepBetweenPercent) {
			b.Emit(opSAnd32, index, b.pick(scalar), prog.Imm(tupleWords-1))
		}
		tuple := b.anyRegister(isa.VGPR, tupleWords)
		b.Emit(opIndexingOn, index, prog.Imm(indexesSrc0))
		in := b.Emit(opIndexedMove, b.pick(vector), tuple.Part(lowHalf).With(prog.Undef))
		in.Ops = append(in.Ops, tuple.With(prog.Implicit))
		b.Emit(opIndexingOff)
		if b.chance(stepBetweenPercent) {
			b.markLanes()
		}
	}
}

// allocatedMix makes allocated code with a stack, for a prologue to save registers on.
func allocatedMix(s draw.Source, t isa.Target) *prog.Function {
	const returnAddress = 30 // and the stack's registers follow it
	controlFlow := func(s draw.Source, t isa.Target) *prog.Function { return allocatedWithin(s, t, returnAddress) }
	f := draw.OneOf(s, controlFlow, controlFlow, copyShapes.allocated, branchShapes.allocated)(s, t)
	f.ABI = abiWithStack
	return f
}

// lateMix is allocatedMix as the optimisation of EXEC masking leaves it.
func lateMix(s draw.Source, t isa.Target) *prog.Function {
	f := allocatedMix(s, t)
	for _, in := range f.Instrs {
		in.Op = in.Op.AsOrdinary()
	}
	return f
}

// copyShapes are for the passes that forward, delete and reorder copies.
var copyShapes = shapes{
	{60, (*builder).physicalCopy},
	{40, func(b *builder) { b.steps(draw.Between(b.s, 1, 3)) }},
}
