package prove

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/gcnsim/gcnsim/equiv/prove/term"
)

// cutPoints proves a chain of rewrites one step at a time. When "after" makes
// a value that "before" did not, sample inputs suggest its counterpart. Where it
// is proved to refine that, the counterpart takes its place, and all that
// follows is again the same on both sides. Promising less of "after" is sound.
type cutPoints struct {
	*Prover
	products []product      // of "before"
	index    map[uint64]int // of products, by hash
	last     int            // the latest product that "after" has made too
	replaced bool
}

const (
	maxCandidates  = 3 // for one product
	maxFailedLanes = 2 // before a candidate is dropped
)

func (p product) hash() uint64 {
	data := make([]byte, 0, 8*len(p.words))
	for n, x := range p.words {
		if p.guards[n] == term.False {
			x = word{}
		}
		data = binary.LittleEndian.AppendUint64(data, uint64(x.val)<<32|uint64(x.undef))
	}
	return xxhash.Sum64(data)
}

// record takes a product of "before".
func (c *cutPoints) record(made product) {
	hash := made.hash()
	if _, known := c.index[hash]; !known {
		c.index[hash], c.products = len(c.products), append(c.products, made)
	}
}

// match takes a product of "after".
func (c *cutPoints) match(made product) {
	if i, known := c.index[made.hash()]; known {
		c.last = max(c.last, i)
		return
	}
	for _, i := range c.candidates(made) {
		if c.replace(made, c.products[i]) {
			c.last = i
			return
		}
	}
}

// candidates are the products that made refines on the samples: first those
// that define the most, and among them the nearest.
func (c *cutPoints) candidates(made product) []int {
	var found []int
	scores := map[int]int{}
	for i, theirs := range c.products {
		if score := c.likeness(made, theirs); score > 0 {
			found, scores[i] = append(found, i), score
		}
	}
	distance := func(i int) int { return max(i-c.last, c.last-i+1) }
	slices.SortStableFunc(found, func(i, j int) int { return cmp.Or(scores[j]-scores[i], distance(i)-distance(j)) })
	return found[:min(len(found), maxCandidates)]
}

// likeness counts the bits that theirs defines on the samples. It is 0 if mine
// gives another for one, or if too few are defined for it to be a counterpart.
func (c *cutPoints) likeness(mine, theirs product) (defined int) {
	const mostLost = 8 // times as many bits as are kept
	if len(mine.words) != len(theirs.words) {
		return 0
	}
	offered := 0
	for _, s := range c.samples {
		for n, guard := range mine.guards {
			if s.Of(guard) == 0 {
				continue
			}
			x, y := theirs.words[n], mine.words[n]
			if theirs.guards[n] == term.False || (s.Of(x.val)^s.Of(y.val)|s.Of(y.undef))&^s.Of(x.undef) != 0 {
				return 0
			}
			defined += 32 - bits.OnesCount64(s.Of(x.undef))
			offered += 32 - bits.OnesCount64(s.Of(y.undef))
		}
	}
	if defined*mostLost < offered {
		return 0
	}
	return defined + 1
}

// replace puts theirs in mine, in each lane where that is proved to be a refinement.
func (c *cutPoints) replace(mine, theirs product) (mostly bool) {
	failed := 0
	for n, guard := range mine.guards {
		if guard == term.False || theirs.guards[n] == term.False || mine.words[n] == theirs.words[n] {
			continue
		}
		goals := c.algebra.split(goal{guard: guard, before: theirs.words[n], after: mine.words[n]})
		if !slices.ContainsFunc(goals, func(g goal) bool { return !c.holdsLocally(g) }) {
			mine.words[n], c.replaced = theirs.words[n], true
		} else if failed++; failed > maxFailedLanes {
			return false
		}
	}
	return failed == 0
}
