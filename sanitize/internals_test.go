package sanitize

import "testing"

func TestPostgresMessages(t *testing.T) {
	checkRewrites(t, Internal, []rewrite{
		{`insert or update on table "loans" violates foreign key constraint "loans_fk"`, `insert or update on table "[TABLE]" violates foreign key constraint "[CONSTRAINT]"`},
		{`Key (lower(isbn), shelf)=(a (b, 7) is not present in table "books".`, `Key ([COLUMN])=([VALUE]) is not present in table "[TABLE]".`},
		{"DETAIL:  Failing row contains (5, hi :) there\nand here, null).\nHINT:  None.", "DETAIL:  Failing row contains ([VALUE]).\nHINT:  None."},
		{"permission denied for table loans", "permission denied for table [TABLE]"},
		{"must be owner of materialized view overdue", "must be owner of materialized view [TABLE]"},
		{`relation "request_timeouts" does not exist`, `relation "[TABLE]" does not exist`},
		{`psycopg.errors.InvalidSchemaName: schema "lending" does not exist`, `psycopg.errors.InvalidSchemaName: schema "[SCHEMA]" does not exist`},
		{"column loans.due does not exist", "column [COLUMN] does not exist"},
		{"function renew(integer, genre) does not exist", "function [FUNCTION](integer, [TYPE]) does not exist"},
		{"operator does not exist: uuid = genre", "operator does not exist: uuid = [TYPE]"},
		{`invalid input syntax for type integer: "not a number"`, `invalid input syntax for type integer: "[VALUE]"`},
		{`invalid input value for enum genre: "noir"`, `invalid input value for enum [NAME]: "[VALUE]"`},
		{"cannot drop table books because other objects depend on it", "cannot drop table [NAME] because other objects depend on it"},
		{"syntax error at or near \"FORM\"\nLINE 1: SELECT a FORM books\n         ^", "syntax error at or near \"[SQL]\"\nLINE 1: [SQL]\n         ^"},
		{"CONTEXT:  SQL statement \"update books set n=1\nwhere isbn='x'\"\nPL/pgSQL function renew(integer) line 3", "CONTEXT:  SQL statement \"[SQL]\"\nPL/pgSQL function [FUNCTION](integer) line 3"},
		{`COPY books, line 2, column pages: "a lot of them"`, `COPY [TABLE], line 2, column [COLUMN]: "[VALUE]"`},
		{"TABLE NAME:  books\nCONSTRAINT NAME:  pk", "TABLE NAME:  [TABLE]\nCONSTRAINT NAME:  [CONSTRAINT]"},
		{"failed to connect to `user=app database=library`: 10.1.1.1:5432 (tally): refused", "failed to connect to `[VALUE]`: [IP]:5432 ([HOST]): refused"},
		{"Relation »books« existiert nicht", "Relation »[TABLE]« existiert nicht"},
		{"la relation « books » n'existe pas", "la relation « [TABLE] » n'existe pas"},
		{`リレーション"books"は存在しません`, `リレーション"[VALUE]"は存在しません`},
		{`ERROR:  отношение "failed_loans" не существует`, `ERROR:  отношение "[VALUE]" не существует`},
		{`column reference "id" is ambiguous`, `column reference "[COLUMN]" is ambiguous`},
		{"ERROR:  нет доступа к таблице book_loans", "ERROR:  нет доступа к таблице [NAME]"},
		{in: "ERROR:  out of shared memory\nHINT:  You might need to increase max_locks_per_transaction or work_mem."},
		{in: "cannot execute CREATE TABLE in a read-only transaction"},
		{in: "CREATE INDEX CONCURRENTLY cannot run inside a transaction block"},
		{in: "for SELECT DISTINCT, ORDER BY expressions must appear in select list"},
		{in: "value too long for type character varying(255) (SQLSTATE 22001)"},
		{in: "sql: no rows in result set"},
	})
}

