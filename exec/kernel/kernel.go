// Package kernel computes a lane function for a whole wave in one call. The
// kernels are generated from the opcode table, in portable Go and in AVX2 and
// AVX-512 assembly, and know nothing of EXEC or of undefined values.
package kernel

import (
	"math/bits"
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

//go:generate go run ./gen

// A Vec is one 32-bit register, in every lane.
type Vec [isa.MaxLanes]uint32

// A Pair is a 64-bit register: its low words, then its high words. A 32-bit
// operand is the first half of one.
type Pair [2]Vec

func (p *Pair) narrow(n int) uint64 { return uint64(p[0][n&63]) }
func (p *Pair) wide(n int) uint64   { return uint64(p[0][n&63]) | uint64(p[1][n&63])<<32 }

func (p *Pair) setNarrow(n int, value uint64) { p[0][n&63] = uint32(value) }
func (p *Pair) setWide(n int, value uint64) {
	p[0][n&63], p[1][n&63] = uint32(value), uint32(value>>32)
}

// A Backend is a set of kernels. All give the same bits.
type Backend uint8

// The back ends, slowest first.
const (
	Portable Backend = iota
	AVX2
	AVX512
)

func (b Backend) String() string { return [...]string{"portable", "avx2", "avx512"}[b] }

// Available lists the back ends that this processor runs, slowest first.
func Available() []Backend { return slices.Clone(available) }

// Fastest is the best of the available back ends.
func Fastest() Backend { return available[len(available)-1] }

// A Call is a kernel with its source operands. The assembly reads its fields.
type Call struct {
	native   uintptr // the kernel's address; 0 for a portable one
	lanes    int
	a, b, c  *Pair
	portable vectorFunc
}

type (
	vectorFunc = func(call *Call, dst *Pair, cond uint64) (flags uint64)
	// A ScalarFunc computes one value and its flag. Its operands are zero-extended.
	ScalarFunc = func(a, b, c, cond uint64) (value, flag uint64)
)

// An entry holds the generated forms of one lane function.
type entry struct {
	scalar ScalarFunc
	vector vectorFunc
	native int // one more than its row in the table of assembly kernels
}

// Bind makes call the kernel for code, on the first lanes of a, b and c.
func (call *Call) Bind(backend Backend, code *lane.Code, lanes int, a, b, c *Pair) {
	found := generated[code.Hash]
	*call = Call{lanes: lanes, a: a, b: b, c: c, portable: found.vector}
	if found.vector == nil {
		call.portable = interpretVector(code)
	}
	if found.native != 0 && backend != Portable {
		call.native = nativeAddress(found.native-1, backend)
	}
}

// Scalar is the kernel for one value of code.
func Scalar(code *lane.Code) ScalarFunc {
	if fn := generated[code.Hash].scalar; fn != nil {
		return fn
	}
	return interpretScalar(code)
}

// interpretScalar and interpretVector serve a row that is newer than the
// generated files, so that it can be tried before go generate has run.
func interpretScalar(code *lane.Code) ScalarFunc {
	var interpreter lane.Interpreter
	return func(a, b, c, cond uint64) (uint64, uint64) {
		value, flag := interpreter.Eval(code, &lane.Args{{Val: a}, {Val: b}, {Val: c}, {Val: cond}})
		return value.Val, flag.Val
	}
}

func interpretVector(code *lane.Code) vectorFunc {
	scalar := interpretScalar(code)
	return func(call *Call, dst *Pair, cond uint64) (flags uint64) {
		for n := range call.lanes {
			value, flag := scalar(call.a.wide(n), call.b.wide(n), call.c.wide(n), cond>>n&1)
			switch flags |= flag << n; code.ValueWidth {
			case 32:
				dst.setNarrow(n, value)
			case 64:
				dst.setWide(n, value)
			}
		}
		return flags
	}
}

// Splat sets every lane of dst to value.
func Splat(backend Backend, dst *Vec, value uint32) {
	if backend != Portable {
		splatNative(dst, value)
		return
	}
	for n := range dst {
		dst[n] = value
	}
}

// Merge copies the lanes of a mask from src to dst.
func Merge(backend Backend, dst, src *Vec, lanes uint64) {
	if backend != Portable {
		mergeNative(dst, src, lanes)
		return
	}
	if lanes == ^uint64(0) {
		*dst = *src
		return
	}
	for ; lanes != 0; lanes &= lanes - 1 {
		n := bits.TrailingZeros64(lanes) & 63
		dst[n] = src[n]
	}
}

// Differing is the mask of the lanes in which a and b differ.
func Differing(backend Backend, a, b *Vec) (lanes uint64) {
	if backend != Portable {
		return differingNative(a, b)
	}
	for n := range a {
		lanes |= uint64(min(a[n]^b[n], 1)) << n
	}
	return lanes
}
