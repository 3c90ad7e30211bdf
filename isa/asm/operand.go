package asm

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// An operand is as it was written, before an opcode gives it a type.
type operand struct {
	kind   operandKind
	pos    prog.Pos
	reg    isa.Reg
	value  int64
	float  float64
	symbol prog.Symbol
	mods   int64
}

type operandKind uint8

const (
	isRegister operandKind = iota
	isInteger
	isFloat
	isSymbol
	isOff        // an address part that is left out
	isUnresolved // a value that depends on a label, or on a name that nothing defines
)

var namedRegisters = func() map[string]isa.Reg {
	regs := map[string]isa.Reg{
		"m0": isa.M0, "null": isa.Null, "scc": isa.SCC, "src_scc": isa.SCC,
		"vccz": isa.VCCZ, "src_vccz": isa.VCCZ, "execz": isa.ExecZ, "src_execz": isa.ExecZ,
	}
	for name, pair := range map[string]isa.Reg{"vcc": isa.VCC, "exec": isa.Exec, "flat_scratch": isa.FlatScratch, "xnack_mask": isa.XnackMask} {
		regs[name], regs[name+"_lo"], regs[name+"_hi"] = pair, pair.Slice(0, 1), pair.Slice(1, 1)
	}
	for _, name := range []string{"shared_base", "shared_limit", "private_base", "private_limit"} {
		regs[name], regs["src_"+name] = isa.SpecialRegs["src_"+name], isa.SpecialRegs["src_"+name]
	}
	return regs
}()

// hasAnySize reports whether r is spelled the same as one word and as two.
func hasAnySize(r isa.Reg) bool {
	return r.File == isa.SGPR && isa.Null.Index <= r.Index && r.End() <= isa.PrivateLimit.End()
}

// A bank is a run of registers that are named by a prefix and a number.
type bank struct {
	first isa.Reg
	size  int64
}

var banks = map[string]bank{
	"s": {isa.S(0, 1), isa.NumSGPRs}, "v": {isa.V(0, 1), isa.NumVGPRs}, "ttmp": {isa.TTMP, int64(isa.TTMP.Words)},
	"a": {isa.A(0, 1), isa.NumVGPRs}, "acc": {isa.A(0, 1), isa.NumVGPRs},
}

// ParseRegister reads a register as assembly spells it, such as v1, s[4:5] or vcc.
func ParseRegister(text string) (r isa.Reg, err error) {
	defer catch(func(failure *prog.Error) { err = errors.New(failure.Cause) })
	c := cursor{text: text}
	r, ok := new(symbols).register(&c)
	if !ok || !c.atEnd() {
		return r, fmt.Errorf("%q is no register", text)
	}
	return r, nil
}

// register takes a register, if one comes next.
func (s *symbols) register(c *cursor) (r isa.Reg, ok bool) {
	ahead, pos := *c, c.pos()
	word := ahead.word()
	if r, ok = namedRegisters[word]; ok {
		*c = ahead
		return r, true
	}
	word, half, _ := strings.Cut(word, ".")
	prefix := strings.TrimRight(word, "0123456789")
	b, ok := banks[prefix]
	first, err := strconv.ParseInt(word[len(prefix):], 10, 64)
	last := first
	switch {
	case ok && word == prefix && ahead.accept("["):
		first = s.integer(&ahead)
		if last = first; ahead.accept(":") {
			last = s.integer(&ahead)
		}
		ahead.expect("]")
	case !ok || word == prefix || half != "" && half != "l" && half != "h":
		return r, false
	case err != nil:
		first = -1
	}
	const maxWords = 32
	if first < 0 || last < first || last >= b.size || last-first >= maxWords {
		fail(pos, "register out of range: %s0 to %s%d exist, in tuples of up to %d", prefix, prefix, b.size-1, maxWords)
	}
	*c = ahead
	r = b.first.Slice(int(first), int(last-first+1))
	if half != "" {
		r.Part = isa.Lo16 + isa.Part(truth(half == "h"))
	}
	return r, true
}

// registerList reads a tuple that is written as [s0, s1].
func (s *symbols) registerList(c *cursor) (tuple isa.Reg) {
	for more := true; more; more = c.accept(",") {
		pos := c.pos()
		switch r, ok := s.register(c); {
		case ok && tuple.Words == 0:
			tuple = r
		case ok && r == tuple.Slice(int(tuple.Words), 1):
			tuple.Words++
		default:
			fail(pos, "expected the next register of the tuple")
		}
	}
	c.expect("]")
	return tuple
}

