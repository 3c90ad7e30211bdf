package asm

import "strings"

// shortenBranches rewrites the sequence with which llc reaches a distant block:
// s_getpc_b64, two additions of "(label-.Lpost_getpcN)", and s_setpc_b64. The
// additions stay, since they overwrite registers, but add nothing.
func (l *listing) shortenBranches() {
	var destination cursor
	for i := range l.statements {
		s := &l.statements[i]
		start, end := strings.IndexByte(s.operands.text, '('), strings.Index(s.operands.text, "-.Lpost_getpc")
		switch {
		case 0 <= start && start < end:
			destination = cursor{text: s.operands.text[:end], at: start + 1, line: s.operands.line}
			s.operands.text = s.operands.text[:start] + "0"
		case s.mnemonic == "s_setpc_b64" && destination.text != "":
			s.mnemonic, s.operands, destination = "s_branch", destination, cursor{}
		}
	}
}
