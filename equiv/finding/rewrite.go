package finding

import (
	"slices"

	"github.com/gcnsim/gcnsim/equiv/change"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A rewrite sorts the operations of a function by what a pass did to them.
type rewrite struct {
	before, after *prog.Function
	*change.Change

	removed, added []*prog.Instr
	successor      map[*prog.Instr]*prog.Instr // of those that stay, in another form or with other operands
	feeders        []*prog.Instr               // are left alone, but a touched instruction read their result
	touched        []*prog.Instr               // of before, with the glue

	definition map[isa.Reg]*prog.Instr // in before: the last of each virtual register
	block      map[*prog.Instr]int
}

// isGlue reports whether op only moves values or control about.
func isGlue(op *isa.Opcode) bool {
	switch op.Kind {
	case isa.Copy, isa.Phi, isa.ImplicitDef, isa.RegSequence, isa.InsertSubreg, isa.ExtractSubreg, isa.Return, isa.EndProgram, isa.Branch:
		return true
	}
	return op.IsMove()
}

func newRewrite(before, after *prog.Function) *rewrite {
	r := &rewrite{
		before: before, after: after, Change: change.Between(before, after),
		successor: map[*prog.Instr]*prog.Instr{}, definition: map[isa.Reg]*prog.Instr{}, block: map[*prog.Instr]int{},
	}
	for b, in := range before.Instrs {
		r.block[in] = b
		for _, o := range in.Ops {
			if o.IsDef() && o.IsVirtual() {
				r.definition[o.Reg] = in
			}
		}
	}
	r.overlookPromotions()
	r.touched = touchedOf(&r.Before)
	r.removed, r.added = operations(r.touched), operations(touchedOf(&r.After))
	r.pair(func(a, b *isa.Opcode) bool { return a == b })
	r.pair(func(a, b *isa.Opcode) bool { return a.Row == b.Row || a.Commuted() == b.Row })
	r.pair(func(a, b *isa.Opcode) bool { return stem(a.Name) == stem(b.Name) })
	r.pair(func(a, b *isa.Opcode) bool { return a.Has(isa.Accumulates) && a.Sig == b.Sig }) // it lost its tie
	r.feeders = operations(r.sources())
	return r
}

// overlookPromotions takes an instruction for untouched if all that happened is
// that it came to open its block, or ceased to.
func (r *rewrite) overlookPromotions() {
	firstBefore, firstAfter := 0, 0
	for b := range min(len(r.before.Blocks), len(r.after.Blocks)) {
		was, is := r.before.Blocks[b].Instrs, r.after.Blocks[b].Instrs
		overlook := func(i, j int) {
			if x, y := &r.Before.Touched[firstBefore+i], &r.After.Touched[firstAfter+j]; *x && *y && readAlike(&was[i], &is[j]) {
				*x, *y = false, false
			}
		}
		if len(was) > 0 && len(is) > 0 {
			for i := range was[1:] {
				overlook(i+1, 0)
			}
			for j := range is[1:] {
				overlook(0, j+1)
			}
		}
		firstBefore, firstAfter = firstBefore+len(was), firstAfter+len(is)
	}
}

func readAlike(x, y *prog.Instr) bool {
	return x.Op == y.Op && slices.EqualFunc(x.Ops, y.Ops, func(a, b prog.Operand) bool {
		return a.IsDef() && a.IsVirtual() && b.IsVirtual() || a.Without(prog.Killed|prog.Dead) == b.Without(prog.Killed|prog.Dead)
	})
}

func touchedOf(side *change.Side) (touched []*prog.Instr) {
	for i, in := range side.Instrs {
		if side.Touched[i] {
			touched = append(touched, in)
		}
	}
	return touched
}

func operations(instrs []*prog.Instr) (kept []*prog.Instr) {
	for _, in := range instrs {
		if !isGlue(in.Op) {
			kept = append(kept, in)
		}
	}
	return kept
}

// pair takes a removed and an added operation for one, if they are alike.
func (r *rewrite) pair(alike func(a, b *isa.Opcode) bool) {
	r.removed = slices.DeleteFunc(r.removed, func(old *prog.Instr) bool {
		i := slices.IndexFunc(r.added, func(in *prog.Instr) bool { return alike(old.Op, in.Op) })
		if i >= 0 {
			r.successor[old] = r.added[i]
			r.added = slices.Delete(r.added, i, i+1)
		}
		return i >= 0
	})
}

// allocates reports whether every virtual register is gone, and so every
// instruction touched, whatever the fault.
func (r *rewrite) allocates() bool {
	isVirtual := func(in *prog.Instr) bool { return slices.ContainsFunc(in.Ops, prog.Operand.IsVirtual) }
	return len(r.definition) > 0 && !slices.ContainsFunc(r.After.Instrs, isVirtual) && len(r.added)+len(r.successor) > 0
}

// twin is an operation like the removed one that the pass has kept, if there is
// one. A pass that merges the two cares for no opcode.
func (r *rewrite) twin(removed *prog.Instr) *prog.Instr {
	for _, in := range operations(r.Before.Instrs) {
		isAlike := in.Op.Form == removed.Op.Form && (in.Op.Row == removed.Op.Row || in.Op.Row == removed.Op.Commuted())
		if isAlike && len(r.added) == 0 && !slices.Contains(r.removed, in) && (sharesSources(in, removed, isa.Src0) || sharesSources(in, removed, isa.Src1)) {
			return in
		}
	}
	return nil
}

// sharesSources reports whether a has b's first source in that role, and the second in the other.
func sharesSources(a, b *prog.Instr, role isa.Role) bool {
	same := func(x, y *prog.Operand) bool {
		return x == y || x != nil && y != nil && x.Without(prog.Killed) == y.Without(prog.Killed)
	}
	return b.Op.Takes(isa.Src0) && same(a.Arg(role), b.Arg(isa.Src0)) && same(a.Arg(role.Commuted()), b.Arg(isa.Src1))
}

// mergesSwapped reports whether an operation gave way to its twin with the sources the other way round.
func (r *rewrite) mergesSwapped() bool {
	return slices.ContainsFunc(r.removed, func(in *prog.Instr) bool {
		twin := r.twin(in)
		return twin != nil && !sharesSources(twin, in, isa.Src0)
	})
}

// altered lists the operations that have a successor, in order.
func (r *rewrite) altered() []*prog.Instr {
	return slices.DeleteFunc(slices.Clone(r.touched), func(in *prog.Instr) bool { return r.successor[in] == nil })
}

// sources are the untouched instructions whose results reach touched ones,
// directly or through glue.
func (r *rewrite) sources() []*prog.Instr {
	reached, seen := slices.Clone(r.touched), map[*prog.Instr]bool{}
	for _, in := range reached {
		seen[in] = true
	}
	for i := 0; i < len(reached); i++ {
		for _, o := range reached[i].Ops {
			if source := r.definition[o.Reg]; source != nil && !seen[source] && (i < len(r.touched) || isGlue(reached[i].Op)) {
				reached, seen[source] = append(reached, source), true
			}
		}
	}
	return reached[len(r.touched):]
}

// involved are the touched instructions and their sources.
func (r *rewrite) involved() []*prog.Instr { return slices.Concat(r.touched, r.sources()) }

// buildsConstant reports whether in computes its result from constants alone.
func (r *rewrite) buildsConstant(in *prog.Instr) bool {
	const deepest = 4
	return r.isConstantWithin(in, deepest)
}

func (r *rewrite) isConstantWithin(in *prog.Instr, depth int) bool {
	if in == nil || depth == 0 || in.Op.Kind != isa.ALU && !isGlue(in.Op) || in.Op.NumDefs == 0 || in.Op.Kind == isa.ImplicitDef {
		return false
	}
	return !slices.ContainsFunc(in.Explicit(), func(o prog.Operand) bool { return o.IsUse() && !r.isConstantWithin(r.definition[o.Reg], depth-1) })
}

// gainedModifiers are the modifiers of a result that take the place of a removed operation.
func (r *rewrite) gainedModifiers() (names []string) {
	for old, in := range r.successor {
		for _, role := range [...]isa.Role{isa.Clamp, isa.OMod} {
			if len(r.removed) > 0 && old.Field(role) == 0 && in.Field(role) != 0 {
				names = append(names, modifierNames[role])
			}
		}
	}
	return names
}
