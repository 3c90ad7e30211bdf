package gen

import (
	"slices"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// booleans makes SSA code in which divergent conditions cross blocks as vreg_1
// values, the way instruction selection leaves them.
func booleans(s draw.Source, t isa.Target) *prog.Function {
	p := &booleanProgram{nest: newBuilder(s, t).nested(), left: draw.Between(s, 1, 3)}
	p.define()
	for p.left > 0 {
		p.construct()
		p.statements()
	}
	p.unread(scope{}, boolean, func(v prog.Operand) { p.selectBy(p.asMask(v)) })
	p.finish()
	return p.withLiveIns()
}

type booleanProgram struct {
	nest
	depth int // of the loops around the current block
	left  int // how many more constructs there is room for
}

func (p *booleanProgram) construct() {
	p.left--
	switch p.s.IntN(7) {
	case 0, 1:
		p.ifThen(p.body)
	case 2:
		p.ifElse(p.body, p.body)
	case 3:
		p.uniformIf(p.body)
	default:
		p.closedLoop()
	}
}

// closedLoop passes each boolean that leaves a loop through a PHI at its exit,
// as LLVM's lowering assumes. Only the last of an outermost loop may also be
// read as it is.
func (p *booleanProgram) closedLoop() {
	first := len(p.pools[boolean])
	p.depth++
	p.loop(p.body)
	p.depth--
	leaving := p.pools[boolean][first:]
	if p.depth == 0 && p.chance(evenPercent) {
		p.selectBy(p.asMask(prog.Use(leaving[len(leaving)-1])))
	}
	for i, value := range leaving {
		leaving[i] = p.NewVReg(isa.VReg1)
		p.isRead = append(p.isRead, false)
		exit := &p.Blocks[p.Block]
		exit.Instrs = slices.Insert(exit.Instrs, 0, p.Instr(opPhi, prog.Use(leaving[i]), prog.Use(value), prog.To(p.Block-1)))
	}
}

func (p *booleanProgram) body() {
	const nestPercent = 50
	p.statements()
	if p.left > 0 && p.chance(nestPercent) {
		p.construct()
	}
	p.define()
}

func (p *booleanProgram) statements() {
	for range p.s.IntN(3) {
		draw.OneOf(p.s, p.define, p.maybeStep, func() { p.selectBy(p.asMask(p.fromPool(boolean))) })()
	}
}

func (p *booleanProgram) asMask(v prog.Operand) prog.Operand {
	return p.Define(p.Target.MaskClass(), opCopy, v)
}

// define offers a boolean. A scalar condition may be live across its copy.
func (p *booleanProgram) define() {
	const acrossPercent = 10
	var mask prog.Operand
	switch choice := p.s.IntN(8); {
	case choice == 0:
		mask = p.maskOp("S_MOV", prog.Imm(p.inline(isa.Mask)))
	case choice == 1:
		p.scalarCondition()
		mask = p.maskOp("S_CSELECT", prog.Imm(-1), prog.Imm(0))
	case choice <= 3 && len(p.pools[boolean]) > 0:
		mask = p.combined(p.anyLogic(), p.asMask(p.fromPool(boolean)), p.laneTest())
	default:
		mask = p.computed(draw.OneOf(p.s, p.menu.orderToMask...), pin{isa.Src0, p.fromPool(vector)}, pin{isa.Src1, p.anInput(vector)})
	}
	across := p.chance(acrossPercent)
	if across {
		p.scalarCondition()
	}
	p.value(boolean, opCopy, mask)
	if across {
		p.readSCC()
	}
}
