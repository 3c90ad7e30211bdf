package bisect

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/llvmir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// An instruction is a line of IR.
type instruction struct {
	result, opcode string
	flags          []string // that make the result poison where they do not hold
	rest           []string
}

var poisonFlags = []string{"nuw", "nsw", "exact", "disjoint", "nneg", "samesign"}

// parse gives a label no opcode.
func parse(words []string) (in instruction) {
	if len(words) > 2 && words[1] == "=" {
		in.result, words = words[0], words[2:]
	}
	if len(words) > 1 && words[0] == "tail" {
		words = words[1:]
	}
	if strings.HasSuffix(words[0], ":") && len(words) == 1 {
		return in
	}
	for in.opcode, in.rest = words[0], words[1:]; len(in.rest) > 0 && slices.Contains(poisonFlags, in.rest[0]); in.rest = in.rest[1:] {
		in.flags = append(in.flags, in.rest[0])
	}
	return in
}

func (in instruction) callee() string {
	if i := slices.IndexFunc(in.rest, func(word string) bool { return word[0] == '@' }); i >= 0 && in.opcode == "call" {
		return in.rest[i]
	}
	return ""
}

func (in instruction) last() string {
	if len(in.rest) == 0 {
		return ""
	}
	return in.rest[len(in.rest)-1]
}

var (
	// totalOpcodes give one value for any operands.
	totalOpcodes = []string{"", "add", "sub", "mul", "and", "or", "xor", "icmp", "select", "zext", "sext", "trunc", "bitcast", "extractvalue", "freeze", "phi", "br", "switch", "ret"}
	shifts       = []string{"shl", "lshr", "ashr"}
	totalCall    = regexp.MustCompile(`^@llvm\.([su](min|max)|fsh[lr]|ctpop|bswap|bitreverse|[su](add|sub)\.sat|[su](add|sub|mul)\.with\.overflow)\.`)
	// flaggedCall is total if its last argument is false.
	flaggedCall = regexp.MustCompile(`^@llvm\.(ctlz|cttz|abs)\.`)
	idCall      = regexp.MustCompile(`^@llvm\.amdgcn\.work(item|group)\.id\.`)
	// promise matches what the inputs may not keep, and values that are open from the start.
	promise   = regexp.MustCompile(`\b(undef|range|nofpclass|byval|byref|inreg|nonnull|addrspace ?\([2-9]\))|![a-z]`)
	wholeType = regexp.MustCompile(`^(void|i16|i32|i64|half|float|double|<\d+ x (i32|i64|float|double)>|<[248] x (i16|half)>)$`)
	constant  = regexp.MustCompile(`i\d+ (-?\w+)`)
)

// leavesOpen names something in a function that could let two right translations
// of it differ. It is empty if there is surely nothing.
func leavesOpen(f *llvmir.Function) string {
	if f == nil {
		return "no text"
	}
	if found := promise.FindString(f.Heading()); found != "" {
		return found + " in its signature"
	}
	if !wholeType.MatchString(f.ResultType()) {
		return "a result of type " + f.ResultType()
	}
	var known knowledge
	for _, words := range f.Lines() {
		if open := known.step(parse(words)); open != "" {
			return open
		}
	}
	return ""
}

// knowledge is what the instructions so far show about their results.
type knowledge struct {
	bounds  map[string]int    // that an "and" keeps values below
	missing map[string]uint64 // the elements that are still poison in vectors being built
}

// step names what makes an instruction's result open, if anything may. That is
// its bare opcode if it depends on the operands.
func (k *knowledge) step(in instruction) (open string) {
	if k.bounds == nil {
		k.bounds, k.missing = map[string]int{}, map[string]uint64{}
	}
	if bound, err := strconv.Atoi(in.last()); in.opcode == "and" && err == nil && bound >= 0 {
		k.bounds[in.result] = bound + 1
	}
	switch found := promise.FindString(strings.Join(in.rest, " ")); {
	case found != "":
		return found
	case k.usesPoison(in):
		return "poison"
	case len(in.flags) > 0:
		return in.flags[0]
	case !k.isTotal(in):
		return strings.TrimSpace(in.opcode + " " + in.callee())
	}
	return ""
}

