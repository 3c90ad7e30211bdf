package sim

import (
	"errors"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// ErrRace is the fault of an access that races with another lane's.
var ErrRace = errors.New("two lanes race for one byte of memory")

// A RaceDetector is a memory that faults where the outcome depends on the
// order of different lanes' accesses. Compilers reason thread by thread, so
// they may swap such accesses even within one wave.
//
// Two accesses to a byte keep their order if the lanes of one all take part in
// the other: each of those lanes depends on that order by itself.
type RaceDetector struct {
	exec.Memory
	// Wave is the one whose turn it is. Only a barrier orders different waves.
	Wave    int
	history map[Location]byteHistory // by byte
}

type byteHistory struct {
	writers, readers           uint64 // the lanes of the last store, and of the loads since
	writingWaves, readingWaves uint32
	atomic                     bool // the writers were atomics
}

// A byteUse is what one instruction does to one byte.
type byteUse struct {
	lanes       uint64
	value       byte
	conflicting bool // its lanes store different values
}

// Synchronise orders all that came before, as a barrier does.
func (d *RaceDetector) Synchronise() { clear(d.history) }

func (d *RaceDetector) wave() uint32 { return 1 << d.Wave }

func bytesTouched(a *exec.Access) map[Location]byteUse {
	uses := map[Location]byteUse{}
	for n := range a.EachLane {
		space, address := a.Address(n)
		for i := 0; i < a.Bytes && space != isa.Private; i++ {
			at, value := Location{space, address + uint64(i)}, byte(a.Data[i/4][n]>>(8*(i%4)))
			use := uses[at]
			use.conflicting = use.conflicting || use.lanes != 0 && use.value != value
			if use.lanes, use.value = use.lanes|1<<n, value; a.Scalar {
				use.lanes = ^uint64(0)
			}
			uses[at] = use
		}
	}
	return uses
}

// track applies a rule to each byte of an access. The rule updates the
// history and says whether the access races.
func (d *RaceDetector) track(a *exec.Access, races func(h *byteHistory, use byteUse) bool) error {
	if d.history == nil {
		d.history = map[Location]byteHistory{}
	}
	for at, use := range bytesTouched(a) {
		h := d.history[at]
		if races(&h, use) {
			return ErrRace
		}
		d.history[at] = h
	}
	return nil
}

// Load implements exec.Memory.
func (d *RaceDetector) Load(a *exec.Access) error {
	return errors.Join(d.Memory.Load(a), d.track(a, func(h *byteHistory, use byteUse) bool {
		h.readers, h.readingWaves = h.readers|use.lanes, h.readingWaves|d.wave()
		return h.writers != 0 && use.lanes&^h.writers != 0 || h.writingWaves&^d.wave() != 0
	}))
}

// Store implements exec.Memory.
func (d *RaceDetector) Store(a *exec.Access) error {
	return errors.Join(d.Memory.Store(a), d.track(a, func(h *byteHistory, use byteUse) bool {
		others := (h.writers|h.readers)&^use.lanes | uint64((h.writingWaves|h.readingWaves)&^d.wave())
		*h = byteHistory{writers: use.lanes, writingWaves: d.wave()}
		return use.conflicting || others != 0
	}))
}

// Update implements exec.Memory.
func (d *RaceDetector) Update(a *exec.Access, next func(n int, old lane.Word) lane.Word) error {
	return errors.Join(d.Memory.Update(a, next), d.track(a, func(h *byteHistory, use byteUse) bool {
		others := h.readers&^use.lanes | uint64(h.readingWaves&^d.wave())
		if !h.atomic {
			others |= h.writers&^use.lanes | uint64(h.writingWaves&^d.wave())
		}
		*h = byteHistory{writers: h.writers | use.lanes, writingWaves: h.writingWaves | d.wave(), atomic: true}
		return others != 0
	}))
}
