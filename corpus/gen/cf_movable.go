package gen

import (
	"slices"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A recipe emits a computation on fixed sources, and offers its result. It may
// be used again wherever the sources are still on offer.
type recipe struct {
	sources []prog.Operand
	emit    func(sources []prog.Operand)
}

// A held value is kept from the pools, so that its only use is in a later block.
type held struct {
	kind kind
	reg  isa.Reg
}

// A movableProgram repeats computations, uses values far from their
// definitions, and computes the same in every iteration of a loop.
type movableProgram struct {
	nest
	motion
	recipes []recipe
	held    []held
	memory  *laneMemory
	left    int // how many more constructs there is room for
}

// A motion says how often a program has what one pass looks for.
type motion struct{ loopPercent, inputPercent, repeatPercent, holdPercent int }

var (
	merging  = motion{loopPercent: 50, inputPercent: 50, repeatPercent: 55, holdPercent: 20}
	sinking  = motion{loopPercent: 45, inputPercent: 50, repeatPercent: 10, holdPercent: 75}
	hoisting = motion{loopPercent: 85, inputPercent: 80, repeatPercent: 20, holdPercent: 20}
)

// generate makes SSA code for the passes that merge, sink and hoist.
func (m motion) generate(s draw.Source, t isa.Target) *prog.Function {
	const memoryPercent = 20
	p := &movableProgram{nest: newBuilder(s, t).nested(), motion: m, left: draw.Between(s, 1, 2)}
	if p.chance(memoryPercent) {
		p.memory = newLaneMemory(p.builder)
		p.memory.describes = true
	}
	for p.left > 0 {
		p.statements()
		p.construct()
	}
	p.statements()
	p.release(0)
	p.finish()
	return p.withLiveIns()
}

func (p *movableProgram) construct() {
	p.left--
	switch choice := p.s.IntN(4); {
	case p.chance(p.loopPercent):
		p.divergentLoop()
	case choice == 0:
		p.ifElse(p.arm, p.arm)
	case choice == 1:
		p.uniformIf(p.arm)
	default:
		p.ifThen(p.arm)
	}
}

// divergentLoop lets only VGPRs leave the loop. LLVM never reads a scalar after
// the lanes have left with different versions of it.
func (p *movableProgram) divergentLoop() {
	outside, firstOwn := p.enter(), int32(len(p.VRegs))
	p.loop(func() {
		p.body()
		p.held = slices.DeleteFunc(p.held, func(h held) bool {
			stays := h.reg.Index >= firstOwn && h.kind >= scalar
			if stays {
				p.offer(h.kind, prog.Use(h.reg))
			}
			return stays
		})
	})
	for k := scalar; k < numKinds; k++ {
		p.pools[k] = p.pools[k][:outside[k]]
	}
}

func (p *movableProgram) body() {
	const nestPercent = 40
	p.statements()
	if p.left > 0 && p.chance(nestPercent) {
		p.construct()
		p.statement()
	}
}

// arm uses some of what was held before it, and all that it holds itself.
func (p *movableProgram) arm() {
	p.release(p.s.IntN(len(p.held)/2 + 1))
	firstOwn := int32(len(p.VRegs))
	p.body()
	if own := slices.IndexFunc(p.held, func(h held) bool { return h.reg.Index >= firstOwn }); own >= 0 {
		p.release(own)
	}
}

// release offers the held values from an index on.
func (p *movableProgram) release(from int) {
	for _, h := range p.held[from:] {
		p.offer(h.kind, prog.Use(h.reg))
	}
	p.held = p.held[:from]
}

func (p *movableProgram) statements() {
	const most = 3
	for range draw.Between(p.s, 1, most) {
		p.statement()
	}
}

func (p *movableProgram) statement() {
	const swapPercent, storePercent = 35, 20
	if p.memory != nil && p.chance(storePercent) {
		p.memory.stores = 0
		p.memory.storeWord(p.fromPool(vector))
	}
	r, ok := p.oldRecipe()
	if !ok || !p.chance(p.repeatPercent) {
		r = weighted(p.s, recipeKinds)(p)
		p.recipes = append(p.recipes, r)
	}
	sources := slices.Clone(r.sources)
	if len(sources) > 1 && p.VRegs[sources[0].Reg.Index] == p.VRegs[sources[1].Reg.Index] && sources[0].Sub == sources[1].Sub && p.chance(swapPercent) {
		sources[0], sources[1] = sources[1], sources[0]
	}
	before := p.enter()
	r.emit(sources)
	if p.chance(p.holdPercent) {
		for k := range numKinds {
			p.unread(before, k, func(v prog.Operand) { p.held = append(p.held, held{k, v.Reg}) })
		}
		p.leave(before)
	}
}

func (p *movableProgram) oldRecipe() (recipe, bool) {
	if len(p.recipes) == 0 {
		return recipe{}, false
	}
	r := draw.OneOf(p.s, p.recipes...)
	return r, !slices.ContainsFunc(r.sources, func(o prog.Operand) bool {
		return !slices.ContainsFunc(p.pools[:], func(pool []isa.Reg) bool { return slices.Contains(pool, o.Reg) })
	})
}

// source is often an input, which no loop changes.
func (p *movableProgram) source(k kind) prog.Operand {
	if k != vectorPair && k != scalarPair && p.chance(p.inputPercent) {
		return p.anInput(k)
	}
	return p.pick(k)
}

var recipeKinds = []choice[func(*movableProgram) recipe]{
	{18, func(p *movableProgram) recipe { return p.arithmetic(p.menu.integer) }},
	{8, func(p *movableProgram) recipe { return p.arithmetic(p.menu.float) }},
	{10, func(p *movableProgram) recipe { return p.arithmetic(p.menu.scalar) }},
	{6, func(p *movableProgram) recipe { return p.arithmetic(p.menu.compare) }},
	{4, func(p *movableProgram) recipe { return p.arithmetic(p.menu.narrow) }},
	{12, func(p *movableProgram) recipe { return p.arithmetic(p.menu.dpp) }},
	{5, func(p *movableProgram) recipe { return p.arithmetic(p.menu.sdwa) }},
	{12, (*movableProgram).maskedComparison},
	{12, (*movableProgram).crossLane},
	{8, (*movableProgram).broadcast},
	{5, (*movableProgram).load},
}

// arithmetic fixes every operand of an instruction but its results.
func (p *movableProgram) arithmetic(opcodes []*isa.Opcode) recipe {
	op := opVXor
	if len(opcodes) > 0 {
		op = draw.OneOf(p.s, opcodes...)
	}
	var fixed []pin
	var roles []isa.Role
	var sources []prog.Operand
	for _, role := range [...]isa.Role{isa.Src0, isa.Src1, isa.Src2, isa.Old, isa.MaskSrc} {
		if i := op.Index(role); i >= 0 && op.Slots[i].Accepts&(isa.AcceptVGPR|isa.AcceptSGPR) != 0 {
			roles, sources = append(roles, role), append(sources, p.source(kindOf(op.Slots[i].Type, op.Slots[i].Accepts&isa.AcceptVGPR != 0)))
		}
	}
	for i := range op.Slots {
		if slot := &op.Slots[i]; slot.Accepts == isa.AcceptField {
			fixed = append(fixed, pin{slot.Role, prog.Imm(p.field(op, slot))})
		}
	}
	return recipe{sources, func(sources []prog.Operand) {
		pins := slices.Clone(fixed)
		for i, role := range roles {
			pins = append(pins, pin{role, sources[i]})
		}
		p.instruction(op, pins...)
		p.readFlags()
	}}
}

// maskedComparison is a comparison whose only use is an AND with EXEC.
func (p *movableProgram) maskedComparison() recipe {
	op, asValue := draw.OneOf(p.s, p.menu.orderToMask...), p.chance(evenPercent)
	return recipe{[]prog.Operand{p.source(vector), p.source(vector)}, func(sources []prog.Operand) {
		mask := p.maskOp("S_AND", p.Define(p.Target.MaskClass(), op, sources...), p.execMask())
		if asValue {
			p.offer(laneMask, mask)
		} else {
			p.selectBy(mask)
		}
	}}
}

var laneExchanges = []string{
	"V_READFIRSTLANE_B32", "DS_SWIZZLE_B32", "DS_BPERMUTE_B32", "DS_PERMUTE_B32",
	"V_PERMLANE16_B32_e64", "V_PERMLANEX16_B32_e64", "V_PERMLANE64_B32", "V_PERMLANE64_B32",
}

// crossLane reads other lanes of a value that is computed for it alone.
func (p *movableProgram) crossLane() recipe {
	op := isa.Op(draw.OneOf(p.s, laneExchanges...))
	if !p.Target.Is(op.On) {
		op = opReadFirstLane
	}
	const swizzleModes = 1 << 15
	pattern, salt, selector := prog.Imm(int64(p.s.IntN(swizzleModes))), prog.Imm(p.inline(isa.I32)), p.anInput(scalar)
	return recipe{[]prog.Operand{p.source(vector), p.source(vector)}, func(sources []prog.Operand) {
		value, none := p.Define(isa.VGPR32, opVXor, salt, sources[0]), prog.Imm(0)
		switch op.Kind {
		case isa.ReadFirstLane:
			p.value(scalar, op, value)
		case isa.Swizzle:
			p.value(vector, op, value, pattern)
		case isa.PermuteRow:
			p.value(vector, op, none, value, none, selector, none, selector, sources[1])
		case isa.PermuteHalves:
			p.value(vector, op, value)
		default:
			p.value(vector, op, sources[1], value)
		}
	}}
}

// broadcast brings a scalar, which a loop may change, into the lanes.
func (p *movableProgram) broadcast() recipe {
	op := draw.OneOf(p.s, opCopy, opVMov, opVXor)
	return recipe{[]prog.Operand{p.fromPool(scalar), p.source(vector)}, func(sources []prog.Operand) {
		p.value(vector, op, sources[:len(op.Slots)-1]...)
	}}
}

func (p *movableProgram) load() recipe {
	if p.memory == nil {
		return p.broadcast()
	}
	return recipe{nil, func([]prog.Operand) { p.memory.loadWord() }}
}
