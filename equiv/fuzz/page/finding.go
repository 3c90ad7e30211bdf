package page

import (
	"fmt"
	"strconv"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/change"
	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

// maxSteps bounds a trace, and with it the size of the page.
const maxSteps = 300

type findingView struct {
	*finding.Saved
	Diagnosis string
	Problem   string // why there is no listing, or no trace
	Sides     []*side
}

// A side is one of a finding's functions.
type side struct {
	Title string
	Lines []line
	Run   *run // nil without a witness

	lineOf map[*prog.Instr]int
}

type line struct {
	Text                    string
	Label, Touched, Culprit bool
}

// A run is what the script steps through.
type run struct {
	Lanes  int       `json:"lanes"`
	Wrong  input.Hex `json:"wrong"` // the lanes in which the output differs
	Output string    `json:"output"`
	Start  int       `json:"start"`
	Whole  bool      `json:"whole"`
	Steps  []step    `json:"steps"` // the first is the input
}

type step struct {
	Line    int         `json:"line"` // -1 for the input
	Exec    input.Hex   `json:"exec"`
	Sources map[int]int `json:"sources"`
	Results []result    `json:"results"`
}

type result struct {
	Name    string    `json:"name"`
	Changed input.Hex `json:"changed"`
	Values  []string  `json:"values"` // for each lane, or just one
}

func newFindingView(saved *finding.Saved) findingView {
	v := findingView{Saved: saved, Diagnosis: string(saved.Files[finding.DiagnosisFile])}
	if err := v.addSides(); err != nil {
		v.Problem = err.Error()
	}
	return v
}

func (v *findingView) addSides() error {
	c, err := v.Case()
	if err != nil {
		return err
	}
	if c.After == nil {
		v.Sides = []*side{newSide("Before", c.Before, nil)}
		return nil
	}
	changed := change.Between(c.Before, c.After)
	before, after := newSide("Before", c.Before, changed.Before.Touched), newSide("After", c.After, changed.After.Touched)
	if v.Sides = []*side{before, after}; c.Witness == nil {
		return nil
	}
	for i := range after.Lines {
		after.Lines[i].Culprit = after.Lines[i].Text == c.Witness.Culprit
	}
	mine, theirs, err := equiv.TraceBoth(c.Before, c.After, c.Witness.Input, maxSteps)
	if err == nil {
		before.addRun(mine, c.Witness, c.Before.Target.Lanes)
		after.addRun(theirs, c.Witness, c.After.Target.Lanes)
	}
	return err
}

func newSide(title string, f *prog.Function, touched []bool) *side {
	s := &side{Title: title, lineOf: map[*prog.Instr]int{}}
	for b := range f.Blocks {
		s.Lines = append(s.Lines, line{Text: fmt.Sprintf("bb.%d:", b), Label: true})
		for i := range f.Blocks[b].Instrs {
			in := &f.Blocks[b].Instrs[i]
			isTouched := touched != nil && touched[len(s.lineOf)]
			s.lineOf[in], s.Lines = len(s.Lines), append(s.Lines, line{Text: mir.FormatInstr(f, in), Touched: isTouched})
		}
	}
	return s
}

// addRun starts at the last step that changes the wrong output, or else a vector.
func (s *side) addRun(trace equiv.Trace, w *equiv.Witness, lanes int) {
	r := &run{Lanes: lanes, Wrong: w.Lanes, Output: w.Output, Whole: trace.IsWhole, Steps: []step{inputStep(w.Input, lanes)}}
	metOutput := false
	for i := range trace.Steps {
		one := s.newStep(&trace.Steps[i])
		for _, result := range one.Results {
			if isOutput := result.Name == w.Output; isOutput || !metOutput && len(result.Values) > 1 {
				r.Start, metOutput = len(r.Steps), isOutput
			}
		}
		r.Steps = append(r.Steps, one)
	}
	s.Run = r
}

func inputStep(in *input.Input, lanes int) step {
	first := step{Line: -1, Exec: input.Hex(in.Exec), Results: []result{}}
	for _, r := range in.Registers {
		words := []uint32{r.Scalar}
		if r.Lanes != nil {
			words = r.Lanes[:lanes]
		}
		one := result{Name: r.Reg.String()}
		for _, word := range words {
			one.Values = append(one.Values, hex(lane.Word{Val: uint64(word)}))
		}
		first.Results = append(first.Results, one)
	}
	return first
}

func (s *side) newStep(e *sim.Event) step {
	one := step{Line: s.lineOf[e.Instr], Exec: input.Hex(e.Exec), Sources: e.Sources, Results: []result{}}
	for _, c := range e.Changes {
		r := result{Name: equiv.WordName(c.Operand, c.Word), Changed: input.Hex(c.Lanes)}
		for _, value := range c.Values {
			r.Values = append(r.Values, hex(value))
		}
		one.Results = append(one.Results, r)
	}
	return one
}

// hex marks a value that is undefined, in whole or in part.
func hex(x lane.Word) string {
	digits := strconv.FormatUint(x.Ones(), 16)
	switch uint32(x.Undef) {
	case 0:
		return digits
	case ^uint32(0):
		return "?"
	}
	return digits + "?"
}
