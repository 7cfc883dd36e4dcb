package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/recourse-svc/recourse/internal/postgres"
	"github.com/recourse-svc/recourse/internal/problem"
	"github.com/recourse-svc/recourse/internal/strictjson"
	"github.com/recourse-svc/recourse/interpret"
)

// statusClientLeft is nginx's status for a request whose client hung up.
const statusClientLeft = 499

// reply sends value as JSON, unless err is set.
func reply(c echo.Context, status int, value any, err error) error {
	if err != nil {
		return err
	}
	return c.JSON(status, value)
}

// replyRaw sends a revealed request as the JSON that was posted, mended only
// where a strict reader would refuse it.
func replyRaw(c echo.Context, posted []byte) error {
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	body, err := strictjson.Prepare(posted, math.MaxInt)
	if err != nil {
		return err
	}
	return c.JSONBlob(http.StatusOK, bytes.ToValidUTF8(body, []byte("\ufffd")))
}

// problemBody is an RFC 9457 problem.
type problemBody struct {
	Type   string             `json:"type"`
	Title  string             `json:"title"`
	Status int                `json:"status"`
	Code   string             `json:"code"`
	Detail string             `json:"detail"`
	Advice *interpret.Verdict `json:"advice,omitempty"`
}

func (s *server) renderError(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	p := s.asProblem(err, c)
	body := problemBody{Type: "about:blank", Title: http.StatusText(p.Status), Status: p.Status, Code: p.Code, Detail: p.Detail}
	if unrecorded, ok := errors.AsType[*interpret.UnrecordedError](err); ok {
		body.Advice = &unrecorded.Advice
	}
	header := c.Response().Header()
	header.Set(echo.HeaderContentType, "application/problem+json")
	if p.RetryAfter > 0 {
		header.Set(echo.HeaderRetryAfter, strconv.Itoa(int(math.Ceil(p.RetryAfter.Seconds()))))
	}
	if p.Status == http.StatusUnauthorized {
		header.Set(echo.HeaderWWWAuthenticate, "Bearer")
	}
	c.Response().WriteHeader(p.Status)
	_ = json.NewEncoder(c.Response()).Encode(body) // the client may have left
}

// asProblem says what the client may learn of err, and logs the rest.
func (s *server) asProblem(err error, c echo.Context) *problem.Error {
	if p, ok := errors.AsType[*problem.Error](err); ok {
		return p
	}
	req := c.Request()
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok {
		code := strings.ToLower(strings.ReplaceAll(http.StatusText(routing.Code), " ", "_"))
		return problem.New(routing.Code, code, "there is no route %.10s %.100q; /openapi.yaml lists them", req.Method, req.URL.Path)
	}
	const badByte, badEscape = "22021", "22P05"
	switch state := postgres.State(err); {
	case errors.Is(req.Context().Err(), context.Canceled):
		return problem.New(statusClientLeft, "cancelled", "the request was cancelled")
	case state == badByte || state == badEscape:
		return problem.Invalid("a value holds a NUL byte or invalid UTF-8; remove it")
	case postgres.Unavailable(err):
		s.outageLog.Do(func() { s.Logger.Error("the database is unavailable; answering 503", "route", c.Path(), "error", err) })
		return problem.Unavailable("database_unavailable", 2*time.Second, "the database is not answering; try again shortly")
	}
	s.Logger.Error("request failed", "method", req.Method, "route", c.Path(), "error", err)
	return problem.New(http.StatusInternalServerError, "internal", "something went wrong in Recourse; its log has the cause")
}
