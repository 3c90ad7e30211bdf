package kernel

import (
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/internal/proptest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// corners are words at the edges of integer, half, single and double arithmetic.
var corners = []uint32{
	0, 1, 2, 15, 16, 31, 32, 33, 63, 64, 0xff, 0x3ff, 0x400, 0x3c00, 0x7bff, 0x7c00, 0x7c01, 0x7e00, 0x7fff, 0x8000, 0xfc00, 0xffff,
	0x000fffff, 0x00100000, 0x007fffff, 0x00800000, 0x00ffffff, 0x33000000, 0x33000001, 0x387fc000, 0x3f000000, 0x3f7fffff, 0x3f800000,
	0x3fc00000, 0x3ff00000, 0x40200000, 0x41dfffff, 0x41e00000, 0x41f00000, 0x477fefff, 0x477ff000, 0x4b000000, 0x4effffff, 0x4f000000,
	0x4f7fffff, 0x4f800000, 0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fc00000, 0x7fefffff, 0x7ff00000, 0x7ff80000, 0x7fffffff,
}

func awkwardPair(rng *rand.Rand) *Pair {
	var p Pair
	for word := range p {
		for n := range p[word] {
			x := corners[rng.IntN(len(corners))]
			p[word][n] = [...]uint32{x, x, x ^ 1<<31, ^x, rng.Uint32(), 0}[rng.IntN(6)]
		}
	}
	return &p
}

func distinctCodes(funcs []*lane.Func) []*lane.Code {
	var codes []*lane.Code
	seen := map[uint64]bool{}
	for _, fn := range funcs {
		if code := fn.Code(); !seen[code.Hash] {
			seen[code.Hash], codes = true, append(codes, code)
		}
	}
	return codes
}

func TestEveryBackendAgreesWithTheInterpreter(t *testing.T) {
	_, funcs := micro.Funcs()
	codes := distinctCodes(funcs)
	t.Log("back ends:", Available())
	proptest.Check(t, 30, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		a, b, c, cond := awkwardPair(rng), awkwardPair(rng), awkwardPair(rng), rng.Uint64()
		lanes := rapid.SampledFrom([]int{64, 32}).Draw(t, "lanes")
		for _, code := range codes {
			want := *a
			wantFlags := interpretVector(code)(&Call{lanes: lanes, a: a, b: b, c: c}, &want, cond)
			for _, backend := range Available() {
				got := *a // computed in place, as for "v0 = op v0, ..."
				var call Call
				call.Bind(backend, code, lanes, &got, b, c)
				flags := call.Run(&got, cond)
				for n := range got[0] {
					if got.wide(n) != want.wide(n) || code.Flag != lane.Absent && (flags^wantFlags)>>n&1 != 0 {
						t.Fatalf("%v kernel %016x, lane %d of (%#x, %#x, %#x, %d): got %#x, %d, want %#x, %d", backend, code.Hash, n,
							a.wide(n), b.wide(n), c.wide(n), cond>>n&1, got.wide(n), flags>>n&1, want.wide(n), wantFlags>>n&1)
					}
				}
			}
		}
	})
}

func TestScalarKernelsAgreeWithTheInterpreter(t *testing.T) {
	funcs, _ := micro.Funcs()
	rng := rand.New(rand.NewPCG(1, 2))
	a, b, c := awkwardPair(rng), awkwardPair(rng), awkwardPair(rng)
	for _, code := range distinctCodes(funcs) {
		for n := range a[0] {
			x, y, z := a.wide(n)&code.Params[0].Mask(), b.wide(n)&code.Params[1].Mask(), c.wide(n)&code.Params[2].Mask()
			value, flag := Scalar(code)(x, y, z, uint64(n&1))
			if wantValue, wantFlag := interpretScalar(code)(x, y, z, uint64(n&1)); value != wantValue || flag != wantFlag {
				t.Fatalf("kernel %016x of (%#x, %#x, %#x): got %#x, %d, want %#x, %d", code.Hash, x, y, z, value, flag, wantValue, wantFlag)
			}
		}
	}
}

func TestLaneMoves(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for ctrl := range isa.DPPCtrl(isa.NumDPPCtrls) {
		var source [isa.MaxLanes]uint8
		var fed uint64
		for n := range source {
			from, ok := ctrl.Source(n)
			if ctrl.On() == 0 {
				from, ok = rng.IntN(64), true // beyond what the assembly handles
			}
			if source[n] = uint8(n); ok {
				source[n], fed = uint8(from), fed|1<<n
			}
		}
		in, mask := awkwardPair(rng), rng.Uint64()
		var shuffled, merged, splat Vec
		var movedMask, differing uint64
		for n, from := range source {
			shuffled[n], merged[n], splat[n] = in[1][n], in[1][n], in[0][0]
			if mask>>n&1 != 0 {
				shuffled[n], merged[n] = in[0][from], in[0][n]
			}
			movedMask |= mask >> from & 1 << n & fed
			if in[0][n] != in[1][n] {
				differing |= 1 << n
			}
		}
		for _, backend := range Available() {
			got, s := [3]Vec{1: in[1]}, NewShuffle(backend, source, fed)
			s.Run(&got[0], &in[0], &in[1], mask)
			Merge(backend, &got[1], &in[0], mask)
			Splat(backend, &got[2], in[0][0])
			if got != [3]Vec{shuffled, merged, splat} || s.Mask(mask) != movedMask || Differing(backend, &in[0], &in[1]) != differing {
				t.Fatalf("%v is wrong for %v under mask %#x", backend, ctrl, mask)
			}
		}
	}
}
