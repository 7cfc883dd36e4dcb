package catalog

import "testing"

// Each error here fits more than one entry, or has a code that misleads.
func TestTheCauseOutranksWhatWrapsIt(t *testing.T) {
	snapshot := builtInSnapshot(t)
	for _, c := range []struct{ error, want string }{
		// The same words are an outage only when the other end is a database.
		{`Error: connect ECONNREFUSED 192.0.2.4:8443`, "errno.ECONNREFUSED"},
		{`Error: connect ECONNREFUSED 192.0.2.4:3306`, "database.unreachable"},
		{`psycopg.OperationalError: could not connect to server: FATAL: the database system is starting up`, "postgres.not_ready"},
		{`HikariPool-2 - Connection is not available, request timed out after 5000ms.`, "database.pool_exhausted"},
		{"HikariPool-2 - Connection is not available\nCaused by: org.postgresql.util.PSQLException: Connection refused", "database.unreachable"},
		{`{"sqlState": "08004", "errno": 1040, "sqlMessage": "Too many connections"}`, "database.08004.no_free_slot"},
		{`ERROR 1142 (42000): DROP command denied to user 'app'@'192.0.2.7' for table 'guests'`, "mysql.1142"},

		// A cancellation is ignored only if nothing else went wrong.
		{`Status(StatusCode=Cancelled, Detail="Bad gRPC response. Expected HTTP status code 200. Got status code: 403")`, "grpc.CANCELLED.not_grpc"},
		{`Status(StatusCode="Cancelled", Detail="Bad gRPC response. HTTP status code: 502")`, "grpc.CANCELLED.by_transport"},
		{`1 CANCELLED: Received http2 header with status: 401`, "http.401"},
		{`CANCELLED: Failed to read message.`, "grpc.CANCELLED.by_transport"},
		{`HTTP 403: rpc error: code = Canceled desc = stream closed`, "http.403"},
		{`1 CANCELLED: Cancelled on client`, "grpc.CANCELLED"},

		// Any word about the cause outranks a relay's wrapper, and a bare wrapper is still retried.
		{`InternalServerError: the title must have one line`, "words.invalid"},
		{`Provider returned error: at most 4 stop sequences`, "words.invalid"},
		{`Provider returned error`, "words.upstream_failed"},
		{`MCP error -32603: the shelf belongs to another library`, "mcp.-32603.tool_threw"},
		{`MCP error -32603: search: fetch failed for now`, "net.failed"},
		{`{"jsonrpc": "2.0", "error": {"code": -32603}}`, "jsonrpc.-32603"},
		{`MCP error -32000: Failed to connect to server: MCP error -32700: unreadable`, "jsonrpc.-32700"},
		{`Failed to connect to server: HTTP 405`, "http.405"},
		{`{"jsonrpc": "2.0", "error": {"code": -32000}}`, "jsonrpc.-32000"},

		// A code's name is read only when nothing else is known.
		{`PLAYLIST_TITLE_INVALID`, "shape.invalid"},
		{`503 PLAYLIST_TITLE_INVALID`, "http.503"},
		{`PLAYLIST_WOBBLY`, "no entry"},

		// A phrase stands back for the code that it only restates.
		{`pq: deadlock detected`, "postgres.deadlock"},
		{`ERROR: deadlock detected (SQLSTATE 40P01)`, "sqlstate.40P01"},
		{`{"code": "22P02", "message": "invalid input syntax for type integer: \"no space left on device\""}`, "sqlstate.22P02"},

		// Details that overrule a gRPC code.
		{`rpc error: code = Unavailable desc = tls: failed to verify certificate: x509: certificate has expired`, "tls.certificate_expired"},
		{`rpc error: code = Unavailable desc = transport: authentication handshake failed: EOF`, "grpc.UNAVAILABLE"},
		{`8 RESOURCE_EXHAUSTED: Received message larger than max (9000000 vs 4194304)`, "grpc.message_too_large"},
		{`2 UNKNOWN: Stream removed`, "grpc.unreachable"},

		// Statuses that mislead.
		{`{"status": 403, "body": "<Error><Code>InvalidAccessKeyId</Code></Error>"}`, "aws.InvalidAccessKeyId"},
		{`{"status": 403, "body": {"message": "You have exceeded a secondary rate limit."}}`, "github.secondary_limit"},
		{`{"status": 429, "body": "cluster_block_exception: disk usage exceeded flood-stage watermark"}`, "elasticsearch.disk_full"},
		{`{"status": 503, "body": "<html><title>Just a moment...</title></html>"}`, "cloudflare.challenge"},
		{`{"status": 400, "body": {"error": "unexpected EOF"}}`, "net.400.body_cut_short"},

		// One name, two meanings.
		{`SqlException: Error 1105, no page could be added`, "sqlserver.1105"},
		{`Error 1105 (HY000): rpc error: code = ResourceExhausted desc = the pool is at its limit`, "grpc.RESOURCE_EXHAUSTED"},
		{`An error occurred (RequestLimitExceeded) when calling the RunInstances operation`, "aws.RequestLimitExceeded"},
		{`REQUEST_LIMIT_EXCEEDED: TotalRequests Limit exceeded.`, "salesforce.daily_limit"},
		{`LimitExceededException: Rate exceeded for stream clicks`, "aws.throttle"},
		{`LimitExceededException: this account has 50 streams already`, "aws.LimitExceededException"},

		// A command's output outranks its exit code, and only grep's own 1 is benign.
		{`{"exit_code": 35, "stderr": "curl: (35) SSL routines::wrong version number"}`, "tls.mismatch"},
		{`{"exit_code": 22, "stderr": "curl: (22) The requested URL returned error: 502"}`, "http.502"},
		{`{"exit_code": 1, "command": "grep needle notes.txt"}`, "grep.exit.1"},
		{`{"exit_code": 2, "command": "grep needle notes.txt", "stderr": "grep: notes.txt: No such file or directory"}`, "os.no_such_file"},
		{`{"exit_code": 1, "command": "make lint"}`, "exit.1"},
		{`{"exit_code": 0, "stdout": "the draft was deleted"}`, "exit.0.quiet"},
		{`{"exit_code": 0, "stdout": "error: the draft was deleted"}`, "plain.nothing_there"},
	} {
		if got := idOf(classifyExample(snapshot, c.error, "").Entry); got != c.want {
			t.Errorf("%s\n\tends at %s, want %s", c.error, got, c.want)
		}
	}
}

