// Package source turns the paths that a user names into programs.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/internal/capped"
	"github.com/gcnsim/gcnsim/isa/asm"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/runline"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// A File is the text of one file.
type File struct {
	Name string
	Text string
}

// Open reads a file, or standard input.
func Open(path string) (File, error) {
	reader := os.Stdin
	if path != Stdin {
		var err error
		if reader, err = os.Open(path); err != nil {
			return File{}, err
		}
		defer func() { _ = reader.Close() }()
	}
	text, err := capped.ReadFile(reader, mir.MaxFileBytes)
	file := File{Name: path, Text: text}
	if errors.Is(err, capped.ErrFull) {
		err = file.errorAtStart(fmt.Sprintf("the file is larger than the limit of %d MiB", mir.MaxFileBytes>>20))
	}
	return file, err
}

func (f File) errorAtStart(cause string) error {
	return &prog.Error{File: f.Name, Pos: prog.Pos{Line: 1, Column: 1}, Cause: cause}
}

// mirKey starts a line in every MIR file that has a function, and in no assembly.
var mirKey = regexp.MustCompile(`(?m)^(name|body) *:[ \t]*[^\s;/]`)

// IsAssembly reports whether f is assembly or a code object, and not MIR. A
// name that says neither leaves it to the contents.
func (f File) IsAssembly() bool {
	switch strings.ToLower(filepath.Ext(f.Name)) {
	case ".s", ".asm":
		return true
	case ".mir", ".ll":
		return false
	}
	return asm.IsCodeObject(f.Text) || !mirKey.MatchString(f.Text)
}

// Parse reads the functions of f. A file without any is an error.
func (f File) Parse(options mir.Options) (module *prog.Module, err error) {
	if f.IsAssembly() {
		module, err = asm.ReadString(f.Name, f.Text, asm.Options{Target: options.Target, Lanes: options.Lanes, Command: options.Command})
	} else {
		module, err = mir.ReadString(f.Name, f.Text, options)
	}
	if err == nil && len(module.Functions) == 0 {
		return nil, f.errorAtStart("the file holds no machine function")
	}
	return module, err
}

// Load is Open and Parse.
func Load(path string, options mir.Options) (*prog.Module, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	return file.Parse(options)
}

// Expand replaces each folder among the paths by the MIR files below it.
func Expand(paths []string) ([]string, error) {
	var files []string
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			files = append(files, root) // Open reports what is wrong with it
			continue
		}
		known := len(files)
		err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && filepath.Ext(path) == ".mir" {
				files = append(files, filepath.Join(root, path))
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", root, err)
		}
		if len(files) == known {
			return nil, fmt.Errorf("%s: the folder holds no .mir file", root)
		}
	}
	return files, nil
}

// LoadPair loads the input and the output of a pass. Each fills in what the
// other does not say: llc prints no RUN line, and a test shows no dialect.
func LoadPair(beforePath, afterPath string, options mir.Options) (before, after *prog.Module, err error) {
	beforeFile, err := Open(beforePath)
	if err != nil {
		return nil, nil, err
	}
	if beforePath == Stdin && afterPath == Stdin {
		return nil, nil, errors.New("only one of the two files can be standard input")
	}
	afterFile, err := Open(afterPath)
	if err != nil {
		return nil, nil, err
	}
	if lines := slices.Concat(runline.Parse(beforeFile.Text), runline.Parse(afterFile.Text)); len(lines) > 0 {
		options.Command = &lines[0]
	}
	if after, err = afterFile.Parse(options); err != nil {
		return nil, nil, err
	}
	if options.LLVM = cmp.Or(options.LLVM, after.LLVM); options.Command == nil {
		options.Command = &runline.Line{CPU: after.Functions[0].Target.Name}
	}
	before, err = beforeFile.Parse(options)
	return before, after, err
}
