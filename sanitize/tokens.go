package sanitize

import "strings"

var (
	tokenChar    = dottedName.plus("/")
	notTokenHead = allBut(lowerBytes + upperBytes + digitBytes + `_/.~\`)
)

// findTokens removes what its own spelling gives away: URLs, paths, hosts and ids.
func (s *scanner) findTokens() {
	for i := s.skip(0, notTokenHead); i < len(s.text); i = s.skip(i, notTokenHead) {
		i = max(i+1, s.markTokenAt(i))
	}
}

// markTokenAt returns the end of the token at i.
func (s *scanner) markTokenAt(i int) int {
	if !wordChar.has(s.text[i]) {
		return s.markPathAt(i)
	}
	wordEnd := s.skip(i, letter)
	if next := s.at(wordEnd); next == ' ' || next == '\n' || next == ',' {
		return wordEnd
	}
	nameEnd := s.skip(wordEnd, dottedName)
	switch {
	case s.has(nameEnd, "://"):
		return s.markURL(s.lower[i:nameEnd], nameEnd)
	case s.has(i, "arn:aws"):
		return s.markARN(i)
	case nameEnd == i+1 && s.has(nameEnd, `:\`):
		return s.markWindowsPath(i, nameEnd+1)
	}
	end := s.trimEnd(i, s.skip(nameEnd, tokenChar), wordSeparator)
	nameEnd = s.trimEnd(i, nameEnd, wordSeparator)
	if nameEnd == i || s.inPlaceholder(i) {
		return s.skip(i, dottedName)
	}
	name := s.text[i:nameEnd]
	switch folded := s.lower[i:nameEnd]; {
	case s.ipv4End(i) == nameEnd:
		return nameEnd
	case isHost(folded) && (name == folded || upperWordChars.all(name) || digit.any(name) || strings.Contains(name, "-")) && s.at(nameEnd) != '(',
		s.hasPort(name, nameEnd):
		return s.markHost(i, nameEnd)
	case end > nameEnd:
		if isRelativePath(s.text[i:end]) {
			s.markPath(i, end)
		}
	case s.isKeyAt(i, end):
	case isFileName(name) && s.at(end) != '(':
		s.markPath(i, end)
	case s.isOpaqueID(i, end):
		s.mark(i, end, labelID)
	case s.aboutDatabase && s.scope == errorScope && s.isSchemaName(i, end):
		s.mark(i, end, labelName)
	}
	return end
}

func (s *scanner) markPathAt(i int) int {
	switch {
	case s.has(i, `\\`) && alnum.has(s.at(i+2)):
		return s.markWindowsPath(i, i)
	case s.has(i, "./"), s.has(i, "../"), s.has(i, "~/"), s.text[i] == '/' && pathChar.has(s.at(i+1)) && s.at(i+1) != '/':
		return s.markAbsolutePath(i)
	}
	return i
}

// markHost removes a host that has no scheme, with the path after it, and returns their end.
func (s *scanner) markHost(start, end int) int {
	host := s.lower[start:end]
	if !isPublicHost(host) {
		s.mark(start, end, labelHost)
	}
	if matchesShape(s.text[end:], ":9") {
		end = s.skip(end+1, digit)
	}
	switch {
	case s.at(start-1) == '@' && s.at(end) == ':' && remotePathStart.has(s.at(end+1)): // a git remote
		pathEnd := s.trimEnd(end, s.skip(end+1, pathChar), fullStop)
		s.mark(end+1, pathEnd, labelPath)
		return pathEnd
	case s.at(end) != '/' || s.ipv4End(end+1) > end+1:
		return end + 1
	case strings.HasSuffix(host, ".googleapis.com") && s.at(s.skip(end+1, dottedName)) != '/' && host != "storage.googleapis.com":
		return s.skip(end+1, dottedName) // a metric or a message type
	}
	pathEnd := s.urlEnd(end, end)
	s.markRoute(host, end, pathEnd)
	return pathEnd
}

// isKeyAt reports whether the token is the key of a field, which is the error's structure and not its data.
func (s *scanner) isKeyAt(start, end int) bool {
	if quoteMark.has(s.at(end)) && s.at(end+1) == ':' {
		return s.at(s.skipBack(max(0, start-1), space, maxIndent)-1) == '{' || s.at(s.skipBack(max(0, start-1), space, maxIndent)-1) == ','
	}
	if s.at(end) == '=' {
		return true
	}
	if s.at(end) != ':' {
		return false
	}
	key := s.lower[start:end]
	first, _, dotted := strings.Cut(key, ".")
	return s.startsLine(start) && (!isFileName(key) || codeRoots[first] || strings.HasSuffix(key, ".sql")) || !dotted && isTechnical(key)
}

// isOpaqueID recognises cus_Q1x8Lm2, i-0f3a9c71 and web-7d9f8b6c5-x2x9k: a word joined to something random.
// The ids of requests stay, since a vendor's support asks for them.
func (s *scanner) isOpaqueID(start, end int) bool {
	token := s.text[start:end]
	prefix := letter.prefixLen(token)
	if prefix == 0 || prefix == len(token) || !wordSeparator.has(token[prefix]) || token[prefix] == '.' || !lower.all(token[:prefix]) || !digit.any(token) {
		return false
	}
	if requestPrefixes[token[:prefix]] || isModelName(token) || s.followsIDName(start) || publicAfter[s.subwordBefore(start)] ||
		isMasked(token, s.text[end:]) || isUUID(token) {
		return false
	}
	for i := prefix; i < len(token); i++ {
		part := token[i : i+alnum.prefixLen(token[i:])]
		if len(part) >= 5 && (isRandom(part) || len(part) >= 8 && digit.any(part)) {
			return true
		}
		i += len(part)
	}
	return false
}

// isSchemaName reports whether a bare word in a database's error is one of the user's names.
func (s *scanner) isSchemaName(start, end int) bool {
	word := s.text[start:end]
	if !strings.Contains(word, "_") || upper.any(word) || word[0] == '_' || s.at(end) == '(' {
		return false
	}
	before := s.subwordBefore(start)
	return !isSetting(word) && !isDiagnostic(word) && !isTechnical(word) && !programs[word] && !publicAfter[before] && before != "routine" &&
		!s.followsIDName(start) && (s.at(start-1) != '(' || s.at(end) != ')' || !digit.has(s.at(start-3)))
}
