package sanitize

import "strings"

// Statements in errors are cut off, wrapped in prose and of any dialect, so the
// hard part is telling where one starts and ends. A SQL lexer does not help with that.

// sqlVerbs lists the words that may follow each verb; none means that a name does.
var sqlVerbs = map[string]wordSet{
	"select": nil, "update": nil, "with": nil, "call": nil, "exec": nil, "copy": nil, "grant": nil, "revoke": nil, "truncate": nil,
	"insert": words("into ignore or"), "replace": words("into"), "merge": words("into"), "upsert": words("into"), "delete": words("from"),
	"create": sqlObjects, "alter": sqlObjects, "drop": sqlObjects, "lock": words("table tables"), "refresh": words("materialized"),
}

var (
	sqlObjects = words(`table index unique view materialized schema database sequence function procedure trigger type role user
		extension policy temp temporary unlogged or`)
	// sqlModifiers stand between the verb and the first name.
	sqlModifiers = words("into ignore or replace from if not exists concurrently distinct only recursive all")
	sqlKeywords  = words(`select from where and or not in is null set values join left right inner outer cross full on using group order by
		having limit offset returning union all as case when then else end for update insert into delete with distinct conflict do
		references default primary foreign key constraint add between like exists asc desc fetch`)
	// proseWords show that the message has resumed.
	proseWords = words("failed because returned was took timed caused could cannot violates does threw raised the please")
)

// isStatement tells SQL from a message that speaks of it, like "CREATE INDEX
// CONCURRENTLY cannot run in a transaction" or "failed to delete from cache".
func (s *scanner) isStatement(start, end int) bool {
	if !space.has(s.at(end)) || joiner.has(s.at(start-1)) {
		return false
	}
	verb := s.lower[start:end]
	i := s.skipAtMost(end, space, maxIndent)
	word := s.wordAt(i)
	if seconds := sqlVerbs[verb]; seconds != nil && !seconds[word] || s.has(i, "or update") {
		return false
	}
	for n := 0; n < 6 && (sqlModifiers[word] || (sqlObjects[word] && sqlVerbs[verb] != nil && (n == 0 || word == "index" || word == "view" || word == "table" || word == "function"))); n++ {
		i = s.skipAtMost(i+len(word), space, maxIndent)
		word = s.wordAt(i)
	}
	shouted := upper.all(s.text[start:end])
	if verb == "select" {
		return s.isSelect(start, i, shouted)
	}
	operand := s.nameAt(i)
	if operand.start == operand.end || placeholderLen(s.text[operand.start:]) > 0 || (!operand.quoted && len(word) > 1 && commonWords[word] && operand.end == i+len(word)) {
		return false
	}
	next := s.skipAtMost(operand.after, space, maxIndent)
	following := s.wordAt(next)
	switch verb {
	case "update":
		return following == "set" || (following != "" && !commonWords[following] || following == "as" || len(following) == 1) && s.index(next, next+24, " set ") >= 0 && s.index(next, next+80, "=") >= 0
	case "with":
		return s.has(next, "as (") || s.has(next, "as materialized")
	case "call", "exec", "truncate", "grant", "revoke":
		return shouted && !faultWords[word] && (verb != "call" || s.at(next) == '(')
	case "copy":
		return shouted && (s.at(next) == '(' || following == "from" || following == "to")
	}
	if s.at(next) == '(' && (shouted || s.at(next+1) != ')') && !s.has(next, "(sqlstate") && (shouted || verb == "insert" || s.isSetApart(start)) {
		return true
	}
	return following == "values" || (following == "where" && s.scope == errorScope) || (shouted && !faultWords[word]) ||
		(s.isSetApart(start) && s.scope == errorScope && s.at(next) != ':' && !faultWords[following] && (following == "" || sqlKeywords[following] || following == "drop"))
}

func (s *scanner) wordAt(i int) string {
	i = min(i, len(s.text))
	return s.lower[i:s.skipAtMost(i, wordChar, maxWordLen)]
}

// isSetApart reports whether the word at i opens a quotation or a line, or follows a colon.
func (s *scanner) isSetApart(i int) bool {
	i = s.skipBack(i, blank, maxIndent)
	return i == 0 || strings.IndexByte("\"'`\n:[(=", s.text[i-1]) >= 0
}

