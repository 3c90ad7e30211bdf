package llvmir

import "strings"

// A scanner cuts IR into words. A bracketed group, however long, is one word.
type scanner struct {
	text string
	at   int
}

func (s *scanner) skipLine() { s.skipTo('\n') }

func (s *scanner) skipTo(c byte) {
	if i := strings.IndexByte(s.text[s.at:], c); i >= 0 {
		s.at += i
	} else {
		s.at = len(s.text)
	}
}

// next is the next word, or "" at the end.
func (s *scanner) next() string {
	for s.at < len(s.text) && (s.text[s.at] <= ' ' || s.text[s.at] == ';') {
		if s.text[s.at] == ';' {
			s.skipLine()
		} else {
			s.at++
		}
	}
	start, depth := s.at, 0
	for s.at < len(s.text) {
		c := s.text[s.at]
		if depth == 0 && s.at > start && (c <= ' ' || strings.IndexByte("([{<>}]),=*;", c) >= 0) {
			break
		}
		s.at++
		switch c {
		case '"':
			s.skipTo('"')
			s.at = min(s.at+1, len(s.text))
		case ';':
			s.skipLine()
		case '(', '[', '{', '<':
			depth++
		case ')', ']', '}', '>':
			if depth--; depth <= 0 {
				return s.text[start:s.at]
			}
		case ',', '=', '*':
			if depth == 0 {
				return s.text[start:s.at]
			}
		}
	}
	return s.text[start:s.at]
}

func words(text string) []string {
	var all []string
	s := scanner{text: text}
	for word := s.next(); word != ""; word = s.next() {
		all = append(all, word)
	}
	return all
}

// items cuts a list at its commas.
func items(text string) [][]string {
	var list [][]string
	var item []string
	for _, word := range append(words(text), ",") {
		if word != "," {
			item = append(item, word)
		} else if item != nil {
			list, item = append(list, item), nil
		}
	}
	return list
}

// inside takes the brackets or quotes off a word.
func inside(word string) string {
	if len(word) < 2 {
		return ""
	}
	return word[1 : len(word)-1]
}
