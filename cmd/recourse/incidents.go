package main

import "github.com/spf13/cobra"

func incidentCommands() []*cobra.Command { return nil }
