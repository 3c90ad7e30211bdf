package fuzz

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/finding"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/equiv/verify"
)

// format1 was written by the first release. It must never be made anew: users
// have folders like it.
const format1 = "testdata/format1"

const format1Fault = "subrev-shuffles-src0"

func copyOfFormat1(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(format1)))
	return dir
}

func only(t testing.TB, pattern ...string) string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(pattern...))
	if err != nil || len(paths) == 0 {
		t.Fatal("nothing matches", pattern, err)
	}
	return paths[0]
}

func TestFormat1Replays(t *testing.T) {
	contents, err := Read(format1)
	check(t, err)
	report, status, err := (&Replay{Contents: contents}).Run(t.Context())
	if err != nil || status != verify.StatusFinding || report.Summary[equiv.Differ] != len(contents.findings) {
		t.Errorf("with the fault: %v, status %d, %+v", err, status, report)
	}
	report, status, err = (&Replay{Contents: contents, Spec: trial.Spec{Passes: []string{"dpp-combine"}}}).Run(t.Context())
	if err != nil || status != verify.StatusOK {
		t.Errorf("without the fault: %v, status %d, %+v", err, status, report)
	}
}

func TestFormat1Resumes(t *testing.T) {
	contents, err := Read(format1)
	check(t, err)
	before := contents.Overview()
	if before.Stats.Programs != 12 || before.Coverage == 0 || len(before.Cases) == 0 || before.Notes != nil {
		t.Fatalf("%+v", before.Report)
	}
	f := newFuzzer(t, format1Fault)
	f.Seed, f.NoCorpus, f.Strands, f.Programs = 1, true, 1, 40
	if after := runIn(t.Context(), t, f, copyOfFormat1(t)).Overview(); after.Stats.Programs != 40 || len(after.Searches) != 1 {
		t.Errorf("%d programs in %+v", after.Stats.Programs, after.Searches)
	}
}

func TestEarlierFindingsCount(t *testing.T) {
	f := newFuzzer(t, "")
	f.Programs = 20
	if o := runIn(t.Context(), t, f, copyOfFormat1(t)).Overview(); o.Status() != verify.StatusFinding || len(o.Searches) != 2 {
		t.Errorf("%+v", o)
	}
}

func TestOneRunAtATime(t *testing.T) {
	dir := t.TempDir()
	first, err := Open(dir)
	check(t, err)
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("a second run gets %v", err)
	}
	_, err = Read(dir)
	check(t, err)
	check(t, first.Close())
	second, err := Open(dir)
	check(t, err)
	check(t, second.Close())
}

func TestLaterFormatIsRefused(t *testing.T) {
	dir := copyOfFormat1(t)
	check(t, os.WriteFile(filepath.Join(dir, formatFile), []byte(`{"format": 2}`), 0o666))
	_, readErr := Read(dir)
	_, openErr := Open(dir)
	for _, err := range []error{readErr, openErr} {
		if err == nil || !strings.Contains(err.Error(), "has format 2") {
			t.Errorf("got %v", err)
		}
	}
}

func TestDeathWhileReplacingAFinding(t *testing.T) {
	for name, leave := range map[string]func(dir string) error{
		"before the new one is in place": func(dir string) error { return os.Rename(dir, dir+retiredSuffix) },
		"with the old one half removed":  func(dir string) error { return os.Mkdir(dir+retiredSuffix, 0o777) },
	} {
		dir := copyOfFormat1(t)
		check(t, os.WriteFile(filepath.Join(dir, lockFile), nil, 0o666))
		want := snapshot(t, dir)
		check(t, leave(only(t, dir, findingsDir, "*")))
		check(t, os.MkdirAll(filepath.Join(dir, stagingDir, "torn"), 0o777))
		contents, err := Read(dir)
		check(t, err)
		folder, err := Open(dir)
		check(t, err)
		check(t, folder.Close())
		if diff := cmp.Diff(want, snapshot(t, dir)); diff != "" || len(contents.findings) != len(folder.findings) || contents.damaged != nil {
			t.Error(name, diff, contents.damaged)
		}
	}
}

func TestFindingCannotNameAnotherFolder(t *testing.T) {
	dir := copyOfFormat1(t)
	path := only(t, dir, findingsDir, "*", finding.RecordFile)
	data, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, []byte(strings.Replace(string(data), `"id": "`, `"id": "../`, 1)), 0o666))
	contents, err := Read(dir)
	check(t, err)
	if len(contents.damaged) != 1 || !strings.Contains(contents.damaged[0], path) {
		t.Errorf("damaged: %q", contents.damaged)
	}
}

// FuzzFolder replaces one file of a folder. It must still open and resume.
func FuzzFolder(f *testing.F) {
	patterns := []string{filepath.Join(strandsDir, "*"), filepath.Join(findingsDir, "*", finding.RecordFile)}
	for i, pattern := range patterns {
		data, err := os.ReadFile(only(f, format1, pattern))
		check(f, err)
		f.Add(uint8(i), data)
		f.Add(uint8(i), data[:len(data)/2])
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		dir := copyOfFormat1(t)
		check(t, os.WriteFile(only(t, dir, patterns[int(which)%len(patterns)]), data, 0o666))
		fuzzer := newFuzzer(t, format1Fault)
		fuzzer.Seed, fuzzer.NoCorpus, fuzzer.Strands, fuzzer.Programs = 1, true, 1, 14
		if folder := runIn(t.Context(), t, fuzzer, dir); len(folder.strands) == 0 || len(folder.History(2)) != 3 {
			t.Error("the search is gone")
		}
	})
}
