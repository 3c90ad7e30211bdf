package flow

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// Reorder lays out the listed blocks in that order, drops the others, and
// renumbers every reference. Edges and PHI inputs of dropped blocks go too. No
// branch may still lead to one, and keeping fall-throughs right is up to the
// caller.
func Reorder(f *prog.Function, order []int) {
	number, blocks := slices.Repeat([]int{-1}, len(f.Blocks)), make([]prog.Block, len(order))
	for i, b := range order {
		number[b], blocks[i] = i, f.Blocks[b]
	}
	f.Blocks = blocks
	for b := range blocks {
		block := &blocks[b]
		for i := len(block.Succs) - 1; i >= 0; i-- {
			if block.Succs[i] = number[block.Succs[i]]; block.Succs[i] < 0 {
				deleteSucc(block, i)
			}
		}
		for i := range block.Instrs {
			ops := block.Instrs[i].Ops
			for j := range ops {
				if ops[j].Kind == prog.BlockRef {
					ops[j].Imm = int64(number[ops[j].Imm])
				}
			}
		}
		deletePhiInputs(block, -1)
	}
}

// RemoveBlocks drops the blocks that doomed picks, as Reorder does, and reports
// whether there were any.
func RemoveBlocks(f *prog.Function, doomed func(b int) bool) bool {
	kept := make([]int, 0, len(f.Blocks))
	for b := range f.Blocks {
		if !doomed(b) {
			kept = append(kept, b)
		}
	}
	if len(kept) == len(f.Blocks) {
		return false
	}
	Reorder(f, kept)
	return true
}

// RemoveUnreachable drops the blocks that no path from the entry reaches, and
// reports whether there were any.
func RemoveUnreachable(f *prog.Function) bool {
	g := NewGraph(f)
	return RemoveBlocks(f, func(b int) bool { return !g.Reachable(b) })
}

// RemoveEdge takes to out of the successors of from, and from out of the PHIs
// of to. It leaves branches alone.
func RemoveEdge(f *prog.Function, from, to int) {
	if i := slices.Index(f.Blocks[from].Succs, to); i >= 0 {
		deleteSucc(&f.Blocks[from], i)
		deletePhiInputs(&f.Blocks[to], from)
	}
}

// deleteSucc also forgets the weights, which no longer add up.
func deleteSucc(block *prog.Block, i int) {
	block.Succs, block.Weights = slices.Delete(block.Succs, i, i+1), nil
}

func deletePhiInputs(block *prog.Block, from int) {
	for i := range block.FirstNonPhi() {
		phi := &block.Instrs[i]
		for j := len(phi.Ops) - 1; j >= 2; j-- {
			if phi.Ops[j] == prog.To(from) {
				phi.Ops = slices.Delete(phi.Ops, j-1, j+1)
				j--
			}
		}
	}
}

// RecomputeLiveIns lists in each block the physical words that are live into
// it. The entry block also keeps what it had, since those are the function's
// inputs. The others list a lane mask whole, because LLVM looks for it by name.
func RecomputeLiveIns(f *prog.Function) {
	live, masks := NewLiveness(f, NewGraph(f)), scalarPairs(f)
	for b := range f.Blocks {
		block, missing := &f.Blocks[b], live.In(b).Phys
		if b > 0 {
			block.LiveIns = block.LiveIns[:0]
		}
		for _, r := range block.LiveIns {
			missing.Remove(r)
		}
		for r := range missing.Words {
			if b > 0 && masks.Has(r) {
				r = isa.S(int(r.Index)&^1, 2)
			}
			if n := len(block.LiveIns); (!IsReserved(r) || r == isa.M0) && (n == 0 || block.LiveIns[n-1] != r) {
				block.LiveIns = append(block.LiveIns, r)
			}
		}
	}
}

// scalarPairs are the registers that may hold a mask of 64 lanes across blocks.
func scalarPairs(f *prog.Function) (pairs PhysSet) {
	if f.Target.MaskWords() != 2 || len(f.Blocks) < 2 {
		return pairs
	}
	for _, in := range f.Instrs {
		for i := range in.Ops {
			if r := in.Ops[i].Reg; r.File == isa.SGPR && r.Words == 2 {
				pairs.Add(r)
			}
		}
	}
	return pairs
}

// ClearKills removes every killed flag. That is always sound.
func ClearKills(f *prog.Function) {
	for _, in := range f.Instrs {
		for i := range in.Ops {
			in.Ops[i].Flags &^= prog.Killed
		}
	}
}
