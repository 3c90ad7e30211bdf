package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/equiv/fuzz"
	"github.com/gcnsim/gcnsim/equiv/fuzz/page"
)

type reportCommand struct {
	out  string
	json bool
}

func newReportCommand() *cobra.Command {
	var c reportCommand
	cmd := &cobra.Command{
		Use:   "report DIR ...",
		Short: "Show saved findings as one HTML page",
		Long: `Write one self-contained page with the findings, a lane-by-lane view of each
witness, and the coverage of the search. DIR is a fuzzing folder, which may be
in use, or one that --out wrote.

Exit status: 0 if the page is written, whatever it shows; otherwise 2.`,
		Example: `  gcnsim report fold
  gcnsim report part1 part2 --out findings.html`,
		Args: cobra.MinimumNArgs(1),
		RunE: c.run,
	}
	cmd.Flags().StringVarP(&c.out, "out", "o", "", "the file to write (default: report.html in the first DIR)")
	cmd.Flags().BoolVar(&c.json, "json", false, jsonHelp)
	return cmd
}

func (c *reportCommand) run(cmd *cobra.Command, dirs []string) error {
	contents, err := fuzz.Read(dirs...)
	if err != nil {
		return err
	}
	var html bytes.Buffer
	if err := page.Write(&html, contents, version()); err != nil {
		return err
	}
	path := cmp.Or(c.out, filepath.Join(dirs[0], "report.html"))
	if err := os.WriteFile(path, html.Bytes(), 0o666); err != nil {
		return err
	}
	if c.json {
		return printJSON(cmd, struct {
			*fuzz.Overview
			Page string `json:"page"`
		}{contents.Overview(), path})
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), "wrote", printable(path))
	return err
}
