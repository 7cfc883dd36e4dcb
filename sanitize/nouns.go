package sanitize

import "strings"

// nouns say what the name after them is, in the languages that Postgres is most often run in.
var nouns = byWord(map[label]string{
	labelTable: `table tables relation view partition collection
		tabelle tabla tabella tabell tabela relazione relationen`,
	labelColumn:     "column columns spalte columna colonne colonna kolumnen coluna",
	labelConstraint: "constraint index",
	labelSchema:     "schema keyspace",
	labelDatabase:   "database db dataset datenbank",
	labelFunction:   "function procedure routine aggregate trigger",
	labelUser:       "user username role login principal owner member benutzer usuario utilisateur",
	labelAccount:    "account project tenant organization org subscription workspace customer consumer",
	labelHost:       "host hostname server peer broker upstream",
	labelRef:        "branch ref refspec tag revision pathspec",
	labelValue:      "value entry key",
	labelName: `sequence tablespace publication slot cursor portal savepoint policy domain alias
		namespace pod pods node deployment statefulset daemonset job secret configmap serviceaccount ingress
		container image volume network cluster instance bucket queue topic stream channel repository repo
		document entity object shard`,
})

func byWord(lists map[label]string) map[string]label {
	index := map[string]label{}
	for l, list := range lists {
		for word := range strings.FieldsSeq(list) {
			index[word] = l
		}
	}
	return index
}

// databaseWords show that an error comes from a database, where any snake_case word is likely a name.
var databaseWords = words(`sqlstate psycopg psycopg2 asyncpg sqlalchemy pq pg pgx postgres postgresql postgrex psql psqlexception
	npgsql pymysql mysql mysqldb mysql2 sqlite sqlite3 sqlexception sqlclient hibernate activerecord queryfailederror
	integrityerror programmingerror operationalerror fehler erreur errore`)

// A trigger is everything that one word sets off.
type trigger struct {
	noun      label
	phrases   []phrase
	startsSQL bool
	database  bool
}

var triggers = func() map[string]*trigger {
	index := map[string]*trigger{}
	of := func(word string) *trigger {
		if index[word] == nil {
			index[word] = &trigger{}
		}
		return index[word]
	}
	for word, l := range nouns {
		of(word).noun = l
	}
	for word := range sqlVerbs {
		of(word).startsSQL = true
	}
	for word := range databaseWords {
		of(word).database = true
	}
	for _, pattern := range phrasePatterns {
		p := compilePhrase(pattern)
		for _, first := range p[0].choices {
			t := of(first[:wordChar.prefixLen(first)])
			t.phrases = append(t.phrases, p)
		}
	}
	return index
}()

var notWordChar = allBut(lowerBytes + upperBytes + digitBytes + "_")

// findAfterWords runs the rules that a word sets off: SQL, phrases and nouns.
func (s *scanner) findAfterWords() {
	s.aboutDatabase = s.next(0, "error:  ") >= 0
	for i := s.skip(0, notWordChar); i < len(s.text); i = s.skip(i, notWordChar) {
		start := i
		i = s.skip(i, wordChar)
		if t := triggers[s.lower[start:i]]; t != nil && !s.inPlaceholder(start) {
			i = max(i, s.fire(t, start, i))
		}
	}
}

