package mir

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A parser reads one function.
type parser struct {
	*reader
	scanner
	f *prog.Function
	h *header

	denseLimit int // registers numbered above it are renumbered
	named      map[string]isa.Reg
	namedRegs  []namedReg
	slots      map[stackKey]int
	anyStack   bool // there is no header, so stack objects need no declaration
	symbols    map[string]int

	hasStandIns bool // some class is not modelled

	labels   []label
	inBundle bool
	opaque   bool // the instruction being read has an operand that is not modelled
}

// A label is how the file introduced a block.
type label struct {
	number, at, firstInstr int
	listsSuccs             bool
}

func newParser(r *reader, f *prog.Function, h *header, bodyBytes int) *parser {
	return &parser{reader: r, f: f, h: h, denseLimit: 1024 + bodyBytes/2}
}

func (p *parser) fail(format string, args ...any) { p.failAt(p.at, format, args...) }

// expected fails, saying what stands at the cursor instead.
func (p *parser) expected(what string) {
	if p.peek() == '\n' {
		p.fail("expected %s before the end of the line", what)
	}
	rest, _, _ := strings.Cut(p.src[p.at:], "\n")
	p.fail("expected %s, found %.24q", what, rest)
}

func (p *parser) body(start, end int) {
	p.scanner, p.instrs, p.f.Blocks = scanner{src: p.text[:end], at: start}, p.instrs[:0], nil
	for p.at < end {
		switch c := p.peek(); {
		case c == '\n':
			p.at++
		case c == '#':
			p.skipLine()
		case c == '}' && p.inBundle:
			p.at++
			p.inBundle = false
		case c == 'b' && p.skip("bb."):
			p.blockLabel()
		case c == 's' && p.skip("successors:"):
			p.successors()
		case c == 'l' && p.skip("liveins:"):
			p.blockLiveIns()
		default:
			p.block()
			p.instrs = append(p.instrs, p.instruction())
		}
	}
	if p.at = end; p.inBundle {
		p.fail("the bundle has no closing brace")
	}
	p.block()
	instrs := slices.Clone(p.instrs)
	for b := len(p.labels) - 1; b >= 0; b-- {
		first := p.labels[b].firstInstr
		p.f.Blocks[b].Instrs, instrs = slices.Clip(instrs[first:]), instrs[:first]
	}
	p.resolveBlocks()
	p.resolveVirtuals()
}

// block is the block being read. The first needs no label.
func (p *parser) block() *prog.Block {
	if len(p.labels) == 0 {
		p.labels, p.f.Blocks = append(p.labels, label{at: p.at}), append(p.f.Blocks, prog.Block{})
	}
	return &p.f.Blocks[len(p.f.Blocks)-1]
}

func (p *parser) number(what string) int {
	start := p.at
	for isDigit(p.here()) {
		p.at++
	}
	n, ok := natural(p.src[start:p.at])
	if !ok {
		p.at = start
		p.expected(what)
	}
	return n
}

func (p *parser) blockLabel() {
	l := label{at: p.at - len("bb."), firstInstr: len(p.instrs)}
	l.number = p.number("a block number")
	start := p.at
	p.until(":")
	name := strings.TrimRight(p.src[start:p.at], " \t")
	switch {
	case !p.accept(':'):
		p.expected("a colon after the block's label")
	case p.inBundle:
		p.failAt(l.at, "the bundle before this block has no closing brace")
	case len(p.labels) == MaxBlocks:
		p.failAt(l.at, "the function has more than the limit of %d blocks", MaxBlocks)
	}
	p.labels, p.f.Blocks = append(p.labels, l), append(p.f.Blocks, prog.Block{Name: name})
}

// list reads items that commas separate, up to the end of the line.
func (p *parser) list(item func()) {
	for more := p.peek() != '\n'; more; more = p.accept(',') {
		p.peek()
		item()
	}
	if p.peek() != '\n' {
		p.expected("a comma")
	}
}

func (p *parser) blockNumber() int {
	n := p.number("a block number")
	p.name()
	return n
}

func (p *parser) successors() {
	block := p.block()
	p.labels[len(p.labels)-1].listsSuccs = true
	p.list(func() {
		if !p.skip("%bb.") {
			p.expected("a block")
		}
		block.Succs = append(block.Succs, p.blockNumber())
		if p.accept('(') {
			weight, err := strconv.ParseUint(p.word(), 0, 32)
			if err != nil || !p.accept(')') {
				p.fail("the branch probability is not a 32-bit number in brackets")
			}
			block.Weights = append(block.Weights, uint32(weight))
		}
	})
	if len(block.Weights) != len(block.Succs) {
		block.Weights = nil
	}
}

// blockLiveIns takes a register with a lane mask whole, as LLVM's verifier does.
func (p *parser) blockLiveIns() {
	block := p.block()
	p.list(func() {
		at := p.at
		if !p.accept('$') {
			p.expected("a physical register")
		}
		if reg, _ := p.physical(p.word(), at); reg.IsPhysical() {
			block.LiveIns = append(block.LiveIns, reg)
		}
		if p.accept(':') {
			p.word()
		}
	})
}

// resolveBlocks turns the file's block numbers into places in the layout.
func (p *parser) resolveBlocks() {
	index := make(map[int]int, len(p.labels))
	for b, l := range p.labels {
		if _, taken := index[l.number]; taken {
			p.failAt(l.at, "bb.%d is defined twice", l.number)
		}
		index[l.number] = b
	}
	resolve := func(number int, pos prog.Pos) int {
		b, ok := index[number]
		if !ok {
			panic(&prog.Error{File: p.file, Pos: pos, Cause: "there is no block bb." + strconv.Itoa(number)})
		}
		return b
	}
	for _, in := range p.f.Instrs {
		for i := range in.Ops {
			if o := &in.Ops[i]; o.Kind == prog.BlockRef {
				o.Imm = int64(resolve(int(o.Imm), in.Pos))
			}
		}
	}
	for b, l := range p.labels {
		block := &p.f.Blocks[b]
		for i, number := range block.Succs {
			block.Succs[i] = resolve(number, p.position(l.at))
		}
		if !l.listsSuccs {
			block.Succs = impliedSuccs(p.f, b)
		}
	}
}

// impliedSuccs are the successors that LLVM gives a block that lists none.
func impliedSuccs(f *prog.Function, b int) []int {
	var succs []int
	add := func(succ int) {
		if !slices.Contains(succs, succ) {
			succs = append(succs, succ)
		}
	}
	fallsThrough := true
	for i := range f.Blocks[b].Instrs {
		in := &f.Blocks[b].Instrs[i]
		if in.Op.Kind == isa.Phi || isDebug(in.Op) || in.Op.Name == "G_PHI" {
			continue
		}
		fallsThrough = !in.EndsFlow() && (in.Op.Kind != isa.Unmodelled || !unmodelledBarriers[in.Op.Name])
		for j := range in.Ops {
			if in.Ops[j].Kind == prog.BlockRef {
				add(int(in.Ops[j].Imm))
			}
		}
	}
	if fallsThrough && b+1 < len(f.Blocks) {
		add(b + 1)
	}
	return succs
}

var unmodelledBarriers = map[string]bool{
	"S_BRANCH": true, "S_ENDPGM": true, "S_ENDPGM_SAVED": true, "S_SETPC_B64": true, "S_SETPC_B64_return": true, "G_BR": true,
	"SI_RETURN": true, "SI_RETURN_TO_EPILOG": true, "SI_TCRETURN": true, "SI_TCRETURN_GFX": true,
}

func isDebug(op *isa.Opcode) bool { return strings.HasPrefix(op.Name, "DBG_") }
