package builtin

import (
	"strings"
	"testing"
)

func TestLookupTakesEitherName(t *testing.T) {
	for _, name := range []string{"dpp-combine", "gcn-dpp-combine"} {
		if b, err := Lookup(name); err != nil || b.Name != "dpp-combine" {
			t.Errorf("Lookup(%q) = %q, %v", name, b.Name, err)
		}
	}
}

func TestLookupSuggestsTheNearestName(t *testing.T) {
	if _, err := Lookup("dpp-combiner"); err == nil || !strings.Contains(err.Error(), `"dpp-combine"`) {
		t.Errorf("got %v", err)
	}
}

func TestPassesAndFaultsHaveDistinctNames(t *testing.T) {
	seen := map[string]bool{}
	note := func(name, summary string) {
		if seen[name] || summary == "" {
			t.Errorf("%s is listed twice, or has no summary", name)
		}
		seen[name] = true
	}
	for _, b := range All() {
		note(b.Name, b.Summary)
		for _, f := range b.Faults {
			note(b.Name+"/"+f.Name, f.Summary)
		}
	}
}
