package asm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/llvmir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// An assembler turns statements into the instructions of one function.
type assembler struct {
	*listing
	prog.Builder
	opcodes map[string][]*isa.Opcode // by mnemonic; shared by the functions of a file

	operands  []operand // of the statement being read
	modifiers []modifier
}

// instruction reads any statement but a branch.
func (a *assembler) instruction(s *statement) prog.Instr {
	c := s.operands
	var in prog.Instr
	if strings.HasPrefix(s.mnemonic, "v_dual_") {
		in = a.pair(s, &c)
	} else {
		in = a.single(s, s.mnemonic, &c)
	}
	if in.Op.Kind != isa.Unmodelled {
		c.expectEnd()
	}
	in.Pos = s.pos
	return in
}

func (a *assembler) candidates(mnemonic string) []*isa.Opcode {
	found, ok := a.opcodes[mnemonic]
	if !ok {
		found = candidates(mnemonic, a.Target)
		a.opcodes[mnemonic] = found
	}
	return found
}

// unmodelled keeps a statement whole, under a name that says what is missing.
func (a *assembler) unmodelled(s *statement, what string) prog.Instr {
	text := a.symbol(prog.Symbol{Text: strings.TrimSpace(s.operands.text[s.operands.at:])})
	in := a.Instr(isa.NewUnmodelled(what, 0), text)
	in.Pos = s.pos
	return in
}

func (a *assembler) symbol(s prog.Symbol) prog.Operand {
	if s.Global != "" {
		s.Text = fmt.Sprintf("target-flags(%s) @%s", s.Reloc, llvmir.Quote(s.Global))
		if s.Offset != 0 {
			s.Text += fmt.Sprintf(" %c %d", "+-"[truth(s.Offset < 0)], max(s.Offset, -s.Offset))
		}
	}
	a.Symbols = append(a.Symbols, s)
	return prog.Operand{Kind: prog.Symbolic, Imm: int64(len(a.Symbols) - 1)}
}

func (a *assembler) single(s *statement, mnemonic string, c *cursor) prog.Instr {
	opcodes := a.candidates(mnemonic)
	if len(opcodes) == 0 {
		return a.unmodelled(s, mnemonic)
	}
	a.readOperands(s, mnemonic, c)
	if i := slices.IndexFunc(a.modifiers, func(m modifier) bool { return m.role == notModelled }); i >= 0 {
		return a.unmodelled(s, mnemonic+" with "+a.modifiers[i].name)
	}
	for _, o := range a.operands {
		if o.kind == isUnresolved && a.byName[o.symbol.Global] != nil {
			return a.unmodelled(s, mnemonic+" with the address of "+o.symbol.Global)
		}
	}
	if mnemonic == "s_setpc_b64" && len(a.operands) == 1 && a.operands[0].reg == returnAddress {
		opcodes = []*isa.Opcode{isa.Op("S_SETPC_B64_return")}
	}
	var nearest *binding
	for _, op := range opcodes {
		b := binding{assembler: a, op: a.withDPPFields(op), end: c.pos()}
		if b.bind() {
			return a.Instr(b.op, b.explicit[:len(b.op.Slots)]...)
		}
		if nearest == nil || b.progress > nearest.progress {
			failed := b
			nearest = &failed
		}
	}
	fail(nearest.faultPos, "%s on %s: %s", mnemonic, a.Target.Name, nearest.fault)
	return prog.Instr{}
}

func (a *assembler) readOperands(s *statement, mnemonic string, c *cursor) {
	a.operands, a.modifiers = a.operands[:0], a.modifiers[:0]
	pos := c.pos()
	if value, ok := a.counters(mnemonic, a.Target, c); ok {
		a.operands = append(a.operands, operand{kind: isInteger, pos: pos, value: value})
	}
	for afterComma := false; !c.atEnd() && !c.sees("::"); afterComma = c.accept(",") {
		if m, ok := a.modifier(c, afterComma); ok {
			a.modifiers = append(a.modifiers, m)
		} else {
			a.operands = append(a.operands, a.operand(c))
		}
	}
	if i := slices.IndexFunc(a.operands, func(o operand) bool { return o.kind == isInteger }); i >= 0 && s.relocated != nil {
		a.operands[i].kind, a.operands[i].symbol = isSymbol, *s.relocated
	}
}

// withDPPFields gives a DPP opcode the fields that only assembly can spell.
func (a *assembler) withDPPFields(op *isa.Opcode) *isa.Opcode {
	if !op.Takes(isa.RowMask) || !a.Target.Is(isa.GFX10Up) {
		return op
	}
	for _, name := range []string{"dpp8", "fi"} {
		if !slices.ContainsFunc(a.modifiers, func(m modifier) bool { return m.name == name }) {
			continue
		}
		key := op.Name + " " + name
		if a.opcodes[key] == nil {
			a.opcodes[key] = []*isa.Opcode{op.WithFetchInactive()}
			if name == "dpp8" {
				a.opcodes[key][0] = op.AsDPP8()
			}
		}
		return a.opcodes[key][0]
	}
	return op
}

// pair reads the two halves of a VOPD instruction.
func (a *assembler) pair(s *statement, c *cursor) prog.Instr {
	var halves [2]prog.Instr
	for i, mnemonic := 0, s.mnemonic; i < len(halves); i++ {
		if i > 0 {
			c.expect("::")
			mnemonic = strings.ToLower(c.word())
		}
		halves[i] = a.single(s, strings.Replace(mnemonic, "_dual", "", 1)+isa.E32.Suffix(), c)
		if halves[i].Op.Kind == isa.Unmodelled {
			return a.unmodelled(s, mnemonic)
		}
	}
	generation := "_gfx11"
	if a.Target.Is(isa.GFX12) {
		generation = "_gfx12"
	}
	op := isa.Lookup("V_DUAL" + halves[0].Op.Name[1:] + "_X" + halves[1].Op.Name[1:] + generation)
	if op == nil || !a.Target.Is(op.On) {
		fail(s.pos, "%s cannot issue these two instructions together", a.Target.Name)
	}
	explicit := make([]prog.Operand, len(op.Slots))
	for i, slot := range halves[0].Op.Slots {
		explicit[op.Index(slot.Role)] = halves[0].Ops[i]
	}
	for i, slot := range halves[1].Op.Slots {
		explicit[op.Index(slot.Role.Second())] = halves[1].Ops[i]
	}
	return a.Instr(op, explicit...)
}
