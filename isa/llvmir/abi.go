package llvmir

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var conventions = map[string]prog.Convention{
	"amdgpu_kernel": prog.Kernel, "spir_kernel": prog.Kernel,
	"amdgpu_vs": prog.Shader, "amdgpu_gs": prog.Shader, "amdgpu_ps": prog.Shader, "amdgpu_cs": prog.Shader,
	"amdgpu_hs": prog.Shader, "amdgpu_es": prog.Shader, "amdgpu_ls": prog.Shader,
	"amdgpu_cs_chain": prog.Shader, "amdgpu_cs_chain_preserve": prog.Shader,
}

// Convention is how f is entered.
func (f *Function) Convention() prog.Convention {
	for _, word := range f.prefix {
		if convention, ok := conventions[word]; ok {
			return convention
		}
	}
	return prog.Callable
}

// Mode is the MODE that f's convention and attributes ask for.
func (f *Function) Mode() isa.Mode {
	mode := isa.DefaultMode
	if f.Convention() == prog.Shader {
		mode = isa.DefaultModeInShaders
	}
	for name, bit := range map[string]isa.Mode{"amdgpu-ieee": isa.ModeIEEE, "amdgpu-dx10-clamp": isa.ModeDX10Clamp} {
		switch f.Attribute(name) {
		case "true":
			mode |= bit
		case "false":
			mode &^= bit
		}
	}
	flush := func(format lane.Format, setting string) {
		in, out := isa.DenormalBits(format)
		output, input, _ := strings.Cut(setting, ",")
		if output == "preserve-sign" || output == "positive-zero" {
			mode &^= out
		}
		if input = cmp.Or(input, output); input == "preserve-sign" || input == "positive-zero" {
			mode &^= in
		}
	}
	general := f.Attribute("denormal-fp-math")
	flush(lane.Double, general)
	flush(lane.Single, cmp.Or(f.Attribute("denormal-fp-math-f32"), general))
	return mode
}

// legacyArgumentOffset is where a kernel's arguments start when the triple
// names no runtime: the launch's dimensions come first.
const legacyArgumentOffset = 36

// ABI is what f's signature and attributes say about its inputs. The triple
// decides where a kernel's arguments start.
func (f *Function) ABI(triple string) prog.ABI {
	abi := prog.ABI{Convention: f.Convention(), CodeObject: f.module.codeObject}
	base, offset := legacyArgumentOffset, 0
	if strings.Contains(triple, "amdhsa") || strings.Contains(triple, "amdpal") || strings.Contains(triple, "mesa3d") {
		base = 0
	}
	for _, item := range items(f.params) {
		if item[0] == "..." || slices.Contains(item, `"amdgpu-hidden-argument"`) {
			break
		}
		param, size, align := f.module.param(item)
		offset = alignUp(offset, align)
		param.Offset = base + offset
		offset += size
		abi.Params = append(abi.Params, param)
	}
	least, most, _ := strings.Cut(f.Attribute("amdgpu-flat-work-group-size"), ",")
	abi.MinWorkGroup, abi.MaxWorkGroup = number(least), number(most)
	if i := slices.Index(f.suffix, "!reqd_work_group_size"); i >= 0 && i+1 < len(f.suffix) {
		for axis, item := range items(f.module.metadata[f.suffix[i+1]]) {
			if axis < len(abi.RequiredWorkGroup) {
				abi.RequiredWorkGroup[axis] = number(item[len(item)-1])
			}
		}
	}
	return abi
}

