package asm

import (
	"cmp"
	"regexp"
	"sort"
	"strconv"
	"strings"
)

// symbols are the names that .set defines. llc's descriptors use symbols that
// stand later in the file, so each is evaluated only when it is needed.
type symbols struct {
	definitions           map[string][]*definition // in the order of the file
	numDefinitions, depth int
}

type definition struct {
	text      cursor
	evaluated bool
	value     number
}

// A number is the value of an expression.
type number struct {
	value int64
	// needs names a label or an undefined symbol that the value depends on.
	// The value then means nothing.
	needs string
}

const maxExpressionDepth = 500

func (s *symbols) define(name string, text cursor) {
	s.lookup(name, text.line) // so that a counter's many steps do not nest
	s.numDefinitions++
	s.definitions[name] = append(s.definitions[name], &definition{text: text})
}

// lookup gives a name its last definition before a line, or else its first.
func (s *symbols) lookup(name string, line int32) number {
	all := s.definitions[name]
	if len(all) == 0 {
		return number{needs: name}
	}
	d := all[max(sort.Search(len(all), func(i int) bool { return all[i].text.line >= line })-1, 0)]
	if !d.evaluated {
		d.evaluated, d.value = true, number{needs: name} // which is what a cycle finds
		d.value = s.expression(&d.text)
	}
	return d.value
}

// integer reads an expression that must have a value.
func (s *symbols) integer(c *cursor) int64 {
	pos := c.pos()
	n := s.expression(c)
	if n.needs != "" {
		fail(pos, "%q has no value here", n.needs)
	}
	return n.value
}

// integerIn is integer for a value with limits.
func (s *symbols) integerIn(c *cursor, least, most int64) int64 {
	pos := c.pos()
	value := s.integer(c)
	if value < least || value > most {
		fail(pos, "%d is outside the range from %d to %d", value, least, most)
	}
	return value
}

func truth(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

// operators have the precedence of the GNU assembler, whose comparisons give -1.
// A token stands before those that it starts with.
var operators = []struct {
	token      string
	precedence int
	apply      func(a, b int64) int64
}{
	{"||", 1, func(a, b int64) int64 { return truth(a|b != 0) }},
	{"&&", 2, func(a, b int64) int64 { return truth(a != 0 && b != 0) }},
	{"<<", 6, func(a, b int64) int64 { return a << uint64(b) }},
	{">>", 6, func(a, b int64) int64 { return int64(uint64(a) >> uint64(b)) }},
	{"==", 3, func(a, b int64) int64 { return -truth(a == b) }},
	{"!=", 3, func(a, b int64) int64 { return -truth(a != b) }},
	{"<=", 3, func(a, b int64) int64 { return -truth(a <= b) }},
	{">=", 3, func(a, b int64) int64 { return -truth(a >= b) }},
	{"<", 3, func(a, b int64) int64 { return -truth(a < b) }},
	{">", 3, func(a, b int64) int64 { return -truth(a > b) }},
	{"+", 4, func(a, b int64) int64 { return a + b }},
	{"-", 4, func(a, b int64) int64 { return a - b }},
	{"|", 5, func(a, b int64) int64 { return a | b }},
	{"^", 5, func(a, b int64) int64 { return a ^ b }},
	{"&", 5, func(a, b int64) int64 { return a & b }},
	{"*", 6, func(a, b int64) int64 { return a * b }},
	{"/", 6, func(a, b int64) int64 { return a / b }},
	{"%", 6, func(a, b int64) int64 { return a % b }},
}

func (s *symbols) expression(c *cursor) number { return s.operation(c, 1) }

// operation reads an expression with no operator of a lower precedence.
func (s *symbols) operation(c *cursor, least int) number {
	left := s.primary(c)
	for !c.atEnd() && !c.sees(",") {
		i := 0
		for i < len(operators) && !c.sees(operators[i].token) {
			i++
		}
		if i == len(operators) || operators[i].precedence < least {
			break
		}
		op, pos := &operators[i], c.pos()
		c.expect(op.token)
		right := s.operation(c, op.precedence+1)
		switch left.needs = cmp.Or(left.needs, right.needs); {
		case left.needs != "":
		case right.value == 0 && (op.token == "/" || op.token == "%"):
			fail(pos, "division by zero")
		default:
			left.value = op.apply(left.value, right.value)
		}
	}
	return left
}

func (s *symbols) primary(c *cursor) (n number) {
	pos := c.pos()
	if s.depth++; s.depth > maxExpressionDepth {
		fail(pos, "an expression nested deeper than the limit of %d", maxExpressionDepth)
	}
	switch {
	case c.accept("("):
		n = s.expression(c)
		c.expect(")")
	case c.accept("+"):
		n = s.primary(c)
	case c.accept("-"):
		n = s.primary(c)
		n.value = -n.value
	case c.accept("~"):
		n = s.primary(c)
		n.value = ^n.value
	case c.accept("!"):
		n = s.primary(c)
		n.value = truth(n.value == 0)
	default:
		n = s.atom(c)
	}
	s.depth--
	return n
}

func (s *symbols) atom(c *cursor) number {
	pos, word := c.pos(), c.name()
	switch {
	case word == "":
		c.unexpected("a value")
	case isDigit(word[0]):
		value, err := strconv.ParseUint(word, 0, 64)
		if err != nil {
			fail(pos, "%q is no 64-bit integer", word)
		}
		return number{value: int64(value)}
	case c.accept("("):
		return s.call(word, c)
	case c.sees("@"):
		relocation(c)
		return number{needs: word}
	}
	return s.lookup(word, c.line)
}

// functions are those of LLVM's own that a kernel's behaviour can depend on.
var functions = map[string]func(a, b int64) int64{
	"max":     func(a, b int64) int64 { return max(a, b) },
	"or":      func(a, b int64) int64 { return a | b },
	"alignto": func(a, b int64) int64 { return (a + b - 1) / max(b, 1) * b },
	"lit":     func(a, _ int64) int64 { return a },
}

func (s *symbols) call(name string, c *cursor) number {
	n, apply := s.expression(c), functions[name]
	if apply == nil {
		n.needs = name
	}
	for c.accept(",") {
		next := s.expression(c)
		if n.needs = cmp.Or(n.needs, next.needs); n.needs == "" {
			n.value = apply(n.value, next.value)
		}
	}
	c.expect(")")
	return n
}

// relocation takes a suffix such as @rel32@lo, and spells it as MIR does.
func relocation(c *cursor) string {
	name := "amdgpu"
	for c.accept("@") {
		name += "-" + strings.ToLower(c.word())
	}
	return name
}

var floatLiteral = regexp.MustCompile(`^[-+]?(\d+\.\d*|\.\d+\b|\d+[eE][-+]?\d)([eE]?[-+]?\d+)?`)

// float takes a floating-point number, if one comes next.
func (c *cursor) float() (value float64, ok bool) {
	ahead := *c
	_ = ahead.accept("-") || ahead.accept("+")
	if word := ahead.word(); word == "" || !strings.ContainsAny(word, ".eE") {
		return 0, false
	}
	text := floatLiteral.FindString(c.rest())
	if text == "" {
		return 0, false
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		fail(c.pos(), "%q is no floating-point number", text)
	}
	c.at += len(text)
	return value, true
}
