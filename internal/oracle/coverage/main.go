// Command coverage writes docs/coverage.md from the opcode table and the
// oracles' records. It needs no program but Go.
package main

import (
	_ "embed"
	"log"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/gcnsim/gcnsim/internal/oracle"
)

//go:generate go run .

const root = "../../.."

var pagePath = filepath.Join(root, "docs", "coverage.md")

//go:embed page.md.tmpl
var layout string

func main() {
	text, err := page()
	if err == nil {
		err = os.WriteFile(pagePath, []byte(text), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func page() (string, error) {
	checks, err := readChecks()
	if err != nil {
		return "", err
	}
	all := instructions(checks)
	var text strings.Builder
	err = template.Must(template.New("").Funcs(template.FuncMap{"known": known, "code": code}).Parse(layout)).Execute(&text, map[string]any{
		"Sections": sections(all), "Counts": counts(all), "Unsupported": unsupported,
	})
	return text.String(), err
}

func known(source oracle.Source) (list []oracle.Disagreement) {
	for _, d := range oracle.Disagreements {
		if d.Source == source {
			list = append(list, d)
		}
	}
	return list
}

// code marks each word as code.
func code(words string) string { return "`" + strings.Join(strings.Fields(words), "` `") + "`" }
