// Package llvmir scans the text of LLVM IR for what machine code needs of it:
// each function's signature and attributes. It does not parse instructions, and
// it skips what it does not understand, which llc will then report.
package llvmir

import (
	"strconv"
	"strings"
	"sync"
)

// A Module is a scanned IR file.
type Module struct {
	Text      string
	Triple    string
	Functions []*Function // the definitions, in order
	NumGroups int         // one more than the highest number of a group of attributes

	byName     map[string]*Function
	groups     map[string]map[string]string // by "#N"
	types      map[string]string            // by "%name"
	metadata   map[string]string            // the contents of each tuple, by "!N"
	aliased    map[string]bool
	variables  []string // the lines that start with the name of a global
	codeObject int      // the version that a module flag states
	layouts    sync.Map // of the named types
}

// A Function is a definition.
type Function struct {
	Name string

	module     *Module
	text       string   // from "define" to the closing brace
	start      int      // of text in the module
	prefix     []string // the words before the name
	params     string
	suffix     []string // the words after the parameters
	nameAt     [2]int   // the span in text of "@name"
	attrsEndAt int
}

// Scan reads the outline of a module.
func Scan(text string) *Module {
	m := &Module{
		Text: text, byName: map[string]*Function{}, groups: map[string]map[string]string{}, types: map[string]string{}, metadata: map[string]string{},
		aliased: map[string]bool{},
	}
	for s := (scanner{text: text}); ; s.skipLine() {
		word := s.next()
		switch {
		case word == "":
			return m
		case word == "define":
			f := m.scanDefinition(&s)
			m.Functions, m.byName[f.Name] = append(m.Functions, f), f
		case word == "attributes":
			id, _, group := s.next(), s.next(), s.next()
			m.NumGroups = max(m.NumGroups, number(strings.TrimPrefix(id, "#"))+1)
			m.groups[id] = stringAttributes(words(inside(group)))
		case word == "target" && s.next() == "triple":
			s.next()
			m.Triple = inside(s.next())
		case word[0] == '@':
			line, _, _ := strings.Cut(text[s.at:], "\n")
			m.variables = append(m.variables, text[s.at-len(word):s.at+len(line)])
			if _, aliasee, ok := strings.Cut(line, " alias "); ok {
				name := scanner{text: aliasee[strings.LastIndexByte(aliasee, '@')+1:]}
				m.aliased[Unquote(name.next())] = true
			}
		case word[0] == '%' && s.next() == "=" && s.next() == "type":
			m.types[word] = s.next()
		case word[0] == '!' && s.next() == "=" && s.next() == "!":
			m.metadata[word] = inside(s.next())
			if _, hundreds, ok := strings.Cut(m.metadata[word], `_code_object_version", i32`); ok {
				m.codeObject = number(hundreds) / 100
			}
		}
	}
}

func (m *Module) scanDefinition(s *scanner) *Function {
	f := &Function{module: m, start: s.at - len("define")}
	word := s.next()
	for ; word != "" && word[0] != '@'; word = s.next() {
		f.prefix = append(f.prefix, word)
	}
	f.Name, f.nameAt = Unquote(strings.TrimPrefix(word, "@")), [2]int{s.at - len(word) - f.start, s.at - f.start}
	f.params = inside(s.next())
	f.attrsEndAt = s.at - f.start
	for inAttributes := true; word != "" && word[0] != '{'; f.suffix = append(f.suffix, word) {
		if inAttributes {
			f.attrsEndAt = s.at - f.start
		}
		word = s.next()
		inAttributes = inAttributes && !followsAttributes[word] && !strings.HasPrefix(word, "!")
	}
	f.text = s.text[f.start:s.at]
	return f
}

var followsAttributes = map[string]bool{"section": true, "partition": true, "comdat": true, "align": true, "gc": true, "prefix": true, "prologue": true, "personality": true}

// Function finds a definition. It is nil if there is none, or m is nil.
func (m *Module) Function(name string) *Function {
	if m == nil {
		return nil
	}
	return m.byName[name]
}

// Attribute is the value of a string attribute, such as "target-cpu". It is
// empty if there is none, or f is nil.
func (f *Function) Attribute(name string) string {
	if f == nil {
		return ""
	}
	value := ""
	for i, word := range f.suffix {
		if strings.HasPrefix(word, "#") {
			if inGroup, ok := f.module.groups[word][name]; ok {
				value = inGroup
			}
		} else if word == "=" && i > 0 && i+1 < len(f.suffix) && inside(f.suffix[i-1]) == name {
			value = inside(f.suffix[i+1])
		}
	}
	return value
}

func stringAttributes(words []string) map[string]string {
	attributes := map[string]string{}
	for i := 1; i+1 < len(words); i++ {
		if words[i] == "=" {
			attributes[inside(words[i-1])] = inside(words[i+1])
		}
	}
	return attributes
}

// Unquote decodes a name that may stand in quotes, with \XX for a byte.
func Unquote(name string) string {
	if !strings.HasPrefix(name, `"`) {
		return name
	}
	var decoded []byte
	for name = inside(name); name != ""; name = name[1:] {
		c := name[0]
		if code, err := strconv.ParseUint(name[1:min(3, len(name))], 16, 8); c == '\\' && err == nil && len(name) > 2 {
			c, name = byte(code), name[2:]
		} else if strings.HasPrefix(name, `\\`) {
			name = name[1:]
		}
		decoded = append(decoded, c)
	}
	return string(decoded)
}

// Quote spells a name as IR needs it after "@".
func Quote(name string) string {
	quoted, plain := []byte{'"'}, name != "" && (name[0] < '0' || name[0] > '9')
	for _, c := range []byte(name) {
		plain = plain && (c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '.')
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			const hex = "0123456789ABCDEF"
			quoted = append(quoted, '\\', hex[c>>4], hex[c&15])
		} else {
			quoted = append(quoted, c)
		}
	}
	if plain {
		return name
	}
	return string(quoted) + `"`
}
