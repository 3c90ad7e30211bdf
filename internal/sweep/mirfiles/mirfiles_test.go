//go:build sweep

package mirfiles

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes/llc"
)

func TestFilesReadAndPrintBack(t *testing.T) {
	shared := os.Getenv("GCNSIM_SHARED")
	if shared == "" {
		t.Skip("GCNSIM_SHARED is not set")
	}
	for pattern, program := range map[string]string{"llvm-tests/mir/*.mir": "llc-19", "cases/*/*/*.mir": "llc-22"} {
		compiler, err := llc.Open(t.Context(), tooltest.Path(t, program))
		if err != nil {
			t.Fatal(err)
		}
		paths, _ := filepath.Glob(filepath.Join(shared, pattern))
		if len(paths) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) { printBack(t, compiler, path) })
		}
	}
}

func printBack(t *testing.T, compiler *llc.Compiler, path string) {
	original, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	read := func(text []byte) *prog.Module {
		m, err := mir.Read(path, text, mir.Options{LLVM: compiler.Version})
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
	m := read(original)
	printed, err := mir.Print(m, compiler.Version)
	if err != nil {
		t.Fatal(err)
	}
	for i, f := range read(printed).Functions {
		if f.Hash() != m.Functions[i].Hash() {
			t.Errorf("%s reads back differently", f.Name)
		}
	}
	out, err := compiler.Exec(t.Context(), printed, compiler.Timeout, "-x=mir", "-run-pass=none", "-verify-machineinstrs", "-o", os.DevNull)
	if err != nil || out.Failure != "" {
		t.Errorf("%v %s\n%.600s", err, out.Failure, out.Stderr)
	}
}
