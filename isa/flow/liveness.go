package flow

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A Set is the registers that are live at some point. Physical registers are
// tracked word by word, virtual ones whole.
type Set struct {
	Phys PhysSet
	virt []uint64
	bit  []int32 // the place in virt of each virtual register
}

// Has reports whether any part of r is live. Virtual registers that are newer
// than the analysis never are.
func (s *Set) Has(r isa.Reg) bool {
	if !r.IsVirtual() {
		return s.Phys.Has(r)
	}
	word, mask := s.locate(r)
	return word != nil && *word&mask != 0
}

// Add makes r live.
func (s *Set) Add(r isa.Reg) {
	if !r.IsVirtual() {
		s.Phys.Add(r)
	} else if word, mask := s.locate(r); word != nil {
		*word |= mask
	}
}

// Remove makes r dead.
func (s *Set) Remove(r isa.Reg) {
	if !r.IsVirtual() {
		s.Phys.Remove(r)
	} else if word, mask := s.locate(r); word != nil {
		*word &^= mask
	}
}

func (s *Set) locate(r isa.Reg) (word *uint64, mask uint64) {
	if int(r.Index) >= len(s.bit) || int(s.bit[r.Index]/64) >= len(s.virt) {
		return nil, 0
	}
	return &s.virt[s.bit[r.Index]/64], 1 << (s.bit[r.Index] % 64)
}

// StepBack turns what is live after in into what is live before it. A PHI
// reads its values in the predecessors, not here.
func (s *Set) StepBack(in *prog.Instr) {
	for i := range in.Ops {
		if o := &in.Ops[i]; Overwrites(o) {
			s.Remove(o.Reg)
		}
	}
	if in.Op.Kind == isa.Phi {
		return
	}
	for i := range in.Ops {
		if o := &in.Ops[i]; NeedsValue(o) {
			s.Add(o.Reg)
		}
	}
}

// Overwrites reports whether o is a definition that leaves nothing of its
// register's earlier value. As in LLVM, lanes are not told apart.
func Overwrites(o *prog.Operand) bool {
	return o.Flags&prog.Def != 0 && o.Reg.Part == isa.Whole && (o.Sub.IsWhole() || o.Flags&prog.Undef != 0)
}

// NeedsValue reports whether o reads a value from outside its bundle.
func NeedsValue(o *prog.Operand) bool {
	return o.Kind == prog.Register && o.Flags&(prog.Def|prog.Undef|prog.Internal) == 0
}

// Liveness says what is live at the ends of each block. It comes from the
// instructions alone, not from LiveIns or from killed and dead flags.
type Liveness struct {
	in, out []Set
	bit     []int32
}

// NewLiveness analyses f. The value that a PHI takes from a block is live out
// of that block; the PHI's result is not live into its own.
func NewLiveness(f *prog.Function, g *Graph) *Liveness {
	bit, crossing := numberVirtuals(f)
	n, words := len(f.Blocks), (crossing+63)/64
	sets, slab := make([]Set, 3*n), make([]uint64, 3*n*words)
	for i := range sets {
		sets[i].bit, sets[i].virt = bit, slab[i*words:(i+1)*words]
	}
	l, written := &Liveness{in: sets[:n], out: sets[n : 2*n], bit: bit}, sets[2*n:]
	for b := range f.Blocks {
		l.summarise(f, b, &written[b])
	}
	l.propagate(g, written)
	return l
}

// In is what is live on entry to block b. The caller must not change it.
func (l *Liveness) In(b int) *Set { return &l.in[b] }

// Out is what is live on leaving block b. The caller must not change it.
func (l *Liveness) Out(b int) *Set { return &l.out[b] }

// StartAtEnd sets s to Out(b), ready to StepBack through the block. It reuses
// the memory of s, which may be a zero Set.
func (l *Liveness) StartAtEnd(b int, s *Set) {
	words := (len(l.bit) + 63) / 64
	s.Phys, s.bit, s.virt = l.out[b].Phys, l.bit, slices.Grow(s.virt[:0], words)[:words]
	clear(s.virt[copy(s.virt, l.out[b].virt):])
}

// numberVirtuals gives the lowest bits to the registers that cross the edge of
// a block, so that the blocks' sets need no room for the rest.
func numberVirtuals(f *prog.Function) (bit []int32, crossing int) {
	const crosses = -1
	bit = make([]int32, len(f.VRegs)) // at first, one more than the block that last wrote the register
	for b, in := range f.Instrs {
		for i := len(in.Ops) - 1; i >= 0; i-- {
			o := &in.Ops[i]
			switch {
			case !o.Reg.IsVirtual() || bit[o.Reg.Index] == crosses:
			case NeedsValue(o) && (bit[o.Reg.Index] != int32(b+1) || in.Op.Kind == isa.Phi):
				bit[o.Reg.Index] = crosses
				crossing++
			case Overwrites(o) && o.Flags&prog.Implicit == 0:
				bit[o.Reg.Index] = int32(b + 1)
			}
		}
	}
	low, high := int32(0), int32(crossing)
	for r := range bit {
		if bit[r] == crosses {
			bit[r], low = low, low+1
		} else {
			bit[r], high = high, high+1
		}
	}
	return bit, crossing
}

func (l *Liveness) summarise(f *prog.Function, b int, written *Set) {
	instrs := f.Blocks[b].Instrs
	for i := len(instrs) - 1; i >= 0; i-- {
		in := &instrs[i]
		l.in[b].StepBack(in)
		for j := range in.Ops {
			switch o := &in.Ops[j]; {
			case Overwrites(o):
				written.Add(o.Reg)
			case in.Op.Kind == isa.Phi && NeedsValue(o) && j+1 < len(in.Ops) && in.Ops[j+1].Kind == prog.BlockRef:
				l.out[in.Ops[j+1].Imm].Add(o.Reg)
			}
		}
	}
}

func (l *Liveness) propagate(g *Graph, written []Set) {
	stale := slices.Repeat([]bool{true}, len(written))
	visit := func(b int) (passedOn bool) {
		if !stale[b] {
			return false
		}
		stale[b] = false
		in := &l.in[b]
		addExcept(in.Phys[:], l.out[b].Phys[:], written[b].Phys[:])
		addExcept(in.virt, l.out[b].virt, written[b].virt)
		for _, pred := range g.Preds(b) {
			out := &l.out[pred]
			if addExcept(out.Phys[:], in.Phys[:], out.Phys[:])|addExcept(out.virt, in.virt, out.virt) != 0 {
				stale[pred], passedOn = true, true
			}
		}
		return passedOn
	}
	for again := true; again; {
		again = false
		for _, b := range slices.Backward(g.Order) {
			again = visit(b) || again
		}
		for b := len(stale) - 1; b >= 0; b-- { // unreachable blocks too
			again = visit(b) || again
		}
	}
}

// addExcept adds to dst what is in src but not in except, and is non-zero if
// there was any.
func addExcept(dst, src, except []uint64) (added uint64) {
	for i := range dst {
		more := src[i] &^ except[i]
		dst[i] |= more
		added |= more
	}
	return added
}
