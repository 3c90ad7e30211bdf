package lowercf

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// An execValue numbers a value of EXEC: equal numbers mean equal masks.
type execValue int

// A region is the code that SI_IF or SI_ELSE switches lanes off for.
type region struct{ outside, inside execValue }

// execNumbering follows EXEC through a function, block by block.
type execNumbering struct {
	latest, current execValue
	mentions        []int    // of each virtual register
	regions         []region // by the virtual register that holds the mask
	closed          []bool   // likewise: SI_END_CF gets the lanes that entered, and gives back all
}

// findSimpleIfs tells, for each virtual register, whether it is a mask that may
// hold the whole of EXEC instead of the lanes that skip the if. That needs
// SI_END_CF to be its only use, and every lane that entered to arrive there.
func findSimpleIfs(f *prog.Function) []bool {
	n := execNumbering{mentions: make([]int, len(f.VRegs)), regions: make([]region, len(f.VRegs)), closed: make([]bool, len(f.VRegs))}
	for _, in := range f.Instrs {
		for _, o := range in.Ops {
			if o.IsVirtual() {
				n.mentions[o.Reg.Index]++
			}
		}
	}
	graph, atEnd := flow.NewGraph(f), make([]execValue, len(f.Blocks))
	for _, b := range graph.Order {
		// A block that is yet to be visited counts as 0, which is no value.
		preds := graph.Preds(b)
		if b == 0 || slices.ContainsFunc(preds, func(p int) bool { return atEnd[p] != atEnd[preds[0]] }) {
			n.change()
		} else {
			n.current = atEnd[preds[0]]
		}
		n.walk(&f.Blocks[b])
		atEnd[b] = n.current
	}
	return n.closed
}

func (n *execNumbering) change() {
	n.latest++
	n.current = n.latest
}

func (n *execNumbering) walk(block *prog.Block) {
	// A restore acts at the top of its block, so it undoes its region only if
	// nothing else in the block has written EXEC.
	untouched := true
	for i := range block.Instrs {
		in := &block.Instrs[i]
		switch kind := in.Op.Kind; {
		case kind == isa.EndCF:
			if n.leave(in.Ops[0], untouched) {
				n.closed[in.Ops[0].Reg.Index] = true
			}
		case kind == isa.Else:
			n.leave(in.Ops[1], untouched)
			n.enter(in.Ops[0])
		case kind == isa.If:
			n.enter(in.Ops[0])
		case flow.MayWriteExec(in):
			n.change()
		default:
			continue
		}
		untouched = false
	}
}

func (n *execNumbering) enter(mask prog.Operand) {
	const definitionAndOneUse = 2
	outside := n.current
	n.change()
	if mask.IsVirtual() && n.mentions[mask.Reg.Index] == definitionAndOneUse {
		n.regions[mask.Reg.Index] = region{outside, n.current}
	}
}

// leave reports whether EXEC is now what it was before the region of mask.
func (n *execNumbering) leave(mask prog.Operand, untouched bool) bool {
	if untouched && mask.IsVirtual() && n.regions[mask.Reg.Index].inside == n.current {
		n.current = n.regions[mask.Reg.Index].outside
		return true
	}
	n.change()
	return false
}
