package equiv

import (
	"math"
	"math/bits"

	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// A wordPair is where the two sides have one word of an output.
type wordPair struct{ before, after micro.Reg }

func (p *pair) listWords() {
	p.scalarWords, p.vectorWords, p.hasHalves = p.scalarWords[:0], p.vectorWords[:0], false
	for i := range p.outputs {
		o, words := &p.outputs[i], &p.vectorWords
		if p.hasHalves = p.hasHalves || o.Ignored() != 0; o.Before.File == micro.Scalar {
			words = &p.scalarWords
		}
		for word := range micro.Reg(o.Before.Words) {
			*words = append(*words, wordPair{o.Before.Reg + word, o.After.Reg + word})
		}
	}
}

// A tally sums up the comparison of two runs.
type tally struct {
	compared int  // bits that both sides define
	suspect  bool // "after" has another value, or none, where "before" has one
	skipped  bool // "before" leaves a lane undefined, perhaps only in part
}

// add compares one word.
func (t *tally) add(before, after lane.Word) {
	t.compared += 32 - bits.OnesCount64(before.Undef|after.Undef)
	t.suspect = t.suspect || (before.Val^after.Val|after.Undef)&^before.Undef != 0
}

// compare is count for the hot path. It may count too few bits, but never none instead of some.
func (p *pair) compare(backend kernel.Backend) tally {
	if p.hasHalves || !p.before.memory.HasSameStoresAs(&p.after.memory) {
		return p.count(backend)
	}
	t := p.countRegisters(backend)
	t.compared++
	return t
}

// count sums up what eachSpot yields.
func (p *pair) count(backend kernel.Backend) tally {
	if p.hasHalves {
		return p.compareSpots()
	}
	t := p.countRegisters(backend)
	if dwords, ok := p.before.memory.IsTwinOf(&p.after.memory); ok {
		t.compared += 2 * 32 * dwords // as eachStoredSpot would, from each side
	} else {
		p.eachStoredSpot(func(_ spot, before, after lane.Word) {
			t.add(before, after)
			t.skipped = t.skipped || before.Undef != 0
		})
	}
	return t
}

// countRegisters takes vectors whole, and only looks at the lanes that have an
// undefined bit one by one.
func (p *pair) countRegisters(backend kernel.Backend) (t tally) {
	before, after := p.before.wave, p.after.wave
	for _, word := range p.scalarWords {
		t.add(before.ScalarWord(word.before), after.ScalarWord(word.after))
	}
	active := before.Mask(micro.Exec).Val
	for _, word := range p.vectorWords {
		mine, myUndef := before.Vector(word.before)
		theirs, theirUndef := after.Vector(word.after)
		whole := active &^ (myUndef | theirUndef)
		t.compared += 32 * bits.OnesCount64(whole)
		t.suspect = t.suspect || kernel.Differing(backend, mine, theirs)&whole != 0
		if whole != active {
			t.skipped = t.skipped || active&myUndef != 0
			p.comparePartly(&t, word.before, word.after, active&^whole, myUndef)
		}
	}
	return t
}

// compareSpots is count for outputs of which only some bits count.
func (p *pair) compareSpots() (t tally) {
	p.eachSpot(func(_ spot, before, after lane.Word) {
		t.add(before, after)
		t.skipped = t.skipped || before.Undef == math.MaxUint32
	})
	return t
}

func (p *pair) comparePartly(t *tally, mine, theirs micro.Reg, lanes, myUndef uint64) {
	if !p.before.wave.IsPrecise() {
		t.suspect = t.suspect || lanes&^myUndef != 0
		return
	}
	for ; lanes != 0; lanes &= lanes - 1 {
		n := bits.TrailingZeros64(lanes)
		t.add(p.before.wave.Lane(mine, 1, n), p.after.wave.Lane(theirs, 1, n))
	}
}
