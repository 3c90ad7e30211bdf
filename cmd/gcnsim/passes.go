package main

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/passes/builtin"
)

func newPassesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "passes",
		Short:   "List the built-in passes and their faults",
		Example: "  gcnsim passes --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if asJSON {
				return printJSON(cmd, map[string]any{"passes": listPasses()})
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, b := range builtin.All() {
				fmt.Fprintf(table, "%s: %s\n", b.Name, b.Summary)
				if len(b.Variants) > 0 {
					fmt.Fprintf(table, "  --variant\t%s\n", strings.Join(b.Variants, ", "))
				}
				for _, fault := range b.Faults {
					fmt.Fprintf(table, "  --fault %s\t%s\n", fault.Name, fault.Summary)
				}
				fmt.Fprintln(table)
			}
			return table.Flush()
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, jsonHelp)
	return cmd
}

type listedPass struct {
	Name     string   `json:"name"`
	LLVMName string   `json:"llvm_name,omitempty"`
	Summary  string   `json:"summary"`
	Variants []string `json:"variants,omitempty"`
	Faults   []string `json:"faults"`
}

func listPasses() (listed []listedPass) {
	for _, b := range builtin.All() {
		listed = append(listed, listedPass{b.Name, b.LLVMName, b.Summary, b.Variants, b.FaultNames()})
	}
	return listed
}
