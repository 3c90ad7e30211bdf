package mir

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/llvmir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/runline"
)

// UniqueNames are the names under which Print writes functions: their own, with
// a number added to each repeat.
func UniqueNames(functions []*prog.Function) []string {
	names, repeats := make([]string, len(functions)), make(map[string]int, len(functions))
	for i, f := range functions {
		if _, taken := repeats[f.Name]; !taken && f.Name != "" {
			names[i], repeats[f.Name] = f.Name, 0
		}
	}
	for i, f := range functions {
		for names[i] == "" {
			repeats[f.Name]++
			name := cmp.Or(f.Name, "unnamed") + ".copy" + strconv.Itoa(repeats[f.Name])
			if _, taken := repeats[name]; !taken {
				names[i], repeats[name] = name, 0
			}
		}
	}
	return names
}

// An irWriter makes the IR that a module's machine functions need.
type irWriter struct {
	base       *llvmir.Module
	groups     map[targetKey]string
	added      strings.Builder // definitions
	attributes strings.Builder
}

type targetKey struct {
	target   isa.Target
	features string
}

var conventionKeywords = [...]string{prog.Kernel: "amdgpu_kernel ", prog.Shader: "amdgpu_ps "}

func (p *printer) ir(m *prog.Module, names []string) {
	origin := p.commonOrigin(m)
	w := irWriter{base: origin.IR, groups: map[targetKey]string{}}
	compiled := map[*llvmir.Function]string{}
	for i, f := range m.Functions {
		h := headerOf(f)
		switch own := w.base.Function(names[i]); {
		case own != nil:
			compiled[own] = own.Compiled(own.Name, w.group(f, own))
		case h.definition != nil:
			w.added.WriteString(h.definition.Compiled(names[i], w.group(f, h.definition)) + "\n")
		default:
			fmt.Fprintf(&w.added, "define %svoid @%s() %s { entry: unreachable }\n", conventionKeywords[f.ABI.Convention], llvmir.Quote(names[i]), w.group(f, nil))
		}
	}
	text := w.base.Rewrite(func(definition *llvmir.Function) string {
		if text, ok := compiled[definition]; ok {
			return text
		}
		return definition.Uncompiled() // or llc would run its passes on no blocks, and many crash
	})
	if triple := "target triple = " + strconv.Quote(origin.Triple) + "\n"; w.base.Triple == "" {
		text = triple + text
	} else if w.base.Triple != origin.Triple {
		text = strings.Replace(text, strconv.Quote(w.base.Triple), strconv.Quote(origin.Triple), 1)
	}
	p.put("--- |\n")
	for line := range strings.Lines(strings.TrimSpace(text) + "\n" + w.added.String() + w.attributes.String()) {
		p.put("  ", line)
	}
	p.put("...\n")
}

// commonOrigin has IR, though that may be empty.
func (p *printer) commonOrigin(m *prog.Module) Origin {
	origin := Origin{Triple: defaultTriple}
	for _, f := range m.Functions {
		switch own := OriginOf(f); {
		case origin.IR == nil && f.Header != nil:
			origin = own
		case own.IR != nil && own.IR != origin.IR && own.IR.Text != origin.IR.Text && m.IR == "":
			p.refuse("%s comes from another IR module than the functions before it", f.Name)
		}
	}
	if origin.IR == nil || m.IR != "" && m.IR != origin.IR.Text {
		origin.IR = llvmir.Scan(m.IR)
		origin.Triple = cmp.Or(origin.IR.Triple, origin.Triple)
	}
	return origin
}

// group names the attributes that give a definition the target of f. It is
// empty if the definition has that target already.
func (w *irWriter) group(f *prog.Function, definition *llvmir.Function) string {
	key := targetKey{f.Target, headerOf(f).features}
	usual := f.Target
	if usual.Lanes = 64; usual.Is(isa.GFX10Up) {
		usual.Lanes = 32
	}
	if runline.WithFeatures(usual, key.features) != f.Target {
		key.features = strings.TrimPrefix(fmt.Sprintf("%s,-wavefrontsize%d,+wavefrontsize%d", key.features, 96-f.Target.Lanes, f.Target.Lanes), ",")
	}
	if definition.Attribute("target-cpu") == f.Target.Name && definition.Attribute("target-features") == key.features {
		return ""
	}
	if w.groups[key] == "" {
		w.groups[key] = "#" + strconv.Itoa(w.base.NumGroups+len(w.groups))
		fmt.Fprintf(&w.attributes, `attributes %s = { "target-cpu"=%q`, w.groups[key], f.Target.Name)
		if key.features != "" {
			fmt.Fprintf(&w.attributes, ` "target-features"=%q`, key.features)
		}
		w.attributes.WriteString(" }\n")
	}
	return w.groups[key]
}
