package irgen

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/x448/float16"
)

// A Type is an integer or a float, or a vector of them.
type Type struct {
	IsFloat bool
	Bits    int
	Lanes   int // 1 for a scalar
}

func (t Type) String() string {
	name := fmt.Sprint("i", t.Bits)
	if t.IsFloat {
		name = map[int]string{16: "half", 32: "float", 64: "double"}[t.Bits]
	}
	if t.Lanes > 1 {
		return fmt.Sprintf("<%d x %s>", t.Lanes, name)
	}
	return name
}

func (t Type) element() Type         { return Type{t.IsFloat, t.Bits, 1} }
func (t Type) integer(bits int) Type { return Type{false, bits, t.Lanes} }

// Stored is the type that holds t in memory without padding.
func (t Type) Stored() Type {
	t.Bits = max(8, 1<<bits.Len(uint(t.Bits-1)))
	return t
}

// Float is the number that an element's bits stand for.
func (t Type) Float(x uint64) float64 {
	switch t.Bits {
	case 16:
		return float64(float16.Frombits(uint16(x)).Float32())
	case 32:
		return float64(math.Float32frombits(uint32(x)))
	}
	return math.Float64frombits(x)
}

func (t Type) floatBits(x float64) uint64 {
	switch t.Bits {
	case 16:
		return uint64(float16.Fromfloat32(float32(x)).Bits())
	case 32:
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// Constant spells the value of t that has these bits in every element.
func (t Type) Constant(x uint64) string {
	text := fmt.Sprint(x & t.mask())
	if t.IsFloat {
		text = fmt.Sprintf("0x%016X", math.Float64bits(t.Float(x)))
	}
	if t.Lanes > 1 {
		return fmt.Sprintf("splat (%v %s)", t.element(), text)
	}
	return text
}

func (t Type) mask() uint64 { return math.MaxUint64 >> max(64-t.Bits, 0) }

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// Draw gives the bits of one element, with a liking for boundaries. It is never
// a signalling NaN, whose treatment LLVM leaves open.
func (t Type) Draw(r *rand.Rand) uint64 {
	anything, bit := r.Uint64(), uint64(1)<<r.IntN(t.Bits)
	if !t.IsFloat {
		sign := uint64(1) << (t.Bits - 1)
		return t.mask() & pick(r, anything, anything, anything, anything%bit, -(anything%bit), anything%5-2, anything%70, bit, bit-1, sign+anything%3-1)
	}
	infinity := t.floatBits(math.Inf(1))
	smallestNormal := infinity & -infinity
	magnitude := pick(r, anything%infinity, anything%infinity, t.floatBits(r.Float64()), t.floatBits(r.ExpFloat64()*300),
		t.floatBits(float64(r.IntN(9))/2), t.floatBits(math.Ldexp(1, r.IntN(66)))-anything%2,
		pick(r, 0, 0, 1, anything%smallestNormal, smallestNormal, infinity-1, infinity, infinity|smallestNormal>>1))
	return magnitude | r.Uint64N(2)<<(t.Bits-1)
}

// drawType favours the types that have instructions of their own.
func drawType(r *rand.Rand, lanes int) Type {
	if r.IntN(5) < 2 {
		return Type{true, pick(r, 16, 32, 32, 64), lanes}
	}
	if lanes > 1 {
		return Type{false, pick(r, 1, 8, 16, 16, 16, 32, 32, 64), lanes}
	}
	return Type{false, pick(r, 1, 8, 16, 16, 32, 32, 32, 32, 64, 64, 1+r.IntN(64)), lanes}
}
