// Package flow answers questions about control and data flow: predecessors,
// dominators and liveness. It also mends a function's blocks and liveness
// annotations after a change.
package flow

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa/prog"
)

// A Graph is the control-flow graph of a function, as its blocks' Succs were
// when it was made. The caller must not change the slices that it hands out.
type Graph struct {
	Order []int // the reachable blocks, in reverse post-order

	predStart, preds []int
	rank             []int // one more than the index in Order
	idom             []int
	enter, size      []int // the span of each block's subtree in a pre-order of the dominator tree
}

// NewGraph analyses f.
func NewGraph(f *prog.Function) *Graph {
	n, edges := len(f.Blocks), 0
	for b := range f.Blocks {
		edges += len(f.Blocks[b].Succs)
	}
	slab := make([]int, 8*n+1+edges)
	take := func(size int) []int {
		part := slab[:size:size]
		slab = slab[size:]
		return part
	}
	g := &Graph{Order: take(n)[:0], predStart: take(n + 1), preds: take(edges), rank: take(n), idom: take(n), enter: take(n), size: take(n)}
	if n > 0 {
		next := take(n)
		g.findPreds(f)
		g.findOrder(f, next, take(n))
		g.findDominators()
		g.numberTree(next)
	}
	return g
}

// Preds lists the blocks that have b as a successor, in layout order.
func (g *Graph) Preds(b int) []int {
	return g.preds[g.predStart[b]:g.predStart[b+1]:g.predStart[b+1]]
}

// Reachable reports whether a path leads from the entry to b.
func (g *Graph) Reachable(b int) bool { return g.rank[b] != 0 }

// Idom is the immediate dominator of b, or -1 for the entry and for
// unreachable blocks.
func (g *Graph) Idom(b int) int {
	if g.rank[b] <= 1 {
		return -1
	}
	return g.idom[b]
}

// Dominates reports whether every path from the entry to b passes through a.
// So a block dominates itself, and every block dominates an unreachable one.
func (g *Graph) Dominates(a, b int) bool {
	return !g.Reachable(b) || g.enter[a] <= g.enter[b] && g.enter[b] < g.enter[a]+g.size[a]
}

func (g *Graph) findPreds(f *prog.Function) {
	for b := range f.Blocks {
		for _, succ := range f.Blocks[b].Succs {
			g.predStart[succ]++
		}
	}
	for b := range f.Blocks {
		g.predStart[b+1] += g.predStart[b]
	}
	for b := len(f.Blocks) - 1; b >= 0; b-- {
		for _, succ := range f.Blocks[b].Succs {
			g.predStart[succ]--
			g.preds[g.predStart[succ]] = b
		}
	}
}

// findOrder searches depth first. It takes successors last to first, so that
// the order follows the layout where it can.
func (g *Graph) findOrder(f *prog.Function, taken, stack []int) {
	stack = append(stack[:0], 0)
	g.rank[0] = 1
	for len(stack) > 0 {
		b := stack[len(stack)-1]
		succs := f.Blocks[b].Succs
		if taken[b] == len(succs) {
			g.Order, stack = append(g.Order, b), stack[:len(stack)-1]
			continue
		}
		taken[b]++
		if succ := succs[len(succs)-taken[b]]; g.rank[succ] == 0 {
			g.rank[succ] = 1
			stack = append(stack, succ)
		}
	}
	slices.Reverse(g.Order)
	for i, b := range g.Order {
		g.rank[b] = i + 1
	}
}

// findDominators is the iteration of Cooper, Harvey and Kennedy.
func (g *Graph) findDominators() {
	for b := 1; b < len(g.idom); b++ {
		g.idom[b] = -1
	}
	for changed := true; changed; {
		changed = false
		for _, b := range g.Order[1:] {
			idom := -1
			// Latest first: a long chain of early exits is then climbed once.
			for _, pred := range slices.Backward(g.Preds(b)) {
				if g.idom[pred] >= 0 {
					idom = g.commonDominator(pred, idom)
				}
			}
			changed = changed || idom != g.idom[b]
			g.idom[b] = idom
		}
	}
}

func (g *Graph) commonDominator(a, b int) int {
	for b >= 0 && a != b {
		if g.rank[a] > g.rank[b] {
			a = g.idom[a]
		} else {
			b = g.idom[b]
		}
	}
	return a
}

func (g *Graph) numberTree(next []int) {
	for _, b := range slices.Backward(g.Order[1:]) {
		g.size[b]++
		g.size[g.idom[b]] += g.size[b]
	}
	g.size[0]++
	next[0] = 1
	for _, b := range g.Order[1:] {
		g.enter[b] = next[g.idom[b]]
		next[g.idom[b]] += g.size[b]
		next[b] = g.enter[b] + 1
	}
}
