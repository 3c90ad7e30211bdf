package kernel

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/internal/proptest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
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

// Where a test puts its operands, in either file.
const regA, regB, regC, regCond, regFlag, regLanes, numRegs = 100, 102, 104, 106, 108, 110, 113

// runOnThread runs one op in assembly, on all lanes. It reports false if there is none for it.
func runOnThread(backend Backend, lanes int, op micro.Op, r Registers) (ran bool) {
	op.Dst, op.Src, op.Cond, op.Flag, op.Lanes = regA, [3]micro.Reg{regA, regB, regC}, regCond, regFlag, regLanes
	r.Scalars[regLanes], r.Scalars[regLanes+1] = math.MaxUint32, math.MaxUint32
	thread := NewThread(backend)
	thread.Load(&micro.Program{Function: &prog.Function{Target: isa.Target{Lanes: lanes}}, Ops: []micro.Op{op, {Kind: micro.Exit}}}, r)
	return thread.RunTo(0, 1, nil) == 1
}

func newRegisters() Registers {
	return Registers{make([]uint32, numRegs), make([]uint32, numRegs), make([]Vec, numRegs), make([]uint64, numRegs), new(Pair)}
}

func setScalar(r Registers, at int, x uint64) {
	r.Scalars[at], r.Scalars[at+1] = uint32(x), uint32(x>>32)
}
func scalarAt(r Registers, at int) uint64 { return uint64(r.Scalars[at]) | uint64(r.Scalars[at+1])<<32 }

func TestEveryBackendAgreesWithTheInterpreter(t *testing.T) {
	_, funcs := micro.Funcs()
	codes, r := distinctCodes(funcs), newRegisters()
	t.Log("back ends:", Available())
	proptest.Check(t, 30, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		a, b, c, cond := awkwardPair(rng), awkwardPair(rng), awkwardPair(rng), rng.Uint64()
		lanes := rapid.SampledFrom([]int{64, 32}).Draw(t, "lanes")
		got := (*Pair)(r.Vectors[regA:]) // computed in place, as for "v0 = op v0, ..."
		copy(r.Vectors[regB:], []Vec{b[0], b[1], c[0], c[1]})
		setScalar(r, regCond, cond)
		for _, code := range codes {
			want := *a
			wantFlags := interpretVector(code)(&Call{lanes, a, b, c}, &want, cond)
			for _, backend := range Available() {
				var flags uint64
				if *got = *a; backend != Portable && runOnThread(backend, lanes, micro.Op{Kind: micro.VectorALU, Fn: code}, r) {
					flags = scalarAt(r, regFlag)
				} else {
					flags = Vector(code)(&Call{lanes, got, b, c}, got, cond)
				}
				for n := range got[0] {
					if got.wide(n) != want.wide(n) || code.Flag != lane.Absent && n < lanes && (flags^wantFlags)>>n&1 != 0 {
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
	rng, r := rand.New(rand.NewPCG(1, 2)), newRegisters()
	for _, code := range distinctCodes(funcs) {
		a, b, c := awkwardPair(rng), awkwardPair(rng), awkwardPair(rng)
		for n := range a[0] {
			x, y, z, cond := a.wide(n)&code.Params[0].Mask(), b.wide(n)&code.Params[1].Mask(), c.wide(n)&code.Params[2].Mask(), uint64(n&1)
			wantValue, wantFlag := interpretScalar(code)(x, y, z, cond)
			check := func(form string, value, flag uint64) {
				if value != wantValue || flag != wantFlag {
					t.Fatalf("%s kernel %016x of (%#x, %#x, %#x): got %#x, %d, want %#x, %d", form, code.Hash, x, y, z, value, flag, wantValue, wantFlag)
				}
			}
			value, flag := Scalar(code)(x, y, z, cond)
			check("portable", value, flag)
			for at, word := range map[int]uint64{regA: a.wide(n), regB: b.wide(n), regC: c.wide(n), regCond: rng.Uint64()<<1 | cond, regFlag: 0} {
				setScalar(r, at, word)
			}
			if Fastest() != Portable && runOnThread(Fastest(), 64, micro.Op{Kind: micro.ScalarALU, Fn: code}, r) {
				check("assembly", scalarAt(r, regA)&code.ValueWidth.Mask(), scalarAt(r, regFlag))
			}
		}
	}
}

func TestLaneMoves(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		in, mask := awkwardPair(rng), rng.Uint64()
		var merged, splat Vec
		var differing uint64
		for n := range merged {
			merged[n], splat[n] = in[1^mask>>n&1][n], in[0][0]
			if in[0][n] != in[1][n] {
				differing |= 1 << n
			}
		}
		for _, backend := range Available() {
			got := [2]Vec{in[1]}
			Merge(backend, &got[0], &in[0], mask)
			Splat(backend, &got[1], in[0][0])
			if got != [2]Vec{merged, splat} || Differing(backend, &in[0], &in[1]) != differing {
				t.Fatalf("%v is wrong under mask %#x", backend, mask)
			}
		}
	}
}

func TestAStepFillsACacheLine(t *testing.T) {
	if size := reflect.TypeFor[step]().Size(); Fastest() != Portable && size != stepBytes {
		t.Errorf("a step has %d bytes, but the assembly goes on by %d", size, stepBytes)
	}
}
