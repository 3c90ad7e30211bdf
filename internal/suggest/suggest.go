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
	nearest := slices.MinFunc(known, func(a, b string) int {
		return cmp.Or(cmp.Compare(levenshtein.ComputeDistance(name, a), levenshtein.ComputeDistance(name, b)), cmp.Compare(a, b))
	})
	return fmt.Errorf("unknown %s %q; the nearest is %q", kind, name, nearest)
}