func TestDriversAndORMs(t *testing.T) {
	checkRewrites(t, Internal, []rewrite{
		{"boom\n[SQL: SELECT books.id\nFROM books\nWHERE a = %(a)s]\n[parameters: {'a': 'x'}]\n(Background on this error at: https://sqlalche.me/e/20/f405)",
			"boom\n[SQL: [SQL]]\n[parameters: {[VALUE]}]\n(Background on this error at: https://sqlalche.me/e/20/f405)"},
		{`update "books" set "n" = n - copies where "id" = $1 - deadlock detected`, "[SQL] - deadlock detected"},
		{"Batch entry 0 insert into books (a) values ('it was') was aborted", "Batch entry 0 [SQL] was aborted"},
		{"bad SQL grammar [select a from books where b = ?]; nested", "bad SQL grammar [[SQL]]; nested"},
		{`{"query":"SELECT \"a\" FROM \"books\"","parameters":["x"],"code":"42703","table":"books"}`, `{"query":"[SQL]","parameters":[[VALUE]],"code":"42703","table":"[TABLE]"}`},
		{"name: SequelizeUniqueConstraintError\nerrors.message: isbn must be unique\nerrors.value: the end\nfields.isbn: x\nsql: selec 1",
			"name: SequelizeUniqueConstraintError\nerrors.message: [COLUMN] must be unique\nerrors.value: [VALUE]\nfields.[COLUMN]: [VALUE]\nsql: [SQL]"},
		{"Invalid `prisma.book.create()` invocation:\n\n{\n  data: { title: \"a\" }\n}\n\nUnique constraint failed on the fields: (`isbn`,`shelf`)",
			"Invalid `prisma.[TABLE].create()` invocation:\n\n{[VALUE]}\n\nUnique constraint failed on the fields: (`[COLUMN]`,`[COLUMN]`)"},
		{"(Ecto.ConstraintError) * books_isbn_index (unique_constraint)", "(Ecto.ConstraintError) * [NAME] (unique_constraint)"},
		{"Duplicate entry 'O'Hara' for key 'books.PRIMARY'", "Duplicate entry '[VALUE]' for key '[CONSTRAINT]'"},
		{"Unknown column 'due' in 'field list'", "Unknown column '[COLUMN]' in 'field list'"},
		{"the right syntax to use near 'FORM books where a' at line 1", "the right syntax to use near '[SQL]' at line 1"},
		{"no such table: books; UNIQUE constraint failed: books.a, books.b", "no such table: [TABLE]; UNIQUE constraint failed: [COLUMN], [COLUMN]"},
		{"in object 'dbo.Books'. The duplicate key value is (a, 2). Stopped.", "in object '[NAME]'. The duplicate key value is ([VALUE]). Stopped."},
		{"MOVED 3999 shard-b:7002, next: GET cart:mira:9", "MOVED 3999 [HOST]:7002, next: GET [VALUE]"},
		{`E11000 duplicate key error collection: lib.books index: isbn_1 dup key: { isbn: "x" }`, "E11000 duplicate key error collection: [TABLE] index: [CONSTRAINT] dup key: [VALUE]"},
		{in: "Got a packet bigger than 'max_allowed_packet' bytes"},
		{in: "OOM command not allowed when used memory > 'maxmemory'."},
		{in: "failed to delete from cache: failed to update user: permission denied"},
	})
}

