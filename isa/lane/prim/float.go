package prim

import (
	"math"

	"github.com/x448/float16"
)

// Every float primitive rounds to nearest even, keeps denormals and returns
// one of these for any NaN, so that all back ends and hosts give the same bits.
const (
	NaN16 = 0x7e00
	NaN32 = 0x7fc00000
	NaN64 = 0x7ff8000000000000
)

func f32(a uint64) float32  { return math.Float32frombits(uint32(a)) }
func f64(a uint64) float64  { return math.Float64frombits(a) }
func wide(a uint64) float64 { return float64(f32(a)) }

func bits32(f float32) uint64 {
	if f != f {
		return NaN32
	}
	return uint64(math.Float32bits(f))
}

func bits64(f float64) uint64 {
	if f != f {
		return NaN64
	}
	return math.Float64bits(f)
}

// FAdd32 is a + b.
func FAdd32(_ uint, a, b uint64) uint64 { return bits32(f32(a) + f32(b)) }

// FAdd64 is a + b.
func FAdd64(_ uint, a, b uint64) uint64 { return bits64(f64(a) + f64(b)) }

// FMul32 is a * b. The conversion stops Go from fusing it with a later add.
func FMul32(_ uint, a, b uint64) uint64 { return bits32(float32(f32(a) * f32(b))) }

// FMul64 is a * b.
func FMul64(_ uint, a, b uint64) uint64 { return bits64(float64(f64(a) * f64(b))) }

// FMA32 is a * b + c, rounded once.
func FMA32(_ uint, a, b, c uint64) uint64 {
	// The product is exact in a double. Rounding the sum to odd makes the
	// second rounding, to single, give what one rounding would.
	product, addend := float64(wide(a)*wide(b)), wide(c)
	sum := product + addend
	part := sum - product
	lost := (product - (sum - part)) + (addend - part)
	if math.Float64bits(sum)&1 == 0 && (lost > 0 || lost < 0) {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return bits32(float32(sum))
}

// FMA64 is a * b + c, rounded once.
func FMA64(_ uint, a, b, c uint64) uint64 { return bits64(math.FMA(f64(a), f64(b), f64(c))) }

// FEq32 is a == b; false if either is NaN.
func FEq32(_ uint, a, b uint64) uint64 { return bit(f32(a) == f32(b)) }

// FEq64 is a == b; false if either is NaN.
func FEq64(_ uint, a, b uint64) uint64 { return bit(f64(a) == f64(b)) }

// FLt32 is a < b; false if either is NaN.
func FLt32(_ uint, a, b uint64) uint64 { return bit(f32(a) < f32(b)) }

// FLt64 is a < b; false if either is NaN.
func FLt64(_ uint, a, b uint64) uint64 { return bit(f64(a) < f64(b)) }

func minNum[F float32 | float64](a, b F) F {
	switch {
	case math.IsNaN(float64(a)):
		return b
	case math.IsNaN(float64(b)):
		return a
	}
	return min(a, b)
}

// FMin32 is the smaller number: -0 is below +0, and a NaN loses to a number.
func FMin32(_ uint, a, b uint64) uint64 { return bits32(minNum(f32(a), f32(b))) }

// FMin64 is the smaller number: -0 is below +0, and a NaN loses to a number.
func FMin64(_ uint, a, b uint64) uint64 { return bits64(minNum(f64(a), f64(b))) }

// FMax32 is the larger number: -0 is below +0, and a NaN loses to a number.
func FMax32(_ uint, a, b uint64) uint64 { return bits32(-minNum(-f32(a), -f32(b))) }

// FMax64 is the larger number: -0 is below +0, and a NaN loses to a number.
func FMax64(_ uint, a, b uint64) uint64 { return bits64(-minNum(-f64(a), -f64(b))) }

// Floor32 rounds down to an integer.
func Floor32(_ uint, a uint64) uint64 { return bits32(float32(math.Floor(wide(a)))) }

// Floor64 rounds down to an integer.
func Floor64(_ uint, a uint64) uint64 { return bits64(math.Floor(f64(a))) }

// RoundEven32 rounds to the nearest integer, ties to even.
func RoundEven32(_ uint, a uint64) uint64 { return bits32(float32(math.RoundToEven(wide(a)))) }

// RoundEven64 rounds to the nearest integer, ties to even.
func RoundEven64(_ uint, a uint64) uint64 { return bits64(math.RoundToEven(f64(a))) }

// F32ToF64 widens a single.
func F32ToF64(_ uint, a uint64) uint64 { return bits64(wide(a)) }

// F64ToF32 rounds a double to single.
func F64ToF32(_ uint, a uint64) uint64 { return bits32(float32(f64(a))) }

// F16ToF32 widens the half in the low 16 bits.
func F16ToF32(_ uint, a uint64) uint64 { return bits32(float16.Frombits(uint16(a)).Float32()) }

// F32ToF16 rounds a single to half.
func F32ToF16(_ uint, a uint64) uint64 {
	if f := f32(a); f == f {
		return uint64(float16.Fromfloat32(f).Bits())
	}
	return NaN16
}

// I32ToF32 rounds a signed integer to single.
func I32ToF32(_ uint, a uint64) uint64 { return bits32(float32(int32(a))) }

// U32ToF32 rounds an unsigned integer to single.
func U32ToF32(_ uint, a uint64) uint64 { return bits32(float32(uint32(a))) }

// I64ToF64 rounds a signed integer to double.
func I64ToF64(_ uint, a uint64) uint64 { return bits64(float64(int64(a))) }

func saturate(f, lowest, highest float64) uint64 {
	if f != f {
		return 0
	}
	return uint64(int64(min(max(f, lowest), highest)))
}

// F32ToI32 truncates and saturates; NaN gives 0.
func F32ToI32(_ uint, a uint64) uint64 { return saturate(wide(a), math.MinInt32, math.MaxInt32) }

// F32ToU32 truncates and saturates; NaN gives 0.
func F32ToU32(_ uint, a uint64) uint64 { return saturate(wide(a), 0, math.MaxUint32) }

// F64ToI32 truncates and saturates; NaN gives 0.
func F64ToI32(_ uint, a uint64) uint64 { return saturate(f64(a), math.MinInt32, math.MaxInt32) }

// F64ToU32 truncates and saturates; NaN gives 0.
func F64ToU32(_ uint, a uint64) uint64 { return saturate(f64(a), 0, math.MaxUint32) }

// FDiv32 is a / b.
func FDiv32(_ uint, a, b uint64) uint64 { return bits32(f32(a) / f32(b)) }

// FDiv64 is a / b.
func FDiv64(_ uint, a, b uint64) uint64 { return bits64(f64(a) / f64(b)) }

// Sqrt32 is the square root.
func Sqrt32(_ uint, a uint64) uint64 { return bits32(float32(math.Sqrt(wide(a)))) }

// Sqrt64 is the square root.
func Sqrt64(_ uint, a uint64) uint64 { return bits64(math.Sqrt(f64(a))) }
