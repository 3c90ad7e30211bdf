package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/verify"
)

// A statusLine is rewritten in place on standard error, if that is a terminal.
// The library for progress bars would link in an HTTP server.
type statusLine struct {
	width int // of what it shows
	shown time.Time
}

func hasTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

func (l *statusLine) show(text string) {
	const interval = 100 * time.Millisecond
	if time.Since(l.shown) < interval {
		return
	}
	if l.shown = time.Now(); !hasTerminal() {
		return
	}
	if columns, _, _ := term.GetSize(int(os.Stderr.Fd())); columns > 0 {
		text = text[:min(len(text), columns-1)] // a line that wraps cannot be rewritten
	}
	fmt.Fprintf(os.Stderr, "\r%-*s", l.width, text)
	l.width = len(text)
}

func (l *statusLine) clear() {
	if l.width > 0 {
		fmt.Fprint(os.Stderr, "\r", strings.Repeat(" ", l.width), "\r")
	}
	*l = statusLine{}
}

// A progress shows how far a run has come.
type progress struct {
	statusLine
	total   int // 0 if it is not known
	unit    string
	started time.Time
}

func newProgress(total int, unit string) *progress {
	return &progress{total: total, unit: unit, started: time.Now()}
}

func (p *progress) update(done int, r *verify.Report) {
	count := fmt.Sprint(done)
	if p.total > 0 && done <= p.total {
		const width = 20
		count = fmt.Sprintf("[%-*s] %d of %d", width, strings.Repeat("=", width*done/p.total), done, p.total)
	}
	rate := float64(done) / time.Since(p.started).Seconds()
	p.show(fmt.Sprintf("%s %s, %.0f/s, %d failing", count, p.unit, rate, r.Summary.Count(equiv.Verdict.IsFinding)))
}

func (p *progress) close() { p.clear() }
