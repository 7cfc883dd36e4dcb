package audit

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/recourse-svc/recourse/internal/keys"
	"github.com/recourse-svc/recourse/internal/problem"
)

const (
	defaultWindow = 30 * 24 * time.Hour
	// maxGroups bounds by_day, which keeps the latest, and by_model, which keeps the worst.
	maxGroups = 1000
)

// Window selects decisions by the timestamps of their events, to the minute.
type Window struct {
	// From defaults to 30 days before To, and To, which is exclusive, to now.
	From, To time.Time
	Tenant   string
	Model    string
}

// Tally counts graded decisions.
type Tally struct {
	Decisions     int     `json:"decisions"`
	Misclassified int     `json:"misclassified"`
	Rate          float64 `json:"misclassification_rate"`
}

// DayTally is the tally of one day in UTC, written as 2006-01-02.
type DayTally struct {
	Day string `json:"day"`
	Tally
}

// ModelTally is the tally of the decisions that followed one model's failures.
type ModelTally struct {
	Model string `json:"model"`
	Tally
}

// TypeTally counts the decisions whose gravest finding is Type. Its rate is a
// share of all the window's decisions, so the rates add up to the overall one.
type TypeTally struct {
	Type Finding `json:"type"`
	Tally
}

// Summary sums up the latest audit of each trace over a window.
type Summary struct {
	From   time.Time `json:"from"`
	To     time.Time `json:"to"`
	Traces int       `json:"traces"`
	Tally
	// Undated counts the decisions, audited in the window, that are left out
	// because their events have no timestamp.
	Undated int          `json:"undated_decisions"`
	ByDay   []DayTally   `json:"by_day"`
	ByModel []ModelTally `json:"by_model"`
	ByType  []TypeTally  `json:"by_type"`
}

// Summarize needs the on-call role.
func (s *Service) Summarize(ctx context.Context, p keys.Principal, w Window) (*Summary, error) {
	if err := p.Require(keys.OnCall); err != nil {
		return nil, err
	}
	tenant, err := p.ActAs(w.Tenant)
	if err != nil {
		return nil, err
	}
	if w.To.IsZero() {
		if err := s.opts.Pool.QueryRow(ctx, `SELECT recourse_now() + interval '1 minute'`).Scan(&w.To); err != nil {
			return nil, fmt.Errorf("sum up audits: %w", err)
		}
	}
	if w.From.IsZero() {
		w.From = w.To.Add(-defaultWindow)
	}
	sum := &Summary{
		From: w.From.UTC().Truncate(time.Minute), To: w.To.UTC().Truncate(time.Minute),
		ByDay: []DayTally{}, ByModel: []ModelTally{}, ByType: []TypeTally{},
	}
	if !sum.From.Before(sum.To) || sum.From.Year() < 1 || sum.To.Year() > 9999 {
		return nil, problem.Invalid("from must be at least a minute before to, and both within the years 1 to 9999")
	}
	rows, _ := s.opts.Pool.Query(ctx, summaryQuery, sum.From, sum.To, tenant, name(w.Model), maxGroups)
	var (
		section, key string
		tally        Tally
	)
	_, err = pgx.ForEachRow(rows, []any{&section, &key, &tally.Decisions, &tally.Misclassified}, func() error {
		sum.add(section, key, tally)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("sum up audits: %w", err)
	}
	return sum, nil
}

// summaryQuery yields the total first, since the rates by type need it.
const summaryQuery = `
	WITH latest AS NOT MATERIALIZED (
		SELECT c.* FROM audit_counts c JOIN audited_traces t USING (audit_id)
		WHERE ($3 = '' OR t.tenant = $3) AND ($4 = '' OR c.model = $4)
	), counted AS (
		SELECT *, to_char(minute AT TIME ZONE 'UTC', 'YYYY-MM-DD') AS day FROM latest WHERE minute >= $1 AND minute < $2
	)
	SELECT section, key, coalesce(decisions, 0), coalesce(wrong, 0) FROM (
		SELECT 'total' AS section, '' AS key, sum(decisions) AS decisions, sum(misclassified) AS wrong FROM counted
		UNION ALL SELECT 'traces', '', count(DISTINCT audit_id), 0 FROM counted
		UNION ALL SELECT 'undated', '', sum(decisions), 0 FROM latest JOIN audits a ON a.id = audit_id
			WHERE minute IS NULL AND a.created_at >= $1 AND a.created_at < $2
		UNION ALL (SELECT 'day', day, sum(decisions), sum(misclassified) FROM counted GROUP BY day ORDER BY day DESC LIMIT $5)
		UNION ALL (SELECT 'model', model, sum(decisions), sum(misclassified) FROM counted GROUP BY model ORDER BY 4 DESC, model LIMIT $5)
		UNION ALL SELECT 'type', finding, sum(decisions), sum(misclassified) FROM counted WHERE finding <> '' GROUP BY finding
	) sections
	ORDER BY section <> 'total', section, CASE WHEN section <> 'day' THEN wrong END DESC, key`

func (s *Summary) add(section, key string, tally Tally) {
	tally.Rate = rate(tally.Misclassified, tally.Decisions)
	switch section {
	case "total":
		s.Tally = tally
	case "traces":
		s.Traces = tally.Decisions
	case "undated":
		s.Undated = tally.Decisions
	case "day":
		s.ByDay = append(s.ByDay, DayTally{key, tally})
	case "model":
		s.ByModel = append(s.ByModel, ModelTally{key, tally})
	case "type":
		tally.Rate = rate(tally.Misclassified, s.Decisions)
		s.ByType = append(s.ByType, TypeTally{Finding(key), tally})
	}
}

func rate(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return math.Round(float64(part)/float64(whole)*1e4) / 1e4
}
