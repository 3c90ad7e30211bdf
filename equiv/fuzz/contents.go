package fuzz

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/equiv/finding"
)

// Format is the version of a folder's layout. Every later release reads it.
const Format = 1

// The names within a folder.
const (
	formatFile  = "format.json"
	findingsDir = "findings"
	strandsDir  = "strands"
	lockFile    = "lock"
	stagingDir  = ".staging"
	// A finding's folder has this suffix while a smaller finding takes its place.
	retiredSuffix = ".old"
)

type formatRecord struct {
	Format int `json:"format"`
}

// Contents are what one or more folders hold.
type Contents struct {
	strands  map[string]*strand
	findings map[string]*finding.Saved
	damaged  []string // which files could not be read, and why
}

func newContents() *Contents {
	return &Contents{strands: map[string]*strand{}, findings: map[string]*finding.Saved{}}
}

// Read joins the contents of folders, which may be in use. It also takes the
// folders of bare findings that --out writes.
func Read(dirs ...string) (*Contents, error) {
	c := newContents()
	for _, dir := range dirs {
		err := checkFormat(dir)
		if errors.Is(err, fs.ErrNotExist) {
			err = c.readBare(dir)
		} else if err == nil {
			err = c.read(dir)
		}
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

func checkFormat(dir string) error {
	var record formatRecord
	path := filepath.Join(dir, formatFile)
	if err := readJSON(path, &record); err != nil {
		return err
	}
	if record.Format != Format {
		return fmt.Errorf("%s has format %d, and this gcnsim reads format %d", path, record.Format, Format)
	}
	return nil
}

func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (c *Contents) readBare(dir string) error {
	if _, err := os.Stat(dir); err != nil {
		return err
	}
	if records, _ := fs.Glob(os.DirFS(dir), "*/"+finding.RecordFile); len(records) == 0 {
		return fmt.Errorf("%s is no fuzzing folder: it has no %s, and no findings", dir, formatFile)
	}
	return c.readEach(dir, c.readFinding)
}

func (c *Contents) read(dir string) error {
	return errors.Join(c.readEach(filepath.Join(dir, findingsDir), c.readFinding), c.readEach(filepath.Join(dir, strandsDir), c.readStrand))
}

// readEach notes what is damaged and goes on, so that one file never locks the
// rest away. Archives and version control drop empty folders.
func (c *Contents) readEach(dir string, read func(path string, isDir bool) error) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if err := read(filepath.Join(dir, entry.Name()), entry.IsDir()); err != nil {
			c.damaged = append(c.damaged, err.Error())
		}
	}
	return err
}

func (c *Contents) readFinding(path string, isDir bool) error {
	current, isRetired := strings.CutSuffix(path, retiredSuffix)
	if _, err := os.Stat(current); !isDir || isRetired && err == nil {
		return nil
	}
	saved, err := finding.Load(path)
	if err == nil && c.wantsFinding(saved) {
		c.findings[saved.ID] = saved
	}
	return err
}

func (c *Contents) readStrand(path string, isDir bool) error {
	if isDir || filepath.Ext(path) != ".json" {
		return nil
	}
	s := new(strand)
	if err := readJSON(path, s); err != nil {
		return err
	}
	if s.Number < 0 || s.Number >= MaxStrands || s.Drawn < 0 || slices.ContainsFunc(s.Pool, func(p parent) bool { return p.Program == nil }) {
		return fmt.Errorf("%s does not describe a strand", path)
	}
	if c.wantsStrand(s) {
		c.strands[s.name()] = s
	}
	return nil
}

// wantsFinding picks the same finding of a cause, in whatever order they come.
func (c *Contents) wantsFinding(saved *finding.Saved) bool {
	known := c.findings[saved.ID]
	return known == nil || cmp.Or(
		saved.Instructions-known.Instructions,
		slices.Compare(saved.Files[finding.BeforeFile], known.Files[finding.BeforeFile]),
		slices.Compare(saved.Files[finding.RecordFile], known.Files[finding.RecordFile]),
	) < 0
}

func (c *Contents) wantsStrand(s *strand) bool {
	known := c.strands[s.name()]
	return known == nil || cmp.Or(s.Drawn-known.Drawn, s.Steps-known.Steps) > 0
}

// Findings lists the findings, by cause.
func (c *Contents) Findings() []*finding.Saved {
	return slices.SortedFunc(maps.Values(c.findings), func(a, b *finding.Saved) int {
		return cmp.Or(cmp.Compare(a.Verdict, b.Verdict), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.ID, b.ID))
	})
}
