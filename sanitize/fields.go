package sanitize

import "strings"

// fieldLabels say what a value is by the last word of its key.
var fieldLabels = byWord(map[label]string{
	labelTable:      "table tablename relation collection ns",
	labelColumn:     "column columns columnname target fields",
	labelConstraint: "constraint index",
	labelSchema:     "schema keyspace",
	labelDatabase:   "database db dbname catalog dataset",
	labelUser:       "user username uid login principal owner usr",
	labelAccount:    "account project tenant organization org subscription workspace customer consumer",
	labelHost:       "host hostname servername address addr peer endpoint authority",
	labelPath:       "path filename filepath dir directory cwd dest",
	labelRef:        "branch",
	labelValue:      "value key",
	labelID:         "id ids ref slug",
	labelName:       "name namespace pod node container image bucket queue topic cluster repo repository resource",
})

var (
	// publicOwners make an id or a name one that diagnoses: request_id, quotaId, errorName.
	publicOwners = words(`request req trace span correlation activity ray error err exception code model provider quota metric limit
		service type class tool method operation event program process thread connection amz status rule api event-source call`)
	// dataHolders are the members in which drivers and ORMs hand back a row or a statement's parameters.
	dataHolders = words(`datavalues _previousdatavalues instance keyvalue keypattern bind bindings binds replacements values args
		spawnargs params parameters fields variables`)
)

// findFields removes values by what their keys say they are.
func (s *scanner) findFields() {
	for f, ok := s.nextField(0); ok; {
		f, ok = s.nextField(max(f.start, s.markField(f)))
	}
}

// markField returns the end of what it read, if that may be long, or 0.
func (s *scanner) markField(f field) int {
	if s.inPlaceholder(f.keyStart) {
		return 0
	}
	name := s.fieldName(f)
	switch {
	case f.last == "cookie" || f.last == "cookies":
		return s.markWholeValue(f, labelCookie)
	case s.scope != errorScope && !f.assigned:
		return 0
	case s.isQueryField(f, name):
		return s.markWholeValue(f, labelSQL)
	case (name == "cmd" || name == "command" || name == "escapedcommand") && f.structured:
		start, end := s.wholeValue(f)
		s.markArguments(start, end)
		return end
	case dataHolders[name] && s.holdsData(f), f.structured && (f.key == "config.data" || f.key == "request.body"):
		return s.markWholeValue(f, labelValue)
	}
	if column := s.dataMemberStart(f); column > 0 {
		s.mark(column, f.keyStart+len(f.key), labelColumn)
		return s.markWholeValue(f, labelValue)
	}
	return s.markNamedValue(f, s.fieldLabel(f))
}

func (s *scanner) isQueryField(f field, name string) bool {
	if name != "sql" && name != "query" && name != "statement" && name != "internalquery" && name != "stmt" {
		return false
	}
	start := s.skipAtMost(f.start, quoteMark, 1)
	word := s.wordAt(start)
	_, isVerb := sqlVerbs[word]
	// A statement with a typing error has no verb, but is still not a sentence.
	return f.structured && !isVerb && !commonWords[word] && !faultWords[word] && !isErrorCode(s.text[start:start+len(word)]) &&
		(start > f.start || f.key == "SQL" || f.key == "QUERY" || f.key == "STATEMENT" || len(f.key) > len(name) || len(word) > 2 && upper.all(s.text[start:start+len(word)])) ||
		isVerb && space.has(s.at(start+len(word))) && !s.isStatement(start, start+len(word)) && !faultWords[s.wordAt(start+len(word)+1)]
}

// holdsData tells "parameters: [1, 2]" from "invalid parameters: too long" and from a vendor's {"retry_after": 3}.
func (s *scanner) holdsData(f field) bool {
	if s.has(f.start+2, "retry_after") || commonWords[f.prev] || faultWords[f.prev] || s.near(f.keyStart, 12, "supported ", "allowed ", "valid ") {
		return false
	}
	if opening.has(s.at(f.start)) {
		return f.last != "fields" || f.structured
	}
	return f.structured && f.last != "fields" && f.last != "instance" && !isSentence(s.lower[f.start:s.skipAtMost(f.start, inLine, maxWordLen)])
}

