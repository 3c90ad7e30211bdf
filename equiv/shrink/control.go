package shrink

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var opBranch, opEndCF = isa.Op("S_BRANCH"), isa.Op("SI_END_CF")

// simplifyControlFlow makes a branch always or never taken. A structured pseudo
// takes its SI_END_CF with it, so that what is left is still structured.
var simplifyControlFlow = perInstr(func(f *prog.Function, at place) (edits []edit) {
	in := at.in(f)
	if in.IsExit() {
		return []edit{func(f *prog.Function) bool { mergeBlocks(f); return true }}
	}
	if !in.Op.Takes(isa.Destination) {
		return nil
	}
	for _, taken := range []bool{false, true} {
		if !taken || canBeTaken(f, at) {
			edits = append(edits, func(f *prog.Function) bool { return settleBranches(f, []place{at}, taken) })
		}
	}
	return edits
})

func skipBranches(f *prog.Function, s span) bool {
	return settleBranches(f, slices.DeleteFunc(places(f), func(at place) bool { return !s.has(at) || !isConditional(at.in(f)) }), false)
}

func takeBranches(f *prog.Function, s span) bool {
	return settleBranches(f, slices.DeleteFunc(places(f), func(at place) bool { return !s.has(at) || !canBeTaken(f, at) }), true)
}

func isConditional(in *prog.Instr) bool { return in.Op.Takes(isa.Destination) && !in.EndsFlow() }

// canBeTaken rules out the branches that would make a loop endless.
func canBeTaken(f *prog.Function, at place) bool {
	return isConditional(at.in(f)) && int(at.in(f).Field(isa.Destination)) > at.block
}

// settleBranches goes backwards, because an SI_IF can go only after its SI_ELSE.
func settleBranches(f *prog.Function, branches []place, taken bool) (settled bool) {
	if len(branches) == 0 {
		return false
	}
	closers, reopened := findClosers(f), map[int]prog.Operand{}
	for _, at := range slices.Backward(branches) {
		branch := *at.in(f)
		if branch.Op.Kind != isa.Branch && !closers.doom(branch.Ops[0].Reg) {
			continue
		}
		if settled = true; branch.Op.Kind == isa.Else {
			// The lanes that the SI_IF switched off still have to come back.
			mask := *branch.Arg(isa.Src0)
			reopened[at.block], closers.closed[mask.Reg] = mask, true
		}
		settleBranch(f, at, taken)
	}
	for b, mask := range reopened {
		block := &f.Blocks[b]
		block.Instrs = slices.Insert(block.Instrs, block.FirstNonPhi(), prog.NewInstr(f.Target, opEndCF, mask))
	}
	deleteWhere(f, func(_ place, in *prog.Instr) bool { return in.Op.Kind == isa.EndCF && closers.doomed[in.Ops[0].Reg] })
	flow.RemoveUnreachable(f)
	mergeBlocks(f)
	return settled
}

func settleBranch(f *prog.Function, at place, taken bool) {
	block := &f.Blocks[at.block]
	if taken {
		block.Instrs = append(block.Instrs[:at.index], prog.NewInstr(f.Target, opBranch, *at.in(f).Arg(isa.Destination)))
	} else {
		block.Instrs = slices.Delete(block.Instrs, at.index, at.index+1)
	}
	succs := f.BranchSuccs(at.block)
	for _, old := range slices.Clone(block.Succs) {
		if !slices.Contains(succs, old) {
			flow.RemoveEdge(f, at.block, old)
		}
	}
	block.Succs, block.Weights = succs, nil
}

// mergeBlocks joins each block to the one before it, if that is the only way in
// and has no other way out.
func mergeBlocks(f *prog.Function) {
	graph, into := flow.NewGraph(f), make([]int, len(f.Blocks))
	for b := range f.Blocks {
		if into[b] = b; b == 0 || !slices.Equal(graph.Preds(b), []int{b - 1}) {
			continue
		}
		head, tail := &f.Blocks[into[b-1]], &f.Blocks[b]
		end := head.FirstTerminator()
		if len(head.Succs) != 1 || end < len(head.Instrs) && head.Instrs[end].Op != opBranch {
			continue
		}
		for i, in := range tail.Instrs[:tail.FirstNonPhi()] {
			tail.Instrs[i] = prog.NewInstr(f.Target, opCopy, in.Ops[0], in.Ops[1])
		}
		head.Instrs, head.Succs, head.Weights = append(head.Instrs[:end], tail.Instrs...), tail.Succs, tail.Weights
		*tail, into[b] = prog.Block{}, into[b-1]
	}
	for _, in := range f.Instrs {
		for i := range in.Ops {
			if o := &in.Ops[i]; o.Kind == prog.BlockRef {
				o.Imm = int64(into[o.Imm])
			}
		}
	}
	flow.RemoveBlocks(f, func(b int) bool { return into[b] != b })
}
