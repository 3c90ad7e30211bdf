package expose

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// ignoresUses reports whether in only keeps its operands alive.
func ignoresUses(in *prog.Instr) bool {
	return in.Op.Kind == isa.Nop || in.Op.Kind == isa.Kill || in.Op.Kind == isa.InlineAsm
}

// deadResults lists the results that nothing computes with. Each is to be shown
// in its own block, as late as it is still there and the same lanes are active:
// a compiler keeps only the active lanes of a register.
func deadResults(f *prog.Function, graph *flow.Graph, liveness *flow.Liveness) (additions []Addition) {
	var needed flow.Set
	for _, b := range graph.Order {
		block, first := &f.Blocks[b], len(additions)
		liveness.StartAtEnd(b, &needed)
		latest, overwritten := block.FirstTerminator(), map[isa.Reg]int{}
		for i := len(block.Instrs) - 1; i >= 0; i-- {
			in := &block.Instrs[i]
			for _, o := range in.Ops {
				if !o.IsDef() || i >= latest || !IsExposable(f, in, o) || needed.Has(o.Reg) {
					continue
				}
				end := latest
				for word := range words(o.Reg) {
					if at, ok := overwritten[word]; ok {
						end = min(end, at)
					}
				}
				if end >= block.FirstNonPhi() && !isBundled(block, end) {
					additions = append(additions, Addition{Kind: Result, at: place{b, end}, reg: o.Reg})
				}
			}
			if in.Writes(isa.Exec) && in.Op.Kind != isa.EndCF { // which acts at the block's entry
				latest = min(latest, i)
			}
			stepBack(f, &needed, overwritten, in, i)
		}
		slices.Reverse(additions[first:])
	}
	return additions
}

func stepBack(f *prog.Function, needed *flow.Set, overwritten map[isa.Reg]int, in *prog.Instr, index int) {
	if _, becomesProbe := kindFor(f, in); becomesProbe || !ignoresUses(in) {
		needed.StepBack(in)
	}
	for _, o := range in.Ops {
		if !o.IsDef() {
			continue
		}
		if !flow.Overwrites(&o) {
			needed.Add(o.Reg) // a register that is built in parts is shown once, whole
		}
		for word := range words(o.Reg) {
			overwritten[word] = index
		}
	}
}

// words yields each word of a physical register, or else the register itself.
func words(r isa.Reg) func(yield func(isa.Reg) bool) {
	return func(yield func(isa.Reg) bool) {
		if !r.IsPhysical() {
			yield(r)
			return
		}
		var set flow.PhysSet
		set.Add(r)
		set.Words(yield)
	}
}

func isBundled(block *prog.Block, index int) bool {
	return index < len(block.Instrs) && block.Instrs[index].Flags&prog.Bundled != 0
}

// show hands a virtual register to the exit if one follows, since a witness
// then reads best. A physical one may be restored on the way out.
func (e *editor) show(a Addition) {
	for word := range words(a.reg) {
		e.shown[word] = true
	}
	block := &e.Blocks[a.at.block]
	rest := block.Instrs[a.at.index:]
	if a.reg.IsVirtual() && len(block.Succs) == 0 && (len(rest) == 0 || len(rest) == 1 && rest[0].IsExit()) {
		e.returned[a.at.block] = append(e.returned[a.at.block], a.reg)
	} else {
		e.insert(a.at, prog.Use(a.reg))
	}
}

// visits makes the path through f observable, and EXEC along it.
func visits(f *prog.Function, graph *flow.Graph) (additions []Addition) {
	entry := &f.Blocks[0]
	if len(entry.Succs) == 0 && !slices.ContainsFunc(entry.Instrs, func(in prog.Instr) bool { return in.Writes(isa.Exec) }) {
		return nil
	}
	for _, b := range graph.Order {
		if end := f.Blocks[b].FirstTerminator(); !isBundled(&f.Blocks[b], end) {
			additions = append(additions, Addition{Kind: Visit, at: place{b, end}})
		}
	}
	return additions
}
