// Package corpus holds the kernels that passes are tested on. Its sub-packages
// generate more programs.
package corpus

import (
	"embed"
	"io/fs"
	"path"
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/wellformed"
)

//go:embed kernels
var kernelFiles embed.FS

// reproducers has a folder for each pass of LLVM's, with the functions that it
// is known to miscompile.
const reproducers = "kernels/llvm"

// Kernels are the embedded functions that a target can run: those that need no
// opcode, DPP control or wave size that it lacks. The caller may change them.
func Kernels(t isa.Target) ([]*prog.Function, error) {
	all, err := readKernels(t)
	return slices.DeleteFunc(all, isMalformed), err
}

// ForPass is the kernels that have reached the stage that a pass takes and, for
// one of LLVM's, its reproducers. No other pass gets those.
func ForPass(name string, stage prog.Stage, t isa.Target) ([]*prog.Function, error) {
	kernels, err := Kernels(t)
	if err != nil {
		return nil, err
	}
	kernels = slices.DeleteFunc(kernels, func(f *prog.Function) bool { return flow.StageOf(f) < stage })
	files, err := fs.Glob(kernelFiles, reproducers+"/*/*.mir")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if path.Base(path.Dir(file)) != name {
			continue
		}
		asWritten, err := readFile(file, isa.Target{})
		if err != nil {
			return nil, err
		}
		if asWritten[0].Target.Lanes != t.Lanes {
			continue
		}
		functions, err := readFile(file, t)
		if err != nil {
			return nil, err
		}
		kernels = append(kernels, slices.DeleteFunc(functions, isMalformed)...)
	}
	return kernels, nil
}

func isMalformed(f *prog.Function) bool { return len(wellformed.Check(f)) > 0 }

func readKernels(t isa.Target) ([]*prog.Function, error) {
	files, err := fs.Glob(kernelFiles, "kernels/*.mir")
	if err != nil {
		return nil, err
	}
	var kernels []*prog.Function
	for _, file := range files {
		functions, err := readFile(file, t)
		if err != nil {
			return nil, err
		}
		kernels = append(kernels, functions...)
	}
	return kernels, nil
}

// readFile reads for a target or, if that is zero, for the file's own.
func readFile(file string, t isa.Target) ([]*prog.Function, error) {
	data, err := kernelFiles.ReadFile(file)
	if err != nil {
		return nil, err
	}
	m, err := mir.Read(file, data, mir.Options{Target: t, Lanes: t.Lanes})
	if err != nil {
		return nil, err
	}
	return m.Functions, nil
}
