package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/verify"
)

// A progress is a bar on standard error. It shows only on a terminal.
type progress struct {
	bar      *progressbar.ProgressBar
	findings int
}

func hasTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

// newProgress starts a bar, or a spinner if the total is 0.
func newProgress(total int, unit string) *progress {
	if !hasTerminal() {
		return &progress{}
	}
	if total == 0 {
		total = -1
	}
	return &progress{bar: progressbar.NewOptions(total,
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(),
		progressbar.OptionShowCount(), progressbar.OptionShowIts(), progressbar.OptionSetItsString(unit))}
}

// update and close ignore errors: a bar that cannot be drawn is no reason to stop.
func (p *progress) update(done int, r *verify.Report) {
	if p.bar == nil {
		return
	}
	if findings := r.Summary.Count(equiv.Verdict.IsFinding); findings != p.findings {
		p.findings = findings
		p.bar.Describe(fmt.Sprint(findings, " failing"))
	}
	_ = p.bar.Set(done)
}

func (p *progress) close() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
