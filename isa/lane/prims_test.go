package lane_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcnsim/gcnsim/internal/proptest"
	"github.com/gcnsim/gcnsim/isa/lane"
)

func f32(x float64) uint64 { return uint64(math.Float32bits(float32(x))) }

var f64 = math.Float64bits

const (
	minusZero32, minusZero64 = 1 << 31, 1 << 63
	nan32, nan64             = 0x7fc00000, 0x7ff8 << 48
	infinity32               = 0x7f800000
)

// known holds results that follow from arithmetic and IEEE 754.
var known = []struct {
	prim     *lane.Prim
	in, out  lane.Width
	operands [3]uint64
	want     uint64
}{
	{lane.Add, 32, 32, of(0xffffffff, 3), 2},
	{lane.Sub, 64, 64, of(1, 2), math.MaxUint64},
	{lane.Mul, 32, 32, of(0x10001, 0x10001), 0x20001},
	{lane.And, 32, 32, of(0b1100, 0b1010), 0b1000},
	{lane.Or, 32, 32, of(0b1100, 0b1010), 0b1110},
	{lane.Xor, 32, 32, of(0b1100, 0b1010), 0b0110},
	{lane.Shl, 32, 32, of(3, 33), 6},
	{lane.Shl, 64, 64, of(3, 33), 3 << 33},
	{lane.LShr, 32, 32, of(1<<31, 4), 0x08000000},
	{lane.AShr, 32, 32, of(1<<31, 4), 0xf8000000},
	{lane.Eq, 64, 1, of(1<<32, 0), 0},
	{lane.LtU, 32, 1, of(1, 1<<31), 1},
	{lane.LtS, 32, 1, of(1, 1<<31), 0},
	{lane.MinU, 32, 32, of(1, 1<<31), 1},
	{lane.MaxU, 32, 32, of(1, 1<<31), 1 << 31},
	{lane.MinS, 32, 32, of(1, 1<<31), 1 << 31},
	{lane.MaxS, 64, 64, of(1, 1<<31), 1 << 31},
	{lane.Select, 1, 64, of(1, 1<<40, 7), 1 << 40},
	{lane.Select, 1, 32, of(0, 5, 7), 7},
	{lane.ZExt, 32, 64, of(1 << 31), 1 << 31},
	{lane.SExt, 32, 64, of(1 << 31), 0xffffffff80000000},
	{lane.SExt, 1, 32, of(1), 0xffffffff},
	{lane.Trunc, 64, 32, of(1<<32 | 5), 5},
	{lane.Reverse, 32, 32, of(0b1101), 0xb0000000},
	{lane.PopCount, 64, 32, of(0xf00000001), 5},
	{lane.LeadingZeros, 32, 32, of(0), 32},
	{lane.LeadingZeros, 64, 32, of(1 << 32), 31},

	{lane.FAdd32, 32, 32, of(f32(0x1p24), f32(3)), f32(0x1p24 + 4)},
	{lane.FAdd64, 64, 64, of(f64(math.Inf(1)), f64(math.Inf(-1))), nan64},
	{lane.FMul32, 32, 32, of(3, f32(0.5)), 2},
	{lane.FMul64, 64, 64, of(0, f64(-2)), minusZero64},
	// The exact sum lies just above a tie, by less than a double can hold.
	{lane.FMA32, 32, 32, of(f32(1+0x1p-12), f32(1+0x1p-12), f32(0x1p-80)), f32(1 + 0x1p-11 + 0x1p-23)},
	{lane.FMA64, 64, 64, of(f64(1+0x1p-30), f64(1-0x1p-30), f64(-1)), f64(-0x1p-60)},
	{lane.FDiv32, 32, 32, of(f32(1), f32(3)), 0x3eaaaaab},
	{lane.FDiv64, 64, 64, of(f64(1), minusZero64), f64(math.Inf(-1))},
	{lane.FMin32, 32, 32, of(0, minusZero32), minusZero32},
	{lane.FMin64, 64, 64, of(nan64, f64(2)), f64(2)},
	{lane.FMax32, 32, 32, of(f32(-2), nan32), f32(-2)},
	{lane.FMax64, 64, 64, of(minusZero64, 0), 0},
	{lane.FEq32, 32, 1, of(0, minusZero32), 1},
	{lane.FEq64, 64, 1, of(nan64, nan64), 0},
	{lane.FLt32, 32, 1, of(f32(-2), f32(-1)), 1},
	{lane.FLt64, 64, 1, of(minusZero64, 0), 0},
	{lane.Floor32, 32, 32, of(f32(-0.5)), f32(-1)},
	{lane.Floor64, 64, 64, of(f64(2.75)), f64(2)},
	{lane.RoundEven32, 32, 32, of(f32(-0.5)), minusZero32},
	{lane.RoundEven64, 64, 64, of(f64(3.5)), f64(4)},
	{lane.Sqrt32, 32, 32, of(f32(2)), 0x3fb504f3},
	{lane.Sqrt64, 64, 64, of(f64(-1)), nan64},
	{lane.F32ToF64, 32, 64, of(1), f64(0x1p-149)},
	{lane.F64ToF32, 64, 32, of(f64(1e39)), infinity32},
	{lane.F16ToF32, 32, 32, of(0xabcd0001), f32(0x1p-24)},
	{lane.F32ToF16, 32, 32, of(f32(65520)), 0x7c00},
	{lane.I32ToF32, 32, 32, of(0xffffffff), f32(-1)},
	{lane.U32ToF32, 32, 32, of(0xffffffff), f32(0x1p32)},
	{lane.I64ToF64, 64, 64, of(1<<53 + 1), f64(0x1p53)},
	{lane.F32ToI32, 32, 32, of(f32(-1e10)), 1 << 31},
	{lane.F32ToU32, 32, 32, of(f32(-1.5)), 0},
	{lane.F64ToI32, 64, 32, of(nan64), 0},
	{lane.F64ToU32, 64, 32, of(f64(5e9)), 0xffffffff},
}

