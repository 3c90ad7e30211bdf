package flow

import (
	"math"
	"math/bits"

	"github.com/gcnsim/gcnsim/isa"
)

// A PhysSet is a set of physical registers, word by word. Half a word counts
// as the word. Its methods ignore registers that are not physical.
type PhysSet [3 * wordsPerFile / 64]uint64

const wordsPerFile = 256

// span gives r's bits in element i of a set, and those that spill into the next.
func span(r isa.Reg) (i int, low, high uint64) {
	if !r.IsPhysical() {
		return 0, 0, 0
	}
	first, mask := uint(r.File-isa.SGPR)*wordsPerFile+uint(r.Index), uint64(1)<<r.Words-1
	return int(first / 64), mask << (first % 64), mask >> 1 >> (63 - first%64)
}

// Add puts every word of r in s.
func (s *PhysSet) Add(r isa.Reg) {
	if r.IsPhysical() {
		s.add(r)
	}
}

func (s *PhysSet) add(r isa.Reg) {
	i, low, high := span(r)
	if s[i] |= low; high != 0 {
		s[i+1] |= high
	}
}

// Remove takes every word of r out of s.
func (s *PhysSet) Remove(r isa.Reg) {
	i, low, high := span(r)
	if s[i] &^= low; high != 0 {
		s[i+1] &^= high
	}
}

// Has reports whether any word of r is in s.
func (s *PhysSet) Has(r isa.Reg) bool {
	i, low, high := span(r)
	return s[i]&low != 0 || high != 0 && s[i+1]&high != 0
}

// FirstAbsent is the number of the lowest word of a file that is not in s.
func (s *PhysSet) FirstAbsent(file isa.File) (index int) {
	for _, set := range s[int(file-isa.SGPR)*wordsPerFile/64:][:wordsPerFile/64] {
		if index += bits.TrailingZeros64(^set); set != math.MaxUint64 {
			break
		}
	}
	return index
}

// Words yields each word in s as a register: scalars, then VGPRs, then AGPRs.
func (s *PhysSet) Words(yield func(isa.Reg) bool) {
	for i, set := range s {
		for ; set != 0; set &= set - 1 {
			bit := 64*i + bits.TrailingZeros64(set)
			if !yield(isa.Reg{File: isa.SGPR + isa.File(bit/wordsPerFile), Index: int32(bit % wordsPerFile), Words: 1}) {
				return
			}
		}
	}
}

// IsReserved reports whether r is a register that is always live and that
// blocks do not list: every special register but VCC and SCC.
func IsReserved(r isa.Reg) bool {
	return r.IsSpecial() && !isa.VCC.Contains(r) && r != isa.SCC
}
