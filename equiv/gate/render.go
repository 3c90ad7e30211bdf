package gate

import (
	"encoding/xml"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A Fact is something that it takes to repeat a run.
type Fact struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

// Facts lists the versions, seeds and compilers behind r.
func (r *Result) Facts() []Fact {
	facts := []Fact{{"gcnsim", r.Version}, {"seed", strconv.FormatUint(r.Seed, 10)}, {"inputs", strconv.Itoa(r.Inputs)}}
	if r.Shard != "" {
		facts = append(facts, Fact{"shard", r.Shard})
	}
	if r.Compiler != nil {
		facts = append(facts, Fact{"compiler", r.Compiler.String()})
	}
	if r.Baseline != nil {
		facts = append(facts, Fact{"baseline", r.Baseline.String()})
	}
	return facts
}

// A Line is one thing that a check established, for people and test reports.
type Line struct {
	Name    string
	Outcome Outcome
	Detail  string
	Body    string // a finding's diagnosis
	Waived  bool   // it is a failure that does not count
}

// Lines lists all that c established.
func (c *Check) Lines() (lines []Line) {
	for _, f := range c.Findings {
		lines = append(lines, Line{Name: f.ID, Outcome: Failed, Detail: f.Cause, Body: f.Diagnosis()})
	}
	if len(lines) == 0 {
		lines = append(lines, Line{Name: "findings", Detail: fmt.Sprintf("none that count, in %d programs", c.Stats.Programs)})
	}
	for _, a := range c.Accepted {
		lines = append(lines, Line{Name: a.ID, Detail: "accepted: " + a.Reason, Waived: true})
	}
	if c.Inherited > 0 {
		lines = append(lines, Line{Name: "baseline", Detail: fmt.Sprintf("%d programs fail with the baseline too", c.Inherited), Waived: true})
	}
	for _, one := range c.Criteria {
		line := Line{Name: one.Name, Detail: one.Detail}
		if !one.Met {
			line.Outcome = Unproven
		}
		lines = append(lines, line)
	}
	return lines
}

// Mark is l's outcome in a word.
func (l Line) Mark() string {
	if l.Waived {
		return "waived"
	}
	return [...]string{Passed: "ok", Unproven: "short", Failed: "FAIL"}[l.Outcome]
}

type junitSuite struct {
	Name       string      `xml:"name,attr"`
	Tests      int         `xml:"tests,attr"`
	Failures   int         `xml:"failures,attr"`
	Skipped    int         `xml:"skipped,attr"`
	Properties []Fact      `xml:"properties>property"`
	Cases      []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Body    string `xml:",chardata"`
}

// JUnit is r as JUnit XML: a suite for each check, and a test for each of its lines.
func (r *Result) JUnit() ([]byte, error) {
	var document struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}
	for _, check := range r.Checks {
		suite := junitSuite{Name: check.Title(), Properties: r.Facts()}
		for _, line := range check.Lines() {
			test, message := junitCase{Class: suite.Name, Name: line.Name}, &junitMessage{line.Detail, line.Body}
			switch {
			case line.Outcome != Passed:
				test.Failure, suite.Failures = message, suite.Failures+1
			case line.Waived:
				test.Skipped, suite.Skipped = message, suite.Skipped+1
			default:
				test.Output = line.Detail
			}
			suite.Cases, suite.Tests = append(suite.Cases, test), suite.Tests+1
		}
		document.Suites = append(document.Suites, suite)
	}
	data, err := xml.MarshalIndent(document, "", " ")
	return []byte(xml.Header + string(data) + "\n"), err
}

var markdownSyntax = regexp.MustCompile("[\\\\`*_<>\\[\\]|&~$@#!]")

// literal keeps text from being read as Markdown or HTML.
func literal(text string) string {
	return markdownSyntax.ReplaceAllString(strings.Join(strings.Fields(text), " "), `\$0`)
}

// Markdown is r as a summary for a review or a CI page.
func (r *Result) Markdown() []byte {
	out := fmt.Appendf(nil, "# gcnsim gate: %v\n\n", r.Outcome)
	for _, fact := range r.Facts() {
		out = fmt.Appendf(out, "- %s: %s\n", fact.Name, literal(fact.Value))
	}
	for _, note := range r.Notes {
		out = fmt.Appendf(out, "- note: %s\n", literal(note))
	}
	for _, check := range r.Checks {
		out = fmt.Appendf(out, "\n## %s: %v\n\n| result | what | detail |\n|---|---|---|\n", literal(check.Title()), check.Outcome())
		for _, line := range check.Lines() {
			out = fmt.Appendf(out, "| %s | %s | %s |\n", line.Mark(), line.Name, literal(line.Detail))
		}
		for _, f := range check.Findings {
			// Unlike a fence, an indented block cannot be ended by what it holds.
			indented := strings.NewReplacer("\n", "\n    ", "\r", " ").Replace(strings.TrimSpace(f.Diagnosis()))
			out = fmt.Appendf(out, "\n### %s\n\n    %s\n", f.ID, indented)
		}
	}
	return out
}
