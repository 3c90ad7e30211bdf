// Package runline reads the llc commands in the RUN lines of LLVM's tests. They
// become data, and no part of one ever reaches a shell.
package runline

import (
	"path"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
)

// A Line is one llc command.
type Line struct {
	Number      int  // of the line on which it starts
	ExpectsFail bool // it stands under "not"
	Piped       bool // it reads another command's output, not the test

	Triple, CPU, Features string

	RunPasses []string // from -run-pass
	Pipeline  string   // from -passes, for the new pass manager

	StartBefore, StartAfter, StopBefore, StopAfter string

	Flags   []string // other flags that bear on code and are safe to give to llc
	Ignored []string // the rest
}

// Parse finds the llc commands in a file's RUN lines.
func Parse(text string) []Line {
	var lines []Line
	pending, start, number := "", 0, 1
	for {
		before, after, found := strings.Cut(text, "RUN:")
		if !found {
			return lines
		}
		number += strings.Count(before, "\n")
		command, _, _ := strings.Cut(after, "\n")
		text = after[len(command):]
		if strings.Trim(before[strings.LastIndexByte(before, '\n')+1:], "#;/ \t\ufeff") != "" {
			continue
		}
		if pending == "" {
			start = number
		}
		command, continues := strings.CutSuffix(strings.TrimSpace(command), `\`)
		if pending += command + " "; !continues {
			lines, pending = appendCommands(lines, pending, start), ""
		}
	}
}

func appendCommands(lines []Line, script string, number int) []Line {
	words, piped := split(script), false
	for len(words) > 0 {
		end := slices.IndexFunc(words, func(word string) bool { return strings.Trim(word, "|&;") == "" })
		if end < 0 {
			end = len(words)
		}
		line, command := Line{Number: number, Piped: piped}, words[:end]
		for len(command) > 0 && (command[0] == "not" || command[0] == "--crash") {
			line.ExpectsFail, command = true, command[1:]
		}
		if len(command) > 0 && isLLC(path.Base(command[0])) {
			line.readArgs(command[1:])
			lines = append(lines, line)
		}
		piped = end < len(words) && words[end] == "|"
		words = words[min(end+1, len(words)):]
	}
	return lines
}

// Of is the command that has these arguments.
func Of(args []string) (l Line) {
	l.readArgs(args)
	return l
}

func isLLC(program string) bool { return program == "llc" || strings.HasPrefix(program, "llc-") }

// split cuts a script into words and operators, and takes the quotes off.
func split(script string) []string {
	var words []string
	var word []rune
	var quote rune
	flush := func() {
		if len(word) > 0 {
			words, word = append(words, string(word)), word[:0]
		}
	}
	for _, c := range script {
		switch {
		case c == quote:
			quote = 0
		case quote != 0:
			word = append(word, c)
		case c == '"' || c == '\'':
			quote = c
		case c == ' ' || c == '\t' || c == '<': // which may follow a flag with no blank between
			flush()
		case c == '|' || c == ';':
			flush()
			words = append(words, string(c))
		default:
			word = append(word, c)
		}
	}
	flush()
	return words
}

func (l *Line) readArgs(args []string) {
	var arch, passes, features, unused string
	valued := map[string]*string{
		"mtriple": &l.Triple, "march": &arch, "mcpu": &l.CPU, "mattr": &features, "run-pass": &passes, "passes": &l.Pipeline, "p": &l.Pipeline,
		"start-before": &l.StartBefore, "start-after": &l.StartAfter, "stop-before": &l.StopBefore, "stop-after": &l.StopAfter,
		"o": &unused, "x": &unused,
	}
	for i := 0; i < len(args); i++ {
		name, value, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		switch {
		case !strings.HasPrefix(args[i], "-") || name == "verify-machineinstrs" || name == "simplify-mir":
		case valued[name] != nil:
			if !hasValue && i+1 < len(args) {
				i++
				value = args[i]
			}
			*valued[name] = value
		case isSafe(name, value):
			l.Flags = append(l.Flags, args[i])
		default:
			l.Ignored = append(l.Ignored, args[i])
		}
		if passes != "" {
			l.RunPasses, passes = append(l.RunPasses, strings.Split(passes, ",")...), ""
		}
		if features != "" {
			l.Features, features = strings.TrimPrefix(l.Features+","+features, ","), ""
		}
	}
	if l.Triple == "" {
		l.Triple = arch
	}
}

// The flags that tune code generation. Whatever else llc takes may write a
// file, load a plug-in or start a viewer, so it is not passed on.
var (
	safePrefixes = []string{"amdgpu-", "amdhsa-", "verify-", "misched", "enable-", "disable-", "greedy-", "global-isel", "join-", "tail-", "machine-sink-"}
	safeNames    = []string{
		"O0", "O1", "O2", "O3", "stress-regalloc", "regalloc", "sgpr-regalloc", "vgpr-regalloc", "wwm-regalloc", "early-live-intervals",
		"no-stack-slot-sharing", "denormal-fp-math", "denormal-fp-math-f32", "fp-contract", "opaque-pointers",
	}
	unsafeWords = []string{"print", "dump", "view", "dot", "file", "path", "dir", "log", "trace", "plugin", "output", "report", "stats", "interactive"}
)

func isSafe(name, value string) bool {
	isTuning := slices.Contains(safeNames, name) || slices.ContainsFunc(safePrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	namesOutput := slices.ContainsFunc(strings.Split(name, "-"), func(word string) bool { return slices.Contains(unsafeWords, word) })
	return isTuning && !namesOutput && !strings.ContainsAny(value, `/\%.@`)
}

// Processor is the -mcpu, or what LLVM takes in its absence.
func (l Line) Processor() string {
	switch {
	case l.CPU != "":
		return l.CPU
	case strings.HasPrefix(l.Triple, "r600"):
		return "r600"
	case strings.Contains(l.Triple, "amdhsa"):
		return "generic-hsa"
	}
	return "generic"
}

// Target is the processor and wave size that l compiles for.
func (l Line) Target() (isa.Target, error) {
	t, err := isa.LookupTarget(l.Processor())
	return WithFeatures(t, l.Features), err
}

// WithFeatures is t with the wave size that a list of LLVM features selects, if
// t has waves of that size.
func WithFeatures(t isa.Target, features string) isa.Target {
	for feature := range strings.SplitSeq(features, ",") {
		switch {
		case feature == "+wavefrontsize64":
			t.Lanes = 64
		case feature == "+wavefrontsize32" && t.Is(isa.GFX10Up):
			t.Lanes = 32
		}
	}
	return t
}
