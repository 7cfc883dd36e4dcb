package migrations_test

import (
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/recourse-svc/recourse/internal/postgres/pgtest"
	"github.com/recourse-svc/recourse/migrations"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestReplicasMayMigrateAtOnce(t *testing.T) {
	db := pgtest.Empty(t)
	var replicas errgroup.Group
	for range 3 {
		replicas.Go(func() error { return migrations.Up(t.Context(), db.Pool) })
	}
	if err := replicas.Wait(); err != nil {
		t.Fatal(err)
	}
	if n := db.Count(`SELECT count(*) - count(DISTINCT version_id) FROM goose_db_version`); n != 0 {
		t.Errorf("%d migrations ran twice", n)
	}
	if n := db.Count(`SELECT max(version) FROM river_migration`); n != 8 {
		t.Errorf("River's schema is at version %d", n)
	}
}
