package scenarios

import (
	"net/http"
	"testing"
	"time"

	"github.com/recourse-svc/recourse/cmd/recourse/internal/servicetest"
	"github.com/recourse-svc/recourse/internal/keys"
	"github.com/recourse-svc/recourse/interpret/stats"
)

// millionVerdicts copies what is logged over the past week, among 200 tools and
// 50 tenants. A tenth of the copies are unknown errors.
const millionVerdicts = `
	WITH seeds AS MATERIALIZED (SELECT row_number() OVER (ORDER BY id) - 1 AS n, * FROM interpretations ORDER BY id LIMIT 10)
	INSERT INTO interpretations (id, created_at, tenant, tool, operation_id, fingerprint, attempt, action, entry, category, severity,
		sanitized_error, user_request, query, context, verdict, findings, incident_id, raw)
	SELECT (lpad(to_hex(floor(extract(epoch FROM at) * 1000)::bigint), 12, '0') || '7' || left(md5(i::text), 19))::uuid, at,
		'tenant-' || i / 10 % 50, 'tool-' || i / 7 % 200, i::text, left(md5((i / 10 % 300)::text), 16), attempt, action, entry, category, severity,
		sanitized_error, user_request, query, context, verdict, findings, incident_id, raw
	FROM (SELECT i, now() - (1000000 - i) * interval '600 ms' AS at FROM generate_series(1, 1000000) i) times JOIN seeds ON n = i % 10`

// BenchmarkConsolePages opens each page with a million verdicts in the log, and
// fails if one takes 300 ms. Filling the log takes a minute or two, and 2 GB of disk.
func BenchmarkConsolePages(b *testing.B) {
	s := servicetest.Start(b)
	for _, failure := range []any{429, 500, 502, 503, 504, 404, 400, 409, "ECONNRESET", "the ledger is sealed"} {
		s.Interpret(object{"tool": "search", "error": failure, "user_request": "Where is my parcel?"})
	}
	sample := seedConsole(s, "tenant-1", "sample")
	s.DB.Exec(millionVerdicts)
	// The copies lie in the past, which the rollup has been through.
	s.DB.Exec(`UPDATE verdict_counts_progress SET counted_below = '00000000-0000-0000-0000-000000000000'; DELETE FROM verdict_counts`)
	if err := stats.New(s.DB.Pool).Advance(b.Context()); err != nil {
		b.Fatal(err)
	}
	s.DB.Exec(`VACUUM ANALYZE`)
	admin, bound := consoleAs(b, s.Client), consoleAs(b, s.NewKey(keys.OnCall, "tenant-1"))
	admin.get("/?window=30d").expect(http.StatusOK, "1,000,012")

	for _, p := range []struct {
		name, path string
		user       *consoleUser
	}{
		{"overview-1h", "/", admin}, {"overview-24h", "/?window=24h", admin}, {"overview-7d", "/?window=7d", admin},
		{"overview-30d", "/?window=30d", admin}, {"overview-of-tenant", "/?window=7d", bound},
		{"incidents", "/incidents", admin}, {"incident", sample.incident, admin}, {"silences", "/silences", admin},
		{"verdicts", "/interpretations", admin}, {"verdicts-of-tool", "/interpretations?tool=tool-7", admin},
		{"verdicts-none-match", "/interpretations?action=IGNORE", admin}, {"verdicts-of-tenant-none-match", "/interpretations?entry=none", bound},
		{"verdict", sample.verdict, admin}, {"try", "/try", admin}, {"breakers", "/breakers", admin}, {"breaker", sample.circuit, admin},
		{"loops", "/loops", admin}, {"session", sample.session, admin}, {"audits", "/audits", admin}, {"audit", sample.audit, admin},
		{"entries", "/registry?q=timeout", admin}, {"entry", "/registry/entry?name=http.429", admin}, {"tools", "/registry/tools", admin},
		{"history", "/registry/versions", admin}, {"version", "/registry/versions/1", admin}, {"unknown", "/registry/unknown", admin},
	} {
		b.Run(p.name, func(b *testing.B) {
			if each := timePage(b, func() consolePage { return p.user.get(p.path) }); each >= 300*time.Millisecond {
				b.Errorf("the page takes %v", each)
			}
		})
	}
	// A preview replays 100,000 errors, so it is measured but not held to that limit.
	b.Run("preview", func(b *testing.B) {
		timePage(b, func() consolePage { return admin.post("/registry/delete", "kind", "entry", "name", "http.429") })
	})
}

func timePage(b *testing.B, open func() consolePage) time.Duration {
	for b.Loop() {
		if page := open(); page.status != http.StatusOK {
			b.Fatalf("%s: %d", page.request, page.status)
		}
	}
	each := b.Elapsed() / time.Duration(b.N)
	b.ReportMetric(each.Seconds()*1000, "ms/page")
	return each
}
