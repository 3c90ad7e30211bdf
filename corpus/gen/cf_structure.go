package gen

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var (
	opVAnd         = isa.Op("V_AND_B32_e32")
	opVShiftRight  = isa.Op("V_LSHRREV_B32_e32")
	opVIsEqual     = isa.Op("V_CMP_EQ_U32_e64")
	opVIsUnequal   = isa.Op("V_CMP_NE_U32_e64")
	opSAdd         = isa.Op("S_ADD_I32")
	opAlwaysBranch = isa.Op("S_BRANCH")
	opsBranchOnSCC = []*isa.Opcode{isa.Op("S_CBRANCH_SCC0"), isa.Op("S_CBRANCH_SCC1")}
	opsBranchOnVCC = []*isa.Opcode{isa.Op("S_CBRANCH_VCCZ"), isa.Op("S_CBRANCH_VCCNZ")}
)

const (
	scalarMergePercent  = 25
	booleanMergePercent = 75 // in a program that has booleans
	computedTestPercent = 12 // a computed value may be undefined, and then the input is wasted
	combinedTestPercent = 10
	givenMaskPercent    = 15
	tripBits            = 7 // a loop runs once for each bit of a number up to this
)

// A nest wraps statements in ifs and loops, as one stage of compilation spells
// them. What a body offers and does not read is carried out of it.
type nest struct {
	*builder
	stage stage
}

// nested lets a generator of SSA code wrap its statements in control flow.
func (b *builder) nested() nest { return nest{b, stage{phis{b}, pseudos{b}}} }

// A jump is a branch whose destination may not exist yet. The zero jump is none.
type jump struct {
	target *prog.Operand
	block  int
}

func (b *builder) jumpOf(branch *prog.Instr) jump {
	return jump{branch.Arg(isa.Destination), b.Block}
}

// aim makes j lead to a block.
func (b *builder) aim(j jump, block int) {
	if j.target != nil {
		*j.target = prog.To(block)
		b.Blocks[j.block].Succs = b.BranchSuccs(j.block)
	}
}

// nextBlock moves on to a new block, which the current one falls into and the
// jumps lead to.
func (b *builder) nextBlock(arrivals ...jump) {
	const room = 10
	previous := b.Block
	b.Block = b.NewBlock()
	b.Blocks[b.Block].Instrs = b.RoomForInstrs(room)
	b.Blocks[previous].Succs = b.BranchSuccs(previous)
	for _, j := range arrivals {
		b.aim(j, b.Block)
	}
}

// anInput is one of the function's inputs, which are defined wherever control
// flow can reach.
func (b *builder) anInput(k kind) prog.Operand {
	counts := [numKinds]int{vector: vectorInputs, scalar: scalarInputs, laneMask: 1}
	return prog.Use(b.pools[k][b.s.IntN(counts[k])])
}

// laneTest is a mask to branch on. It may have bits for inactive lanes.
func (b *builder) laneTest() prog.Operand {
	switch {
	case b.chance(combinedTestPercent):
		return b.combinedTest()
	case b.chance(computedTestPercent):
		return b.condition()
	case b.chance(givenMaskPercent):
		return b.anInput(laneMask)
	}
	left, right := b.twoInputs()
	return b.Define(b.menu.classes[laneMask], draw.OneOf(b.s, b.menu.orderToMask...), left, right)
}

// combinedTest is the AND or OR of a test and of EXEC, itself or the given mask,
// once or twice over, as the lowering of booleans leaves behind.
func (b *builder) combinedTest() prog.Operand {
	stem, test := draw.OneOf(b.s, "S_AND", "S_AND", "S_OR"), b.laneTest()
	for range draw.Between(b.s, 1, 2) {
		other := draw.OneOf(b.s, b.execMask(), b.execMask(), test, b.anInput(laneMask))
		sources := draw.OneOf(b.s, [2]prog.Operand{test, other}, [2]prog.Operand{other, test})
		test = b.maskOp(stem, sources[:]...)
	}
	return test
}

func (b *builder) twoInputs() (left, right prog.Operand) {
	first := b.s.IntN(vectorInputs)
	second := (first + 1 + b.s.IntN(vectorInputs-1)) % vectorInputs
	return prog.Use(b.pools[vector][first]), prog.Use(b.pools[vector][second])
}

// A merge is the variables that meet where two paths join.
type merge struct{ vector, scalar, boolean *variable }

func (n nest) openMerge() merge {
	const broadcastPercent = 10
	first := vector
	if n.chance(broadcastPercent) {
		first = scalar
	}
	m := merge{vector: n.stage.open(vector, n.pick(first))}
	if n.chance(scalarMergePercent) {
		m.scalar = n.stage.open(scalar, n.pick(scalar))
	}
	if len(n.pools[boolean]) > 0 && n.chance(booleanMergePercent) {
		m.boolean = n.stage.open(boolean, n.fromPool(boolean))
	}
	return m
}

// arm emits the second path of a merge.
func (n nest) arm(m merge, body func()) {
	s := n.enter()
	body()
	if m.scalar != nil {
		n.stage.close(m.scalar, n.fromPool(scalar))
	}
	n.closeBoolean(m)
	n.stage.close(m.vector, n.digest(s))
	n.leave(s)
}

func (n nest) closeBoolean(m merge) {
	if m.boolean != nil {
		n.stage.close(m.boolean, n.fromPool(boolean))
	}
}

// meet starts the block where the paths join.
func (n nest) meet(m merge, arrival jump) {
	n.nextBlock(arrival)
	for _, v := range [...]*variable{m.scalar, m.boolean, m.vector} {
		if v != nil {
			n.stage.merge(v)
			n.offer(v.kind, v.value)
		}
	}
}

