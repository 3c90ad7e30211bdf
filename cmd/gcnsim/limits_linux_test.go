// The race detector's shadow memory would count against the cap.
//go:build !race

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func numbered(format string, count int) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, format, n+1)
	}
	return text.String()
}

func TestWhatIsPastALimitIsRefusedWithinAGigabyte(t *testing.T) {
	const function = "name: f\nbody: |\n"
	for _, test := range []struct{ file, text, args, want string }{
		{"endless.s", "", "/dev/zero", "larger than the limit of 128 MiB"},
		{"lines.mir", function + strings.Repeat(" S_NOP 0\n", 5_000_000), "lines.mir", "limit of 4194304 lines"},
		{"blocks.mir", function + numbered(" bb.%d:\n", 140_000), "blocks.mir", "limit of 131072 blocks"},
		{"registers.mir", function + numbered(" %%%d:vreg_1024 = IMPLICIT_DEF\n", 40_000), "registers.mir", "vector registers than the limit of 1048576"},
		{"statements.s", strings.Repeat("s_nop 0\n", 5_000_000), "statements.s", "limit of 1048576"},
		{"nesting.s", "s_nop " + strings.Repeat("(", 1_000_000), "nesting.s", "deeper than the limit of 500"},
		{"buffer.s", "s_endpgm", "buffer.s --grid 1 --arg u8[600000000]", "more than --max-memory"},
		{"room.s", "s_endpgm", "room.s --grid 1 --arg u8[2000000000] --max-memory 4000", "(ulimit) leaves only"},
	} {
		t.Run(test.file, func(t *testing.T) {
			capped := exec.CommandContext(t.Context(), "sh", "-c", "set -f; ulimit -d 1048576 && exec gcnsim run "+test.args)
			capped.Dir = t.TempDir()
			if err := os.WriteFile(filepath.Join(capped.Dir, test.file), []byte(test.text), 0o600); err != nil {
				t.Fatal(err)
			}
			if output, err := capped.CombinedOutput(); err == nil || !strings.Contains(string(output), test.want) {
				t.Errorf("%v: %.300s", err, output)
			}
		})
	}
}
