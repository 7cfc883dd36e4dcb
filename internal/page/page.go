// Package page shapes the API's lists, which are read by cursor.
package page

import (
	"github.com/google/uuid"

	"github.com/recourse-svc/recourse/internal/problem"
)

const (
	defaultSize = 50
	// MaxSize is the most items that one page holds.
	MaxSize = 1000
)

// Request asks for the items that follow Cursor. The zero value is the first page.
type Request struct {
	Cursor string
	Limit  int
}

// Size returns how many items the page holds at most.
func (r Request) Size() int {
	if r.Limit <= 0 {
		return defaultSize
	}
	return min(r.Limit, MaxSize)
}

// Before reads the cursor of a list that runs down time-ordered UUIDs.
func (r Request) Before() (uuid.UUID, error) {
	if r.Cursor == "" {
		return uuid.Max, nil
	}
	id, err := uuid.Parse(r.Cursor)
	if err != nil {
		return uuid.Nil, ErrCursor
	}
	return id, nil
}

// ErrCursor refuses a cursor that no list gave out.
var ErrCursor = problem.Invalid("cursor is not one that this list gave out; pass next_cursor unchanged")

// List is one page. NextCursor is nil on the last.
type List[T any] struct {
	Items      []T     `json:"items"`
	NextCursor *string `json:"next_cursor"`
}

// Of makes a page from up to Size()+1 items: the extra one shows that more follow.
func Of[T any](r Request, items []T, cursor func(T) string) List[T] {
	if items == nil {
		items = []T{}
	}
	if len(items) <= r.Size() {
		return List[T]{Items: items}
	}
	items = items[:r.Size()]
	next := cursor(items[len(items)-1])
	return List[T]{Items: items, NextCursor: &next}
}
