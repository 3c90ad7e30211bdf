//go:build unix

package main

import (
	"bufio"
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/fuzz"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/passes/dppcombine"
)

func fuzzArgs(dir, fault string) []string {
	return []string{"fuzz", "--pass", "dpp-combine", "--fault", fault, "--dir", dir, "--no-corpus", "--jobs", "1"}
}

var (
	reportedFinding  = regexp.MustCompile(`found (\S+):`)
	reportedPrograms = regexp.MustCompile(`(\d+) programs,`)
)

// checkNothingLost opens a folder, and looks for all that a log has reported.
func checkNothingLost(t *testing.T, dir, log string) *fuzz.Contents {
	t.Helper()
	contents, err := fuzz.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	overview := contents.Overview()
	if overview.Notes != nil {
		t.Fatal(overview.Notes)
	}
	for _, match := range reportedFinding.FindAllStringSubmatch(log, -1) {
		if !slices.ContainsFunc(contents.Findings(), func(s *finding.Saved) bool { return s.ID == match[1] }) {
			t.Fatalf("%s is lost", match[1])
		}
	}
	for _, match := range reportedPrograms.FindAllStringSubmatch(log, -1) {
		if n, _ := strconv.Atoi(match[1]); n > overview.Stats.Programs {
			t.Fatalf("%d programs were reported, and the folder has %d", n, overview.Stats.Programs)
		}
	}
	return contents
}

// runUntil starts gcnsim, and signals it a while after it has logged some text.
func runUntil(t *testing.T, args []string, text string, wait time.Duration, signal os.Signal) (log string, state *os.ProcessState) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "gcnsim", args...)
	pipe, err := cmd.StderrPipe()
	if cmd.Stdout = cmd.Stderr; errors.Join(err, cmd.Start()) != nil {
		t.Fatal("cannot start gcnsim")
	}
	stop := func() { time.AfterFunc(wait, func() { _ = cmd.Process.Signal(signal) }) }
	if text == "" {
		stop()
	}
	for lines := bufio.NewScanner(pipe); lines.Scan(); {
		if log += lines.Text() + "\n"; text != "" && strings.Contains(log, text) {
			text = ""
			stop()
		}
	}
	_ = cmd.Wait()
	return log, cmd.ProcessState
}

func TestFuzzSurvivesKills(t *testing.T) {
	dir, random, faults := t.TempDir(), rand.New(rand.NewPCG(1, 2)), dppcombine.Builtin.FaultNames()
	var contents *fuzz.Contents
	var logs string
	for i := range 50 {
		// A search starts with a burst of writes, so there is a new one every third run.
		// However slow the machine, some runs get as far as a line of progress or a finding.
		await := [...]string{"/s, ", "", ""}[i%3]
		if i == 0 {
			await = "found "
		}
		log, _ := runUntil(t, fuzzArgs(dir, faults[i/3%len(faults)]), await, time.Duration(random.Int64N(int64(400*time.Millisecond))), os.Kill)
		logs += log
		contents = checkNothingLost(t, dir, logs)
	}
	report, _, err := (&fuzz.Replay{Contents: contents}).Run(t.Context())
	if err != nil || report.Summary.Count(equiv.Verdict.IsFinding) != len(contents.Findings()) {
		t.Errorf("not every finding replays: %v, %+v", err, report)
	}
}

func TestFuzzStopsCleanlyOnInterrupt(t *testing.T) {
	dir := t.TempDir()
	log, state := runUntil(t, fuzzArgs(dir, "exec-changed"), "found ", 0, os.Interrupt)
	checkNothingLost(t, dir, log)
	if left, _ := filepath.Glob(filepath.Join(dir, ".*")); state.ExitCode() != verify.StatusFinding || left != nil || !strings.Contains(log, " differ") {
		t.Errorf("%v, leaving %v:\n%s", state, left, log)
	}
}

// A limit on the size of a file fails a write half way, as a full disk does.
func TestFuzzSurvivesFailedWrites(t *testing.T) {
	dir := t.TempDir()
	log, _ := runUntil(t, fuzzArgs(dir, "exec-changed"), "found ", 0, os.Interrupt)
	limited := exec.CommandContext(t.Context(), "sh", append([]string{"-c", `ulimit -f 1 && exec gcnsim "$@"`, "sh"}, fuzzArgs(dir, "exec-changed")...)...)
	out, _ := limited.CombinedOutput()
	if limited.ProcessState.ExitCode() != verify.StatusUsage || !bytes.Contains(out, []byte("too large")) {
		t.Errorf("%v:\n%s", limited.ProcessState, out)
	}
	checkNothingLost(t, dir, log+string(out))
}
