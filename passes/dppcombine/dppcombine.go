// Package dppcombine folds a DPP move into the vector instructions that read it:
//
//	%moved = V_MOV_B32_dpp %old, %src, control
//	%sum   = V_ADD_U32_e32 %moved, %x
//
// becomes
//
//	%sum = V_ADD_U32_dpp %fallback, %src, %x, control
//
// The difficulty is the lanes that DPP skips. Before, they compute with %old;
// after, they compute nothing and keep %fallback. There are two ways out:
//
//   - If the masks enable every lane, and bound_ctrl is set or %old is zero,
//     then with bound_ctrl no lane is skipped. The fallback is undefined.
//   - If %old is the identity of the operation, the skipped lanes gave %x, so
//     that is the fallback.
//
// A move is folded into all its uses or none, and they must be in its block,
// under the same EXEC.
package dppcombine

import (
	"cmp"
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
	"github.com/gcnsim/gcnsim/passes/ssa"
)

// Builtin is the pass.
var Builtin = passes.Builtin{
	Name:     "dpp-combine",
	LLVMName: "gcn-dpp-combine",
	Summary:  "fold DPP moves into the instructions that use them",
	Faults:   faults.List(),
	New: func(_, fault string) passes.Rewrite {
		return faults.Apply(fault, soundRules).rewrite
	},
}

var opImplicitDef = isa.Op("IMPLICIT_DEF")

func (r rules) rewrite(f *prog.Function) error {
	// A 64-bit move goes whole into 64-bit instructions, or else half by half.
	if hasWideMove(f) {
		if err := r.combineAll(f, isa.I64); err != nil {
			return err
		}
		splitWideMoves(f)
	}
	return r.combineAll(f, isa.I32)
}

// A combiner is one sweep over a function.
type combiner struct {
	*rules
	f      *prog.Function
	values *ssa.Values
	vcc    vccLiveness

	// The move in hand, and scratch space for it.
	move      move
	uses      []ssa.Use
	rewritten []prog.Instr
}

// A move is a DPP move that may be folded.
type move struct {
	*prog.Instr
	site       ssa.Site
	old        uint64 // if oldIsKnown
	oldIsKnown bool
	// allEnabled says that row_mask and bank_mask leave out no lane.
	allEnabled bool
}

func (r *rules) combineAll(f *prog.Function, size isa.Type) error {
	if size == isa.I64 && !f.Target.Is(isa.CDNA2Up) {
		return nil
	}
	values, err := ssa.Analyse(f)
	if err != nil {
		return err
	}
	c := combiner{rules: r, f: f, values: values, vcc: vccLiveness{f: f}}
	for _, in := range f.Instrs {
		if isMove(in, size) {
			c.combine(in)
		}
	}
	values.Commit()
	return nil
}

// isMove reports whether in is a DPP move between virtual registers.
func isMove(in *prog.Instr, size isa.Type) bool {
	op := in.Op
	if !op.Takes(isa.DPPControl) || op.IsDPP8() || !op.IsMove() || op.Sig.Dst != size || !isPlain(in) {
		return false
	}
	return in.Ops[0].IsVirtual() && in.Arg(isa.Old).IsVirtual() && in.Arg(isa.Src0).IsVirtual()
}

// isPlain reports whether in stands alone and has no operands beyond its opcode's.
func isPlain(in *prog.Instr) bool {
	return in.Flags&prog.Bundled == 0 && len(in.Ops) <= len(in.Op.Slots)+len(in.Op.Defs)+len(in.Op.Uses)
}

func (c *combiner) combine(in *prog.Instr) {
	result, everyLane := prog.Use(in.Ops[0].Reg), c.f.Target.AllLanes()
	c.move = move{Instr: in, allEnabled: isa.DPPEnabledLanes(in.Field(isa.RowMask), in.Field(isa.BankMask))&everyLane == everyLane}
	_, c.move.site = c.values.Def(result)
	c.move.old, c.move.oldIsKnown = c.values.Constant(*in.Arg(isa.Old))

	inSequence, ok := c.findUses(result.Reg)
	// One whole-wave reader makes the move run in more lanes than its other readers.
	if !ok || c.values.MarksWholeWave() && (inSequence || len(c.uses) > 1) {
		return
	}
	c.rewritten = c.rewritten[:0]
	registers := len(c.f.VRegs)
	for _, use := range c.uses {
		combined, ok := c.fold(use)
		if !ok {
			c.f.VRegs = c.f.VRegs[:registers]
			return
		}
		c.rewritten = append(c.rewritten, combined)
	}
	for i, use := range c.uses {
		*c.values.Instr(use.Site) = c.rewritten[i]
	}
	c.values.Extend(*in.Arg(isa.Src0))
	if inSequence {
		*in = prog.NewInstr(c.f.Target, opImplicitDef, result)
	} else {
		c.values.Remove(c.move.site)
	}
}

// findUses lists the operands that read the moved value, directly or as part
// of a REG_SEQUENCE. It fails unless each reads exactly that value, under the
// move's EXEC, in an instruction of its own.
func (c *combiner) findUses(moved isa.Reg) (inSequence, ok bool) {
	c.uses = c.uses[:0]
	for use := range c.values.Uses(moved) {
		user := c.values.Instr(use.Site)
		switch {
		case !c.sameLanes(c.f, c.move.site, use.Site):
			return false, false
		case user.Op.Kind != isa.RegSequence:
			c.uses = append(c.uses, use)
		case !c.findUsesOfPart(user, int(use.Operand)):
			return false, false
		default:
			inSequence = true
		}
	}
	slices.SortFunc(c.uses, func(a, b ssa.Use) int { return cmp.Or(cmp.Compare(a.Block, b.Block), cmp.Compare(a.Index, b.Index)) })
	for i := 1; i < len(c.uses); i++ {
		if c.uses[i].Site == c.uses[i-1].Site {
			return false, false
		}
	}
	return inSequence, len(c.uses) > 0
}

func (c *combiner) findUsesOfPart(sequence *prog.Instr, operand int) bool {
	if !sequence.Ops[0].IsVirtual() || operand >= len(sequence.Explicit())-1 || !sequence.Ops[operand].Sub.IsWhole() {
		return false
	}
	part := sequence.Ops[operand+1].Sub
	for use := range c.values.Uses(sequence.Ops[0].Reg) {
		switch {
		case !use.Sub.Overlaps(part):
		case use.Sub != part || !c.sameLanes(c.f, c.move.site, use.Site):
			return false
		default:
			c.uses = append(c.uses, use)
		}
	}
	return true
}
