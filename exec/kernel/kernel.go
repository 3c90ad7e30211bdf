// Package kernel computes a lane function for a whole wave at once. The kernels
// are generated from the opcode table. Those in portable Go are plain functions.
// Those in AVX2 and AVX-512 assembly are steps of a Thread, and also apply EXEC
// and follow undefined lanes.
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

// A Call has the operands of a portable kernel.
type Call struct {
	Lanes   int
	A, B, C *Pair
}

type (
	// A VectorFunc computes all lanes into dst, which may be a source, and gives the mask of the flags.
	VectorFunc = func(call *Call, dst *Pair, cond uint64) (flags uint64)
	// A ScalarFunc computes one value and its flag. Its operands are zero-extended.
	ScalarFunc = func(a, b, c, cond uint64) (value, flag uint64)
)

// An entry holds the portable forms of one lane function.
type entry struct {
	hash   uint64
	scalar ScalarFunc
	vector VectorFunc
}

// rowOf finds code in the generated tables, whose row 0 is empty. A map would
// take a tenth of the time of loading a program.
func rowOf(code *lane.Code) uint16 {
	for slot := code.Hash; ; slot++ {
		if row := rowsByHash[slot%uint64(len(rowsByHash))]; row == 0 || generated[row].hash == code.Hash {
			return row
		}
	}
}

var rowsByHash = func() (rows [4096]uint16) {
	for row := 1; row < len(generated); row++ {
		slot := generated[row].hash
		for rows[slot%uint64(len(rows))] != 0 {
			slot++
		}
		rows[slot%uint64(len(rows))] = uint16(row)
	}
	return rows
}()

// Vector is the portable kernel for a wave's values of code.
func Vector(code *lane.Code) VectorFunc {
	if fn := generated[rowOf(code)].vector; fn != nil {
		return fn
	}
	return interpretVector(code)
}

// Scalar is the portable kernel for one value of code.
func Scalar(code *lane.Code) ScalarFunc {
	if fn := generated[rowOf(code)].scalar; fn != nil {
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

func interpretVector(code *lane.Code) VectorFunc {
	scalar := interpretScalar(code)
	return func(call *Call, dst *Pair, cond uint64) (flags uint64) {
		for n := range call.Lanes {
			value, flag := scalar(call.A.wide(n), call.B.wide(n), call.C.wide(n), cond>>n&1)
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

// Copy is an assignment, with the widest moves that the back end has.
func Copy(backend Backend, dst, src *Vec) {
	if backend != Portable {
		copyNative(dst, src)
		return
	}
	*dst = *src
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
