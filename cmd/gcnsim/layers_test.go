package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// mayImport is the table of docs/architecture.md.
var mayImport = map[string][]string{
	"isa":    {},
	"exec":   {"isa"},
	"sim":    {"isa", "exec"},
	"passes": {"isa"},
	"corpus": {"isa"},
	"equiv":  {"isa", "exec", "sim"},
}

var drivers = []string{"trial", "finding", "verify", "bisect", "fuzz", "gate"}

func TestImportsFollowTheArchitecture(t *testing.T) {
	listing, err := exec.Command("go", "list", "-deps", "-f", `{{if and .Module .Module.Main}}{{.ImportPath}} {{join .Imports " "}}{{end}}`).Output()
	if err != nil {
		t.Fatal(err)
	}
	const module = "github.com/gcnsim/gcnsim/"
	layerOf := func(path string) string {
		parts := strings.Split(strings.TrimPrefix(path, module), "/")
		if len(parts) > 1 && parts[0] == "equiv" && slices.Contains(drivers, parts[1]) {
			return "drivers"
		}
		return parts[0]
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		allowed, isRestricted := mayImport[layerOf(paths[0])]
		for _, imported := range paths[1:] {
			layer := layerOf(imported)
			if imported == "testing" || isRestricted && strings.HasPrefix(imported, module) && layer != "internal" && layer != layerOf(paths[0]) && !slices.Contains(allowed, layer) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
