package registry_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/recourse-svc/recourse/internal/page"
	"github.com/recourse-svc/recourse/internal/postgres/pgtest"
	"github.com/recourse-svc/recourse/registry"
)

func TestImportModes(t *testing.T) {
	store := openStore(t, pgtest.New(t), 1, entriesOf(t, registry.Retry, "a", "b")...)
	apply(t, store, registry.Import(registry.Document{
		Entries: entriesOf(t, registry.Fallback, "b", "c"), Tools: []registry.Tool{toolWith("cache")},
	}, registry.Merge))
	d := entriesOf(t, registry.Escalate, "d")
	for _, c := range []struct {
		name string
		doc  registry.Document
		mode registry.ImportMode
		want string
	}{
		{"merge", registry.Document{Entries: d}, registry.Merge, "a=RETRY b=FALLBACK c=FALLBACK d=ESCALATE, 1 tools"},
		{"merge with remove", registry.Document{Remove: []string{"a", "gone"}}, registry.Merge, "b=FALLBACK c=FALLBACK, 1 tools"},
		{"replace entries only", registry.Document{Entries: d}, registry.Replace, "d=ESCALATE, 1 tools"},
		{"replace tools only", registry.Document{Tools: []registry.Tool{}}, registry.Replace, "a=RETRY b=FALLBACK c=FALLBACK, 0 tools"},
		{"replace on the catalog", registry.Document{Entries: d, ExtendsCatalog: true, Remove: []string{"a"}}, registry.Replace, "b=RETRY d=ESCALATE, 1 tools"},
		{"tools that fall back on each other", registry.Document{Tools: []registry.Tool{toolWith("x", "y"), toolWith("y", "x")}}, registry.Merge, "a=RETRY b=FALLBACK c=FALLBACK, 3 tools"},
	} {
		plan, err := store.Preview(t.Context(), admin, registry.Import(c.doc, c.mode), registry.WriteOptions{})
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		if got := fmt.Sprintf("%s, %d tools", actions(plan.After.Entries()), len(plan.After.Tools())); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestAnImportIsAllOrNothing(t *testing.T) {
	store := openStore(t, pgtest.New(t), 1, vendorEntry(t, "a", registry.Retry))
	apply(t, store, registry.PutTool(toolWith("cache")))
	many := entriesOf(t, registry.Retry, "good")
	for i := range 25 {
		many = append(many, registry.Entry{ID: fmt.Sprint("bad", i)})
	}
	for want, change := range map[string]registry.Change{
		`entry "bad19", meaning: is required: say in a sentence what the error means` + "\nand 5 more": registry.Import(registry.Document{Entries: many}, registry.Merge),
		`tool "search", fallbacks: "cache" is not`:                                                     registry.Import(registry.Document{Entries: many[:1], Tools: []registry.Tool{toolWith("search", "cache")}}, registry.Replace),
		"would delete all 1": registry.Import(registry.Document{Entries: many[:0]}, registry.Replace),
		"merge or replace":   registry.Import(registry.Document{Entries: many[:1]}, "append"),
	} {
		_, err := store.Apply(t.Context(), admin, change, registry.WriteOptions{})
		wantProblem(t, err, http.StatusBadRequest, want)
	}
	wantEntries(t, store, 2, "a=RETRY")
}

func TestACustomExportDoesNotHoldAnUpgradeBack(t *testing.T) {
	db := pgtest.New(t)
	store := openStore(t, db, 1, entriesOf(t, registry.Retry, "a", "b", "c")...)
	apply(t, store, registry.Import(registry.Document{Entries: entriesOf(t, registry.Escalate, "b", "own"), Remove: []string{"c"}}, registry.Merge))
	contents, err := store.Read(t.Context(), admin, registry.Newest)
	if err != nil {
		t.Fatal(err)
	}
	custom, err := store.Custom(t.Context(), admin, contents)
	if got := fmt.Sprint(actions(custom.Entries), custom.Remove); err != nil || got != "b=ESCALATE own=ESCALATE[c]" {
		t.Fatalf("got %s, %v", got, err)
	}

	store = openStore(t, db, 2, entriesOf(t, registry.Fallback, "a", "b", "c", "new")...)
	apply(t, store, registry.Import(custom, registry.Replace))
	wantEntries(t, store, 3, "a=FALLBACK b=ESCALATE new=FALLBACK own=ESCALATE")
}

func TestEntriesAreSearchedAndPaged(t *testing.T) {
	entries := append(entriesOf(t, registry.Retry, "dock_busy", "dock_shut", "gate_busy"), vendorEntry(t, "yard_busy", registry.Fallback))
	contents, err := openStore(t, pgtest.New(t), 1, entries...).Read(t.Context(), admin, registry.Newest)
	if err != nil {
		t.Fatal(err)
	}
	for want, filter := range map[string]registry.EntryFilter{
		"dock_busy gate_busy yard_busy": {Search: "BUSY depot"},
		"dock_busy gate_busy":           {Search: "busy", Action: "retry", Category: "Overloaded", Protocol: registry.Vendor},
		"":                              {Protocol: registry.HTTP},
	} {
		var ids []string
		for req := (page.Request{Limit: 2}); ; {
			list, err := contents.ListEntries(filter, req)
			if err != nil {
				t.Fatal(err)
			}
			for _, e := range list.Items {
				ids = append(ids, e.ID)
			}
			if list.NextCursor == nil {
				break
			}
			req.Cursor = *list.NextCursor
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("%+v: got %q, want %q", filter, got, want)
		}
	}
	_, err = contents.ListEntries(registry.EntryFilter{Category: "busy"}, page.Request{})
	wantProblem(t, err, http.StatusBadRequest, "category", "overloaded")
}
