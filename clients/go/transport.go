package recourse

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
)

// maxArgumentBytes is how much of a request's body tells it from others.
const maxArgumentBytes = 4 << 20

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
