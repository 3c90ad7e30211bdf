package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/verify"
)

const jsonHelp = "print one JSON object on standard output"

const exitStatusHelp = `Exit status: 1 if a function differs, is invalid or crashed the pass; 2 for bad
usage or a file that does not parse; 3 if nothing was checked, or a function of
a named file is inconclusive or unsupported; otherwise 0.`

// outputFlags say where a report goes.
type outputFlags struct {
	json   bool
	out    string
	stages bool // are listed, as well as the functions that they belong to
}

func (f *outputFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, jsonHelp)
	cmd.Flags().StringVar(&f.out, "out", "", "write each finding as DIR/ID/before.mir, after.mir and its witness")
}

// save writes the findings of a report, if --out asks for that.
func (f *outputFlags) save(report *verify.Report) (err error) {
	for _, c := range report.Cases {
		if c.Finding != nil && f.out != "" && err == nil {
			err = c.Finding.Save(f.out)
		}
	}
	return err
}

// finish saves and prints a report, and gives its exit status. The report is
// printed even if saving fails, so that no finding is lost.
func (f *outputFlags) finish(cmd *cobra.Command, report *verify.Report, took time.Duration) error {
	err := f.save(report)
	if f.json {
		err = cmp.Or(err, printJSON(cmd, report))
	} else {
		p := newPrinter(cmd.OutOrStdout())
		text := bufio.NewWriter(p.Writer)
		p.Writer, p.listsStages = text, f.stages
		p.report(report, took)
		err = cmp.Or(err, text.Flush())
	}
	for _, cause := range report.Unread {
		cmd.PrintErrln("gcnsim:", printable(cause))
	}
	return cmp.Or(err, error(exitStatus(report.Status())))
}

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// A printer writes for people, in colour on a terminal.
type printer struct {
	io.Writer
	good, bad, doubtful lipgloss.Style
	listsStages         bool
}

func newPrinter(out io.Writer) printer {
	p := printer{Writer: out}
	if colorprofile.Detect(out, os.Environ()) >= colorprofile.ANSI {
		p.good, p.bad, p.doubtful = p.good.Foreground(lipgloss.Green), p.bad.Foreground(lipgloss.Red), p.doubtful.Foreground(lipgloss.Yellow)
	}
	return p
}

func (p printer) styled(v equiv.Verdict, text string) string {
	switch {
	case v.IsFinding():
		return p.bad.Render(text)
	case v.IsEvidence():
		return p.good.Render(text)
	case v.IsUnchecked():
		return p.doubtful.Render(text)
	}
	return text
}

func (p printer) report(r *verify.Report, took time.Duration) {
	for _, c := range r.Cases {
		if c.Finding != nil {
			p.diagnosis(c.Finding.Diagnosis())
		}
	}
	for _, c := range r.Cases {
		if c.File != "" && (r.Functions == nil || p.listsStages) {
			p.caseLine(c)
		}
	}
	if r.Functions != nil {
		p.functions(r, took)
		return
	}
	p.reasons("not checked", r.Unchecked)
	p.reasons("not proved", r.Unproved)
	for _, note := range r.Notes {
		fmt.Fprintln(p, "note:", note)
	}
	fmt.Fprintf(p, "%s\n%d programs, %d inputs, %d wave instructions, %v\n",
		p.summary(r.Summary), r.Stats.Programs, r.Stats.Inputs, r.Stats.WaveInstructions, took.Round(time.Millisecond))
}

// functions ends a report whose cases are the stages of a compilation.
func (p printer) functions(r *verify.Report, took time.Duration) {
	var summary verify.Summary
	for _, f := range r.Functions {
		summary[f.Verdict]++
		p.caseLine(f)
	}
	for _, note := range r.Notes {
		fmt.Fprintln(p, "note:", note)
	}
	fmt.Fprintf(p, "functions: %s\nstages:    %s\n%d inputs, %d wave instructions, %v\n",
		p.summary(summary), p.summary(r.Summary), r.Stats.Inputs, r.Stats.WaveInstructions, took.Round(time.Millisecond))
}

func (p printer) diagnosis(text string) {
	for line := range strings.Lines(text) {
		line = printable(strings.TrimSuffix(line, "\n"))
		switch {
		case strings.HasPrefix(line, "-"):
			line = p.bad.Render(line)
		case strings.HasPrefix(line, "+"):
			line = p.good.Render(line)
		}
		fmt.Fprintln(p, line)
	}
	fmt.Fprintln(p)
}

// printable keeps a name from a user's file from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func (p printer) caseLine(c verify.Case) {
	line := strings.TrimSuffix(c.File+": "+c.Function, ": ")
	if c.Pass != "" {
		line += " [" + c.Pass + "]"
	}
	if reason, _, _ := strings.Cut(c.Reason, "\n"); reason != "" {
		line += ": " + reason
	}
	fmt.Fprintln(p, p.styled(c.Verdict, fmt.Sprintf("%-12v", c.Verdict)), printable(line))
}

// reasons gives the commonest reasons for what became of generated programs.
func (p printer) reasons(what string, counts map[string]int) {
	const shown = 3
	reasons := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for _, reason := range reasons[:min(len(reasons), shown)] {
		fmt.Fprintf(p, "%s (%d): %s\n", what, counts[reason], printable(reason))
	}
}

func (p printer) summary(s verify.Summary) string {
	var parts []string
	for verdict := range equiv.NumVerdicts {
		if s[verdict] > 0 || verdict == equiv.Differ {
			text := fmt.Sprint(s[verdict], " ", verdict)
			if s[verdict] > 0 {
				text = p.styled(verdict, text)
			}
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, ", ")
}
