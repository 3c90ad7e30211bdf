package wellformed

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

func (c *checker) preds(b int) []int {
	if c.graph == nil {
		return nil
	}
	return c.graph.Preds(b)
}

func (c *checker) blockShape(b int) {
	instrs := c.f.Blocks[b].Instrs
	c.block = b
	pastPhis, inTerminators, isPlain := false, false, true
	for i := range instrs {
		in := &instrs[i]
		c.instr = i
		switch {
		case in.Op.Kind == isa.Phi && pastPhis:
			c.report(PhiShape, "stands after an instruction that is no PHI")
		case in.Op.Kind == isa.Phi:
			c.phi(in)
		case in.Op.Kind == isa.Unmodelled || in.Flags&prog.Bundled != 0:
			isPlain = false
		case in.IsTerminator():
			inTerminators, isPlain = true, isPlain && (in.Op.Kind == isa.Branch || in.Op.Kind == isa.ALU)
		case inTerminators:
			c.report(TerminatorOrder, "stands after a terminator")
		}
		pastPhis = pastPhis || in.Op.Kind != isa.Phi
	}
	// Like LLVM, judge successors only where plain branches decide them.
	if c.instr = -1; isPlain {
		c.successors(b)
	}
}

func (c *checker) phi(in *prog.Instr) {
	inputs, preds := in.Explicit()[1:], c.preds(c.block)
	var room [8]int
	from := room[:0]
	for input := range slices.Chunk(inputs, 2) {
		if len(input) < 2 || !input[0].IsReg() || input[1].Kind != prog.BlockRef {
			c.report(PhiShape, "its inputs are not pairs of a register and a block")
			return
		}
		from = append(from, int(input[1].Imm))
	}
	slices.Sort(from)
	for _, b := range from {
		if _, isPred := slices.BinarySearch(preds, b); !isPred {
			c.report(PhiShape, "has an input from bb.%d, which is no predecessor", b)
		}
	}
	for _, pred := range preds {
		if _, hasInput := slices.BinarySearch(from, pred); !hasInput && c.graph.Reachable(c.block) {
			c.report(PhiShape, "has no input from bb.%d", pred)
		}
	}
}

func (c *checker) successors(b int) {
	block := &c.f.Blocks[b]
	var room [4]int
	targets := room[:0]
	for i := block.FirstTerminator(); i < len(block.Instrs); i++ {
		if target := block.Instrs[i].Arg(isa.Destination); target != nil && target.Kind == prog.BlockRef {
			targets = append(targets, int(target.Imm))
		}
	}
	fallsThrough := block.FallsThrough()
	if len(targets) > 2 || len(targets) == 2 && fallsThrough {
		return
	}
	if fallsThrough && (len(targets) > 0 || slices.Contains(block.Succs, b+1)) {
		targets = append(targets, b+1)
	}
	for _, target := range targets {
		if !slices.Contains(block.Succs, target) {
			c.report(Successors, "bb.%d can go on to bb.%d, which is not among its successors", b, target)
		}
	}
	for _, succ := range block.Succs {
		if !slices.Contains(targets, succ) {
			c.report(Successors, "bb.%d lists the successor bb.%d, but cannot go there", b, succ)
		}
	}
}
