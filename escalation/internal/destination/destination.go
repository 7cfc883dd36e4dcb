// Package destination sends tickets to outside services, one file for each.
// It keeps no state: what must outlast a send travels in Message and Receipt.
package destination

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/recourse-svc/recourse/escalation/internal/setting"
)

// Destination is one configured service.
type Destination struct {
	Name string
	Type string

	// MinInterval is the least time between two sends.
	MinInterval time.Duration
	// Closes says that tickets stay open there until they are resolved.
	Closes bool
	// Refresh is how often an open ticket must be sent again; 0 for never.
	Refresh time.Duration

	sender  sender
	secrets secrets
}

type sender interface {
	send(ctx context.Context, m Message) (Receipt, error)
}

var types = map[string]func(*setting.Section) Destination{
	"alertmanager": parseAlertmanager,
	"github":       parseGitHub,
	"jira":         parseJira,
	"pagerduty":    parsePagerDuty,
	"slack":        parseSlack,
	"webhook":      parseWebhook,
}

// maxMinInterval keeps a destination fast enough for a ticket to be timely.
const maxMinInterval = time.Minute

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// Parse reads the destinations section, in the file's order.
func Parse(r *setting.Reader, node *yaml.Node) []Destination {
	var all []Destination
	section := r.Section(node, "destinations", `{chat: {type: slack, url: "${SLACK_URL}"}}`)
	for _, key := range section.Keys() {
		if !validName.MatchString(key.Value) {
			r.Fail(key, "a destination's name takes up to 64 letters, digits, dots, dashes and underscores; rename it")
			continue
		}
		body := section.Node(key.Value)
		if body == nil {
			r.Fail(key, "destination %s has no settings; indent them below its name, starting with type", key.Value)
			all = append(all, Destination{Name: key.Value})
			continue
		}
		d := parseOne(r.Section(body, "destination "+key.Value, `{type: slack, url: "${SLACK_URL}"}`))
		d.Name = key.Value
		all = append(all, d)
	}
	return all
}

func parseOne(s *setting.Section) Destination {
	choices := strings.Join(slices.Sorted(maps.Keys(types)), ", ")
	kind := strings.ToLower(s.Required("type", "one of "+choices))
	parse, known := types[kind]
	if !known {
		if kind != "" {
			s.Fail("type", "unknown type %q; use one of %s", kind, choices)
		}
		return Destination{}
	}
	defer s.Close()
	d := parse(s)
	d.Type = kind
	if d.MinInterval = s.Duration("min_interval", d.MinInterval); d.MinInterval > maxMinInterval {
		s.Fail("min_interval", "min_interval must be 1m or less")
	}
	return d
}

// urlKey returns the key under which the section gives its address.
func urlKey(s *setting.Section) string {
	if s.Node("url") == nil && s.Node("base_url") != nil {
		return "base_url"
	}
	return "url"
}

// baseURL reads an address that paths are appended to. Without a fallback it is required.
func baseURL(s *setting.Section, fallback, example string) string {
	key := urlKey(s)
	if s.Node(key) == nil && fallback != "" {
		return fallback
	}
	return strings.TrimRight(s.URL(key, s.Required(key, example)), "/")
}

// Send delivers m. An error is always a *Failure, free of the destination's
// address and credentials.
func (d Destination) Send(ctx context.Context, m Message) (Receipt, error) {
	receipt, err := d.sender.send(ctx, m)
	if err != nil {
		return Receipt{}, AsFailure(err).without(d)
	}
	return receipt, nil
}
