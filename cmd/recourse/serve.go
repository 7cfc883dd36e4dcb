package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recourse-svc/recourse/cmd/recourse/internal/service"
	"github.com/recourse-svc/recourse/internal/config"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long: `Run the server. Without a database URL it starts a private Postgres.

Each flag can also be set as RECOURSE_ and its name (RECOURSE_DATA_DIR), or in
the config file. Keys come from the environment only: RECOURSE_ADMIN_KEY,
RECOURSE_SECRET_KEY, RECOURSE_PREVIOUS_SECRET_KEYS and OPENAI_API_KEY.`,
		Args: cobra.NoArgs,
	}
	settings := config.Bind(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := settings.Load(os.Getenv); err != nil {
			return err
		}
		logger := service.NewLogger(cmd.ErrOrStderr(), settings.LogLevel)
		running, err := service.Start(cmd.Context(), settings, logger, cmd.OutOrStdout())
		if err != nil {
			return err
		}
		defer running.Stop()
		logger.Info("serving", "url", running.URL, "version", versionText())
		printWelcome(cmd.OutOrStdout(), running, settings)
		select {
		case err := <-running.Failed():
			return err
		case <-cmd.Context().Done():
			logger.Info("stopping")
			return nil
		}
	}
	return cmd
}

// printWelcome never prints a key: the curl reads it from where it is kept.
func printWelcome(w io.Writer, running *service.Service, settings *config.Settings) {
	key := "$RECOURSE_ADMIN_KEY"
	if running.AdminKeyFile != "" {
		key = "$(cat " + shellQuote(running.AdminKeyFile) + ")"
	}
	database, advisor := "local Postgres in "+settings.DataDir, "none, so the registry alone advises (see --model)"
	if settings.DatabaseURL != "" {
		database = "Postgres at the database URL"
	}
	if settings.Model != "" {
		advisor = settings.Model
	}
	tickets := "no destinations are set, so the API and the console are the inbox"
	if settings.Destinations != nil && len(settings.Destinations.Content) > 0 {
		tickets = "routed as " + settings.File + " says"
	}
	snapshot := running.Parts.Registry.Snapshot()
	fmt.Fprintf(w, `
Recourse is serving at %s

  Database  %s
  Registry  version %d, %d entries
  Model     %s
  Tickets   %s

Report a failed call. Paste it four times to see the retry cap escalate:

curl -sS '%[1]s/v1/interpret?pretty' -H "Authorization: Bearer %[7]s" -d '{"tool": "search_orders", "operation_id": "try-%s", "side_effects": "none", "error": {"status": 429, "headers": {"Retry-After": "7"}}}'

`, running.URL, database, snapshot.Version(), len(snapshot.Entries()), advisor, tickets, key, strings.ToLower(rand.Text()[:6]))
}

func shellQuote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-"
	if strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
