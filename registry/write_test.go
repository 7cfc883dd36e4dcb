package registry_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/recourse-svc/recourse/internal/keys"
	"github.com/recourse-svc/recourse/internal/page"
	"github.com/recourse-svc/recourse/internal/postgres/pgtest"
	"github.com/recourse-svc/recourse/registry"
)

func TestOldVersionsStayReadableAndRollbackIsANewOne(t *testing.T) {
	store := openStore(t, pgtest.New(t), 1, vendorEntry(t, "a", registry.Retry))
	apply(t, store, registry.PutTool(toolWith("cache")))
	apply(t, store, registry.PutEntry(vendorEntry(t, "a", registry.Escalate)))
	apply(t, store, registry.DeleteEntry("a"))
	if _, err := store.Apply(t.Context(), admin, registry.Rollback(1), registry.WriteOptions{Note: " too eager "}); err != nil {
		t.Fatal(err)
	}

	for version, want := range map[int]string{1: "a=RETRY/0", 2: "a=RETRY/1", 3: "a=ESCALATE/1", 4: "/1", 5: "a=RETRY/0"} {
		contents, err := store.Read(t.Context(), admin, version)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%s/%d", actions(contents.Entries()), len(contents.Tools())); got != want {
			t.Errorf("version %d has %s, want %s", version, got, want)
		}
	}

	var history []string
	for req := (page.Request{Limit: 2}); ; {
		list, err := store.Versions(t.Context(), admin, req)
		if err != nil {
			t.Fatal(err)
		}
		for _, v := range list.Items {
			history = append(history, fmt.Sprintf("%d %s %s +%d ~%d -%d %s", v.Number, v.Author, v.Source, v.Added, v.Changed, v.Removed, v.Note))
		}
		if list.NextCursor == nil {
			break
		}
		req.Cursor = *list.NextCursor
	}
	want := []string{
		"5 ops rollback +1 ~0 -1 too eager", "4 ops edit +0 ~0 -1 Delete entry a", "3 ops edit +0 ~1 -0 Put entry a",
		"2 ops edit +1 ~0 -0 Put tool cache", "1 recourse catalog +1 ~0 -0 Built-in catalog, revision 1",
	}
	if diff := cmp.Diff(want, history); diff != "" {
		t.Error(diff)
	}

	for _, version := range []int{-1, 6, 1 << 40} {
		_, err := store.Read(t.Context(), admin, version)
		wantProblem(t, err, http.StatusNotFound, "1 to 5")
		_, err = store.Apply(t.Context(), admin, registry.Rollback(version), registry.WriteOptions{})
		wantProblem(t, err, http.StatusNotFound, "1 to 5")
	}
}

func TestDiffNamesTheFieldsThatChanged(t *testing.T) {
	store := openStore(t, pgtest.New(t), 1, vendorEntry(t, "a", registry.Retry))
	edited := vendorEntry(t, "a", registry.Retry)
	edited.Match.Provider, edited.Severity, edited.Examples.Match = "Depot", registry.High, []string{"a"}
	apply(t, store, registry.PutEntry(edited))
	apply(t, store, registry.PutTool(toolWith("cache")))

	for _, c := range []struct {
		from, to int
		want     string
	}{
		{1, 2, `changed entry a examples.match:→["a"] match.provider:→"depot" severity:"low"→"high";`},
		{0, registry.Newest, "added tool cache;"},
		{3, 2, "removed tool cache;"},
		{0, 1, "added entry a;"},
		{2, 2, ""},
	} {
		diff, err := store.Diff(t.Context(), admin, c.from, c.to)
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		for _, item := range diff.Items {
			fmt.Fprintf(&got, "%s %s %s", item.Effect, item.Kind, item.Name)
			for _, f := range item.Fields {
				fmt.Fprintf(&got, " %s:%s→%s", f.Field, []byte(f.Before), []byte(f.After))
			}
			got.WriteString(";")
		}
		if got.String() != c.want {
			t.Errorf("%d to %d: got %s, want %s", c.from, c.to, &got, c.want)
		}
	}
}

func TestAChangeThatAltersNothingMakesNoVersion(t *testing.T) {
	db := pgtest.New(t)
	tool := toolWith("canned")
	tool.StaticResponse = json.RawMessage(`{"b": 1.50, "a": "\u003c"}`)
	apply(t, openStore(t, db, 1), registry.PutTool(tool))

	tool.StaticResponse = json.RawMessage(`{"a":"<","b":1.50}`)
	if diff := apply(t, openStore(t, db, 1), registry.PutTool(tool)); diff.To != 2 || len(diff.Items) != 0 {
		t.Errorf("got %+v, want no change from version 2", diff)
	}
}

func TestPreviewStoresNothing(t *testing.T) {
	db := pgtest.New(t)
	store := openStore(t, db, 1, vendorEntry(t, "a", registry.Retry))
	before := db.Dump()
	plan, err := store.Preview(t.Context(), admin, registry.DeleteEntry("a"), registry.WriteOptions{})
	if err != nil || plan.Diff.Removed != 1 || len(plan.Before.Entries()) != 1 || len(plan.After.Entries()) != 0 {
		t.Fatalf("got %+v, %v", plan, err)
	}
	wantEntries(t, store, 1, "a=RETRY")
	if diff := cmp.Diff(before, db.Dump()); diff != "" {
		t.Error(diff)
	}
}

