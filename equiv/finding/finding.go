// Package finding turns a failing case into something that a person can act
// on: it names the guilty pass, shrinks program and input, tells causes apart,
// and writes the diagnosis and the files.
package finding

import (
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/gcnsim/gcnsim/equiv/trial"
)

// A Finding is a failing case, shrunk as far as its origin allows.
type Finding struct {
	trial.Case `json:"-"`

	ID           string `json:"id"`    // follows from the cause
	Cause        string `json:"cause"` // equal for findings that look like one fault
	Count        int    `json:"count"` // of the failing programs that it stands for
	Instructions int    `json:"instructions"`
	Dir          string `json:"dir,omitempty"` // where it is saved
}

func newFinding(c trial.Case, learnt lessons) *Finding {
	f := &Finding{Case: c, Cause: cause(&c, learnt), Count: 1, Instructions: c.Before.NumInstrs()}
	identity := f.Cause
	if c.File != "" {
		identity = strings.Join([]string{f.Cause, c.File, c.Before.Name, c.Before.Target.Name}, "\n")
	}
	f.ID = fmt.Sprintf("%v-%08x", c.Verdict, uint32(xxhash.Sum64String(identity)))
	return f
}
