package recourse

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	// maxPeekBytes is how much of a failed reply is read for its report, and
	// peekTimeout how long that may take.
	maxPeekBytes = 64 << 10
	peekTimeout  = 5 * time.Second
	// maxArgumentBytes is how much of a request's body tells it from others.
	maxArgumentBytes = 4 << 20
)

// Transport is an [http.RoundTripper] that follows Recourse's verdicts.
//
// As RoundTrippers must, it returns the last reply with a nil error, whatever
// its status; [ResponseError] tells why it stopped there. If the last try got
// no reply, the error is as for [Do]. A request whose body has no GetBody is
// sent once at most. Inside Do, requests pass straight through, so that retries
// do not multiply.
type Transport struct {
	Client *Client
	// Call describes every request, unless CallFor is set. Arguments default to
	// the method, the host and a digest of the rest.
	Call    Call
	CallFor func(*http.Request) Call
	// Failed picks the replies to report. The default is a status of 400 or more.
	Failed func(*http.Response) bool
	// Fallbacks are keyed by tool. Each gets its own copy of the request, with the
	// first tool's URL and credentials still in it, and counts as having its side effects.
	Fallbacks map[string]func(*http.Request) (*http.Response, error)
	// Base defaults to [http.DefaultTransport].
	Base http.RoundTripper
}

type responseErrorKey struct{}

// ResponseError returns why a [Transport] gave up on this reply, as [Do] would
// have: usually an [*Error]. It is nil for a reply that was no failure.
func ResponseError(res *http.Response) error {
	if res == nil || res.Request == nil {
		return nil
	}
	err, _ := res.Request.Context().Value(responseErrorKey{}).(error)
	return err
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	base := t.Base
	if base == nil {
		base = http.DefaultTransport
	}
	if OperationID(req.Context()) != "" {
		return base.RoundTrip(req)
	}
	x := &exchange{req: req, failed: t.Failed}
	if x.failed == nil {
		x.failed = func(res *http.Response) bool { return res.StatusCode >= http.StatusBadRequest }
	}
	err := t.plan(x, base).run(req.Context(), t.Client)
	if x.sent == nil && req.Body != nil {
		req.Body.Close()
	}
	if err == nil {
		return x.res, nil
	}
	if x.res == nil || req.Context().Err() != nil {
		x.discard()
		return nil, err
	}
	sent := cmp.Or(x.res.Request, req)
	x.res.Request = sent.WithContext(context.WithValue(sent.Context(), responseErrorKey{}, err))
	return x.res, nil
}

func (t *Transport) plan(x *exchange, base http.RoundTripper) plan {
	call := t.Call
	if t.CallFor != nil {
		call = t.CallFor(x.req)
	}
	if call.Arguments == nil && x.req.Context().Value(sessionKey{}) != nil {
		call.Arguments = requestArguments(x.req)
	}
	p := plan{
		first: x.tool(call, base.RoundTrip), useStatic: x.useStatic, oneShot: hasBody(x.req) && x.req.GetBody == nil,
		requests: func() []*http.Request { return []*http.Request{x.req, x.sent} },
	}
	for name, send := range t.Fallbacks {
		other := Call{Tool: name, SideEffects: call.SideEffects, Timeout: call.Timeout, Feature: call.Feature, Outcome: call.Outcome}
		p.fallbacks = append(p.fallbacks, x.tool(other, send))
	}
	return p
}

// exchange is one request and the reply to its latest try.
type exchange struct {
	req    *http.Request
	failed func(*http.Response) bool
	// sent is nil until a try has taken the request's body.
	sent *http.Request
	res  *http.Response
}

func (x *exchange) tool(call Call, send func(*http.Request) (*http.Response, error)) tool {
	return tool{call, func(ctx context.Context, timeout time.Duration) (any, error) {
		x.discard()
		ctx, cancel := withOptionalTimeout(ctx, timeout)
		req, err := x.nextRequest(ctx)
		if err != nil {
			cancel()
			return nil, err
		}
		res, err := send(req) //nolint:bodyclose // the caller or discard closes it
		if err != nil {
			cancel()
			return nil, err
		}
		x.res = res
		// An upgraded connection's body is also a writer, which a wrapper would hide.
		if res.StatusCode == http.StatusSwitchingProtocols {
			return res, nil
		}
		res.Body = &replyBody{Reader: res.Body, body: res.Body, cancel: cancel}
		if !x.failed(res) {
			return res, nil
		}
		return res, &Failure{Status: res.StatusCode, Headers: res.Header, Body: peek(res, cancel)}
	}}
}

func (x *exchange) nextRequest(ctx context.Context) (req *http.Request, err error) {
	req = x.req.Clone(ctx)
	if x.sent != nil && hasBody(req) {
		req.Body, err = req.GetBody()
	}
	x.sent = req
	return req, err
}

func (x *exchange) discard() {
	if x.res != nil {
		x.res.Body.Close()
		x.res = nil
	}
}

func (x *exchange) useStatic(tool string, response json.RawMessage) bool {
	x.discard()
	x.res = &http.Response{
		Status: "200 OK", StatusCode: http.StatusOK, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Request: x.req,
		Header: http.Header{"Content-Type": {"application/json"}, "Recourse-Fallback": {tool}},
		Body:   io.NopCloser(bytes.NewReader(response)), ContentLength: int64(len(response)),
	}
	return true
}

// peek returns the start of a failed reply's body, and leaves the body whole.
func peek(res *http.Response, cancel context.CancelFunc) string {
	stalled := time.AfterFunc(peekTimeout, cancel)
	defer stalled.Stop()
	head, err := io.ReadAll(io.LimitReader(res.Body, maxPeekBytes))
	var rest io.Reader = res.Body
	if err != nil {
		rest = brokenReader{err}
	}
	res.Body = &replyBody{Reader: io.MultiReader(bytes.NewReader(head), rest), body: res.Body, cancel: cancel}

	text := head
	switch strings.ToLower(res.Header.Get("Content-Encoding")) {
	case "", "identity":
	case "gzip":
		if unzipped, err := gzip.NewReader(bytes.NewReader(head)); err == nil {
			text, _ = io.ReadAll(io.LimitReader(unzipped, maxPeekBytes)) // a part is better than nothing
		}
	default:
		return ""
	}
	return string(text)
}

// replyBody ends its try's context when it is closed.
type replyBody struct {
	io.Reader
	body   io.Closer
	cancel context.CancelFunc
}

func (b *replyBody) Close() error {
	defer b.cancel()
	return b.body.Close()
}

type brokenReader struct{ err error }

func (r brokenReader) Read([]byte) (int, error) { return 0, r.err }

func withOptionalTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout > 0 {
		return context.WithTimeout(ctx, timeout)
	}
	return context.WithCancel(ctx)
}

func hasBody(req *http.Request) bool { return req.Body != nil && req.Body != http.NoBody }

// requestArguments tells requests apart without showing their path, query or body.
func requestArguments(req *http.Request) map[string]string {
	arguments := map[string]string{"method": req.Method, "host": req.URL.Host, "target": digest([]byte(req.URL.RequestURI()))}
	if hasBody(req) {
		arguments["body"] = unique()
		if data, err := readAgain(req); err == nil {
			arguments["body"] = digest(data)
		}
	}
	return arguments
}

func readAgain(req *http.Request) ([]byte, error) {
	if req.GetBody == nil || req.ContentLength <= 0 || req.ContentLength > maxArgumentBytes {
		return nil, errors.New("the body is a stream, or too long")
	}
	body, err := req.GetBody()
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(io.LimitReader(body, maxArgumentBytes))
}