// usesPoison lets it be the start of a vector, if no element is read before it is set.
func (k *knowledge) usesPoison(in instruction) bool {
	operands := in.rest
	if len(operands) > 4 && (in.opcode == "insertelement" || in.opcode == "shufflevector") {
		length, missing := vectorLength(operands[0]), k.missing[operands[1]]
		if operands[1] == "poison" {
			missing = 1<<length - 1
		}
		switch index, err := strconv.ParseUint(in.last(), 10, 6); {
		case in.opcode == "insertelement" && err == nil && length <= 64:
			k.missing[in.result], operands = missing&^(1<<index), operands[2:]
		case in.opcode == "insertelement":
		case in.last() == "zeroinitializer":
			return missing&1 != 0
		case operands[4] == "poison" && isBelow(in.last(), length):
			operands = operands[:2]
		}
	}
	return slices.ContainsFunc(operands, func(word string) bool {
		// A phi's value may be defined further down, where it is not known yet.
		return strings.Contains(word, "poison") || k.missing[word] != 0 || in.opcode == "phi" && word[0] == '<'
	})
}

func (k *knowledge) isTotal(in instruction) bool {
	text := strings.Join(in.rest, " ")
	switch {
	case len(in.rest) == 0:
		return in.opcode == ""
	case slices.Contains(shifts, in.opcode):
		bits := elementBits(in.rest[0])
		return isBelow(in.last(), bits) || 0 < k.bounds[in.last()] && k.bounds[in.last()] <= bits
	case in.opcode == "extractelement" || in.opcode == "insertelement":
		return isBelow(in.last(), vectorLength(in.rest[0]))
	case in.opcode == "load" || in.opcode == "store" || in.opcode == "getelementptr":
		// A pointer from memory could be misaligned, and a bit leaves the rest of its byte open.
		return !strings.Contains(text, "@") && !isOddType.MatchString(text) && !slices.Contains(in.rest, "nuw") &&
			(in.opcode != "load" || !strings.HasPrefix(strings.TrimPrefix(text, "volatile "), "ptr"))
	case in.opcode == "call":
		callee := in.callee()
		return totalCall.MatchString(callee) || idCall.MatchString(callee) || flaggedCall.MatchString(callee) && strings.Contains(text, "i1 false)")
	}
	return slices.Contains(totalOpcodes, in.opcode) && !strings.Contains(text, "@") && !fastMath.MatchString(text) || in.opcode == "shufflevector"
}

// vectorLength is 0 for a type that is no vector.
func vectorLength(typ string) int {
	count, _, _ := strings.Cut(typ, " x ")
	length, _ := strconv.Atoi(strings.TrimPrefix(count, "<"))
	return max(length, 0)
}

var (
	isOddType = regexp.MustCompile(`\bi([1-79]|1[0-57-9]|2\d|3[013-9]|[45]\d|6[0-35-9])\b|<3 x|[{]|^(volatile )?%`)
	fastMath  = regexp.MustCompile(`\b(fast|nnan|ninf|nsz)\b`)
	intType   = regexp.MustCompile(`\bi(\d+)>?$`)
)

// elementBits is the width of an integer type, or of a vector's integers, and otherwise 0.
func elementBits(typ string) int {
	match := intType.FindStringSubmatch(typ)
	if match == nil {
		return 0
	}
	bits, _ := strconv.Atoi(match[1])
	return bits
}

// isBelow reports whether a value is a constant, or a vector of them, from 0 up to a limit.
func isBelow(value string, limit int) bool {
	elements := []string{value}
	if matches := constant.FindAllStringSubmatch(value, -1); matches != nil {
		elements = nil
		for _, match := range matches {
			elements = append(elements, match[1])
		}
	}
	return !slices.ContainsFunc(elements, func(element string) bool {
		n, err := strconv.Atoi(element)
		return err != nil || n < 0 || n >= limit
	})
}

// narrowResult makes a translation hand over only the low half of a 16-bit
// result, since another is free to leave anything in the rest.
func narrowResult(f *prog.Function, definition *llvmir.Function) {
	if definition == nil || !slices.Contains([]string{"i16", "half", "bfloat"}, definition.ResultType()) {
		return
	}
	for _, in := range f.Instrs {
		for i := range in.Ops {
			if o := &in.Ops[i]; in.IsExit() && !in.Op.Takes(isa.Callee) && o.Reg == isa.V(0, 1) {
				o.Reg.Part = isa.Lo16
			}
		}
	}
}
