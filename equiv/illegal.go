package equiv

import (
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// illegalInput names a rule that "before" breaks although LLVM's verifier
// accepts it, and that passes rely on. A difference is then not the pass's
// fault. It is empty if there is none.
func illegalInput(before, after *prog.Function) string {
	copyRegister := after.ABI.AGPRCopy
	for b := range before.Blocks {
		block := &before.Blocks[b]
		switch {
		case copyRegister != before.ABI.AGPRCopy && slices.ContainsFunc(block.LiveIns, copyRegister.Overlaps):
			return "it keeps a value in " + copyRegister.String() + ", which the compiler reserves for copies between AGPRs"
		case computesElseMask(block) && !hasElse(after):
			return "the mask of an SI_ELSE is computed in its own block, whose entry already needs it"
		case widensExecInLoop(block, b):
			return "a loop switches on lanes by a constant, where LLVM assumes that it only has those that entered it"
		case branchesToNext(before, b) && countDeadEnds(after) > countDeadEnds(before):
			return "a conditional branch leads to the block that follows anyway, and the pass drops that edge with the branch"
		}
	}
	return ""
}

func computesElseMask(block *prog.Block) bool {
	for i := range block.Instrs {
		if in := &block.Instrs[i]; in.Op.Kind == isa.Else {
			mask := in.Arg(isa.Src0).Reg
			return slices.ContainsFunc(block.Instrs[:i], func(earlier prog.Instr) bool { return earlier.Op.Kind != isa.Phi && earlier.Writes(mask) })
		}
	}
	return false
}

func hasElse(f *prog.Function) bool {
	for _, in := range f.Instrs {
		if in.Op.Kind == isa.Else {
			return true
		}
	}
	return false
}

func widensExecInLoop(block *prog.Block, b int) bool {
	if !slices.ContainsFunc(block.Succs, func(succ int) bool { return succ <= b }) {
		return false
	}
	for _, in := range slices.Backward(block.Instrs) {
		if in.Writes(isa.Exec) {
			hasConstant := slices.ContainsFunc(in.Ops, func(o prog.Operand) bool { return o.IsImm() && o.Imm != 0 })
			return hasConstant && (in.Op.IsMove() || strings.HasPrefix(in.Op.Name, "S_OR_"))
		}
	}
	return false
}

func branchesToNext(f *prog.Function, b int) bool {
	block := &f.Blocks[b]
	return block.FallsThrough() && block.FirstTerminator() < len(block.Instrs) && slices.Equal(block.Succs, []int{b + 1})
}

// countDeadEnds counts the blocks that run off their end and have no successor.
func countDeadEnds(f *prog.Function) (n int) {
	for b := range f.Blocks {
		if f.Blocks[b].FallsThrough() && len(f.Blocks[b].Succs) == 0 {
			n++
		}
	}
	return n
}
