package escalation

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/recourse-svc/recourse/escalation/internal/destination"
	"github.com/recourse-svc/recourse/escalation/internal/route"
	"github.com/recourse-svc/recourse/escalation/internal/setting"
	"github.com/recourse-svc/recourse/registry"
)

// Config is the checked destinations and routes. The zero value has none.
type Config struct {
	destinations []destination.Destination
	routes       route.Table
	warnings     []string
}

// ParseConfig reads the two sections of the config file; either may be nil.
// The error lists every mistake as "file:line: what is wrong; the fix".
func ParseConfig(file string, destinations, routes *yaml.Node, getenv func(string) string) (Config, error) {
	reader := &setting.Reader{File: file, Getenv: getenv}
	c := Config{destinations: destination.Parse(reader, destinations)}
	c.routes = route.Parse(reader, routes, route.Names{
		Destinations: c.Destinations(),
		Severities:   asStrings(registry.Severities()),
		Categories:   asStrings(registry.Categories()),
		Reasons:      Reasons(),
	})
	if err := reader.Err(); err != nil {
		return Config{}, err
	}
	c.warnings = reader.Warnings
	return c, nil
}

// String keeps credentials out of any log line that prints a Config.
func (c Config) String() string {
	return fmt.Sprintf("%d destinations, %d routes", len(c.destinations), len(c.routes))
}

// Destinations returns the destinations' names in the file's order.
func (c Config) Destinations() []string {
	names := make([]string, len(c.destinations))
	for i, d := range c.destinations {
		names[i] = d.Name
	}
	return names
}

// Warnings returns the settings that work but are probably not meant.
func (c Config) Warnings() []string { return slices.Clone(c.warnings) }

func (c Config) destination(name string) (destination.Destination, bool) {
	if i := slices.Index(c.Destinations(), name); i >= 0 {
		return c.destinations[i], true
	}
	return destination.Destination{}, false
}

// Explain says in a few lines where the incident that e opens would go.
func (c Config) Explain(e Escalation) ([]string, error) {
	if err := checkChoices((*string)(&e.Severity), (*string)(&e.Category), &e.Reason); err != nil {
		return nil, err
	}
	var lines []string
	severity := e.severity()
	if severity != e.Severity {
		lines = append(lines, fmt.Sprintf("The reason %s raises the severity to %s.", e.Reason, severity))
	}
	r, found := c.routes.Find(route.Subject{Severity: string(severity), Tool: e.Tool, Tenant: e.Tenant, Category: string(e.Category), Reason: e.Reason})
	switch {
	case !found:
		return append(lines, "No route matches: it gets no ticket, and stays in the API and the console."), nil
	case r.Number == 0:
		lines = append(lines, "There are no routes, so every destination gets every incident.")
	default:
		lines = append(lines, fmt.Sprintf("Route %d (line %d) matches.", r.Number, r.Line))
	}
	when := "At once"
	if condition := describeWait(r); condition != "" {
		when = "After " + condition
	}
	lines = append(lines, when+": "+c.describeAll(r.To))
	for _, step := range r.Unacknowledged {
		lines = append(lines, fmt.Sprintf("If nobody acknowledges within %s: %s", shortDuration(step.After), c.describeAll(step.To)))
	}
	return lines, nil
}

func (c Config) describeAll(names []string) string {
	if len(names) == 0 {
		return "no ticket"
	}
	described := make([]string, len(names))
	for i, name := range names {
		d, _ := c.destination(name)
		described[i] = fmt.Sprintf("%s (%s)", name, d.Type)
	}
	return strings.Join(described, ", ")
}

// describeWait names what the route waits for, or returns "".
func describeWait(r route.Route) string {
	var conditions []string
	if r.MinOccurrences > 1 {
		conditions = append(conditions, fmt.Sprintf("%d occurrences", r.MinOccurrences))
	}
	if r.For > 0 {
		conditions = append(conditions, shortDuration(r.For)+" of the fault lasting")
	}
	return strings.Join(conditions, " and ")
}

// Trial sends a made-up ticket to a destination, and then resolves it unless
// leaveOpen is set. It needs no database. It returns the ticket's address, if it has one.
func (c Config) Trial(ctx context.Context, name, publicURL string, leaveOpen bool) (string, error) {
	d, found := c.destination(name)
	switch {
	case len(c.destinations) == 0:
		return "", fmt.Errorf("there is no destination %q: none is configured; give the file with --config", name)
	case !found:
		return "", fmt.Errorf("there is no destination %q; use one of %s", name, strings.Join(c.Destinations(), ", "))
	}
	opened, resolved := trialMessages(strings.TrimRight(publicURL, "/"), time.Now())
	receipt, err := send(ctx, d, opened)
	if err != nil {
		return "", fmt.Errorf("%s did not take the trial ticket: %w", name, err)
	}
	if leaveOpen {
		return receipt.URL, nil
	}
	pause(ctx, d.MinInterval)
	resolved.Reference = receipt.Reference
	if _, err := send(ctx, d, resolved); err != nil {
		return receipt.URL, fmt.Errorf("%s took the trial ticket but did not resolve it: %w", name, err)
	}
	return receipt.URL, nil
}

// shortDuration writes 30m, not 30m0s.
func shortDuration(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

func asStrings[T ~string](values []T) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}
