package sim

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// strided is an access in which lane n touches base + n*stride.
func strided(space isa.Space, lanes, base uint64, stride uint32, bytes int) *exec.Access {
	a := &exec.Access{Space: space, Bytes: bytes, Lanes: lanes, Base: base, Lo: new(exec.Vec), Hi: new(exec.Vec), Data: new([4]exec.Vec), Undef: new([4]exec.Vec)}
	for n := range a.Lo {
		a.Lo[n] = uint32(n) * stride
	}
	return a
}

func filledWithOnes(Location) lane.Word { return lane.Word{Val: 0xffffffff} }

func TestSparseActsAsAnArrayOfBytes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	memory, model := Sparse{Initial: filledWithOnes}, map[uint64]byte{} // the model holds inverted bytes
	for range 400 {
		a := strided(isa.Global, rng.Uint64(), rng.Uint64N(9000), rng.Uint32N(40), []int{1, 2, 4, 8, 16}[rng.IntN(5)])
		isStore := rng.IntN(2) == 0
		for word := range a.Data {
			for n := range a.Data[word] {
				a.Data[word][n] = rng.Uint32()
			}
		}
		if err := map[bool]func(*exec.Access) error{true: memory.Store, false: memory.Load}[isStore](a); err != nil {
			t.Fatal(err)
		}
		for n := range a.EachLane {
			for i := range a.Bytes {
				address, value := a.Base+uint64(a.Lo[n])+uint64(i), byte(a.Data[i/4][n]>>(i%4*8))
				if isStore {
					model[address] = ^value
				} else if value != ^model[address] {
					t.Fatalf("byte %d is %#x, want %#x", address, value, ^model[address])
				}
			}
		}
	}
}

func TestRaces(t *testing.T) {
	type step struct {
		isStore      bool
		lanes, base  uint64
		stride, data uint32 // lane n stores n*data
	}
	for name, c := range map[string]struct {
		space isa.Space
		steps []step
		races bool
	}{
		"each lane has its own word":         {isa.Local, []step{{true, 3, 0, 4, 1}, {false, 3, 0, 4, 0}}, false},
		"a lane reads its neighbour's store": {isa.Local, []step{{true, 3, 0, 4, 1}, {false, 3, 4, 4, 0}}, true},
		"a lane overwrites what one read":    {isa.Global, []step{{false, 1, 0, 0, 0}, {true, 2, 0, 0, 0}}, true},
		"all lanes do the same":              {isa.Global, []step{{false, 3, 0, 0, 0}, {true, 3, 0, 0, 0}, {false, 1, 0, 0, 0}}, false},
		"lanes store different values":       {isa.Global, []step{{true, 3, 0, 0, 1}}, true},
		"each lane has its own stack":        {isa.Private, []step{{true, 3, 0, 0, 1}}, false},
	} {
		detector := RaceDetector{Memory: &Sparse{Initial: filledWithOnes}}
		var err error
		for _, s := range c.steps {
			a := strided(c.space, s.lanes, s.base, s.stride, 4)
			if a.Data[0][1] = s.data; s.isStore {
				err = errors.Join(err, detector.Store(a))
			} else {
				err = errors.Join(err, detector.Load(a))
			}
		}
		if errors.Is(err, ErrRace) != c.races {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestDeferredStores(t *testing.T) {
	stored := func(space isa.Space, base uint64, value uint32) *Sparse {
		memory, a := &Sparse{Initial: filledWithOnes}, strided(space, 7, 0, 4, 4)
		a.Base, a.Data[0][2], a.Data[0][3] = base, value&0xff, value>>8 // lane 3 is off
		if err := memory.Store(a); err != nil {
			t.Fatal(err)
		}
		return memory
	}
	const private = micro.PrivateAperture << 32
	for name, c := range map[string]struct {
		mine, theirs *Sparse
		same         bool
	}{
		"equal":                    {stored(isa.Global, 0, 1), stored(isa.Flat, 0, 1), true},
		"but for an inactive lane": {stored(isa.Global, 0, 1), stored(isa.Global, 0, 0x101), true},
		"another value":            {stored(isa.Global, 0, 1), stored(isa.Global, 0, 2), false},
		"another address":          {stored(isa.Global, 0, 1), stored(isa.Global, 4, 1), false},
		"none":                     {new(Sparse), new(Sparse), false},
		"to the stack":             {stored(isa.Flat, private, 1), stored(isa.Flat, private, 1), false},
		"carried into the stack":   {stored(isa.Flat, private-4, 1), stored(isa.Flat, private-4, 1), false},
	} {
		if c.mine.HasSameStoresAs(c.theirs) != c.same {
			t.Errorf("%s: want %v", name, c.same)
		}
	}
	if got := stored(isa.Global, 0, 5).Read(Location{isa.Global, 8}); got.Val != 5 {
		t.Errorf("a read after the store gives %#x", got)
	}
}

func TestTwins(t *testing.T) {
	stored := func(space isa.Space, value uint32) *Sparse {
		memory, a := &Sparse{Initial: filledWithOnes}, strided(space, 7, 0, 4, 4)
		a.Data[0][2] = value
		if err := memory.Store(a); err != nil {
			t.Fatal(err)
		}
		return memory
	}
	if dwords, ok := stored(isa.Global, 1).IsTwinOf(stored(isa.Global, 1)); !ok || dwords != 3 {
		t.Errorf("equal stores give %d, %v", dwords, ok)
	}
	for name, other := range map[string]*Sparse{"value": stored(isa.Global, 2), "space": stored(isa.Local, 1), "number": {}} {
		if _, ok := stored(isa.Global, 1).IsTwinOf(other); ok {
			t.Errorf("another %s goes unnoticed", name)
		}
	}
}