func TestStackTraces(t *testing.T) {
	checkRewrites(t, Internal, []rewrite{
		{"Traceback (most recent call last):\n  File \"/a/b.py\", line 1, in <module>\n    run(7)\n    ^^^^^^\n  File \"c.py\", line 2, in run\nValueError: bad", "Traceback (most recent call last):\n  [STACK]\nValueError: bad"},
		{`File "b.py", line 1, in f     run(7) ValueError: bad`, "[STACK] ValueError: bad"},
		{"/a/b.js:2\n  run(7)\n  ^\n\nTypeError: bad\n    at run (/a/b.js:2:3)\n    at async /a/c.js:1:1 {\n  code: 'X_FAILED'\n}", "[PATH]:2\n  [STACK]\n\nTypeError: bad\n    [STACK] {\n  code: 'X_FAILED'\n}"},
		{`{"stack":"Error: bad\n    at run (/a/b.js:2:3)","code":"EPIPE"}`, `{"stack":"Error: bad\n    [STACK]","code":"EPIPE"}`},
		{"java.io.IOException: bad\n\tat a.b.C.run(C.java:1)\n\t... 9 more\nCaused by: java.net.SocketException: reset", "java.io.IOException: bad\n\t[STACK]\nCaused by: java.net.SocketException: reset"},
		{"bad at a.b.C.run(C.java:1) at a.b.D.go(Native Method)", "bad [STACK]"},
		{"panic: bad\n\ngoroutine 1 [running]:\nlib/app.(*T).Run(0x1)\n\t/a/b.go:12 +0x1d\nexit status 2", "panic: bad\n\ngoroutine 1 [running]:\n[STACK]\nexit status 2"},
		{"System.Exception: bad\r\n   at Lib.Run(Int32 n) in C:\\new\\Run.cs:line 4\r\n", "System.Exception: bad\n   [STACK]\n"},
		{"app/b.rb:12:in `run': bad (IOError)\n\tfrom b.rb:3:in 'Lib#go'", "[STACK]: bad (IOError)\n\t[STACK]"},
		{"Caused by:\n    0: timed out\nstack backtrace:\n   0: begin_unwind\n        at /r/p.rs:6:5\n   1: lib::main", "Caused by:\n    0: timed out\nstack backtrace:\n   [STACK]"},
		{"Stack trace:\n#0 /a/b.php(12): Lib->run('x')\n#1 {main}", "Stack trace:\n[STACK]"},
		{"  11 const a = 1\n→ 12 await run(\nTimed out", "  [STACK]\nTimed out"},
		{"  |   File \"b.py\", line 9, in run\n  |     renew(7)\n  | ValueError: bad", "  |   [STACK]\n  | ValueError: bad"},
		{"╭─ Traceback ─╮\n│ b.py:4 in run │\n│ ❱ 4 │ renew(7) │\n╰─╯\nValueError: bad", "╭─ Traceback ─╮\n[STACK]\n╰─╯\nValueError: bad"},
		{"bad\n#0      Desk.renew (package:lib/desk.dart:4:7)\n#1  0x55d1 in renew (n=3) at desk.c:9", "bad\n[STACK]"},
		{"bad\n0. Desk::renew(int) @ 0x0c6d5d7b\n1   Desk  0x0000000104a3c1f4 renew + 12", "bad\n[STACK]"},
		{"bad\n\tDesk::renew('x') called at b.pl line 9\n\tlib.Desk.renew(Desk.java:4)", "bad\n\t[STACK]"},
		{"lib/desk.py:49: in renew\n    shelve(loan)\nE   ValueError: bad", "[STACK]\nE   ValueError: bad"},
		{"File ~/desk.py:2, in Desk.renew(self, loan)\n      1 n = 0\n----> 2 shelve(loan)\n\nValueError: bad", "[STACK]\n\nValueError: bad"},
		{in: "it needs\nat least one message (got 0)"},
	})
}

