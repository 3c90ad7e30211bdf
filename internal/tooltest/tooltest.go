// Package tooltest finds the optional programs and data that some tests need.
// Without them a test is skipped, except under .ci/run, where it fails.
package tooltest

import (
	"os"
	"os/exec"
	"testing"
)

// Path finds a program, such as "llc-22".
func Path(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("GCNSIM_REQUIRE_TOOLS") != "" {
		t.Fatal(err)
	}
	if err != nil {
		t.Skipf("%s is not installed", program)
	}
	return path
}
