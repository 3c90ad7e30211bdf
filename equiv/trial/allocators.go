package trial

import (
	"slices"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// excuseAllocator takes back a difference where LLVM has allocated VGPRs for a
// function that breaks what its allocators assume. They copy and spill under
// whatever EXEC is there, so they keep only the lanes that a block runs in.
func (r *Runner) excuseAllocator(c *Case) {
	if c.Pipeline.Compiler == nil || c.Verdict != equiv.Differ || !allocatesVGPRs(c.Before, c.After) {
		return
	}
	var rule string
	switch {
	case slices.ContainsFunc(c.Before.Blocks, func(b prog.Block) bool { return changesExecMidway(c.Before, &b) }):
		rule = "EXEC changes between vector instructions of one block"
	case writesOrdinaryLanes(c.Before) && !r.differsInAllLanes(c):
		rule = "it writes single lanes of a VGPR that is not flagged WWM_REG"
	default:
		return
	}
	c.Verdict, c.Witness, c.Reason = equiv.Inconclusive, nil, "the input is illegal for LLVM's allocators: "+rule
}

func allocatesVGPRs(before, after *prog.Function) bool {
	count := func(f *prog.Function) (virtual, spills int) {
		for _, in := range f.Instrs {
			if slices.ContainsFunc(in.Ops, func(o prog.Operand) bool { return o.IsVirtual() && f.IsVector(o) }) {
				virtual++
			}
			if in.Op.Kind == isa.SpillSave {
				spills++
			}
		}
		return virtual, spills
	}
	virtualBefore, spillsBefore := count(before)
	virtualAfter, spillsAfter := count(after)
	return virtualBefore > 0 && (virtualAfter == 0 || spillsAfter > spillsBefore)
}

// changesExecMidway lets pass the pseudos of control flow and of whole-wave
// mode, which LLVM makes allowance for.
func changesExecMidway(f *prog.Function, block *prog.Block) bool {
	pastVector, pastWrite := false, false
	for i := block.FirstNonPhi(); i < len(block.Instrs); i++ {
		switch in := &block.Instrs[i]; {
		case in.Writes(isa.Exec) && in.Op.Kind == isa.ALU && in.Op.Family != isa.Pseudo:
			pastWrite = pastVector
		case slices.ContainsFunc(in.Ops, f.IsVector):
			if pastVector = true; pastWrite {
				return true
			}
		}
	}
	return false
}

func writesOrdinaryLanes(f *prog.Function) bool {
	for _, in := range f.Instrs {
		if in.Op.Kind == isa.WriteLane && in.Ops[0].IsVirtual() && !mir.IsWholeWave(f, in.Ops[0].Reg) {
			return true
		}
	}
	return false
}

// differsInAllLanes reports whether the witness holds with no lane ever inactive.
func (r *Runner) differsInAllLanes(c *Case) bool {
	for _, in := range c.Before.Instrs {
		if flow.MayWriteExec(in) {
			return false
		}
	}
	in := c.Witness.Input.Clone()
	in.Exec = c.Before.Target.AllLanes()
	return r.Checker.CheckOnly(c.Before, c.After, in).Verdict == equiv.Differ
}
