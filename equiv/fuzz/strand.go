package fuzz

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/equiv/verify"
)

// A Search is the settings that decide what a strand does. A run with other
// settings, or another compiler, starts other strands in the same folder.
type Search struct {
	Pipeline trial.Spec   `json:"pipeline"`
	Target   string       `json:"target"`
	Wave     int          `json:"wave"`
	Seed     input.Hex    `json:"seed"`
	Inputs   int          `json:"inputs"`
	NoCorpus bool         `json:"no_corpus,omitempty"`
	Compiler *trial.Build `json:"compiler,omitempty"`
	Baseline *trial.Build `json:"baseline,omitempty"`
}

// key identifies s, wherever its compilers are installed.
func (s *Search) key() string {
	hash := func(b *trial.Build) string {
		if b == nil {
			return ""
		}
		return b.Hash
	}
	p := s.Pipeline
	text := fmt.Sprintf("%q %q %q %q %s %d %d %d %t %q %q",
		p.Passes, p.Variant, p.Fault, p.Flags, s.Target, s.Wave, s.Seed, s.Inputs, s.NoCorpus, hash(s.Compiler), hash(s.Baseline))
	return fmt.Sprintf("%016x", xxhash.Sum64String(text))
}

// A strand is one of the independent parts of a search, with all that it has
// learnt. No strand sees another, so neither jobs nor shards change the result.
// A step works on a clone: a strand that others can see never changes.
type strand struct {
	Search Search `json:"search"`
	Number int    `json:"number"`

	Steps int         `json:"steps"`
	Drawn int         `json:"drawn"`           // programs generated or mutated
	Given []input.Hex `json:"given,omitempty"` // the kernels and users' functions tried, sorted
	verify.Totals
	Inherited int `json:"inherited,omitempty"` // failing programs that the baseline gets wrong too

	Features map[Feature]tally `json:"features"`
	Pool     []parent          `json:"pool"`
	Yields   [numSources]yield `json:"yields"`
	triage
}

// A tally is a strand's experience of one feature. These are most of a search's memory.
type tally struct {
	first          uint32 // the strand's count of programs when it showed
	agreed, failed uint32
	explained      uint32 // by how many of the cases that were shrunk
}

// MarshalJSON writes a list, since there are tens of thousands.
func (t tally) MarshalJSON() ([]byte, error) {
	return fmt.Appendf(nil, "[%d,%d,%d,%d]", t.first, t.agreed, t.failed, t.explained), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (t *tally) UnmarshalJSON(data []byte) error {
	var n [4]uint32
	err := json.Unmarshal(data, &n)
	*t = tally{n[0], n[1], n[2], n[3]}
	return err
}

func (s *strand) name() string { return fmt.Sprintf("%s-%04d", s.Search.key(), s.Number) }

func (s *strand) clone() *strand {
	c := *s
	c.Given, c.Pool, c.Suspects = slices.Clone(s.Given), slices.Clone(s.Pool), slices.Clone(s.Suspects)
	c.Features, c.Symptoms, c.Causes = cloneMap(s.Features), cloneMap(s.Symptoms), cloneMap(s.Causes)
	return &c
}

// cloneMap never gives nil.
func cloneMap[K comparable, V any](m map[K]V) map[K]V {
	if m == nil {
		return map[K]V{}
	}
	return maps.Clone(m)
}

// nextNumber numbers one more program. No other strand has that number.
func (s *strand) nextNumber() int {
	s.Drawn++
	return (s.Drawn-1)*MaxStrands + s.Number
}

func (s *strand) hasTried(hash input.Hex) bool {
	_, found := slices.BinarySearch(s.Given, hash)
	return found
}