func of(operands ...uint64) (all [3]uint64) {
	copy(all[:], operands)
	return all
}

func TestPrimitivesGiveKnownValues(t *testing.T) {
	covered := map[*lane.Prim]bool{}
	for _, c := range known {
		covered[c.prim] = true
		x := c.operands
		got := c.prim.Apply(c.in, lane.Word{Val: x[0]}, lane.Word{Val: x[1]}, lane.Word{Val: x[2]}).Val & c.out.Mask()
		if got != c.want {
			t.Errorf("%s of %#x is %#x, want %#x", c.prim.Name, x, got, c.want)
		}
	}
	for _, p := range lane.Prims {
		if !covered[p] {
			t.Errorf("%s has no known value", p.Name)
		}
	}
}

var (
	anyBits = rapid.OneOf(
		rapid.Uint64(),
		rapid.Map(rapid.Uint64(), func(x uint64) uint64 { return x * 0x9e3779b97f4a7c15 }),
		rapid.SampledFrom([]uint64{0x7e00, 0x7c01, nan32, infinity32 | 1, nan64, nan64 - 1, minusZero32, minusZero64, math.MaxUint64}))
	// someBits favours none, one, and a run from either end.
	someBits = rapid.Custom(func(t *rapid.T) uint64 {
		bit := uint64(1) << rapid.IntRange(0, 63).Draw(t, "bit")
		return rapid.SampledFrom([]uint64{0, 0, bit, bit - 1, -bit, 1 << 15, 1 << 31, 1 << 63, anyBits.Draw(t, "bits")}).Draw(t, "shape")
	})
)

// operandWidth is that of operand i when the first has width in.
func operandWidth(p *lane.Prim, i int, in, out lane.Width) lane.Width {
	switch {
	case i > 0 && p == lane.Select:
		return out
	case i > 0 && (p == lane.Shl || p == lane.LShr || p == lane.AShr):
		return 32
	}
	return in
}

func TestUndefinedBitsNeverReachDefinedOnes(t *testing.T) {
	proptest.Check(t, 10000, func(t *rapid.T) {
		var values, undefined, flips [3]uint64
		for i := range values {
			values[i], undefined[i], flips[i] = anyBits.Draw(t, "value"), someBits.Draw(t, "undefined"), anyBits.Draw(t, "flips")
		}
		check := func(p *lane.Prim, in, out lane.Width) {
			var x, flipped [3]lane.Word
			for i := range p.Operands {
				mask := operandWidth(p, i, in, out).Mask()
				x[i] = lane.Word{Val: values[i] & mask, Undef: undefined[i] & mask}
				flipped[i].Val = x[i].Val ^ flips[i]&x[i].Undef
			}
			result, other := p.Apply(in, x[0], x[1], x[2]), p.Apply(in, flipped[0], flipped[1], flipped[2])
			if changed := (result.Val ^ other.Val | other.Undef) &^ result.Undef & out.Mask(); changed != 0 {
				t.Fatalf("%s of %x is %x, but bits %#x differ for %x", p.Name, x, result, changed, flipped)
			}
		}
		for _, c := range known {
			if check(c.prim, c.in, c.out); !c.prim.IsFloat() && c.in == c.out {
				check(c.prim, 96-c.in, 96-c.in)
			}
		}
	})
}

func TestUndefinednessIsPrecise(t *testing.T) {
	a, b := lane.Arg(lane.A, 32), lane.Arg(lane.B, 32)
	highUndefined := lane.Word{Val: 0x1234, Undef: 0xffff0000}
	for name, c := range map[string]struct {
		expr *lane.Expr
		a, b lane.Word
		want uint64
	}{
		"a mask hides":            {a.And(b), highUndefined, lane.Word{Val: 0xff00ff}, 0xff0000},
		"carries go only up":      {a.Add(b), highUndefined, lane.Word{Val: 0xffff}, 0xffff0000},
		"a shift moves":           {a.LShr(b), highUndefined, lane.Word{Val: 8}, 0xffff00},
		"a count stops at a one":  {a.Reverse().LeadingZeros(), highUndefined, lane.Word{}, 0},
		"times zero":              {a.Mul(b), highUndefined, lane.Word{}, 0},
		"a defined bit differs":   {a.Eq(b).ZExt(32), highUndefined, lane.Word{Val: 1}, 0},
		"a half ignores the rest": {lane.F16ToF32.Of(a), highUndefined, lane.Word{}, 0},
		"adding either zero":      {lane.FAdd32.Of(a, b), lane.Word{Undef: 1 << 31}, lane.Word{Val: f32(2)}, 0},
		"times either zero":       {lane.FMul32.Of(a, b), lane.Word{Undef: 1 << 31}, lane.Word{Val: f32(2)}, 1 << 31},
		"a NaN's payload":         {lane.FAdd32.Of(a, b), lane.Word{Val: nan32}, lane.Word{}, 0x803fffff},
	} {
		got, _ := new(lane.Interpreter).Eval(lane.NewFunc(c.expr, nil).Code(), &lane.Args{c.a, c.b})
		if got.Undef != c.want {
			t.Errorf("%s: bits %#x are undefined, want %#x", name, got.Undef, c.want)
		}
	}
}
