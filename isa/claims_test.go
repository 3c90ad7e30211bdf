package isa_test

import (
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcnsim/gcnsim/internal/proptest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// anyWord favours the special values of every float format.
var anyWord = rapid.Custom(func(t *rapid.T) uint64 {
	if bits := rapid.SampledFrom([]int{0, 0, 16, 32, 64}).Draw(t, "format"); bits != 0 {
		return classes[bits][rapid.IntRange(0, 9).Draw(t, "class")]
	}
	return rapid.Uint64().Draw(t, "word") * rapid.SampledFrom([]uint64{1, 0x9e3779b97f4a7c15}).Draw(t, "spread")
})

func drawInputs(t *rapid.T) (a, b, c, m uint64) {
	return anyWord.Draw(t, "a"), anyWord.Draw(t, "b"), anyWord.Draw(t, "c"), rapid.Uint64Range(0, 1).Draw(t, "m")
}

// sameWord allows the two to differ in their undefined bits.
func sameWord(x, y lane.Word) bool { return x.Undef == y.Undef && x.Ones() == y.Ones() }

func TestTwinsAgreeOnSwappedSources(t *testing.T) {
	proptest.Check(t, 100, func(t *rapid.T) {
		a, b, c, m := drawInputs(t)
		for _, row := range aluRows() {
			twin := row.Commuted()
			if (twin == nil) != (row.Twin == "") || twin != nil && twin.Commuted() != row {
				t.Fatalf("%s is not the twin of its twin %q", row.Name, row.Twin)
			}
			for _, clamped := range []bool{false, true} {
				if twin == nil {
					break
				}
				value, flag := eval(row.Func(clamped), a, b, c, m)
				twinValue, twinFlag := eval(twin.Func(clamped), b, a, c, m)
				if !sameWord(value, twinValue) || !sameWord(flag, twinFlag) {
					t.Fatalf("%s gives %x %x, but %s gives %x %x", row.Name, value, flag, twin.Name, twinValue, twinFlag)
				}
			}
		}
	})
}

func TestIdentitiesGiveSrc1(t *testing.T) {
	proptest.Check(t, 200, func(t *rapid.T) {
		_, b, c, m := drawInputs(t)
		for _, row := range aluRows() {
			typ := row.Sig.Src[1]
			if row.Identity == nil || typ.IsFloat() && typ.Format.IsNaN(b) {
				continue
			}
			for _, clamped := range []bool{false, true} {
				value, flag := eval(row.Func(clamped), *row.Identity, b, c, m)
				if want := (lane.Word{Val: b & (math.MaxUint64 >> (64 - typ.Bits))}); value != want || flag != (lane.Word{}) {
					t.Fatalf("%s of its identity and %#x gives %x %x", row.Name, b, value, flag)
				}
			}
		}
	})
}

func TestResultsHaveTheSizeOfTheirType(t *testing.T) {
	proptest.Check(t, 50, func(t *rapid.T) {
		a, b, c, m := drawInputs(t)
		for _, row := range aluRows() {
			bits := int(row.Sig.Dst.Bits)
			if row.IsElementwise() {
				bits /= 2
			}
			value, _ := eval(row.Func(m == 1), a, b, c, m)
			if width := int(row.Func(m == 1).Code().ValueWidth); width != (bits+31)&^31 || (value.Val|value.Undef)>>bits != 0 {
				t.Fatalf("%s gives %x in %d bits for a result of %d", row.Name, value, width, bits)
			}
		}
	})
}

// divide is the sequence that LLVM emits for a correctly rounded division.
func divide(suffix string, f lane.Format, numerator, denominator uint64) uint64 {
	run := func(name string, inputs ...uint64) uint64 {
		value, _ := eval(isa.Op(name+suffix+"_e64").Func(false), inputs...)
		return value.Val
	}
	scale := isa.Op("V_DIV_SCALE" + suffix + "_e64").Func(false)
	d, _ := eval(scale, denominator, denominator, numerator)
	n, rescale := eval(scale, numerator, denominator, numerator)
	minusD, reciprocal := d.Val^f.Sign(), run("V_RCP", d.Val)
	if f == lane.Single && reciprocal&f.Exponent() == 0 {
		reciprocal &= f.Sign() // the instruction flushes
	}
	refine := func() {
		reciprocal = run("V_FMA", run("V_FMA", minusD, reciprocal, f.PowerOfTwo(0)), reciprocal, reciprocal)
	}
	if refine(); f == lane.Double {
		refine()
	}
	quotient := run("V_MUL", n.Val, reciprocal)
	if f == lane.Single {
		quotient = run("V_FMA", run("V_FMA", minusD, quotient, n.Val), reciprocal, quotient)
	}
	quotient = run("V_DIV_FMAS", run("V_FMA", minusD, quotient, n.Val), reciprocal, quotient, rescale.Val)
	return run("V_DIV_FIXUP", quotient, denominator, numerator)
}

// anyFloat spreads over all exponents, and favours both ends of their range.
func anyFloat(t *rapid.T, f lane.Format) uint64 {
	top := uint64(2*f.Bias() + 1)
	exponent := rapid.Uint64Range(0, top).Draw(t, "exponent") + rapid.SampledFrom([]uint64{0, top / 2}).Draw(t, "from")
	exponent ^= rapid.SampledFrom([]uint64{0, top}).Draw(t, "mirror")
	return exponent&top<<f.MantissaBits() | anyWord.Draw(t, "rest")&(f.Sign()|f.Mantissa())
}

func TestDivisionIsCorrectlyRounded(t *testing.T) {
	proptest.Check(t, 5000, func(t *rapid.T) {
		check := func(suffix string, f lane.Format, quotient func(a, b uint64) uint64) {
			a, b := anyFloat(t, f), anyFloat(t, f)
			if got, want := divide(suffix, f, a, b), quotient(a, b); got != want && (!f.IsNaN(got) || !f.IsNaN(want)) {
				t.Fatalf("%#x / %#x is %#x, want %#x", a, b, got, want)
			}
		}
		check("_F32", lane.Single, func(a, b uint64) uint64 {
			return uint64(math.Float32bits(math.Float32frombits(uint32(a)) / math.Float32frombits(uint32(b))))
		})
		check("_F64", lane.Double, func(a, b uint64) uint64 {
			return math.Float64bits(math.Float64frombits(a) / math.Float64frombits(b))
		})
	})
}

// Random sources seldom hold both zeros, on which alone the order shows.
func TestFloatMedianHasNoTwin(t *testing.T) {
	for _, row := range aluRows() {
		if strings.HasPrefix(row.Name, "V_MED3_F") && row.Commuted() != nil {
			t.Errorf("%s is said to commute", row.Name)
		}
	}
}
