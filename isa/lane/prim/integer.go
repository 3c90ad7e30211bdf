// Package prim holds the arithmetic of the primitives, on raw bit patterns.
// The interpreter and the generated portable kernels both call it, so each
// primitive is computed in one place.
//
// Operands arrive zero-extended from their width w. A result may carry rubbish
// above its own width; the caller masks it.
package prim

import "math/bits"

func signed(w uint, a uint64) int64 { return int64(a<<(64-w)) >> (64 - w) }

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Add is a + b.
func Add(_ uint, a, b uint64) uint64 { return a + b }

// Sub is a - b.
func Sub(_ uint, a, b uint64) uint64 { return a - b }

// Mul is the low half of a * b.
func Mul(_ uint, a, b uint64) uint64 { return a * b }

// And is a & b.
func And(_ uint, a, b uint64) uint64 { return a & b }

// Or is a | b.
func Or(_ uint, a, b uint64) uint64 { return a | b }

// Xor is a ^ b.
func Xor(_ uint, a, b uint64) uint64 { return a ^ b }

// Shl shifts left by n modulo the width.
func Shl(w uint, a, n uint64) uint64 { return a << (n & uint64(w-1)) }

// LShr shifts zeros in from the left, by n modulo the width.
func LShr(w uint, a, n uint64) uint64 { return a >> (n & uint64(w-1)) }

// AShr shifts the sign in from the left, by n modulo the width.
func AShr(w uint, a, n uint64) uint64 { return uint64(signed(w, a) >> (n & uint64(w-1))) }

// Eq is a == b.
func Eq(_ uint, a, b uint64) uint64 { return bit(a == b) }

// LtU is a < b, unsigned.
func LtU(_ uint, a, b uint64) uint64 { return bit(a < b) }

// LtS is a < b, signed.
func LtS(w uint, a, b uint64) uint64 { return bit(signed(w, a) < signed(w, b)) }

// MinU is the unsigned minimum.
func MinU(_ uint, a, b uint64) uint64 { return min(a, b) }

// MaxU is the unsigned maximum.
func MaxU(_ uint, a, b uint64) uint64 { return max(a, b) }

// MinS is the signed minimum.
func MinS(w uint, a, b uint64) uint64 { return uint64(min(signed(w, a), signed(w, b))) }

// MaxS is the signed maximum.
func MaxS(w uint, a, b uint64) uint64 { return uint64(max(signed(w, a), signed(w, b))) }

// Select is a where the bit c is set, else b.
func Select(_ uint, c, a, b uint64) uint64 { return b ^ (a^b)&-c }

// ZExt widens a with zeros.
func ZExt(_ uint, a uint64) uint64 { return a }

// SExt widens a with its sign.
func SExt(w uint, a uint64) uint64 { return uint64(signed(w, a)) }

// Trunc keeps the low bits of a.
func Trunc(_ uint, a uint64) uint64 { return a }

// PopCount counts the set bits.
func PopCount(_ uint, a uint64) uint64 { return uint64(bits.OnesCount64(a)) }

// LeadingZeros counts the zeros above the highest set bit; it is w for 0.
func LeadingZeros(w uint, a uint64) uint64 { return uint64(w) - uint64(bits.Len64(a)) }

// Reverse mirrors the bits.
func Reverse(w uint, a uint64) uint64 { return bits.Reverse64(a) >> (64 - w) }
