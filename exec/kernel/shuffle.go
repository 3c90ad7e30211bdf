package kernel

import (
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
)

// A shuffle is a permutation in the form that the assembly reads.
type shuffle struct {
	// Each chunk of eight lanes is filled from at most two chunks of the source,
	// which is enough for every DPP control. The sign of an index picks the second.
	index  [isa.MaxLanes]uint8
	chunks [isa.MaxLanes / 8][2]uint8 // byte offsets

	maskByte, maskBit [isa.MaxLanes]uint8 // where a lane's source is in a mask
	fed               uint64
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
	for n, from := range perm.Source {
		pair, offset := &s.chunks[n/8], from/8*chunkBytes
		s.index[n], s.maskByte[n], s.maskBit[n] = from%8, from/8, 1<<(from%8)
		switch {
		case n%8 == 0:
			*pair = [2]uint8{offset, offset}
		case offset == pair[0]:
		case offset == pair[1] || pair[0] == pair[1]:
			pair[1] = offset
			s.index[n] |= second
		default:
			return nil
		}
	}
	return s
}
