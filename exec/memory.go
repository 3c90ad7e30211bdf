package exec

import (
	"math/bits"

	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// Memory is what a wave loads from and stores to. An error stops the wave; if
// it is about one lane, the method sets Access.Blame.
type Memory interface {
	// Load fills Data, zero-extended, in the lanes and words of the access. It
	// leaves the rest alone, since Data may be the wave's own registers.
	Load(a *Access) error
	// Store writes Data, the lowest lane first.
	Store(a *Access) error
	// Update atomically replaces each lane's one or two words, lowest lane first.
	Update(a *Access, next func(n int, old lane.Word) lane.Word) error
}

// OpenLDS lets the fast engine reach LDS without going through Memory.
type OpenLDS = kernel.OpenLDS

// An Access is one instruction's traffic with memory. A scalar instruction
// comes as one lane for each dword.
type Access struct {
	Space  isa.Space
	Bytes  int // for each lane; at most 16
	Lanes  uint64
	Scalar bool

	Base     uint64
	Lo, Hi   *Vec // each lane's offset from Base
	IsNarrow bool // Hi is known to hold only zeros

	Data *[4]Vec
	// Undef holds the undefined bits of Data if HasUndef is set, and rubbish
	// otherwise. A load calls MarkUndefined.
	Undef    *[4]Vec
	HasUndef bool

	Blame int
}

// Address is the space and the address that lane n touches, with flat
// addresses resolved.
func (a *Access) Address(n int) (isa.Space, uint64) {
	space, address := a.Space, a.Sum(n)
	if space == isa.Flat {
		space = SpaceOf(address)
	}
	if space != isa.Global {
		address = uint64(uint32(address))
	}
	return space, address
}

// Sum is lane n's address as the instruction computes it.
func (a *Access) Sum(n int) uint64 { return a.Base + (uint64(a.Lo[n&63]) | uint64(a.Hi[n&63])<<32) }

// SpaceOf is the memory that a flat address leads to.
func SpaceOf(address uint64) isa.Space {
	switch address >> 32 {
	case micro.SharedAperture:
		return isa.Local
	case micro.PrivateAperture:
		return isa.Private
	}
	return isa.Global
}

// Words is the number of registers that each lane moves.
func (a *Access) Words() int { return (a.Bytes + 3) / 4 }

// EachLane yields the lanes of the access in rising order.
func (a *Access) EachLane(yield func(int) bool) { EachLane(a.Lanes)(yield) }

// MarkUndefined records the undefined bits of one word of lane n.
func (a *Access) MarkUndefined(word, n int, undef uint32) {
	if !a.HasUndef {
		a.HasUndef, *a.Undef = true, [4]Vec{}
	}
	a.Undef[word][n] = undef
}

// Word is one word of lane n's data.
func (a *Access) Word(word, n int) lane.Word {
	x := lane.Word{Val: uint64(a.Data[word][n])}
	if a.HasUndef {
		x.Undef = uint64(a.Undef[word][n])
	}
	return x
}

// DwordOffsets has 4n in lane n. The caller must not change it.
var DwordOffsets = func() (offsets Vec) {
	for n := range offsets {
		offsets[n] = 4 * uint32(n)
	}
	return offsets
}()

// accessMemory fills in the Access field by field,
// since copying one that was just put together stalls the processor.
func (w *Wave) accessMemory(op *micro.Op) Stop {
	if w.access == nil {
		w.access, w.staging = &Access{Undef: new([4]Vec)}, new([4]Vec)
	}
	a, base := w.access, w.scalarPair(op.Access.Base)
	a.Space, a.Bytes, a.Lanes, a.Scalar = op.Access.Space, op.Access.Bytes, w.lanes(op.Lanes), op.Access.Scalar
	a.Base, a.Lo, a.Hi, a.HasUndef, a.Blame = base.Val+uint64(op.Imm), &w.vectors[op.Src[0]], &w.vectors[op.Src[1]], false, 0
	a.Data, a.IsNarrow = w.dataOf(op), op.Src[1] == micro.VectorZero
	if a.Scalar {
		a.Lanes, a.Bytes, a.Lo = a.Lanes&(1<<a.Words()-1), min(a.Bytes, 4), &DwordOffsets
		a.Base &^= uint64(a.Bytes - 1)
	}
	wild := w.undefLanes[op.Src[0]] | w.undefLanes[op.Src[1]] | -min(base.Undef, 1)
	if wild &= a.Lanes; wild != 0 && !w.pressOn() {
		return Stop{Cause: UndefinedAddress, Op: op, Lane: uint8(bits.TrailingZeros64(wild))}
	}

	var err error
	switch op.Kind {
	case micro.Load:
		if err = w.Memory.Load(a); err == nil {
			w.receive(op, a)
		}
	case micro.Store:
		w.send(op, a)
		err = w.Memory.Store(a)
	default:
		err = w.Memory.Update(a, func(n int, old lane.Word) lane.Word { return w.combine(op, n, old) })
	}
	if err != nil {
		return Stop{Cause: MemoryFault, Op: op, Lane: uint8(a.Blame), Err: err}
	}
	w.pc++
	return Stop{Op: op}
}

// receive moves loaded data into the destination.
func (w *Wave) receive(op *micro.Op, a *Access) {
	switch {
	case a.HasUndef || op.Access.Signed:
		w.receiveByLane(op, a)
	case a.Scalar:
		for rest := a.Lanes; rest != 0; rest &= rest - 1 {
			n := bits.TrailingZeros64(rest) & 63
			w.scalars[int(op.Dst)+n], w.undefScalars[int(op.Dst)+n] = a.Data[0][n], 0
		}
	case w.precise:
		w.receiveByLane(op, a)
	default:
		for i := range a.Words() {
			dst := op.Dst + micro.Reg(i)
			if w.undefLanes[dst] &^= a.Lanes; a.Data == w.staging {
				kernel.Merge(w.backend, &w.vectors[dst], &a.Data[i], a.Lanes)
			}
		}
	}
}

// dataOf lets memory work on the registers themselves, unless a load would
// overwrite its own address.
func (w *Wave) dataOf(op *micro.Op) *[4]Vec {
	first, words := op.Dst, uint32(op.Access.Bytes+3)/4
	switch {
	case op.Access.Scalar || op.Kind == micro.Atomic:
		return w.staging
	case op.Kind == micro.Store:
		first = op.Src[2]
	case uint32(op.Src[0]-first) < words || uint32(op.Src[1]-first) < words:
		return w.staging
	}
	return (*[4]Vec)(w.vectors[first : first+4])
}

func (w *Wave) receiveByLane(op *micro.Op, a *Access) {
	for n := range a.EachLane {
		for i := range a.Words() {
			x := a.Word(i, n)
			if op.Access.Signed {
				x = lane.SExt.Apply(lane.Width(8*a.Bytes), x, lane.Word{}, lane.Word{})
			}
			if a.Scalar {
				w.SetScalar(op.Dst+micro.Reg(n), 1, x)
			} else {
				w.SetLane(op.Dst+micro.Reg(i), 1, n, x)
			}
		}
	}
}

// send puts the data of a store in the access.
func (w *Wave) send(op *micro.Op, a *Access) {
	if a.Scalar {
		for n := range a.EachLane {
			source := op.Src[2] + micro.Reg(n)
			a.Data[0][n] = w.scalars[source]
			a.MarkUndefined(0, n, w.undefScalars[source])
		}
		return
	}
	for i := range a.Words() {
		source := op.Src[2] + micro.Reg(i)
		for n := range EachLane(w.undefLanes[source] & a.Lanes) {
			a.MarkUndefined(i, n, uint32(w.Lane(source, 1, n).Undef))
		}
	}
}

// combine is lane n's part of an atomic: it returns the old value to the lane
// and gives the new one.
func (w *Wave) combine(op *micro.Op, n int, old lane.Word) lane.Word {
	words := op.Access.Bytes / 4
	args := lane.Args{old, w.Lane(op.Src[2], words, n), w.Lane(op.Access.Extra, words, n)}
	next, _ := w.interpreter.Eval(op.Fn, &args)
	w.SetLane(op.Dst, words, n, old)
	return next
}
