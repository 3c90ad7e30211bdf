package mir

import (
	"errors"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/gcnsim/gcnsim/internal/suggest"
)

// A section is one top-level key of a function's YAML document.
type section struct {
	key  string
	text string // from the key to the end of its value
	at   int    // of text in the file
}

// value is what follows the key on its line.
func (s section) value() string {
	line, _, _ := strings.Cut(s.text, "\n")
	_, value, _ := strings.Cut(line, ":")
	value, _, _ = strings.Cut(value, " #")
	return strings.TrimSpace(value)
}

// A document is a function's sections, in order.
type document []section

// find gives the zero section if the key is absent.
func (d document) find(key string) section {
	for _, s := range d {
		if s.key == key {
			return s
		}
	}
	return section{}
}

// split cuts the file into its IR and its functions' sections. It goes by
// indentation alone, because a YAML library would take longer over the bodies
// than llc takes to compile them.
func (r *reader) split() (ir string, documents []document) {
	var irLines []string
	var current document
	inIR, margin, at := false, 0, 0
	for line := range strings.Lines(r.text) {
		content := trimIndent(line)
		indent := len(line) - len(content)
		switch {
		case isMarker(line):
			if current != nil {
				documents = append(documents, current)
			}
			inIR, current = strings.HasPrefix(trimIndent(line[3:]), "|"), nil
		case inIR:
			if line[0] != '#' {
				irLines = append(irLines, line)
			}
		case content == "" || content[0] == '\n' || content[0] == '#':
		case current == nil || indent <= margin && content[0] != '-' && content[0] != '}' && content[0] != ']':
			key, _, ok := strings.Cut(content, ":")
			if key = strings.TrimSpace(key); !ok || !isKey(key) {
				r.failOnStray(at+indent, content)
			}
			r.checkKey(key, at+indent)
			if current == nil {
				margin, current = indent, make(document, 0, 12)
			}
			current = append(current, section{key: key, text: line, at: at})
		default:
			last := &current[len(current)-1]
			last.text = r.text[last.at : at+len(line)]
		}
		at += len(line)
	}
	if current != nil {
		documents = append(documents, current)
	}
	return dedent(irLines), documents
}

var startsIR = regexp.MustCompile(`^(;|@|define |declare |target |source_filename)`)

func (r *reader) failOnStray(at int, line string) {
	advice := ""
	if startsIR.MatchString(line) {
		advice = "; if this is LLVM IR, it is for bisect"
	}
	r.failAt(at, "expected a key of a machine function, such as \"name:\" or \"body:\", found %.24q%s", strings.TrimSpace(line), advice)
}

// keysThatMatter are those whose loss changes what a function does.
var keysThatMatter = []string{"name", "body", "registers", "liveins", "stack", "fixedStack", "frameInfo", "machineFunctionInfo", "tracksRegLiveness"}

// checkKey refuses a misspelt key. Others pass, since each LLVM brings new ones.
func (r *reader) checkKey(key string, at int) {
	if r.keys[key] {
		return
	}
	if meant, ok := suggest.Misspelt(key, keysThatMatter); ok {
		r.failAt(at, "unknown key %q; the nearest is %q", key, meant)
	}
	r.keys[key] = true
}

func isMarker(line string) bool {
	return (strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...")) && (len(line) == 3 || line[3] <= ' ')
}

func isKey(text string) bool {
	for _, c := range []byte(text) {
		if !isNameByte[c] {
			return false
		}
	}
	return text != ""
}

func trimIndent(line string) string {
	for line != "" && (line[0] == ' ' || line[0] == '\t') {
		line = line[1:]
	}
	return line
}

// dedent joins lines, less the indentation of the first that is not blank.
func dedent(lines []string) string {
	var text strings.Builder
	margin := -1
	for _, line := range lines {
		content := trimIndent(line)
		if margin < 0 && strings.TrimSpace(content) == "" {
			continue
		}
		if margin < 0 {
			margin = len(line) - len(content)
		}
		text.WriteString(line[min(margin, len(line)-len(content)):])
	}
	return text.String()
}

// asYAML is the section at the margin, with spaces for the tabs that YAML forbids.
func (s section) asYAML() string {
	text := strings.ReplaceAll(s.text, "\t", "  ")
	if strings.HasPrefix(text, " ") {
		text = dedent(strings.SplitAfter(text, "\n"))
	}
	return text
}

// decode parses the value of a section with the YAML library.
func decode[T any](r *reader, s section) T {
	var value map[string]T
	if s.text == "" || s.value() == "[]" {
		return value[s.key]
	}
	if len(s.text) > MaxSectionBytes {
		r.failAt(s.at, "%s is larger than the limit of %d MiB", s.key, MaxSectionBytes>>20)
	}
	if err := yaml.Unmarshal([]byte(s.asYAML()), &value); err != nil {
		at := s.at
		if found, ok := errors.AsType[*yaml.LoadError](err); ok {
			for line := found.Mark.Line; line > 1 && at < s.at+len(s.text); line-- {
				at += strings.IndexByte(r.text[at:], '\n') + 1
			}
			err = errors.New(found.Message)
		}
		r.failAt(at, "in %s: %v", s.key, err)
	}
	return value[s.key]
}
