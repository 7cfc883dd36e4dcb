package curate_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/recourse-svc/recourse/internal/page"
	"github.com/recourse-svc/recourse/interpret/curate"
	"github.com/recourse-svc/recourse/registry"
)

func (b *bench) unknown(req page.Request) (page.List[curate.Unknown], string) {
	b.t.Helper()
	list, err := b.Unknown(b.t.Context(), admin, req)
	if err != nil {
		b.t.Fatal(err)
	}
	var groups []string
	for _, u := range list.Items {
		groups = append(groups, fmt.Sprintf("%d×%s %v", u.Count, u.Sample.SanitizedError, u.Tools))
	}
	return list, strings.Join(groups, ", ")
}

func TestUnknownErrorsAreGroupedUntilAnEntryMatches(t *testing.T) {
	b := newBench(t, nil, entry("known", registry.Match{Pattern: "known"}, registry.Retry))
	b.log(9, 1, registry.Query{Tool: "search", Text: "known"})
	b.log(1, 2, registry.Query{Tool: "search", Text: "rare"})
	b.log(2, 3, registry.Query{Tool: "search", Text: "dock 1 shut"})
	b.db.Advance(time.Hour)
	b.log(1, 3, registry.Query{Tool: "book", Text: "dock 2 shut"})

	list, got := b.unknown(page.Request{})
	if want := "3×dock 2 shut [book search], 1×rare [search]"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	if u := list.Items[0]; u.Fingerprint != fingerprint(3) || u.LastSeen.Sub(u.FirstSeen) < time.Hour {
		t.Errorf("got %+v", u)
	}

	b.apply(registry.PutEntry(entry("book.dock", registry.Match{Pattern: "dock", Tool: "book"}, registry.Retry)))
	if _, got := b.unknown(page.Request{}); got != "3×dock 1 shut [search], 1×rare [search]" {
		t.Errorf("with one of two tools covered, got %s", got)
	}
	b.apply(registry.PutEntry(entry("dock", registry.Match{Pattern: "dock"}, registry.Retry)))
	if _, got := b.unknown(page.Request{}); got != "1×rare [search]" {
		t.Errorf("with both covered, got %s", got)
	}
}

func TestPagesOfUnknownErrorsHoldStillWhileMoreArrive(t *testing.T) {
	b := newBench(t, nil)
	for group, times := range []int{3, 2, 2, 1} {
		b.log(times, group, registry.Query{Tool: "t", Text: fmt.Sprint("e", group)})
	}
	first, got := b.unknown(page.Request{Limit: 2})
	b.log(5, 3, registry.Query{Tool: "t", Text: "e3"})
	last, rest := b.unknown(page.Request{Limit: 2, Cursor: *first.NextCursor})
	if got += ", " + rest; got != "3×e0 [t], 2×e1 [t], 2×e2 [t], 1×e3 [t]" || last.NextCursor != nil {
		t.Errorf("got %s", got)
	}

	for _, cursor := range []string{"x", "1-1-\x00", "9223372036854775807-1-" + fingerprint(1)} {
		if _, err := b.Unknown(t.Context(), admin, page.Request{Cursor: cursor}); status(err) != http.StatusBadRequest {
			t.Errorf("cursor %q: got %v", cursor, err)
		}
	}
}

func TestAQuickListStopsAmongGroupsThatHaveEntriesByNow(t *testing.T) {
	b := newBench(t, nil)
	for group := range 401 {
		b.log(1, group, registry.Query{Tool: "search", Text: "the dock is closed"})
	}
	b.log(1, 999, registry.Query{Tool: "search", Text: "the crane is stuck"})
	b.apply(registry.PutEntry(entry("dock", registry.Match{Pattern: "dock is closed"}, registry.Retry)))

	first, err := b.Quick().Unknown(t.Context(), admin, page.Request{})
	if err != nil || len(first.Items) != 0 || first.NextCursor == nil {
		t.Fatalf("got %+v, %v", first, err)
	}
	second, err := b.Quick().Unknown(t.Context(), admin, page.Request{Cursor: *first.NextCursor})
	if err != nil || len(second.Items) != 1 || second.Items[0].Fingerprint != fingerprint(999) || second.NextCursor != nil {
		t.Errorf("got %+v, %v", second, err)
	}
}
