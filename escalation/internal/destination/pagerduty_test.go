package destination

import (
	"net/http"
	"slices"
	"testing"
)

type pagerDutyAlert struct {
	RoutingKey string `json:"routing_key"`
	Action     string `json:"event_action"`
	DedupKey   string `json:"dedup_key"`
	Payload    struct {
		Summary, Source, Severity, Component string
		Details                              map[string]string `json:"custom_details"`
	}
	Links []struct{ Href, Text string }
}

// fakePagerDuty keeps alerts by dedup key, and refuses what the Events API does.
type fakePagerDuty map[string]pagerDutyAlert

func (f fakePagerDuty) handle(w http.ResponseWriter, r *http.Request) {
	var event pagerDutyAlert
	size := readJSON(r, &event)
	valid := r.URL.Path == "/v2/enqueue" && size > 0 && size <= 512_000 && event.RoutingKey == token && len(event.DedupKey) <= 255
	open, exists := f[event.DedupKey]
	switch p := event.Payload; {
	case valid && event.Action == "trigger" && p.Summary != "" && len(p.Summary) <= 1024 && p.Source != "" &&
		slices.Contains([]string{"critical", "error", "warning", "info"}, p.Severity):
		f[event.DedupKey] = event
	case valid && event.DedupKey != "" && (event.Action == "acknowledge" || event.Action == "resolve"):
		if open.Action = event.Action; exists {
			f[event.DedupKey] = open
		}
	default:
		writeJSON(w, http.StatusBadRequest, map[string]string{"status": "invalid event"})
		return
	}
	writeJSON(w, http.StatusAccepted, map[string]string{"status": "success", "dedup_key": event.DedupKey})
}

func TestPagerDutyFollowsTheIncident(t *testing.T) {
	alerts := fakePagerDuty{}
	d, _ := serve(t, "pagerduty", alerts.handle)
	for _, step := range []struct {
		event Event
		want  string
	}{{Opened, "trigger"}, {Unacknowledged, "trigger"}, {Acknowledged, "acknowledge"}, {Resolved, "resolve"}} {
		deliver(t, d, ticket(step.event, "search"))
		equal(t, "alerts", len(alerts), 1)
		equal(t, "state", alerts["incident-1"].Action, step.want)
	}
	alert := alerts["incident-1"]
	equal(t, "details", []string{alert.Payload.Severity, alert.Payload.Component, alert.Payload.Details["occurrences"], alert.Payload.Details["user_request"]},
		[]string{"critical", "search", "7", "search"})
	equal(t, "links", []string{alert.Links[0].Text, alert.Links[1].Text}, []string{"Open in Recourse", "Runbook"})
}

func TestPagerDutyGetsHostileTextInertAndBounded(t *testing.T) {
	alerts := fakePagerDuty{}
	d, _ := serve(t, "pagerduty", alerts.handle)
	for _, severity := range []string{"low", "medium", "high"} {
		m := ticket(Opened, hostileMegabyte)
		m.Severity = severity
		deliver(t, d, m)
	}
	lacks(t, alerts["incident-1"].Payload.Summary+alerts["incident-1"].Payload.Component, "<", "@", "://")
}
