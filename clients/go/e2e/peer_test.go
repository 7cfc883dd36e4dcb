package e2e

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	recourse "github.com/recourse-svc/recourse/clients/go"
)

// peer is an HTTP server that gives its replies in turn, and repeats the last.
type peer struct {
	*httptest.Server
	mu   sync.Mutex
	seen []seenRequest
}

type seenRequest struct {
	path, body string
	header     http.Header
	at         time.Time
}

func newPeer(t *testing.T, replies ...http.HandlerFunc) *peer {
	p := &peer{}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		p.mu.Lock()
		reply := replies[min(len(p.seen), len(replies)-1)]
		p.seen = append(p.seen, seenRequest{r.URL.Path, string(body), r.Header, time.Now()})
		p.mu.Unlock()
		reply(w, r)
	}))
	t.Cleanup(p.Close)
	return p
}

// requests returns those to the given paths, or all.
func (p *peer) requests(paths ...string) []seenRequest {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.seen), func(r seenRequest) bool { return paths != nil && !slices.Contains(paths, r.path) })
}

func (p *peer) bodies() (all string) {
	for _, r := range p.requests() {
		all += r.body
	}
	return all
}

// fetch is a tool that calls the peer.
func (p *peer) fetch(ctx context.Context) (string, error) {
	res, err := p.Client().Do(must(http.NewRequestWithContext(ctx, http.MethodPost, p.URL, nil)))
	if err != nil {
		return "", err
	}
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	if res.StatusCode != http.StatusOK {
		return "", &recourse.Failure{Status: res.StatusCode, Headers: res.Header, Body: string(body)}
	}
	return string(body), err
}

// inBetween makes a client reach Recourse through the peer.
func (p *peer) inBetween(config *recourse.Config) { config.URL = p.URL }

func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

var (
	ok        = reply(200, "ok")
	busy      = reply(503, "try later", "retry-after-ms", "5")
	throttled = reply(429, "slow down", "retry-after-ms", "5")
	noCredit  = reply(429, `{"error": {"code": "insufficient_quota", "type": "insufficient_quota", "message": "Check your plan."}}`)
	tooLong   = reply(400, `{"error": {"code": "context_length_exceeded"}}`)
)

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func drop(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func forward(w http.ResponseWriter, r *http.Request) {
	httputil.NewSingleHostReverseProxy(must(url.Parse(shared.url))).ServeHTTP(w, r)
}

// rewriting forwards requests, and lets edit answer each report in Recourse's place.
func rewriting(edit func(verdict string) http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/interpret" {
			forward(w, r)
			return
		}
		recorded := httptest.NewRecorder()
		r.Header.Del("Accept-Encoding")
		forward(recorded, r)
		edit(recorded.Body.String())(w, r)
	}
}

// refusingURL names a port that nothing listens on. A connection from it keeps it ours.
func refusingURL(t *testing.T) string {
	var local string
	held := newPeer(t, func(_ http.ResponseWriter, r *http.Request) { local = r.RemoteAddr })
	must(held.fetch(t.Context()))
	return "http://" + local
}

// logbook collects what a client logs.
type logbook struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *logbook) attach(config *recourse.Config) {
	config.Logger = slog.New(slog.NewTextHandler(l, nil))
}

func (l *logbook) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logbook) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
