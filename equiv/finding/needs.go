package finding

import (
	"slices"

	"github.com/gcnsim/gcnsim/equiv/shrink"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// This file names the unusual things that shrinking could not remove. Each
// method gives "" or nil if there is no such thing.

// misreadFloat looks for a float that is read as one of another size by an
// operation that then goes, as if the two were the same value.
func (r *rewrite) misreadFloat() string {
	for _, in := range r.removed {
		for n, typ := range in.Op.Sig.Src {
			if source := in.Arg(isa.Src(n)); source != nil && typ.IsFloat() {
				if from := r.definition[source.Reg]; from != nil && r.successor[from] != nil && from.Op.Sig.Dst != typ {
					return "a source of another type"
				}
			}
		}
	}
	return ""
}

const sourceModifier = "a source modifier"

var modifierNames = map[isa.Role]string{
	isa.Clamp: "clamp", isa.OMod: "omod", isa.Mods0: sourceModifier, isa.Mods1: sourceModifier, isa.Mods2: sourceModifier,
	isa.NegLo: sourceModifier, isa.NegHi: sourceModifier, isa.OpSel: sourceModifier, isa.OpSelHi: sourceModifier,
	isa.FetchInactive: "fi", isa.DstSel: "dst_sel", isa.Src0Sel: "src_sel", isa.Src1Sel: "src_sel",
}

func isSet(in *prog.Instr, role isa.Role) bool {
	i := in.Op.Index(role)
	return i >= 0 && in.Ops[i].Imm != shrink.PlainField(in.Op.Slots[i])
}

// modifiers leaves out those that only move from one instruction to another, and
// those of altered sources if the failure does not depend on them.
func (r *rewrite) modifiers(areIdle bool) (names []string) {
	gained := r.gainedModifiers()
	for _, in := range r.involved() {
		for role, name := range modifierNames {
			isIdle := areIdle && name == sourceModifier && r.successor[in] != nil
			if isSet(in, role) && !isIdle && !slices.Contains(gained, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (r *rewrite) loop() string {
	if hasLoop(r.before) {
		return "a loop"
	}
	return ""
}

func hasLoop(f *prog.Function) bool {
	for b := range f.Blocks {
		if slices.ContainsFunc(f.Blocks[b].Succs, func(succ int) bool { return succ <= b }) {
			return true
		}
	}
	return false
}

// The obstacles, from the least telling to the most.
var obstacleNames = [...]string{"", "a vector instruction in between", "a write to half of EXEC in between", "a write to EXEC in between", "a write to EXEC in another block"}

// obstacle names what the pass looked past: an instruction that it left between
// those that it rewrote, and that writes EXEC or depends on their writing it.
func (r *rewrite) obstacle() string {
	const vector, halfOfExec, exec, otherBlock = 1, 2, 3, 4
	side, worst, passed := &r.Before, 0, 0
	movesExec := slices.ContainsFunc(r.touched, func(in *prog.Instr) bool { return in.Writes(isa.Exec) })
	first := slices.Index(side.Touched, true)
	for i := first; 0 <= i && i < len(side.Instrs); i++ {
		switch in := side.Instrs[i]; {
		case side.Touched[i] && passed > vector && r.block[in] != r.block[side.Instrs[first]]:
			worst = otherBlock
		case side.Touched[i]:
			worst = max(worst, passed)
		case in.Writes(isa.Exec) && passed == vector:
			worst, passed = max(worst, vector), exec // it ran under an EXEC that the pass changed
		case in.Writes(isa.Exec) && writesPartOfExec(in, r.before.Target):
			passed = max(passed, halfOfExec)
		case in.Writes(isa.Exec):
			passed = exec
		case movesExec && isVector(r.before, in):
			passed = max(passed, vector)
		}
	}
	return obstacleNames[worst]
}

func isVector(f *prog.Function, in *prog.Instr) bool {
	return in.Op.Family.IsVector() || in.Op.Kind == isa.SpillSave && in.Reads(isa.Exec) || in.Op.NumDefs > 0 && f.IsVector(in.Ops[0])
}

func writesPartOfExec(in *prog.Instr, t isa.Target) bool {
	return slices.ContainsFunc(in.Ops, func(o prog.Operand) bool {
		return o.IsDef() && o.Reg.Overlaps(isa.Exec) && int(o.Reg.Words) < t.MaskWords()
	})
}

// liveFlag looks for a flag that both sides read, and that gains or loses a writer.
func (r *rewrite) liveFlag() string {
	for _, flag := range [...]isa.Reg{isa.VCC, isa.SCC} {
		readBefore, writtenBefore := accesses(r.before, flag)
		readAfter, writtenAfter := accesses(r.after, flag)
		if readBefore > 0 && readAfter > 0 && writtenBefore != writtenAfter {
			return "a live " + flag.String()
		}
	}
	return ""
}

func accesses(f *prog.Function, r isa.Reg) (readers, writers int) {
	for _, in := range f.Instrs {
		if in.Reads(r) {
			readers++
		}
		if in.Writes(r) {
			writers++
		}
	}
	return readers, writers
}

// overwritesRegister looks for a write that nothing reads, to a physical register
// among virtual ones. Shrinking leaves that only if the pass misuses it.
func (r *rewrite) overwritesRegister() bool {
	for i, in := range r.Before.Instrs {
		if len(r.definition) == 0 || !isGlue(in.Op) || in.Op.NumDefs == 0 || !in.Ops[0].Reg.IsPhysical() || in.Writes(isa.Exec) {
			continue
		}
		reads := func(other *prog.Instr) bool { return other.Reads(in.Ops[0].Reg) }
		if slices.ContainsFunc(r.Before.Instrs[:i], reads) && !slices.ContainsFunc(r.Before.Instrs[i+1:], reads) {
			return true
		}
	}
	return false
}

// keptHighHalf looks for a 16-bit result that leaves the rest of its register
// alone, where the pass mixes operations.
func (r *rewrite) keptHighHalf() string {
	keeps := func(in *prog.Instr) bool {
		return in.Op.Sig.Dst.Bits == 16 && (r.before.Target.Is(in.Op.KeepsHighHalf) || in.Op.Takes(isa.Old) && !in.Op.Takes(isa.DPPControl))
	}
	isUntied := func(in *prog.Instr) bool {
		return in.Op.Has(isa.Accumulates) && !r.successor[in].Op.Has(isa.Accumulates)
	}
	if (len(r.removed) > 0 || slices.ContainsFunc(r.altered(), isUntied)) && slices.ContainsFunc(slices.Concat(r.involved(), r.added), keeps) {
		return "a 16-bit result that keeps the other half"
	}
	return ""
}

// partOfConstant looks for a sub-register that the pass takes for a number.
func (r *rewrite) partOfConstant() string {
	for _, in := range r.touched {
		for i, o := range in.Explicit() {
			next := r.successor[in]
			becomesNumber := next != nil && next.Op == in.Op && i < len(next.Ops) && next.Ops[i].IsImm()
			if readsPart(o) && (becomesNumber || !in.Op.Takes(isa.DPPControl) && r.buildsConstant(r.definition[o.Reg])) {
				return "a part of a wide constant"
			}
		}
	}
	return ""
}

func readsPart(o prog.Operand) bool { return o.IsUse() && !o.Sub.IsWhole() }

func (r *rewrite) unwrittenLanes() (name string) {
	for _, in := range r.involved() {
		switch {
		case isSet(in, isa.RowMask) || isSet(in, isa.BankMask):
			return "lanes that DPP masks"
		case isSet(in, isa.BoundCtrl):
			name = "lanes that have no DPP source"
		}
	}
	return name
}

// circumstances are common enough to be there by chance, and so count only
// where nothing else tells one failure from another.
func (r *rewrite) circumstances() (names []string) {
	has := func(is func(*prog.Instr) bool) bool { return slices.ContainsFunc(r.involved(), is) }
	if lanes := r.unwrittenLanes(); lanes != "" {
		names = append(names, lanes)
	}
	switch {
	case names == nil && has(func(in *prog.Instr) bool { return r.buildsConstant(in) && r.before.Words(in.Ops[0]) > 1 }):
		names = append(names, "a wide constant")
	case has(r.buildsConstant):
		names = append(names, "a constant")
	case names == nil && has(func(in *prog.Instr) bool { return slices.ContainsFunc(in.Explicit(), readsPart) }):
		names = append(names, "a sub-register")
	}
	if has(r.isReadInAnotherBlock) {
		names = append(names, "a reader in another block")
	}
	if len(r.added) > 0 && len(r.removed) > 0 && len(r.successor) > 0 {
		names = append(names, "a second operation")
	}
	return names
}

func (r *rewrite) isReadInAnotherBlock(in *prog.Instr) bool {
	if in.Op.NumDefs == 0 || in.Ops[0].Reg.Overlaps(isa.Exec) {
		return false
	}
	return slices.ContainsFunc(r.Before.Instrs, func(other *prog.Instr) bool { return r.block[other] != r.block[in] && other.Reads(in.Ops[0].Reg) })
}
