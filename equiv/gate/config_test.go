package gate

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

const sampleConfig = `# what we gate
passes:
  - dpp-combine
  - fold-operands, dpp-combine
targets: [gfx900, gfx1030/wave64]
programs: 500
thresholds:
  min-exercised: 50 # few
accept:
  - id: differ-1234abcd
    reason: reported upstream
`

func TestConfigAsUsersSaveIt(t *testing.T) {
	want := &Config{
		Passes: []Subject{
			{[]string{"dpp-combine"}, prog.Pos{Line: 3, Column: 5}},
			{[]string{"fold-operands", "dpp-combine"}, prog.Pos{Line: 4, Column: 5}},
		},
		Targets:    []isa.Target{isa.DefaultTarget, {Name: "gfx1030", Arch: isa.GFX1030, Lanes: 64}},
		Programs:   500,
		Thresholds: DefaultThresholds,
		Accepted:   []Acceptance{{"differ-1234abcd", "reported upstream"}},
	}
	want.Thresholds.MinExercised = 50
	for _, text := range []string{sampleConfig, "\ufeff" + strings.ReplaceAll(sampleConfig, "\n", "\r\n"), strings.ReplaceAll(sampleConfig, "  ", "\t")} {
		got, err := ReadConfig("gate.yaml", []byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Error(err, diff)
		}
	}
}

func TestConfigErrors(t *testing.T) {
	for text, want := range map[string]string{
		"pases: [a]":                               `1:1: unknown key "pases"; the nearest is "passes"`,
		"passes: dpp-combine":                      "1:9: expected a list",
		"passes: [[a]]":                            "1:10: expected some text",
		"programs: 1\nprograms: 2":                 "2:1: programs is given twice",
		"programs: 1.5":                            "1:11: expected a whole number",
		"targets: [gfx900, gfx9000]":               `1:19: unknown target "gfx9000"`,
		"targets: [gfx900/wave32]":                 "1:11: gfx900 has no waves of 32 lanes",
		"targets: [gfx1030/64]":                    "1:11: expected wave32 or wave64",
		"thresholds:\r\n  min-proved-percent: 101": "2:23: expected a whole number from 0 to 100",
		"accept:\n  - id: differ-1":                "2:5: an accepted finding needs an id and a reason",
		"programs: 1\npasses: [a, @]":              "2:13: found character that cannot start any token",
		"- a":                                      "1:1: expected keys with values",
		"programs: 1\n---\nthresholds: {}\n":       "2:1: a config file holds one document",
	} {
		if _, err := ReadConfig("gate.yaml", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), "gate.yaml:"+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzReadConfig(f *testing.F) {
	f.Add([]byte(sampleConfig))
	f.Add([]byte("passes: &a [*a]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var located *prog.Error
		if _, err := ReadConfig("gate.yaml", data); err != nil && (!errors.As(err, &located) || located.Pos.Line < 1 || located.Pos.Column < 1) {
			t.Errorf("the error has no position: %v", err)
		}
	})
}
