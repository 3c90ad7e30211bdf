package mir

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// Print writes a module for a version of LLVM from Oldest to Newest; 0 means
// Newest. The file states each function's target and calling convention in its
// IR, so it needs no flags. Where m has no IR, that of the functions' origin
// serves. Functions with equal names are told apart as UniqueNames does it.
func Print(m *prog.Module, llvm int) ([]byte, error) {
	p := &printer{llvm: cmp.Or(llvm, Newest), forLLC: true}
	if p.llvm < Oldest || p.llvm > Newest {
		return nil, fmt.Errorf("cannot print MIR for LLVM %d, only for %d to %d", llvm, Oldest, Newest)
	}
	const bytesPerFunction, bytesPerInstr = 256, 80
	size := len(m.IR)
	for _, f := range m.Functions {
		size += bytesPerFunction + bytesPerInstr*f.NumInstrs()
	}
	p.out = make([]byte, 0, size)
	names := UniqueNames(m.Functions)
	p.ir(m, names)
	for i, f := range m.Functions {
		p.start(f)
		p.put("---\n")
		p.header(names[i])
		p.put("body: |\n")
		p.blocks("  ")
		p.put("...\n")
	}
	if p.err != nil {
		return nil, p.err
	}
	return p.out, nil
}

// Body is the blocks of f as LLVM 22 spells them.
func Body(f *prog.Function) string {
	p := &printer{llvm: Newest}
	p.start(f)
	p.blocks("")
	return string(p.out)
}

// FormatInstr is one instruction of f as LLVM 22 spells it.
func FormatInstr(f *prog.Function, in *prog.Instr) string {
	p := &printer{llvm: Newest}
	p.start(f)
	p.instruction(in)
	return string(p.out)
}

type printer struct {
	out    []byte
	err    error
	llvm   int
	forLLC bool // rather than for people

	f *prog.Function
	h *header // empty for a generated function

	needsClass []bool // by virtual register: no definition will show it
	spellings  map[*isa.Opcode]spelling
	operands   []prog.Operand
}

var noHeader header

func headerOf(f *prog.Function) *header {
	if h, ok := f.Header.(*header); ok {
		return h
	}
	return &noHeader
}

func (p *printer) start(f *prog.Function) { p.f, p.h = f, headerOf(f) }

func (p *printer) put(texts ...string) {
	for _, text := range texts {
		p.out = append(p.out, text...)
	}
}

func (p *printer) putInt(n int) { p.out = strconv.AppendInt(p.out, int64(n), 10) }

func (p *printer) printf(format string, args ...any) { p.out = fmt.Appendf(p.out, format, args...) }

func (p *printer) separate(i int) {
	if i > 0 {
		p.out = append(p.out, ',')
	}
	p.out = append(p.out, ' ')
}

