// Package irgen writes random LLVM IR that means the same on a GPU and on the
// host: no poison reaches a result, and nothing depends on the bits of a NaN.
//
// A kernel is a few independent expressions, each with its own output, so a
// wrong output points at a handful of instructions.
package irgen

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

// An Expression is statements that end by writing a result.
type Expression struct {
	Text        string
	Type        Type // as stored
	Approximate bool
	callees     []Type
}

// A generator makes one Expression.
type generator struct {
	*rand.Rand
	Expression
	names int
	rows  []string // the inputs that it reads: the work-item's, the work-group's, or both
}

const maxDepth = 3

func newExpression(r *rand.Rand, flushes bool) Expression {
	g := &generator{Rand: r, rows: pick(r, []string{"%mine"}, []string{"%ours"}, []string{"%mine", "%mine", "%ours"})}
	t := drawType(r, pick(r, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, pick(r, 3, 4)))
	depth, special := pick(r, 1, 1, 2, 2, 2, maxDepth), r.IntN(10) == 0
	g.Type = t.Stored()
	switch {
	case flushes:
		t.IsFloat, t.Bits = true, pick(r, 16, 32)
		g.Type = t
		g.store(t, g.apply(wholeNumbers, t, 1))
	case special && approximations[0].fits(t, t):
		g.Approximate = true
		g.store(t, g.apply(approximations, t, 1))
	case special && integer(t, t) && scalar(t, t) && sized(32, 64)(t, t):
		g.line("atomicrmw %s ptr addrspace(1) %%.common, %v %s %s", pick(r, strings.Split(orderlessRMW, "|")...), t, g.value(t, depth-1), atomically+atomicMemory)
	default:
		g.store(t, g.apply(operations, t, depth))
	}
	return g.Expression
}

// store writes a result with every bit defined.
func (g *generator) store(t Type, result string) {
	const insteadOfNaN = -1234
	if t.IsFloat {
		isNaN := g.define("fcmp uno %v %s, %[2]s", t, result)
		result = g.define("select %v %s, %v %s, %[3]v %[5]s", t.integer(1), isNaN, t, t.Constant(t.floatBits(insteadOfNaN)), result)
	} else if t != g.Type {
		result = g.define("%s %v %s to %v", pick(g.Rand, "zext", "sext"), t, result, g.Type)
	}
	g.line("store %v %s, ptr addrspace(1) %%.slot", g.Type, result)
}

func (g *generator) line(format string, args ...any) {
	g.Text += "  " + fmt.Sprintf(format, args...) + "\n"
}

