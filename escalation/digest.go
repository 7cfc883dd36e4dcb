package escalation

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/recourse-svc/recourse/escalation/internal/destination"
	"github.com/recourse-svc/recourse/registry"
)

const (
	// A digest goes out once no incident has joined it for digestSettle, or after digestMaxWait.
	digestSettle  = 10 * time.Second
	digestMaxWait = time.Minute
	// digestListed is how many incidents, and how many tools, a digest names.
	digestListed = 20
)

// digestTiming is what decides when a digest goes out.
type digestTiming struct {
	startedAt    time.Time
	priority     int
	lastSentAt   time.Time // the previous digest's; zero if there was none
	lastPriority int
}

// dueAt allows one digest in a window, and another only for something more severe.
func (t digestTiming) dueAt(now time.Time, window time.Duration) time.Time {
	settled := earliest(now.Add(digestSettle), t.startedAt.Add(digestMaxWait))
	if nextWindow := t.lastSentAt.Add(window); t.priority <= t.lastPriority && nextWindow.After(settled) {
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
		c.to.Name, now.Add(-c.floodWindow)).Scan(&recent)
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
		c.to.Name, now.Add(-c.floodWindow)).Scan((*zeronull.Timestamptz)(&timing.lastSentAt), &timing.lastPriority)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `
		UPDATE deliveries SET priority = $2, next_attempt_at = CASE attempts WHEN 0 THEN $3 ELSE next_attempt_at END WHERE subject = $1`,
		id, timing.priority, timing.dueAt(now, c.floodWindow))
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

// digest is the data of an incident.digest webhook.
type digest struct {
	ID       uuid.UUID         `json:"id" db:"-"`
	URL      string            `json:"url" db:"-"`
	Count    int               `json:"count"`
	Tenants  int               `json:"tenants"`
	Severity registry.Severity `json:"severity"`
	Since    time.Time         `json:"since"`
	// Tools holds the most affected, and Incidents the most severe.
	Tools     []digestTool     `json:"tools"`
	Incidents []digestIncident `json:"incidents"`
}

type digestTool struct {
	Tool  string `json:"tool"`
	Count int    `json:"count"`
}

type digestIncident struct {
	ID       uuid.UUID         `json:"id"`
	URL      string            `json:"url"`
	Severity registry.Severity `json:"severity"`
	Tenant   string            `json:"tenant"`
	Tool     string            `json:"tool"`
	Reason   string            `json:"reason"`
}

const selectDigest = `
	WITH members AS (
		SELECT id, severity, tenant, tool, reason, opened_at, array_position('{high,medium,low}', severity) AS rank
		FROM incidents WHERE id IN (SELECT subject FROM deliveries WHERE digest_id = $1))
	SELECT count(*) AS count, count(DISTINCT tenant) AS tenants,
		coalesce(('{high,medium,low}'::text[])[min(rank)], 'low') AS severity, coalesce(min(opened_at), recourse_now()) AS since,
		(SELECT json_agg(t) FROM (SELECT tool, count(*) FROM members GROUP BY tool ORDER BY count(*) DESC, tool LIMIT $2) t) AS tools,
		(SELECT json_agg(m) FROM (SELECT * FROM members ORDER BY rank, id LIMIT $2) m) AS incidents
	FROM members`

func (s *Service) describeDigest(ctx context.Context, m *destination.Message, id uuid.UUID) error {
	rows, _ := s.pool.Query(ctx, selectDigest, id, digestListed)
	d, err := pgx.CollectOneRow(rows, pgx.RowToStructByName[digest])
	if err != nil {
		return fmt.Errorf("load digest %s: %w", id, err)
	}
	d.ID, d.URL, d.Since = id, s.publicURL+"/incidents", d.Since.UTC()
	name := func(text string) string { return destination.Label(s.config.safeText(text)) }
	var tools, incidents []string
	for n := range d.Tools {
		t := &d.Tools[n]
		t.Tool = name(t.Tool)
		tools = append(tools, fmt.Sprintf("%s: %d", t.Tool, t.Count))
	}
	for n := range d.Incidents {
		i := &d.Incidents[n]
		i.URL, i.Tool, i.Tenant = s.incidentURL(i.ID), name(i.Tool), name(i.Tenant)
		incidents = append(incidents, destination.OneLine(fmt.Sprintf("[%s] %s %s %s %s", i.Severity, i.Tool, i.Reason, i.Tenant, i.URL)))
	}
	if more := d.Count - len(incidents); more > 0 {
		incidents = append(incidents, fmt.Sprintf("and %d more", more))
	}

	m.Key, m.Since, m.Severity, m.Link = id.String(), d.Since, string(d.Severity), d.URL
	m.Title = fmt.Sprintf("[%s] Digest of further incidents: %d", d.Severity, d.Count)
	m.Labels = []destination.Field{{Name: "reason", Text: "digest"}}
	m.Facts = []destination.Field{
		{Name: "Incidents", Text: strconv.Itoa(d.Count)}, {Name: "Tenants", Text: strconv.Itoa(d.Tenants)}, {Name: "First seen", Text: d.Since.Format(ticketTime)},
	}
	m.Sections = present(
		destination.Field{Name: "Incidents by tool", Text: strings.Join(tools, "\n")},
		destination.Field{Name: "Most severe", Text: strings.Join(incidents, "\n")},
	)
	m.Data, err = json.Marshal(d)
	return err
}
