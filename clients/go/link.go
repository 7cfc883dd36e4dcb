package recourse

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	maxReplyBytes     = 8 << 20
	maxIdleConns      = 32
	firstPause        = 100 * time.Millisecond
	longestPause      = 10 * time.Second
	checkTimeout      = 3 * time.Second
	complaintInterval = time.Minute
)

type health int

const (
	up health = iota
	// degraded: Recourse answers but cannot record, so failures still get advice
	// and nothing else is worth sending.
	degraded
	down
)

// link sends requests to Recourse. After an outage begins, a goroutine watches
// for its end, so that no call has to.
type link struct {
	base, key string
	http      *http.Client
	logger    *slog.Logger
	// life ends when the client is closed.
	life context.Context
	end  context.CancelFunc

	mu         sync.Mutex
	state      health
	watching   bool
	pause      time.Duration
	complained map[string]time.Time
}

func newLink(base, key string, transport http.RoundTripper, logger *slog.Logger) *link {
	if transport == nil {
		// Not http.DefaultTransport, which the program may have replaced with a guarded one.
		transport = &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: maxIdleConns, IdleConnTimeout: 30 * time.Second}
	}
	noRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	l := &link{
		base: base, key: key, http: &http.Client{Transport: transport, CheckRedirect: noRedirects},
		logger: logger, pause: firstPause, complained: map[string]time.Time{},
	}
	l.life, l.end = context.WithCancel(context.Background())
	return l
}

type request struct {
	path, idempotencyKey string
	body                 []byte // nil for a GET
	timeout              time.Duration
}

// problem is a request that failed, with what the reply said beyond its error.
type problem struct {
	ServiceError
	advice     *Verdict
	retryAfter time.Duration
}

func unreachable() *problem { return &problem{ServiceError: ServiceError{Detail: "it is unreachable"}} }

// post decodes a successful reply into answer.
func (l *link) post(ctx context.Context, req request, answer any) *problem {
	failed := l.send(ctx, req, answer)
	if failed == nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.pause = firstPause
	}
	return failed
}

func (l *link) send(ctx context.Context, req request, answer any) *problem {
	res, body, err := l.exchange(ctx, req)
	if err != nil {
		return &problem{ServiceError: ServiceError{Detail: err.Error()}}
	}
	if res.status/100 != 2 {
		return readProblem(res, body)
	}
	if err := json.Unmarshal(body, answer); err != nil {
		return foreignReply(res.status)
	}
	return nil
}

func foreignReply(status int) *problem {
	return &problem{ServiceError: ServiceError{Status: status, Detail: "the reply is not one of Recourse's; check RECOURSE_URL"}}
}

type replyHead struct {
	status     int
	retryAfter string
}

func (l *link) exchange(ctx context.Context, req request) (replyHead, []byte, error) {
	ctx, cancel := context.WithTimeout(ctx, req.timeout)
	defer cancel()
	method := http.MethodPost
	if req.body == nil {
		method = http.MethodGet
	}
	r, err := http.NewRequestWithContext(ctx, method, l.base+req.path, bytes.NewReader(req.body))
	if err != nil {
		return replyHead{}, nil, err
	}
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("User-Agent", "recourse-go")
	if l.key != "" {
		r.Header.Set("Authorization", "Bearer "+l.key)
	}
	if req.idempotencyKey != "" {
		r.Header.Set("Idempotency-Key", req.idempotencyKey)
	}
	res, err := l.http.Do(r)
	if err != nil {
		return replyHead{}, nil, err
	}
	defer res.Body.Close()
	body, err := io.ReadAll(io.LimitReader(res.Body, maxReplyBytes))
	return replyHead{res.StatusCode, res.Header.Get("Retry-After")}, body, err
}

func readProblem(head replyHead, body []byte) *problem {
	var reply struct {
		Code, Detail string
		Advice       *Verdict
	}
	if json.Unmarshal(body, &reply) != nil {
		return foreignReply(head.status)
	}
	detail := cmp.Or(reply.Detail, "check RECOURSE_URL")
	if head.status == http.StatusUnauthorized {
		detail += " (the client takes its key from RECOURSE_KEY)"
	}
	seconds, _ := strconv.Atoi(head.retryAfter) // absent: 0
	return &problem{ServiceError{head.status, reply.Code, detail}, reply.Advice, time.Duration(seconds) * time.Second}
}

func (l *link) health() health {
	if l.life.Err() != nil {
		return down
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state
}

// note logs a failed request, and stops further ones if it shows an outage. A
// request that its caller cut short shows nothing.
func (l *link) note(ctx context.Context, p *problem) {
	if p.refusal() {
		l.complain(fmt.Sprint(p.Status, p.Code), "Recourse refused a request, so tools are running unguarded", "error", p.Error())
		return
	}
	if ctx.Err() != nil || l.life.Err() != nil {
		return
	}
	l.mu.Lock()
	l.state = healthAfter(p)
	first := !l.watching
	l.watching = true
	l.mu.Unlock()
	if first {
		l.logger.Warn("tools run unguarded until Recourse is back", "error", p.Error())
		go l.watch()
	}
}

func healthAfter(p *problem) health {
	switch {
	case p == nil || p.refusal(): // a proxy may expose /v1 alone
		return up
	case p.Code != "":
		return degraded
	}
	return down
}

// complain logs an error, once a minute at most for each topic.
func (l *link) complain(topic, message string, args ...any) {
	l.mu.Lock()
	due := time.Since(l.complained[topic]) > complaintInterval
	if due {
		l.complained[topic] = time.Now()
	}
	l.mu.Unlock()
	if due {
		l.logger.Error(message, args...)
	}
}

func (l *link) watch() {
	for state := down; state != up; {
		// Only a real request resets the pause, so a server that is ready but
		// hangs is tried less and less.
		l.mu.Lock()
		pause := l.pause
		l.pause = min(2*pause, longestPause)
		l.mu.Unlock()
		if sleep(l.life, pause) != nil {
			return
		}
		state = healthAfter(l.send(l.life, request{path: "/readyz", timeout: checkTimeout}, &struct{}{}))
		l.mu.Lock()
		l.state, l.watching = state, state != up
		l.mu.Unlock()
	}
	l.logger.Info("Recourse is back")
}

func (l *link) close() {
	l.end()
	l.http.CloseIdleConnections()
}

func sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err()
}
