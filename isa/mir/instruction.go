package mir

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/llvmir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// instrFlagNames are in the order of the bits of prog.InstrFlags.
var instrFlagNames = []string{
	"frame-setup", "frame-destroy", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "nuw", "nsw", "exact",
	"nofpexcept", "nomerge", "unpredictable", "noconvergent", "nneg", "disjoint", "nusw", "samesign", "inbounds",
}

func registerFlag(word string) (flags prog.RegFlags, ok bool) {
	switch word {
	case "implicit":
		return prog.Implicit, true
	case "implicit-def":
		return prog.Implicit | prog.Def, true
	case "def":
		return prog.Def, true
	case "dead":
		return prog.Dead, true
	case "killed":
		return prog.Killed, true
	case "undef":
		return prog.Undef, true
	case "renamable":
		return prog.Renamable, true
	case "early-clobber":
		return prog.EarlyClobber, true
	case "internal":
		return prog.Internal, true
	}
	return 0, word == "debug-use"
}

var noteKeywords = []string{
	"debug-location", "debug-instr-number", "pre-instr-symbol", "post-instr-symbol", "heap-alloc-marker", "pcsections", "mmra", "cfi-type", "deactivation-symbol",
}

func (p *parser) instruction() prog.Instr {
	start := p.at
	in := prog.Instr{Pos: p.position(start)}
	p.operands, p.opaque = p.operands[:0], false
	numDefs := p.definitions()
	p.peek()
	name := p.word()
	for i := slices.Index(instrFlagNames, name); i >= 0; i = slices.Index(instrFlagNames, name) {
		in.Flags |= 1 << i
		p.peek()
		name = p.word()
	}
	if name == "" || name[0] < 'A' || name[0] > 'Z' {
		p.at -= len(name)
		p.expected("an opcode")
	}
	if name == "CFI_INSTRUCTION" { // its one operand has commas in it
		if text, _ := p.until("{}"); text != "" {
			p.add(p.symbol(text))
		}
	}
	p.arguments(&in)
	if p.skip("::") {
		var balanced bool
		if in.MemRefs, balanced = p.until("{}"); !balanced || in.MemRefs == "" {
			p.expected("a complete memory operand")
		}
	}
	if p.inBundle {
		in.Flags |= prog.Bundled
	}
	if c := p.peek(); c == '{' && !p.inBundle {
		p.inBundle = true
		p.at++
	} else if c != '\n' && (c != '}' || !p.inBundle) {
		p.expected("a comma")
	}
	in.Op = p.decode(name, numDefs, start)
	in.Ops = p.keep(p.operands)
	return in
}

// keep copies operands to where they will stay.
func (p *parser) keep(operands []prog.Operand) []prog.Operand {
	const slabOperands, bytesPerOperand = 256, 12
	n := len(operands)
	if len(p.slab) < n {
		p.slab = make([]prog.Operand, n+min(slabOperands, (len(p.text)-p.at)/bytesPerOperand))
	}
	kept := p.slab[:n:n]
	p.slab = p.slab[n:]
	copy(kept, operands)
	return kept
}

// definitions reads the operands before "=", and counts the explicit ones.
func (p *parser) definitions() int {
	numDefs := 0
	for {
		flags := p.registerFlags()
		if c := p.peek(); c != '%' && c != '$' {
			if flags != 0 || len(p.operands) > 0 {
				p.expected("a register")
			}
			return 0
		}
		p.add(p.register(flags | prog.Def))
		if flags&prog.Implicit == 0 {
			numDefs++
		}
		if p.accept('=') {
			return numDefs
		}
		if !p.accept(',') {
			p.expected(`"="`)
		}
	}
}

func (p *parser) add(o prog.Operand) {
	if len(p.operands) == MaxOperands {
		p.fail("the instruction has more than the limit of %d operands", MaxOperands)
	}
	p.operands = append(p.operands, o)
}

func (p *parser) registerFlags() (flags prog.RegFlags) {
	for c := p.peek(); c >= 'a'; c = p.peek() {
		word := p.word()
		flag, ok := registerFlag(word)
		if !ok {
			p.at -= len(word)
			break
		}
		flags |= flag
	}
	return flags
}

func (p *parser) arguments(in *prog.Instr) {
	for c := p.peek(); c != '\n' && c != ':' && c != '{' && c != '}'; c = p.peek() {
		flags := p.registerFlags()
		if p.here() >= 'a' && slices.ContainsFunc(noteKeywords, func(keyword string) bool { return strings.HasPrefix(p.src[p.at:], keyword+" ") }) {
			in.Notes, _ = p.until(":{}")
			return
		}
		p.add(p.operand(flags))
		if !p.accept(',') {
			return
		}
	}
}

var flaggedRegister = regexp.MustCompile(`^([a-z][\w-]*) [a-z -]*(\$|%\d)`)

