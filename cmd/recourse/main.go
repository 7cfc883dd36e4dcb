// Command recourse runs the server, and talks to a running one.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "recourse:", printable(err.Error()))
		if exit, ok := errors.AsType[*exitError](err); ok {
			os.Exit(exit.status)
		}
		os.Exit(1)
	}
}

// exitError ends the program with a status other than 1.
type exitError struct {
	status int
	error
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "recourse",
		Short:         "Tell an AI agent what to do about a failed tool call",
		Version:       versionText(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(serveCommand(), interpretCommand(), evalCommand(), keysCommand(), versionCommand())
	root.AddCommand(registryCommands()...)
	root.AddCommand(incidentCommands()...)
	root.AddCommand(auditCommands()...)
	return root
}
