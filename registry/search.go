package registry

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/recourse-svc/recourse/internal/page"
	"github.com/recourse-svc/recourse/internal/problem"
)

// EntryFilter narrows a list of entries. Empty members do not.
type EntryFilter struct {
	// Search is words that must all occur, in any case, in an entry's id,
	// match, meaning or category.
	Search   string
	Category Category
	Action   Action
	Protocol Protocol
}

// ListEntries returns a page of entries, ordered by id.
func (c *Contents) ListEntries(f EntryFilter, req page.Request) (page.List[Entry], error) {
	category, categoryErr := problem.OneOf("category", f.Category, Categories())
	action, actionErr := problem.OneOf("action", f.Action, Actions())
	protocol, protocolErr := problem.OneOf("protocol", f.Protocol, Protocols())
	if err := cmp.Or(categoryErr, actionErr, protocolErr); err != nil {
		return page.List[Entry]{}, err
	}
	return pageByName(c.Entries(), req, func(e Entry) string { return e.ID }, func(e Entry) bool {
		m := e.Match
		return cmp.Or(category, e.Category) == e.Category && cmp.Or(action, e.Action) == e.Action &&
			cmp.Or(protocol, m.Protocol) == m.Protocol &&
			holdsWords(f.Search, e.ID, string(m.Protocol), m.Code, m.Pattern, m.Provider, m.Tool, m.Program, e.Meaning, string(e.Category))
	})
}

// ListTools returns a page of the tools whose name, description or provider
// holds every word of search, ordered by name.
func (c *Contents) ListTools(search string, req page.Request) (page.List[Tool], error) {
	return pageByName(c.Tools(), req, func(t Tool) string { return t.Name }, func(t Tool) bool {
		return holdsWords(search, t.Name, t.Description, t.ProviderName())
	})
}

func holdsWords(search string, fields ...string) bool {
	text := strings.ToLower(strings.Join(fields, " "))
	for word := range strings.FieldsSeq(strings.ToLower(search)) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

func pageByName[T any](sorted []T, req page.Request, name func(T) string, wanted func(T) bool) (page.List[T], error) {
	after, err := base64.RawURLEncoding.DecodeString(req.Cursor)
	if err != nil {
		return page.List[T]{}, page.ErrCursor
	}
	var items []T
	for _, item := range sorted {
		if len(items) <= req.Size() && name(item) > string(after) && wanted(item) {
			items = append(items, item)
		}
	}
	return page.Of(req, items, func(item T) string { return base64.RawURLEncoding.EncodeToString([]byte(name(item))) }), nil
}
