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
	labelID:         "id",
	labelValue:      "value key",
	labelName: `sequence tablespace publication slot cursor portal savepoint policy domain alias
		namespace pod pods node deployment statefulset daemonset job secret configmap serviceaccount ingress storageclass
		container image volume network cluster instance bucket queue topic stream channel repository repo
		document entity object shard endpoint workflow`,
})

// chatRoles are the roles that model APIs complain about.
var chatRoles = words("user assistant system tool developer function model")

// nameLinks may stand between a noun and the name.
var nameLinks = []string{"name ", "named ", "id ", "called ", "reference "}

func (s *scanner) markAfterNoun(nounStart, nounEnd int, l label) {
	i := s.skipAtMost(nounEnd, blank, 2)
	if i == nounEnd {
		return
	}
	for _, link := range nameLinks {
		if s.has(i, link) {
			i += len(link)
		}
	}
	switch n := s.nameAt(i); {
	case s.at(n.after) == '=' || !hasContent(s.text[n.start:n.end]):
	case s.isNamedBy(nounStart, l, n):
		s.markName(n, l)
	case s.isPlainName(nounStart, n):
		s.plainNames = append(s.plainNames, span{start: n.start, end: n.end, label: l})
	}
}

// isNamedBy reports whether n is the name of what the noun says, and not the next word of the sentence.
func (s *scanner) isNamedBy(noun int, l label, n name) bool {
	text, word := s.text[n.start:n.end], s.lower[n.start:n.end]
	switch {
	case l == labelID:
		return s.follows(noun, "with ") && len(word) > 3 && digit.any(word) && !s.near(noun, 16, "request")
	case n.quoted:
		isAPITerm := l == labelValue && !s.aboutBackend && letter.any(word) && isTechnical(text)
		return !isAPITerm && (l != labelUser || !chatRoles.has(word)) && !strings.Contains(word, "://") && !isModelName(word)
	case word[0] == '-':
		return false
	case s.follows(noun, "--"):
		return !commonWords.has(word)
	case digit.all(word):
		return len(word) >= 4 && (l == labelAccount || l == labelUser)
	case isIdentifier(text):
		isSchemaObject := l == labelTable || l == labelColumn || l == labelConstraint || l == labelFunction
		return !strings.HasPrefix(word, "pg_") && (isSchemaObject || !isTechnical(text) && !isSetting(word)) && !isMasked(word, s.text[n.end:])
	case isOrdinary(word):
		return false
	}
	endsClause := n.after == len(s.text) || s.at(n.after) == '\n' || s.at(n.after) == ':' || s.at(n.after) == ';'
	return s.isSaidMissing(n.after) || (l == labelTable && s.has(noun, "tab") && endsClause && s.scope == errorScope)
}

func isOrdinary(word string) bool {
	return knownWords.has(word) || nouns.get(word) != ""
}

// isSaidMissing reports whether the words at i are ones that follow a name.
func (s *scanner) isSaidMissing(i int) bool {
	for _, predicate := range [...]string{" does not exist", " doesn't exist", " already exists", " not found", " was not found", " has no ", " is not a ", " is not available"} {
		if s.has(i, predicate) {
			return true
		}
	}
	return false
}
