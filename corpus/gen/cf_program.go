package gen

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var (
	opReadLane      = isa.Op("V_READLANE_B32")
	opReadFirstLane = isa.Op("V_READFIRSTLANE_B32")
	opWriteLane     = isa.Op("V_WRITELANE_B32")
	opEndProgram    = isa.Op("S_ENDPGM")
	opWait          = isa.Op("S_WAITCNT")
)

const evenPercent = 50

// A mixture gives the weight of each construct.
type mixture struct {
	ifThen, ifElse, loop, uniformIf, guards, switchedExec, stackedMasks int
	// localLanes keeps each readlane in the block of its writelane.
	localLanes bool
}

var (
	structuredMixture = mixture{ifThen: 22, ifElse: 22, loop: 22, uniformIf: 12, guards: 14, switchedExec: 8}
	loweredMixture    = mixture{ifThen: 20, ifElse: 12, loop: 14, uniformIf: 8, guards: 26, switchedExec: 6, stackedMasks: 14}
	allocatedMixture  = mixture{ifThen: 12, ifElse: 8, loop: 6, uniformIf: 4, guards: 6, switchedExec: 60, stackedMasks: 4}
)

// ControlFlow makes SSA code with nested ifs and loops, as PHIs and the
// control-flow pseudos.
func ControlFlow(s draw.Source, t isa.Target) *prog.Function {
	return newBuilder(s, t).nested().write(structuredMixture).Function
}

// ControlFlowWithoutPHIs is ControlFlow as PHI elimination leaves it.
func ControlFlowWithoutPHIs(s draw.Source, t isa.Target) *prog.Function {
	b := newBuilder(s, t)
	return nest{b, stage{cells{b}, pseudos{b}}}.write(structuredMixture).withLiveIns()
}

// LoweredControlFlow makes the same constructs out of EXEC arithmetic, on
// virtual registers and without PHIs.
func LoweredControlFlow(s draw.Source, t isa.Target) *prog.Function {
	return newBuilder(s, t).lowered().write(loweredMixture).withLiveIns()
}

// TwoAddressControlFlow is LoweredControlFlow as LLVM's allocators need it:
// with a stack pointer, with copies for tuples and tied operands, and with EXEC
// changing only at the edges of blocks. They spill only the active lanes of an
// ordinary register, so no inactive lane is read in another block.
func TwoAddressControlFlow(s draw.Source, t isa.Target) *prog.Function {
	weights := loweredMixture
	weights.switchedExec, weights.stackedMasks, weights.localLanes = 0, 0, true
	b := newBuilder(s, t).lowered().write(weights)
	b.toTwoAddress()
	b.ABI = abiWithStack
	return b.withLiveIns()
}

var abiWithStack = &prog.ABI{ScratchRsrc: isa.S(sgprsOfEveryTarget-4, 4), StackPointer: isa.S(32, 1)}

// AllocatedControlFlow is LoweredControlFlow on physical registers, with more
// ways to switch EXEC.
func AllocatedControlFlow(s draw.Source, t isa.Target) *prog.Function {
	return allocatedWithin(s, t, sgprsOfEveryTarget)
}

func allocatedWithin(s draw.Source, t isa.Target, sgprs int) *prog.Function {
	for {
		if b := newBuilder(s, t).lowered().write(allocatedMixture); b.assignRegisters(sgprs) {
			return b.withLiveIns()
		}
	}
}

func (b *builder) lowered() nest { return nest{b, stage{cells{b}, execArithmetic{b}}} }

func (b *builder) withLiveIns() *prog.Function {
	flow.RecomputeLiveIns(b.Function)
	return b.Function
}

// A flowProgram chooses the constructs of a program, and what stands in them.
type flowProgram struct {
	nest
	constructs []choice[func()]
	left       int         // how many more constructs there is room for
	memory     *laneMemory // nil in a program that uses none
	tallies    int
	localLanes bool
}

// mayCarryPhysical reports whether VGPRs and VCC may be live into a block,
// which LLVM forbids while there are PHIs.
func (p *flowProgram) mayCarryPhysical() bool { return p.stage.variableStyle != phis{p.builder} }

// write emits a whole program.
func (n nest) write(weights mixture) *builder {
	const (
		fewestConstructs, mostConstructs = 1, 3
		memoryPercent                    = 40
		endProgramPercent                = 60 // of the programs with memory
	)
	p := &flowProgram{nest: n, localLanes: weights.localLanes, left: draw.Between(n.s, fewestConstructs, mostConstructs)}
	p.constructs = []choice[func()]{
		{weights.ifThen, func() { p.ifThen(p.body) }},
		{weights.ifElse, func() { p.ifElse(p.body, p.body) }},
		{weights.loop, func() { p.loop(p.body) }},
		{weights.uniformIf, func() { p.uniformIf(p.body) }},
		{weights.guards, p.nestedGuards},
		{weights.switchedExec, p.switchedExec},
		{weights.stackedMasks, p.stackedMasks},
	}
	if p.chance(memoryPercent) {
		p.memory = newLaneMemory(p.builder)
	}
	for p.left > 0 {
		p.statements()
		p.construct()
	}
	p.statements()
	if p.memory != nil && p.chance(endProgramPercent) {
		p.endProgram()
	} else {
		p.returnResults()
	}
	return p.builder
}

