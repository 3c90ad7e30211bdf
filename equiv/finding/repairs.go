package finding

import (
	"slices"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// repairs say which small edits make the two sides agree. Such an edit names the
// mistake itself, whatever the program around it.
type repairs struct {
	swappedSources bool
	wrongOld       bool
	wrongField     string // one that the pass should have left plain
	idleModifiers  bool   // the sides differ without their source modifiers too
	needsMode      bool
	misplaced      *isa.Opcode // of new vector code that belongs across a write of EXEC
}

// maxRepaired bounds the cost. A longer function has not shrunk well.
const maxRepaired = 64

type repairer struct {
	*rewrite
	checker *equiv.Checker
	failure *trial.Case
}

func findRepairs(checker *equiv.Checker, c *trial.Case) (found repairs) {
	if c.After.NumInstrs() > maxRepaired {
		return found
	}
	r := repairer{newRewrite(c.Before, c.After), checker, c}
	for _, old := range r.altered() {
		in := r.successor[old]
		// Where operations come or go, an edit of another can only agree by chance.
		if len(r.added)+len(r.removed) == 0 {
			found.swappedSources = found.swappedSources || r.hasSwappedSources(old, in)
			found.wrongOld = found.wrongOld || r.hasWrongOld(in)
		}
		if found.wrongField == "" {
			found.wrongField = r.wrongField(in)
		}
	}
	found.idleModifiers, found.needsMode, found.misplaced = r.hasIdleModifiers(), r.needsMode(), r.misplaced()
	return found
}

func (r *repairer) agree(before, after *prog.Function) bool {
	verdict := r.checker.Check(before, after, r.failure.Witnessed()...).Verdict
	return verdict == equiv.Agree || verdict == equiv.Unchanged
}

// edited is a copy of f with one instruction changed.
func edited(f *prog.Function, target *prog.Instr, edit func(*prog.Instr)) *prog.Function {
	changed := f.Clone()
	for b := range f.Blocks {
		for i := range f.Blocks[b].Instrs {
			if &f.Blocks[b].Instrs[i] == target {
				edit(&changed.Blocks[b].Instrs[i])
			}
		}
	}
	return changed
}

// hasSwappedSources tries both sides, since an encoding may allow only one order.
func (r *repairer) hasSwappedSources(old, in *prog.Instr) bool {
	canSwap := func(op *isa.Opcode) bool {
		return op.Twin != isa.Self && op.Takes(isa.Src0) && op.Takes(isa.Src1) && op.Sig.Src[0].Words(r.before.Target) == op.Sig.Src[1].Words(r.before.Target)
	}
	swap := func(in *prog.Instr) {
		for _, role := range [...]isa.Role{isa.Src0, isa.Mods0, isa.Src0Sel} {
			if a, b := in.Arg(role), in.Arg(role+1); a != nil && b != nil {
				*a, *b = *b, *a
			}
		}
	}
	return canSwap(old.Op) && canSwap(in.Op) && (r.agree(edited(r.before, old, swap), r.after) || r.agree(r.before, edited(r.after, in, swap)))
}

func (r *repairer) hasWrongOld(in *prog.Instr) bool {
	old, source := in.Arg(isa.Old), in.Arg(isa.Src1)
	return old != nil && source != nil && !old.Has(prog.Undef) &&
		r.agree(r.before, edited(r.after, in, func(in *prog.Instr) { *in.Arg(isa.Old) = source.Without(prog.Killed) }))
}

func (r *repairer) wrongField(in *prog.Instr) string {
	for i, slot := range in.Op.Slots {
		name := modifierNames[slot.Role]
		if name != "" && isSet(in, slot.Role) && r.agree(r.before, edited(r.after, in, func(in *prog.Instr) { in.Ops[i].Imm = slot.Default })) {
			return name
		}
	}
	return ""
}

func (r *repairer) hasIdleModifiers() bool {
	strip := func(in *prog.Instr) {
		for i, slot := range in.Op.Slots {
			if modifierNames[slot.Role] == sourceModifier {
				in.Ops[i].Imm = slot.Default
			}
		}
	}
	altered := r.altered()
	return len(altered) == 1 && !r.agree(edited(r.before, altered[0], strip), edited(r.after, r.successor[altered[0]], strip))
}

// needsMode tells a MODE that makes the rewrite wrong from one that only makes
// the pass do it.
func (r *repairer) needsMode() bool {
	before, after := r.before.Clone(), r.after.Clone()
	before.Mode, after.Mode = isa.DefaultMode, isa.DefaultMode
	return r.before.Mode != isa.DefaultMode && r.agree(before, after)
}

// misplaced moves a new vector instruction across a write of EXEC. Where several
// of one opcode stand on the wrong side, the write moves instead.
func (r *repairer) misplaced() *isa.Opcode {
	isNew := func(in *prog.Instr) bool {
		return slices.Contains(r.added, in) || isGlue(in.Op) && r.After.Touched[slices.Index(r.After.Instrs, in)]
	}
	for b := range r.after.Blocks {
		instrs := r.after.Blocks[b].Instrs
		for v := range instrs {
			in := &instrs[v]
			if !isVector(r.after, in) || !isNew(in) || in.Op.NumDefs > 0 && !r.after.IsVector(in.Ops[0]) {
				continue
			}
			isOther := func(other prog.Instr) bool { return other.Op != in.Op && isVector(r.after, &other) }
			for w := range instrs {
				if !instrs[w].Writes(isa.Exec) {
					continue
				}
				isRun := !slices.ContainsFunc(instrs[min(v, w):max(v, w)], isOther)
				if r.agree(r.before, moved(r.after, b, v, w)) || isRun && r.agree(r.before, moved(r.after, b, w, v)) {
					return in.Op
				}
			}
		}
	}
	return nil
}

// moved is a copy of f in which an instruction has another index in its block.
// What the move may make untrue is dropped: kill flags, and its being a terminator.
func moved(f *prog.Function, block, from, to int) *prog.Function {
	f = f.Clone()
	instrs := f.Blocks[block].Instrs
	in := instrs[from]
	instrs = slices.Insert(slices.Delete(instrs, from, from+1), to, in)
	for i := range instrs {
		instrs[i].Op = instrs[i].Op.AsOrdinary()
		for j := range instrs[i].Ops {
			instrs[i].Ops[j].Flags &^= prog.Killed
		}
	}
	return f
}
