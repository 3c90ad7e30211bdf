// Package expose makes something that can be checked of a function that was
// written only to be rewritten: it gives values to what is undefined, and shows
// what nothing reads, at the exit or through probes (see prog.NewProbe).
package expose

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// HasEffect reports whether f writes memory, returns a register or has a probe.
func HasEffect(f *prog.Function) bool {
	for _, in := range f.Instrs {
		returns := in.IsExit() && slices.ContainsFunc(in.Ops[len(in.Op.Slots):], prog.Operand.IsUse)
		if returns || in.IsProbe() || in.Op.Memory != nil && in.Op.Kind != isa.Load {
			return true
		}
	}
	return false
}

// ExitBlock is the last block that f can be left from, or -1.
func ExitBlock(f *prog.Function, graph *flow.Graph) int {
	for b := len(f.Blocks) - 1; b >= 0; b-- {
		if graph.Reachable(b) && len(f.Blocks[b].Succs) == 0 {
			return b
		}
	}
	return -1
}

// WithResults is f with its dead results shown, if it has no other effect.
func WithResults(f *prog.Function) *prog.Function {
	if HasEffect(f) {
		return f
	}
	return With(f, slices.DeleteFunc(Additions(f), func(a Addition) bool { return a.Kind != Result }))
}

// IsExposable reports whether a pass must keep the value that in gives def, once
// something uses it.
func IsExposable(f *prog.Function, in *prog.Instr, def prog.Operand) bool {
	switch in.Op.Kind {
	case isa.ImplicitDef, isa.Nop, isa.Kill, isa.If, isa.Else, isa.IfBreak:
		return false // lowering is free to choose what the masks of the pseudos hold
	}
	if carry := in.Arg(isa.MaskDst); carry != nil && carry.SameReg(def) && !in.Op.Family.IsVALU() {
		return false // its inactive lanes change if it moves to the vector unit
	}
	if def.IsVirtual() {
		class := f.VRegs[def.Reg.Index]
		return class != nil && !class.IsLaneBool()
	}
	isReal := !def.Has(prog.Implicit) || slices.ContainsFunc(in.Op.Defs, def.Reg.Overlaps)
	return isReal && !def.Has(prog.Dead) && def.Reg.IsPhysical() && (!def.Reg.IsSpecial() || isa.VCC.Contains(def.Reg) || def.Reg == isa.M0)
}

// WithUses is a copy of f whose exit also uses the results. A function that
// just runs off its end gets a return.
func WithUses(f *prog.Function, results []isa.Reg) *prog.Function {
	f = f.Clone()
	block := &f.Blocks[ExitBlock(f, flow.NewGraph(f))]
	results = slices.Clone(results)
	slices.Reverse(results)
	useAtExit(f, block, results)
	exposed := map[isa.Reg]bool{}
	var physical flow.PhysSet
	for _, r := range results {
		exposed[r] = true
		physical.Add(r)
	}
	for _, in := range f.Instrs {
		for i := range in.Ops {
			if o := &in.Ops[i]; exposed[o.Reg] || physical.Has(o.Reg) {
				o.Flags &^= prog.Dead | prog.Killed
			}
		}
	}
	if physical != (flow.PhysSet{}) && f.TracksLiveness && len(f.Blocks) > 1 {
		flow.RecomputeLiveIns(f)
	}
	return f
}

// useAtExit gives a block that just runs off its end a return.
func useAtExit(f *prog.Function, block *prog.Block, results []isa.Reg) {
	if len(block.Instrs) == 0 || !block.Instrs[len(block.Instrs)-1].IsExit() {
		block.Instrs = append(block.Instrs, prog.NewInstr(f.Target, isa.Op("SI_RETURN_TO_EPILOG")))
	}
	exit := &block.Instrs[len(block.Instrs)-1]
	for _, r := range results {
		exit.Ops = append(exit.Ops, prog.Use(r).With(prog.Implicit))
	}
}
