// Package draw is the source of choices for generators, so that one generator
// serves both campaigns, on a fast PRNG, and property tests, on rapid.
package draw

import "math/rand/v2"

// A Source makes choices. Zero should be the plainest choice, because that is
// what rapid shrinks toward.
type Source interface {
	IntN(n int) int
	Uint64() uint64
}

// Seeded is the source for item index of the campaign with that seed. Items
// are independent, so any number of workers give the same programs.
func Seeded(seed, index uint64) Source {
	// Neighbouring PCG states start out correlated, so spread the index first.
	const oddMultiplier = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG(seed*oddMultiplier+index, (index+1)*oddMultiplier))
}

// Percent is true p times in a hundred.
func Percent(s Source, p int) bool { return s.IntN(100) >= 100-p }

// OneOf picks evenly.
func OneOf[T any](s Source, choices ...T) T { return choices[s.IntN(len(choices))] }

// Between picks evenly from low to high, both included.
func Between(s Source, low, high int) int { return low + s.IntN(high-low+1) }
