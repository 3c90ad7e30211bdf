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
	isForward := int(in.Field(isa.Destination)) > at.block
	for _, taken := range []bool{false, true} {
		if !taken || isForward && !in.EndsFlow() {
			edits = append(edits, func(f *prog.Function) bool { return settleBranch(f, at, taken) })
		}
	}
	return edits
})

func settleBranch(f *prog.Function, at place, taken bool) bool {
	branch, block := *at.in(f), &f.Blocks[at.block]
	if taken {
		block.Instrs = append(block.Instrs[:at.index], prog.NewInstr(f.Target, opBranch, *branch.Arg(isa.Destination)))
	} else {
		block.Instrs = slices.Delete(block.Instrs, at.index, at.index+1)
	}
	if branch.Op.Kind == isa.Else {
		// The lanes that the SI_IF switched off still have to come back.
		block.Instrs = slices.Insert(block.Instrs, block.FirstNonPhi(), prog.NewInstr(f.Target, opEndCF, *branch.Arg(isa.Src0)))
	}
	if branch.Op.Kind != isa.Branch && !dropClosers(f, branch.Ops[0].Reg) {
		return false
	}
	succs := f.BranchSuccs(at.block)
	for _, old := range slices.Clone(block.Succs) {
		if !slices.Contains(succs, old) {
			flow.RemoveEdge(f, at.block, old)
		}
	}
	block.Succs, block.Weights = succs, nil
	flow.RemoveUnreachable(f)
	mergeBlocks(f)
	return true
}

// dropClosers deletes the SI_END_CF of a mask, and reports whether there was one.
func dropClosers(f *prog.Function, mask isa.Reg) bool {
	carriers := []isa.Reg{mask}
	for _, in := range f.Instrs {
		if (in.Op.Kind == isa.Phi || in.Op.Kind == isa.Copy) && in.Reads(mask) {
			carriers = append(carriers, in.Ops[0].Reg)
		}
	}
	return deleteWhere(f, func(_ place, in *prog.Instr) bool {
		return in.Op.Kind == isa.EndCF && slices.Contains(carriers, in.Ops[0].Reg)
	})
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
