package wellformed

import (
	"cmp"
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A fate is what the walk has seen of a virtual register. Its blocks count from
// 1, so that 0 is none.
type fate struct {
	firstDef, lastTouch int32
	ended               prog.RegFlags // Killed or Dead, if that was the last touch
	crosses             bool          // a block reads it on entry
}

// An ending is a virtual register that is flagged killed or dead at a block's end.
type ending struct {
	reg   isa.Reg
	block int
	how   prog.RegFlags
}

// A walk follows the liveness flags forwards through each block.
type walk struct {
	*checker
	fates       []fate
	endings     []ending
	undominated bool // some use may lack a definition

	live, killed, dead flow.PhysSet
	// LLVM's verifier holds a tuple live until it is killed whole, whatever
	// becomes of its words.
	tuples   flow.PhysSet
	reserved flow.PhysSet
}

func (c *checker) liveness() {
	w := walk{checker: c, fates: make([]fate, len(c.f.VRegs))}
	abi := c.f.ABI
	for _, regs := range [][]isa.Reg{abi.Reserved, {abi.ScratchRsrc, abi.StackPointer, abi.FramePointer}} {
		for _, reg := range regs {
			w.reserved.Add(reg)
		}
	}
	// A frame that is realigned has a base pointer, which LLVM reserves without saying so.
	if slices.ContainsFunc(c.f.Stack, func(o prog.StackObject) bool { return o.Align > 16 }) {
		w.reserved.Add(isa.S(34, 1))
	}
	for b := range c.f.Blocks {
		w.walkBlock(b)
		c.instr = -1
		for _, succ := range c.f.Blocks[b].Succs {
			if !w.live.Has(isa.SCC) && slices.Contains(c.f.Blocks[succ].LiveIns, isa.SCC) {
				w.reportPhysical(isa.SCC, "is live into a successor")
			}
		}
	}
	if w.needsDataFlow() {
		w.checkAcrossBlocks()
	}
}

func (w *walk) walkBlock(b int) {
	block := &w.f.Blocks[b]
	w.block = b
	firstEnding := len(w.endings)
	w.live, w.killed, w.dead, w.tuples = flow.PhysSet{}, flow.PhysSet{}, flow.PhysSet{}, flow.PhysSet{}
	for _, reg := range block.LiveIns {
		w.definePhysical(reg)
	}
	for i := 0; i < len(block.Instrs); {
		// A bundle reads all its inputs before it writes anything.
		end := i + 1
		for end < len(block.Instrs) && block.Instrs[end].Flags&prog.Bundled != 0 {
			end++
		}
		var flags prog.RegFlags
		for w.instr = i; w.instr < end; w.instr++ {
			flags |= w.checkUses(&block.Instrs[w.instr])
		}
		for j := i; j < end && flags&(prog.Killed|prog.Dead) != 0; j++ {
			w.applyEnds(&block.Instrs[j])
		}
		for ; i < end; i++ {
			w.applyDefs(&block.Instrs[i])
		}
	}
	for i := firstEnding; i < len(w.endings); i++ {
		w.endings[i].how = w.fates[w.endings[i].reg.Index].ended // it may have been written since
	}
}

// checkUses gives all the flags that the operands have.
func (w *walk) checkUses(in *prog.Instr) (flags prog.RegFlags) {
	for i := range in.Ops {
		o := &in.Ops[i]
		flags |= o.Flags
		switch {
		case !flow.NeedsValue(o) || in.Op.Kind == isa.Phi || o.Reg.File == isa.NoFile:
		case o.Reg.IsVirtual():
			if last := &w.fates[o.Reg.Index]; last.lastTouch != int32(w.block+1) {
				w.readOnEntry(last, w.block)
			} else if last.ended == prog.Killed || last.ended != 0 && w.block > 0 { // LLVM lets the entry block read what is dead
				w.reportEnded(o.Reg, last.ended, "is read")
			}
		case o.Reg == isa.Exec || w.live.Has(o.Reg) || flow.IsReserved(o.Reg) || w.reserved.Has(o.Reg):
		case o.Reg.Words > 1 && w.tuples.Has(o.Reg) || hasImplicitSuperUse(in, o.Reg):
		case w.block == 0 && mayBeOverBudget(o.Reg) && !w.killed.Has(o.Reg):
		default:
			w.reportPhysical(o.Reg, "is read")
		}
	}
	return flags
}

// mayBeOverBudget reports whether LLVM may have reserved r to keep up occupancy.
// A prologue saves such a register without listing it as live in.
func mayBeOverBudget(r isa.Reg) bool {
	const leastBudget = 32
	return r.File == isa.AGPR && r.Index >= leastBudget
}

func (w *walk) readOnEntry(reg *fate, block int) {
	reg.crosses = true
	w.undominated = w.undominated || reg.firstDef == 0 || !w.graph.Dominates(int(reg.firstDef-1), block)
}

// hasImplicitSuperUse reports whether in names reg as part of a tuple, of which
// only some need be defined.
func hasImplicitSuperUse(in *prog.Instr, reg isa.Reg) bool {
	return slices.ContainsFunc(in.Ops, func(o prog.Operand) bool {
		return o.Has(prog.Implicit) && o.Reg != reg && o.Reg.Contains(reg)
	})
}

func (w *walk) applyEnds(in *prog.Instr) {
	for i := range in.Ops {
		o := &in.Ops[i]
		isKill := o.Flags&prog.Killed != 0 && flow.NeedsValue(o) && in.Op.Kind != isa.Phi
		switch {
		case !isKill && o.Flags&prog.Dead == 0 || o.Reg.Part != isa.Whole:
		case !o.Reg.IsVirtual():
			if w.live.Remove(o.Reg); o.Reg.Words > 1 {
				w.tuples.Remove(o.Reg)
			}
			if w.killed.Add(o.Reg); !isKill {
				w.dead.Add(o.Reg)
			}
		case isKill || o.Sub.IsWhole():
			reg := &w.fates[o.Reg.Index]
			if reg.lastTouch, reg.ended = int32(w.block+1), o.Flags&(prog.Killed|prog.Dead); w.graph != nil {
				w.endings = append(w.endings, ending{reg: o.Reg, block: w.block})
			}
		}
	}
}

func (w *walk) applyDefs(in *prog.Instr) {
	for i := range in.Ops {
		switch o := &in.Ops[i]; {
		case o.Flags&prog.Def == 0:
		case o.Reg.IsVirtual():
			reg := &w.fates[o.Reg.Index]
			if reg.firstDef = cmp.Or(reg.firstDef, int32(w.block+1)); o.Flags&prog.Dead == 0 || !o.Sub.IsWhole() {
				reg.lastTouch, reg.ended = int32(w.block+1), 0
			}
		case o.Flags&prog.Dead == 0:
			w.definePhysical(o.Reg)
		}
	}
}

func (w *walk) definePhysical(reg isa.Reg) {
	w.live.Add(reg)
	if w.dead.Remove(reg); reg.Words > 1 {
		w.tuples.Add(reg)
	}
}

// needsDataFlow is false for most functions: a definition dominates each use,
// and no register that crosses blocks is flagged as ending.
func (w *walk) needsDataFlow() bool {
	if w.graph == nil {
		return w.undominated
	}
	for b := range w.f.Blocks {
		block := &w.f.Blocks[b]
		for i := range block.FirstNonPhi() {
			for ops := block.Instrs[i].Ops[1:]; len(ops) > 1; ops = ops[2:] {
				if flow.NeedsValue(&ops[0]) && ops[0].IsVirtual() && ops[1].Kind == prog.BlockRef {
					w.readOnEntry(&w.fates[ops[0].Reg.Index], int(ops[1].Imm))
				}
			}
		}
	}
	return w.undominated || slices.ContainsFunc(w.endings, func(e ending) bool { return e.how != 0 && w.fates[e.reg.Index].crosses })
}

// checkAcrossBlocks asks of what the entry block reads only that it is defined
// somewhere, as LLVM's verifier does.
func (w *walk) checkAcrossBlocks() {
	live := flow.NewLiveness(w.f, flow.NewGraph(w.f))
	for _, e := range w.endings {
		if w.block = e.block; e.how != 0 && live.Out(e.block).Has(e.reg) {
			w.reportEnded(e.reg, e.how, "is needed by a later block")
		}
	}
	w.block = 0
	for i, fate := range w.fates {
		switch reg := isa.Virt(i); {
		case fate.firstDef == 0 && fate.crosses:
			w.report(UndefinedVirtual, "%s is read, but never defined", reg)
		case fate.firstDef > 1 && live.Out(0).Has(reg):
			w.report(UndefinedVirtual, "the definitions of %s do not dominate all its uses", reg)
		}
	}
}

func (w *walk) reportEnded(reg isa.Reg, how prog.RegFlags, use string) {
	if how&prog.Dead != 0 {
		w.report(StaleDead, "%s %s after a definition that is flagged dead", reg, use)
	} else {
		w.report(StaleKilled, "%s %s after a use that is flagged killed", reg, use)
	}
}

func (w *walk) reportPhysical(reg isa.Reg, use string) {
	switch {
	case w.dead.Has(reg):
		w.reportEnded(reg, prog.Dead, use)
	case w.killed.Has(reg):
		w.reportEnded(reg, prog.Killed, use)
	default:
		w.report(UndefinedPhysical, "%s %s, but is neither defined in bb.%d nor live into it", reg, use, w.block)
	}
}
