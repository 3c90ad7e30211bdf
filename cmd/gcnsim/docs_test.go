package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"

	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/internal/tooltest"
)

var (
	codeBlock    = regexp.MustCompile("(?s)```(?:sh|console)\n(.*?)```")
	shownCommand = regexp.MustCompile(`(?m)^(?:\$ )?(?:go run \./cmd/)?gcnsim (.*)$`)
	// needsTheReader matches the arguments that stand for the reader's own
	// files and compiler, or that ask for a long run.
	needsTheReader = regexp.MustCompile(`[/.]|^(--time|--shard|--dir|--prove|--baseline-llc|replay|report|merge)$`)
)

// Every command that the manual shows has valid flags. Those that can run as
// they stand are run, and must not end in bad usage.
func TestTheCommandsInTheManual(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	ran := 0
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range codeBlock.FindAllSubmatch(text, -1) {
			for _, line := range shownCommand.FindAllSubmatch(block[1], -1) {
				t.Run(string(line[1]), func(t *testing.T) { ran += checkShownCommand(t, string(line[1])) })
			}
		}
	}
	if ran == 0 {
		t.Error("no command was run")
	}
}

func checkShownCommand(t *testing.T, line string) (ran int) {
	args, err := shlex.Split(line)
	if err != nil {
		t.Fatal(err)
	}
	cmd, flags, err := newRootCommand().Find(args)
	if err == nil {
		err = cmd.ParseFlags(flags)
	}
	if err != nil {
		t.Fatal(err)
	}
	if slices.ContainsFunc(args, needsTheReader.MatchString) {
		return 0
	}
	if i := slices.Index(args, "--llc"); i >= 0 {
		tooltest.Path(t, args[i+1])
	}
	if cmd.Flag("programs") != nil {
		args = append(args, "--programs", "20")
	}
	t.Chdir(t.TempDir())
	root, output := newRootCommand(), new(bytes.Buffer)
	root.SetArgs(args)
	root.SetOut(output)
	root.SetErr(output)
	if execute(t.Context(), root) == verify.StatusUsage {
		t.Error(strings.TrimSpace(output.String()))
	}
	return 1
}
