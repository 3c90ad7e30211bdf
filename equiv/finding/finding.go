// Package finding turns a failing case into something that a person can act
// on: it names the guilty pass, shrinks program and input, tells causes apart,
// and writes the diagnosis and the files.
package finding

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/change"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/isa"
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

func newFinding(c trial.Case) *Finding {
	f := &Finding{Case: c, Cause: cause(&c), Count: 1, Instructions: c.Before.NumInstrs()}
	identity := f.Cause
	if c.File != "" {
		identity = strings.Join([]string{f.Cause, c.File, c.Before.Name, c.Before.Target.Name}, "\n")
	}
	f.ID = fmt.Sprintf("%v-%08x", c.Verdict, uint32(xxhash.Sum64String(identity)))
	return f
}

// cause describes a shrunk case without its particulars.
func cause(c *trial.Case) string {
	what := Symptom(c)
	if c.Verdict == equiv.Differ && c.Witness.Erratum == "" {
		found := change.Between(c.Before, c.After)
		what = fmt.Sprintf("%s becomes %s", stems(&found.Before), stems(&found.After))
	}
	if c.Pipeline.Label() == "" {
		return what
	}
	return c.Pipeline.Label() + ": " + what
}

// particulars are the parts of a message that vary between cases of one fault.
var particulars = regexp.MustCompile(`[%$][\w.]+|\b[SV]_\w+|\b\w*\d\w*\b|"[^"]*"|'[^']*'`)

// Symptom is as much of the cause as shows before shrinking.
func Symptom(c *trial.Case) string {
	switch w := c.Witness; {
	case w == nil:
		reason, _, _ := strings.Cut(c.Reason, "\n")
		return c.Verdict.String() + ": " + particulars.ReplaceAllString(reason, "_")
	case strings.HasPrefix(w.Erratum, "V_SUB"):
		return "DPP on a reversed subtraction (V_SUBREV), which shuffles src1"
	case w.Erratum != "":
		return "DPP on a reversed shift, which shuffles src1"
	}
	return stem(c.Witness.CulpritOpcode)
}

// variantPart matches the parts of an opcode's name that give its types and
// encoding. 24-bit types stay, since they are operations of their own.
var variantPart = regexp.MustCompile(`^([BIUF](8|16|32|64)|CO|e32|e64|term|t16|fake16|gfx\d+|PSEUDO)$`)

func stem(opcode string) string {
	var kept []string
	for part := range strings.SplitSeq(opcode, "_") {
		if !variantPart.MatchString(part) {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "_")
}

// stems lists the kinds of touched instruction. Copies count only if they are all there is.
func stems(side *change.Side) string {
	opcodes := side.Opcodes()
	isGlue := func(op *isa.Opcode) bool {
		return op.Kind == isa.Copy || op.Kind == isa.ImplicitDef || op.Kind == isa.RegSequence || op.Kind == isa.Return
	}
	if slices.ContainsFunc(opcodes, func(op *isa.Opcode) bool { return !isGlue(op) }) {
		opcodes = slices.DeleteFunc(opcodes, isGlue)
	}
	var names []string
	for _, op := range opcodes {
		names = append(names, stem(op.Name))
	}
	if slices.Sort(names); len(names) == 0 {
		return "nothing"
	}
	return strings.Join(slices.Compact(names), ", ")
}
