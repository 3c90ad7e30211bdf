package trial

import (
	"slices"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// excuseIllegalInput takes back a difference where the function breaks what LLVM's
// pass assumes, although LLVM's verifier accepts it.
func (r *Runner) excuseIllegalInput(c *Case) {
	if c.Pipeline.Compiler == nil || c.Verdict != equiv.Differ {
		return
	}
	if breach := r.brokenAssumption(c); breach != "" {
		c.Verdict, c.Witness, c.Reason = equiv.Inconclusive, nil, "the input is illegal for LLVM's "+breach
	}
}

func (r *Runner) brokenAssumption(c *Case) string {
	runs := func(names ...string) bool {
		return slices.ContainsFunc(c.Pipeline.Passes, func(pass string) bool { return slices.Contains(names, pass) })
	}
	// These copy and spill under whatever EXEC is there, so they keep only the lanes that a block runs in.
	sharesVGPRs := allocatesVGPRs(c.Before, c.After) || runs("register-coalescer", "simple-register-coalescing")
	switch {
	case sharesVGPRs && slices.ContainsFunc(c.Before.Blocks, func(b prog.Block) bool { return changesExecMidway(c.Before, &b) }):
		return "allocators: EXEC changes between vector instructions of one block"
	case sharesVGPRs && writesOrdinaryLanes(c.Before) && !r.differsInAllLanes(c):
		return "allocators: it writes single lanes of a VGPR that is not flagged WWM_REG"
	case runs("early-ifcvt") && countBranchesOnVCC(c.After) < countBranchesOnVCC(c.Before):
		return "if-conversion, unless the VCC that it branches on is the same in all lanes"
	case r.restsOnDeadCode(c):
		return "liveness: inactive lanes keep a value that is overwritten on every path"
	}
	return ""
}

func countBranchesOnVCC(f *prog.Function) (n int) {
	for _, in := range f.Instrs {
		if in.Op.Kind == isa.Branch && in.Reads(isa.VCC) {
			n++
		}
	}
	return n
}

// restsOnDeadCode reports whether the witness needs an instruction that is dead to
// a compiler, which takes every write of a register for one of all its lanes.
func (r *Runner) restsOnDeadCode(c *Case) bool {
	if c.Before.Compiled || c.After.NumInstrs() >= c.Before.NumInstrs() {
		return false
	}
	lean := c.Before.Clone()
	flow.RemoveDeadCode(lean)
	differ := func(before, after *prog.Function) bool {
		return r.Checker.CompareOnly(before, after, c.Witness.Input).Verdict == equiv.Differ
	}
	return lean.NumInstrs() < c.Before.NumInstrs() && differ(c.Before, lean) && !differ(lean, c.After)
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
