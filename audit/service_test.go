package audit_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"github.com/recourse-svc/recourse/audit"
	"github.com/recourse-svc/recourse/internal/keys"
	"github.com/recourse-svc/recourse/internal/model"
	"github.com/recourse-svc/recourse/internal/page"
	"github.com/recourse-svc/recourse/internal/postgres/pgtest"
	"github.com/recourse-svc/recourse/registry"
)

var (
	caller = keys.Principal{Role: keys.Caller}
	onCall = keys.Principal{Role: keys.OnCall}
)

type fixture struct {
	*audit.Service
	t     testing.TB
	db    *pgtest.DB
	store *registry.Store
}

func newFixture(t testing.TB) fixture {
	db := pgtest.New(t)
	store, err := registry.Open(t.Context(), registry.Options{Pool: db.Pool, Catalog: builtIn().Entries(), CatalogRevision: 1})
	if err != nil {
		t.Fatal(err)
	}
	return fixture{t: t, db: db, store: store}.asking(nil)
}

// asking returns the fixture with another model.
func (f fixture) asking(reader *model.Client) fixture {
	f.Service = audit.New(audit.Options{Pool: f.db.Pool, Registry: f.store, Model: reader})
	return f
}

func (f fixture) run(p keys.Principal, trace members) *audit.Report {
	f.t.Helper()
	report, err := f.Run(f.t.Context(), p, trace.json())
	if err != nil {
		f.t.Fatal(err)
	}
	return report
}

func (f fixture) summary(p keys.Principal, w audit.Window) *audit.Summary {
	f.t.Helper()
	sum, err := f.Summarize(f.t.Context(), p, w)
	if err != nil {
		f.t.Fatal(err)
	}
	return sum
}

// traceIDs pages through a list, two at a time.
func (f fixture) traceIDs(p keys.Principal, filter audit.Filter) string {
	f.t.Helper()
	var ids []string
	for at := (page.Request{Limit: 2}); ; {
		got, err := f.List(f.t.Context(), p, filter, at)
		if err != nil {
			f.t.Fatal(err)
		}
		for _, item := range got.Items {
			ids = append(ids, item.TraceID)
		}
		if got.NextCursor == nil {
			return strings.Join(ids, " ")
		}
		at.Cursor = *got.NextCursor
	}
}

func april(from, to int) audit.Window {
	return audit.Window{From: time.Date(2026, 4, from, 0, 0, 0, 0, time.UTC), To: time.Date(2026, 4, to, 0, 0, 0, 0, time.UTC)}
}

func TestAuditsAreKeptAndListed(t *testing.T) {
	f := newFixture(t)
	first := f.run(caller, traceOf(failed("503", 0, retry)).with("trace_id", "a", "routing_policy", members{"fallback_after": 2}))
	f.run(caller, traceOf(failed("503", 3, retry)).with("trace_id", "b"))
	f.run(caller, traceOf(failed("400", 0, retry)).with("trace_id", "c", "tenant", "north"))

	stored, err := f.Get(t.Context(), caller, first.ID)
	if diff := cmp.Diff(first, stored, cmp.AllowUnexported(audit.Report{})); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	for want, filter := range map[string]audit.Filter{
		"c b a": {}, "c b": {Misclassified: true}, "b": {Flag: audit.FlagPolicyViolation}, "a": {TraceID: "a"}, "c": {Tenant: "north"},
	} {
		if got := f.traceIDs(onCall, filter); got != want {
			t.Errorf("%+v: got %q, want %q", filter, got, want)
		}
	}
	_, err = f.List(t.Context(), onCall, audit.Filter{Flag: "red"}, page.Request{})
	expectProblem(t, err, 400, "policy_violation")
	_, err = f.Get(t.Context(), caller, uuid.New())
	expectProblem(t, err, 404)
}

func TestRolesAndTenants(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	north, south := keys.Principal{Role: keys.Caller, Tenant: "north"}, keys.Principal{Role: keys.Admin, Tenant: "south"}
	trace := traceOf(failed("400", 0, retry))
	report := f.run(north, trace)
	if _, err := f.Get(ctx, north, report.ID); err != nil || report.Tenant != "north" {
		t.Errorf("got tenant %q and %v", report.Tenant, err)
	}
	_, err := f.Get(ctx, south, report.ID)
	expectProblem(t, err, 404)
	_, err = f.Run(ctx, north, trace.with("tenant", "south").json())
	expectProblem(t, err, 403)
	_, err = f.Run(ctx, keys.Principal{}, trace.json())
	expectProblem(t, err, 403)
	_, err = f.List(ctx, north, audit.Filter{}, page.Request{})
	expectProblem(t, err, 403)
	_, err = f.Summarize(ctx, north, april(1, 30))
	expectProblem(t, err, 403)
	if f.traceIDs(south, audit.Filter{}) != "" || f.summary(south, april(1, 30)).Decisions != 0 {
		t.Error("one tenant sees another's audit")
	}
	f.run(south, trace)
	if got := f.summary(onCall, april(1, 30)).Traces; got != 2 {
		t.Errorf("two tenants' traces of one name count as %d", got)
	}
}

