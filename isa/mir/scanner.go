package mir

import "strings"

// A scanner walks over a function's body, which ends where its text does.
type scanner struct {
	src string
	at  int
}

// The bytes that go on a word, and on a name, which may also have dots.
var isWordByte, isNameByte = func() (word, name [256]bool) {
	for c := range word {
		word[c] = c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(byte(c)) || c == '_' || c == '-' || c >= 0x80
		name[c] = word[c] || c == '.' || c == '$'
	}
	return word, name
}()

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// here is the byte at the cursor. The end of the text reads as that of a line.
func (s *scanner) here() byte {
	if s.at < len(s.src) {
		return s.src[s.at]
	}
	return '\n'
}

// peek skips blanks and comments, and is the next byte on the line.
func (s *scanner) peek() byte {
	for {
		switch c := s.here(); {
		case c == ' ' || c == '\t' || c == '\r':
			s.at++
		case c == ';':
			s.skipLine()
		case c == '/' && strings.HasPrefix(s.src[s.at:], "/*"):
			s.skipComment()
		default:
			return c
		}
	}
}

func (s *scanner) skipComment() {
	for s.here() != '\n' && !strings.HasPrefix(s.src[s.at:], "*/") {
		s.at++
	}
	s.skip("*/")
}

func (s *scanner) skipLine() {
	if i := strings.IndexByte(s.src[s.at:], '\n'); i >= 0 {
		s.at += i
	} else {
		s.at = len(s.src)
	}
}

// accept takes c if it comes next on the line.
func (s *scanner) accept(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

// skip takes text if it stands at the cursor.
func (s *scanner) skip(text string) bool {
	if !strings.HasPrefix(s.src[s.at:], text) {
		return false
	}
	s.at += len(text)
	return true
}

func (s *scanner) take(bytes *[256]bool) string {
	start, end := s.at, s.at
	for end < len(s.src) && bytes[s.src[end]] {
		end++
	}
	s.at = end
	return s.src[start:end]
}

func (s *scanner) word() string { return s.take(&isWordByte) }

// name takes a name, with any quoted part.
func (s *scanner) name() string {
	start := s.at
	if s.take(&isNameByte); s.here() == '"' {
		s.skipQuoted()
	}
	return s.src[start:s.at]
}

func (s *scanner) skipQuoted() {
	quote := s.here()
	for s.at++; s.here() != '\n' && s.here() != quote; {
		s.at++
	}
	s.skip(string(quote))
}

// until takes text up to the end of the line, a comment, or one of the stops
// outside brackets and quotes. It reports whether the brackets were closed.
func (s *scanner) until(stops string) (text string, balanced bool) {
	start, depth := s.at, 0
	for c := s.here(); c != '\n' && c != ';' && (depth > 0 || strings.IndexByte(stops, c) < 0); c = s.here() {
		switch c {
		case '"', '`':
			s.skipQuoted()
			continue
		case '(', '<':
			depth++
		case ')', '>':
			depth--
		}
		s.at++
	}
	return strings.TrimSpace(s.src[start:s.at]), depth == 0
}
