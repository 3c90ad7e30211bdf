package llvmir

import (
	"regexp"
	"slices"
	"strings"
)

// Rewrite is the text of m with each definition replaced by what edit gives.
func (m *Module) Rewrite(edit func(*Function) string) string {
	var text strings.Builder
	done := 0
	for _, f := range m.Functions {
		text.WriteString(m.Text[done:f.start])
		text.WriteString(edit(f))
		done = f.start + len(f.text)
	}
	return text.String() + m.Text[done:]
}

const uncompiled = "available_externally"

var (
	linkages       = []string{"private", "internal", uncompiled, "linkonce", "weak", "linkonce_odr", "weak_odr", "external"}
	uniqueToSource = regexp.MustCompile(`!dbg !\d+|\bcomdat\b(\([^)]*\))?`)
)

// Compiled is the definition under a name, with one more group of attributes,
// such as "#7", which overrides the others. The group may be empty.
func (f *Function) Compiled(name, group string) string {
	head, tail := f.text[:f.nameAt[0]], f.text[f.attrsEndAt:]
	if slices.Contains(f.prefix, uncompiled) {
		head = strings.Replace(head, " "+uncompiled, "", 1)
	}
	if name != f.Name {
		tail = f.sharedTail()
	}
	if group != "" {
		group = " " + group
	}
	return head + "@" + Quote(name) + f.text[f.nameAt[1]:f.attrsEndAt] + group + tail
}

// Uncompiled is the definition with a linkage that makes llc pass it over,
// unless an alias forbids that.
func (f *Function) Uncompiled() string {
	if f.module.aliased[f.Name] {
		return f.text
	}
	prefix := slices.DeleteFunc(slices.Clone(f.prefix), func(word string) bool { return slices.Contains(linkages, word) })
	return "define " + uncompiled + " " + strings.Join(prefix, " ") + " " + f.text[f.nameAt[0]:f.attrsEndAt] + f.sharedTail()
}

// sharedTail is what follows the attributes, less what only one function may have.
func (f *Function) sharedTail() string {
	line, body, _ := strings.Cut(f.text[f.attrsEndAt:], "{")
	return uniqueToSource.ReplaceAllString(line, "") + "{" + body
}
