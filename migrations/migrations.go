// Package migrations brings a database's schema up to date. A migration that
// has been released is never edited; a change is a new file.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

//go:embed *.sql
var files embed.FS

// Up applies the missing migrations under a session lock, so replicas may
// start together. The pool needs two connections, and no pooler in between.
func Up(ctx context.Context, pool *pgxpool.Pool) error {
	db := stdlib.OpenDBFromPool(pool)
	defer db.Close()
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600))
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files,
		goose.WithSessionLocker(locker),
		goose.WithDisableGlobalRegistry(true),
		goose.WithGoMigrations(riverMigration(2, pool, 8)),
	)
	if err != nil {
		return fmt.Errorf("read migrations: %w", err)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	return nil
}

// riverMigration runs River's migrations, which take no lock of their own,
// under goose's. The target is pinned so that upgrading the library never
// changes what a released migration does.
func riverMigration(version int64, pool *pgxpool.Pool, target int) *goose.Migration {
	return goose.NewGoMigration(version, &goose.GoFunc{
		Mode: goose.TransactionDisabled,
		RunDB: func(ctx context.Context, _ *sql.DB) error {
			migrator, err := rivermigrate.New(riverpgxv5.New(pool), nil)
			if err != nil {
				return err
			}
			applied, err := migrator.ExistingVersions(ctx)
			if err != nil || len(applied) >= target {
				return err
			}
			_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{TargetVersion: target})
			return err
		},
	}, nil)
}
