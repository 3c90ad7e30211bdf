// Package foldoperands replaces a register source of an ALU instruction by the
// constant that it holds, or by the register that it was copied from, where the
// encoding has room. Moves and copies that lose their last use go.
//
// A copy into a VGPR is a snapshot, lane by lane: in a divergent loop, each
// lane keeps the value from the iteration in which it left, while the source
// moves on. So such a copy is never folded across a change of EXEC.
package foldoperands

import (
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
	"github.com/gcnsim/gcnsim/passes/ssa"
)

// Builtin is the pass.
var Builtin = passes.Builtin{
	Name:     "fold-operands",
	LLVMName: "si-fold-operands",
	Summary:  "fold constants and copies into the instructions that read them",
	Faults:   faults.List(),
	New: func(_, fault string) passes.Rewrite {
		return faults.Apply(fault, soundRules).rewrite
	},
}

// rules are the judgements on which the pass's soundness rests.
type rules struct {
	// constant is the value of a register operand, if it is known.
	constant func(*ssa.Values, prog.Operand) (uint64, bool)
	// immediate spells a constant of one or two words.
	immediate func(value uint64, words int) int64
	// isStable reports whether a register keeps its value after it is copied.
	isStable func(isa.Reg) bool
	// sameLanes reports whether a use runs in the same lanes as a copy.
	sameLanes func(copied, used ssa.Site) bool
	// part is what a use of part of a copy reads in the copy's source.
	part func(source prog.Operand, sub isa.SubReg) prog.Operand
	// twin computes the same as a row with its sources swapped; nil if none does.
	twin func(*isa.Row) *isa.Row
}

var soundRules = rules{
	constant: (*ssa.Values).Constant,
	immediate: func(value uint64, words int) int64 {
		if words == 1 {
			return int64(int32(value))
		}
		return int64(value)
	},
	isStable:  isa.Reg.IsVirtual,
	sameLanes: ssa.Site.SameExec,
	part:      prog.Operand.Part,
	twin:      (*isa.Row).Commuted,
}

// copyLimit is how many copies in a row are looked through. It keeps the pass
// linear.
const copyLimit = 8

type folder struct {
	*rules
	f       *prog.Function
	values  *ssa.Values
	readers []int32 // how many operands still read each virtual register
}

func (r rules) rewrite(f *prog.Function) error {
	values, err := ssa.Analyse(f)
	if err != nil {
		return err
	}
	d := folder{rules: &r, f: f, values: values, readers: make([]int32, len(f.VRegs))}
	for _, use := range values.AllUses() {
		d.readers[values.Instr(use.Site).Ops[use.Operand].Reg.Index]++
	}
	for _, use := range values.AllUses() {
		if in, i := values.Instr(use.Site), int(use.Operand); isOpenSource(in, i) {
			d.fold(in, i, use.Site)
		}
	}
	values.Commit()
	return nil
}

// isOpenSource reports whether operand i is a source that may be replaced.
// Halves and packed pairs read constants by rules of their own.
func isOpenSource(in *prog.Instr, i int) bool {
	if in.Op.Kind != isa.ALU || i >= len(in.Op.Slots) || in.Flags&prog.Bundled != 0 || in.Op.RepeatsSource() {
		return false
	}
	slot := &in.Op.Slots[i]
	return isa.Src0 <= slot.Role && slot.Role <= isa.Src2 && !slot.Tied && slot.Type.Bits >= 32 && !slot.Type.Packed
}

func (d *folder) fold(in *prog.Instr, i int, at ssa.Site) {
	was := in.Ops[i]
	if value, ok := d.constant(d.values, was); ok && d.place(in, i, prog.Imm(d.immediate(value, d.f.Words(was)))) {
		d.release(was)
		return
	}
	// The furthest source is the best, since it frees the most copies.
	var room [copyLimit]prog.Operand
	sources := room[:0]
	for o, ok := d.copiedFrom(was, at); ok && len(sources) < copyLimit; o, ok = d.copiedFrom(o, at) {
		sources = append(sources, o)
	}
	for j := len(sources) - 1; j >= 0; j-- {
		if source := sources[j]; d.place(in, i, source) {
			if d.values.Extend(source); source.IsVirtual() {
				d.readers[source.Reg.Index]++
			}
			d.release(was)
			return
		}
	}
}

