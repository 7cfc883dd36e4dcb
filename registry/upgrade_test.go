package registry_test

import (
	"sync"
	"testing"

	"github.com/recourse-svc/recourse/internal/postgres/pgtest"
	"github.com/recourse-svc/recourse/registry"
)

func entriesOf(t testing.TB, action registry.Action, codes ...string) []registry.Entry {
	entries := make([]registry.Entry, len(codes))
	for i, code := range codes {
		entries[i] = vendorEntry(t, code, action)
	}
	return entries
}

func TestANewerCatalogLeavesAdminsWorkAlone(t *testing.T) {
	db := pgtest.New(t)
	first := entriesOf(t, registry.Retry, "deleted", "dropped", "edited", "kept", "restored", "untouched")
	store := openStore(t, db, 1, first...)
	apply(t, store, registry.Import(registry.Document{
		Entries: entriesOf(t, registry.Escalate, "edited", "kept", "own", "restored"), Remove: []string{"deleted"},
	}, registry.Merge))
	apply(t, store, registry.PutEntry(vendorEntry(t, "restored", registry.Retry)))

	second := entriesOf(t, registry.Fallback, "deleted", "edited", "new", "own", "restored", "untouched")
	const merged = "edited=ESCALATE kept=ESCALATE new=FALLBACK own=ESCALATE restored=FALLBACK untouched=FALLBACK"
	wantEntries(t, openStore(t, db, 2, second...), 4, merged)

	t.Run("an older replica does not undo it", func(t *testing.T) {
		older := openStore(t, db, 1, first...)
		wantEntries(t, older, 4, merged)
		apply(t, older, registry.PutTool(toolWith("cache")))
		wantEntries(t, openStore(t, db, 2, second...), 5, merged)
	})
}

func TestADeletionOutlastsACatalogThatLacksTheEntry(t *testing.T) {
	db := pgtest.New(t)
	apply(t, openStore(t, db, 1, entriesOf(t, registry.Retry, "a", "b")...), registry.DeleteEntry("a"))
	wantEntries(t, openStore(t, db, 2), 3, "")
	wantEntries(t, openStore(t, db, 3, entriesOf(t, registry.Retry, "a", "b")...), 4, "b=RETRY")
}

func TestBuildsThatShareARevisionDoNotUndoEachOther(t *testing.T) {
	db := pgtest.New(t)
	one, other := vendorEntry(t, "a", registry.Retry), vendorEntry(t, "a", registry.Fallback)
	openStore(t, db, 1, one)
	wantEntries(t, openStore(t, db, 1, other), 2, "a=FALLBACK")
	wantEntries(t, openStore(t, db, 1, one), 2, "a=FALLBACK")
	wantEntries(t, openStore(t, db, 2, one), 3, "a=RETRY")
}

func TestARollbackOfAnUpgradeSurvivesARestart(t *testing.T) {
	db := pgtest.New(t)
	openStore(t, db, 1, vendorEntry(t, "a", registry.Retry))
	upgraded := vendorEntry(t, "a", registry.Fallback)
	apply(t, openStore(t, db, 2, upgraded), registry.Rollback(1))
	wantEntries(t, openStore(t, db, 2, upgraded), 3, "a=RETRY")
}

func TestReplicasThatStartTogetherInstallTheCatalogOnce(t *testing.T) {
	db := pgtest.New(t)
	options := registry.Options{Pool: db.Pool, Catalog: entriesOf(t, registry.Retry, "a"), CatalogRevision: 1}
	var group sync.WaitGroup
	for range 6 {
		group.Go(func() {
			if store, err := registry.Open(t.Context(), options); err != nil {
				t.Error(err)
			} else {
				wantEntries(t, store, 1, "a=RETRY")
			}
		})
	}
	group.Wait()
}

func TestMembersFromANewerReleaseSurviveAnOlderOnesWrites(t *testing.T) {
	db := pgtest.New(t)
	openStore(t, db, 1, vendorEntry(t, "a", registry.Retry))
	db.Exec(`UPDATE registry_changes SET body = (body::jsonb || '{"future": true}')::json`)
	apply(t, openStore(t, db, 1, vendorEntry(t, "a", registry.Retry)), registry.PutTool(toolWith("cache")))
	if n := db.Count(`SELECT count(*) FROM registry_changes WHERE name = 'a' AND body->>'future' IS NULL`); n != 0 {
		t.Errorf("the entry was written %d times without its new member", n)
	}
}
