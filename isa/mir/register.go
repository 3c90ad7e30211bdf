package mir

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

func (p *parser) register(flags prog.RegFlags) prog.Operand {
	start, sigil := p.at, p.here()
	p.at++
	name := p.word()
	o := prog.Operand{Kind: prog.Register, Flags: flags}
	if sigil == '$' {
		var modelled bool
		if o.Reg, modelled = p.physical(name, start); !modelled {
			o, p.opaque = p.symbol(p.src[start:p.at]).With(flags), true
		}
	} else {
		o.Reg = p.virtual(name, start)
		if p.here() == '.' {
			p.at++
			o.Sub = p.subRegister()
		}
		if p.peek() == ':' && !strings.HasPrefix(p.src[p.at:], "::") {
			p.at++
			p.peek()
			p.setClass(o.Reg, p.word(), start)
		}
	}
	for p.accept('(') {
		p.registerSuffix(&o)
	}
	return o
}

// registerSuffix reads a tie or a GlobalISel type.
func (p *parser) registerSuffix(o *prog.Operand) {
	const maxTie = 254
	if p.skip("tied-def ") {
		o.TiedDef = uint8(min(p.number("an operand number"), maxTie) + 1)
	} else if typ, _ := p.until(")"); o.IsVirtual() {
		p.h.notes(o.Reg).typ = "(" + typ + ")"
	}
	if !p.accept(')') {
		p.expected(`")"`)
	}
}

// unmodelledRegs start the names of registers that LLVM has and we do not.
var unmodelledRegs = []string{"lds_direct", "src_", "tba", "tma", "pc", "flat_scr_", "m0_", "vcc_", "exec_", "sgpr_null_", "xnack_mask_", "asynccnt", "tensorcnt"}

var registerFiles = map[string]isa.Reg{
	"sgpr": isa.S(0, isa.NumSGPRs), "ttmp": isa.TTMP, "vgpr": isa.V(0, 0), "agpr": isa.A(0, 0),
}

// physical finds the register with that name, which has no dollar sign.
func (p *parser) physical(name string, at int) (reg isa.Reg, modelled bool) {
	reg, ok := p.regs[name]
	if ok || name == "noreg" {
		return reg, true
	}
	word, part := cutPart(name)
	if reg, ok = isa.SpecialRegs[word]; ok && (part == isa.Whole || reg.Words == 1) {
		reg.Part = part
	} else {
		var cause string
		if reg, cause = numberedRegister(name); cause != "" {
			if p.f.Target.Arch != 0 && !slices.ContainsFunc(unmodelledRegs, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
				p.failAt(at, "$%.60s %s", name, cause)
			}
			p.unsupported("register $" + name)
			return isa.Reg{}, false
		}
	}
	p.regs[name] = reg
	return reg, true
}

// numberedRegister parses a name such as vgpr4_vgpr5, or says what is wrong with it.
func numberedRegister(name string) (reg isa.Reg, cause string) {
	const unknown, maxWords = "is not a register", 32
	name, part := cutPart(name)
	prefix := name[:min(len(name), len("vgpr"))]
	file, ok := registerFiles[prefix]
	first, words := 0, 0
	for element := range strings.SplitSeq(name, "_") {
		digits, hasPrefix := strings.CutPrefix(element, prefix)
		index, isNumber := natural(digits)
		if words == 0 {
			first = index
		}
		ok = ok && hasPrefix && isNumber && index == first+words
		words++
	}
	size := int(file.Words)
	if file.File != isa.SGPR {
		size = isa.NumVGPRs
	}
	switch {
	case !ok || words > maxWords || words > 1 && part != isa.Whole:
		return reg, unknown
	case first > size-words:
		return reg, fmt.Sprintf("is out of range: the last is $%s%d", prefix, size-1)
	}
	reg = file.Slice(first, words)
	reg.Part = part
	return reg, ""
}

func cutPart(name string) (string, isa.Part) {
	if rest, ok := strings.CutSuffix(name, "lo16"); ok {
		return strings.TrimSuffix(rest, "_"), isa.Lo16
	}
	if rest, ok := strings.CutSuffix(name, "hi16"); ok {
		return strings.TrimSuffix(rest, "_"), isa.Hi16
	}
	return name, isa.Whole
}

func (p *parser) subRegister() isa.SubReg {
	return p.subRegisterNamed(p.word())
}

// subRegisterByHalves parses a name that lists some words as two halves, as LLVM
// does for the spans that it has no plain name for.
func (p *parser) subRegisterByHalves(name string) isa.SubReg {
	plain := halvesOfWord.ReplaceAllString(name, "$1")
	if strings.Contains(plain, "_lo16_") {
		p.failAt(p.at-len(name), "%.60q is not a sub-register", name)
	}
	sub := p.subRegisterNamed(plain)
	if p.h.subNames == nil {
		p.h.subNames = map[isa.SubReg]string{}
	}
	p.h.subNames[sub] = name
	return sub
}

var halvesOfWord = regexp.MustCompile(`(sub\d+)_lo16_sub\d+_hi16`)

