package finding

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/source"
	"github.com/gcnsim/gcnsim/passes/llc"
)

// A Saved is a finding in the form of its files.
type Saved struct {
	Record
	Dir   string
	Files map[string][]byte // by name
}

// An ID becomes the name of a folder, so it must be nothing else.
var validID = regexp.MustCompile(`^[a-z]+-[0-9a-f]+$`)

// Load reads the folder of one finding.
func Load(dir string) (*Saved, error) {
	s := &Saved{Dir: dir, Files: map[string][]byte{}}
	for _, name := range []string{RecordFile, DiagnosisFile, BeforeFile, AfterFile} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil {
			s.Files[name] = data
		} else if name != AfterFile || !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	path := filepath.Join(dir, RecordFile)
	record, err := parseRecord(path, s.Files[RecordFile])
	if err != nil {
		return nil, err
	}
	if !validID.MatchString(record.ID) || !record.Verdict.IsFinding() || record.Witness != nil && record.Witness.Input == nil {
		return nil, fmt.Errorf("%s does not describe a finding", path)
	}
	s.Record = *record
	return s, nil
}

// replay is the command that repeats the finding from its files.
func (s *Saved) replay() []string {
	before := filepath.Join(s.Dir, BeforeFile)
	if s.Witness != nil {
		return []string{"equiv", before, filepath.Join(s.Dir, AfterFile), "--input", filepath.Join(s.Dir, RecordFile)}
	}
	pipeline := trial.Pipeline{Spec: s.Spec}
	if s.LLC != "" {
		pipeline.Compiler = &llc.Compiler{Path: s.LLC}
	}
	return slices.Concat([]string{"verify"}, pipeline.Args(), []string{before})
}

// MovedTo is s as it would be saved in another folder.
func (s *Saved) MovedTo(dir string) *Saved {
	moved := &Saved{Record: s.Record, Dir: dir, Files: maps.Clone(s.Files)}
	text := s.Files[DiagnosisFile]
	if end := bytes.LastIndex(text, []byte("\n"+replayLabel)); end >= 0 {
		moved.Files[DiagnosisFile] = slices.Concat(text[:end+1], []byte(replayLine(moved.replay())))
	}
	return moved
}

// Case parses the files. The case has no pipeline.
func (s *Saved) Case() (c trial.Case, err error) {
	c.Result = equiv.Result{Verdict: s.Verdict, Reason: s.Reason, Witness: s.Witness}
	if c.Before, err = s.parse(BeforeFile); err == nil && s.Files[AfterFile] != nil {
		c.After, err = s.parse(AfterFile)
	}
	return c, err
}

func (s *Saved) parse(name string) (*prog.Function, error) {
	module, err := source.File{Name: filepath.Join(s.Dir, name), Text: string(s.Files[name])}.Parse(mir.Options{LLVM: min(s.LLVM, mir.Newest)})
	if err != nil {
		return nil, err
	}
	return module.Functions[0], nil
}
