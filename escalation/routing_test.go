package escalation

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/recourse-svc/recourse/escalation/internal/destination"
	"github.com/recourse-svc/recourse/escalation/internal/route"
	"github.com/recourse-svc/recourse/escalation/webhooktest"
	"github.com/recourse-svc/recourse/internal/keys"
	"github.com/recourse-svc/recourse/internal/page"
	"github.com/recourse-svc/recourse/registry"
)

func TestRouteWaitsForMinOccurrences(t *testing.T) {
	w := newWorld(t, twoWebhooks+"routes: [{to: desk, min_occurrences: 3}]")
	id := w.raiseAll(outage(), outage())[0]
	w.after(30 * time.Minute)
	w.desk.Expect()
	equal(t, "why", *w.get(id).NoTicketBecause, "Its route waits for 3 occurrences.")
	w.raiseAll(outage(), outage())
	w.settle()
	w.desk.Expect("opened")
	equal(t, "occurrences in the ticket", webhooktest.LastData[Incident](w.desk).Occurrences, 4)
}

func TestRouteWaitsForTheFaultToLast(t *testing.T) {
	w := newWorld(t, twoWebhooks+"routes: [{to: desk, for: 5m}]")
	blip := with(func(e *Escalation) { e.Tool = "blip" })
	ids := w.raiseAll(outage(), blip, with(func(e *Escalation) { e.Circuit = "c1" }))
	w.after(4 * time.Minute)
	w.raiseOne(outage())
	w.settle()
	w.desk.Expect()

	w.after(2 * time.Minute)
	equal(t, "a circuit that is still open has lasted", webhooktest.LastData[Incident](w.desk).ID, ids[2])
	w.raiseOne(outage())
	w.settle()
	equal(t, "so has an error that goes on", webhooktest.LastData[Incident](w.desk).ID, ids[0])

	w.after(time.Hour)
	equal(t, "the blip came and went unseen", kinds(w.get(ids[1])), []string{entryOpened, entryResolved})
	w.desk.Expect("opened", "opened", "resolved", "resolved")
}

const withSteps = twoWebhooks + "routes: [{to: desk, unacknowledged: [{after: 10m, to: pager}, {after: 20m, to: [desk, pager]}]}]"

func TestStepsFollowWhileNobodyAcknowledges(t *testing.T) {
	w := newWorld(t, withSteps)
	id := w.raiseOne(outage())
	w.after(9 * time.Minute)
	w.pager.Expect()
	w.after(time.Minute)
	w.after(time.Minute)
	w.pager.Expect("unacknowledged")
	w.after(9 * time.Minute)
	w.acknowledge(id)
	w.resolve(id)
	w.settle()
	w.desk.Expect("opened", "unacknowledged", "acknowledged", "resolved")
	w.pager.Expect("unacknowledged", "unacknowledged", "acknowledged", "resolved")
}

func TestAcknowledgingStopsStepsAndWaitingTickets(t *testing.T) {
	w := newWorld(t, twoWebhooks+`routes:
  - {match: {tool: patient}, to: pager, min_occurrences: 2}
  - {to: desk, unacknowledged: [{after: 10m, to: pager}]}`)
	patient := with(func(e *Escalation) { e.Tool = "patient" })
	for _, id := range w.raiseAll(outage(), patient) {
		w.acknowledge(id)
	}
	w.raiseOne(patient)
	w.after(30 * time.Minute)
	w.desk.Expect("opened", "acknowledged")
	w.pager.Expect()
}

func TestARiseInSeverityTakesItsNewRoute(t *testing.T) {
	w := newWorld(t, twoWebhooks+"routes: [{match: {severity: high}, to: pager}, {to: desk}]")
	id := w.raiseOne(outage())
	w.raiseOne(with(func(e *Escalation) { e.Severity = registry.High }))
	w.raiseOne(outage())
	w.settle()
	equal(t, "severity", w.get(id).Severity, registry.High)
	w.desk.Expect("opened", "updated")
	w.pager.Expect("opened")
}

func TestAnIncidentFromBeforeAnyDestinationIsRoutedWhenItRecurs(t *testing.T) {
	w := newWorld(t, "")
	id := w.raiseOne(outage())
	w = w.replica(deskOnly)
	equal(t, "why", *w.get(id).NoTicketBecause, "It opened before its route was configured.")
	w.raiseOne(outage())
	w.settle()
	w.desk.Expect("opened")
}

func (w *world) silence(p keys.Principal, match Matcher, duration string) Silence {
	w.t.Helper()
	silence, err := w.CreateSilence(w.t.Context(), p, SilenceRequest{Match: match, Duration: duration, Comment: "planned work"})
	w.must(err)
	return silence
}

func TestSilenceStopsTicketsAndKeepsTheRecord(t *testing.T) {
	w := newWorld(t, deskOnly)
	silence := w.silence(onCall, Matcher{Tool: "fetch_*", Severity: "Medium"}, "30m")
	id := w.raiseOne(outage())
	w.raiseAll(outage(), with(func(e *Escalation) { e.Tool = "other" }))
	w.after(29 * time.Minute)
	equal(t, "only the other tool", webhooktest.LastData[Incident](w.desk).Tool, "other")
	incident := w.get(id)
	equal(t, "the record", []any{incident.Occurrences, *incident.SilenceID, kinds(incident)}, []any{2, silence.ID, []string{entryOpened, entrySilenced}})

	w.after(time.Minute)
	w.desk.Expect("opened", "opened")
	equal(t, "silence after expiry", w.get(id).SilenceID, nil)
	for includeExpired, want := range map[bool]int{false: 0, true: 1} {
		list, err := w.Silences(t.Context(), onCall, includeExpired, page.Request{})
		w.must(err)
		equal(t, "listed", len(list.Items), want)
	}
}

