package llc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gcnsim/gcnsim/internal/suggest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/llvmir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

// A fault is why a run of llc gave no results.
type fault struct {
	culprit  int // the function's place in the batch; -1 if llc does not say
	outcome  passes.Outcome
	reason   string
	inPass   bool // llc had read its input
	isUnsure bool // a crash, unless the input is to blame
	isTarget bool // is to blame, and so all functions are alike
	timedOut bool
}

func refusal(err error) *fault {
	return &fault{culprit: -1, outcome: passes.Refused, reason: err.Error()}
}

var (
	badCode     = regexp.MustCompile(`\*\*\* Bad machine code: (.*) \*\*\*\n- function: +(.*)\n(?:- basic block.*\n)?(?:- instruction: (?:\d+B\t)?(.*))?`)
	afterPass   = regexp.MustCompile(`(?m)^# After `)
	runningPass = regexp.MustCompile(`Running pass ['"](.*)['"] on function ['"]@?(.*)['"]`)
	inFunction  = regexp.MustCompile(`error: .*in function '?([^\s':]+)`)
	inputError  = regexp.MustCompile(`<stdin>:(\d+):\d+: (?:error: )?(.*)`)
	complaint   = regexp.MustCompile(`(?m)^.*(?:LLVM ERROR|error:|Assertion|UNREACHABLE|not registered|Unknown command).*`)
	unknownPass = regexp.MustCompile(`run-pass (\S+) is not registered|"(\S+)" pass is not registered`)
)

// diagnose reads what a failed llc said. Its reasons leave out the function's
// name, so that one fault reads the same wherever it is met.
func diagnose(out Output, input []byte, names []string, timeout time.Duration) *fault {
	f := &fault{culprit: -1, outcome: passes.Crashed, timedOut: out.TimedOut}
	where, said := "", complaint.FindString(out.Stderr)
	if match := runningPass.FindStringSubmatch(out.Stderr); match != nil {
		f.culprit, f.inPass, where = slices.Index(names, llvmir.Unquote(match[2])), true, " in '"+match[1]+"'"
	} else if match := inFunction.FindStringSubmatch(out.Stderr); match != nil {
		f.culprit = slices.Index(names, match[1])
		said = strings.ReplaceAll(said, match[0], strings.TrimSuffix(match[0], match[1]))
	}
	bad, unparsed := badCode.FindStringSubmatch(out.Stderr), inputError.FindStringSubmatch(out.Stderr)
	switch {
	case out.TimedOut:
		f.reason = fmt.Sprintf("llc hung%s: no result in %v", where, timeout.Round(time.Second))
	case bad != nil:
		f.culprit, f.outcome = slices.Index(names, bad[2]), passes.Malformed
		if f.reason = strings.TrimSuffix(bad[1]+": "+bad[3], ": "); !afterPass.MatchString(out.Stderr) {
			f.isUnsure = f.inPass
			if !f.inPass {
				f.outcome, f.reason = passes.Refused, "llc rejects the input: "+f.reason
			}
		}
	case unparsed != nil:
		line, _ := strconv.Atoi(unparsed[1])
		f.culprit, f.outcome, f.reason = functionAt(input, line), passes.Refused, "llc rejects the input: "+unparsed[2]
	default:
		if said == "" && !f.inPass && !crash.MatchString(out.Stderr) {
			said, _, _ = strings.Cut(out.Stderr, "\n")
		}
		f.reason, f.isUnsure = strings.TrimSuffix(fmt.Sprintf("llc failed%s (%s): %.300s", where, out.Failure, said), ": "), !f.inPass
	}
	return f
}

// lacksProcessor notices that llc has only warned of an unknown processor, and
// gone on with a generic one. Whatever came of that is no evidence.
func (c *Compiler) lacksProcessor(out Output, args []string) (reason string) {
	for _, arg := range args {
		if name, ok := strings.CutPrefix(arg, "-mcpu="); ok && strings.Contains(out.Stderr, "'"+name+"' is not a recognized processor") {
			return fmt.Sprintf("%s, which is LLVM %d, does not know the processor %s", c.Path, c.Version, name)
		}
	}
	return ""
}

// functionAt is the index of the function that a line of input belongs to, or -1.
func functionAt(input []byte, line int) int {
	index := -1
	for text := range bytes.Lines(input) {
		if line--; line < 0 {
			break
		}
		if string(text) == "---\n" {
			index++
		}
	}
	return index
}

var noPass = []string{"-run-pass=none"}

// blame gives a job the result that its fault calls for.
func (p *pass) blame(ctx context.Context, j job, f *fault) error {
	if f.isUnsure {
		_, onReading, err := p.compile(ctx, []*prog.Function{j.before}, noPass)
		if err != nil {
			return err
		}
		if onReading != nil {
			f = onReading
			f.outcome = passes.Refused
		}
	}
	if f.outcome == passes.Crashed && !f.timedOut && p.lacksEncoding(ctx, j.before) {
		f = refusal(errors.New("this llc has no encoding for one of its instructions on the target"))
	}
	*j.result = passes.Result{Outcome: f.outcome, Reason: f.reason, Hung: f.timedOut}
	return nil
}

// lacksEncoding reports whether allocated code has an opcode that llc's verifier
// accepts, but that it never selects for the target. Passes that ask for the size
// of such an instruction crash.
func (c *Compiler) lacksEncoding(ctx context.Context, f *prog.Function) bool {
	if f.HasVirtuals() {
		return false
	}
	_, emitting, _ := c.compile(ctx, []*prog.Function{f}, []string{"-start-after=" + lastMachinePass})
	return emitting != nil && strings.Contains(emitting.reason, "doesn't have a target-specific version")
}

// An UnusableError says that a compiler works, but cannot run a pass on any function.
type UnusableError struct{ error }

// checkUsable makes an error of a fault that no function is to blame for, such
// as an unknown pass, by trying the simplest function there is.
func (p *pass) checkUsable(ctx context.Context, met *fault) error {
	if p.usable.Load() || met.inPass {
		return nil
	}
	b := prog.Builder{Function: prog.NewFunction("probe", isa.DefaultTarget)}
	b.Emit(isa.Op("S_ENDPGM"))
	_, f, err := p.compile(ctx, []*prog.Function{b.Function}, p.args)
	if err != nil || f == nil || f.inPass {
		p.usable.Store(err == nil)
		return err
	}
	if match := unknownPass.FindStringSubmatch(f.reason); match != nil {
		return UnusableError{fmt.Errorf("%s: %w", p.Path, suggest.Unknown("pass", cmp.Or(match[1], match[2]), p.pipelinePasses(ctx)))}
	}
	err = fmt.Errorf("%s cannot run %s even on an empty function: %s", p.Path, p.name, f.reason)
	if f.timedOut {
		return err
	}
	if _, onReading, stopped := p.compile(ctx, []*prog.Function{b.Function}, noPass); onReading != nil || stopped != nil {
		return cmp.Or(stopped, err) // it is the compiler that is broken, and no other pass would do better
	}
	return UnusableError{err}
}

// pipelinePasses names the passes of a compilation, or none if llc will not say.
func (c *Compiler) pipelinePasses(ctx context.Context, args ...string) []string {
	args = append([]string{"-mtriple=amdgcn", "-mcpu=" + isa.DefaultTarget.Name, "-debug-pass=Arguments", "-o", "-"}, args...)
	out, _ := c.Exec(ctx, nil, c.Timeout, args...)
	var names []string
	for word := range strings.FieldsSeq(out.Stderr) {
		if name, ok := strings.CutPrefix(word, "-"); ok {
			names = append(names, name)
		}
	}
	return names
}