func TestPlacesAndAccounts(t *testing.T) {
	checkRewrites(t, Internal, []rewrite{
		{"dial tcp: lookup tally on 10.96.0.10:53: no such host", "dial tcp: lookup [HOST] on [IP]:53: no such host"},
		{"[fd00::7]:443, ::1:5432, fe80::1%eth0 and ipv6:%5B2001:db8::7%5D:443", "[[IP]]:443, [IP], [IP] and ipv6:%5B[IP]%5D:443"},
		{"Connection refused: tally/10.0.0.1:9090", "Connection refused: [HOST]/[IP]:9090"},
		{"tally.books.svc.cluster.local and tally:8080 are down", "[HOST] and [HOST]:8080 are down"},
		{"certificate is valid for a, *.b.lan, not tally", "certificate is valid for [HOST], not [HOST]"},
		{"curl: (6) Could not resolve host: tally", "curl: (6) Could not resolve host: [HOST]"},
		{`Get "https://tally:8443/v1/loans/7?by=mira": EOF`, `Get "https://[HOST]:8443/v1/[PATH]?[QUERY]": EOF`},
		{"GET https://api.github.com/repos/fern/hill: 404", "GET https://api.github.com/repos/[PATH]: 404"},
		{"https://fernhill.openai.azure.com and fernhill.s3.amazonaws.com", "https://[HOST] and [HOST]"},
		{`'C:\\Users\\Mira O\\new.txt', D:\Program Files\tally\run.exe or \\nas\team\x`, "'[PATH]', [PATH] or [PATH]"},
		{"open ~/notes/a.txt, src/app.py and report.csv", "open [PATH], [PATH] and [PATH]"},
		{"arn:aws:iam::210987654321:user/mira may not s3:GetObject", "arn:aws:iam::[RESOURCE] may not s3:GetObject"},
		{"projects/plum/topics/loans in project 210987654321", "[PATH] in project [ACCOUNT]"},
		{`rpc error: code = NotFound desc = loan "L7" of reader_main, ord-51442`, `rpc error: code = NotFound desc = loan "[VALUE]" of [NAME], [ID]`},
		{`pods "web" is forbidden in namespace lending; web-7d9f8b6c5-x2x9k`, `pods "[NAME]" is forbidden in namespace [NAME]; [ID]`},
		{"To git@github.com:fern/hill.git\n ! [rejected]  topic -> topic (fetch first)", "To git@github.com:[PATH]\n ! [rejected]  [REF] -> [REF] (fetch first)"},
		{"pull access denied for fern/api, repository does not exist", "pull access denied for [NAME], repository does not exist"},
		{"Command failed: git push fern topic\nfatal: no", "Command failed: git push [ARGS]\nfatal: no"},
		{"Command '['tally', '--for', 'mira']' timed out after 5 seconds", "Command '['tally', '[ARGS]']' timed out after 5 seconds"},
		{"set-cookie: sid=abc; Path=/\nserver: nginx", "set-cookie: [COOKIE]\nserver: nginx"},
		{`service "retry-worker" not found`, `service "[VALUE]" not found`},
		{"Unable to connect to tally/<unresolved>:6379 for HGET cart:mira", "Unable to connect to [HOST]/<unresolved>:6379 for HGET [VALUE]"},
		{"rpc error: desc = it has left depot fern-east", "rpc error: desc = it has left depot [NAME]"},
		{"Unable to create '/srv/fern/.git/index.lock': File exists.", "Unable to create '[PATH]/index.lock': File exists."},
		{"KeyError: 'shelf'", "KeyError: '[VALUE]'"},
	})
}

func TestDiagnosisSurvives(t *testing.T) {
	var cases []rewrite
	for _, text := range []string{
		"POST https://api.openai.com/v1/chat/completions: 429, try again in 1m3.5s. See https://platform.openai.com/docs/guides/rate-limits.",
		"Quota exceeded for metric 'run.googleapis.com/write_requests' and limit 'Writes per minute per region'",
		"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
		"The model `meta-llama/Llama-3.1-8B` does not exist; a message with role 'tool' must follow 'tool_calls'",
		"{'ok': False, 'error': 'not_in_channel', 'needed': 'chat:write'}",
		`{"error":{"type":"overloaded_error","message":"Overloaded"},"request_id":"req_9fK2mQ7xLp"}`,
		"name: AxiosError\ncode: ERR_BAD_RESPONSE\nheaders.content-type: application/json\nparameters.retry_after: 9\nerror.info: slow",
		"java.net.SocketTimeoutException, System.IO.IOException, PG::ConnectionBad, httpx.ReadTimeout",
		"net/http: HTTP/1.1 read/write I/O error, disconnect/reset before headers at 10:11:12",
		`violations { quota_id: "ReadsPerDayPerProject-FreeTier" quota_value: 50 } reason: "Spent" type: "tokens_daily"`,
		"Expression #1 of SELECT list is not in GROUP BY clause",
		"{ code: 'ENOTFOUND', syscall: 'getaddrinfo' }", "rpc error: code = Unimplemented desc = cross-database references, row-level locks, a network-related or instance-specific fault",
		"llama-server binary not found; server certificate could not be found; database driver not found",
		"npm error code E404", "/bin/sh: 1: tally: not found", "AttributeError: 'NoneType' object has no attribute 'get'",
		"Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is it running?",
		"grpc_status:14, Chrome/120.0.0.0, localhost:5432, it's the user's fault",
	} {
		cases = append(cases, rewrite{in: text})
	}
	checkRewrites(t, Internal, cases)
}

