package exec_test

import (
	"math/rand/v2"
	"testing"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

// startPartlyDefined gives every live-in register a value, in which a few bits or lanes may be undefined.
func startPartlyDefined(w *exec.Wave, p *micro.Program, seed uint64) {
	rng := rand.New(rand.NewPCG(seed, 0))
	word := func(oneUndefinedIn int) lane.Word {
		x := lane.Word{Val: uint64(rng.Uint32() >> rng.IntN(32))}
		if rng.IntN(oneUndefinedIn) == 0 {
			x.Undef = 1 << rng.IntN(32)
		}
		return x
	}
	w.Memory = &sim.Sparse{Initial: func(at sim.Location) lane.Word { return lane.Word{Val: at.Address & 0xff} }}
	w.Load(p)
	w.Reset(0)
	for _, r := range p.Function.Blocks[0].LiveIns {
		place, _ := p.Locate(prog.Use(r))
		for at := place.Reg; at < place.Reg+micro.Reg(place.Words); at++ {
			if place.File == micro.Scalar {
				w.SetScalar(at, 1, word(12))
				continue
			}
			for n := range isa.MaxLanes {
				w.SetLane(at, 1, n, word(300))
			}
		}
	}
	w.SetMask(micro.Exec, lane.Word{Val: rng.Uint64() | -rng.Uint64N(2)})
}

// The assembly and the portable engine each follow EXEC and undefined values by
// themselves, so whole programs must leave both in one state.
func TestBackendsAgreeOnWholePrograms(t *testing.T) {
	const limit = 2000
	portable, ended := exec.NewFast(kernel.Portable), 0
	var p micro.Program
	for seed := range uint64(1500) {
		s := draw.Seeded(1, seed)
		target, _ := isa.LookupTarget(draw.OneOf(s, "gfx803", "gfx90a", "gfx1100"))
		f := draw.OneOf(s, gen.DPP, gen.Mix, gen.ControlFlow, gen.AllocatedControlFlow)(s, target)
		if err := p.Lower(f, micro.Options{Weakest: true}); err != nil {
			t.Fatal(err)
		}
		startPartlyDefined(portable, &p, seed)
		want := portable.Run(limit)
		if want.Cause == exec.Exited {
			ended++
		}
		for _, backend := range kernel.Available() {
			w := exec.NewFast(backend)
			startPartlyDefined(w, &p, seed)
			advance := w.Run
			if seed%2 == 0 {
				advance = w.Step
			}
			got := advance(limit)
			for got.Cause == exec.Stepped {
				got = advance(limit)
			}
			if got.Cause != want.Cause || got.Op != want.Op || w.Retired() != portable.Retired() || !sameRegisters(w, portable) {
				t.Fatalf("%v ends in another state than portable Go (%v, %v) on %s:\n%s", backend, got, want, target.Name, mir.Body(f))
			}
		}
	}
	if ended < 750 {
		t.Errorf("only %d programs ran to their end", ended)
	}
}

func sameRegisters(a, b *exec.Wave) bool {
	p := a.Program()
	same := func(x, y lane.Word) bool { return x.Undef == y.Undef && (x.Val^y.Val)&^x.Undef == 0 }
	for r := range micro.Reg(p.NumScalars) {
		if !same(a.Scalar(r, 1), b.Scalar(r, 1)) {
			return false
		}
	}
	for r := range micro.Reg(p.NumVectors) {
		for n := 0; n < p.Function.Target.Lanes && !micro.IsVectorTemp(r); n++ {
			if !same(a.Lane(r, 1, n), b.Lane(r, 1, n)) {
				return false
			}
		}
	}
	return true
}
