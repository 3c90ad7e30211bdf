package asm

import (
	"cmp"
	"encoding/binary"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/gcnsim/gcnsim/isa/prog"
)

// This file reads what llvm-objdump adds around instructions.

var (
	symbolHeading  = regexp.MustCompile(`^(?:([0-9a-f]{8,16}) )?<(.+)>:\s*$`)
	relocationLine = regexp.MustCompile(`^[0-9a-f]{16}:\s+R_AMDGPU_(\w+)\s+(\S+?)([-+]0x[0-9a-f]+)?\s*$`)
)

// disassemblyHeading takes a line that only a disassembler prints.
func (l *listing) disassemblyHeading(c *cursor) (found bool) {
	text := c.rest()
	if name, ok := strings.CutPrefix(text, "Disassembly of section "); ok {
		l.enterSection(strings.TrimRight(name, ": \t"), false)
		return true
	}
	if strings.Contains(text, "file format elf") || strings.TrimSpace(text) == "..." {
		return true
	}
	if !isDigit(text[0]) && text[0] != '<' {
		return false
	}
	if match := symbolHeading.FindStringSubmatch(text); match != nil {
		l.addLabel(strings.TrimSuffix(match[2], "$local"), c.pos()).address, _ = strconv.ParseUint(match[1], 16, 64)
		return true
	}
	match := relocationLine.FindStringSubmatch(text)
	switch {
	case match == nil:
		return false
	case !l.section.isCode:
		l.section.holes = append(l.section.holes, len(l.section.data)-1)
	case len(l.statements) > 0:
		offset, _ := strconv.ParseInt(match[3], 0, 64)
		reloc := "amdgpu-" + strings.ReplaceAll(strings.ToLower(match[1]), "_", "-")
		l.statements[len(l.statements)-1].relocated = &prog.Symbol{Global: match[2], Offset: offset, Reloc: reloc}
	}
	return true
}

// encodingIn reads a comment such as "// 000000000010: 8000FF00 00000000".
func encodingIn(comment string) (address uint64, encoding string, ok bool) {
	const addressDigits = 12
	text, ok := strings.CutPrefix(comment, "// ")
	if !ok || len(text) <= addressDigits || text[addressDigits] != ':' {
		return 0, "", false
	}
	address, err := strconv.ParseUint(text[:addressDigits], 16, 64)
	return address, text[addressDigits+1:], err == nil
}

// addDisassembledData takes the bytes of a data section from the comment. The
// disassembler prints them as instructions where it can.
func (l *listing) addDisassembledData(c *cursor, comment string) (found bool) {
	_, encoding, ok := encodingIn(comment)
	for field := range strings.FieldsSeq(encoding) {
		value, err := strconv.ParseUint(field, 16, 32)
		if err != nil {
			break
		}
		l.emit(c, binary.LittleEndian.AppendUint32(nil, uint32(value))[:min(len(field)/2, 4)])
	}
	return ok
}

// recoverRelocations names the addresses that a linker has turned into
// distances from the program counter, or an assembler into offsets in a section.
func (l *listing) recoverRelocations() {
	bySection := map[*section][]*label{} // nil has those of all sections
	for _, at := range l.labels {
		bySection[at.section], bySection[nil] = append(bySection[at.section], at), append(bySection[nil], at)
	}
	slices.SortStableFunc(bySection[nil], func(a, b *label) int { return cmp.Compare(a.address, b.address) })
	for i := range l.statements {
		lo, hi := l.additionsToPC(i)
		if lo == nil {
			continue
		}
		// A relocation counts from its literal, which is 4 bytes into the instruction.
		pc := l.statements[i].address + 4
		past := func(s *statement) uint64 { return s.address + 4 - pc }
		var at *label
		var address uint64
		if r := lo.relocated; r != nil && l.sections[r.Global] != nil && strings.HasPrefix(r.Reloc, "amdgpu-rel32") {
			address = uint64(r.Offset) - past(lo)
			at = labelAt(bySection[l.sections[r.Global]], address)
		} else if distance, ok := l.lastNumber(lo); ok && r == nil {
			address = pc + uint64(int32(distance))
			at = labelAt(bySection[nil], address)
		}
		if at != nil {
			lo.relocated = &prog.Symbol{Global: at.name, Offset: int64(address - at.address + past(lo)), Reloc: "amdgpu-rel32-lo"}
			hi.relocated = &prog.Symbol{Global: at.name, Offset: int64(address - at.address + past(hi)), Reloc: "amdgpu-rel32-hi"}
		}
	}
}

// additionsToPC finds the two halves of a sum, if statement i is a disassembled
// s_getpc_b64 and they follow it.
func (l *listing) additionsToPC(i int) (lo, hi *statement) {
	const longestSequence = 6
	if getPC := &l.statements[i]; getPC.mnemonic != "s_getpc_b64" || !getPC.hasAddress {
		return nil, nil
	}
	for j := i + 1; j < min(i+longestSequence, len(l.statements)); j++ {
		switch s := &l.statements[j]; {
		case !strings.HasPrefix(s.mnemonic, "s_add"):
		case lo == nil:
			lo = s
		default:
			return lo, s
		}
	}
	return nil, nil
}

// labelAt finds, among labels in order, the function that starts at an address
// or the data that covers it.
func labelAt(labels []*label, address uint64) *label {
	next := sort.Search(len(labels), func(i int) bool { return labels[i].address > address })
	if next == 0 || labels[next-1].section.isCode && labels[next-1].address != address {
		return nil
	}
	return labels[next-1]
}

// lastNumber is the last operand of s, if that is a number.
func (l *listing) lastNumber(s *statement) (value int64, ok bool) {
	c := s.operands
	c.at = max(c.at, strings.LastIndexByte(c.text, ',')+1)
	if word := c.peekWord(); word != "lit" && (word == "" || !isDigit(word[0])) {
		return 0, false
	}
	return l.integer(&c), true
}
