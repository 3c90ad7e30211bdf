package shrink

import (
	"iter"
	"slices"

	"github.com/gcnsim/gcnsim/equiv/expose"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// deleteWhere removes the instructions that doomed picks.
func deleteWhere(f *prog.Function, doomed func(at place, in *prog.Instr) bool) (deleted bool) {
	for b := range f.Blocks {
		block := &f.Blocks[b]
		kept := block.Instrs[:0]
		for i := range block.Instrs {
			if doomed(place{b, i}, &block.Instrs[i]) {
				deleted = true
			} else {
				kept = append(kept, block.Instrs[i])
			}
		}
		block.Instrs = kept
	}
	return deleted
}

// isStructural reports whether in can go only with the construct that it is part of.
func isStructural(in *prog.Instr) bool {
	return in.IsExit() || in.Op.Takes(isa.Destination) || in.Op.Kind == isa.EndCF || in.Op.Kind == isa.IfBreak
}

func deleteRanges(f *prog.Function, grain int) iter.Seq[edit] {
	return func(yield func(edit) bool) {
		all := places(f)
		// Some instructions go only in groups, such as a save and a write of EXEC.
		for _, length := range []int{grain, 4 * grain} {
			for piece := range slices.Chunk(all, length) {
				if !yield(func(f *prog.Function) bool { return deleteSpan(f, span{piece[0], piece[len(piece)-1]}) }) {
					return
				}
			}
		}
	}
}

func deleteSpan(f *prog.Function, s span) bool {
	masks := keptMasks(f)
	return deleteWhere(f, func(at place, in *prog.Instr) bool {
		return s.has(at) && !isStructural(in) && (in.Op.NumDefs == 0 || !masks[in.Ops[0].Reg])
	})
}

// setOutputs changes which registers every exit hands over.
func setOutputs(f *prog.Function, keep func(position int) bool) {
	for _, in := range f.Instrs {
		if in.IsExit() {
			position := -1
			outputs := slices.DeleteFunc(in.Ops[len(in.Op.Slots):], func(prog.Operand) bool { position++; return !keep(position) })
			in.Ops = in.Ops[:len(in.Op.Slots)+len(outputs)]
		}
	}
}

func numOutputs(f *prog.Function) (count int) {
	for _, in := range f.Instrs {
		if in.IsExit() {
			count = max(count, len(in.Ops)-len(in.Op.Slots))
		}
	}
	return count
}

func dropOutputs(f *prog.Function, _ int) iter.Seq[edit] {
	return func(yield func(edit) bool) {
		for n := range min(numOutputs(f), maxPieces) {
			only := func(f *prog.Function) bool { setOutputs(f, func(i int) bool { return i == n }); return true }
			without := func(f *prog.Function) bool { setOutputs(f, func(i int) bool { return i != n }); return true }
			if !yield(only) || !yield(without) {
				return
			}
		}
	}
}

// cutTail returns one instruction's result instead of the function's. The wrong
// value is usually there long before the end.
var cutTail = perInstr(func(f *prog.Function, at place) (edits []edit) {
	in := at.in(f)
	for _, def := range in.Ops[:min(in.Op.NumDefs, len(in.Ops))] {
		if !expose.IsExposable(f, in, def) {
			continue
		}
		edits = append(edits, func(f *prog.Function) bool { return returnOnly(f, at, def.Reg) })
	}
	return edits
})

// returnOnly makes a register that is defined at some place the function's one result.
func returnOnly(f *prog.Function, at place, r isa.Reg) bool {
	graph := flow.NewGraph(f)
	if exit := expose.ExitBlock(f, graph); exit < 0 || !graph.Dominates(at.block, exit) || keptMasks(f)[r] {
		return false
	}
	setOutputs(f, func(int) bool { return false })
	deleteWhere(f, func(other place, in *prog.Instr) bool { return in.Op.Kind == isa.Store && at.isBefore(other) })
	*f = *expose.WithUses(f, []isa.Reg{r})
	return true
}

// bypass replaces a result by one of the operands that it was computed from.
var bypass = perInstr(func(f *prog.Function, at place) (edits []edit) {
	in := at.in(f)
	if in.Op.NumDefs == 0 || isStructural(in) || !in.Ops[0].IsReg() {
		return nil
	}
	dst := in.Ops[0]
	for _, source := range in.Explicit() {
		if !source.IsUse() || source.Has(prog.Undef) || f.IsVector(source) != f.IsVector(dst) || f.Words(source) != f.Words(dst) {
			continue
		}
		source = source.Without(prog.Killed)
		if dst.IsVirtual() && dst.Sub.IsWhole() && source.IsVirtual() {
			edits = append(edits, func(f *prog.Function) bool { return substitute(f, at, source) })
		}
		if in.Op.Kind != isa.Copy && in.Op.Kind != isa.Phi && !in.IsTerminator() {
			edits = append(edits, func(f *prog.Function) bool {
				*at.in(f) = prog.NewInstr(f.Target, opCopy, dst, source)
				return true
			})
		}
	}
	return edits
})

var opCopy = isa.Op("COPY")

// substitute deletes a definition, and has source stand wherever its register did.
func substitute(f *prog.Function, at place, source prog.Operand) bool {
	replaced := at.in(f).Ops[0].Reg
	deleteWhere(f, func(other place, _ *prog.Instr) bool { return other == at })
	for _, in := range f.Instrs {
		for i := range in.Ops {
			if o := &in.Ops[i]; o.Reg == replaced {
				o.Reg, o.Sub = source.Reg, source.Sub.Compose(o.Sub)
			}
		}
	}
	return true
}

// PlainField is the value of a field that needs least explaining. For DPP that
// is a control that does move lanes, with every lane written.
func PlainField(slot isa.Slot) int64 {
	switch slot.Role {
	case isa.DPPControl:
		return int64(isa.RowShr + 1)
	case isa.BoundCtrl:
		return 1
	}
	return slot.Default
}

// plainOperands resets modifiers, flags and MODE.
var plainOperands = perInstr(func(f *prog.Function, at place) (edits []edit) {
	in := at.in(f)
	for i, slot := range in.Op.Slots {
		if slot.Accepts == isa.AcceptField && in.Ops[i].Imm != PlainField(slot) {
			edits = append(edits, func(f *prog.Function) bool { at.in(f).Ops[i].Imm = PlainField(slot); return true })
		}
	}
	if fields := edits; len(fields) > 1 {
		edits = append(edits, func(f *prog.Function) bool {
			return !slices.ContainsFunc(fields, func(reset edit) bool { return !reset(f) })
		})
	}
	if in.Flags != 0 {
		edits = append(edits, func(f *prog.Function) bool { at.in(f).Flags &= prog.Bundled; return true })
	}
	if in.IsExit() && f.Mode != isa.DefaultMode {
		edits = append(edits, func(f *prog.Function) bool { f.Mode = isa.DefaultMode; return true })
	}
	return edits
})