// param also gives the room that the parameter takes in an argument segment.
func (m *Module) param(item []string) (p prog.Param, size, align int) {
	t := m.layout(item, 0)
	p = t.Param
	for i := 1; i < len(item); i++ {
		switch word, next := item[i], item[min(i+1, len(item)-1)]; word {
		case "noalias":
			p.NoAlias = true
		case "inreg":
			p.InReg = true
		case "byval":
			p.ByValue = true
		case "zeroext":
			p.ZeroExt = true
		case "signext":
			p.SignExt = true
		case "align":
			p.Align = number(strings.Trim(next, "()"))
		case "byref":
			t = m.layout(words(inside(next)), 0)
			p.IsPointer, p.Bits, p.ElemBits = false, 8*t.size, 0
		default:
			if word[0] == '%' {
				p.Name = Unquote(word[1:])
			}
		}
	}
	if slices.Contains(item, "byref") {
		t.align = cmp.Or(p.Align, t.align)
	}
	return p, t.size, t.align
}

// A layout is a type under the data layout of amdgcn.
type layout struct {
	prog.Param
	size, align int // in bytes
}

const maxTypeDepth = 32

var (
	floatBits   = map[string]int{"half": 16, "bfloat": 16, "float": 32, "double": 64, "fp128": 128}
	pointerBits = map[int]int{2: 32, 3: 32, 5: 32, 6: 32, 7: 160, 8: 128, 9: 192}
)

// layout measures the type that item starts with.
func (m *Module) layout(item []string, depth int) layout {
	if len(item) == 0 || depth > maxTypeDepth {
		return layout{align: 1}
	}
	word := item[0]
	switch {
	case word == "ptr" || slices.Contains(item, "*"):
		p := prog.Param{IsPointer: true}
		for i := 1; i+1 < len(item); i++ {
			if item[i] == "addrspace" {
				p.AddrSpace = number(inside(item[i+1]))
			} else if item[i] == "*" && item[i+1] == "*" {
				p.AddrSpace = 0
			}
		}
		p.Bits = cmp.Or(pointerBits[p.AddrSpace], 64)
		return naturallyAligned(p)
	case word[0] == '%':
		return m.namedLayout(word, depth)
	case word[0] == '{':
		return m.structLayout(inside(word), false, depth)
	case strings.HasPrefix(word, "<{"):
		return m.structLayout(inside(inside(word)), true, depth)
	case word[0] == '<' || word[0] == '[':
		parts := append(words(inside(word)), "", "")
		count, element := number(parts[0]), m.layout(parts[2:max(2, len(parts)-2)], depth+1)
		if word[0] == '[' {
			return layout{prog.Param{Bits: 8 * count * element.size}, count * element.size, element.align}
		}
		return naturallyAligned(prog.Param{Bits: count * element.Bits, ElemBits: element.Bits, IsFloat: element.IsFloat})
	case floatBits[word] != 0:
		return naturallyAligned(prog.Param{Bits: floatBits[word], IsFloat: true})
	}
	t := naturallyAligned(prog.Param{Bits: number(word[1:])})
	t.align = min(t.align, 8)
	t.size = alignUp((t.Bits+7)/8, t.align)
	return t
}

// namedLayout remembers its answers, since types that name each other can
// describe a tree far larger than their text.
func (m *Module) namedLayout(name string, depth int) layout {
	if known, ok := m.layouts.Load(name); ok {
		return known.(layout)
	}
	t := m.layout(words(m.types[name]), depth+1)
	m.layouts.Store(name, t)
	return t
}

func (m *Module) structLayout(fields string, packed bool, depth int) layout {
	t := layout{align: 1}
	for _, item := range items(fields) {
		field := m.layout(item, depth+1)
		if packed {
			field.align = 1
		}
		t.size, t.align = alignUp(t.size, field.align)+field.size, max(t.align, field.align)
	}
	t.size = alignUp(t.size, t.align)
	t.Bits = 8 * t.size
	return t
}

func naturallyAligned(p prog.Param) layout {
	size := 1 << min(bits.Len(uint(max(p.Bits-1, 0)/8)), 30)
	return layout{p, size, size}
}

func alignUp(n, align int) int { return (n + align - 1) / align * align }

// number is 0 for what is not a small natural number.
func number(text string) int {
	n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 24)
	if err != nil {
		return 0
	}
	return int(n)
}
