package gen

import (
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
	left int // how many more constructs there is room for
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
		p.loop(p.body)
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
	const acrossPercent = 12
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
