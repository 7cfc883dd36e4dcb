package breaker

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/recourse-svc/recourse/escalation"
	"github.com/recourse-svc/recourse/internal/postgres"
)

const (
	sweepInterval = 15 * time.Second
	sweepBatch    = 500
	// pruneBatch keeps each deletion's locks brief.
	pruneBatch = 10_000
	// idleCircuit is well past the longest window and cooldown, which are a day.
	idleCircuit = 7 * 24 * time.Hour
)

// sweep settles the circuits that are due and that no call has touched. Every
// read settles its own copy, so only the log and the incidents wait for this.
func (s *Service) sweep(ctx context.Context) error {
	const due = `SELECT tenant, tool, provider, feature FROM circuits WHERE due_at <= recourse_now() ORDER BY due_at LIMIT $1`
	rows, _ := s.opts.Pool.Query(ctx, due, sweepBatch)
	circuits, err := pgx.CollectRows(rows, scanLocated)
	if err != nil {
		return fmt.Errorf("find circuits that are due: %w", err)
	}
	for _, at := range circuits {
		err := s.edit(ctx, at, func(member, time.Time, *pgx.Batch) ([]escalation.Escalation, error) { return nil, nil })
		if err != nil {
			return fmt.Errorf("settle a circuit: %w", err)
		}
	}
	return nil
}

func scanLocated(row pgx.CollectableRow) (located, error) {
	var tenant, tool, provider, feature string
	err := row.Scan(&tenant, &tool, &provider, &feature)
	return locate(tenant, tool, provider, feature), err
}

// pruneCircuits scans the table: an index on updated_at would cost every batch.
const pruneCircuits = `
	DELETE FROM circuits WHERE id IN (
		SELECT id FROM circuits WHERE updated_at < $1 AND due_at IS NULL AND machine -> 'forced' IS NULL
		LIMIT $2 FOR UPDATE SKIP LOCKED)`

// Prune deletes the transitions older than keep, and the circuits that
// nothing has changed for a week, unless they are forced. Such a circuit starts
// afresh with its next admission or outcome.
func (s *Service) Prune(ctx context.Context, keep time.Duration) error {
	var now time.Time
	if err := s.opts.Pool.QueryRow(ctx, `SELECT recourse_now()`).Scan(&now); err != nil {
		return fmt.Errorf("prune circuits: %w", err)
	}
	for more := true; more; {
		deleted, err := s.opts.Pool.Exec(ctx, pruneCircuits, now.Add(-idleCircuit), pruneBatch)
		if err != nil {
			return fmt.Errorf("prune circuits: %w", err)
		}
		more = deleted.RowsAffected() == pruneBatch
	}
	return postgres.DeleteBefore(ctx, s.opts.Pool, "circuit_transitions", "at", now.Add(-keep))
}