// fire returns the offset from which the search goes on.
func (s *scanner) fire(t *trigger, start, end int) int {
	s.aboutDatabase = s.aboutDatabase || t.database
	if t.startsSQL && s.isStatement(start, end) {
		return s.markStatement(start)
	}
	if s.scope == errorScope {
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

// chatRoles are the roles that model APIs complain about.
var chatRoles = words("user assistant system tool developer function model")

func (s *scanner) markAfterNoun(nounStart, nounEnd int, l label) {
	i := s.skipAtMost(nounEnd, blank, 2)
	for _, link := range [...]string{"name ", "named ", "id ", "called "} {
		if s.has(i, link) {
			i += len(link)
		}
	}
	n := s.nameAt(i)
	if i == nounEnd || n.start == n.end || s.at(n.after) == '=' {
		return
	}
	word := s.lower[n.start:n.end]
	switch {
	case n.quoted:
		isAPITerm := (l == labelValue || l == labelName || l == labelFunction) && letter.any(word) && isTechnical(word) && !s.aboutDatabase
		if isAPITerm || (l == labelUser && chatRoles[word]) || strings.Contains(word, "://") || isModelName(word) {
			return
		}
	case s.follows(nounStart, "--"):
		if commonWords[word] || word[0] == '-' {
			return
		}
	case digit.all(word):
		if len(word) < 4 || (l != labelAccount && l != labelUser) {
			return
		}
	case isIdentifier(s.text[n.start:n.end]):
		if isSetting(word) || isTechnical(word) && l != labelTable && l != labelColumn || isMasked(word, s.text[n.end:]) {
			return
		}
	case !s.isSaidMissing(n.after) || isOrdinary(word):
		return
	}
	s.markName(n, l)
}

func isOrdinary(word string) bool {
	return commonWords[word] || faultWords[word] || technicalWords[word] || nouns[word] != ""
}

// isSaidMissing reports whether the words at i are ones that follow a name.
func (s *scanner) isSaidMissing(i int) bool {
	for _, predicate := range [...]string{" does not exist", " doesn't exist", " already exists", " not found", " was not found", " has no "} {
		if s.has(i, predicate) {
			return true
		}
	}
	return false
}

// A name is a quotation, several joined by dots, or a bare word.
type name struct {
	quotation
	quoted bool
}

var (
	bareNameChar = dottedName.plus("$/:@*").plusNonASCII()
	nameTrail    = chars(".:-/")
)

const maxNameLen = 256

// nameAt reads the name at i. It is empty if there is none.
func (s *scanner) nameAt(i int) name {
	if stringPrefix.has(s.at(i)) && quoteMark.has(s.at(i+1)) {
		i++
	}
	if q, ok := s.quotedAt(i); ok {
		for range 3 {
			next, ok := s.quotedAt(q.after + 1)
			if !ok || s.at(q.after) != '.' {
				break
			}
			q.end, q.after = next.end, next.after
		}
		return name{q, true}
	}
	if n := placeholderLen(s.text[min(i, len(s.text)):]); n > 0 {
		return name{quotation{i, i + n, i + n}, true}
	}
	if s.at(i) == '[' {
		if end := s.skipAtMost(i+1, bracketedChar, maxNameLen); s.at(end) == ']' && letter.any(s.text[i:end]) {
			return name{quotation{i + 1, end, end + 1}, !isDiagnostic(s.text[i+1:end]) || strings.ContainsAny(s.text[i:end], "_.")}
		}
	}
	// A quotation that was cut off has no closing quote.
	cutOff := quoteMark.has(s.at(i)) && alnum.has(s.at(i+1))
	if cutOff {
		i++
	}
	if s.at(i) >= 0x80 {
		return name{quotation: quotation{i, i, i}}
	}
	end := s.trimEnd(i, s.skipAtMost(i, bareNameChar, maxNameLen), nameTrail)
	if s.index(i, end, "://") >= 0 {
		end = i
	}
	return name{quotation{i, end, end}, cutOff && s.has(end, "...")}
}

var bracketedChar = dottedName.plus("/:\"")

func (s *scanner) markName(n name, l label) {
	text := s.lower[n.start:n.end]
	if l == labelHost {
		host, port, hasPort := strings.Cut(text, ":")
		if hasPort && digit.all(port) {
			n.end, text = n.start+len(host), host
		}
		if isPublicHost(text) || text == "localhost" {
			return
		}
	}
	if !strings.HasPrefix(text, "arn:") {
		s.mark(n.start, n.end, l)
	}
}

// settingPrefixes start the names of database settings and built-ins, which hints refer to.
var settingPrefixes = words(`pg max min wal innodb sql ssl tls work shared hot idle statement lock default search temp log
	maintenance autovacuum synchronous recovery superuser reserved effective enable only net wait read group caching mysql
	sqlite information transaction standard zero ignore query connect pool pre`)

func isSetting(word string) bool {
	prefix, _, ok := strings.Cut(word, "_")
	return ok && settingPrefixes[prefix] && !strings.HasSuffix(word, "_id")
}

// inPlaceholder reports whether the word at i is the label of an earlier pass.
func (s *scanner) inPlaceholder(i int) bool {
	return i > 0 && placeholderLen(s.text[i-1:]) > 0
}
