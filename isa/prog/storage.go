package prog

import (
	"slices"
	"sync"

	"github.com/gcnsim/gcnsim/isa"
)

// A storage has room for the code of one small function. A campaign makes and
// drops thousands a second, and fresh memory for each would cost it a tenth of
// its time, in misses and collections.
type storage struct {
	instrs                   [384]Instr
	operands                 [1024]Operand
	usedInstrs, usedOperands int
}

// released stays empty until something calls Release, so that functions that are
// kept take only the memory that they need.
var released sync.Pool

func reusedStorage() *storage {
	s, _ := released.Get().(*storage)
	return s
}

// Release lets later functions use f's memory. Nothing may look at f again, nor
// at an instruction or operand of it.
func (f *Function) Release() {
	s := f.storage
	if s == nil {
		s = new(storage)
	}
	clear(s.instrs[:s.usedInstrs])
	clear(s.operands[:s.usedOperands])
	s.usedInstrs, s.usedOperands, f.storage, f.Blocks = 0, 0, nil, nil
	released.Put(s)
}

// RoomForInstrs is an empty list of that capacity, which lasts as long as f.
func (f *Function) RoomForInstrs(n int) []Instr {
	if s := f.storage; s != nil && n <= len(s.instrs)-s.usedInstrs {
		s.usedInstrs += n
		return s.instrs[s.usedInstrs-n : s.usedInstrs-n : s.usedInstrs]
	}
	return make([]Instr, 0, n)
}

// newOperands gives that many zeroed operands, which last as long as f.
func (f *Function) newOperands(n int) []Operand {
	if s := f.storage; s != nil && n <= len(s.operands)-s.usedOperands {
		s.usedOperands += n
		return s.operands[s.usedOperands-n : s.usedOperands : s.usedOperands]
	}
	return make([]Operand, n)
}

// Clone is a copy of f that can be changed freely.
func (f *Function) Clone() *Function {
	numInstrs, numOperands, numLiveIns, numSuccs := 0, 0, 0, 0
	for b := range f.Blocks {
		block := &f.Blocks[b]
		numInstrs, numLiveIns, numSuccs = numInstrs+len(block.Instrs), numLiveIns+len(block.LiveIns), numSuccs+len(block.Succs)
		for i := range block.Instrs {
			numOperands += len(block.Instrs[i].Ops)
		}
	}
	clone := new(Function)
	*clone = *f
	clone.storage, clone.Blocks = reusedStorage(), slices.Clone(f.Blocks)
	clone.VRegs, clone.Stack, clone.Symbols = slices.Clone(f.VRegs), slices.Clone(f.Stack), slices.Clone(f.Symbols)
	instrs, operands := clone.RoomForInstrs(numInstrs), clone.newOperands(numOperands)
	liveIns, succs := make([]isa.Reg, numLiveIns), make([]int, numSuccs)
	for b := range clone.Blocks {
		block := &clone.Blocks[b]
		block.LiveIns, block.Succs, block.Weights = carve(&liveIns, block.LiveIns), carve(&succs, block.Succs), slices.Clone(block.Weights)
		block.Instrs = carve(&instrs, block.Instrs)
		for i := range block.Instrs {
			block.Instrs[i].Ops = carve(&operands, block.Instrs[i].Ops)
		}
	}
	return clone
}

// carve copies items to the front of the room, which it shortens.
func carve[T any](room *[]T, items []T) []T {
	if items == nil {
		return nil
	}
	n := len(items)
	carved := (*room)[:n:n]
	*room = (*room)[n:cap(*room)]
	copy(carved, items)
	return carved
}
