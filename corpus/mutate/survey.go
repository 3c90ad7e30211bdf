package mutate

import (
	"slices"

	"github.com/gcnsim/gcnsim/corpus/internal/palette"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A site is an instruction, or the place just before it.
type site struct{ block, index int }

func (at site) next() site { return site{at.block, at.index + 1} }

// facts are what mutations need to know about the original function.
type facts struct {
	graph *flow.Graph
	live  *flow.Liveness
	// sites are the instructions that may have others put before and after them.
	sites []site
	// opening is, for each block, the index after its PHIs and its restore of EXEC.
	opening []int
	exit    int // the last block that leaves the function, or -1

	definitions   []int // of each virtual register
	inputs, named flow.PhysSet
	// control holds the masks that structured control flow keeps. They may be
	// neither changed nor observed.
	control map[isa.Reg]bool
	// unreadable holds the values that mean something only where they are used now.
	unreadable map[isa.Reg]bool

	isSSA, isAllocated bool
	hasCopies          bool // pseudos are not yet expanded
	pinsCopies         bool // every vector copy lists EXEC
	hasCalls           bool
	savesRegisters     bool // it returns to a caller that expects some to be kept
}

func survey(f *prog.Function) *facts {
	v := &facts{exit: -1, definitions: make([]int, len(f.VRegs)), isSSA: true, isAllocated: true}
	if len(f.Blocks) == 0 {
		return v
	}
	v.graph = flow.NewGraph(f)
	v.live = flow.NewLiveness(f, v.graph)
	v.inputs = v.live.In(0).Phys
	for _, r := range f.Blocks[0].LiveIns {
		v.inputs.Add(r)
	}
	v.named = v.inputs
	for _, r := range append([]isa.Reg{f.ABI.ScratchRsrc, f.ABI.StackPointer, f.ABI.FramePointer}, f.ABI.Reserved...) {
		v.named.Add(r)
	}
	for _, in := range f.Instrs {
		v.note(in)
	}
	v.isSSA, v.pinsCopies = v.isSSA && !v.isAllocated, flow.AreCopiesPinned(f)
	for b := range f.Blocks {
		v.addSites(b, &f.Blocks[b])
	}
	if !v.isAllocated {
		v.findControl(f)
		v.findUnreadable(f)
	}
	return v
}

func (v *facts) note(in *prog.Instr) {
	v.hasCopies = v.hasCopies || in.Op.Kind == isa.Copy
	v.hasCalls = v.hasCalls || in.Op.Takes(isa.Callee) || in.Op.Kind == isa.Call
	v.savesRegisters = v.savesRegisters || in.Op.Kind == isa.Return && in.Op != opReturn
	for _, o := range in.Ops {
		v.named.Add(o.Reg)
		if o.IsVirtual() {
			v.isAllocated = false
			if o.IsDef() {
				v.definitions[o.Reg.Index]++
				v.isSSA = v.isSSA && v.definitions[o.Reg.Index] == 1 && o.Sub.IsWhole()
			}
		}
	}
}

func (v *facts) addSites(b int, block *prog.Block) {
	first := block.FirstNonPhi()
	for i := first; i < len(block.Instrs); i++ {
		if in := &block.Instrs[i]; in.Op.Kind == isa.EndCF || b > 0 && i == first && in.Writes(isa.Exec) && !in.IsTerminator() {
			first = i + 1
		}
	}
	v.opening = append(v.opening, first)
	if !v.graph.Reachable(b) {
		return
	}
	if len(block.Succs) == 0 {
		v.exit = b
	}
	isBundled := func(i int) bool { return i < len(block.Instrs) && block.Instrs[i].Flags&prog.Bundled != 0 }
	isIndexing := false // every vector instruction would be redirected
	for i := first; i < block.FirstTerminator(); i++ {
		in := &block.Instrs[i]
		if isIndexing = isIndexing || in.Op.Kind == isa.IndexingOn; !isIndexing && !isBundled(i) && !isBundled(i+1) && !flow.IsOpaque(in) {
			v.sites = append(v.sites, site{b, i})
		}
		isIndexing = isIndexing && in.Op.Kind != isa.IndexingOff
	}
}

// findControl follows the scalars that reach EXEC back to the comparisons that
// make them.
func (v *facts) findControl(f *prog.Function) {
	v.control = map[isa.Reg]bool{}
	writers := map[isa.Reg][]*prog.Instr{}
	var work []*prog.Instr
	for _, in := range f.Instrs {
		if in.Writes(isa.Exec) || in.Op.Kind == isa.IfBreak {
			work = append(work, in)
		}
		for _, o := range in.Ops {
			if o.IsDef() && o.IsVirtual() && !in.Op.Family.IsVector() {
				writers[o.Reg] = append(writers[o.Reg], in)
			}
		}
	}
	for len(work) > 0 {
		in := work[len(work)-1]
		work = work[:len(work)-1]
		for _, o := range in.Ops {
			if o.IsVirtual() && !f.IsVector(o) && len(writers[o.Reg]) > 0 {
				v.control[o.Reg] = true
				work = append(work, writers[o.Reg]...)
				delete(writers, o.Reg)
			}
		}
	}
}

func (v *facts) findUnreadable(f *prog.Function) {
	v.unreadable = map[isa.Reg]bool{}
	for b, in := range f.Instrs {
		if mask := palette.LaneFlags(in); mask != nil {
			v.unreadable[mask.Reg] = true
		}
		if b > 0 && palette.IsLooseBroadcast(f, in) {
			v.unreadable[in.Ops[0].Reg] = true
		}
	}
}

// steers reports whether in computes a mask of structured control flow.
func (v *facts) steers(in *prog.Instr) bool {
	return !v.isAllocated && (in.Writes(isa.Exec) || slices.ContainsFunc(in.Ops, func(o prog.Operand) bool {
		return o.IsDef() && v.control[o.Reg]
	}))
}

// isInLoop reports whether a block runs in every iteration of some loop.
func (v *facts) isInLoop(b int) bool {
	for header := b; header >= 0; header = v.graph.Idom(header) {
		if slices.ContainsFunc(v.graph.Preds(header), func(latch int) bool { return v.graph.Reachable(latch) && v.graph.Dominates(b, latch) }) {
			return true
		}
	}
	return false
}
