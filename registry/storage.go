package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"
)

// querier is a pool or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

const selectVersions = `SELECT version, created_at, author, note, source, added, changed, removed FROM registry_versions`

func scanVersion(row pgx.Row) (Version, error) {
	var v Version
	err := row.Scan(&v.Number, &v.CreatedAt, &v.Author, &v.Note, &v.Source, &v.Added, &v.Changed, &v.Removed)
	v.CreatedAt = v.CreatedAt.UTC()
	return v, err
}

// record stores next as a new version and tells the other replicas on commit.
func record(ctx context.Context, tx pgx.Tx, next *Contents, diff Diff) error {
	v := &next.version
	v.Added, v.Changed, v.Removed = diff.Added, diff.Changed, diff.Removed
	err := tx.QueryRow(ctx, `
		INSERT INTO registry_versions (version, created_at, author, note, source, added, changed, removed)
		VALUES ($1, recourse_now(), $2, $3, $4, $5, $6, $7) RETURNING created_at`,
		v.Number, v.Author, v.Note, v.Source, v.Added, v.Changed, v.Removed).Scan(&v.CreatedAt)
	if err != nil {
		return fmt.Errorf("store registry version %d: %w", v.Number, err)
	}
	v.CreatedAt = v.CreatedAt.UTC()
	_, err = tx.CopyFrom(ctx, pgx.Identifier{"registry_changes"}, []string{"kind", "name", "version", "body"},
		pgx.CopyFromSlice(len(diff.Items), func(i int) ([]any, error) {
			item := diff.Items[i]
			return []any{string(item.Kind), item.Name, v.Number, []byte(item.After)}, nil
		}))
	if err != nil {
		return fmt.Errorf("store the changes of registry version %d: %w", v.Number, err)
	}
	_, err = tx.Exec(ctx, `SELECT pg_notify($1, $2)`, notifyChannel, strconv.Itoa(v.Number))
	return err
}

// newestVersion returns the zero Version if there is none yet.
func newestVersion(ctx context.Context, db querier) (Version, error) {
	v, err := scanVersion(db.QueryRow(ctx, selectVersions+` ORDER BY version DESC LIMIT 1`))
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Version{}, fmt.Errorf("read the registry's version: %w", err)
	}
	return v, nil
}

func loadContents(ctx context.Context, db querier, v Version) (*Contents, error) {
	contents := emptyContents()
	contents.version = v
	var (
		kind Kind
		name string
		body []byte
	)
	rows, _ := db.Query(ctx, `
		SELECT kind, name, body FROM (
			SELECT DISTINCT ON (kind, name) kind, name, body FROM registry_changes
			WHERE version <= $1 ORDER BY kind, name, version DESC
		) newest WHERE body IS NOT NULL`, v.Number)
	_, err := pgx.ForEachRow(rows, []any{&kind, &name, &body}, func() error {
		return contents.addStored(kind, name, body)
	})
	if err != nil {
		return nil, fmt.Errorf("load registry version %d: %w", v.Number, err)
	}
	return contents, nil
}

// addStored passes over unknown members, which a newer release may have written.
func (c *Contents) addStored(kind Kind, name string, body []byte) error {
	var err error
	switch kind {
	case KindEntry:
		var entry Entry
		err = json.Unmarshal(body, &entry)
		c.entries[name] = entry
	case KindTool:
		tool := DefaultTool(name)
		err = json.Unmarshal(body, &tool)
		if string(tool.StaticResponse) == "null" {
			tool.StaticResponse = nil
		}
		c.tools[name] = tool
	}
	if err != nil {
		return fmt.Errorf("%s %q: %w", kind, name, err)
	}
	return nil
}
