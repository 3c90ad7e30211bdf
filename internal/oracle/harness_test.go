package oracle_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/internal/oracle"
	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/source"
	"github.com/gcnsim/gcnsim/sim"
)

var (
	seed   = flag.Uint64("seed", 0, "of the random programs and inputs")
	rounds = flag.Int("rounds", 1, "how many times as many random cases to try")
	update = flag.Bool("update", false, "rewrite the records in testdata")
)

// targets lists each family that is compared, in every wave size that it has.
func targets(t *testing.T) (all []isa.Target) {
	for name := range strings.FieldsSeq("gfx700 gfx803 gfx900 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1200") {
		target, err := isa.LookupTarget(name)
		if err != nil {
			t.Fatal(err)
		}
		if all = append(all, target); target.Lanes == 32 {
			target.Lanes = 64
			all = append(all, target)
		}
	}
	return all
}

// run gives what a program prints for an input.
func run(t *testing.T, input, program string, args ...string) ([]byte, error) {
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), tooltest.Path(t, program), args...)
	command.Stdin, command.Stderr = strings.NewReader(input), &complaints
	command.Env = append(command.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1")
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", program, err, &complaints)
	}
	return output, nil
}

func mustRun(t *testing.T, input, program string, args ...string) []byte {
	t.Helper()
	output, err := run(t, input, program, args...)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

// stages are where llc is stopped for MIR: in SSA form, with spills, and at the end.
var stages = []string{"-stop-after=si-fix-sgpr-copies", "-stop-before=prologepilog", "-stop-after=si-wqm", "-stop-after=branch-relaxation"}

// A build is one way to call llc.
type build struct {
	target isa.Target
	flags  string
}

func (b build) String() string {
	return fmt.Sprintf("%s wave%d %s", b.target.Name, b.target.Lanes, b.flags)
}

// compile gives assembly or, if the flags stop llc early, MIR.
func (b build) compile(t *testing.T, ir string) (*prog.Module, error) {
	args := append(strings.Fields(b.flags), "-mtriple=amdgcn-amd-amdhsa", "-mcpu="+b.target.Name, fmt.Sprint("-mattr=+wavefrontsize", b.target.Lanes))
	output, err := run(t, ir, "llc-22", args...)
	if err != nil {
		return nil, err
	}
	file := source.File{Name: "llc.s", Text: string(output)}
	if strings.Contains(b.flags, "-stop-") {
		file.Name = "llc.mir"
	}
	module, err := file.Parse(mir.Options{Target: b.target, Lanes: b.target.Lanes})
	if failure, ok := errors.AsType[*prog.Error](err); ok {
		if _, err := run(t, ir, "llc-22", append(args, "-verify-machineinstrs")...); err != nil {
			return nil, err // llc has written malformed code
		}
		t.Fatalf("%v\n%s", err, bytes.Split(output, []byte("\n"))[max(failure.Pos.Line, 1)-1])
	}
	return module, err
}

func byName(module *prog.Module) map[string]*prog.Function {
	functions := map[string]*prog.Function{}
	for _, f := range module.Functions {
		functions[f.Name] = f
	}
	return functions
}

// recordStart records the start of a launch that has given the right result.
// Tracing all of it would take much longer, and add little.
func recordStart(t *testing.T, launch sim.Launch, record *oracle.Record) {
	launch.Grid, launch.Trace, launch.MaxSteps = launch.WorkGroup, record.Trace, 400
	if _, err := launch.Run(t.Context()); err != nil && !errors.Is(err, sim.ErrEndless) {
		t.Error(err)
	}
}

// checkRecord holds a test to what its record in testdata claims.
func checkRecord(t *testing.T, source oracle.Source, record *oracle.Record) {
	if *seed != 0 || strings.Contains(flag.Lookup("test.run").Value.String(), "/") || t.Failed() {
		return // it is not the run that was recorded
	}
	if err := record.Check(source.Path("."), *update); err != nil {
		t.Error(err)
	}
}

// report fails the test, unless the disagreement is a known one.
func report(t *testing.T, source oracle.Source, how build, code, what string) {
	t.Helper()
	if known := oracle.Explain(source, how.String(), code); known != nil {
		t.Logf("%v: %s: known: %s", how, what, known.Title)
	} else {
		t.Errorf("%v: %s\n%s", how, what, code)
	}
}