// isSelect judges the select list at i.
func (s *scanner) isSelect(start, i int, shouted bool) bool {
	first := s.wordAt(i)
	after := s.at(i + len(first))
	switch {
	case s.at(i) == '*':
		return !s.has(i, "* with no")
	case first == "" && !quoteMark.has(s.at(i)) && s.at(i) != '(' && s.at(i) != '[' && s.at(i) != '$', s.at(i) == '[' && placeholderLen(s.text[i:]) > 0:
		return false
	case first != "" && (after == '(' || after == '.' && letter.has(s.at(i+len(first)+1)) || after == ',' && (shouted || s.isSetApart(start))):
		return true
	}
	// Plain words with no comma between them are a sentence.
	second := s.wordAt(s.skipAtMost(i+len(first), space, maxIndent))
	if first != "" && second != "" && second != "from" && second != "as" && first != "top" && first != "case" {
		return shouted && !commonWords[first] && !sqlKeywords[first] && (isIdentifier(first) || s.index(i, i+maxWordLen, "from") >= 0 && strings.Contains(s.text[i:min(i+maxWordLen, len(s.text))], "FROM"))
	}
	if shouted {
		return true
	}
	from := s.index(i, i+maxNameLen, "from ")
	return from >= 0 && !commonWords[s.wordAt(from+len("from "))] && (s.scope == errorScope || quoteMark.has(s.at(start-1)))
}

// markStatement returns the end of the statement that starts at i.
func (s *scanner) markStatement(start int) int {
	end := s.trimEnd(start, s.statementEnd(start), space)
	s.mark(start, end, labelSQL)
	s.aboutDatabase = true
	// SQLAlchemy and Doctrine print the parameters right after the closing quote.
	for _, gap := range [...]string{" ", " with params "} {
		if open := end + 1 + len(gap); quoteMark.has(s.at(end)) && s.has(end+1, gap) && opening.has(s.at(open)) && !letter.has(s.at(open+1)) {
			end = s.groupEnd(open)
			s.mark(open+1, end-1, labelValue)
		}
	}
	return end
}

var (
	plainInSQL  = allBut(" \n\"'`()[];:")
	beforeQuote = chars(" \t\n(,=.<>+|[")
)

func (s *scanner) statementEnd(i int) int {
	depth := 0
	for ; i < len(s.text); i = s.skip(i+1, plainInSQL) {
		switch b := s.text[i]; b {
		case '(', '[':
			if s.has(i, "(sqlstate") || s.has(i, "[parameters") {
				return i
			}
			depth++
		case ')', ']':
			if depth--; depth < 0 {
				return i
			}
		case ';':
			return i
		case ':':
			if s.at(i+1) == ' ' && s.at(i-1) != ':' {
				return i
			}
		case '\n':
			if !s.continuesStatement(i, depth) {
				return i
			}
		case ' ':
			if depth == 0 && s.resumesMessage(i+1) {
				return i
			}
		case '"', '\'', '`':
			if before := s.at(i - 1); !beforeQuote.has(before) && (!stringPrefix.has(before) || wordChar.has(s.at(i-2))) {
				return i // it closes the quotation that holds the statement
			}
			end := s.literalClose(i)
			if end < 0 {
				return s.restEnd(i)
			}
			i = end
		}
	}
	return len(s.text)
}

// literalClose returns the offset of the quote that closes the one at open, or -1.
func (s *scanner) literalClose(open int) int {
	quote := s.text[open : open+1]
	for i := s.next(open+1, quote); i >= 0; i = s.next(i+1, quote) {
		if s.at(i+1) == quote[0] && (alnum.has(s.at(i+2)) || s.at(i+2) == ' ') && alnum.has(s.at(i-1)) && quote == "'" {
			i++ // a doubled quote
		} else if !alnum.has(s.at(i + 1)) {
			if newline := s.index(open, i, "\n"); newline >= 0 && (s.follows(newline, "...") || s.startsHeader(newline+1)) {
				return -1
			}
			return i
		}
	}
	return -1
}

func (s *scanner) continuesStatement(newline, depth int) bool {
	next := s.skipAtMost(newline, space, maxIndent)
	if next == len(s.text) || s.startsHeader(newline+1) || s.has(next, "(background") || s.at(next) == '^' {
		return false
	}
	end := s.skipBack(newline, blank, maxIndent)
	last, _ := s.wordBefore(end, blank)
	return depth > 0 || s.at(end-1) == ',' || sqlKeywords[last] || sqlKeywords[s.wordAt(next)] || s.at(next) == '(' || s.at(next) == ','
}

// resumesMessage reports whether the words at i belong to the error and not to the statement.
func (s *scanner) resumesMessage(i int) bool {
	if s.has(i, "- ") && letter.has(s.at(i+2)) {
		// Knex joins statement and message with a dash, which is also a minus.
		end := s.skipAtMost(i+2, inLine, 2*maxWordLen)
		if dash := s.index(i+2, end, " - "); dash >= 0 {
			end = dash
		}
		for word := range subwords(s.text[i+2 : end]) {
			if (faultWords[word] || commonWords[word] || word == "violates") && !sqlKeywords[word] && len(word) > 2 && word != "true" && word != "false" && word != "now" {
				return true
			}
		}
		return false
	}
	word := s.wordAt(i)
	after := i + len(word)
	if s.at(after) == ':' && s.at(after+1) == ' ' && (faultWords[word] || proseWords[word]) {
		return true
	}
	return proseWords[word] && (after == len(s.text) || s.text[after] == ' ' && letter.has(s.at(after+1)) && s.wordAt(after+1) != "from")
}
