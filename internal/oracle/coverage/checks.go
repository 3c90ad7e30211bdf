package main

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/gcnsim/gcnsim/internal/oracle"
	"github.com/gcnsim/gcnsim/isa"
)

// The letters that stand for the oracles, in the page's order.
const letters = "HKFAPM"

var recorded = map[oracle.Source]rune{oracle.Host: 'H', oracle.Kernels: 'K', oracle.Folding: 'F', oracle.MGPUSim: 'P', oracle.Cases: 'M'}

// checks holds the letters of the oracles that cover each row, by its name.
type checks map[string]string

var (
	variantSuffix = regexp.MustCompile(`_[a-z][a-z0-9_]*$`)
	vectorName    = regexp.MustCompile(`(?m)^\w+`)
	comparison    = regexp.MustCompile(`^([SV]_CMP[XK]?)_([A-Z]+)_([IUF]\d+)$`)
)

func stem(row *isa.Row) string { return variantSuffix.ReplaceAllString(row.Name, "") }

func readChecks() (checks, error) {
	found := checks{}
	for source, letter := range recorded {
		names, err := oracle.ReadRecord(source.Path(".."))
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			found[name] += string(letter)
		}
	}
	vectors := map[string]string{}
	for file, letter := range map[string]string{"scalar.txt": "M", "vector.txt": "M", "apfloat.txt": "A"} {
		text, err := os.ReadFile(filepath.Join(root, "isa", "testdata", file))
		if err != nil {
			return nil, err
		}
		for _, name := range vectorName.FindAllString(string(text), -1) {
			vectors[name] += letter
		}
	}
	// These need no record: the tests of isa and exec go through the table for
	// every row with vectors, every comparison and every memory access but the counters.
	for _, op := range isa.Opcodes() {
		if op.Kind == isa.ALU {
			found[op.Row.Name] += vectors[stem(op.Row)]
		}
		if op.Kind == isa.ALU && comparison.MatchString(stem(op.Row)) || op.Memory != nil && !op.Memory.CountsLanes {
			found[op.Row.Name] += "M"
		}
	}
	return found, nil
}
