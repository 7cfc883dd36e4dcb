package recourse

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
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