func TestSummaryShowsDrift(t *testing.T) {
	f := newFixture(t)
	on := func(at string, e members) members { return e.with("timestamp", "2026-04-"+at) }
	f.run(caller, traceOf(on("02T09:00:00Z", failed("503", 0, retry)), on("02T09:00:01Z", failed("503", 1, retry)), succeeded("falcon", 2)).with("trace_id", "calm"))
	f.run(caller, traceOf(
		on("02T23:30:00-02:00", failed("400", 0, retry)),
		on("03T12:00:00Z", failed("503", 3, retry).with("model", "wren")),
		on("03T12:00:01Z", failed("503", 4, fallBack).with("model", "wren")),
		on("04T00:00:00Z", failed("400", 0, retry)),
	).with("trace_id", "rough"))

	window := april(2, 4)
	want := &audit.Summary{
		From: window.From, To: window.To, Traces: 2, Tally: audit.Tally{Decisions: 5, Misclassified: 2, Rate: 0.4},
		ByDay: []audit.DayTally{
			{Day: "2026-04-02", Tally: audit.Tally{Decisions: 2}},
			{Day: "2026-04-03", Tally: audit.Tally{Decisions: 3, Misclassified: 2, Rate: 0.6667}},
		},
		ByModel: []audit.ModelTally{
			{Model: "falcon", Tally: audit.Tally{Decisions: 3, Misclassified: 1, Rate: 0.3333}},
			{Model: "wren", Tally: audit.Tally{Decisions: 2, Misclassified: 1, Rate: 0.5}},
		},
		ByType: []audit.TypeTally{
			{Type: audit.OverBudget, Tally: audit.Tally{Decisions: 2, Misclassified: 1, Rate: 0.2}},
			{Type: audit.RetryOnPermanent, Tally: audit.Tally{Decisions: 1, Misclassified: 1, Rate: 0.2}},
		},
	}
	if diff := cmp.Diff(want, f.summary(onCall, window)); diff != "" {
		t.Error(diff)
	}
	window.Model = "wren"
	if got := f.summary(onCall, window); got.Decisions != 2 || got.Traces != 1 {
		t.Errorf("for one model, got %+v", got)
	}
	_, err := f.Summarize(t.Context(), onCall, april(4, 2))
	expectProblem(t, err, 400, "from")
}

func TestUndatedEventsStayOutOfTrends(t *testing.T) {
	f := newFixture(t)
	wrong := failed("400", 0, retry)
	f.run(caller, traceOf(wrong.with("timestamp", f.db.Now()), wrong.with("timestamp", absent{}), wrong.with("timestamp", nil)))
	if got := f.summary(onCall, audit.Window{}); got.Decisions != 1 || got.Undated != 2 || len(got.ByDay) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestATraceCountsOnceHoweverOftenItIsAudited(t *testing.T) {
	f := newFixture(t)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if _, err := f.Run(t.Context(), caller, traceOf(failed("400", 0, retry)).json()); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	f.run(caller, traceOf(failed("400", 0, fallBack)))
	if got := f.summary(onCall, april(1, 30)); got.Tally != (audit.Tally{Decisions: 1}) || f.db.Count(`SELECT count(*) FROM audits`) != 9 {
		t.Errorf("got %+v", got)
	}
}

func TestPrune(t *testing.T) {
	f := newFixture(t)
	f.run(caller, traceOf(failed("400", 0, retry)).with("trace_id", "old"))
	f.db.Advance(48 * time.Hour)
	f.run(caller, traceOf(failed("400", 0, retry)).with("trace_id", "new"))
	if err := f.Prune(t.Context(), 24*time.Hour); err != nil {
		t.Fatal(err)
	}
	if got := f.traceIDs(onCall, audit.Filter{}); got != "new" || f.db.Count(`SELECT count(*) FROM audit_counts`) != 1 {
		t.Errorf("kept %q", got)
	}
}

func TestNothingUnsanitizedIsStoredOrEchoed(t *testing.T) {
	f := newFixture(t)
	for _, private := range []string{"ghp_" + strings.Repeat("aB3x", 9), "dana.reyes@corp.io", "DANA.REYES@CORP.IO"} {
		tainted := "x " + private + " \x00"
		e := failed(tainted, 0, fallBack).with("model", tainted, "status", tainted, "response", tainted, "error_message", tainted,
			"error", members{"body": tainted}, "fallback_model", tainted+"2", "cost_tier", tainted, "required_capabilities", []string{tainted}, tainted, 1)
		trace := traceOf(e).with("trace_id", tainted, "fallback_models", list(fallback(tainted+"2", tainted, 5)),
			"routing_policy", members{"never_retry_on": []string{tainted}})
		encoded := f.run(caller, trace).JSON()
		seen := string(encoded) + f.db.Dump()
		for _, refused := range list(trace.with(tainted, 1), trace.with("cost_objective", tainted), traceOf(e.with("timestamp", tainted)), members{"operation_id": private}) {
			_, err := f.Run(t.Context(), caller, refused.json())
			seen += err.Error()
		}
		if strings.Contains(strings.ToLower(seen), strings.ToLower(private)) {
			t.Errorf("%s got out: %s", private, encoded)
		}
	}
}

// BenchmarkAudit covers all of an audit: both schemas, classifying, grading and storing.
func BenchmarkAudit(b *testing.B) {
	f := newFixture(b)
	for _, size := range []int{1000, audit.MaxEvents} {
		for _, errors := range []string{"repeated", "distinct"} {
			events := make([]members, size)
			for i := range events {
				events[i] = failed([]string{"503", "UPSTREAM_TIMEOUT", "429", "400", "content_filter"}[i%5], i%4, []audit.Choice{retry, fallBack, ""}[i%3]).
					with("timestamp", auditTime.Add(time.Duration(i)*7*time.Second))
				if errors == "distinct" {
					events[i]["response"] = fmt.Sprintf("The request numbered %d could not be completed.", i)
				}
			}
			body := traceOf(events...).with("fallback_models", list(wren, heron, condor), "latency_threshold_ms", 5000).json()
			b.Run(fmt.Sprintf("events=%d/errors=%s", size, errors), func(b *testing.B) {
				for b.Loop() {
					if _, err := f.Run(b.Context(), caller, body); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
