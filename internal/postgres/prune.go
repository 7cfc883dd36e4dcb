package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	pruneChunk = 2000
	// pruneMargin is the time left at which no further chunk is started.
	pruneMargin = 3 * time.Second
)

// DeleteBefore deletes the rows whose indexed column is below cutoff. It works
// in small transactions, skips locked rows and rests as long as it works, so
// that writers never wait for it. It stops early as ctx's deadline nears.
func DeleteBefore(ctx context.Context, pool *pgxpool.Pool, table, column string, cutoff any) error {
	statement := fmt.Sprintf(`
		DELETE FROM %[1]s WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM %[1]s WHERE %[2]s < $1 ORDER BY %[2]s LIMIT %[3]d FOR UPDATE SKIP LOCKED))`,
		pgx.Identifier{table}.Sanitize(), pgx.Identifier{column}.Sanitize(), pruneChunk)
	for {
		started := time.Now()
		deleted, err := pool.Exec(ctx, statement, cutoff)
		if err != nil {
			return fmt.Errorf("prune %s: %w", table, err)
		}
		deadline, bounded := ctx.Deadline()
		if deleted.RowsAffected() < pruneChunk || (bounded && time.Until(deadline) < pruneMargin) {
			return nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Since(started)):
		}
	}
}
