package main

import (
	"fmt"
	"io"
	"time"

	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/fuzz"
)

// logInterval is the time between lines of progress in a log.
const logInterval = 10 * time.Second

// A display shows how a search goes: live on a terminal, and as lines in a log.
// It ignores errors, since a line that cannot be shown is no reason to stop.
type display struct {
	log             io.Writer
	live            statusLine
	started, logged time.Time
	earlier         int // programs of earlier runs
}

func newDisplay(log io.Writer, start *fuzz.Overview) *display {
	d := &display{log: log, started: time.Now(), earlier: start.Stats.Programs}
	if d.earlier > 0 {
		fmt.Fprintln(log, "the folder holds", describeFolder(start))
	}
	d.live.show("starting")
	return d
}

func describeFolder(o *fuzz.Overview) string {
	return fmt.Sprintf("%d programs, %d%% changed, coverage %d, findings %d", o.Stats.Programs, o.ChangedPercent(), o.Coverage, len(o.Cases))
}

func (d *display) update(o *fuzz.Overview) {
	took := time.Since(d.started)
	line := fmt.Sprintf("%.0f/s, %s", float64(o.Stats.Programs-d.earlier)/took.Seconds(), describeFolder(o))
	switch {
	case hasTerminal():
		d.live.show(line)
	case time.Since(d.logged) >= logInterval:
		d.logged = time.Now()
		fmt.Fprintf(d.log, "%v: %s\n", took.Round(time.Second), line)
	}
}

func (d *display) found(saved *finding.Saved) {
	d.live.clear()
	fmt.Fprintf(d.log, "found %s: %s\n", saved.ID, printable(saved.Cause))
}

func (d *display) close() { d.live.clear() }
