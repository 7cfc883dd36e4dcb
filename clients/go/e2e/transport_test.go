package e2e

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	recourse "github.com/recourse-svc/recourse/clients/go"
)

var secret = "sk-" + strings.Repeat("Zq7", 16)

type answer struct {
	status int
	body   string
	header http.Header
	// stop is the reply's ResponseError, and err the request's own.
	stop, err error
}

func post(transport *recourse.Transport, url string, body io.Reader) answer {
	req := must(http.NewRequest(http.MethodPost, url, body))
	req.Header.Set("Authorization", "Bearer "+secret)
	req.Header.Set("X-Customer", "private-header-value")
	req.Header.Set("Accept-Encoding", "gzip")
	res, err := (&http.Client{Transport: transport, Timeout: patience}).Do(req)
	if err != nil {
		return answer{err: err}
	}
	defer res.Body.Close()
	return answer{status: res.StatusCode, body: string(must(io.ReadAll(res.Body))), header: res.Header, stop: recourse.ResponseError(res)}
}

func newTransport(t *testing.T, effects recourse.SideEffects) *recourse.Transport {
	return &recourse.Transport{Client: shared.connect(t), Call: newCall(effects)}
}

func TestTransportSendsTheBodyAgain(t *testing.T) {
	api, transport := newPeer(t, throttled, ok), newTransport(t, recourse.Write)
	transport.Call.Timeout = patience
	got := post(transport, api.URL, strings.NewReader("order"))
	equal(t, "body", got.body, "ok")
	equal(t, "stop", got.stop, nil)
	equal(t, "sent", api.bodies(), "orderorder")
}

type stream struct {
	io.Reader
	closed atomic.Bool
}

func (s *stream) Close() error {
	s.closed.Store(true)
	return nil
}

func TestTransportSendsAStreamOnce(t *testing.T) {
	api := newPeer(t, busy, ok)
	got := post(newTransport(t, recourse.None), api.URL, &stream{Reader: strings.NewReader("upload")})
	equal(t, "status", got.status, 503)
	stopped(t, got.stop, recourse.ErrAbandoned)
	equal(t, "requests", len(api.requests()), 1)
}

func TestTransportClosesTheBodyOfARefusedRequest(t *testing.T) {
	api, transport := newPeer(t, busy), newTransport(t, recourse.None)
	shared.register(t, transport.Call.Tool, `{"breaker": {"failure_threshold": 1}}`)
	post(transport, api.URL, nil)
	body := &stream{Reader: strings.NewReader("upload")}
	_, err := transport.RoundTrip(must(http.NewRequest(http.MethodPost, api.URL, body))) //nolint:bodyclose // there is no reply
	stopped(t, err, recourse.ErrCircuitOpen)
	equal(t, "closed", body.closed.Load(), true)
}

func TestTransportReturnsTheLastReplyWhole(t *testing.T) {
	page := strings.Repeat("\x01 ", 1<<20)
	got := post(newTransport(t, recourse.Write), newPeer(t, reply(502, page)).URL, nil)
	equal(t, "the body is whole", got.body == page, true)
	equal(t, "code", stopped(t, got.stop, recourse.ErrEscalated).Verdict.Code, "502")
}

func TestTransportRunsATimedOutWriteExactlyOnce(t *testing.T) {
	api, transport := newPeer(t, hang, ok), newTransport(t, recourse.Write)
	transport.Call.Timeout = 300 * time.Millisecond
	stop := stopped(t, post(transport, api.URL, strings.NewReader("order")).err, recourse.ErrEscalated)
	equal(t, "review", stop.Verdict.HumanReviewRequired, true)
	equal(t, "requests", len(api.requests()), 1)
}

