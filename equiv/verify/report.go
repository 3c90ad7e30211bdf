// Package verify joins a source of programs, a pass and the checker, and sums
// up the verdicts.
package verify

import (
	"encoding/json"
	"runtime"
	"strconv"
	"strings"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/prove/solver"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/isa"
)

// Options are what all kinds of run take.
type Options struct {
	trial.Options
	Jobs int // GOMAXPROCS if 0
	// Progress, if set, is called from one goroutine as results come in.
	Progress func(done int, r *Report)
}

// maxJobs bounds the memory that a mistyped --jobs can take.
const maxJobs = 256

// NumJobs is Jobs, with its default.
func (o Options) NumJobs() int {
	if o.Jobs > 0 {
		return min(o.Jobs, maxJobs)
	}
	return runtime.GOMAXPROCS(0)
}

// Args are the flags that repeat a run with these options on a target, which
// is zero if the files decide.
func (o Options) Args(target isa.Target) []string {
	args := []string{"--seed", strconv.FormatUint(o.Seed, 10)}
	if o.Inputs != 0 && o.Inputs != equiv.DefaultInputs {
		args = append(args, "--inputs", strconv.Itoa(o.Inputs))
	}
	if o.Solver != nil {
		args = append(args, "--prove")
	}
	if o.Solver != nil && o.Solver.Command != solver.Default {
		args = append(args, "--solver", o.Solver.Command)
	}
	if target.Name != "" {
		args = append(args, "--mcpu", target.Name)
	}
	if target.Is(isa.GFX10Up) {
		args = append(args, "--wave", strconv.Itoa(target.Lanes))
	}
	return args
}

func (o Options) report(done int, r *Report) {
	if o.Progress != nil {
		o.Progress(done, r)
	}
}

// A Report is the outcome of a run. Its JSON is what --json prints.
type Report struct {
	Totals
	// Cases lists every function of a named file, and every distinct finding
	// among generated programs.
	Cases []Case `json:"cases"`
	// Functions sums up each function where Cases has several stages of it.
	Functions []Case `json:"functions,omitempty"`
	// Unchecked counts the generated programs that were inconclusive or
	// unsupported, by reason.
	Unchecked map[string]int `json:"unchecked,omitempty"`
	// Unproved counts those that the solver was tried on in vain.
	Unproved map[string]int `json:"unproved,omitempty"`
	Notes    []string       `json:"notes,omitempty"`
	// Unread says what is wrong with each file that could not be read.
	Unread []string `json:"unread,omitempty"`
}

// Totals are all that a run counts.
type Totals struct {
	Summary Summary `json:"summary"`
	Stats   Stats   `json:"stats"`
}

// A Summary counts the verdicts.
type Summary [equiv.NumVerdicts]int

// MarshalJSON names every verdict, with a count of zero too.
func (s Summary) MarshalJSON() ([]byte, error) {
	counts := map[equiv.Verdict]int{}
	for verdict, count := range s {
		counts[equiv.Verdict(verdict)] = count
	}
	return json.Marshal(counts)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (s *Summary) UnmarshalJSON(data []byte) error {
	var counts map[equiv.Verdict]int
	err := json.Unmarshal(data, &counts)
	for verdict := range equiv.NumVerdicts {
		s[verdict] = counts[verdict]
	}
	return err
}

// Count adds up the verdicts of a kind.
func (s Summary) Count(is func(equiv.Verdict) bool) (n int) {
	for verdict, count := range s {
		if is(equiv.Verdict(verdict)) {
			n += count
		}
	}
	return n
}

// Stats are totals over a run.
type Stats struct {
	Programs     int `json:"programs"`
	Instructions int `json:"instructions"` // in the programs before the pass
	equiv.Work
	UnderPartialExec int `json:"under_partial_exec"` // programs whose change was exercised with some lanes off
}

// A Case is one line of a report.
type Case struct {
	File     string         `json:"file"`
	Function string         `json:"function"`
	Pass     string         `json:"pass"`
	Verdict  equiv.Verdict  `json:"verdict"`
	Reason   string         `json:"reason"`
	Target   string         `json:"mcpu"`
	Lanes    int            `json:"wave"`
	Witness  *equiv.Witness `json:"witness,omitempty"`
	// Finding is the shrunk form of a differ, invalid or crashed case.
	Finding *finding.Finding `json:"finding,omitempty"`
}

// NewReport starts an empty report.
func NewReport() *Report { return &Report{Cases: []Case{}} }

// Count adds a case to the totals.
func (t *Totals) Count(c *trial.Case) {
	t.Summary[c.Verdict]++
	t.Stats.Programs++
	t.Stats.Instructions += c.Before.NumInstrs()
	t.Stats.Add(c.Work)
	if c.UnderPartialExec {
		t.Stats.UnderPartialExec++
	}
}

// Add adds other to t.
func (t *Totals) Add(other Totals) {
	for verdict, count := range other.Summary {
		t.Summary[verdict] += count
	}
	t.Stats.Programs += other.Stats.Programs
	t.Stats.Instructions += other.Stats.Instructions
	t.Stats.UnderPartialExec += other.Stats.UnderPartialExec
	t.Stats.Add(other.Stats.Work)
}

// List adds a case to Cases, with its finding if it has one.
func (r *Report) List(c *trial.Case, found *finding.Finding) {
	listed := Case{File: c.File, Function: c.Before.Name, Pass: c.Pipeline.Label(), Verdict: c.Verdict, Reason: c.Reason, Witness: c.Witness, Finding: found}
	listed.Target, listed.Lanes = c.Before.Target.Name, c.Before.Target.Lanes
	if found != nil {
		listed.Pass, listed.Reason, listed.Witness = found.Pipeline.Label(), found.Reason, found.Witness
	}
	if c.Caveat != "" {
		listed.Reason = strings.TrimPrefix(listed.Reason+"; "+c.Caveat, "; ")
	}
	r.Cases = append(r.Cases, listed)
}

// The exit statuses of the commands that give verdicts.
const (
	StatusOK        = 0
	StatusFinding   = 1
	StatusUsage     = 2
	StatusUnchecked = 3
)

// Status is the exit status that r calls for.
func (r *Report) Status() int {
	switch {
	case len(r.Unread) > 0:
		return StatusUsage
	case r.Summary.Count(equiv.Verdict.IsFinding) > 0:
		return StatusFinding
	case r.Summary.Count(equiv.Verdict.IsEvidence) == 0:
		return StatusUnchecked
	}
	functions := r.Cases
	if r.Functions != nil {
		functions = r.Functions
	}
	for _, c := range functions {
		if c.Verdict.IsUnchecked() {
			return StatusUnchecked
		}
	}
	return StatusOK
}
