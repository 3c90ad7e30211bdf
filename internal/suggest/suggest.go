// Package suggest words the error for a name that is not known.
package suggest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agnivade/levenshtein"
)

// Unknown says that name is no known thing of its kind, and which is nearest.
func Unknown(kind, name string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("unknown %s %q", kind, name)
	}
	return fmt.Errorf("unknown %s %q; the nearest is %q", kind, name, Nearest(name, known))
}

// maxCompared keeps an absurd name from taking quadratic time.
const maxCompared = 100

func distance(a, b string) int {
	return levenshtein.ComputeDistance(a[:min(len(a), maxCompared)], b[:min(len(b), maxCompared)])
}

// Nearest is the known name that is most like name. There must be one.
func Nearest(name string, known []string) string {
	return slices.MinFunc(known, func(a, b string) int { return cmp.Or(distance(name, a)-distance(name, b), cmp.Compare(a, b)) })
}

// Misspelt finds the known name that name is a slip of the hand away from.
func Misspelt(name string, known []string) (meant string, ok bool) {
	const slip = 2 // as when two letters are swapped
	meant = Nearest(name, known)
	return meant, meant != name && distance(name, meant) <= slip
}
