package keys

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/recourse-svc/recourse/internal/page"
)

const (
	resealRows  = 1000
	resealBytes = 8 << 20
)

// Rotation moves stored payloads to the current secret key, a step at a time,
// so that a previous key can be retired.
type Rotation struct {
	Pool   *pgxpool.Pool
	Sealer *Sealer
	// Tables each have a uuid `id` and a sealed `raw`.
	Tables []string
}

// Resealed is the result of one step. NextCursor is nil after the last.
type Resealed struct {
	Resealed int `json:"resealed"`
	// Unreadable payloads are under a key that the server does not have. They are left as they are.
	Unreadable int     `json:"unreadable"`
	NextCursor *string `json:"next_cursor"`
}

// Step reseals the rows that follow cursor. The empty cursor is the start.
func (r Rotation) Step(ctx context.Context, by Principal, cursor string) (Resealed, error) {
	if err := by.RequireUnboundAdmin(); err != nil {
		return Resealed{}, err
	}
	table, position, _ := strings.Cut(cmp.Or(cursor, r.Tables[0]+":"+uuid.Nil.String()), ":")
	index := slices.Index(r.Tables, table)
	after, err := uuid.Parse(position)
	if index < 0 || err != nil {
		return Resealed{}, page.ErrCursor
	}
	result, last, err := r.reseal(ctx, pgx.Identifier{table}.Sanitize(), after)
	switch {
	case err != nil:
		return Resealed{}, fmt.Errorf("reseal %s: %w", table, err)
	case last != nil:
		result.NextCursor = new(table + ":" + last.String())
	case index+1 < len(r.Tables):
		result.NextCursor = new(r.Tables[index+1] + ":" + uuid.Nil.String())
	}
	return result, nil
}

// reseal returns where to go on from, or nil at the table's end.
func (r Rotation) reseal(ctx context.Context, table string, after uuid.UUID) (result Resealed, last *uuid.UUID, err error) {
	var (
		id     uuid.UUID
		stale  []byte
		ids    []uuid.UUID
		sealed [][]byte
	)
	rows, _ := r.Pool.Query(ctx, `
		SELECT id, CASE WHEN substring(raw FOR 4) <> $2 AND raw <> '' THEN raw END FROM (
			SELECT id, raw, sum(coalesce(octet_length(raw), 0)) OVER (ORDER BY id) - coalesce(octet_length(raw), 0) AS bytes_before
			FROM (SELECT id, raw FROM `+table+` WHERE id > $1 ORDER BY id LIMIT $3) next) sized
		WHERE bytes_before < $4 ORDER BY id`, after, r.Sealer.current[:], resealRows, resealBytes)
	_, err = pgx.ForEachRow(rows, []any{&id, &stale}, func() error {
		if last = &id; stale == nil {
			return nil
		}
		if plain, err := r.Sealer.Open(stale); err == nil {
			ids, sealed = append(ids, id), append(sealed, r.Sealer.Seal(plain))
		} else {
			result.Unreadable++
		}
		return nil
	})
	if err != nil || ids == nil {
		return result, last, err
	}
	// Waiting for a lock could deadlock with a batch of verdicts, so busy rows
	// are skipped and the step is done again.
	updated, err := r.Pool.Exec(ctx, `
		UPDATE `+table+` t SET raw = fresh.raw FROM unnest($1::uuid[], $2::bytea[]) AS fresh (id, raw)
		WHERE t.id = fresh.id AND t.id IN (SELECT id FROM `+table+` WHERE id = ANY ($1) FOR NO KEY UPDATE SKIP LOCKED)`, ids, sealed)
	if result.Resealed = int(updated.RowsAffected()); result.Resealed < len(ids) {
		result.Unreadable, last = 0, &after
	}
	return result, last, err
}
