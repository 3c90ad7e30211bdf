package asm

import (
	"strconv"
	"strings"

	"github.com/gcnsim/gcnsim/isa/prog"
)

// A cursor is a place in one line, whose comments are already blanked out.
type cursor struct {
	text string
	at   int
	line int32
}

func (c *cursor) skipSpace() {
	for c.at < len(c.text) && c.text[c.at] <= ' ' {
		c.at++
	}
}

// pos is where the next token starts.
func (c *cursor) pos() prog.Pos {
	c.skipSpace()
	return prog.Pos{Line: c.line, Column: int32(c.at + 1)}
}

func (c *cursor) rest() string {
	c.skipSpace()
	return c.text[c.at:]
}

func (c *cursor) atEnd() bool { return c.rest() == "" }

func (c *cursor) sees(token string) bool { return strings.HasPrefix(c.rest(), token) }

func (c *cursor) accept(token string) bool {
	found := c.sees(token)
	if found {
		c.at += len(token)
	}
	return found
}

func (c *cursor) expect(token string) {
	if !c.accept(token) {
		c.unexpected(strconv.Quote(token))
	}
}

func (c *cursor) expectEnd() {
	if !c.atEnd() {
		c.unexpected("the end of the line")
	}
}

func (c *cursor) unexpected(wanted string) {
	if c.atEnd() {
		fail(c.pos(), "expected %s, but the line ends", wanted)
	}
	fail(c.pos(), "expected %s, found %.20q", wanted, strings.TrimSpace(c.rest()))
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isWordByte(b byte) bool {
	return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'z' || b == '_' || b == '.' || b == '$' || b >= 0x80
}

// word takes a name or a number. It is empty if neither comes next.
func (c *cursor) word() string {
	c.skipSpace()
	start := c.at
	for c.at < len(c.text) && isWordByte(c.text[c.at]) {
		c.at++
	}
	return c.text[start:c.at]
}

// peekWord is word without moving on.
func (c *cursor) peekWord() string {
	ahead := *c
	return ahead.word()
}

// name takes a word or a string in quotes.
func (c *cursor) name() string {
	if !c.sees(`"`) {
		return c.word()
	}
	var name []byte
	for rest := c.rest()[1:]; rest != ""; {
		if rest[0] == '"' {
			c.at = len(c.text) - len(rest) + 1
			return string(name)
		}
		if rest[0] != '\\' {
			name, rest = append(name, rest[0]), rest[1:]
			continue
		}
		char, _, tail, err := strconv.UnquoteChar(rest, '"')
		if err != nil {
			fail(c.pos(), "a string with a bad escape")
		}
		name, rest = append(name, byte(char)), tail
	}
	fail(c.pos(), "a string with no closing quote")
	return ""
}

// blankComments replaces the comments of a line by spaces, which keeps its
// columns. It returns the last one that runs to the end of the line, and
// whether a block comment is still open there.
func blankComments(line string, inBlock bool) (code, comment string, stillInBlock bool) {
	if !inBlock && strings.HasPrefix(strings.TrimLeft(line, " \t"), "#") {
		return "", "", false
	}
	var blanked []byte
	quoted, end := false, len(line)
	for i := 0; i < end; i++ {
		switch {
		case inBlock || !quoted && strings.HasPrefix(line[i:], "/*"):
			if blanked == nil {
				blanked = []byte(line)
			}
			if closes := strings.HasPrefix(line[i:], "*/"); closes || !inBlock {
				blanked[i], inBlock = ' ', !closes
				i++
			}
			blanked[i] = ' '
		case quoted && line[i] == '\\':
			i++
		case line[i] == '"':
			quoted = !quoted
		case !quoted && (line[i] == ';' || strings.HasPrefix(line[i:], "//")):
			end = i
		}
	}
	if blanked != nil {
		return string(blanked[:end]), line[end:], inBlock
	}
	return line[:end], line[end:], inBlock
}
