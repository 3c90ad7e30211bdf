// Package draw is the source of choices for generators, so that one generator
// serves both campaigns, on a fast PRNG, and property tests, on rapid.
package draw

import "math/bits"

// A Source makes choices. Zero should be the plainest choice, because that is
// what rapid shrinks toward.
type Source interface {
	IntN(n int) int
	Uint64() uint64
}

// Seeded is the source for item index of the campaign with that seed. Items
// are independent, so any number of workers give the same programs.
func Seeded(seed, index uint64) Source {
	state := splitMix(seed)
	state = splitMix(state.Uint64() ^ index)
	state = splitMix(state.Uint64())
	return &state
}

// splitMix is Steele, Lea and Flood's SplitMix64. A generator draws hundreds
// of times for one program, and math/rand takes two indirect calls for each.
type splitMix uint64

func (s *splitMix) Uint64() uint64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func (s *splitMix) IntN(n int) int {
	scaled, _ := bits.Mul64(s.Uint64(), uint64(n))
	return int(scaled)
}

// Percent is true p times in a hundred.
func Percent(s Source, p int) bool { return s.IntN(100) >= 100-p }

// OneOf picks evenly.
func OneOf[T any](s Source, choices ...T) T { return choices[s.IntN(len(choices))] }

// Between picks evenly from low to high, both included.
func Between(s Source, low, high int) int { return low + s.IntN(high-low+1) }
