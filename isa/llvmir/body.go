package llvmir

import "strings"

// Text is the whole definition.
func (f *Function) Text() string { return f.text }

// ResultType is the type that f returns, if that is one word, such as "i32" or "<2 x half>".
func (f *Function) ResultType() string {
	if len(f.prefix) == 0 {
		return ""
	}
	return f.prefix[len(f.prefix)-1]
}

// Heading has the words of f's definition around its name, its parameters among them.
func (f *Function) Heading() string { return strings.Join(f.prefix, " ") + " (" + f.params + ")" }

// Params gives the words of each parameter: its type first, and its name, if it has one, last.
func (f *Function) Params() [][]string { return items(f.params) }

// Lines gives the words of each line of f's body that has any.
func (f *Function) Lines() (lines [][]string) {
	if len(f.suffix) == 0 {
		return nil
	}
	for s := (scanner{text: inside(f.suffix[len(f.suffix)-1])}); s.at < len(s.text); {
		start := s.at
		word := s.next()
		if word == "" {
			break
		}
		if len(lines) == 0 || strings.Contains(s.text[start:s.at-len(word)], "\n") {
			lines = append(lines, nil)
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], word)
	}
	return lines
}
