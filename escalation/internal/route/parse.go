package route

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/recourse-svc/recourse/escalation/internal/setting"
)

// Names lists the values that routes may use.
type Names struct {
	Destinations, Severities, Categories, Reasons []string
}

// Parse reads the routes section. With destinations but no routes, every
// incident goes to every destination.
func Parse(r *setting.Reader, node *yaml.Node, names Names) Table {
	var table Table
	items := r.List(node, "routes", "[{to: [desk]}]")
	for i, item := range items {
		route := parseRoute(r, item, i+1, names)
		// A match that was misread is too wide, and would seem to hide later routes.
		if hiding := slices.IndexFunc(table, func(earlier Route) bool { return earlier.Match.covers(route.Match) }); hiding >= 0 && r.Err() == nil {
			r.Fail(item, "route %d can never apply, because route %d matches all its incidents and the first match wins; move it above that route",
				route.Number, hiding+1)
		}
		table = append(table, route)
	}
	if len(table) == 0 {
		if len(names.Destinations) == 0 {
			return nil
		}
		return Table{{To: names.Destinations}}
	}
	if !table.catchesAll(names.Severities) {
		r.Warn(items[len(items)-1], "an incident that matches no route gets no ticket; end the routes with one that has no match")
	}
	return table
}

func (t Table) catchesAll(severities []string) bool {
	for _, severity := range severities {
		if !slices.ContainsFunc(t, func(r Route) bool { return r.Match.covers(Match{Severity: []string{severity}}) }) {
			return false
		}
	}
	return true
}

func parseRoute(r *setting.Reader, node *yaml.Node, number int, names Names) Route {
	what := fmt.Sprintf("route %d", number)
	s := r.Section(node, what, "{match: {severity: high}, to: [pager]}")
	defer s.Close()
	route := Route{
		Number:         number,
		Line:           node.Line,
		Match:          parseMatch(r.Section(s.Node("match"), what+": match", "{severity: high}"), names),
		To:             parseTo(s, names),
		MinOccurrences: s.Count("min_occurrences"),
		For:            s.Duration("for", 0),
	}
	for i, item := range r.List(s.Node("unacknowledged"), what+": unacknowledged", "[{after: 30m, to: [pager]}]") {
		section := r.Section(item, fmt.Sprintf("%s: unacknowledged step %d", what, i+1), "{after: 30m, to: [pager]}")
		route.Unacknowledged = append(route.Unacknowledged, parseStep(section, route.Unacknowledged, names))
	}
	return route
}

func parseStep(s *setting.Section, earlier []Step, names Names) Step {
	defer s.Close()
	step := Step{After: s.Duration("after", -1), To: parseTo(s, names)}
	switch {
	case s.Node("after") == nil:
		s.Fail("after", "after is missing; add after: 30m")
	case step.After >= 0 && len(earlier) > 0 && step.After <= earlier[len(earlier)-1].After:
		s.Fail("after", "after must be longer than in the step before; every step counts from the first ticket")
	}
	if step.To != nil && len(step.To) == 0 && s.Node("to").Content == nil {
		s.Fail("to", "to is empty; name a destination or remove the step")
	}
	return step
}

func parseTo(s *setting.Section, names Names) []string {
	if s.Node("to") == nil {
		s.Fail("to", "to is missing; add to: [NAME] with a destination's name")
		return nil
	}
	to := []string{}
	for _, name := range s.Texts("to") {
		known, found := spelling(names.Destinations, name)
		switch {
		case !found && len(names.Destinations) == 0:
			s.Fail("to", "there is no destination %q; add it under destinations", name)
		case !found:
			s.Fail("to", "there is no destination %q; add it under destinations or use one of %s", name, strings.Join(names.Destinations, ", "))
		case !slices.Contains(to, known):
			to = append(to, known)
		}
	}
	return to
}

func parseMatch(s *setting.Section, names Names) Match {
	defer s.Close()
	return Match{
		Severity: parseChoices(s, "severity", names.Severities),
		Tool:     parsePatterns(s, "tool"),
		Tenant:   parsePatterns(s, "tenant"),
		Category: parseChoices(s, "category", names.Categories),
		Reason:   parseChoices(s, "reason", names.Reasons),
	}
}

func parseChoices(s *setting.Section, key string, choices []string) []string {
	values := parseValues(s, key)
	for i, value := range values {
		var found bool
		if values[i], found = spelling(choices, value); !found {
			s.Fail(key, "%q is not a %s; use one of %s", value, key, strings.Join(choices, ", "))
		}
	}
	return values
}

func parsePatterns(s *setting.Section, key string) []string {
	values := parseValues(s, key)
	for _, value := range values {
		if !ValidPattern(value) {
			s.Fail(key, "%s %q has a * before its end; only a final * is supported, as in billing_*", key, value)
		}
	}
	return values
}

// parseValues refuses an empty list, which would otherwise match everything.
func parseValues(s *setting.Section, key string) []string {
	if node := s.Node(key); node != nil && node.Kind == yaml.SequenceNode && len(node.Content) == 0 {
		s.Fail(key, "%s has no value; give one, or remove it to match any %s", key, key)
	}
	return s.Texts(key)
}

// spelling returns the choice that differs from value in letter case at most.
func spelling(choices []string, value string) (string, bool) {
	for _, choice := range choices {
		if strings.EqualFold(choice, value) {
			return choice, true
		}
	}
	return value, false
}
