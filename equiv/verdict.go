package equiv

import (
	"fmt"
	"slices"

	"github.com/gcnsim/gcnsim/equiv/input"
)

// A Verdict is what a check established.
type Verdict uint8

// The verdicts.
const (
	Proved       Verdict = iota // no input tells the two apart
	Agree                       // the change was exercised, and no tried input differs
	Unchanged                   // the pass did nothing, which is no evidence
	Differ                      // there is a confirmed witness
	Invalid                     // the pass's output is malformed
	Crashed                     // the pass crashed or hung
	Inconclusive                // nothing defined was compared, or the answer rests on something unspecified
	Unsupported                 // an opcode or a feature is not modelled
	NumVerdicts
)

var verdictNames = [NumVerdicts]string{"proved", "agree", "unchanged", "differ", "invalid", "crashed", "inconclusive", "unsupported"}

func (v Verdict) String() string { return verdictNames[v] }

// MarshalText gives the verdict's name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads a verdict's name.
func (v *Verdict) UnmarshalText(text []byte) error {
	index := slices.Index(verdictNames[:], string(text))
	if index < 0 {
		return fmt.Errorf("unknown verdict %q", text)
	}
	*v = Verdict(index)
	return nil
}

// IsFinding reports whether v shows a fault in the pass.
func (v Verdict) IsFinding() bool { return v == Differ || v == Invalid || v == Crashed }

// IsEvidence reports whether v speaks for the pass.
func (v Verdict) IsEvidence() bool { return v == Proved || v == Agree }

// IsUnchecked reports whether changed code went without a check.
func (v Verdict) IsUnchecked() bool { return v == Inconclusive || v == Unsupported }

// A Result is the outcome of comparing two functions.
type Result struct {
	Verdict Verdict
	Reason  string
	Witness *Witness // for Differ
	// UnderPartialExec says that the change was exercised with some lanes off.
	UnderPartialExec bool
	// Useful are the inputs on which something was compared, if Options asks for them.
	Useful []*input.Input
	Work
}

// Work counts what a check cost.
type Work struct {
	Inputs           int `json:"inputs"` // pairs of executions
	WaveInstructions int `json:"wave_instructions"`
}

// Add adds other to w.
func (w *Work) Add(other Work) {
	w.Inputs += other.Inputs
	w.WaveInstructions += other.WaveInstructions
}
