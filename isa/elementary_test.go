package isa_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

func evaluate(opcode string, a, b uint64) uint64 {
	value, _ := new(lane.Interpreter).Eval(isa.Op(opcode).Func(false).Code(), &lane.Args{{Val: a}, {Val: b}})
	return value.Val
}

func TestElementaryFunctionsMatchTheHost(t *testing.T) {
	functions := map[string]func(float64) float64{
		"V_EXP_F32_e32": math.Exp2,
		"V_LOG_F32_e32": func(x float64) float64 { return math.Log(x) / math.Ln2 },
		"V_SIN_F32_e32": func(x float64) float64 { return math.Sin(2 * math.Pi * math.Remainder(x, 1)) },
		"V_COS_F32_e32": func(x float64) float64 { return math.Cos(2 * math.Pi * math.Remainder(x, 1)) },
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		x := []float32{math.Float32frombits(rng.Uint32()), float32(rng.NormFloat64() * 40), float32(rng.Float64() * 2)}[rng.IntN(3)]
		for opcode, host := range functions {
			got := float64(math.Float32frombits(uint32(evaluate(opcode, uint64(math.Float32bits(x)), 0))))
			// The host's π is inexact, so its sine misses zero by about this much.
			const slack = 1e-15
			want := float64(float32(host(float64(x))))
			if got != want && math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > slack {
				t.Fatalf("%s(%v) = %v, want %v", opcode, x, got, want)
			}
		}
	}
}

func TestLdexpAndFrexpMatchTheHost(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		bits, n := rng.Uint64()>>[]int{0, 0, 12, 40}[rng.IntN(4)], rng.IntN(4400)-2200
		x := math.Float64frombits(bits)
		if math.IsNaN(x) {
			continue
		}
		mantissa, exponent := math.Frexp(x)
		got := [3]uint64{evaluate("V_LDEXP_F64_e64", bits, uint64(uint32(n))), evaluate("V_FREXP_MANT_F64_e32", bits, 0), evaluate("V_FREXP_EXP_I32_F64_e32", bits, 0)}
		if want := [3]uint64{math.Float64bits(math.Ldexp(x, n)), math.Float64bits(mantissa), uint64(uint32(exponent))}; got != want {
			t.Fatalf("ldexp by %d and frexp of %v: got %#x, want %#x", n, x, got, want)
		}
	}
}