func (p *flowProgram) construct() {
	p.left--
	weighted(p.s, p.constructs)()
}

func (p *flowProgram) body() {
	const nestPercent = 60
	p.statement()
	if p.left > 0 && p.chance(nestPercent) {
		p.construct()
	}
	p.statements()
}

func (p *flowProgram) statements() {
	const most = 2
	for range p.s.IntN(most + 1) {
		p.statement()
	}
}

func (p *flowProgram) statement() {
	const memoryPercent, crossLanePercent, newBlockPercent, anyStepPercent = 25, 12, 6, 45
	switch {
	case p.memory != nil && p.chance(memoryPercent):
		if p.chance(evenPercent) {
			p.memory.loadWord()
		} else {
			p.memory.storeWord(p.fromPool(vector))
		}
	case p.chance(crossLanePercent):
		p.crossLane()
	case p.chance(newBlockPercent):
		p.continueInNextBlock()
	case p.chance(anyStepPercent):
		p.steps(1)
	default: // integers are defined more often than the rest
		p.readFlags()
		p.anyOf(p.menu.integer)
	}
}

// continueInNextBlock starts a block that only the current one leads to, so
// that SCC and VCC can be read there.
func (p *flowProgram) continueInNextBlock() {
	hasSCC, hasVCC := p.isSet(p.scc), p.isSet(p.vcc) && p.mayCarryPhysical()
	p.nextBlock()
	carry := func(f *flag) {
		f.block, f.def.Flags = p.Block, f.def.Flags&^prog.Dead
		p.Blocks[p.Block].LiveIns = append(p.Blocks[p.Block].LiveIns, f.def.Reg)
	}
	if hasSCC {
		carry(&p.scc)
		p.instruction(opSSelect)
	}
	if hasVCC {
		carry(&p.vcc)
		p.instruction(opVSelect)
	}
}

// crossLane moves a value between a lane and a scalar. It reads a given lane
// only after writing it, since an inactive lane is otherwise undefined.
func (p *flowProgram) crossLane() {
	if p.chance(evenPercent) {
		p.value(scalar, opReadFirstLane, p.fromPool(vector))
		return
	}
	lane := prog.Imm(int64(p.s.IntN(p.Target.Lanes)))
	written := p.value(vector, opWriteLane, p.fromPool(scalar), lane, p.fromPool(vector))
	if !p.localLanes && p.chance(evenPercent) {
		p.continueInNextBlock()
	}
	p.value(scalar, opReadLane, written, lane)
	p.isRead[written.Reg.Index] = false
}

// guards nests ifs that end together, or nearly. Each of them runs effect.
func (p *flowProgram) guards(depth int, effect func()) {
	const workAfterPercent = 25
	if depth == 0 {
		return
	}
	p.guard(func() {
		effect()
		p.guards(depth-1, effect)
		if p.chance(workAfterPercent) {
			effect()
		}
	})
}

func (p *flowProgram) nestedGuards() {
	switch depth := draw.OneOf(p.s, 2, 2, 3); {
	case p.memory != nil:
		p.guards(depth, func() { p.memory.storeWord(p.anInput(vector)) })
	case p.mayCarryPhysical():
		tally := p.openTally()
		p.guards(depth, func() { p.mark(tally) })
		p.value(vector, opCopy, tally)
	default:
		p.ifThen(func() { p.ifThen(p.statement) })
	}
}

const lastGuardPercent = 30 // of programs, in which an if ends right before the exit

// returnResults ends a program whose results are in registers.
func (p *flowProgram) returnResults() {
	p.finish()
	if !p.mayCarryPhysical() || !p.chance(lastGuardPercent) {
		return
	}
	code := &p.Blocks[p.Block].Instrs
	exit := (*code)[len(*code)-1]
	*code = (*code)[:len(*code)-1]
	p.guards(1, func() { p.mark(exit.Ops[0]) })
	p.Emit(exit.Op, exit.Ops...)
}

// endProgram ends a program whose results are in memory.
func (p *flowProgram) endProgram() {
	const afterthoughtPercent = 20
	p.memory.storeWord(p.digest(scope{}))
	if p.chance(lastGuardPercent) {
		p.guards(draw.Between(p.s, 1, 2), func() { p.memory.storeWord(p.anInput(vector)) })
	}
	for _, afterthought := range [...]func(){
		func() { p.anyOf(p.menu.scalar) }, p.memory.storeScalar, func() { p.Emit(opWait) }, func() { p.anyOf(p.menu.scalar) },
	} {
		if p.chance(afterthoughtPercent) {
			afterthought()
		}
	}
	p.Emit(opEndProgram)
}