func (p *parser) subRegisterNamed(whole string) isa.SubReg {
	const maxIndex = 31
	name, part := cutPart(whole)
	if name == "" && part != isa.Whole {
		return isa.SubReg{Words: 1, Part: part}
	}
	if strings.Contains(name, "_lo16_") {
		return p.subRegisterByHalves(whole)
	}
	sub := isa.SubReg{Part: part}
	for element := range strings.SplitSeq(name, "_") {
		digits, hasPrefix := strings.CutPrefix(element, "sub")
		index, isNumber := natural(digits)
		if sub.Words == 0 {
			sub.Offset = uint8(index)
		}
		if !hasPrefix || !isNumber || index > maxIndex || index != int(sub.Offset+sub.Words) {
			p.failAt(p.at-len(whole), "%.60q is not a sub-register", whole)
		}
		sub.Words++
	}
	return sub
}

// A namedReg is a virtual register with a name, or with a number too large to
// keep. Until the function has been read, its index is negative.
type namedReg struct {
	name  string
	class *isa.Class
}

func (p *parser) virtual(name string, at int) isa.Reg {
	if n, ok := natural(name); ok && n < p.denseLimit {
		if n >= len(p.f.VRegs) {
			p.f.VRegs = append(p.f.VRegs, make([]*isa.Class, n+1-len(p.f.VRegs))...)
		}
		return isa.Virt(n)
	}
	reg, known := p.named[name]
	if !known {
		if name == "" {
			p.failAt(at, "the virtual register has no name or number")
		}
		if p.named == nil {
			p.named = map[string]isa.Reg{}
		}
		reg = isa.Virt(^len(p.namedRegs))
		p.named[name], p.namedRegs = reg, append(p.namedRegs, namedReg{name: name})
	}
	return reg
}

// classOf is the class of a virtual register, if that has been read yet.
func (p *parser) classOf(reg isa.Reg) *isa.Class {
	switch {
	case !reg.IsVirtual():
		return nil
	case reg.Index < 0:
		return p.namedRegs[^reg.Index].class
	}
	return p.f.VRegs[reg.Index]
}

func (p *parser) setClass(reg isa.Reg, name string, at int) {
	var class **isa.Class
	if reg.Index < 0 {
		class = &p.namedRegs[^reg.Index].class
	} else {
		class = &p.f.VRegs[reg.Index]
	}
	switch {
	case *class == nil:
		*class = p.class(name, at)
	case (*class).Name != name:
		p.failAt(at, "the register has two classes, %s and %.60s", (*class).Name, name)
	}
}

// unmodelledClass matches GlobalISel's banks, and the classes from which nothing
// is allocated.
var unmodelledClass = regexp.MustCompile(`^(_|[sva]gpr|vcc|scc|sreg_1(_xexec)?|(vs|pseudo|vregorlds)_\w+|\w+_class\w*)$`)

func (p *parser) class(name string, at int) *isa.Class {
	class := p.classes[name]
	if class == nil {
		if class = isa.LookupClass(name); class != nil {
			p.classes[class.Name] = class
			return class
		}
		if p.f.Target.Arch != 0 && !unmodelledClass.MatchString(name) {
			p.failAt(at, "%.60q is not a register class", name)
		}
		p.hasStandIns = true
		class = &isa.Class{Name: name, File: isa.VGPR, Words: 1, Bits: 32}
	}
	return class
}

// resolveVirtuals numbers the named registers, and checks that all have a class.
func (p *parser) resolveVirtuals() {
	base := int32(len(p.f.VRegs))
	settle := func(reg *isa.Reg) {
		if reg.IsVirtual() && reg.Index < 0 {
			reg.Index = base + ^reg.Index
		}
	}
	for i, named := range p.namedRegs {
		reg := p.f.NewVReg(named.class)
		if notes := p.h.vregs[int32(^i)]; notes != nil {
			delete(p.h.vregs, int32(^i))
			p.h.vregs[reg.Index] = notes
		}
		if !isDigit(named.name[0]) {
			p.h.notes(reg).name = named.name
		}
	}
	for _, notes := range p.h.vregs {
		settle(&notes.preferred)
	}
	for i := range p.h.declared {
		settle(&p.h.declared[i])
	}
	for i := range p.h.liveIns {
		settle(&p.h.liveIns[i].virtual)
	}
	for _, in := range p.f.Instrs {
		for i := range in.Ops {
			if o := &in.Ops[i]; o.IsVirtual() {
				settle(&o.Reg)
				p.checkVirtual(in, o, base)
				// GlobalISel leaves the declarations of registers that it has done away with.
				if class := p.f.VRegs[o.Reg.Index]; p.hasStandIns && class != nil && p.classes[class.Name] != class {
					p.unsupported("register class or bank " + class.Name)
				}
			}
		}
	}
}

func (p *parser) checkVirtual(in *prog.Instr, o *prog.Operand, firstNamed int32) {
	class := p.f.VRegs[o.Reg.Index]
	if class == nil && p.h.vregs[o.Reg.Index] != nil && p.h.vregs[o.Reg.Index].typ != "" {
		class = p.class("_", 0)
		p.f.VRegs[o.Reg.Index] = class
	}
	if class != nil && (int(o.Sub.Offset+o.Sub.Words) <= class.Words || p.f.Unsupported != "" || p.hasStandIns) {
		return
	}
	name := o.Reg.String()
	if o.Reg.Index >= firstNamed {
		name = "%" + p.namedRegs[o.Reg.Index-firstNamed].name
	}
	cause := name + " has no register class"
	if class != nil {
		cause = name + " is of class " + class.Name + ", which has no " + o.Sub.String()
	}
	panic(&prog.Error{File: p.file, Pos: in.Pos, Cause: cause})
}
