package interpret

import (
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/recourse-svc/recourse/registry"
)

// maxTried bounds an operation's list of tools. Past the cap it no longer matters.
const maxTried = 2 * (registry.MaxRetries + 1)

// operation is one logical call, across its retries and fallbacks.
type operation struct {
	failures int
	tried    []string
	// retrying is true while the last verdict was a RETRY of the unchanged call.
	retrying bool
}

type operationKey struct{ id, tenant string }

type operationRow struct {
	operation
	// fresh marks an id that was made for this report: nobody else can hold it.
	fresh bool
	// failing is true if a report has claimed the row, which must then exist.
	failing bool
	changed bool
}

// count notes a verdict. What is ignored was no failure.
func (row *operationRow) count(tool string, d decision) {
	if d.action == registry.Ignore {
		return
	}
	row.failures, row.retrying, row.changed = d.attempt, d.action == registry.Retry && !d.requiresChange, true
	if !slices.Contains(row.tried, tool) && len(row.tried) < maxTried {
		row.tried = append(row.tried, tool)
	}
}

// endRetry notes an outcome, and reports whether it ended an advised retry.
func (row *operationRow) endRetry() bool {
	if !row.retrying {
		return false
	}
	row.retrying, row.changed = false, true
	return true
}

// operations holds the rows that a transaction has claimed.
type operations map[operationKey]*operationRow

func (ops operations) claim(key operationKey, fresh bool) {
	if ops[key] == nil {
		ops[key] = &operationRow{fresh: fresh}
	}
	ops[key].failing = true
}

// claimIfRetrying is for an outcome. Most operations never fail, and get no row.
func (ops operations) claimIfRetrying(key operationKey) {
	if ops[key] == nil {
		ops[key] = &operationRow{}
	}
}

// lock upserts, because FOR UPDATE holds nothing on an operation's first report.
func (ops operations) lock(statements *pgx.Batch) {
	var ids, tenants []string
	var failing []bool
	for key, row := range ops {
		if !row.fresh {
			ids, tenants, failing = append(ids, key.id), append(tenants, key.tenant), append(failing, row.failing)
		}
	}
	if ids == nil {
		return
	}
	statements.Queue(`
		INSERT INTO operations AS o (id, tenant)
		SELECT id, tenant FROM unnest($1::text[], $2::text[], $3::bool[]) AS c (id, tenant, failing)
		WHERE failing OR (SELECT retrying FROM operations WHERE id = c.id AND tenant = c.tenant) ORDER BY 1, 2
		ON CONFLICT (id, tenant) DO UPDATE SET failures = o.failures
		RETURNING id, tenant, failures, tried, retrying`, ids, tenants, failing,
	).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			var key operationKey
			var op operation
			if err := rows.Scan(&key.id, &key.tenant, &op.failures, &op.tried, &op.retrying); err != nil {
				return err
			}
			ops[key].operation = op
		}
		return rows.Err()
	})
}

func (ops operations) save(statements *pgx.Batch, now time.Time) {
	var (
		ids, tenants, tried []string
		failures            []int32
		retrying            []bool
	)
	for key, row := range ops {
		if row.changed {
			ids, tenants = append(ids, key.id), append(tenants, key.tenant)
			failures, retrying = append(failures, int32(row.failures)), append(retrying, row.retrying)
			tried = append(tried, strings.Join(row.tried, "\n")) // names hold no control characters
		}
	}
	if ids == nil {
		return
	}
	statements.Queue(`
		INSERT INTO operations (id, tenant, failures, tried, retrying, updated_at)
		SELECT id, tenant, failures, string_to_array(tried, E'\n'), retrying, $6
		FROM unnest($1::text[], $2::text[], $3::int[], $4::text[], $5::bool[]) AS o (id, tenant, failures, tried, retrying)
		ON CONFLICT (id, tenant) DO UPDATE
		SET failures = excluded.failures, tried = excluded.tried, retrying = excluded.retrying, updated_at = excluded.updated_at`,
		ids, tenants, failures, tried, retrying, now)
}
