package curate_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/google/uuid"

	"github.com/recourse-svc/recourse/internal/keys"
	"github.com/recourse-svc/recourse/internal/model"
	"github.com/recourse-svc/recourse/internal/page"
	"github.com/recourse-svc/recourse/internal/postgres/pgtest"
	"github.com/recourse-svc/recourse/internal/problem"
	"github.com/recourse-svc/recourse/interpret/curate"
	"github.com/recourse-svc/recourse/registry"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var admin = keys.Principal{Name: "ops", Role: keys.Admin}

type codes = map[registry.Protocol][]string

// bench is a service on a database of its own, with a log that a test fills.
type bench struct {
	*curate.Service
	t      testing.TB
	db     *pgtest.DB
	store  *registry.Store
	logged uint64
}

func newBench(t testing.TB, client *model.Client, entries ...registry.Entry) *bench {
	db := pgtest.New(t)
	for i := range entries {
		var err error
		if entries[i], err = registry.CheckEntry(entries[i]); err != nil {
			t.Fatal(err)
		}
	}
	store, err := registry.Open(t.Context(), registry.Options{Pool: db.Pool, Catalog: entries, CatalogRevision: 1})
	if err != nil {
		t.Fatal(err)
	}
	return &bench{Service: curate.New(curate.Options{Pool: db.Pool, Registry: store, Model: client}), t: t, db: db, store: store}
}

func entry(id string, m registry.Match, action registry.Action) registry.Entry {
	return registry.Entry{ID: id, Match: m, Meaning: "Something failed.", Category: registry.Server, Action: action}
}

func fingerprint(n int) string { return fmt.Sprintf("%016x", n) }

// log records an error as the pipeline would, times over. The provider of q is the caller's.
func (b *bench) log(times, group int, q registry.Query) {
	context := map[string]string{"provider": q.Provider}
	if tool, _ := b.store.Snapshot().Tool(q.Tool); q.Provider == "" {
		q.Provider = tool.ProviderName()
	}
	var matched *string
	if e, _ := b.store.Snapshot().Match(q); e != nil {
		matched = &e.ID
	}
	for range times {
		var id uuid.UUID
		b.logged++
		binary.BigEndian.PutUint64(id[8:], b.logged)
		b.db.Exec(`INSERT INTO interpretations (`+logColumns+`)
			VALUES ($1, recourse_now(), '', $2, 'op', 1, 'ESCALATE', $3, 'unknown', 'low', $4, $5, '', $6, $7, '{}', '[]', '')`,
			id, q.Tool, matched, fingerprint(group), q.Text, q, context)
	}
}

const logColumns = `id, created_at, tenant, tool, operation_id, attempt, action, entry, category, severity, fingerprint,
	sanitized_error, user_request, query, context, verdict, findings, raw`

func (b *bench) apply(change registry.Change) {
	b.t.Helper()
	if _, err := b.Apply(b.t.Context(), admin, change, registry.WriteOptions{}); err != nil {
		b.t.Fatal(err)
	}
}

func status(err error) int {
	if p, ok := errors.AsType[*problem.Error](err); ok {
		return p.Status
	}
	return 0
}

func TestOnlyAnUnboundAdminSeesEveryTenantsErrors(t *testing.T) {
	b := newBench(t, nil)
	b.log(1, 1, registry.Query{Tool: "search", Text: "the dock is closed today"})
	for _, p := range []keys.Principal{{Role: keys.OnCall}, {Role: keys.Admin, Tenant: "north"}} {
		_, dryRunErr := b.DryRun(t.Context(), p, registry.Rollback(1), registry.WriteOptions{})
		_, listErr := b.Unknown(t.Context(), p, page.Request{})
		_, suggestErr := b.Suggest(t.Context(), p, fingerprint(1))
		for i, err := range []error{dryRunErr, listErr, suggestErr} {
			if status(err) != http.StatusForbidden {
				t.Errorf("%+v, call %d: got %v", p, i, err)
			}
		}
	}
}