func (p *printer) refuse(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

func (p *printer) blocks(indent string) {
	p.needsClass = p.needsClass[:0]
	for range p.f.VRegs {
		p.needsClass = append(p.needsClass, true)
	}
	for _, in := range p.f.Instrs {
		for i := 0; i < len(in.Ops) && in.Ops[i].IsDef(); i++ {
			if o := &in.Ops[i]; o.IsVirtual() && int(o.Reg.Index) < len(p.needsClass) {
				p.needsClass[o.Reg.Index] = false
			}
		}
	}
	for b := range p.f.Blocks {
		if b > 0 {
			p.put("\n")
		}
		p.blockHead(b, indent)
		p.instructions(p.f.Blocks[b].Instrs, indent)
	}
}

func (p *printer) blockHead(b int, indent string) {
	block := &p.f.Blocks[b]
	p.put(indent, "bb.")
	p.putInt(b)
	if p.h != &noHeader { // other names mean nothing to llc
		p.put(block.Name)
	}
	p.put(":\n")
	hasWeights := len(block.Weights) > 0 && len(block.Weights) == len(block.Succs)
	if hasWeights || !slices.Equal(block.Succs, impliedSuccs(p.f, b)) {
		p.put(indent, "  successors:")
		for i, succ := range block.Succs {
			p.separate(i)
			p.put("%bb.")
			if p.putInt(succ); hasWeights {
				p.printf("(0x%08x)", block.Weights[i])
			}
		}
		p.put("\n")
	}
	if len(block.LiveIns) > 0 {
		p.put(indent, "  liveins:")
		for i, reg := range block.LiveIns {
			p.separate(i)
			p.out = reg.Append(p.out)
		}
		p.put("\n")
	}
}

func (p *printer) instructions(instrs []prog.Instr, indent string) {
	isBundled := func(i int) bool { return 0 < i && i < len(instrs) && instrs[i].Flags&prog.Bundled != 0 }
	for i := range instrs {
		if p.put(indent, "  "); isBundled(i) {
			p.put("  ")
		}
		p.instruction(&instrs[i])
		switch {
		case !isBundled(i) && isBundled(i+1):
			p.put(" {")
		case isBundled(i) && !isBundled(i+1):
			p.put("\n", indent, "  }")
		}
		p.put("\n")
	}
}

func (p *printer) spelling(op *isa.Opcode) spelling {
	s, ok := p.spellings[op]
	if !ok {
		if p.spellings == nil {
			p.spellings = map[*isa.Opcode]spelling{}
		}
		s = spell(op, p.llvm)
		p.spellings[op] = s
	}
	return s
}

func (p *printer) instruction(in *prog.Instr) {
	s := p.spelling(in.Op)
	p.operands = p.operandsFor(in, s, p.operands[:0])
	operands, numDefs := p.operands, 0
	for ; numDefs < len(operands) && operands[numDefs].Flags&(prog.Def|prog.Implicit) == prog.Def; numDefs++ {
		if numDefs > 0 {
			p.put(", ")
		}
		p.operand(&operands[numDefs])
	}
	if numDefs > 0 {
		p.put(" = ")
	}
	for i := 0; in.Flags>>i != 0 && i < len(instrFlagNames); i++ {
		if flag := prog.InstrFlags(1) << i; in.Flags&flag != 0 && p.llvm >= flagSince[flag] {
			p.put(instrFlagNames[i], " ")
		}
	}
	p.put(s.name)
	for i := numDefs; i < len(operands); i++ {
		o := &operands[i]
		if p.separate(i - numDefs); o.Flags&(prog.Def|prog.Implicit) == prog.Def {
			p.put("def ")
		}
		if o.Has(prog.Undef) && isDebug(in.Op) {
			o.Flags &^= prog.Undef
		}
		p.operand(o)
	}
	if in.Notes != "" {
		p.separate(len(operands) - numDefs)
		p.put(in.Notes)
	}
	if in.MemRefs != "" {
		p.put(" :: ", in.MemRefs)
	}
}

var registerFlagNames = []struct {
	mask, value prog.RegFlags
	text        string
}{
	{prog.Implicit | prog.Def, prog.Implicit, "implicit "},
	{prog.Implicit | prog.Def, prog.Implicit | prog.Def, "implicit-def "},
	{prog.Internal, prog.Internal, "internal "},
	{prog.Dead, prog.Dead, "dead "},
	{prog.Killed, prog.Killed, "killed "},
	{prog.Undef, prog.Undef, "undef "},
	{prog.EarlyClobber, prog.EarlyClobber, "early-clobber "},
	{prog.Renamable, prog.Renamable, "renamable "},
}

func (p *printer) operand(o *prog.Operand) {
	if o.Flags&^prog.Def != 0 && (o.Kind != prog.Symbolic || p.f.Symbols[o.Imm].Text[0] == '$') {
		for _, flag := range registerFlagNames {
			if o.Flags&flag.mask == flag.value {
				p.put(flag.text)
			}
		}
	}
	switch o.Kind {
	case prog.Immediate:
		p.out = strconv.AppendInt(p.out, o.Imm, 10)
	case prog.Register:
		p.register(o)
	case prog.BlockRef:
		p.put("%bb.")
		p.putInt(int(o.Imm))
	case prog.SubRegIndex:
		p.put("%subreg.", p.subRegister(o.Sub))
	case prog.StackSlot:
		if int(o.Imm) < len(p.f.Stack) && p.f.Stack[o.Imm].Fixed {
			p.put("%fixed-stack.")
		} else {
			p.put("%stack.")
		}
		p.putInt(p.stackID(int(o.Imm)))
	case prog.Symbolic:
		p.put(p.f.Symbols[o.Imm].Text)
	}
}

func (p *printer) register(o *prog.Operand) {
	if !o.IsVirtual() {
		p.out = o.Reg.Append(p.out)
	} else {
		notes := p.h.vregs[o.Reg.Index]
		if notes != nil && notes.name != "" {
			p.put("%", notes.name)
		} else {
			p.out = o.Reg.Append(p.out)
		}
		if !o.Sub.IsWhole() {
			p.put(".", p.subRegister(o.Sub))
		}
		lacksDef := int(o.Reg.Index) < len(p.needsClass) && p.needsClass[o.Reg.Index]
		if class := p.classOf(o.Reg); class != nil && (o.IsDef() || lacksDef) {
			if p.put(":", className(class, p.llvm)); notes != nil && o.TiedDef == 0 {
				p.put(notes.typ)
			}
		}
	}
	if o.TiedDef != 0 {
		p.printf("(tied-def %d)", o.TiedDef-1)
	}
}

func (p *printer) subRegister(sub isa.SubReg) string {
	if name, ok := p.h.subNames[sub]; ok {
		return name
	}
	return sub.String()
}

// classOf is nil for a register that a faulty pass left without a class.
func (p *printer) classOf(reg isa.Reg) *isa.Class {
	if !reg.IsVirtual() || int(reg.Index) >= len(p.f.VRegs) {
		return nil
	}
	return p.f.VRegs[reg.Index]
}
