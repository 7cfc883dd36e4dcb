// Package webhooktest is a webhook destination for tests. It verifies every
// request's signature with the official Standard Webhooks library.
package webhooktest

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

var (
	// Secret is the one that requests must be signed with.
	Secret = "whsec_" + base64.StdEncoding.EncodeToString([]byte(strings.Repeat("desk", 8)))
	// PathToken ends a Receiver's URL, as the secret part of a real one does.
	PathToken = strings.Repeat("fig7", 6)
)

// Receiver records the events that are posted to its URL.
type Receiver struct {
	URL string

	t        testing.TB
	mu       sync.Mutex
	override http.HandlerFunc
	ids      []string
	accepted []Event
}

// Event is a request that a Receiver accepted.
type Event struct {
	Type string
	Data json.RawMessage
	Body string `json:"-"`
}

// New starts a Receiver that stops with the test.
func New(t testing.TB) *Receiver {
	r := &Receiver{t: t}
	server := httptest.NewServer(http.HandlerFunc(r.receive))
	t.Cleanup(server.Close)
	r.URL = server.URL + "/hook/" + PathToken
	return r
}

func (r *Receiver) receive(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	verifier, _ := standardwebhooks.NewWebhook(Secret)
	event := Event{Body: string(body)}
	if err := errors.Join(verifier.Verify(body, request.Header), json.Unmarshal(body, &event)); err != nil {
		r.t.Errorf("bad webhook: %v", err)
	}
	r.mu.Lock()
	override := r.override
	r.ids = append(r.ids, request.Header.Get(standardwebhooks.HeaderWebhookID))
	if override == nil {
		r.accepted = append(r.accepted, event)
	}
	r.mu.Unlock()
	if override != nil {
		override(w, request)
	}
}

// Answer replaces acceptance with handler, until it is called with nil.
func (r *Receiver) Answer(handler http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.override = handler
}

// Refuse answers with status, until Answer is called.
func (r *Receiver) Refuse(status int) {
	r.Answer(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
}

// Requests returns the webhook-id of every request so far, accepted or not.
func (r *Receiver) Requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.ids)
}

// Events returns those accepted so far.
func (r *Receiver) Events() []Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.accepted)
}

// Expect checks all the events accepted so far, named without "incident.".
func (r *Receiver) Expect(want ...string) {
	r.t.Helper()
	var got []string
	for _, event := range r.Events() {
		got = append(got, strings.TrimPrefix(event.Type, "incident."))
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("got the events %v, want %v", got, want)
	}
}

// LastData decodes the data of the latest event.
func LastData[T any](r *Receiver) T {
	r.t.Helper()
	events := r.Events()
	if len(events) == 0 {
		r.t.Fatal("no event has arrived")
	}
	var data T
	if err := json.Unmarshal(events[len(events)-1].Data, &data); err != nil {
		r.t.Fatal(err)
	}
	return data
}
