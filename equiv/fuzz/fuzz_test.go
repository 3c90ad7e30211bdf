package fuzz

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// newFuzzer has two rounds in each of four strands, so that the second is guided.
func newFuzzer(t testing.TB, fault string) *Fuzzer {
	t.Helper()
	pipelines, err := trial.New(trial.Spec{Passes: []string{"dpp-combine"}, Fault: fault}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return &Fuzzer{Pipelines: pipelines, Target: isa.DefaultTarget, Strands: 4, Programs: 4*builtinRound + 301}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func runIn(ctx context.Context, t testing.TB, f *Fuzzer, dir string) *Folder {
	t.Helper()
	folder, err := Open(dir)
	check(t, err)
	check(t, f.Run(ctx, folder))
	check(t, folder.Close())
	return folder
}

// snapshot gives every file of a folder, without the folder's own path.
func snapshot(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = strings.ReplaceAll(string(data), dir, "DIR")
		return err
	}))
	return files
}

func TestEverySplitGivesOneResult(t *testing.T) {
	const fault = "and-or-identities-swapped"
	whole, f := t.TempDir(), newFuzzer(t, fault)
	f.Jobs = 1
	if o := runIn(t.Context(), t, f, whole).Overview(); o.Status() != verify.StatusFinding || len(o.Cases) == 0 {
		t.Fatalf("nothing was found: %+v", o.Report)
	}
	want := snapshot(t, whole)
	for name, split := range map[string]func(t *testing.T, f *Fuzzer, dir string){
		"jobs": func(t *testing.T, f *Fuzzer, dir string) {
			f.Jobs = 3
			runIn(t.Context(), t, f, dir)
		},
		"shards": func(t *testing.T, f *Fuzzer, dir string) {
			var parts []string
			for i := range 4 {
				check(t, f.Shard.Set(fmt.Sprint(i+1, "/4")))
				parts = append(parts, runIn(t.Context(), t, f, t.TempDir()).dir)
			}
			contents, err := Read(append(parts, parts[0])...)
			check(t, err)
			folder, err := Open(dir)
			check(t, err)
			check(t, folder.Merge(contents))
			check(t, folder.Close())
		},
		"sittings": func(t *testing.T, f *Fuzzer, dir string) {
			for range 6 {
				ctx, interrupt := context.WithCancel(t.Context())
				f.Saved = func(*Overview) { interrupt() }
				runIn(ctx, t, f, dir)
			}
			f.Saved = nil
			runIn(t.Context(), t, f, dir)
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			split(t, newFuzzer(t, fault), dir)
			if diff := cmp.Diff(want, snapshot(t, dir)); diff != "" {
				t.Errorf("%.3000s", diff)
			}
		})
	}
}

func TestSearchMutatesAndStaysBounded(t *testing.T) {
	f := newFuzzer(t, "")
	f.Strands, f.Programs = 1, 10*builtinRound
	folder := runIn(t.Context(), t, f, t.TempDir())
	if o := folder.Overview(); o.Status() != verify.StatusOK {
		t.Errorf("a right pass fails: %+v", o.Report)
	}
	for _, s := range folder.strands {
		mutants := 0
		for _, p := range s.Pool {
			mutants += min(len(p.Program.Mutations), 1)
		}
		if s.Drawn != f.Programs || len(s.Pool) != maxPool || mutants == 0 {
			t.Errorf("%d programs, %d parents, %d of them mutants", s.Drawn, len(s.Pool), mutants)
		}
	}
	history := folder.History(10)
	if first, half, last := history[0], history[5], history[10]; first != (Moment{}) || half.Coverage == 0 || half.Coverage >= last.Coverage ||
		last != (Moment{folder.Overview().Stats.Programs, folder.Overview().Coverage, 0}) {
		t.Errorf("history: %v", history)
	}
}

func TestSeedWithoutEffectIsExposedAndTriedOnce(t *testing.T) {
	f := newFuzzer(t, "and-or-identities-swapped")
	f.NoCorpus, f.Strands, f.Programs = true, 1, 1
	f.Seeds = []*prog.Function{passtest.Read(t, f.Target, `
liveins: $vgpr0, $vgpr1
%0:vgpr_32 = COPY $vgpr0
%1:vgpr_32 = COPY $vgpr1
%2:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
%3:vgpr_32 = V_MOV_B32_dpp %2, %0, 273, 1, 15, 0, implicit $exec
%4:vgpr_32 = V_AND_B32_e32 %3, %1, implicit $exec
`)}
	dir := t.TempDir()
	for range 2 {
		if o := runIn(t.Context(), t, f, dir).Overview(); len(o.Cases) != 1 || o.Stats.Programs != 2 {
			t.Errorf("%+v", o.Report)
		}
	}
}

func TestUnfamiliarRewriteIsShrunkAlthoughItsFeaturesAreExplained(t *testing.T) {
	const noisy Feature = 1
	s := (&strand{}).clone()
	s.Features, s.Symptoms = map[Feature]tally{noisy: {failed: 500, explained: 1}}, map[string]int{"known": 2}
	s.Suspects = []suspect{{Features: []Feature{noisy}, Outline: "known"}, {Features: []Feature{noisy}, Outline: "new"}}
	s.Bar = certain / 4
	if s.rankSuspects(); s.Suspects[0].Outline != "new" || !s.wantsToShrink() || s.Suspects[1].Suspicion >= s.Bar {
		t.Errorf("%+v", s.Suspects)
	}
}

func TestRareFailureOutranksNoisyBug(t *testing.T) {
	const noisy, bystander, rare Feature = 1, 2, 3
	s := (&strand{}).clone()
	s.Features = map[Feature]tally{noisy: {failed: 500, agreed: 20, explained: 1}, bystander: {failed: 1}, rare: {failed: 1}}
	for i := range 2 * maxSuspects {
		s.Suspects = append(s.Suspects, suspect{Symptom: fmt.Sprint(i), Features: []Feature{noisy, bystander}, AtCulprit: []Feature{bystander}})
	}
	s.Suspects = append(s.Suspects, suspect{Symptom: "rare", Features: []Feature{rare}, AtCulprit: []Feature{rare}})
	s.Bar = certain / 4
	if s.rankSuspects(); s.Suspects[0].Symptom != "rare" || !s.wantsToShrink() || len(s.Suspects) != maxSuspects {
		t.Errorf("%+v", s.Suspects)
	}
	if s.Suspects = s.Suspects[1:]; s.wantsToShrink() {
		t.Errorf("the noisy bug is to be shrunk again: %+v", s.Suspects[0])
	}
}
