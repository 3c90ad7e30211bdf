package expose

import (
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// inputs lists the additions that keep nothing new alive.
func inputs(f *prog.Function, liveness *flow.Liveness) (additions []Addition) {
	if len(missingLiveIns(f, liveness)) > 0 {
		additions = append(additions, Addition{Kind: LiveIn})
	}
	defined, listed := definedVirtuals(f), map[Addition]bool{}
	for b := range f.Blocks {
		for i := range f.Blocks[b].Instrs {
			at := place{b, i}
			in := at.in(f)
			if kind, ok := kindFor(f, in); ok {
				additions = append(additions, Addition{Kind: kind, at: at})
			}
			for _, o := range in.Ops {
				a := Addition{Kind: Operand, reg: o.Reg}
				if !o.IsVirtual() {
					a.at = at
				}
				lacksDefinition := o.IsVirtual() && !defined[o.Reg] && !isDebug(in) && isData(f, o)
				if (lacksDefinition || isSuppliable(f, in, o)) && !listed[a] {
					additions, listed[a] = append(additions, a), true
				}
			}
		}
	}
	return additions
}

// kindFor is the kind of addition that replaces a whole instruction, if one does.
func kindFor(f *prog.Function, in *prog.Instr) (_ Kind, ok bool) {
	hasData := slices.ContainsFunc(in.Ops, func(o prog.Operand) bool { return isData(f, o) })
	switch {
	case in.Op.Kind == isa.RegSequence:
		return Layout, isMisfit(f, in)
	case in.Op.Kind == isa.Copy:
		dst, source := in.Ops[0], in.Ops[1].Reg
		return Width, dst.IsVirtual() && isData(f, dst) && source.File == isa.VGPR && source.Part == isa.Whole &&
			int(source.Words) < f.Words(dst) && int(source.Index)+f.Words(dst) <= isa.NumVGPRs
	case !hasData || in.Flags&prog.Bundled != 0:
		return 0, false
	case in.Op.Kind == isa.InlineAsm:
		return KeepAlive, f.IsComment(in) && !slices.ContainsFunc(in.Ops, func(o prog.Operand) bool { return o.TiedDef != 0 })
	case in.Op.Kind == isa.ImplicitDef:
		return Definition, len(in.Ops) == 1
	}
	return KeepAlive, in.Op.Name == "S_NOP"
}

// isData reports whether o is a register that may hold any value.
func isData(f *prog.Function, o prog.Operand) bool {
	switch r := o.Reg; {
	case r.IsVirtual():
		return f.VRegs[r.Index] != nil && !f.VRegs[r.Index].IsLaneBool()
	case r.IsSpecial():
		return f.Target.VCC().Contains(r) || r == isa.M0 || r == isa.SCC
	case len(f.Stack) > 0 && slices.ContainsFunc([]isa.Reg{f.ABI.ScratchRsrc, f.ABI.StackPointer, f.ABI.FramePointer}, r.Overlaps):
		return false
	}
	return o.Reg.IsPhysical()
}

// isSuppliable reports whether o is an undef operand of in that could as well have a value.
func isSuppliable(f *prog.Function, in *prog.Instr, o prog.Operand) bool {
	switch {
	case !o.IsUse() || !o.Has(prog.Undef) || !isData(f, o) || isDebug(in) || ignoresUses(in):
		return false
	case in.Op.Kind == isa.SetInactive: // whose mask is flagged undef although it is not
		return false
	case o.IsVirtual():
		return !in.Writes(o.Reg) // which may be tied to it
	}
	return in.Flags&prog.Bundled == 0
}

func isDebug(in *prog.Instr) bool { return strings.HasPrefix(in.Op.Name, "DBG_") }

func definedVirtuals(f *prog.Function) map[isa.Reg]bool {
	defined := map[isa.Reg]bool{}
	for _, in := range f.Instrs {
		for _, o := range in.Ops {
			if o.IsDef() && o.IsVirtual() {
				defined[o.Reg] = true
			}
		}
	}
	return defined
}

// replaceByProbe keeps the operands that are no data, such as clobbers, behind the probe's own.
func (e *editor) replaceByProbe(in *prog.Instr) {
	var own, others []prog.Operand
	for _, o := range in.Ops {
		switch {
		case isData(e.Function, o):
			own = append(own, o)
		case o.IsReg() && o.Reg.File != isa.NoFile && !o.Reg.Overlaps(isa.Exec):
			others = append(others, o.With(prog.Implicit))
		}
	}
	probe := e.newProbe(own...)
	in.Op, in.Ops, in.MemRefs = probe.Op, slices.Concat(probe.Ops, others), ""
}

// supplyOperand defines a virtual register at the entry, out of the way of what
// the pass looks for, and a physical one just before it is read.
func (e *editor) supplyOperand(a Addition) {
	if a.reg.IsVirtual() {
		standIn := a.reg
		if e.defined[a.reg] {
			standIn = e.NewVReg(e.VRegs[a.reg.Index])
		}
		e.standIns[a.reg] = standIn
		e.insert(place{}, prog.Use(standIn).With(prog.Def))
		return
	}
	in := a.at.in(e.Function)
	for i := range in.Ops {
		if o := &in.Ops[i]; o.IsUse() && o.Reg == a.reg {
			o.Flags &^= prog.Undef
		}
	}
	a.at.index = min(a.at.index, e.Blocks[a.at.block].FirstTerminator())
	e.insert(a.at, prog.Use(a.reg).With(prog.Def))
}

// missingLiveIns are the words that f may read before it writes them, and does not list.
func missingLiveIns(f *prog.Function, liveness *flow.Liveness) (missing []isa.Reg) {
	needed := liveness.In(0).Phys
	for _, r := range f.Blocks[0].LiveIns {
		needed.Remove(r)
	}
	for r := range needed.Words {
		if isData(f, prog.Use(r)) {
			missing = append(missing, r)
		}
	}
	return missing
}

func addLiveIns(f *prog.Function) {
	entry := &f.Blocks[0]
	entry.LiveIns = append(entry.LiveIns, missingLiveIns(f, flow.NewLiveness(f, flow.NewGraph(f)))...)
	if f.TracksLiveness && len(f.Blocks) > 1 {
		flow.RecomputeLiveIns(f)
	}
}

// isMisfit reports whether the pieces of a REG_SEQUENCE fill its result, but
// have other sizes than their indices say. That is what becomes of a test that
// gives the indices as numbers, whose meaning changes with LLVM's version.
func isMisfit(f *prog.Function, in *prog.Instr) (misfit bool) {
	ops, words := in.Explicit(), 0
	for piece := range slices.Chunk(ops[1:], 2) {
		if len(piece) < 2 || !piece[0].IsReg() || !isData(f, piece[0]) {
			return false
		}
		size, index := f.Words(piece[0]), piece[1].Sub
		words, misfit = words+size, misfit || int(index.Words) != size || index.Part != isa.Whole
	}
	return misfit && isData(f, ops[0]) && words == f.Words(ops[0])
}

func layOutInOrder(f *prog.Function, in *prog.Instr) {
	offset := 0
	for piece := range slices.Chunk(in.Explicit()[1:], 2) {
		piece[1] = prog.SubIndex(isa.Sub(offset, f.Words(piece[0])))
		offset += f.Words(piece[0])
	}
}
