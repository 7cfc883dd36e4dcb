package registry_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/recourse-svc/recourse/internal/keys"
	"github.com/recourse-svc/recourse/internal/postgres/pgtest"
	"github.com/recourse-svc/recourse/internal/problem"
	"github.com/recourse-svc/recourse/registry"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var admin = keys.Principal{KeyID: "k1", Name: "ops", Role: keys.Admin}

// vendorEntry is a checked entry whose id and code are both code.
func vendorEntry(t testing.TB, code string, action registry.Action) registry.Entry {
	t.Helper()
	entry, err := registry.CheckEntry(registry.Entry{
		ID: code, Match: registry.Match{Protocol: registry.Vendor, Code: code},
		Meaning: "The depot said " + code + ".", Category: registry.Overloaded, Action: action,
	})
	if err != nil {
		t.Fatal(err)
	}
	return entry
}

func toolWith(name string, fallbacks ...string) registry.Tool {
	tool := registry.DefaultTool(name)
	tool.Fallbacks = fallbacks
	return tool
}

func openStore(t testing.TB, db *pgtest.DB, revision int, catalog ...registry.Entry) *registry.Store {
	t.Helper()
	store, err := registry.Open(t.Context(), registry.Options{Pool: db.Pool, ListenURL: db.URL, Catalog: catalog, CatalogRevision: revision})
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func follow(t testing.TB, store *registry.Store) {
	ctx, stop := context.WithCancel(t.Context())
	var done sync.WaitGroup
	done.Go(func() { store.Follow(ctx) })
	t.Cleanup(func() { stop(); done.Wait() })
}

func apply(t testing.TB, store *registry.Store, change registry.Change) registry.Diff {
	t.Helper()
	diff, err := store.Apply(t.Context(), admin, change, registry.WriteOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return diff
}

// actions lists a set of entries as "id=ACTION id=ACTION".
func actions(entries []registry.Entry) string {
	var parts []string
	for _, e := range entries {
		parts = append(parts, e.ID+"="+string(e.Action))
	}
	return strings.Join(parts, " ")
}

func wantEntries(t *testing.T, store *registry.Store, version int, want string) {
	t.Helper()
	if s := store.Snapshot(); s.Version() != version || actions(s.Entries()) != want {
		t.Errorf("version %d has %q, want version %d with %q", s.Version(), actions(s.Entries()), version, want)
	}
}

func wantProblem(t *testing.T, err error, status int, fragments ...string) {
	t.Helper()
	p, ok := errors.AsType[*problem.Error](err)
	if !ok || p.Status != status {
		t.Fatalf("got %#v, want a problem with status %d", err, status)
	}
	for _, fragment := range fragments {
		if !strings.Contains(p.Detail, fragment) {
			t.Errorf("detail %q lacks %q", p.Detail, fragment)
		}
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestAWriteIsSeenAtOnceAndSurvivesARestart(t *testing.T) {
	db := pgtest.New(t)
	builtIn := vendorEntry(t, "a", registry.Retry)
	store := openStore(t, db, 1, builtIn)
	wantEntries(t, store, 1, "a=RETRY")

	apply(t, store, registry.PutEntry(vendorEntry(t, "b", registry.Escalate)))
	wantEntries(t, store, 2, "a=RETRY b=ESCALATE")
	apply(t, store, registry.DeleteEntry("a"))
	wantEntries(t, store, 3, "b=ESCALATE")

	wantEntries(t, openStore(t, db, 1, builtIn), 3, "b=ESCALATE")
	if rows := db.Count(`SELECT count(*) FROM registry_changes`); rows != 3 {
		t.Errorf("three changes took %d rows", rows)
	}
}
