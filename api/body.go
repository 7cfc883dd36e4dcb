package api

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/recourse-svc/recourse/internal/problem"
	"github.com/recourse-svc/recourse/internal/strictjson"
)

const (
	maxBodyBytes = 1 << 20
	// maxHeldBytes bounds the bodies of all requests that are under way.
	maxHeldBytes = 64 << 20
	// maxPreallocation keeps a Content-Length that is never honoured cheap.
	maxPreallocation = 16 << 10
)

var errTooManyBodies = problem.Unavailable("overloaded", time.Second, "more than 64 MiB of request bodies are waiting; try again shortly")

// bodyBudget counts bytes as they arrive, so a slow client holds only what it has sent.
type bodyBudget struct{ held atomic.Int64 }

type countedBody struct {
	io.ReadCloser
	budget *bodyBudget
	read   int64
}

func (b *countedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.read += int64(n)
	if b.budget.held.Add(int64(n)) > maxHeldBytes {
		return n, errTooManyBodies
	}
	return n, err
}

// chargeBody charges a request's body to the budget until it is answered.
func (s *server) chargeBody(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		req := c.Request()
		body := &countedBody{ReadCloser: req.Body, budget: &s.bodies}
		req.Body = body
		defer func() {
			req.Body = body.ReadCloser
			s.bodies.held.Add(-body.read)
		}()
		return next(c)
	}
}

// readBody returns the body, whatever its Content-Type. The limit is a whole number of MiB.
func readBody(c echo.Context, limit int64) ([]byte, error) {
	req := c.Request()
	tooLarge := func() error {
		return problem.New(http.StatusRequestEntityTooLarge, "body_too_large",
			"the body is larger than the limit of %d MiB (%d bytes); send less", limit>>20, limit)
	}
	if req.ContentLength > limit {
		return nil, tooLarge()
	}
	body := bytes.NewBuffer(make([]byte, 0, min(req.ContentLength, maxPreallocation)+bytes.MinRead))
	_, err := body.ReadFrom(io.LimitReader(req.Body, limit+1))
	switch {
	case int64(body.Len()) > limit:
		return nil, tooLarge()
	case err == nil:
		return body.Bytes(), nil
	case errors.Is(err, errTooManyBodies):
		return nil, err
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, problem.New(http.StatusRequestTimeout, "body_too_slow", "the body did not arrive in time")
	default:
		return nil, problem.Invalid("the body broke off before its end")
	}
}

// decodeBody reads a JSON body into v, within the usual limits.
func decodeBody(c echo.Context, v any) error {
	body, err := readBody(c, maxBodyBytes)
	if err != nil {
		return err
	}
	return strictjson.Decode(body, v)
}
