package kernel

import (
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
)

// A shuffle is a permutation in the form that the assembly reads.
type shuffle struct {
	maskByte, maskBit [isa.MaxLanes]uint8 // where a lane's source is in a mask

	// Each chunk of eight lanes is a permutation of a blend of two chunks of the
	// source, which is enough for every DPP control. The sign of an index says
	// that the blend has the second chunk in that place.
	index  [isa.MaxLanes]uint8
	chunks [isa.MaxLanes / 8][2]uint8 // byte offsets
	fed    uint64
}

// maxShuffles is more than DPP has controls. DPP8 has millions.
const maxShuffles = 1024

// shuffleFor is nil for a permutation that the assembly cannot do.
func (t *Thread) shuffleFor(perm *micro.Permutation) *shuffle {
	s, known := t.shuffles[perm]
	if !known {
		if len(t.shuffles) == maxShuffles {
			clear(t.shuffles)
		}
		s = newShuffle(perm)
		t.shuffles[perm] = s
	}
	return s
}

func newShuffle(perm *micro.Permutation) *shuffle {
	const second, chunkBytes = 0x80, 32
	s := &shuffle{fed: perm.Fed}
	for chunk := range s.chunks {
		pair, index := &s.chunks[chunk], s.index[8*chunk:][:8]
		var taken [2]uint8 // the places in each chunk of the pair
		for n := 8 * chunk; n < 8*chunk+8; n++ {
			from := perm.Source[n]
			if s.maskByte[n], s.maskBit[n] = from/8, 1<<(from%8); perm.Fed>>n&1 == 0 {
				continue
			}
			which, offset := 0, from/8*chunkBytes
			if taken[0] != 0 && pair[0] != offset {
				which = 1
			}
			if taken[which] != 0 && pair[which] != offset || taken[1-which]&s.maskBit[n] != 0 {
				return nil
			}
			pair[which], taken[which] = offset, taken[which]|s.maskBit[n]
			index[n%8] |= from % 8
			index[from%8] |= second * uint8(which)
		}
	}
	return s
}
