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
		l.addLabel(match[2], c.pos()).address, _ = strconv.ParseUint(match[1], 16, 64)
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
// distances from the program counter.
func (l *listing) recoverRelocations() {
	var named []*label
	for _, at := range l.labels {
		if at.address != 0 {
			named = append(named, at)
		}
	}
	slices.SortStableFunc(named, func(a, b *label) int { return cmp.Compare(a.address, b.address) })
	for i, getPC := range l.statements {
		if getPC.mnemonic != "s_getpc_b64" || !getPC.hasAddress {
			continue
		}
		rest := l.statements[i+1:]
		for len(rest) > 0 && (rest[0].mnemonic == "s_sext_i32_i16" || strings.HasPrefix(rest[0].mnemonic, "s_wait")) {
			rest = rest[1:]
		}
		if len(rest) < 2 || !strings.HasPrefix(rest[0].mnemonic, "s_add_") || rest[0].relocated != nil {
			continue
		}
		lo, hi, pc := &rest[0], &rest[1], getPC.address+4
		if strings.HasPrefix(hi.mnemonic, "s_wait") && len(rest) > 2 {
			hi = &rest[2]
		}
		distance, ok := l.lastNumber(lo)
		address := pc + uint64(int32(distance))
		next := sort.Search(len(named), func(i int) bool { return named[i].address > address })
		if !ok || next == 0 || named[next-1].section.isCode && named[next-1].address != address {
			continue
		}
		// A relocation counts from its literal, which is 4 bytes into the instruction.
		at := named[next-1]
		lo.relocated = &prog.Symbol{Global: at.name, Offset: int64(address - at.address + lo.address + 4 - pc), Reloc: "amdgpu-rel32-lo"}
		hi.relocated = &prog.Symbol{Global: at.name, Offset: int64(address - at.address + hi.address + 4 - pc), Reloc: "amdgpu-rel32-hi"}
	}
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
