// Package change finds which instructions a pass touched, however it
// renumbered the virtual registers.
package change

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A Change marks, in layout order, the instructions of each side that have no
// equal in the other. The zero value is ready for Find, which reuses its storage.
type Change struct {
	Before, After Side
	// Reshaped says that the sides differ in more than instructions: in their
	// number of blocks, or in MODE.
	Reshaped bool
}

// A Side is one of the two functions.
type Side struct {
	Instrs  []*prog.Instr
	Touched []bool
	Count   int // of the touched

	function *prog.Function
	outlines []outline
	partner  []int32 // by virtual register: one more than its number on the other side
}

// An outline is equal in instructions that are alike, and seldom in others.
type outline uint32

// outlineOf includes whether in opens a block, so that a move across a boundary shows.
func outlineOf(in *prog.Instr, opensBlock bool) outline {
	o := outline(len(in.Op.Name))<<24 | outline(len(in.Ops))<<16
	if len(in.Ops) > 0 {
		o |= outline(in.Ops[0].Reg.File) << 8
	}
	if opensBlock {
		o |= 1
	}
	return o
}

// lookahead bounds the search for the next common instruction. Giving up early
// only marks more instructions as touched.
const lookahead = 24

// Between is Find on a new Change.
func Between(before, after *prog.Function) *Change {
	c := new(Change)
	c.Find(before, after)
	return c
}

// Find aligns two functions.
func (c *Change) Find(before, after *prog.Function) {
	c.Before.load(before)
	c.After.load(after)
	c.Reshaped = len(before.Blocks) != len(after.Blocks) || before.Mode != after.Mode
	for i, j, nearest := 0, 0, 0; i < len(c.Before.Instrs) && j < len(c.After.Instrs); i, j = i+1, j+1 {
		skipBefore, skipAfter, ok := c.nextPair(i, j, nearest)
		if nearest = lookahead - 2; ok { // one step on, only the farthest pairs are new
			i, j, nearest = i+skipBefore, j+skipAfter, 0
			c.pair(i, j)
		}
	}
}

// IsEmpty reports whether the two functions are the same code.
func (c *Change) IsEmpty() bool { return c.Before.Count == 0 && c.After.Count == 0 && !c.Reshaped }

func (s *Side) load(f *prog.Function) {
	s.function, s.Count = f, f.NumInstrs()
	s.Instrs, s.outlines, s.Touched = resized(s.Instrs, s.Count), resized(s.outlines, s.Count), resized(s.Touched, s.Count)
	s.partner = append(s.partner[:0], make([]int32, len(f.VRegs))...)
	n := 0
	for b := range f.Blocks {
		instrs := f.Blocks[b].Instrs
		for i := range instrs {
			s.Instrs[n], s.outlines[n], s.Touched[n] = &instrs[i], outlineOf(&instrs[i], i == 0), true
			n++
		}
	}
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// nextPair finds the nearest instructions from i and j on that are alike,
// leaving out the pairs that are nearer than that.
func (c *Change) nextPair(i, j, nearest int) (skipBefore, skipAfter int, ok bool) {
	before, after := c.Before.outlines[i:], c.After.outlines[j:]
	for distance := nearest; distance < lookahead; distance++ {
		last := min(distance, len(before)-1)
		for a, x := range before[:last+1] {
			if b := uint(distance - a); b < uint(len(after)) && x == after[b] && c.matches(c.Before.Instrs[i+a], c.After.Instrs[j+int(b)]) {
				return a, int(b), true
			}
		}
	}
	return 0, 0, false
}

// matches compares two instructions, under the pairing of
// virtual registers so far. Liveness flags do not count.
func (c *Change) matches(x, y *prog.Instr) bool {
	sameOpcode := x.Op == y.Op || x.Op.Kind == isa.Unmodelled && x.Op.Name == y.Op.Name
	if !sameOpcode || x.Flags != y.Flags || len(x.Ops) != len(y.Ops) {
		return false
	}
	before, after, theirs := c.Before.function, c.After.function, y.Ops[:len(x.Ops)]
	for n := range x.Ops {
		var same bool
		switch a, b := &x.Ops[n], &theirs[n]; {
		case a.Kind|b.Kind == prog.Immediate:
			same = a.Imm == b.Imm
		case a.Kind != b.Kind || a.Reg.File != b.Reg.File || a.Sub != b.Sub || (a.Flags^b.Flags)&(prog.Def|prog.Undef) != 0:
		case a.Kind == prog.Symbolic:
			same = before.Symbols[a.Imm] == after.Symbols[b.Imm]
		case a.Reg.File == isa.Virtual:
			forward, backward := c.Before.partner[a.Reg.Index], c.After.partner[b.Reg.Index]
			same = forward == b.Reg.Index+1 || forward|backward == 0 && sameBank(before.VRegs[a.Reg.Index], after.VRegs[b.Reg.Index])
		default:
			same = a.Imm == b.Imm && a.Reg == b.Reg
		}
		if !same {
			return false
		}
	}
	return true
}

func sameBank(a, b *isa.Class) bool {
	return a == b || a != nil && b != nil && a.File == b.File && a.Bits == b.Bits
}

func (c *Change) pair(i, j int) {
	x, y := c.Before.Instrs[i], c.After.Instrs[j]
	for n := range x.Ops {
		if a := &x.Ops[n].Reg; a.File == isa.Virtual {
			b := &y.Ops[n].Reg
			if c.Before.partner[a.Index] != b.Index+1 && c.Before.partner[a.Index]|c.After.partner[b.Index] != 0 {
				return // one register stands for two within this instruction
			}
			c.Before.partner[a.Index], c.After.partner[b.Index] = b.Index+1, a.Index+1
		}
	}
	c.Before.Touched[i], c.After.Touched[j] = false, false
	c.Before.Count--
	c.After.Count--
}

// Touches reports whether the instruction with that index is touched. Those of
// callees, which come after the function's own, never are.
func (s *Side) Touches(index int32) bool {
	return uint(index) < uint(len(s.Touched)) && s.Touched[index]
}

// Opcodes lists the opcodes of the touched instructions, in layout order.
func (s *Side) Opcodes() []*isa.Opcode {
	opcodes := make([]*isa.Opcode, 0, s.Count)
	for i, in := range s.Instrs {
		if s.Touched[i] {
			opcodes = append(opcodes, in.Op)
		}
	}
	return opcodes
}

// A Rewrite is a Change reduced to the opcodes that went and came. One that
// only moved, or got other operands, is on both sides.
type Rewrite struct{ Removed, Added []string }

// Rewrite sums c up, with each list sorted.
func (c *Change) Rewrite() Rewrite {
	names := func(s *Side) []string {
		var names []string
		for _, op := range s.Opcodes() {
			names = append(names, op.Name)
		}
		slices.Sort(names)
		return names
	}
	return Rewrite{names(&c.Before), names(&c.After)}
}

// Identical reports whether two functions are equal down to register numbers
// and liveness flags. It is much cheaper than Find.
func Identical(before, after *prog.Function) bool {
	return before.Mode == after.Mode && slices.Equal(before.VRegs, after.VRegs) && slices.Equal(before.Symbols, after.Symbols) &&
		slices.EqualFunc(before.Blocks, after.Blocks, func(a, b prog.Block) bool {
			return slices.Equal(a.Succs, b.Succs) && slices.Equal(a.LiveIns, b.LiveIns) &&
				slices.EqualFunc(a.Instrs, b.Instrs, func(x, y prog.Instr) bool {
					return x.Op == y.Op && x.Flags == y.Flags && slices.Equal(x.Ops, y.Ops)
				})
		})
}
