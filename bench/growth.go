package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

const (
	addedEntries = 10_000
	loggedRows   = 1_000_000
)

// manyEntries adds entries to the built-in ones: half codes, half phrases. No
// error is repeated, since a cached match would cost the same with any number.
func (l *lab) manyEntries(ctx context.Context) error {
	entries := make([]string, addedEntries)
	for i := range entries {
		match := fmt.Sprintf(`{"protocol": "vendor", "code": "LEDGER_%d"}`, i)
		if i%2 == 0 {
			match = fmt.Sprintf(`{"pattern": "(?i)ledger shard %d (is|was) sealed"}`, i)
		}
		entries[i] = fmt.Sprintf(`{"id": "bench.%d", "match": %s, "meaning": "A shard is busy.", "category": "overloaded", "action": "RETRY"}`, i, match)
	}
	return l.againstPlain(ctx, "10,000 more entries, against the built-in catalog", 0.85, nil, l.distinct, func(s *server) error {
		return s.send(ctx, http.MethodPost, "/v1/registry/import?format=json", `{"entries": [`+strings.Join(entries, ",")+`]}`)
	})
}

// backfill copies what the server has logged, with new ids, over the past hours.
const backfill = `
	CREATE TEMP TABLE seeds AS SELECT row_number() OVER () - 1 AS n, * FROM (SELECT * FROM interpretations LIMIT 500) logged;
	CREATE INDEX ON seeds (n);
	ANALYZE seeds;
	INSERT INTO interpretations (id, created_at, operation_id, %[2]s)
	SELECT (lpad(to_hex((extract(epoch FROM at) * 1000)::bigint), 12, '0') || '7' || left(md5(i::text), 19))::uuid, at, md5(i::text), %[2]s
	FROM generate_series(1, %[1]d) i, LATERAL (SELECT now() - (%[1]d - i) * interval '50 ms' AS at) times,
		LATERAL (SELECT * FROM seeds WHERE n = i %% (SELECT count(*) FROM seeds) LIMIT 1) seed;
	INSERT INTO operations (id, tenant, failures, tried) SELECT md5(i::text), '', 1, '{tool_0}' FROM generate_series(1, %[1]d) i`

const copiedColumns = `tenant, tool, attempt, action, entry, category, severity, fingerprint, sanitized_error, user_request,
	query, context, verdict, findings, exchanges, incident_id, raw`

func (l *lab) longLog(ctx context.Context) error {
	return l.againstPlain(ctx, "A million rows in the log, against a new log", 0.85, nil, l.usual, func(s *server) error {
		if _, err := l.varied(s, busy).run(ctx, l.duration); err != nil {
			return err
		}
		for _, statement := range []string{fmt.Sprintf(backfill, loggedRows, copiedColumns), "VACUUM ANALYZE", "CHECKPOINT"} {
			if err := l.exec(ctx, s.database, statement); err != nil {
				return err
			}
		}
		return nil
	})
}
