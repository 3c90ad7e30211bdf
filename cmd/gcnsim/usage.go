package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gcnsim/gcnsim/internal/suggest"
)

// explainUsage has the errors in a command's arguments and flags say what would be right.
func explainUsage(cmd *cobra.Command) {
	cmd.SetFlagErrorFunc(suggestFlag)
	if validate := cmd.Args; validate != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if validate(cmd, args) != nil {
				return fmt.Errorf("wrong number of arguments (%d); the usage is: %s", len(args), cmd.UseLine())
			}
			return nil
		}
	}
}

func suggestFlag(cmd *cobra.Command, err error) error {
	var unknown *pflag.NotExistError
	if !errors.As(err, &unknown) {
		return err
	}
	var known []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { known = append(known, "--"+f.Name) })
	given := "--" + unknown.GetSpecifiedName()
	if group := unknown.GetSpecifiedShortnames(); group != "" {
		// LLVM's tools take -mcpu=gfx900, with one dash.
		given, _, _ = strings.Cut("-"+group, "=")
	}
	return suggest.Unknown("flag", given, known)
}

// complete offers a flag's values to the shell.
func complete(cmd *cobra.Command, flag string, values func() []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return values(), cobra.ShellCompDirectiveNoFileComp
	}))
}
