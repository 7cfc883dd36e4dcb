package scenarios

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/recourse-svc/recourse/cmd/recourse/internal/servicetest"
)

var ticketSecret = "whsec_" + base64.StdEncoding.EncodeToString([]byte(strings.Repeat("desk", 8)))

// ticketDesk is a webhook destination that verifies signatures with the official library.
type ticketDesk struct {
	t   *testing.T
	url string

	mu       sync.Mutex
	trouble  http.HandlerFunc
	requests int
	events   []ticketEvent
}

type ticketEvent struct {
	Type string
	Data struct {
		ID    string
		Count int
	}
	body string
}

func newTicketDesk(t *testing.T) *ticketDesk {
	d := &ticketDesk{t: t}
	server := httptest.NewServer(d)
	t.Cleanup(server.Close)
	d.url = server.URL + "/hook/" + strings.Repeat("fig7", 6)
	return d
}

func (d *ticketDesk) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	verifier, _ := standardwebhooks.NewWebhook(ticketSecret)
	event := ticketEvent{body: string(body)}
	if err := errors.Join(verifier.Verify(body, r.Header), json.Unmarshal(body, &event)); err != nil {
		d.t.Errorf("bad webhook: %v", err)
	}
	d.mu.Lock()
	trouble := d.trouble
	if d.requests++; trouble == nil {
		d.events = append(d.events, event)
	}
	d.mu.Unlock()
	if trouble != nil {
		trouble(w, r)
	}
}

// setTrouble has handler answer in the desk's place, until it is called with nil.
func (d *ticketDesk) setTrouble(handler http.HandlerFunc) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.trouble = handler
}

func (d *ticketDesk) seen() (requests int, events []ticketEvent) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.requests, slices.Clone(d.events)
}

func (d *ticketDesk) awaitRequest() {
	d.t.Helper()
	servicetest.Eventually(d.t, "a request", func() bool { requests, _ := d.seen(); return requests > 0 })
}

// await waits for so many events, and checks that they are these, named without "incident.".
func (d *ticketDesk) await(want ...string) []ticketEvent {
	d.t.Helper()
	var events []ticketEvent
	servicetest.Eventually(d.t, fmt.Sprint("the events ", want), func() bool { _, events = d.seen(); return len(events) >= len(want) })
	if !slices.EqualFunc(events, want, func(e ticketEvent, name string) bool { return e.Type == "incident."+name }) {
		d.t.Fatalf("got %.30v, want %v", events, want)
	}
	return events
}

// ticketConfig names the desks desk0, desk1 and so on. Without routes, each gets every incident.
func ticketConfig(routes string, desks ...*ticketDesk) string {
	text := "destinations:\n"
	for i, d := range desks {
		text += fmt.Sprintf("  desk%d: {type: webhook, url: %q, secret: \"${DESK_SECRET}\"}\n", i, d.url)
	}
	return text + routes
}

func withTicketDesks(routes string, desks ...*ticketDesk) []servicetest.Option {
	return []servicetest.Option{servicetest.Config(ticketConfig(routes, desks...)), servicetest.Env("DESK_SECRET", ticketSecret)}
}

// incidentReport escalates at once, with high severity.
func incidentReport() object {
	return object{"tool": "fetch_invoice", "user_request": "Show my last invoice", "error": object{"status": 401, "body": "who are you"}}
}

// openIncident posts a report that must escalate, and returns its incident's path.
func openIncident(t *testing.T, c *servicetest.Client, report object) string {
	t.Helper()
	v := c.Interpret(report)
	if v.IncidentID == nil {
		t.Fatalf("got %s, with no incident", v.Action)
	}
	return "/v1/incidents/" + v.IncidentID.String()
}

// expectIncidentMembers checks a 2xx reply's members, given as alternating paths and values.
func expectIncidentMembers(t *testing.T, r *servicetest.Reply, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := r.Text(pair[0]); got != pair[1] || r.Status/100 != 2 {
			t.Errorf("%s is %q, want %q, in %d %.300s", pair[0], got, pair[1], r.Status, r.Body)
		}
	}
}
