package mir

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// convert brings the operands that were read into the layout of op. It reports
// false, and leaves them alone, if they say something that is not modelled.
func (p *parser) convert(op *isa.Opcode, numDefs, numExplicit, at int) bool {
	llvm, isVariadic := cmp.Or(p.shown, p.opts.LLVM, Newest), op.Has(isa.Variadic)
	for numDefs < min(op.NumDefs, numExplicit) && p.operands[numDefs].IsDef() {
		numDefs++
	}
	if last := numExplicit - 1; !isVariadic && last == len(op.Slots) && p.operands[last].Kind == prog.Symbolic {
		p.operands[last].Flags |= prog.Implicit // a register mask, which any instruction may have
		numExplicit--
	}
	switch {
	case numDefs != op.NumDefs && (!isVariadic || numDefs < op.NumDefs):
		if llvm < Oldest || op.Kind == isa.LoadToLDS { // which had a result until LLVM 14
			return false
		}
		p.failAt(at, "%s defines %d registers, not %d", op.Name, op.NumDefs, numDefs)
	case numExplicit == len(op.Slots) || isVariadic && numExplicit > len(op.Slots):
	default:
		layout := findLayout(op, llvm, numExplicit)
		if layout == nil && llvm >= Oldest {
			p.failAt(at, "%s takes %d operands, not %d", op.Name, len(op.Slots)-numDefs, numExplicit-numDefs)
		}
		if layout == nil || !p.rearrange(op, layout) {
			return false
		}
	}
	for i := op.NumDefs; i < len(op.Slots); i++ {
		o := &p.operands[i]
		if o.Imm == -1 && o.Kind == prog.Immediate && isSwitch(op.Slots[i].Role) {
			o.Imm = 1
		}
		if op.Slots[i].Tied {
			o.TiedDef = 0
		}
	}
	// Where nothing names the version, negating an integer can only be the old spelling.
	if op.Form == isa.SDWA && cmp.Or(p.shown, p.opts.LLVM) < sextMoved {
		moveSext(op, p.operands, isa.ModNeg, isa.ModSext)
	}
	return true
}

// meansFake16 reports whether a true16 name is used in its old sense.
func (p *parser) meansFake16(name string) bool {
	if llvm := cmp.Or(p.shown, p.opts.LLVM); llvm != 0 {
		return !hasTrue16(name, llvm)
	}
	hasWholeVGPR := false
	for _, o := range p.operands {
		class := p.classOf(o.Reg)
		if o.Reg.Part|o.Sub.Part != isa.Whole || class != nil && class.Bits == 16 {
			return false
		}
		hasWholeVGPR = hasWholeVGPR || o.Reg.File == isa.VGPR || class != nil && class.File == isa.VGPR
	}
	return hasWholeVGPR
}

func isSwitch(role isa.Role) bool {
	return role == isa.Clamp || role == isa.BoundCtrl || role == isa.GDS || role == isa.FetchInactive
}

func moveSext(op *isa.Opcode, operands []prog.Operand, from, to int64) {
	for source := range op.Sig.NumSources() {
		if i := op.Index(isa.Mods(source)); i >= 0 && !op.Sig.Src[source].IsFloat() && operands[i].IsImm() && operands[i].Imm&from != 0 {
			operands[i].Imm = operands[i].Imm&^from | to
		}
	}
}

// findLayout prefers the layout of the file's own version.
func findLayout(op *isa.Opcode, llvm, numExplicit int) []column {
	for _, version := range append([]int{llvm}, shapeVersions...) {
		if layout := columns(op, version); layout != nil && len(layout) == numExplicit {
			return layout
		}
	}
	return nil
}

// rearrange gives the operands that a layout lacks their defaults. For a
// register that is $noreg.
func (p *parser) rearrange(op *isa.Opcode, layout []column) bool {
	operands := make([]prog.Operand, len(op.Slots), len(op.Slots)+len(p.operands))
	for i, slot := range op.Slots {
		if operands[i] = prog.Imm(slot.Default); slot.Accepts&isa.AcceptField == 0 {
			operands[i] = prog.Use(isa.Reg{})
		}
	}
	for i, c := range layout {
		switch o := p.operands[i]; {
		case c >= 0:
			operands[c] = o
		case c == dropped || o == prog.Imm(0):
		case c == mustBeZero || !o.IsImm() || !op.Takes(isa.CachePolicy):
			return false
		default:
			operands[op.Index(isa.CachePolicy)].Imm |= int64(-c)
		}
	}
	p.operands = append(operands, p.operands[len(layout):]...)
	return true
}

// A spelling is how one version writes an opcode.
type spelling struct {
	name     string
	layout   []column // nil for today's
	extraDef isa.Reg
	hasVCC   bool // among its implicit operands
}

func spell(op *isa.Opcode, llvm int) spelling {
	s := spelling{name: op.Name, hasVCC: slices.Contains(op.Uses, isa.VCC) || slices.Contains(op.Defs, isa.VCC)}
	if op.Kind == isa.Unmodelled && len(op.Slots) == 0 {
		s.hasVCC = op.Name != "INLINEASM"
		return s
	}
	s.layout = columns(op, llvm)
	if strings.Contains(op.Name, fake16) && !hasTrue16(op.Name, llvm) {
		s.name = nameBeforeTrue16(op)
	}
	if standIn := standIns[op.Name]; llvm < standIn.since {
		s.name = standIn.name
	}
	if former := formerImplicit[op.Name]; llvm <= former.until {
		s.extraDef = former.reg
	}
	return s
}

// operandsFor appends the operands of in, as the printer's version takes them.
func (p *printer) operandsFor(in *prog.Instr, s spelling, operands []prog.Operand) []prog.Operand {
	operands = append(operands, in.Ops...)
	if len(operands) < len(in.Op.Slots) {
		return operands
	}
	if in.Op.Form == isa.SDWA && p.llvm < sextMoved {
		moveSext(in.Op, operands, isa.ModSext, isa.ModNeg)
	}
	if mask := in.Op.Index(isa.MaskSrc); mask >= 0 && p.forLLC && operands[mask] == prog.Use(isa.Reg{}) {
		operands[mask] = prog.Use(p.f.Target.VCC()).With(prog.Undef)
	}
	if s.hasVCC && p.forLLC && p.f.Target.Lanes == 32 {
		// llc prints $vcc_lo here, but reads only $vcc.
		for i := range operands {
			if o := &operands[i]; o.Has(prog.Implicit) && o.Reg == p.f.Target.VCC() {
				o.Reg = isa.VCC
			}
		}
	}
	if s.extraDef.IsPhysical() && !in.Writes(s.extraDef) {
		operands = append(operands, prog.Use(s.extraDef).With(prog.Implicit|prog.Def|prog.Dead))
	}
	if s.layout == nil {
		return operands
	}
	return p.inLayout(in.Op, s.layout, operands)
}

func (p *printer) inLayout(op *isa.Opcode, layout []column, operands []prog.Operand) []prog.Operand {
	arranged := make([]prog.Operand, len(layout), len(layout)+len(operands))
	for i, c := range layout {
		if c >= 0 {
			arranged[i] = operands[c]
		}
	}
	for i, slot := range op.Slots {
		if operands[i].IsImm() && operands[i].Imm != slot.Default && !slices.Contains(layout, column(i)) {
			p.refuse("LLVM %d has no %s on %s", p.llvm, slot.Role, op.Name)
		}
	}
	return append(arranged, operands[len(op.Slots):]...)
}