func TestPreconditions(t *testing.T) {
	store := openStore(t, pgtest.New(t), 1, vendorEntry(t, "a", registry.Retry))
	apply(t, store, registry.PutTool(toolWith("cache")))
	for _, c := range []struct {
		id    string
		o     registry.WriteOptions
		holds bool
	}{
		{"a", registry.WriteOptions{IfMatch: `"2"`}, true},
		{"a", registry.WriteOptions{IfMatch: `2`}, true},
		{"a", registry.WriteOptions{IfMatch: `W/"2"`}, true},
		{"a", registry.WriteOptions{IfMatch: `"1", "2"`}, true},
		{"a", registry.WriteOptions{IfMatch: `*`}, true},
		{"new", registry.WriteOptions{OnlyIfNew: true}, true},
		{"a", registry.WriteOptions{IfMatch: `"1"`}, false},
		{"a", registry.WriteOptions{IfMatch: `"22"`}, false},
		{"a", registry.WriteOptions{IfMatch: `""`}, false},
		{"new", registry.WriteOptions{IfMatch: `*`}, false},
		{"a", registry.WriteOptions{OnlyIfNew: true}, false},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			_, err := store.Preview(t.Context(), admin, registry.PutEntry(vendorEntry(t, c.id, registry.Fallback)), c.o)
			if !c.holds {
				wantProblem(t, err, http.StatusPreconditionFailed)
			} else if err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAdminsOnTwoReplicasLoseNothing(t *testing.T) {
	const writers = 24
	db := pgtest.New(t)
	replicas := []*registry.Store{openStore(t, db, 1), openStore(t, db, 1)}
	var group sync.WaitGroup
	for i := range writers {
		change := registry.PutEntry(vendorEntry(t, fmt.Sprint("code", i), registry.Retry))
		group.Go(func() {
			if _, err := replicas[i%2].Apply(t.Context(), admin, change, registry.WriteOptions{}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	for _, replica := range replicas {
		contents, err := replica.Read(t.Context(), admin, registry.Newest)
		if err != nil {
			t.Fatal(err)
		}
		if s := contents.Summary(); s.Number != writers+1 || s.Entries != writers {
			t.Errorf("got %+v, want a version and an entry for each writer", s)
		}
	}
}

func TestOfAdminsWhoReadTheSameVersionOneWins(t *testing.T) {
	db := pgtest.New(t)
	replicas := []*registry.Store{openStore(t, db, 1), openStore(t, db, 1)}
	var (
		group sync.WaitGroup
		wins  atomic.Int32
	)
	for i := range 8 {
		group.Go(func() {
			change := registry.PutTool(toolWith(fmt.Sprint("tool", i)))
			if _, err := replicas[i%2].Apply(t.Context(), admin, change, registry.WriteOptions{IfMatch: `"1"`}); err == nil {
				wins.Add(1)
			} else if !strings.Contains(err.Error(), "at version 2, by ops") {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if wins.Load() != 1 {
		t.Errorf("%d writes went through", wins.Load())
	}
}

func TestRoles(t *testing.T) {
	store := openStore(t, pgtest.New(t), 1)
	change := registry.PutTool(toolWith("cache"))
	for _, p := range []keys.Principal{{Role: keys.Caller}, {Role: keys.OnCall}, {Role: keys.Admin, Tenant: "north"}} {
		_, err := store.Apply(t.Context(), p, change, registry.WriteOptions{})
		wantProblem(t, err, http.StatusForbidden)
		_, err = store.Preview(t.Context(), p, change, registry.WriteOptions{})
		wantProblem(t, err, http.StatusForbidden)

		_, readErr := store.Read(t.Context(), p, registry.Newest)
		_, listErr := store.Versions(t.Context(), p, page.Request{})
		_, diffErr := store.Diff(t.Context(), p, 0, registry.Newest)
		for _, err := range []error{readErr, listErr, diffErr} {
			if p.Role == keys.Caller {
				wantProblem(t, err, http.StatusForbidden)
			} else if err != nil {
				t.Errorf("%+v cannot read: %v", p, err)
			}
		}
	}
}

func TestAnEntrysRunbookMustExist(t *testing.T) {
	store := openStore(t, pgtest.New(t), 1)
	entry := vendorEntry(t, "a", registry.Retry)
	for _, entry.Runbook = range []string{"rate_limit", "https://wiki.example.com/docks"} {
		apply(t, store, registry.PutEntry(entry))
	}
	entry.Runbook = "rate_limits"
	_, err := store.Apply(t.Context(), admin, registry.PutEntry(entry), registry.WriteOptions{})
	wantProblem(t, err, http.StatusBadRequest, `runbook: "rate_limits" is no built-in runbook`)
}

func TestNotesThatPostgresCannotHoldAreRefused(t *testing.T) {
	store := openStore(t, pgtest.New(t), 1)
	for _, note := range []string{"a\x00b", "\xff", strings.Repeat("n", 2001)} {
		_, err := store.Apply(t.Context(), admin, registry.PutTool(toolWith("cache")), registry.WriteOptions{Note: note})
		wantProblem(t, err, http.StatusBadRequest, "note")
	}
}

func TestTheRegistryCannotOutgrowAnImport(t *testing.T) {
	store := openStore(t, pgtest.New(t), 1)
	var doc registry.Document
	// Each is 2 kB as sent, and over thirty times that once indented.
	deep := strings.Repeat("[", 30) + strings.Repeat("0,", 999) + "0" + strings.Repeat("]", 30)
	for i := range 130 {
		tool := toolWith(fmt.Sprint("canned", i))
		tool.StaticResponse = json.RawMessage(deep)
		doc.Tools = append(doc.Tools, tool)
	}
	_, err := store.Apply(t.Context(), admin, registry.Import(doc, registry.Merge), registry.WriteOptions{})
	wantProblem(t, err, http.StatusRequestEntityTooLarge, "the limit is 8388608")
}
