package main

import (
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// A node is one vector register's worth of 32-bit lanes. A bit is held as a
// lane of all zeros or all ones.
type node struct {
	// text is the assembly, one instruction a line, with the operands %0 to %2
	// and the result %d. A "%h" before any of them means its half-width name.
	text string
	args [3]*node

	memory   string // the address of a parameter or a constant, instead of text
	constant bool
	value    uint32
	tied     bool // the result starts out as a copy of operand 2
	folds    bool // operand 0 may be a memory operand
}

// A unit is a vector instruction set.
type unit struct {
	name          string
	lanes         int
	full, half    string // the prefixes of register names
	move          string
	numRegisters  int
	hasMaskRegs   bool
	logicalSuffix string
}

var units = []*unit{
	{name: "avx2", lanes: 8, full: "Y", half: "X", move: "VMOVDQU", numRegisters: 16},
	{name: "avx512", lanes: 16, full: "Z", half: "Y", move: "VMOVDQU32", numRegisters: 32, hasMaskRegs: true, logicalSuffix: "D"},
}

// A graph builds the nodes of one kernel. It shares equal nodes and folds
// constants, which is what makes 64-bit operations on 32-bit values cheap.
type graph struct {
	*unit
	pool     *constantPool
	nodes    map[node]*node
	computed map[value]floats // what float instructions left, before it became a value
}

func (g *graph) intern(n node) *node {
	if g.nodes[n] == nil {
		g.nodes[n] = &n
	}
	return g.nodes[n]
}

func (g *graph) k(value uint32) *node {
	lanes := [16]uint32{}
	for i := range lanes {
		lanes[i] = value
	}
	return g.intern(node{memory: g.pool.address(lanes), constant: true, value: value})
}

// table is a constant whose lane i is of(i).
func (g *graph) table(of func(i int) int) *node {
	lanes := [16]uint32{}
	for i := range lanes {
		lanes[i] = uint32(of(i))
	}
	return g.intern(node{memory: g.pool.address(lanes)})
}

func (n *node) is(value uint32) bool { return n.constant && n.value == value }

// raw is any instruction sequence that reads its operands before it writes %d.
func (g *graph) raw(text string, args ...*node) *node {
	n := node{text: text}
	copy(n.args[:], args)
	return g.intern(n)
}

// op is "a mnemonic b". Go's assembler lists operands in reverse.
func (g *graph) op(mnemonic string, a, b *node) *node {
	return g.intern(node{text: mnemonic + " %0, %1, %d", args: [3]*node{b, a}, folds: true})
}

// commuting is op, with the operand that is in memory put where it can stay there.
func (g *graph) commuting(mnemonic string, a, b *node) *node {
	if a.memory != "" && b.memory == "" {
		a, b = b, a
	}
	return g.op(mnemonic, a, b)
}

// algebraic folds constants and drops a neutral operand.
func (g *graph) algebraic(mnemonic string, a, b *node, neutral uint32, fold func(a, b uint32) uint32) *node {
	switch {
	case a.constant && b.constant:
		return g.k(fold(a.value, b.value))
	case a.is(neutral):
		return b
	case b.is(neutral):
		return a
	}
	return g.commuting(mnemonic, a, b)
}

const ones = ^uint32(0)

func (g *graph) add(a, b *node) *node {
	return g.algebraic("VPADDD", a, b, 0, func(a, b uint32) uint32 { return a + b })
}

func (g *graph) sub(a, b *node) *node {
	if b.constant {
		return g.add(a, g.k(-b.value))
	}
	return g.op("VPSUBD", a, b)
}

func (g *graph) mul(a, b *node) *node {
	if a.is(0) || b.is(0) {
		return g.k(0)
	}
	return g.algebraic("VPMULLD", a, b, 1, func(a, b uint32) uint32 { return a * b })
}

func (g *graph) and(a, b *node) *node {
	if a.is(0) || b.is(0) {
		return g.k(0)
	}
	return g.algebraic("VPAND"+g.logicalSuffix, a, b, ones, func(a, b uint32) uint32 { return a & b })
}

func (g *graph) or(a, b *node) *node {
	return g.algebraic("VPOR"+g.logicalSuffix, a, b, 0, func(a, b uint32) uint32 { return a | b })
}

func (g *graph) xor(a, b *node) *node {
	return g.algebraic("VPXOR"+g.logicalSuffix, a, b, 0, func(a, b uint32) uint32 { return a ^ b })
}

func (g *graph) not(a *node) *node {
	if inverse := a.inverse(); inverse != nil {
		return inverse
	}
	return g.xor(a, g.k(ones))
}

// inverse is the node that n is the complement of, or nil.
func (n *node) inverse() *node {
	if strings.HasPrefix(n.text, "VPXOR") && n.args[0].is(ones) {
		return n.args[1]
	}
	return nil
}

// shift is "VPSLL", "VPSRL" or "VPSRA". A count above 31 shifts every bit out.
func (g *graph) shift(stem string, a, count *node) *node {
	switch {
	case count.is(0) || a.is(0):
		return a
	case !count.constant:
		return g.op(stem+"VD", a, count)
	case count.value > 31 && stem != "VPSRA":
		return g.k(0)
	}
	return g.raw(fmt.Sprintf("%sD $%d, %%0, %%d", stem, min(count.value, 31)), a)
}

func (g *graph) shl(a *node, n uint32) *node { return g.shift("VPSLL", a, g.k(n)) }
func (g *graph) shr(a *node, n uint32) *node { return g.shift("VPSRL", a, g.k(n)) }
func (g *graph) sign(a *node) *node          { return g.shift("VPSRA", a, g.k(31)) }

// compare runs a comparison whose elements are "D" or "Q" wide.
func (g *graph) compare(mnemonic, element string, a, b *node) *node {
	if !g.hasMaskRegs {
		return g.op(mnemonic, a, b)
	}
	return g.intern(node{text: mnemonic + " %0, %1, K1\nVPMOVM2" + element + " K1, %d", args: [3]*node{b, a}, folds: true})
}

func (g *graph) eq(a, b *node) *node {
	if a == b {
		return g.k(ones)
	}
	return g.compare("VPCMPEQD", "D", a, b)
}

func (g *graph) ltS(a, b *node) *node { return g.compare("VPCMPGTD", "D", b, a) }

func (g *graph) ltU(a, b *node) *node {
	if b.is(0) || a == b {
		return g.k(0)
	}
	return g.not(g.eq(g.op("VPMAXUD", a, b), a))
}

func (g *graph) choose(condition, yes, no *node) *node {
	switch {
	case condition.is(0) || yes == no:
		return no
	case condition.is(ones):
		return yes
	case condition.inverse() != nil:
		return g.choose(condition.inverse(), no, yes)
	case no.is(0):
		return g.and(condition, yes)
	case g.hasMaskRegs:
		return g.intern(node{text: "VPTERNLOGD $0xca, %0, %1, %d", args: [3]*node{no, yes, condition}, tied: true, folds: true})
	}
	return g.intern(node{text: "VBLENDVPS %2, %0, %1, %d", args: [3]*node{yes, no, condition}, folds: true})
}

// A constantPool holds the constant vectors of all kernels.
type constantPool struct {
	names map[[16]uint32]string
	data  listing
}

func (p *constantPool) address(lanes [16]uint32) string {
	if p.names[lanes] == "" {
		name := fmt.Sprintf("k%x<>", xxhash.Sum64String(fmt.Sprint(lanes))>>24)
		p.names[lanes] = name + "(SB)"
		for i := 0; i < len(lanes); i += 2 {
			p.data.line("DATA %s+%d(SB)/8, $0x%08x%08x", name, 4*i, lanes[i+1], lanes[i])
		}
		p.data.line("GLOBL %s(SB), RODATA|NOPTR, $64\n", name)
	}
	return p.names[lanes]
}
