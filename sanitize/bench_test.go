package sanitize

import (
	"fmt"
	"strings"
	"testing"
)

// typicalErrors are about 300 bytes each.
var typicalErrors = []string{
	`Error code: 429 - {'error': {'message': 'Rate limit reached for gpt-4o in organization org-Fh3kT9wQ2mZx on tokens per min (TPM): Limit 90000, Used 89120, Requested 2210. Please try again in 886ms. Visit https://platform.openai.com/account/rate-limits', 'type': 'tokens', 'code': 'rate_limit_exceeded'}}`,
	"message: duplicate key value violates unique constraint \"book_loans_barcode_key\"\nlength: 231\nname: error\nseverity: ERROR\ncode: 23505\ndetail: Key (barcode)=(bk-55120) already exists.\nschema: lending\ntable: book_loans\nconstraint: book_loans_barcode_key\nfile: nbtinsert.c\nline: 664\nroutine: _bt_check_unique",
	"Traceback (most recent call last):\n  File \"/srv/lending/renew.py\", line 41, in renew\n    reply = session.post(url, json=loan)\n  File \"/srv/lending/client.py\", line 88, in post\n    raise ReadTimeout(err)\nrequests.exceptions.ReadTimeout: HTTPSConnectionPool(host='tally.fernhill.lan', port=443): Read timed out.",
	`renewing the loan: calling the catalogue: rpc error: code = Unavailable desc = connection error: desc = "transport: Error while dialing: dial tcp 10.31.4.18:50051: connect: connection refused"; the upstream service did not answer any of 3 attempts within the deadline of 30s, so the call was given up`,
}

func BenchmarkTypicalError(b *testing.B) {
	for i, name := range []string{"vendor", "postgres", "traceback", "grpc"} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(typicalErrors[i])))
			b.ReportAllocs()
			for b.Loop() {
				Text(typicalErrors[i])
			}
		})
	}
}

// Most calls are on text that holds nothing to remove.
func BenchmarkHarmlessText(b *testing.B) {
	for _, c := range []struct {
		name string
		call func()
	}{
		{"name", func() { Secrets("search_orders") }},
		{"request", func() { Prose("Summarize the open tickets from last week", MaxBytes) }},
		{"arguments", func() { Short(`{"topics":3,"limit":10,"sort":"due"}`, MaxBytes) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				c.call()
			}
		})
	}
}

// Linear time shows as the same MB/s at each size.
func BenchmarkRepetitiveText(b *testing.B) {
	for _, c := range []struct{ name, unit string }{
		{"errors", strings.Join(typicalErrors, "\n")}, {"letters", "a"}, {"digits", "1 "}, {"quotes", " 'a"},
		{"escapes", `\"%25`}, {"fields", "password="}, {"urls", "http://a:"}, {"sql", "select a, "}, {"rows", "a)=("}, {"brackets", "[)=("},
	} {
		for _, size := range []int{64 << 10, 256 << 10, 1 << 20} {
			text := strings.Repeat(c.unit, size/len(c.unit))
			b.Run(fmt.Sprintf("%s/%dKiB", c.name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Text(text)
				}
			})
		}
	}
}