func TestNetworkWordsAreReadInTheirSetting(t *testing.T) {
	snapshot := builtInSnapshot(t)
	for text, want := range map[string]string{
		`rpc error: code = NotFound desc = no session: connection closed`:     "grpc.NOT_FOUND",
		`rpc error: code = Unknown desc = no session: connection closed`:      "net.reset",
		`{"status": 500, "body": "lookup stock: no such host"}`:               "dns.5xx.behind_server",
		`dial tcp: lookup shop.c1x.eu-west-1.rds.amazonaws.com: no such host`: "database.unreachable",
		`{"exit_code": 0, "stderr": "connection reset by peer"}`:              "exit.0.warned",
		`{"exit_code": 1, "stderr": "connection reset by peer"}`:              "net.reset",
	} {
		if got := idOf(classifyExample(snapshot, text, "").Entry); got != want {
			t.Errorf("%s\n\tends at %s, want %s", text, got, want)
		}
	}
}

// A rejection lets a write be repeated, so it must be the whole story.
func TestARejectionThatIsOnlyQuotedProvesNothing(t *testing.T) {
	snapshot := builtInSnapshot(t)
	for text, want := range map[string]bool{
		`429 Too Many Requests`:       true,
		`403 API rate limit exceeded`: true,
		`{"status": 503, "body": "<Error><Code>SlowDown</Code></Error>"}`: true,
		`{"status": 200, "body": {"ok": false, "error": "ratelimited"}}`:  true,
		`ERROR: deadlock detected (SQLSTATE 40P01)`:                       true,
		`{"status": 500, "body": "step 3: deadlock detected"}`:            false,
		`{"status": 502, "body": "mailer returned status 429"}`:           false,
		`{"status": 504, "body": {"code": "rate_limit_exceeded"}}`:        false,
		`{"exit_code": 1, "stderr": "row 40: HTTP 429"}`:                  false,
		`rpc error: code = DeadlineExceeded desc = throttled`:             false,
		"HTTP 429 Too Many Requests\nPost \"https://example.com\": EOF":   false,
		`MCP error -32603: second step failed with status 429`:            false,
		`attempt 1: request timed out; attempt 2: 429 Too Many Requests`:  false,
	} {
		entry := classifyExample(snapshot, text, "").Entry
		if entry == nil {
			t.Fatalf("%s: no entry", text)
		}
		if stored, _ := snapshot.Entry(entry.ID); entry.Rejected != want || !stored.Rejected {
			t.Errorf("%s: %s is rejected: %t here and %t in the registry, want %t and true", text, entry.ID, entry.Rejected, stored.Rejected, want)
		}
	}
}
