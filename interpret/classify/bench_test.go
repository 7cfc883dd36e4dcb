package classify

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/recourse-svc/recourse/interpret/parse"
	"github.com/recourse-svc/recourse/registry"
	"github.com/recourse-svc/recourse/registry/catalog"
	"github.com/recourse-svc/recourse/sanitize"
)

// typicalErrors mixes a status, a vendor's reply, a driver's line, a traceback and an unknown error.
var typicalErrors = []json.RawMessage{
	[]byte(`{"status": 429, "headers": {"Retry-After": "7"}, "body": "slow down"}`),
	[]byte(`{"status":429,"headers":{"content-type":"application/json","x-request-id":"req_81f2c07a"},"body":{"error":{"message":
		"Rate limit reached for chat-large on tokens per min (TPM): Limit 9000, Used 8800, Requested 700. Please try again in 3.3s.",
		"type":"tokens","code":"rate_limit_exceeded"}}}`),
	[]byte(`"ERROR: duplicate key value violates unique constraint \"pets_name_key\" (SQLSTATE 23505)"`),
	[]byte(`"rpc error: code = Unavailable desc = connection error: dial tcp 10.0.3.4:9000: connect: connection refused"`),
	[]byte(`"Traceback (most recent call last):\n  File \"/app/main.py\", line 40, in fetch\n    reply = session.get(url, timeout=5)\nTimeoutError: The read operation timed out"`),
	[]byte(`"the flux valve reported state 7"`),
}

func BenchmarkError(b *testing.B) {
	s := builtIn(b)
	for i := 0; b.Loop(); i++ {
		Error(s, Input{Error: typicalErrors[i%len(typicalErrors)], Tool: "tool", Now: now})
	}
}

// BenchmarkMatch is one logged error of a replay.
func BenchmarkMatch(b *testing.B) {
	var queries []registry.Query
	for _, payload := range typicalErrors {
		queries = append(queries, Error(builtIn(b), Input{Error: payload, Tool: "tool", Now: now}).Query)
	}
	for _, extra := range []int{0, 10_000} {
		b.Run(fmt.Sprintf("extra=%d", extra), func(b *testing.B) {
			s := builtIn(b, manyEntries(extra)...)
			for i := 0; b.Loop(); i++ {
				s.Match(queries[i%len(queries)])
			}
		})
	}
}

// manyEntries shares words with typicalErrors, as an admin's entries would.
func manyEntries(count int) []registry.Entry {
	entries := make([]registry.Entry, count)
	for i := range entries {
		entries[i] = custom(fmt.Sprint("extra.", i), []registry.Match{
			{Protocol: registry.Vendor, Code: fmt.Sprint("FAULT_", i)},
			{Pattern: fmt.Sprintf("connection refused by shard %d", i)},
			{Pattern: fmt.Sprintf(`rate limit reached.*\bpool%d\b`, i)},
			{Protocol: registry.HTTP, Code: "429", Tool: fmt.Sprint("tool", i)},
		}[i%4])
	}
	return entries
}

func BenchmarkLargeError(b *testing.B) {
	const line = "2026-01-05 10:11:12 worker 7: request failed with status 503, rate limit or quota exceeded, retry in 5s\n"
	for _, size := range []int{8 << 10, 128 << 10, 1 << 20} {
		text := strings.Repeat(line, size/len(line))
		payload, _ := json.Marshal(text)
		s := builtIn(b)
		for _, step := range []struct {
			name string
			run  func()
		}{
			{"sanitize", func() { sanitize.Text(text) }},
			{"parse+sanitize", func() { parse.Error(payload, now) }},
			{"all", func() { Error(s, Input{Error: payload, Now: now}) }},
		} {
			b.Run(fmt.Sprintf("%dKiB/%s", size>>10, step.name), func(b *testing.B) {
				b.SetBytes(int64(len(payload)))
				for b.Loop() {
					step.run()
				}
			})
		}
	}
}

func BenchmarkNewSnapshot(b *testing.B) {
	entries, err := catalog.Entries()
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := registry.NewSnapshot(1, entries, nil); err != nil {
			b.Fatal(err)
		}
	}
}
