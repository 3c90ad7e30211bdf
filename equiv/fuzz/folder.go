package fuzz

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"

	"github.com/gcnsim/gcnsim/equiv/finding"
)

// A Folder is a fuzzing folder that is open for writing. Everything is written
// aside, flushed and then renamed, so a run may die at any moment.
type Folder struct {
	*Contents
	dir  string
	lock *flock.Flock
}

// Open locks a folder, and makes it if need be.
func Open(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	f := &Folder{Contents: newContents(), dir: dir, lock: flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o666))}
	switch locked, err := f.lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	case !locked:
		return nil, fmt.Errorf("%s is in use by another run; give each run a folder of its own, and join them with 'gcnsim merge'", dir)
	}
	if err := f.prepare(); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *Folder) prepare() error {
	err := checkFormat(f.dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = f.putJSON(filepath.Join(f.dir, formatFile), formatRecord{Format})
	}
	if err != nil {
		return err
	}
	for _, name := range []string{findingsDir, strandsDir} {
		if err := os.MkdirAll(filepath.Join(f.dir, name), 0o777); err != nil {
			return err
		}
	}
	if err := f.readEach(filepath.Join(f.dir, findingsDir), settle); err != nil {
		return err
	}
	return f.read(f.dir)
}

// settle ends a replacement that a run did not live to finish.
func settle(path string, _ bool) error {
	if filepath.Ext(path) != retiredSuffix {
		return nil
	}
	current := path[:len(path)-len(retiredSuffix)]
	if _, err := os.Stat(current); err == nil {
		return os.RemoveAll(path)
	}
	return os.Rename(path, current)
}

// Close unlocks the folder.
func (f *Folder) Close() error { return errors.Join(os.RemoveAll(f.staging()), f.lock.Close()) }

// Merge adds the contents of other folders. Of a strand that both have, the one
// that has come further stays.
func (f *Folder) Merge(other *Contents) error {
	f.damaged = append(f.damaged, other.damaged...)
	for id, saved := range other.findings {
		if err := f.putFinding(saved.MovedTo(f.findingDir(id))); err != nil {
			return err
		}
	}
	for _, s := range other.strands {
		if err := f.putStrand(s); err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) staging() string { return filepath.Join(f.dir, stagingDir) }

func (f *Folder) findingDir(id string) string { return filepath.Join(f.dir, findingsDir, id) }

func (f *Folder) putStrand(s *strand) error {
	if !f.wantsStrand(s) {
		return nil
	}
	err := f.putJSON(filepath.Join(f.dir, strandsDir, s.name()+".json"), s)
	if err == nil {
		f.strands[s.name()] = s
	}
	return err
}

func (f *Folder) putJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	name := filepath.Base(path)
	if err := f.stage(map[string][]byte{name: append(data, '\n')}); err != nil {
		return err
	}
	return publish(filepath.Join(f.staging(), name), path)
}

func (f *Folder) putFinding(saved *finding.Saved) error {
	if !f.wantsFinding(saved) {
		return nil
	}
	if err := f.stage(saved.Files); err != nil {
		return err
	}
	retired := saved.Dir + retiredSuffix
	if err := os.Rename(saved.Dir, retired); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := publish(f.staging(), saved.Dir); err != nil {
		return err
	}
	f.findings[saved.ID] = saved
	return os.RemoveAll(retired)
}

// stage makes the staging folder hold these files and no others.
func (f *Folder) stage(files map[string][]byte) error {
	if err := errors.Join(os.RemoveAll(f.staging()), os.Mkdir(f.staging(), 0o777)); err != nil {
		return err
	}
	for name, data := range files {
		file, err := os.Create(filepath.Join(f.staging(), name))
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// publish renames, and makes that last.
func publish(from, to string) error {
	if err := os.Rename(from, to); err != nil || runtime.GOOS == "windows" { // which cannot flush a folder
		return err
	}
	parent, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}