// copiedFrom is a register that has the same value as o at a use.
func (d *folder) copiedFrom(o prog.Operand, at ssa.Site) (prog.Operand, bool) {
	def, site := d.values.Def(o)
	if def == nil || !isCopy(def) || !d.values.IsWords(o) {
		return prog.Operand{}, false
	}
	source := def.Ops[1]
	if !source.IsReg() || !d.isStable(source.Reg) || source.Has(prog.Undef) || d.f.Words(source) != d.f.Words(def.Ops[0]) ||
		source.IsVirtual() && !d.values.IsWords(source) || d.f.IsVector(o) && !d.sameLanes(site, at) {
		return prog.Operand{}, false
	}
	return d.part(source.Without(prog.Killed), o.Sub), true
}

// isCopy reports whether in gives its one source to a virtual register, and
// does nothing else.
func isCopy(in *prog.Instr) bool {
	op := in.Op
	if op.Kind != isa.Copy && (!op.IsMove() || len(op.Slots) != 2) || in.IsTerminator() || in.Flags&prog.Bundled != 0 {
		return false
	}
	for _, o := range in.Ops[1:] {
		if o.IsDef() {
			return false
		}
	}
	return true
}

// place makes o source i of in, if the encoding allows. The short encoding
// takes a scalar only as src0, so it may swap the sources to make room.
func (d *folder) place(in *prog.Instr, i int, o prog.Operand) bool {
	op, was := in.Op, in.Ops[i]
	if in.Ops[i] = o; d.suits(op, i, o, was) && isEncodable(d.f, in) {
		return true
	}
	if twin := d.twin(op.Row); twin != nil && op.Form == isa.E32 && i == op.Index(isa.Src1) {
		first := op.Index(isa.Src0)
		if swapped := twin.In(isa.E32); swapped != nil && d.f.Target.Is(swapped.On) && d.f.IsVector(in.Ops[first]) {
			in.Op, in.Ops[first], in.Ops[i] = swapped, o, in.Ops[first]
			if d.suits(swapped, first, o, was) && isEncodable(d.f, in) {
				return true
			}
			in.Op, in.Ops[first] = op, in.Ops[i]
		}
	}
	in.Ops[i] = was
	return false
}

// suits reports whether o is of a kind that slot i takes, where was stood.
func (d *folder) suits(op *isa.Opcode, i int, o, was prog.Operand) bool {
	t, typ, accepts := d.f.Target, op.Slots[i].Type, op.AcceptsOn(d.f.Target, i)
	switch {
	case o.IsImm() && !op.TakesConstants():
		return false
	case o.IsImm() && t.IsInline(o.Imm, typ):
		return accepts&isa.AcceptInline != 0
	case o.IsImm():
		// How a literal widens to 64 bits depends on the version of LLVM.
		return accepts&isa.AcceptLiteral != 0 && typ.Bits == 32
	case !o.IsVirtual():
		return accepts&isa.AcceptInline != 0
	}
	class := d.f.VRegs[o.Reg.Index]
	switch {
	case class == d.f.VRegs[was.Reg.Index] && o.Sub == was.Sub:
		return true
	case typ.Bits > 32 && !o.Sub.IsWhole():
		return false // it may not be aligned
	case class.File == isa.SGPR:
		// A slot that takes no constants may want a narrower class too.
		return accepts&isa.AcceptSGPR != 0 && accepts&isa.AcceptInline != 0
	}
	mayBeAGPR := class.File == isa.AGPR || strings.HasPrefix(class.Name, "av_")
	return accepts&isa.AcceptVGPR != 0 && !mayBeAGPR && (typ.Bits == 32 || class == t.ClassFor(isa.VGPR, class.Words))
}

// release notes that one operand no longer reads o, and removes the copies and
// moves that nothing reads any more.
func (d *folder) release(o prog.Operand) {
	for o.IsVirtual() {
		def, site := d.values.Def(o)
		if d.readers[o.Reg.Index]--; d.readers[o.Reg.Index] > 0 || def == nil || !isCopy(def) {
			return
		}
		o = def.Ops[1]
		d.values.Remove(site)
	}
}
