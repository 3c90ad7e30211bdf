package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/gcnsim/gcnsim/equiv/fuzz"
)

func newMergeCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "merge INTO DIR ...",
		Short: "Join fuzzing folders",
		Long: `Add the findings and searches of each DIR to the folder INTO, which is made if
need be. The others do not change, and merging one twice does no harm.

` + folderStatusHelp,
		Example: "  gcnsim merge all part1 part2 part3 part4",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			parts, err := fuzz.Read(dirs[1:]...)
			if err != nil {
				return err
			}
			folder, err := fuzz.Open(dirs[0])
			if err != nil {
				return err
			}
			if err := errors.Join(folder.Merge(parts), folder.Close()); err != nil {
				return err
			}
			return finishFolder(cmd, folder.Overview(), asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, jsonHelp)
	return cmd
}
