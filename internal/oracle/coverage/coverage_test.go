package main

import (
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/isa"
)

func TestEveryRowHasAnExpectedValueFromOutside(t *testing.T) {
	checks, err := readChecks()
	if err != nil {
		t.Fatal(err)
	}
	var unchecked []string
	for _, op := range isa.Opcodes() {
		if checks[op.Row.Name] == "" {
			unchecked = append(unchecked, op.Row.Name)
		}
	}
	if len(unchecked) > 0 {
		t.Errorf("these need a vector in isa/testdata, or a case in exec and then go test ./exec -update: %v", slices.Compact(unchecked))
	}
}

func TestThePageIsCurrent(t *testing.T) {
	want, err := page()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(pagePath); strings.ReplaceAll(string(got), "\r", "") != strings.ReplaceAll(want, "\r", "") {
		t.Errorf("run go generate ./internal/oracle/coverage (reading the page: %v)", err)
	}
}

func TestUnsupportedOpcodesAreNotInTheTable(t *testing.T) {
	for _, family := range unsupported {
		for pattern := range strings.FieldsSeq(family.Names) {
			for _, op := range isa.Opcodes() {
				if matches, _ := path.Match(pattern, stem(op.Row)); matches {
					t.Errorf("%s is in the table, but listed as unsupported by %s", op, pattern)
				}
			}
		}
	}
}
