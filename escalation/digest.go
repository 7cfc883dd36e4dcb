package escalation

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/recourse-svc/recourse/escalation/internal/destination"
)

// floodWindow is the time over which a destination's new tickets are counted.
const floodWindow = 5 * time.Minute

// A digest goes out once no incident has joined it for digestSettle, or after digestMaxWait.
const (
	digestSettle  = 10 * time.Second
	digestMaxWait = time.Minute
)

// digestTiming is what decides when a digest goes out.
type digestTiming struct {
	startedAt    time.Time
	priority     int
	lastSentAt   time.Time // the previous digest's; zero if there was none
	lastPriority int
}

// dueAt allows one digest in a window, and another only for something more severe.
func (t digestTiming) dueAt(now time.Time) time.Time {
	settled := earliest(now.Add(digestSettle), t.startedAt.Add(digestMaxWait))
	if nextWindow := t.lastSentAt.Add(floodWindow); t.priority <= t.lastPriority && nextWindow.After(settled) {
		return nextWindow
	}
	return settled
}

// foldIfFlooded moves every waiting new ticket into a digest, if the destination
// has had its share. Tickets that are still being tried count towards the
// share, so that it holds when a destination comes back.
func (c courier) foldIfFlooded(ctx context.Context, tx pgx.Tx, now time.Time) (bool, error) {
	var recent int
	err := tx.QueryRow(ctx, `SELECT count(*) FROM tickets WHERE destination = $1 AND tried_at > $2 AND NOT digest`,
		c.to.Name, now.Add(-floodWindow)).Scan(&recent)
	if err != nil || recent < c.floodTickets {
		return false, err
	}
	return true, c.fold(ctx, tx, now)
}

func (c courier) fold(ctx context.Context, tx pgx.Tx, now time.Time) error {
	id, timing, err := c.unsentDigest(ctx, tx, now)
	if err != nil {
		return err
	}
	var folded int
	err = tx.QueryRow(ctx, `
		WITH folded AS (
			UPDATE deliveries d SET status = 'digested', digest_id = $2
			WHERE destination = $1 AND alerts AND attempts = 0 AND `+isUnopened+` AND `+isHead+`
			RETURNING d.priority)
		SELECT count(*), greatest(max(priority), $3) FROM folded`, c.to.Name, id, timing.priority).Scan(&folded, &timing.priority)
	if err != nil {
		return err
	}
	err = tx.QueryRow(ctx, `
		SELECT max(sent_at), coalesce(max(priority), -1) FROM deliveries WHERE destination = $1 AND event = 'incident.digest' AND sent_at > $2`,
		c.to.Name, now.Add(-floodWindow)).Scan((*zeronull.Timestamptz)(&timing.lastSentAt), &timing.lastPriority)
	if err != nil {
		return err
	}
	// An attempt that seemed to fail may have arrived. Under its old id, a digest
	// that has grown since would be dropped as a repeat.
	_, err = tx.Exec(ctx, `
		UPDATE deliveries SET priority = $2, next_attempt_at = CASE attempts WHEN 0 THEN $3 ELSE next_attempt_at END,
			id = CASE attempts WHEN 0 THEN id ELSE gen_random_uuid() END
		WHERE subject = $1`,
		id, timing.priority, timing.dueAt(now))
	c.metrics.digested.WithLabelValues(c.to.Name).Add(float64(folded))
	return err
}

// unsentDigest returns the digest that is still gathering incidents, starting one if need be.
func (c courier) unsentDigest(ctx context.Context, tx pgx.Tx, now time.Time) (uuid.UUID, digestTiming, error) {
	id, timing := uuid.Must(uuid.NewV7()), digestTiming{startedAt: now}
	err := tx.QueryRow(ctx, `
		SELECT subject, created_at, priority FROM deliveries WHERE destination = $1 AND event = 'incident.digest' AND status = 'pending' LIMIT 1`,
		c.to.Name).Scan(&id, &timing.startedAt, &timing.priority)
	if errors.Is(err, pgx.ErrNoRows) {
		_, err = tx.Exec(ctx, `
			WITH ticketed AS (INSERT INTO tickets (subject, destination, digest, finished) VALUES ($1, $2, true, $3))
			INSERT INTO deliveries (subject, destination, number, event, note, priority, created_at, queued_at, next_attempt_at)
			VALUES ($1, $2, 1, $4, 'Too many incidents for a ticket each.', 0, $5, $5, $5)`, id, c.to.Name, !c.to.Closes, destination.Digest, now)
	}
	return id, timing, err
}

// finishDigests resolves each digest's ticket once all its incidents are resolved.
func finishDigests(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `
		WITH finished AS (
			UPDATE tickets t SET finished = true WHERE digest AND NOT finished AND opened_at IS NOT NULL AND NOT EXISTS (
				SELECT FROM deliveries d WHERE d.digest_id = t.subject AND (SELECT status FROM incidents WHERE id = d.subject) <> 'resolved')
			RETURNING subject, destination)
		INSERT INTO deliveries (subject, destination, number, event, note, priority, created_at, queued_at, next_attempt_at)
		SELECT subject, destination, 2, $1, 'Every incident in this digest is resolved.', 0, recourse_now(), recourse_now(), recourse_now()
		FROM finished`, destination.Resolved)
	return err
}