// ifThen runs body in some of the lanes.
func (n nest) ifThen(body func()) {
	test, m := n.laneTest(), n.openMerge()
	saved, skip := n.stage.beginIf(test, false)
	n.nextBlock()
	n.arm(m, body)
	n.meet(m, skip)
	n.stage.end(saved)
}

// guard is ifThen for a body that works through its side effects alone, so
// that nothing need stand between the end of one guard and of the next.
func (n nest) guard(body func()) {
	saved, skip := n.stage.beginIf(n.laneTest(), false)
	n.nextBlock()
	s := n.enter()
	body()
	n.leave(s)
	n.nextBlock(skip)
	n.stage.end(saved)
}

// ifElse runs then in some of the lanes, and otherwise in the rest.
func (n nest) ifElse(then, otherwise func()) {
	const workBetweenPercent = 25
	test, first := n.laneTest(), n.openMerge()
	saved, skip := n.stage.beginIf(test, true)
	n.nextBlock()
	n.arm(first, then)
	n.meet(first, skip)
	saved = n.stage.rejoin(saved)
	if n.chance(workBetweenPercent) {
		n.steps(1)
	}
	second := merge{vector: n.stage.open(vector, first.vector.value)}
	if first.boolean != nil {
		second.boolean = n.stage.open(boolean, first.boolean.value)
	}
	saved, skip = n.stage.beginElse(saved)
	n.nextBlock()
	n.arm(second, otherwise)
	n.meet(second, skip)
	n.stage.end(saved)
}

// uniformIf runs body in all of the lanes or not at all.
func (n nest) uniformIf(body func()) {
	const onVCCPercent = 30
	m, branches := n.openMerge(), opsBranchOnSCC
	if n.chance(onVCCPercent) {
		n.testIntoVCC()
		branches = opsBranchOnVCC
	} else {
		n.Emit(draw.OneOf(n.s, n.menu.orderToSCC...), prog.Use(n.pools[scalar][0]), prog.Use(n.pools[scalar][1]))
	}
	n.skipBy(branches, m, body)
}

// branchOver runs body unless one of the branches is taken, on a flag that is set.
func (n nest) branchOver(branches []*isa.Opcode, body func()) {
	n.skipBy(branches, n.openMerge(), body)
}

func (n nest) skipBy(branches []*isa.Opcode, m merge, body func()) {
	skip := n.jumpOf(n.Emit(draw.OneOf(n.s, branches...), prog.To(0)))
	n.nextBlock()
	n.arm(m, body)
	n.meet(m, skip)
}

// testIntoVCC compares, or negates a mask by way of a VGPR as instruction
// selection does.
func (b *builder) testIntoVCC() {
	if b.chance(evenPercent) {
		left, right := b.twoInputs()
		b.Emit(draw.OneOf(b.s, b.menu.orderToVCC...), left, right)
		return
	}
	noMods := prog.Imm(0)
	bit := b.Define(isa.VGPR32, opVSelectByMask, noMods, prog.Imm(0), noMods, prog.Imm(1), b.laneTest())
	negated := b.Define(b.menu.classes[laneMask], opVIsUnequal, prog.Imm(1), bit)
	b.Emit(b.menu.maskAnd, prog.Use(b.Target.VCC()), b.execMask(), negated)
}

// loop runs body one to three times, as often as each lane decides. What the
// body offers stays on offer after the loop.
func (n nest) loop(body func()) {
	const laggingPercent = 30
	trips := n.stage.open(vector, n.Define(isa.VGPR32, opVAnd, prog.Imm(tripBits), n.anInput(vector)))
	left := n.stage.open(laneMask, n.Define(n.menu.classes[laneMask], n.Target.MaskOpcode("S_MOV"), prog.Imm(0)))
	var lagging *variable // takes the value of another variable, which tests that PHIs work in parallel
	if n.chance(laggingPercent) {
		lagging = n.stage.open(vector, n.pick(vector))
	}
	m := n.openMerge()
	s := n.enter()
	n.meet(m, jump{})
	header := n.Block
	n.stage.merge(trips)
	n.stage.merge(left)
	if lagging != nil {
		n.stage.merge(lagging)
		n.offer(vector, lagging.value)
	}

	body()
	sum := n.digest(s)
	n.offer(vector, sum)
	remaining := n.Define(isa.VGPR32, opVShiftRight, prog.Imm(1), trips.value)
	leaving := n.stage.addBreak(n.isZero(remaining), left.value)
	if lagging != nil {
		n.stage.close(lagging, m.vector.value)
	}
	if m.scalar != nil {
		n.stage.close(m.scalar, n.value(scalar, opSAdd, m.scalar.value, prog.Imm(1)))
	}
	n.closeBoolean(m)
	n.stage.close(m.vector, sum)
	n.stage.close(trips, remaining)
	n.stage.close(left, leaving)
	n.stage.repeat(leaving, header)
	n.nextBlock()
	n.stage.end(leaving)
	n.isRead[sum.Reg.Index] = false // so that it is used after the loop
}

// isZero is a mask of the active lanes in which v is zero. It may also have
// every inactive lane.
func (b *builder) isZero(v prog.Operand) prog.Operand {
	const invertedPercent = 35
	class := b.menu.classes[laneMask]
	if b.chance(invertedPercent) {
		return b.Define(class, b.menu.maskXor, b.Define(class, opVIsUnequal, prog.Imm(0), v), prog.Imm(-1))
	}
	return b.Define(class, opVIsEqual, prog.Imm(0), v)
}
