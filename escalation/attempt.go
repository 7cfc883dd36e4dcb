package escalation

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/recourse-svc/recourse/escalation/internal/destination"
)

const (
	firstBackoff = time.Second
	maxBackoff   = time.Minute
	giveUpAfter  = 24 * time.Hour
	// repeatResolved is how long a destination that forgets is reminded of a resolution.
	repeatResolved = 5 * time.Minute
)

// retryDelay returns the wait after so many failed attempts. Jitter, from 0 to 1, shortens only Recourse's own backoff.
func retryDelay(attempts int, failure *destination.Failure, jitter float64) time.Duration {
	ceiling := doubled(firstBackoff, attempts-1, maxBackoff)
	return max(ceiling-time.Duration(jitter*float64(ceiling)/4), failure.RetryAfter, failure.Settle)
}

// attempt sends the parcel once, and records how it went.
func (c courier) attempt(ctx context.Context, p parcel) error {
	m, err := c.message(ctx, p)
	if err != nil {
		return err
	}
	receipt, sendErr := send(ctx, c.to, m)

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	return c.transact(ctx, func(tx pgx.Tx, now time.Time) error {
		var statements pgx.Batch
		rest := c.to.MinInterval
		if sendErr == nil {
			c.recordSent(&statements, p, receipt, now)
		} else {
			failure := destination.AsFailure(sendErr)
			c.recordFailure(ctx, &statements, p, failure, now)
			if !failure.Permanent {
				rest = max(rest, failure.RetryAfter)
			}
		}
		statements.Queue(`UPDATE destinations SET not_before = $2 WHERE name = $1`, c.to.Name, now.Add(rest))
		return tx.SendBatch(ctx, &statements).Close()
	})
}

// nextRefresh returns when the ticket must be sent again, or zero.
func (c courier) nextRefresh(p parcel, now time.Time) zeronull.Timestamptz {
	if c.to.Refresh == 0 || p.refresh && p.event == destination.Resolved && now.Sub(p.createdAt) >= repeatResolved {
		return zeronull.Timestamptz{}
	}
	return zeronull.Timestamptz(now.Add(c.to.Refresh))
}

func (c courier) recordSent(statements *pgx.Batch, p parcel, receipt destination.Receipt, now time.Time) {
	c.metrics.attempts.WithLabelValues(c.to.Name, resultSent).Inc()
	statements.Queue(`UPDATE deliveries SET status = 'sent', sent_at = coalesce(sent_at, $2), last_error = NULL WHERE id = $1`, p.id, now)
	statements.Queue(`
		UPDATE tickets SET opened_at = coalesce(opened_at, $3), reference = coalesce(nullif($4, ''), reference),
			url = coalesce(nullif($5, ''), url), refresh_at = $6
		WHERE subject = $1 AND destination = $2`,
		p.subject, c.to.Name, now, storable(receipt.Reference), webAddress(receipt.URL), c.nextRefresh(p, now))
}

func (c courier) recordFailure(ctx context.Context, statements *pgx.Batch, p parcel, failure *destination.Failure, now time.Time) {
	logger := c.logger.With("destination", c.to.Name, "subject", p.subject, "event", p.event, "attempts", p.attempts, "error", failure.Reason)
	switch reason := failure.Reason; {
	case p.refresh:
		c.metrics.attempts.WithLabelValues(c.to.Name, resultRetrying).Inc()
		logger.WarnContext(ctx, "an alert could not be sent again")
		statements.Queue(`UPDATE deliveries SET last_error = $2 WHERE id = $1`, p.id, "sending it again: "+reason)
		statements.Queue(`UPDATE tickets SET refresh_at = $3 WHERE subject = $1 AND destination = $2`, p.subject, c.to.Name, c.nextRefresh(p, now))
	case !failure.Permanent && now.Sub(p.queuedAt) < giveUpAfter:
		c.metrics.attempts.WithLabelValues(c.to.Name, resultRetrying).Inc()
		logger.WarnContext(ctx, "a delivery failed and will be tried again")
		statements.Queue(`UPDATE deliveries SET last_error = $2, next_attempt_at = $3 WHERE id = $1`,
			p.id, reason, now.Add(retryDelay(p.attempts, failure, rand.Float64())))
	default:
		if !failure.Permanent {
			reason = "gave up after a day: " + reason
		}
		c.metrics.attempts.WithLabelValues(c.to.Name, resultFailed).Inc()
		logger.ErrorContext(ctx, "a delivery failed for good; fix the cause and send it again from the incident")
		statements.Queue(failDeliveries(`id = $3`), reason, now, p.id)
	}
}

// failDeliveries returns a statement that gives up on the pending deliveries
// that meet condition, and says so on their incidents. $1 is the reason and $2 the time.
func failDeliveries(condition string) string {
	return `
		WITH failed AS (
			UPDATE deliveries SET status = 'failed', last_error = $1 WHERE status = 'pending' AND ` + condition + `
			RETURNING subject, destination, event)
		INSERT INTO incident_timeline (incident_id, at, kind, detail)
		SELECT i.id, $2, '` + entryDeliveryFailed + `', format('%s to %s: %s', f.event, f.destination, $1::text)
		FROM failed f JOIN incidents i ON i.id = ANY (f.subject || ARRAY(SELECT subject FROM deliveries WHERE digest_id = f.subject))`
}
