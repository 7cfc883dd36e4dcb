package sanitize

import "strings"

// A quotation is the text between a pair of quotes.
type quotation struct {
	start, end int // inside the quotes
	after      int
}

const (
	maxQuotation   = 1 << 10
	maxInnerQuotes = 8
)

// typographicQuotes are those of translated messages and of GNU tools.
var typographicQuotes = []struct{ open, close string }{
	{"«", "»"}, {"»", "«"}, {"“", "”"}, {"„", "“"}, {"‘", "’"}, {"「", "」"}, {"”", "”"},
}

var (
	quoteStart    = quoteMark.plus("\xc2\xe2\xe3")
	notQuoteStart = allBut("\"'`\xc2\xe2\xe3")
	// quoteStops holds, for each ASCII quote, the bytes that cannot close it. A backtick may be closed by an apostrophe.
	quoteStops = map[byte]*charset{'"': allBut("\"\n"), '\'': allBut("'\n"), '`': allBut("`'\n")}
)

// quotedAt reads the quotation that opens at i and closes on the same line.
func (s *scanner) quotedAt(i int) (quotation, bool) {
	if !quoteStart.has(s.at(i)) {
		return quotation{}, false
	}
	if s.text[i] >= 0x80 {
		return s.typographicAt(i)
	}
	inside := quoteStops[s.text[i]]
	end := i
	for range maxInnerQuotes {
		end = s.skipAtMost(end+1, inside, i+maxQuotation-end)
		if end == len(s.text) || s.text[end] == '\n' || inside.has(s.text[end]) {
			break
		}
		if !alnum.has(s.at(end+1)) && !s.isEscapedMore(end, i) {
			return quotation{start: i + 1, end: end, after: end + 1}, true
		}
		if end-i >= maxQuotation {
			break
		}
	}
	return quotation{}, false
}

func (s *scanner) typographicAt(i int) (quotation, bool) {
	for _, pair := range typographicQuotes {
		if !s.has(i, pair.open) {
			continue
		}
		start := i + len(pair.open)
		end := s.index(start, start+2*maxWordLen, pair.close)
		if end < 0 || s.index(start, end, "\n") >= 0 {
			break
		}
		start = s.skipAtMost(start, blank, 1)
		return quotation{start: start, end: s.trimEnd(start, max(start, end), blank), after: end + len(pair.close)}, true
	}
	return quotation{}, false
}

// publicAfter are the words after which a quotation is part of the diagnosis.
var publicAfter = words(`model models metric limit quota service tier parameter param argument option flag setting header method
	type code status reason error err errno message msg desc description detail details syscall command program executable exec
	tool operation action permission permissions scope scopes verb kind group version encoding charset format protocol scheme
	region location provider feature capability extension module package plugin driver use try run see instead expected
	supported requires finish event state phase severity level category class lang style rel content equiv`)

// findQuoted removes quotations that no other rule has placed. An error quotes
// what it was given, so a quotation is data unless it reads as part of the message.
func (s *scanner) findQuoted() {
	for i := s.skip(0, notQuoteStart); i < len(s.text); i = s.skip(i+1, notQuoteStart) {
		if !s.opensQuotation(i) {
			continue
		}
		q, ok := s.quotedAt(i)
		if !ok {
			continue
		}
		if l := s.quotationLabel(i, q); l != "" {
			s.mark(q.start, q.end, l)
		} else if strings.ContainsAny(s.text[q.start:q.end], " \"'`") {
			continue // a message may quote something in turn
		}
		i = q.after - 1
	}
}

var afterClosingQuote = chars(",:;)]}> \n")

func (s *scanner) opensQuotation(i int) bool {
	if s.text[i] >= 0x80 {
		return !alnum.has(s.at(i - 1))
	}
	if before := s.at(i - 1); alnum.has(before) && (!stringPrefix.has(before) || alnum.has(s.at(i-2))) {
		return false
	}
	return !afterClosingQuote.has(s.at(i + 1))
}

func (s *scanner) quotationLabel(open int, q quotation) label {
	content := s.text[q.start:q.end]
	if !hasContent(content) || s.isMemberPart(open, q) || strings.Contains(content, "://") || placeholderLen(content) > 0 {
		return ""
	}
	before := s.subwordBefore(q.start)
	if before == "u" || before == "b" {
		before = s.subwordBefore(open - 1)
	}
	if publicAfter[before] || s.followsIDName(q.start) || s.has(q.after, " is a required") || s.has(q.after, " invocation") {
		return ""
	}
	first, _, spaced := strings.Cut(s.lower[q.start:q.end], " ")
	switch {
	case programs[first], isTechnical(content) && (letter.any(content) || len(content) <= 3), isModelName(content) && !spaced:
		return ""
	case spaced:
		if isSentence(s.lower[q.start:q.end]) || isErrorCode(strings.TrimSuffix(s.text[q.start:q.start+len(first)], ":")) {
			return ""
		}
		return labelValue
	case isDiagnostic(content), isQuantity(content) && !digit.all(content) && !isTimestamp(content), isMasked(content, ""),
		isEnvironmentVariable(content), strings.HasPrefix(content, "--"), isPublicHost(first), wellKnownFiles[first], isIAMAction(content):
		return ""
	}
	return labelValue
}

// isMemberPart reports whether the quotation is the key or the value of an
// object's member. Those are judged by their key, in findFields.
func (s *scanner) isMemberPart(open int, q quotation) bool {
	if alnum.has(s.at(open - 1)) {
		open--
	}
	lead := s.skipBack(open, space, maxIndent)
	if next := s.skipAtMost(q.after, blank, 1); s.at(next) == ':' || s.has(next, "=>") {
		if s.at(lead-1) == '{' || s.at(lead-1) == ',' {
			return true
		}
	}
	if s.at(lead-1) == '[' {
		lead = s.skipBack(lead-1, blank, 1)
	}
	separator := lead - 1
	if s.follows(lead, "=>") {
		separator--
	} else if s.at(separator) != ':' {
		return false
	}
	f, ok := s.fieldAt(separator)
	return ok && f.structured && !isErrorCode(f.key)
}

func isEnvironmentVariable(name string) bool {
	return upperWordChars.all(name) && strings.Contains(name, "_") && hasSubword(name, technicalWords)
}

// isIAMAction recognises s3:GetObject.
func isIAMAction(name string) bool {
	service, action, _ := strings.Cut(name, ":")
	return action != "" && upper.has(action[0]) && letter.all(action) && base64URL.all(service) && !upper.any(service)
}
