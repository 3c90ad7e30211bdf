package main

import (
	"errors"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gcnsim/gcnsim/internal/tooltest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"gcnsim": main}) }

// TestScripts runs testdata/script. Besides testscript's own, a script has the commands
//
//	needs PROGRAM...      skip, or fail under CI, unless these are installed
//	status N COMMAND...   run a command that must exit with status N
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"needs": needs, "status": status},
		Setup: func(env *testscript.Env) error {
			env.Values["test"] = env.T()
			return nil
		},
	})
}

func needs(ts *testscript.TestScript, _ bool, programs []string) {
	for _, program := range programs {
		tooltest.Path(ts.Value("test").(testing.TB), program)
	}
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if !slices.Contains(strings.Split(args[0], ","), strconv.Itoa(got)) {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}