func (g *generator) define(format string, args ...any) string {
	g.names++
	name := fmt.Sprint("%.", g.names)
	g.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (g *generator) value(t Type, depth int) string {
	switch {
	case g.IntN(8) == 0:
		return t.Constant(t.Draw(g.Rand))
	case depth > 0 && g.IntN(3) > 0:
		return g.apply(operations, t, depth)
	}
	stored := t.Stored()
	address := g.define("getelementptr i8, ptr addrspace(4) %s, i32 %d", pick(g.Rand, g.rows...), drawInput(g.Rand, stored))
	loaded := g.define("load %v, ptr addrspace(4) %s, align %d", stored, address, stored.Bits/8)
	if t == stored {
		return loaded
	}
	return g.define("trunc %v %s to %v", stored, loaded, t)
}

var (
	choice      = regexp.MustCompile(`\{[^{} ]*\|[^{} ]*\}`)
	placeholder = regexp.MustCompile(`\$(\w+|\{\w+\})`)
	localName   = regexp.MustCompile(`(%|^)\.([a-z])`)
)

// apply writes out one of the operations that give a t.
func (g *generator) apply(choices []operation, t Type, depth int) string {
	op, u := pick(g.Rand, choices...), drawType(g.Rand, t.Lanes)
	for !op.fits(t, u) {
		op, u = pick(g.Rand, choices...), drawType(g.Rand, t.Lanes)
	}
	g.names++
	prefix := fmt.Sprintf("${1}.%d.$2", g.names)
	e := expansion{generator: g, t: t, u: u, depth: depth - 1, known: map[string]string{}}
	text := choice.ReplaceAllStringFunc(op.text, func(braces string) string {
		return pick(g.Rand, strings.Split(strings.Trim(braces, "{}"), "|")...)
	})
	statements := strings.Split(text, ";")
	expand := func(statement string) string {
		return placeholder.ReplaceAllStringFunc(localName.ReplaceAllString(strings.TrimSpace(statement), prefix), e.lookUp)
	}
	if strings.Contains(text, "$P") {
		e.choosePointer(text)
	}
	for _, statement := range statements[:len(statements)-1] {
		g.line("%s", expand(statement))
	}
	return g.define("%s", expand(statements[len(statements)-1]))
}

// An expansion is one use of an operation.
type expansion struct {
	*generator
	t, u  Type
	depth int // of the operands
	known map[string]string
}

func (e *expansion) lookUp(spelling string) string {
	name := strings.Trim(spelling, "${}")
	if _, ok := e.known[name]; !ok {
		e.known[name] = fmt.Sprint(e.placeholder(name))
	}
	return e.known[name]
}

// choosePointer sets $P to a type of pointer, and $cell to memory that no
// operand uses. For an atomic, that is never on the stack.
func (e *expansion) choosePointer(text string) {
	isAtomic := strings.Contains(text, atomically)
	spaces := []int{globalSpace, localSpace, privateSpace}
	if isAtomic {
		spaces = spaces[:2]
	}
	if !isAtomic || e.t.Bits >= 32 && !strings.Contains(text, "_wrap") { // llc has no other atomics on a buffer
		spaces = append(spaces, bufferSpace)
	}
	space := pick(e.Rand, spaces...)
	pointer := fmt.Sprintf("ptr addrspace(%d)", space)
	cell := e.define("getelementptr i8, %s %%cells%d, i32 %d", pointer, space, e.depth*SlotBytes)
	if e.IntN(3) == 0 && space != bufferSpace {
		pointer, cell = "ptr", e.define("addrspacecast %s %s to ptr", pointer, cell)
	}
	if isAtomic { // a narrow one works on the whole word
		e.line("store volatile i32 %d, %s %s", e.Uint32(), pointer, cell)
	}
	e.known["P"], e.known["cell"] = pointer, cell
}

// placeholder is a type, an operand, a small number as a constant of $T, or one of the words of others.
func (e *expansion) placeholder(name string) any {
	t := e.t
	types := map[string]Type{
		"T": t, "U": e.u, "C": t.integer(1), "I": t.integer(t.Bits), "E": t.element(), "V": {t.IsFloat, t.Bits, 4},
		"byte": t.integer(8), "i32": {false, 32, 1}, "i1": {false, 1, 1}, "double": t.integer(2 * t.Bits),
		"single": {true, 32, t.Lanes}, "whole": {false, t.Bits * t.Lanes, 1}, "quad": {false, 64, 4},
	}
	operands := map[string]string{
		"a": "T", "b": "T", "c": "T", "x": "U", "y": "U", "p": "C", "q": "i1", "n": "i32", "i": "I", "j": "I",
		"e": "E", "v": "V", "w": "V", "joined": "whole", "filler": "quad",
	}
	if typ, ok := types[name]; ok {
		return typ
	}
	if typ, ok := operands[name]; ok {
		return e.value(types[typ], e.depth)
	}
	n, err := strconv.ParseUint(name, 10, 64)
	switch {
	case err != nil:
		return e.others(name)
	case t.IsFloat:
		return t.Constant(t.floatBits(float64(n)))
	}
	return t.Constant(n)
}

func (e *expansion) others(name string) any {
	t := e.t
	someBits := func() int { return pick(e.Rand, e.IntN(t.Bits), e.IntN(t.Bits)&^7) }
	switch name {
	case "constant":
		return t.Constant(t.Draw(e.Rand))
	case "ones":
		return t.Constant(math.MaxUint64)
	case "bits":
		return t.Constant(uint64(t.Bits))
	case "doublebits":
		return t.integer(2 * t.Bits).Constant(uint64(t.Bits))
	case "halfbits":
		return t.integer(t.Bits).Constant(uint64(t.Bits/2 + 1))
	case "shift":
		return t.Constant(uint64(someBits()))
	case "mask":
		return t.Constant(1<<max(someBits(), 1) - 1)
	case "limit": // what is smaller fits in $T
		return e.u.Constant(e.u.floatBits(math.Ldexp(1, t.Bits-1)))
	case "lanes":
		return t.Lanes
	case "align":
		return t.Bits / 8
	case "classes": // both kinds of NaN or neither
		return e.IntN(256)<<2 | 3*e.IntN(2)
	case "pair":
		return fmt.Sprintf("{%v, %v}", t, t.integer(1))
	case "extend":
		return pick(e.Rand, "zext", "sext")
	case "sign":
		return pick(e.Rand, "s", "u")
	case "add":
		return map[bool]string{false: "add", true: "fadd"}[t.IsFloat]
	case "shuffle":
		return e.shuffle(t.Lanes, 2*t.Lanes)
	case "spread":
		return e.shuffle(16, 8)
	case "callee":
		e.callees = append(e.callees, t)
		return calleeName(t)
	}
	panic("irgen: no placeholder $" + name)
}

func (g *generator) shuffle(lanes, sources int) string {
	indices := make([]string, lanes)
	for i := range indices {
		indices[i] = fmt.Sprint("i32 ", g.IntN(sources))
	}
	return fmt.Sprintf("<%d x i32> <%s>", lanes, strings.Join(indices, ", "))
}
