package kernel

import (
	"math/bits"

	"github.com/gcnsim/gcnsim/isa"
)

// A Shuffle is a fixed choice of a source lane for each lane, prepared for one
// back end.
type Shuffle struct {
	// The assembly fills each chunk of lanes from at most two source chunks,
	// which is enough for every DPP control. The sign of an index picks the second.
	index  [isa.MaxLanes]uint32
	chunks [isa.MaxLanes / 8][2]uint32 // byte offsets

	backend Backend
	source  [isa.MaxLanes]uint8
	spreads []spread
}

// A spread moves the mask bits of all the source lanes whose readers lie in the
// same pattern around them, with one rotation and one multiplication.
type spread struct {
	sources, pattern uint64
	rotation         int
}

// NewShuffle prepares for lane n to read source[n], in the lanes of the mask fed.
func NewShuffle(backend Backend, source [isa.MaxLanes]uint8, fed uint64) *Shuffle {
	s := &Shuffle{backend: backend, source: source}
	if backend != Portable && !s.splitIntoChunks(4<<backend) {
		s.backend = Portable
	}
	var readers [isa.MaxLanes]uint64
	for n, from := range source {
		readers[from] |= fed & (1 << n)
	}
	for from, mask := range readers {
		if mask != 0 {
			first := bits.TrailingZeros64(mask)
			s.addSpread(spread{sources: 1 << from, pattern: mask >> first, rotation: first - from})
		}
	}
	return s
}

func (s *Shuffle) addSpread(added spread) {
	for i := range s.spreads {
		if known := &s.spreads[i]; known.pattern == added.pattern && known.rotation == added.rotation {
			known.sources |= added.sources
			return
		}
	}
	s.spreads = append(s.spreads, added)
}

func (s *Shuffle) splitIntoChunks(size int) (ok bool) {
	const second = 1 << 31
	for n, from := range s.source {
		pair, offset := &s.chunks[n/size], uint32(int(from)/size*size*4)
		s.index[n] = uint32(int(from) % size)
		switch {
		case n%size == 0:
			*pair = [2]uint32{offset, offset}
		case offset == pair[0]:
		case offset == pair[1] || pair[0] == pair[1]:
			pair[1] = offset
			s.index[n] |= second
		default:
			return false
		}
	}
	return true
}

// Mask gives each fed lane its source's bit of mask, and the others zero.
func (s *Shuffle) Mask(mask uint64) (moved uint64) {
	for _, spread := range s.spreads {
		moved |= bits.RotateLeft64(mask&spread.sources, spread.rotation) * spread.pattern
	}
	return moved
}

// Run gives the lanes in the mask take their source's lane of src, and the
// others their own lane of fallback. dst is not src.
func (s *Shuffle) Run(dst, src, fallback *Vec, take uint64) {
	if s.backend != Portable {
		shuffleNative(s, dst, src, fallback, take)
		return
	}
	for n := range dst {
		taken := -uint32(take >> n & 1)
		dst[n] = src[s.source[n]&63]&taken | fallback[n]&^taken
	}
}