func TestSilenceHoldsStepsButNotResolutions(t *testing.T) {
	w := newWorld(t, withSteps)
	ids := w.raiseAll(outage(), with(func(e *Escalation) { e.Tool = "other" }))
	silence := w.silence(onCall, Matcher{Reason: ReasonRetryCap}, "2h")
	w.after(15 * time.Minute)
	w.resolve(ids[0])
	w.settle()
	w.desk.Expect("opened", "opened", "resolved")
	w.pager.Expect()

	ended, err := w.EndSilence(t.Context(), onCall, silence.ID)
	w.must(err)
	equal(t, "ended", []any{ended.Active, *ended.EndedBy}, []any{false, onCall.Name})
	w.settle()
	w.pager.Expect("unacknowledged")
}

func TestABoundKeySilencesAndSeesOnlyItsTenant(t *testing.T) {
	w := newWorld(t, deskOnly)
	bound := keys.Principal{Name: "desk", Role: keys.OnCall, Tenant: "a*"}
	own, global := w.silence(bound, Matcher{}, "1h"), w.silence(onCall, Matcher{Tool: "other"}, "1h")
	w.raiseAll(with(func(e *Escalation) { e.Tenant = "a*" }), with(func(e *Escalation) { e.Tenant = "acme" }))
	w.settle()
	w.desk.Expect("opened")
	equal(t, "ticket for", webhooktest.LastData[Incident](w.desk).Tenant, "acme")

	list, err := w.Silences(t.Context(), bound, true, page.Request{})
	w.must(err)
	equal(t, "its list", list.Items, []Silence{own})
	equal(t, "ending another's", refusal(w.EndSilence(t.Context(), bound, global.ID)), http.StatusNotFound)
	equal(t, "naming another", refusal(w.CreateSilence(t.Context(), bound, SilenceRequest{Match: Matcher{Tenant: "acme"}, Duration: "1h"})), http.StatusForbidden)
}

func TestWrongSilencesAreRefused(t *testing.T) {
	w := newWorld(t, "")
	tool, past := Matcher{Tool: "search"}, w.db.Now().Add(-time.Minute).Format(time.RFC3339)
	for name, request := range map[string]SilenceRequest{
		"no matcher": {Duration: "1h"}, "no expiry": {Match: tool}, "both": {Match: tool, Duration: "1h", ExpiresAt: past},
		"past": {Match: tool, ExpiresAt: past}, "no unit": {Match: tool, Duration: "5"}, "too long": {Match: tool, Duration: "721h"},
		"leading star": {Match: Matcher{Tool: "*_api"}, Duration: "1h"}, "inner star": {Match: Matcher{Entry: "http.*3"}, Duration: "1h"},
		"wrong reason": {Match: Matcher{Reason: "boredom"}, Duration: "1h"}, "NUL": {Match: Matcher{Tool: "a\x00"}, Duration: "1h"},
	} {
		equal(t, name, refusal(w.CreateSilence(t.Context(), onCall, request)), http.StatusBadRequest)
	}
}

// The sweep looks at an incident only when it is due, so whatever time alone brings must never come earlier than that.
func TestNothingHappensBeforeAnIncidentIsDue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		minutes := func(label string, most int) time.Duration {
			return time.Duration(rapid.IntRange(0, most).Draw(t, label)) * time.Minute
		}
		r := rules{quietPeriod: time.Hour, circuitGrace: 10 * time.Minute, routes: route.Table{{
			To: []string{"desk"}, MinOccurrences: rapid.IntRange(0, 3).Draw(t, "min"), For: minutes("for", 10),
			Unacknowledged: []route.Step{{After: minutes("first step", 10)}, {After: 20 * time.Minute}},
		}}}
		now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
		silences := []Silence{{ID: uuid.New(), ExpiresAt: now.Add(minutes("silence", 30))}}
		p := progress{Status: Open, OpenedAt: now, AwaitsReview: rapid.Bool().Draw(t, "review"), HasCircuit: rapid.Bool().Draw(t, "circuit")}
		p.Severity = string(registry.Low)
		occurrences := rapid.SliceOfN(rapid.IntRange(1, 60), 0, 5).Draw(t, "minutes with an occurrence")
		opened := 0
		for minute := range 130 {
			occurs := minute == 0 || slices.Contains(occurrences, minute)
			if p.operationsArrived = occurs && p.AwaitsReview; occurs {
				p.Occurrences, p.LastSeenAt = p.Occurrences+1, now
			}
			silences = slices.DeleteFunc(silences, func(s Silence) bool { return !s.ExpiresAt.After(now) })
			got := r.plan(p, silences, now)
			switch acts := got.notice != nil || got.resolve != ""; {
			case acts && !occurs && !due(p.DueAt, now):
				t.Fatalf("at minute %d it acts, but was due at %v", minute, p.DueAt)
			case got.resolve != "":
				return
			case got.notice != nil && got.notice.event == destination.Opened:
				opened++
			}
			p.routing, now = got.next, now.Add(time.Minute)
		}
		if !p.AwaitsReview || opened != 1 || p.Unannounced {
			t.Fatalf("unresolved after two hours, with %d openings: %+v", opened, p)
		}
	})
}
