package escalation

import (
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

// receiver is a webhook endpoint that checks signatures with the official library.
type receiver struct {
	t   testing.TB
	url string

	mu       sync.Mutex
	override http.HandlerFunc
	ids      []string // of every request
	accepted []hook
}

type hook struct {
	Type string
	Data json.RawMessage
	body string
}

func newReceiver(t testing.TB) *receiver {
	r := &receiver{t: t}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.url = server.URL + "/hook/" + strings.Repeat("path7", 4)
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	verifier, _ := standardwebhooks.NewWebhook(webhookSecret)
	h := hook{body: string(body)}
	if err := errors.Join(verifier.Verify(body, request.Header), json.Unmarshal(body, &h)); err != nil {
		r.t.Errorf("bad webhook: %v", err)
	}
	r.mu.Lock()
	override := r.override
	r.ids = append(r.ids, request.Header.Get("webhook-id"))
	if override == nil {
		r.accepted = append(r.accepted, h)
	}
	r.mu.Unlock()
	if override != nil {
		override(w, request)
	}
}

// answer replaces acceptance with handler, until it is called with nil.
func (r *receiver) answer(handler http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.override = handler
}

func (r *receiver) refuse(status int) {
	r.answer(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
}

func (r *receiver) requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.ids)
}

func (r *receiver) hooks() []hook {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.accepted)
}

// expect checks all the events accepted so far, named without "incident.".
func (r *receiver) expect(events ...string) {
	r.t.Helper()
	got := column(r.hooks(), func(h hook) string { return strings.TrimPrefix(h.Type, "incident.") })
	equal(r.t, "events", got, append([]string{}, events...))
}

func lastData[T any](r *receiver) (data T) {
	r.t.Helper()
	hooks := r.hooks()
	if err := json.Unmarshal(hooks[len(hooks)-1].Data, &data); err != nil {
		r.t.Fatal(err)
	}
	return data
}