// acceptCall takes the start of name(...).
func (c *cursor) acceptCall(name string) bool {
	ahead := *c
	found := c.sees(name) && ahead.word() == name && ahead.accept("(")
	if found {
		*c = ahead
	}
	return found
}

// negatesSource reports whether a minus sign comes next that is a modifier, not
// part of a number.
func (s *symbols) negatesSource(c cursor) bool {
	if !c.accept("-") {
		return false
	}
	_, isReg := s.register(&c)
	return isReg || c.sees("|") || c.acceptCall("abs")
}

func (s *symbols) operand(c *cursor) operand {
	o := operand{pos: c.pos()}
	var closers []string
	opens := func(found bool, mod int64, closer string) {
		if found {
			o.mods, closers = o.mods|mod, append(closers, closer)
		}
	}
	opens(s.negatesSource(*c) && c.accept("-"), isa.ModNeg, "")
	opens(c.acceptCall("neg"), isa.ModNeg, ")")
	opens(c.acceptCall("sext"), isa.ModSext, ")")
	opens(c.acceptCall("abs"), isa.ModAbs, ")")
	opens(c.accept("|"), isa.ModAbs, "|")
	s.bareOperand(c, &o)
	for _, closer := range slices.Backward(closers) {
		c.expect(closer)
	}
	return o
}

func (s *symbols) bareOperand(c *cursor, o *operand) {
	var ok bool
	if o.reg, ok = s.register(c); ok {
		return
	}
	if o.float, ok = c.float(); ok {
		o.kind = isFloat
		return
	}
	ahead := *c
	switch name := ahead.name(); {
	case c.accept("["):
		o.reg = s.registerList(c)
	case name == "off":
		*c, o.kind = ahead, isOff
	case name == "SCRATCH_RSRC_DWORD0" || name == "SCRATCH_RSRC_DWORD1": // the loader defines these
		*c, o.kind, o.symbol = ahead, isSymbol, prog.Symbol{Text: "&" + name}
	case name != "" && ahead.sees("@"):
		*c, o.kind = ahead, isSymbol
		o.symbol = prog.Symbol{Global: name, Reloc: relocation(c)}
		if c.sees("+") || c.sees("-") {
			o.symbol.Offset = s.integer(c)
		}
	case encoders[name] != nil && ahead.accept("("):
		*c, o.kind = ahead, isInteger
		o.value = encoders[name](s, c)
		c.expect(")")
	default:
		read := s.expression
		if o.mods&isa.ModAbs != 0 {
			read = s.primary // the closing bar is no operator
		}
		n := read(c)
		if o.kind, o.value, o.symbol.Global = isInteger, n.value, n.needs; n.needs != "" {
			o.kind = isUnresolved
		}
	}
}

// constant is the immediate that MIR has for a number in an operand of a type.
func (o *operand) constant(t isa.Target, typ isa.Type) (value int64, fits bool) {
	isWide := typ.Words(t) == 2 && !typ.Packed
	switch {
	case o.kind == isFloat && isWide:
		if value = int64(math.Float64bits(o.float)); !t.IsInline(value, typ) {
			return value &^ math.MaxUint32, typ == isa.F64
		}
		return value, true
	case o.kind == isFloat && typ.Format == lane.Half:
		return int64(float16.Fromfloat32(float32(o.float)).Bits()), true
	case o.kind == isFloat && typ.Format == lane.BFloat:
		return bfloatConstant(t, float32(o.float)), true
	case o.kind == isFloat:
		return int64(int32(math.Float32bits(float32(o.float)))), true
	case typ == isa.F64 && !t.IsInline(o.value, typ) && isa.Fits(o.value, 32):
		return o.value << 32, true
	case isWide:
		return o.value, t.IsInline(o.value, typ) || isa.IsLiteral(o.value, typ)
	}
	return int64(int32(o.value)), isa.Fits(o.value, 32)
}

// bfloatConstant rounds to nearest even, but for the inline 1/(2π), which is cut short.
func bfloatConstant(t isa.Target, x float32) int64 {
	bits := int64(math.Float32bits(x))
	if !t.IsInline(bits, isa.F32) {
		bits += 0x7fff + bits>>16&1
	}
	return bits >> 16
}
