package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// statusInterrupted is what shells report after Ctrl-C.
const statusInterrupted = 130

// interruptible is a context that the first signal ends. A second one kills.
func interruptible() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx
}

// exitsPromptly is for the commands that have nothing to save. They may be
// waiting for standard input, which no context interrupts.
func exitsPromptly(cmd *cobra.Command) *cobra.Command {
	const timeToEndChildren = 500 * time.Millisecond
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		done := make(chan error, 1)
		go func() { done <- run(cmd, args) }()
		select {
		case err := <-done:
			return err
		case <-cmd.Context().Done():
		}
		select {
		case err := <-done:
			return err
		case <-time.After(timeToEndChildren):
			return cmd.Context().Err()
		}
	}
	return cmd
}
