package curate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/recourse-svc/recourse/registry"
)

// scanTimeout bounds a pass over the log, with its wait for its turn.
const scanTimeout = time.Minute

// LoggedError is one error from the log.
type LoggedError struct {
	InterpretationID uuid.UUID `json:"interpretation_id"`
	CreatedAt        time.Time `json:"created_at"`
	Tenant           string    `json:"tenant"`
	Tool             string    `json:"tool"`
	Fingerprint      string    `json:"fingerprint"`
	SanitizedError   string    `json:"sanitized_error"`
}

// logRow leaves its JSON undecoded, so that a replay's workers share that cost.
type logRow struct {
	LoggedError
	query, context []byte
}

const logColumns = `id, created_at, tenant, tool, fingerprint, sanitized_error, query, context`

func scanLogRow(row pgx.CollectableRow) (logRow, error) {
	var r logRow
	err := row.Scan((*[16]byte)(&r.InterpretationID), &r.CreatedAt, &r.Tenant, &r.Tool, &r.Fingerprint, &r.SanitizedError, &r.query, &r.context)
	return r, err
}

// question is a logged error, ready to be matched again.
type question struct {
	// query has the provider that the caller named, if any, and not the tool's.
	query registry.Query
	tool  string
}

func (r logRow) question() (question, error) {
	q := question{tool: r.Tool}
	var caller struct {
		Provider string `json:"provider"`
	}
	if err := cmp.Or(json.Unmarshal(r.query, &q.query), json.Unmarshal(r.context, &caller)); err != nil {
		return question{}, fmt.Errorf("read interpretation %s: %w", r.InterpretationID, err)
	}
	q.query.Text, q.query.Provider = r.SanitizedError, caller.Provider
	return q, nil
}

// provider takes the tool's from the snapshot, since a change can set or clear it.
func (q question) provider(s *registry.Snapshot) string {
	tool, _ := s.Tool(q.tool)
	return cmp.Or(q.query.Provider, tool.ProviderName())
}

func (q question) match(s *registry.Snapshot) *registry.Entry {
	q.query.Provider = q.provider(s)
	entry, _ := s.Match(q.query)
	return entry
}

func (s *Service) scan(ctx context.Context, pass func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, scanTimeout)
	defer cancel()
	if err := s.scans.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.scans.Release(1)
	return pass(ctx)
}
