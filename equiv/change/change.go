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
	shapes   []uint64 // hashes that leave out the numbers of virtual registers
	partner  []int32  // by virtual register: one more than its number on the other side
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
	for i, j := 0, 0; i < len(c.Before.Instrs) && j < len(c.After.Instrs); i, j = i+1, j+1 {
		if skipBefore, skipAfter, ok := c.nextPair(i, j); ok {
			i, j = i+skipBefore, j+skipAfter
			c.pair(i, j)
		}
	}
}

// IsEmpty reports whether the two functions are the same code.
func (c *Change) IsEmpty() bool { return c.Before.Count == 0 && c.After.Count == 0 && !c.Reshaped }

func (s *Side) load(f *prog.Function) {
	s.function, s.Instrs, s.shapes, s.Touched = f, s.Instrs[:0], s.shapes[:0], s.Touched[:0]
	s.partner = append(s.partner[:0], make([]int32, len(f.VRegs))...)
	for b := range f.Blocks {
		instrs := f.Blocks[b].Instrs
		for i := range instrs {
			hash := s.shape(&instrs[i])
			if i == 0 {
				hash++ // so that moving an instruction across a block boundary shows
			}
			s.Instrs, s.shapes, s.Touched = append(s.Instrs, &instrs[i]), append(s.shapes, hash), append(s.Touched, true)
		}
	}
	s.Count = len(s.Instrs)
}

func (s *Side) shape(in *prog.Instr) uint64 {
	const prime = 0x100000001b3
	hash := uint64(len(in.Op.Name))
	for i := range in.Ops {
		hash = (hash ^ s.operandShape(in.Ops[i])) * prime
	}
	return hash << 1
}

func (s *Side) operandShape(o prog.Operand) uint64 {
	switch {
	case o.IsVirtual():
		o.Reg.Index = int32(s.function.File(o.Reg))
	case o.Kind == prog.Symbolic:
		o.Imm = 0 // each function numbers its own symbols
	}
	return o.Fingerprint()
}

// nextPair finds the nearest instructions from i and j on that are alike.
func (c *Change) nextPair(i, j int) (skipBefore, skipAfter int, ok bool) {
	before, after := c.Before.shapes[i:], c.After.shapes[j:]
	for distance := range lookahead {
		for a := max(0, distance-len(after)+1); a <= min(distance, len(before)-1); a++ {
			if b := distance - a; before[a] == after[b] && c.matches(c.Before.Instrs[i+a], c.After.Instrs[j+b]) {
				return a, b, true
			}
		}
	}
	return 0, 0, false
}

// matches compares two instructions of equal shape, under the pairing of
// virtual registers so far.
func (c *Change) matches(x, y *prog.Instr) bool {
	if x.Op.Name != y.Op.Name || x.Flags != y.Flags || len(x.Ops) != len(y.Ops) {
		return false
	}
	for n := range x.Ops {
		a, b := &x.Ops[n], &y.Ops[n]
		switch {
		case a.Kind != b.Kind || a.Reg.File != b.Reg.File:
			return false
		case a.Kind == prog.Symbolic && c.Before.function.Symbols[a.Imm] != c.After.function.Symbols[b.Imm]:
			return false
		case a.IsVirtual():
			forward, backward := c.Before.partner[a.Reg.Index], c.After.partner[b.Reg.Index]
			if forward != b.Reg.Index+1 && forward|backward != 0 {
				return false
			}
		}
	}
	return true
}

func (c *Change) pair(i, j int) {
	x, y := c.Before.Instrs[i], c.After.Instrs[j]
	for n := range x.Ops {
		if a, b := x.Ops[n].Reg, y.Ops[n].Reg; a.IsVirtual() {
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
