package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/internal/tooltest"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```\\w*\n(.*?)^```$")
	// After a prompt, the lines up to the next one are what the command prints.
	shownCommand = regexp.MustCompile(`(?m)^(?:go run \./cmd/)?gcnsim (.*)$|^\$ gcnsim (.*)\n((?:[^$].*\n)*)`)
)

// The commands of each page are run in order, on few programs, among stand-ins
// for the reader's files. None may end in bad usage.
func TestTheCommandsInTheManual(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	if len(pages) == 0 {
		t.Fatal("there is no manual")
	}
	for _, page := range append(pages, "../../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			enterReadersFolder(t)
			for _, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
				for _, shown := range shownCommand.FindAllStringSubmatch(block[1], -1) {
					for _, line := range withOtherShards(shown[1] + shown[2]) {
						checkOutput(t, runShown(t, line), shown[3])
					}
				}
			}
		})
	}
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for _, cmd := range newRootCommand().Commands() {
		if !strings.Contains(cmd.Example, "gcnsim "+cmd.Name()) {
			t.Errorf("%s has no example", cmd.Name())
		}
		for line := range strings.Lines(cmd.Example) {
			_, args, _ := strings.Cut(line, "gcnsim ")
			parseShown(t, args)
		}
	}
}

func enterReadersFolder(t *testing.T) {
	dir := t.TempDir()
	archive, err := txtar.ParseFile("testdata/reader.txtar")
	if err == nil {
		err = errors.Join(txtar.Write(archive, dir), os.CopyFS(filepath.Join(dir, "docs/examples"), os.DirFS("../../docs/examples")))
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

// withOtherShards follows a comment such as "# and 2, 3, 4".
func withOtherShards(line string) []string {
	line, others, found := strings.Cut(line, "# and ")
	lines := []string{line}
	for shard := range strings.SplitSeq(others, ", ") {
		if found {
			lines = append(lines, strings.NewReplacer(" 1/", " "+shard+"/", "part1", "part"+shard).Replace(line))
		}
	}
	return lines
}

func parseShown(t *testing.T, line string) (*cobra.Command, []string) {
	args, err := shlex.Split(line)
	if err != nil {
		t.Fatal(err)
	}
	cmd, flags, err := newRootCommand().Find(args)
	if err == nil {
		err = errors.Join(cmd.ParseFlags(flags), cmd.ValidateArgs(cmd.Flags().Args()))
	}
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return cmd, args
}

func runShown(t *testing.T, line string) string {
	cmd, args := parseShown(t, strings.ReplaceAll(line, "build/bin/llc", "llc-22"))
	for arg, program := range map[string]string{"llc-22": "llc-22", "--prove": "z3"} {
		if slices.Contains(args, arg) {
			tooltest.Path(t, program)
		}
	}
	if cmd.Flag("programs") != nil {
		args = append(args, "--programs", "8", "--no-corpus")
	}
	root, output := newRootCommand(), new(bytes.Buffer)
	root.SetArgs(args)
	root.SetOut(output)
	root.SetErr(output)
	if execute(t.Context(), root) == verify.StatusUsage {
		t.Errorf("%s: %s", line, output)
	}
	return output.String()
}

// checkOutput takes a line of three dots for any number of lines.
func checkOutput(t *testing.T, got, shown string) {
	rest := got
	for part := range strings.SplitSeq("\n"+shown, "\n...\n") {
		_, after, found := strings.Cut(rest, strings.TrimPrefix(part, "\n"))
		if rest = after; !found {
			t.Errorf("the manual shows\n%s\nbut the output is\n%s", part, got)
			return
		}
	}
}
