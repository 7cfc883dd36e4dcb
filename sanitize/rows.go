package sanitize

// rowIntros come before a whole row in parentheses, in Postgres's main languages.
var rowIntros = []string{"row contains (", "zeile enthält (", "falla contiene (", "échec contient (", "errore contiene (", "строка содержит ("}

// findRows removes the data in Postgres's details: Key (columns)=(values) and failing rows.
func (s *scanner) findRows() {
	for i := s.next(0, ") = ("); i >= 0; i = s.next(i+1, ") = (") {
		i = s.markKey(i, i+len(") = "))
	}
	for i := s.next(0, ")=("); i >= 0; i = s.next(i+1, ")=(") {
		i = s.markKey(i, i+len(")="))
	}
	if s.next(0, " (") < 0 {
		return
	}
	for _, intro := range rowIntros {
		for i := s.next(0, intro); i >= 0; i = s.next(i, intro) {
			start := i + len(intro)
			i = s.rowEnd(start)
			s.mark(start, i, labelValue)
		}
	}
}

// markKey marks both sides of (columns)=(values) and returns the end of the values.
func (s *scanner) markKey(columnsEnd, open int) int {
	depth := 0
	for i := columnsEnd; i >= max(0, columnsEnd-maxNameLen) && s.text[i] != '\n' && s.text[i] != '='; i-- {
		s.work++
		if s.text[i] == ')' {
			depth++
		} else if s.text[i] == '(' {
			if depth--; depth == 0 {
				s.mark(i+1, columnsEnd, labelColumn)
				break
			}
		}
	}
	end := s.rowEnd(open + 1)
	s.mark(open+1, end, labelValue)
	return end
}

var notRowMark = allBut("()\n")

// rowEnd finds the parenthesis that closes values. They are printed without
// escapes and may hold parentheses and line breaks of their own, so the words
// that Postgres prints next count for more than balance does.
func (s *scanner) rowEnd(start int) int {
	const maxRowLines = 8
	depth, lines := 1, 0
	fallback := -1
	i := s.skip(start, notRowMark)
	for ; i < len(s.text); i = s.skip(i+1, notRowMark) {
		switch s.text[i] {
		case '(':
			depth++
		case ')':
			if s.endsRow(i + 1) {
				return i
			}
			if depth--; depth <= 0 && fallback < 0 {
				fallback = i
			}
		default:
			if lines++; fallback < 0 && (lines > maxRowLines || s.startsHeader(i+1)) {
				return i
			}
		}
		if fallback >= 0 && (s.text[i] == '\n' || i-fallback > maxNameLen) {
			break
		}
	}
	if fallback >= 0 {
		return fallback
	}
	return len(s.text)
}

func (s *scanner) endsRow(i int) bool {
	if s.at(i) == '.' {
		return !alnum.has(s.at(i+1)) && s.at(i+1) != ','
	}
	for _, next := range [...]string{" already exists", " is not present", " is still referenced", " is duplicated", " conflicts with"} {
		if s.has(i, next) {
			return true
		}
	}
	return false
}

// startsHeader reports whether the line at i starts like "HINT:", "code:" or "[SQL:".
func (s *scanner) startsHeader(i int) bool {
	i = s.skipAtMost(i, headerLead, maxIndent)
	end := s.skipAtMost(i, dottedName, 2*maxWordLen)
	return end > i && s.at(end) == ':' && s.at(end+1) != ':'
}

var headerLead = chars(" \t[#")
