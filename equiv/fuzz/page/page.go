// Package page shows a fuzzing folder as one self-contained HTML page.
package page

import (
	"crypto/sha256"
	_ "embed" // for the page's parts
	"encoding/base64"
	"fmt"
	"html/template"
	"io"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/fuzz"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// A view is what the template shows.
type view struct {
	*fuzz.Overview
	Version  string
	Verdicts []verdictCount
	Charts   []chart
	Findings []findingView

	Style      template.CSS
	Script     template.JS
	ScriptHash string // so that no other script may run
}

type verdictCount struct {
	Verdict equiv.Verdict
	Count   int
}

// Write writes the page. The version is gcnsim's.
func Write(w io.Writer, contents *fuzz.Contents, version string) error {
	page, err := template.New("page").Parse(layout)
	if err != nil {
		return err
	}
	hash := sha256.Sum256([]byte(script))
	v := view{
		Overview: contents.Overview(), Version: version,
		Style: template.CSS(style), Script: template.JS(script), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	}
	for verdict, count := range v.Summary {
		if count > 0 {
			v.Verdicts = append(v.Verdicts, verdictCount{equiv.Verdict(verdict), count})
		}
	}
	if v.Stats.Programs > 0 {
		history := contents.History(chartWidth / 2)
		v.Charts = []chart{
			newChart("Coverage", history, func(m fuzz.Moment) int { return m.Coverage }),
			newChart("Causes found", history, func(m fuzz.Moment) int { return m.Causes }),
		}
	}
	for _, saved := range contents.Findings() {
		v.Findings = append(v.Findings, newFindingView(saved))
	}
	return page.Execute(w, v)
}

// The size of a chart's plot, as page.html draws it.
const chartWidth, chartHeight = 400, 100

// A chart plots a count, which never falls, over the programs tried.
type chart struct {
	Title  string
	Top    int
	Points []byte
}

func newChart(title string, history []fuzz.Moment, count func(fuzz.Moment) int) chart {
	last := history[len(history)-1]
	c := chart{Title: title, Top: max(count(last), 1)}
	for _, m := range history {
		c.Points = fmt.Appendf(c.Points, "%d,%d ", chartWidth*m.Programs/max(last.Programs, 1), chartHeight-chartHeight*count(m)/c.Top)
	}
	return c
}
