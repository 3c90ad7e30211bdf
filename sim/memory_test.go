package sim

import (
	"bytes"
	"errors"
	"math"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/internal/proptest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

const testRegionBytes = 1024

// drawAccess favours the patterns that have paths of their own, and their near misses.
func drawAccess(t *rapid.T) *exec.Access {
	a := &exec.Access{
		Space: rapid.SampledFrom([]isa.Space{isa.Global, isa.Flat, isa.Local, isa.Private}).Draw(t, "space"),
		Bytes: rapid.SampledFrom([]int{4, 4, 4, 1, 2, 8, 12, 16}).Draw(t, "bytes"),
		Lanes: rapid.OneOf(rapid.SampledFrom([]uint64{math.MaxUint64, math.MaxUint32, 0xffff00, 1 << 63}), rapid.Uint64()).Draw(t, "lanes"),
		Lo:    new(exec.Vec), Hi: new(exec.Vec), Data: new([4]exec.Vec), Undef: new([4]exec.Vec),
	}
	start := map[isa.Space]uint64{isa.Global: regionAddress(0)}[a.Space]
	if a.Space == isa.Flat {
		start = rapid.SampledFrom([]uint64{regionAddress(0), micro.SharedAperture << 32, micro.PrivateAperture << 32}).Draw(t, "aperture")
	}
	start += uint64(rapid.SampledFrom([]int{0, 0, 8, 3, 512, testRegionBytes - 256}).Draw(t, "offset"))
	a.Base = rapid.SampledFrom([]uint64{0, 16, start, start - math.MaxUint32 + 64}).Draw(t, "base")
	stride := uint64(rapid.SampledFrom([]int{4, 0, 1, 8, 8, 12}).Draw(t, "stride"))
	oddLane, oddity := rapid.IntRange(0, 150).Draw(t, "lane"), rapid.SampledFrom([]int64{4, -16, -512, 1 << 32, 1<<32 - 16}).Draw(t, "oddity")
	salt := rapid.Uint64().Draw(t, "salt")
	for n := range a.Lo {
		offset := start + stride*uint64(n) - a.Base
		if n == oddLane {
			offset += uint64(oddity)
		}
		a.Lo[n], a.Hi[n] = uint32(offset), uint32(offset>>32)
		for word := range a.Data {
			a.Data[word][n] = uint32(exec.Mix(salt + uint64(4*n+word)))
		}
	}
	return a
}

// firstLaneOutOfBounds is -1 if there is none.
func firstLaneOutOfBounds(a *exec.Access) int {
	for n := range a.EachLane {
		space, offset := a.Address(n)
		size := uint64(testRegionBytes)
		switch space {
		case isa.Global:
			offset -= regionAddress(0)
		case isa.Private:
			size = MaxStackBytes
		}
		if offset > size-uint64(a.Bytes) {
			return n
		}
	}
	return -1
}

// TestMemoryAgreesWithSparse checks the paths that take all lanes at once
// against a memory that takes them one by one.
func TestMemoryAgreesWithSparse(t *testing.T) {
	proptest.Check(t, 1500, func(t *rapid.T) {
		m := &memory{
			backend: rapid.SampledFrom(kernel.Available()).Draw(t, "backend"), atomics: new(sync.Mutex), scratch: new(region),
			global: []*region{globalRegion("the buffer", bytes.Repeat([]byte{7}, testRegionBytes), &Buffer{})},
		}
		m.lds.reset(testRegionBytes)
		model := &Sparse{Initial: func(at Location) lane.Word {
			if at.Space == isa.Global {
				return lane.Word{Val: 0x07070707}
			}
			return lane.Word{Undef: math.MaxUint32}
		}}
		for range 8 {
			a, move := drawAccess(t), exec.Memory.Load
			if rapid.Bool().Draw(t, "stores") {
				move = exec.Memory.Store
			}
			want, data := *a, *a.Data
			want.Data, want.Undef = &data, new([4]exec.Vec)
			err := move(m, a)
			if blamed := firstLaneOutOfBounds(a); blamed >= 0 {
				if !errors.Is(err, ErrOutOfBounds) || a.Blame != blamed {
					t.Fatalf("lane %d is out of bounds, but lane %d gets %v", blamed, a.Blame, err)
				}
				return
			}
			if err = errors.Join(err, move(model, &want)); err != nil {
				t.Fatal(err)
			}
			checkSameData(t, a, &want)
		}
	})
}

func checkSameData(t *rapid.T, got, want *exec.Access) {
	for n := range got.EachLane {
		for word := range got.Words() {
			if got, want := got.Word(word, n), want.Word(word, n); got != want {
				t.Fatalf("word %d of lane %d is %x, not %x", word, n, got, want)
			}
		}
	}
}
