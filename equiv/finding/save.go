package finding

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// The files of a saved finding.
const (
	BeforeFile    = "before.mir"
	AfterFile     = "after.mir" // absent if the pass gave nothing
	RecordFile    = "witness.json"
	DiagnosisFile = "witness.txt"
)

// Format is the version of RecordFile.
const Format = 1

// A Record is the contents of RecordFile.
type Record struct {
	Format       int            `json:"format"`
	ID           string         `json:"id"`
	Cause        string         `json:"cause"`
	Verdict      equiv.Verdict  `json:"verdict"`
	Reason       string         `json:"reason"`
	Spec         trial.Spec     `json:"pipeline"`
	LLVM         int            `json:"llvm,omitempty"` // the version of the llc at fault
	LLC          string         `json:"llc,omitempty"`  // and its path
	Function     string         `json:"function"`
	Target       string         `json:"mcpu"`
	Lanes        int            `json:"wave"`
	Instructions int            `json:"instructions"`
	Witness      *equiv.Witness `json:"witness,omitempty"`
}

// Pass names the passes, as --pass does.
func (r *Record) Pass() string { return strings.Join(r.Spec.Passes, ",") }

// ReadRecord reads a RecordFile.
func ReadRecord(path string) (*Record, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseRecord(path, data)
}

func parseRecord(path string, data []byte) (*Record, error) {
	var record Record
	if err := json.Unmarshal(data, &record); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if record.Format != Format {
		return nil, fmt.Errorf("%s has format %d, and this gcnsim reads format %d", path, record.Format, Format)
	}
	return &record, nil
}

// Render gives the finding as it is saved in dir. It sets Dir, and makes Replay
// use the files.
func (f *Finding) Render(dir string) (*Saved, error) {
	s := &Saved{Dir: dir, Record: Record{
		Format: Format, ID: f.ID, Cause: f.Cause, Verdict: f.Verdict, Reason: f.Reason, Spec: f.Pipeline.Spec,
		Function: f.Before.Name, Target: f.Before.Target.Name, Lanes: f.Before.Target.Lanes, Instructions: f.Instructions, Witness: f.Witness,
	}}
	dialect := mir.Newest
	if compiler := f.Pipeline.Compiler; compiler != nil {
		s.LLVM, s.LLC, dialect = compiler.Version, compiler.Path, compiler.Dialect()
	}
	// Without two sides to tell apart, or a pass to run, only the whole compilation shows it.
	if f.Dir = dir; f.Before != f.After && (f.Witness != nil || f.Pipeline.Pass != nil || !f.Before.Compiled) {
		f.Replay = s.replay()
	}
	s.Files = map[string][]byte{DiagnosisFile: []byte(f.Diagnosis())}
	var errs [3]error
	s.Files[RecordFile], errs[0] = json.MarshalIndent(s.Record, "", " ")
	s.Files[BeforeFile], errs[1] = printed(f.testHeader(), f.Before, dialect)
	if f.After != nil {
		s.Files[AfterFile], errs[2] = printed("", f.After, dialect)
	}
	return s, errors.Join(errs[:]...)
}

// Save writes the finding to a folder of its own within parent.
func (f *Finding) Save(parent string) error {
	saved, err := f.Render(filepath.Join(parent, f.ID))
	if err == nil {
		err = os.MkdirAll(f.Dir, 0o755)
	}
	for name, data := range saved.Files {
		if err == nil {
			err = os.WriteFile(filepath.Join(f.Dir, name), data, 0o644)
		}
	}
	return err
}

func printed(header string, f *prog.Function, dialect int) ([]byte, error) {
	text, err := mir.Print(&prog.Module{Functions: []*prog.Function{f}}, dialect)
	return append([]byte(header), text...), err
}

// testHeader makes before.mir a regression test for LLVM. Where the pass
// brings in the guilty opcode, the test fails until the pass is mended.
func (f *Finding) testHeader() string {
	if f.Pipeline.Pass == nil {
		return ""
	}
	target := f.Before.Target
	command := []string{"llc", "-mtriple=amdgcn", "-mcpu=" + target.Name}
	if target.Is(isa.GFX10Up) {
		command = append(command, fmt.Sprint("-mattr=+wavefrontsize", target.Lanes))
	}
	lines := []string{
		"# RUN: " + strings.Join(slices.Concat(command, f.Pipeline.LLCArgs(), []string{"-verify-machineinstrs -o - %s | FileCheck %s"}), " "),
		"# CHECK-LABEL: body:",
	}
	if w := f.Witness; w != nil && w.CulpritOpcode != "" && !strings.Contains(mir.Body(f.Before), w.CulpritOpcode) {
		lines = append(lines, "# CHECK-NOT: "+w.CulpritOpcode)
	}
	return strings.Join(lines, "\n") + "\n"
}
