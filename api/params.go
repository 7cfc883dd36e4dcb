package api

import (
	"net/url"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/recourse-svc/recourse/internal/page"
	"github.com/recourse-svc/recourse/internal/problem"
)

// pageRequest reads ?cursor= and ?limit=.
func pageRequest(c echo.Context) (page.Request, error) {
	req := page.Request{Cursor: c.QueryParam("cursor")}
	if text := c.QueryParam("limit"); text != "" {
		var err error
		if req.Limit, err = strconv.Atoi(text); err != nil || req.Limit < 1 {
			return req, problem.Invalid("limit is %.40q; give a whole number from 1 to %d", text, page.MaxSize)
		}
	}
	return req, nil
}

// pathID reads a UUID from the path. Anything else names nothing.
func pathID(c echo.Context, name string) (uuid.UUID, error) {
	id, err := uuid.Parse(c.Param(name))
	if err != nil {
		return uuid.Nil, problem.NotFound("nothing has the id %.60q; ids are UUIDs", c.Param(name))
	}
	return id, nil
}

// pathText reads a name from the path. Echo leaves it escaped if it holds a slash.
func pathText(c echo.Context, name string) string {
	text := c.Param(name)
	if unescaped, err := url.PathUnescape(text); err == nil && c.Request().URL.RawPath != "" {
		return unescaped
	}
	return text
}

// queryID reads an optional UUID from the query.
func queryID(c echo.Context, name string) (uuid.UUID, error) {
	text := c.QueryParam(name)
	id, err := uuid.Parse(text)
	if text != "" && err != nil {
		return uuid.Nil, problem.Invalid("%s is %.60q; give a UUID", name, text)
	}
	return id, nil
}

// queryTime reads an optional time or date from the query.
func queryTime(c echo.Context, name string) (time.Time, error) {
	text := c.QueryParam(name)
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	return time.Time{}, problem.Invalid("%s is %.60q; write it like 2026-03-01T09:00:00Z or 2026-03-01", name, text)
}