func TestEchoedInput(t *testing.T) {
	checkRewrites(t, Internal, []rewrite{
		{"Field required [type=missing, input_value={'shelf': 'B2'}, input_type=dict]", "Field required [type=missing, input_value={[VALUE]}, input_type=dict]"},
		{`{"date_of_birth":"1984-03-02","street":"12 Elm Road","cvc":314,"code":400}`, `{"date_of_birth":"[VALUE]","street":"[VALUE]","cvc":[VALUE],"code":400}`},
		{"billing_address: 12 Elm Road, Leeds\nstatus: 422", "billing_address: [VALUE]\nstatus: 422"},
		{`{"loc":["body"],"msg":"Field required","input":{"shelf":"B2"}}`, `{"loc":["body"],"msg":"Field required","input":{[VALUE]}}`},
		{"detail.msg: Field required\ndetail.input.shelf: B2", "detail.msg: Field required\ndetail.input.shelf: [VALUE]"},
		{"last_name=Marlow Hale status=422", "last_name=[VALUE] status=422"},
		{`undefined method for #<Loan id: 7, note: "paid in cash">`, "undefined method for #<[NAME] [VALUE]>"},
		{"no entity of type \"Loan\" matching: {\n  \"shelf\": \"B2\"\n}", "no entity of type \"[TABLE]\" matching: [VALUE]"},
		{in: "street: is required\ninput.prompt: must be a string"},
	})
}

func TestOtherStoresAndServices(t *testing.T) {
	checkRewrites(t, Internal, []rewrite{
		{"MongoServerError: user is not allowed to do action [find] on [lib.books]", "MongoServerError: user is not allowed to do action [find] on [[TABLE]]"},
		{`CastError: Cast to ObjectId failed for model "Loan"`, `CastError: Cast to ObjectId failed for model "[VALUE]"`},
		{"PGRST200: no link from book_loans", "PGRST200: no link from [NAME]"},
		{`ORA-01400: cannot insert NULL into ("LIB"."READERS"."LAST_NAME")`, `ORA-01400: cannot insert NULL into ("[VALUE]"."[VALUE]"."[VALUE]")`},
		{"SQLException: LIB.READERS is locked", "SQLException: [NAME] is locked"},
		{"kafka: no leader for [loans]", "kafka: no leader for [[NAME]]"},
		{"Table with name loans does not exist", "Table with name [TABLE] does not exist"},
		{`No query results for model [App\Models\Loan]`, "No query results for model [[NAME]]"},
		{"Timeout performing GET (5000ms), next: GET Cart:Mira, inst: 3", "Timeout performing GET (5000ms), next: GET [VALUE], inst: 3"},
		{"rpc error: loan 5512007 not found; user marlow lacks it", "rpc error: loan [ID] not found; user [USER] lacks it"},
		{"rpc error: unknown service lending.v1.Desk", "rpc error: unknown service [NAME]"},
		{"creating S3 Bucket (fern-covers): AccessDenied", "creating S3 Bucket ([NAME]): AccessDenied"},
		{"limit exceeded for installation ID 5512007", "limit exceeded for installation ID [ID]"},
		{"ip-10-2-3-4 at 02:42:ac:11:00:02 cannot post to C04AB12CD3E", "[HOST] at [IP] cannot post to [ID]"},
		{in: "rpc error: no capacity in us-central1 or ap-southeast-2a"},
		{"Cannot select from columns [due, shelf] here", "Cannot select from columns [[COLUMN]] here"},
		{in: "ssh: Permission denied (publickey,gssapi-with-mic); volumes failed to attach/mount"},
		{"no module in clients/python; cannot push to origin/release", "no module in [PATH]; cannot push to [PATH]"},
		{in: "BigQuery: User does not have bigquery.jobs.create permission"},
		{in: "may not perform action Microsoft.Storage/storageAccounts/listKeys/action"},
		{in: "Your support ID 5512007, event ID 40961"},
	})
}
