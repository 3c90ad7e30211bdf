package regalloc

import (
	"fmt"
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// prepare rewrites what cannot simply be given registers, and refuses what the
// allocator does not understand.
func (a *allocator) prepare() error {
	for b := range a.Blocks {
		block := &a.Blocks[b]
		a.code = a.code[:0]
		if err := a.makeRoomAmongTerminators(block); err != nil {
			return fmt.Errorf("bb.%d: %w", b, err)
		}
		for i := range block.Instrs {
			in := &block.Instrs[i]
			if err := a.check(in); err != nil {
				return fmt.Errorf("bb.%d: %w", b, err)
			}
			if in.Op.Kind == isa.WriteLane {
				a.copyOtherLanes(in)
			}
			a.code = flow.AppendTwoAddress(a.code, &a.Builder, *in)
		}
		block.Instrs = append(block.Instrs[:0], a.code...)
	}
	return nil
}

func (a *allocator) check(in *prog.Instr) error {
	if flow.IsOpaque(in) || in.Flags&prog.Bundled != 0 || hasTwoVectorResults(a.Function, in) {
		return fmt.Errorf("cannot allocate registers around %v", in.Op)
	}
	for i := range in.Ops {
		if o := &in.Ops[i]; o.IsVirtual() && !canSpill(a.VRegs[o.Reg.Index]) {
			return fmt.Errorf("cannot allocate %v, of class %s", o.Reg, a.VRegs[o.Reg.Index].Name)
		}
	}
	return nil
}

// hasTwoVectorResults picks out the swaps and dual instructions, whose ties and
// register banks the allocator does not follow.
func hasTwoVectorResults(f *prog.Function, in *prog.Instr) bool {
	return in.Op.NumDefs > 1 && f.IsVector(in.Ops[1])
}

// makeRoomAmongTerminators turns _term instructions into ordinary ones where
// spill code must follow them: after a virtual result, or before a VGPR is
// reloaded under the EXEC that they set.
func (a *allocator) makeRoomAmongTerminators(block *prog.Block) error {
	needsRoom := func(in prog.Instr) bool {
		return slices.ContainsFunc(in.Ops, func(o prog.Operand) bool { return o.IsVirtual() && (o.IsDef() || a.IsVector(o)) })
	}
	terminators := block.Instrs[block.FirstTerminator():]
	if !slices.ContainsFunc(terminators, needsRoom) {
		return nil
	}
	for len(terminators) > 0 && terminators[0].Op.Kind == isa.ALU {
		terminators[0].Op, terminators = terminators[0].Op.AsOrdinary(), terminators[1:]
	}
	if i := slices.IndexFunc(terminators, func(in prog.Instr) bool { return in.Op.Kind == isa.ALU }); i >= 0 {
		return fmt.Errorf("cannot spill around %v, which follows a branch", terminators[i].Op)
	}
	return nil
}

// copyOtherLanes gives the result of a writelane the lanes that it does not
// write. They include the inactive ones, which a plain copy would miss.
func (a *allocator) copyOtherLanes(writeLane *prog.Instr) {
	result, old := writeLane.Ops[0].Without(prog.Def|prog.Dead), writeLane.Arg(isa.Old)
	if result.SameReg(*old) {
		return
	}
	a.withEveryLaneOn(prog.Use(a.NewVReg(a.Target.MaskClass())), func() { a.emit(opCopy, result, *old) })
	*old = result.Without(prog.Undef)
	writeLane.Ops[0].Flags &^= prog.Undef
}