func TestTransportFallsBack(t *testing.T) {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	must(io.WriteString(zipper, `{"error": {"code": "insufficient_quota"}}`))
	zipper.Close()
	api, backup := newPeer(t, reply(429, zipped.String(), "Content-Encoding", "gzip")), newPeer(t, ok)
	transport := newTransport(t, recourse.None)
	other := transport.Call.Tool + "_2"
	shared.register(t, other, `{"static_response": {"items": []}}`)
	shared.register(t, transport.Call.Tool, `{"fallbacks": ["`+other+`"]}`)

	canned := post(transport, api.URL, nil)
	equal(t, "static response", canned.body, `{"items":[]}`)
	equal(t, "marked", canned.header.Get("Recourse-Fallback"), other)

	transport.Fallbacks = map[string]func(*http.Request) (*http.Response, error){other: func(r *http.Request) (*http.Response, error) {
		r.URL, r.Host = must(url.Parse(backup.URL)), ""
		return http.DefaultTransport.RoundTrip(r)
	}}
	equal(t, "body", post(transport, api.URL, strings.NewReader("query")).body, "ok")
	equal(t, "sent to the fallback", backup.bodies(), "query")

	transport.Fallbacks[other] = func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusAccepted}, nil
	}
	equal(t, "a reply without a body", post(transport, api.URL, nil).status, http.StatusAccepted)
}

func TestTransportLetsTheCallerSayWhatFailed(t *testing.T) {
	transport, call := newTransport(t, ""), newCall(recourse.None)
	transport.CallFor = func(*http.Request) recourse.Call { return call }
	transport.Failed = func(res *http.Response) bool { return res.StatusCode >= 500 }
	got := post(transport, newPeer(t, busy, reply(404, "")).URL, nil)
	equal(t, "status", got.status, 404)
	equal(t, "stop", got.stop, nil)
	equal(t, "reports", len(shared.log(t, call.Tool)), 1)
}

func TestTransportInsideDoDoesNotMultiplyRetries(t *testing.T) {
	api, transport := newPeer(t, busy), newTransport(t, recourse.None)
	transport.Base = api.Client().Transport
	api.Client().Transport = transport
	_, err := recourse.Do(t.Context(), transport.Client, newCall(recourse.None), api.fetch)
	stopped(t, err, recourse.ErrEscalated)
	equal(t, "requests", len(api.requests()), 4)
}

func TestNothingOfARequestReachesRecourse(t *testing.T) {
	network := newPeer(t, forward)
	client := shared.connect(t, network.inBetween)
	target := "/private-path?api_key=" + secret
	echo := func(w http.ResponseWriter, r *http.Request) {
		reply(500, "failed for "+r.Header.Get("Authorization")+" at ?"+r.URL.RawQuery, "Set-Cookie", "id=private-cookie")(w, r)
	}
	ctx, _ := client.Session(t.Context(), "")
	for _, base := range []string{newPeer(t, echo).URL, newPeer(t, drop).URL, refusingURL(t)} {
		req := must(http.NewRequestWithContext(ctx, http.MethodPost, base+target, strings.NewReader("private-body")))
		req.Header = http.Header{"Authorization": {"Bearer " + secret}, "X-Customer": {"private-header-value"}}
		send := func(through http.RoundTripper) error {
			res, err := (&http.Client{Transport: through}).Do(req)
			if err != nil {
				return err
			}
			defer res.Body.Close()
			return errors.Join(recourse.ResponseError(res), errors.New(res.Status))
		}
		stopped(t, send(&recourse.Transport{Client: client, Call: newCall(recourse.Irreversible)}), recourse.ErrEscalated)

		call := newCall(recourse.Irreversible)
		call.Arguments = map[string]any{"headers": req.Header, "url": "https://me:" + secret + "@example.com/?k=" + secret}
		_, err := recourse.Do(ctx, client, call, func(context.Context) (int, error) { return 0, send(nil) })
		stopped(t, err, recourse.ErrEscalated)
	}
	equal(t, "reports", len(network.requests("/v1/interpret")), 6)
	contains(t, network.bodies(), "failed for", true)
	contains(t, network.bodies(), secret, false)
	contains(t, network.bodies(), "private-", false)
}
