package registry_test

import (
	"fmt"
	"testing"

	"github.com/recourse-svc/recourse/internal/postgres"
	"github.com/recourse-svc/recourse/internal/postgres/pgtest"
	"github.com/recourse-svc/recourse/registry"
	"github.com/recourse-svc/recourse/registry/catalog"
)

const listeners = `FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN %'`

func writeAndAwait(t testing.TB, writer, follower *registry.Store, tool string) {
	t.Helper()
	version := apply(t, writer, registry.PutTool(toolWith(tool))).To
	eventually(t, "the follower has "+tool, func() bool {
		_, registered := follower.Snapshot().Tool(tool)
		return registered && follower.Snapshot().Version() == version
	})
}

func TestAReplicaFollowsAndListensAgainAfterACut(t *testing.T) {
	db := pgtest.New(t)
	writer, follower := openStore(t, db, 1), openStore(t, db, 1)
	follow(t, follower)
	listening := func() bool { return db.Count(`SELECT count(*) `+listeners) == 1 }
	eventually(t, "the follower listens", listening)
	writeAndAwait(t, writer, follower, "before")

	db.Exec(`SELECT pg_terminate_backend(pid, 5000) ` + listeners)
	writeAndAwait(t, writer, follower, "during")
	eventually(t, "the follower listens again", listening)
	writeAndAwait(t, writer, follower, "after")
}

func TestAReplicaThatCannotListenPolls(t *testing.T) {
	db := pgtest.New(t)
	follower, err := registry.Open(t.Context(), registry.Options{Pool: db.Pool, ListenURL: "postgres:///none?host=" + t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	follow(t, follower)
	writeAndAwait(t, openStore(t, db, 1), follower, "polled")
}

func TestAReplicaFollowsADatabaseThatWasRestored(t *testing.T) {
	db := pgtest.New(t)
	follower := openStore(t, db, 1)
	apply(t, follower, registry.PutTool(toolWith("lost")))
	db.Exec(`DELETE FROM registry_changes WHERE version = 2; DELETE FROM registry_versions WHERE version = 2`)
	apply(t, openStore(t, db, 1), registry.PutTool(toolWith("written since")))

	follow(t, follower)
	eventually(t, "the follower has the other version 2", func() bool {
		tools := follower.Snapshot().Tools()
		return len(tools) == 1 && tools[0].Name == "written since"
	})
}

// BenchmarkFollow times a write to the built-in catalog until a second replica
// uses it: with its listener, without one, and with all its connections just cut.
func BenchmarkFollow(b *testing.B) {
	builtIn, err := catalog.Entries()
	if err != nil {
		b.Fatal(err)
	}
	for _, mode := range []string{"listening", "polling", "cut"} {
		b.Run(mode, func(b *testing.B) {
			db := pgtest.New(b)
			writer := openStore(b, db, 1, builtIn...)
			url := db.URL + "&application_name=follower"
			pool, err := postgres.Open(b.Context(), url)
			if err != nil {
				b.Fatal(err)
			}
			b.Cleanup(pool.Close)
			if mode == "polling" {
				url = "postgres:///none?host=" + b.TempDir()
			}
			follower, err := registry.Open(b.Context(), registry.Options{Pool: pool, ListenURL: url})
			if err != nil {
				b.Fatal(err)
			}
			follow(b, follower)
			for i := 0; b.Loop(); i++ {
				if mode == "cut" {
					db.Exec(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'follower'`)
				}
				writeAndAwait(b, writer, follower, fmt.Sprint("tool", i))
			}
		})
	}
}