func (p *parser) operand(flags prog.RegFlags) prog.Operand {
	start := p.at
	switch c := p.here(); {
	case c == '$':
		return p.register(flags)
	case flags != 0 && c != '%':
		p.expected("a register")
	case isDigit(c) || c == '-':
		return p.immediate()
	case c != '%':
	case p.at+1 < len(p.src) && isDigit(p.src[p.at+1]) || flags != 0:
		return p.register(flags)
	case p.skip("%bb."):
		return prog.To(p.blockNumber())
	case p.skip("%subreg."):
		return prog.SubIndex(p.subRegister())
	case p.skip("%stack."):
		return p.stackSlot(false, start)
	case p.skip("%fixed-stack."):
		return p.stackSlot(true, start)
	case !p.skip("%const.") && !p.skip("%jump-table.") && !p.skip("%ir-block.") && !p.skip("%ir."):
		return p.register(flags)
	}
	p.at = start
	text, balanced := p.until(",:{}")
	if text == "" || !balanced {
		p.at = start
		p.expected("an operand")
	}
	if word := flaggedRegister.FindStringSubmatch(text); word != nil {
		p.failAt(start, "%.40q is not a flag of a register", word[1])
	}
	return p.symbol(text)
}

func (p *parser) immediate() prog.Operand {
	text := p.word()
	if value, err := strconv.ParseInt(text, 10, 64); err == nil {
		return prog.Imm(value)
	}
	value, err := strconv.ParseUint(text, 0, 64)
	if err != nil {
		p.failAt(p.at-len(text), "%.40q is not a 64-bit integer", text)
	}
	return prog.Imm(int64(value))
}

func (p *parser) stackSlot(fixed bool, at int) prog.Operand {
	const maxUndeclared = 1024
	key := stackKey{p.number("the number of a stack object"), fixed}
	p.name()
	for p.anyStack && !fixed && len(p.f.Stack) <= min(key.id, maxUndeclared) {
		p.addSlot(stackKey{id: len(p.f.Stack)}, prog.StackObject{Size: 4, Align: 4})
	}
	slot, ok := p.slots[key]
	if !ok {
		p.failAt(at, "there is no stack object %s", p.src[at:p.at])
	}
	return prog.InSlot(slot)
}

func (p *parser) symbol(text string) prog.Operand {
	index, known := p.symbols[text]
	if !known {
		if p.symbols == nil {
			p.symbols = map[string]int{}
		}
		index = len(p.f.Symbols)
		p.symbols[text], p.f.Symbols = index, append(p.f.Symbols, parseSymbol(text))
	}
	return prog.Operand{Kind: prog.Symbolic, Imm: int64(index)}
}

func parseSymbol(text string) prog.Symbol {
	symbol, s := prog.Symbol{Text: text}, scanner{src: text}
	if s.skip("target-flags(") {
		symbol.Reloc, _ = s.until(")")
		s.skip(")")
	}
	if s.accept('@') {
		symbol.Global = llvmir.Unquote(s.name())
		symbol.Offset, _ = strconv.ParseInt(strings.ReplaceAll(text[s.at:], " ", ""), 10, 64)
	}
	return symbol
}

type unmodelledKey struct {
	name    string
	numDefs int
}

// decode finds the opcode, and brings the operands into its layout.
func (p *parser) decode(name string, numDefs, at int) *isa.Opcode {
	numExplicit := moveImplicitLast(p.operands)
	op := successorOn(p.f.Target, lookup(name, numDefs), cmp.Or(p.shown, p.opts.LLVM, Oldest))
	if strings.Contains(name, true16) && p.meansFake16(name) {
		op = isa.Lookup(strings.Replace(name, true16, fake16, 1))
	}
	if op == nil || p.opaque || p.f.Target.Arch == 0 || !p.convert(op, numDefs, numExplicit, at) {
		key := unmodelledKey{name, numDefs}
		if p.unmodelled[key] == nil {
			p.unmodelled[key] = isa.NewUnmodelled(name, numDefs)
		}
		op = p.unmodelled[key]
	}
	p.completeImplicit(op, op.Defs, prog.Def)
	p.completeImplicit(op, op.Uses, 0)
	if isDebug(op) {
		// What only a debugger reads must not count as a use.
		for i := range p.operands {
			if p.operands[i].IsUse() {
				p.operands[i].Flags |= prog.Undef
			}
		}
	}
	return op
}

func moveImplicitLast(operands []prog.Operand) (numExplicit int) {
	inOrder := true
	for i := range operands {
		if operands[i].Flags&prog.Implicit == 0 {
			inOrder = inOrder && numExplicit == i
			numExplicit++
		}
	}
	if !inOrder {
		slices.SortStableFunc(operands, func(a, b prog.Operand) int { return int(a.Flags&prog.Implicit) - int(b.Flags&prog.Implicit) })
	}
	return numExplicit
}

// completeImplicit adds those of an opcode's implicit operands that are missing.
func (p *parser) completeImplicit(op *isa.Opcode, regs []isa.Reg, def prog.RegFlags) {
	for _, reg := range regs {
		wanted, found := prog.ImplicitReg(p.f.Target, reg), false
		for i := len(op.Slots); i < len(p.operands) && !found; i++ {
			o := &p.operands[i]
			if found = o.Flags&(prog.Implicit|prog.Def) == prog.Implicit|def && (o.Reg == reg || o.Reg == wanted); found {
				o.Reg = wanted
			}
		}
		if !found {
			p.operands = append(p.operands, prog.Use(wanted).With(prog.Implicit|def))
		}
	}
}
