// Package corpus holds the kernels that passes are tested on. Its sub-packages
// generate more programs.
package corpus

import (
	"embed"
	"io/fs"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/wellformed"
)

//go:embed kernels/*.mir
var kernelFiles embed.FS

// Kernels are the embedded functions that a target can run: those that need no
// opcode, DPP control or wave size that it lacks. The caller may change them.
func Kernels(t isa.Target) ([]*prog.Function, error) {
	all, err := readKernels(t)
	if err != nil {
		return nil, err
	}
	var suited []*prog.Function
	for _, f := range all {
		if len(wellformed.Check(f)) == 0 {
			suited = append(suited, f)
		}
	}
	return suited, nil
}

func readKernels(t isa.Target) ([]*prog.Function, error) {
	names, err := fs.Glob(kernelFiles, "kernels/*.mir")
	if err != nil {
		return nil, err
	}
	var functions []*prog.Function
	for _, name := range names {
		data, err := kernelFiles.ReadFile(name)
		if err != nil {
			return nil, err
		}
		m, err := mir.Read(name, data, mir.Options{Target: t, Lanes: t.Lanes})
		if err != nil {
			return nil, err
		}
		functions = append(functions, m.Functions...)
	}
	return functions, nil
}
