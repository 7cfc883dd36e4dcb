package sanitize

import "strings"

// backendWords show that an error comes from a database or an RPC service, whose
// snake_case words are the user's own names and not those of a public API.
var backendWords = words(`rpc grpc rpcerror rpcexception statusruntimeexception connecterror sql prisma clientversion ecto routine
	sqlstate psycopg psycopg2 asyncpg sqlalchemy pq pg pgx postgres postgresql postgrex psql psqlexception
	npgsql pymysql mysql mysqldb mysql2 sqlite sqlite3 sqlclient hibernate activerecord queryfailederror
	integrityerror programmingerror operationalerror fehler erreur errore
	django jdbc pgbouncer cockroach typeorm knex mssql pyodbc r2dbc violates deadlock relation doesnotexist
	sqlmessage dbupdateexception inactiverpcerror aiorpcerror grpc_code grpc_status
	mongodb mongoose pymongo casterror clickhouse snowflake bigquery duckdb cassandra neo4j trino postgrest drizzle oracledb ora sqlcode
	mariadb doctrine eloquent gorm sqlx pdoexception queryexception`)

// backendClasses start the names of such a service's exceptions.
var backendClasses = []string{"Mongo", "Sequelize", "Prisma", "Drizzle", "Postgres", "MySql", "MySQL", "Sql", "SQL", "Oracle", "Snowflake", "Jdbc"}

var rpcStatuses = words(`invalid_argument deadline_exceeded not_found already_exists permission_denied resource_exhausted failed_precondition
	out_of_range data_loss aborted unimplemented unavailable unauthenticated`)

// A trigger is everything that one word sets off.
type trigger struct {
	noun         label
	phrases      []phrase
	predicate    predicate
	startsSQL    bool
	startsClause bool
	backend      bool
	tool         bool
	rpcStatus    bool
}

var triggers = func() *wordTable[*trigger] {
	index := map[string]*trigger{}
	of := func(word string) *trigger {
		if index[word] == nil {
			index[word] = &trigger{}
		}
		return index[word]
	}
	for word, l := range nouns.all() {
		of(word).noun = l
	}
	for word, p := range predicates {
		of(word).predicate = p
	}
	for word := range sqlVerbs {
		of(word).startsSQL = true
	}
	for word := range backendWords.all() {
		of(word).backend = true
	}
	for word := range toolWords.all() {
		of(word).tool = true
	}
	for word := range rpcStatuses.all() {
		of(word).rpcStatus = true
	}
	for word := range clauseWords.all() {
		of(word).startsClause = true
	}
	for _, pattern := range phrasePatterns {
		p := compilePhrase(pattern)
		for _, first := range p[0].choices {
			t := of(first[:wordChar.prefixLen(first)])
			t.phrases = append(t.phrases, p)
		}
	}
	return newWordTable(index)
}()

var triggerSieve = sieveOf(triggers)

// findAfterWords runs the rules that a word sets off: SQL, phrases and nouns.
func (s *scanner) findAfterWords() {
	s.aboutBackend = s.hasSeverity()
	lower, resume := s.lower, 0
	for _, r := range s.runs {
		start, end := r.after(resume)
		if start >= end || start > resume && lower[start-1] == '_' {
			continue
		}
		if r.next == '_' {
			end = s.skip(end, wordChar)
			resume = end
		}
		if triggerSieve.mayHold(lower[start:end]) {
			if t := triggers.get(lower[start:end]); t != nil && !s.inPlaceholder(start) {
				resume = max(end, s.fire(t, start, end))
			}
		}
		if r.holds.any(anUpper) && !s.aboutBackend && s.namesBackend(start, end) {
			s.aboutBackend = true
		}
	}
}

// fire returns the offset from which the search goes on.
func (s *scanner) fire(t *trigger, start, end int) int {
	s.aboutBackend = s.aboutBackend || t.backend
	s.aboutTool = s.aboutTool || t.tool || s.has(start, "denied") && s.follows(start, "permission ") || t.rpcStatus && s.isRPCStatus(start, end)
	if t.startsSQL && s.isStatement(start, end) || t.startsClause && s.isCutClause(start, end) {
		return s.markStatement(start)
	}
	if s.scope == errorScope {
		if t.predicate.label != "" {
			s.markSubject(t.predicate, end)
		}
		for _, p := range t.phrases {
			if resume, ok := s.matchPhrase(p, start); ok {
				return resume
			}
		}
	}
	if t.noun != "" {
		s.markAfterNoun(start, end, t.noun)
	}
	return end
}

// isRPCStatus reports whether one of rpcStatuses is written as gRPC or Connect writes it.
func (s *scanner) isRPCStatus(start, end int) bool {
	if upper.has(s.text[end-1]) {
		return s.at(end) == ':' || s.follows(start, "statuscode.")
	}
	return s.follows(start, "code: ") || s.at(end) == ':' && s.index(start, end, "_") >= 0
}

// hasSeverity recognises the two spaces in "ERROR:  ", which psql prints in every language.
func (s *scanner) hasSeverity() bool {
	for _, at := range s.separators {
		if i := int(at); s.at(i+2) == ' ' && s.has(i, ":  ") {
			return upper.has(s.at(i - 1))
		}
	}
	return false
}

// namesBackend recognises an exception or a code, which may be all that shows an error to be a database's.
func (s *scanner) namesBackend(start, end int) bool {
	word := s.text[start:end]
	switch {
	case len(word) == len("P2025"): // Prisma
		return word[0] == 'P' && (matchesShape(word, "P1099") || matchesShape(word, "P2099") || matchesShape(word, "P3099"))
	case strings.HasSuffix(word, "Error"), strings.HasSuffix(word, "Exception"):
		for _, prefix := range backendClasses {
			if strings.HasPrefix(word, prefix) {
				return true
			}
		}
		return s.follows(start, "db::") // ClickHouse
	}
	return strings.HasPrefix(word, "PGRST")
}
