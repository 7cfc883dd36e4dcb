package stats

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

const (
	// settleMargin covers writers that pg_stat_activity does not show yet, or
	// hides because they belong to another database role.
	settleMargin = 3 * time.Second
	// stopMargin is the time left at which no further chunk is started.
	stopMargin = 8 * time.Second
)

// A verdict's id carries the time at which its transaction began, so no id can
// still appear that is older than every open transaction. One that has written
// nothing for a minute is no verdict's, but a backup, say, and is not waited for.
const selectSettled = `
	SELECT recourse_now(), recourse_now() - (now() - least(now(), min(xact_start))) FROM pg_stat_activity
	WHERE datname = current_database() AND backend_type = 'client backend'
		AND (backend_xid IS NOT NULL OR xact_start > now() - interval '1 minute')`

const addCounts = `
	WITH logged AS (SELECT created_at, tenant, tool, entry, action FROM interpretations WHERE id >= $2 AND id < $3),
	tallied AS (` + tallyLogged + `)
	INSERT INTO verdict_counts AS c
	SELECT step, scope, date_bin(step, bucket, 'epoch'), dimension, name, sum(retry), sum(fallback), sum(escalate), sum(ignore)
	FROM tallied JOIN unnest($4::interval[], $5::timestamptz[]) AS windows (step, start) ON bucket >= start,
		LATERAL (VALUES (''), (nullif(tenant, ''))) AS scopes (scope)
	WHERE scope IS NOT NULL
	GROUP BY 1, 2, 3, 4, 5
	ON CONFLICT (step, tenant, bucket, dimension, name) DO UPDATE SET retry = c.retry + excluded.retry,
		fallback = c.fallback + excluded.fallback, escalate = c.escalate + excluded.escalate, ignore = c.ignore + excluded.ignore`

// Advance adds the settled part of the log to the rollup, each verdict exactly
// once. It takes a backlog in chunks, rests as long as it works, and leaves the
// rest to the next run as ctx's deadline nears.
func (s *Service) Advance(ctx context.Context) error {
	var now, settled time.Time
	if err := s.pool.QueryRow(ctx, selectSettled).Scan(&now, &settled); err != nil {
		return fmt.Errorf("count verdicts: %w", err)
	}
	goal := firstID(settled.Add(-settleMargin))
	for {
		started, reached := time.Now(), false
		err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) (err error) {
			reached, err = s.addChunk(ctx, tx, now, goal)
			return err
		})
		if err != nil {
			return fmt.Errorf("count verdicts: %w", err)
		}
		if deadline, bounded := ctx.Deadline(); reached || bounded && time.Until(deadline) < stopMargin {
			return nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Since(started)):
		}
	}
}

func (s *Service) addChunk(ctx context.Context, tx pgx.Tx, now time.Time, goal uuid.UUID) (reached bool, err error) {
	var from, to uuid.UUID
	if err := tx.QueryRow(ctx, `SELECT counted_below FROM verdict_counts_progress FOR UPDATE`).Scan(&from); err != nil {
		return false, err
	}
	if bytes.Compare(from[:], goal[:]) >= 0 {
		return true, nil
	}
	err = tx.QueryRow(ctx, `
		SELECT coalesce((SELECT id FROM interpretations WHERE id >= $1 AND id < $2 ORDER BY id OFFSET $3 LIMIT 1), $2)`,
		pgx.QueryExecModeCacheDescribe, from, goal, s.chunk).Scan(&to)
	if err != nil {
		return false, err
	}
	steps, starts := windowStarts(now)
	if _, err := tx.Exec(ctx, addCounts, pgx.QueryExecModeCacheDescribe, finestStep, from, to, steps, starts); err != nil {
		return false, err
	}
	_, err = tx.Exec(ctx, `UPDATE verdict_counts_progress SET counted_below = $1`, to)
	return to == goal, err
}

func windowStarts(now time.Time) (steps []time.Duration, starts []time.Time) {
	for _, w := range Windows() {
		steps, starts = append(steps, w.Step), append(starts, w.start(now))
	}
	return steps, starts
}

// Prune deletes the buckets that have left their window, and those that ended
// more than logRetention ago.
func (s *Service) Prune(ctx context.Context, logRetention time.Duration) error {
	var now time.Time
	if err := s.pool.QueryRow(ctx, `SELECT recourse_now()`).Scan(&now); err != nil {
		return fmt.Errorf("prune verdict counts: %w", err)
	}
	steps, starts := windowStarts(now)
	_, err := s.pool.Exec(ctx, `
		DELETE FROM verdict_counts c USING unnest($1::interval[], $2::timestamptz[]) AS windows (step, start)
		WHERE c.step = windows.step AND (bucket < start OR bucket + c.step <= $3)`, steps, starts, now.Add(-logRetention))
	if err != nil {
		return fmt.Errorf("prune verdict counts: %w", err)
	}
	return nil
}