// dataMemberStart returns where the column starts in a key such as errors.instance.dataValues.email, or 0.
func (s *scanner) dataMemberStart(f field) int {
	if !f.structured || f.assigned || strings.HasPrefix(f.last, "after") || f.prev == "chat" {
		return 0
	}
	i, end := f.keyStart, f.keyStart+len(f.key)
	for dot := s.index(i, end, "."); dot >= 0; dot = s.index(i, end, ".") {
		if dataHolders[s.lower[i:dot]] {
			return dot + 1
		}
		i = dot + 1
	}
	return 0
}

// wholeValue is a field's quotation or group, or else the rest of its line.
func (s *scanner) wholeValue(f field) (start, end int) {
	if q, ok := s.quotedAt(f.start); ok {
		return q.start, q.end
	}
	if opening.has(s.at(f.start)) && placeholderLen(s.text[f.start:]) == 0 {
		end = s.groupEnd(f.start)
		return f.start + 1, max(f.start+1, s.skipBack(end, closing, 1))
	}
	return f.start, s.restEnd(f.start)
}

func (s *scanner) markWholeValue(f field, l label) int {
	start, end := s.wholeValue(f)
	if l != labelCookie || s.index(start, end, "=") >= 0 || f.structured && !isSentence(s.lower[start:end]) {
		s.mark(start, end, l)
	}
	return end
}

func (s *scanner) fieldLabel(f field) label {
	switch f.last {
	case "name", "id", "number", "ref":
		if l := fieldLabels[f.prev]; l != "" && l != labelValue {
			return l
		}
		if f.prev == "field" || (f.prev == "model" && f.key == "meta.modelName") || f.prev == "model" && s.aboutPrisma() {
			return labelColumn
		}
		if publicOwners[f.prev] || s.followsIDName(f.start) {
			return ""
		}
	case "value", "key", "resource", "target", "index":
		if publicOwners[f.prev] || keyOwners[f.prev] {
			return ""
		}
	case "server", "source":
		if f.assigned && (f.last == "server" || f.prev == "data") {
			return labelHost
		}
	}
	return fieldLabels[f.last]
}

func (s *scanner) aboutPrisma() bool {
	return s.index(0, maxQuotation, "clientversion") >= 0
}

func (s *scanner) markNamedValue(f field, l label) int {
	if l == "" {
		return 0
	}
	if s.at(f.start) == '[' && f.structured && quoteMark.has(s.at(s.skipAtMost(f.start+1, space, maxIndent))) {
		return s.markWholeValue(f, l)
	}
	n := s.nameAt(f.start)
	text, word := s.text[n.start:n.end], s.lower[n.start:n.end]
	isLoose := l == labelName || l == labelID || l == labelHost || l == labelPath // keys that also carry error names and prose
	switch {
	case word == "", isErrorCode(text), isLoose && (isDiagnostic(text) && !isIdentifier(text) || isModelName(text)),
		strings.Contains(word, "://"), word[0] == '/' && l == labelPath && !n.quoted,
		digit.all(word) && len(word) < 4 && l != labelValue, isMasked(word, s.text[n.end:]), requestPrefixes[word[:letter.prefixLen(word)]] && l == labelID:
		return 0
	case n.quoted:
		if isLoose && isSentence(word) || !f.structured && isTechnical(text) {
			return 0
		}
	case commonWords[word] || faultWords[word]:
		return 0
	case f.assigned, f.structured && s.standsAlone(n.end):
	case f.structured && (l == labelValue || l == labelName || l == labelUser) && s.startsLine(f.keyStart):
		// A value of several words, such as a person's name.
		if end := s.skipAtMost(n.end, inLine, maxWordLen); !isSentence(s.lower[n.start:end]) && s.index(n.start, end, ":") < 0 {
			n.end = end
		} else if !isIdentifier(text) {
			return 0
		}
	case !isIdentifier(text) || isDiagnostic(text) || s.at(n.end) == ':' && f.prev != "":
		return 0
	}
	s.markName(n, l)
	return 0
}
