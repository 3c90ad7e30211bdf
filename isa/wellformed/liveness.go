package wellformed

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A fate is the last thing that a block did to a virtual register.
type fate struct {
	block int32         // one more than its index
	ended prog.RegFlags // Killed or Dead, or 0 if it was written
}

// A walk follows the liveness flags forwards through each block.
type walk struct {
	*checker
	fates   []fate
	ended   []isa.Reg // the virtual registers that this block has ended
	defined []bool    // by virtual register; made on demand

	live, killed, dead flow.PhysSet
	// LLVM's verifier holds a tuple live until it is killed whole, whatever
	// becomes of its words.
	tuples   flow.PhysSet
	reserved flow.PhysSet
}

func (c *checker) liveness() {
	var room [128]fate
	w := walk{checker: c, fates: slices.Grow(room[:0], len(c.f.VRegs))[:len(c.f.VRegs)]}
	abi := c.f.ABI
	for _, regs := range [][]isa.Reg{abi.Reserved, {abi.ScratchRsrc, abi.StackPointer, abi.FramePointer}} {
		for _, reg := range regs {
			w.reserved.Add(reg)
		}
	}
	var across *flow.Liveness
	if c.graph != nil && len(c.f.VRegs) > 0 {
		across = flow.NewLiveness(c.f, c.graph)
	}
	for b := range c.f.Blocks {
		w.walkBlock(b)
		c.instr = -1
		if across != nil {
			w.checkLiveOut(across.Out(b))
		}
		for _, succ := range c.f.Blocks[b].Succs {
			if !w.live.Has(isa.SCC) && slices.Contains(c.f.Blocks[succ].LiveIns, isa.SCC) {
				w.reportPhysical(isa.SCC, "is live into a successor")
			}
		}
	}
}

func (w *walk) walkBlock(b int) {
	block := &w.f.Blocks[b]
	w.block, w.ended = b, w.ended[:0]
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
}

// checkUses gives all the flags that the operands have.
func (w *walk) checkUses(in *prog.Instr) (flags prog.RegFlags) {
	for i := range in.Ops {
		o := &in.Ops[i]
		flags |= o.Flags
		switch {
		case !flow.NeedsValue(o) || in.Op.Kind == isa.Phi || o.Reg.File == isa.NoFile:
		case o.IsVirtual():
			if last := w.fates[o.Reg.Index]; last != (fate{block: int32(w.block + 1)}) {
				w.checkVirtualUse(o.Reg, last)
			}
		case o.Reg == isa.Exec || w.live.Has(o.Reg) || flow.IsReserved(o.Reg) || w.reserved.Has(o.Reg):
		case o.Reg.Words > 1 && w.tuples.Has(o.Reg) || hasImplicitSuperUse(in, o.Reg):
		default:
			w.reportPhysical(o.Reg, "is read")
		}
	}
	return flags
}

func (w *walk) checkVirtualUse(reg isa.Reg, last fate) {
	switch {
	case last.block == 0 && w.block == 0 && !w.hasDefinition(reg):
		w.report(UndefinedVirtual, "%s is read, but never defined", reg)
	case last.block != int32(w.block+1):
	case last.ended == prog.Dead && w.block == 0: // LLVM's verifier lets this through
	default:
		w.reportEnded(reg, last.ended, "is read")
	}
}

// hasDefinition is all that LLVM's verifier asks of what the entry block reads.
func (w *walk) hasDefinition(reg isa.Reg) bool {
	if w.defined == nil {
		w.defined = make([]bool, len(w.fates))
		for _, in := range w.f.Instrs {
			for _, o := range in.Ops {
				if o.IsDef() && o.IsVirtual() {
					w.defined[o.Reg.Index] = true
				}
			}
		}
	}
	return w.defined[reg.Index]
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
		isKill := o.Has(prog.Killed) && flow.NeedsValue(o) && in.Op.Kind != isa.Phi
		switch {
		case !isKill && !o.Has(prog.Dead) || o.Reg.Part != isa.Whole:
		case !o.IsVirtual():
			if w.live.Remove(o.Reg); o.Reg.Words > 1 {
				w.tuples.Remove(o.Reg)
			}
			if w.killed.Add(o.Reg); !isKill {
				w.dead.Add(o.Reg)
			}
		case isKill || o.Sub.IsWhole():
			w.fates[o.Reg.Index] = fate{int32(w.block + 1), o.Flags & (prog.Killed | prog.Dead)}
			if w.graph != nil {
				w.ended = append(w.ended, o.Reg)
			}
		}
	}
}

func (w *walk) applyDefs(in *prog.Instr) {
	for i := range in.Ops {
		switch o := &in.Ops[i]; {
		case !o.IsDef() || o.Has(prog.Dead) && o.Sub.IsWhole():
		case o.IsVirtual():
			w.fates[o.Reg.Index] = fate{block: int32(w.block + 1)}
		default:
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

func (w *walk) checkLiveOut(out *flow.Set) {
	for _, reg := range w.ended {
		if how := w.fates[reg.Index].ended; how != 0 && out.Has(reg) {
			w.reportEnded(reg, how, "is needed by a later block")
		}
	}
	if w.block > 0 {
		return
	}
	for i, last := range w.fates {
		if last.block == 0 && out.Has(isa.Virt(i)) {
			w.report(UndefinedVirtual, "the definitions of %s do not dominate all its uses", isa.Virt(i))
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
