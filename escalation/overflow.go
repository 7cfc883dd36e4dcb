package escalation

import (
	"context"
	"hash/crc32"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/recourse-svc/recourse/internal/postgres"
)

// unknownErrorsLock is the first half of the advisory locks that guard each tenant's count.
const unknownErrorsLock = 0x696e6364

// divertOverflow redirects the unknown errors that would take their tenant
// past its limit. Fingerprints come from outside text, so without a limit one
// noisy tool could open incidents without end.
func (s *Service) divertOverflow(ctx context.Context, tx pgx.Tx, batch []Escalation) error {
	open := map[string]map[string]bool{} // incident keys, by tenant
	var tenants []string
	for _, e := range batch {
		if e.unknown() && open[e.Tenant] == nil {
			open[e.Tenant], tenants = map[string]bool{}, append(tenants, e.Tenant)
		}
	}
	if len(tenants) == 0 {
		return nil
	}
	locks := postgres.Column(tenants, func(tenant string) int32 { return int32(crc32.ChecksumIEEE([]byte(tenant))) })
	slices.Sort(locks)

	// Two statements, so that the second sees what the locks' last holders committed.
	var statements pgx.Batch
	statements.Queue(`SELECT pg_advisory_xact_lock($1, lock) FROM unnest($2::int[]) lock`, unknownErrorsLock, locks)
	statements.Queue(`SELECT tenant, key FROM incidents WHERE tenant = ANY($1) AND unknown AND status <> 'resolved'`, tenants).
		Query(func(rows pgx.Rows) error {
			var tenant, key string
			_, err := pgx.ForEachRow(rows, []any{&tenant, &key}, func() error {
				open[tenant][key] = true
				return nil
			})
			return err
		})
	if err := tx.SendBatch(ctx, &statements).Close(); err != nil {
		return err
	}

	for i, e := range batch {
		if !e.unknown() {
			continue
		}
		if keys, key := open[e.Tenant], e.key(); keys[key] || len(keys) < maxUnknown {
			keys[key] = true
		} else {
			batch[i] = e.overflowed(maxUnknown)
		}
	}
	return nil
}
