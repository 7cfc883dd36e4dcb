package sanitize

import "strings"

// How much a value must look like a credential, given what its key says.
type evidence int

const (
	notSecret evidence = iota
	anyValue           // password=…
	plausible          // api_key=…
	random             // token=…, which may as well be a parser's token or a secret's name
)

var (
	passwordWords = words("password passwd pwd passphrase pgpassword passcode requirepass")
	// keyOwners make "key" a credential, and not a cache key or a primary key.
	keyOwners = words(`api access secret private account subscription license master signing encryption auth app
		application shared functions admin routing integration consumer service session hmac`)
	tokenOwners = words(`access refresh auth api bearer id session security bot oauth private personal app vault
		github gitlab slack npm hf ci job user service admin`)
	// notCredentials make "token" or "secret" a cursor, an id or a piece of syntax.
	notCredentials = words(`page next continuation pagination idempotency idempotent idem client request sync resume cancel
		cancellation lock fencing unexpected start starting change task max stop eos bos pad per upload csrf xsrf retry`)
	// statusWords stand where a password would, and say something about it.
	statusWords = words(`yes no true false null nil none undefined empty blank required missing invalid incorrect wrong expired
		redacted hidden masked filtered removed secret password string str set unset unknown optional field denied
		mismatch failed error eof unauthorized forbidden timeout changed provided sensitive omitted xxx xxxx xxxxx xxxxxx`)
	authSchemes = words("bearer basic token bot digest negotiate ntlm apikey api-key key oauth ssws sharedkey splunk geniekey")
)

func (s *scanner) secretKey(f field) (evidence, label) {
	inQuery := f.assigned && (s.at(f.keyStart-1) == '?' || s.at(f.keyStart-1) == '&')
	switch f.last {
	case "pass", "pw":
		if f.structured && f.prev != "by" && f.prev != "first" && f.prev != "proxy" {
			return plausible, labelPassword
		}
	case "apikey", "accesskey", "secretkey", "privatekey", "accountkey", "appkey":
		return plausible, labelAPIKey
	case "key", "appid":
		if keyOwners[f.prev] {
			return plausible, labelAPIKey
		} else if inQuery && f.prev == "" {
			return random, labelAPIKey
		}
	case "secret", "clientsecret":
		if f.assigned || len(f.key) > len(f.last) {
			return plausible, labelAPIKey
		}
		return random, labelAPIKey
	case "accesstoken", "authtoken", "refreshtoken", "apitoken", "authorization":
		return plausible, labelToken
	case "token":
		if tokenOwners[f.prev] || (inQuery && f.prev == "") || (f.assigned && upperWordChars.all(f.key)) {
			return plausible, labelToken
		} else if !notCredentials[f.prev] {
			return random, labelToken
		}
	case "auth", "credential", "credentials", "assertion":
		return random, labelToken
	case "sig", "signature":
		if f.assigned {
			return plausible, labelSignature
		}
	default:
		if strings.HasPrefix(f.last, "p") && passwordWords[f.last] || strings.HasSuffix(f.last, "password") {
			return anyValue, labelPassword
		}
	}
	return notSecret, ""
}

var (
	bareSecret   = allBut(" \t\n\"'`,;&<>)]}")
	barePassword = allBut(" \t\n\"'`;<")
)

func (s *scanner) findSecretFields() {
	for f, ok := s.nextField(0); ok; {
		resume := f.start
		if need, l := s.secretKey(f); need != notSecret {
			resume = max(resume, s.markSecretValue(f, need, l))
		}
		f, ok = s.nextField(resume)
	}
}

// markSecretValue returns the end of what it marked, or 0.
func (s *scanner) markSecretValue(f field, need evidence, l label) int {
	start := f.start
	if s.at(start) == '[' && quoteMark.has(s.at(start+1)) {
		start++ // a header's list of values
	}
	q, quoted := s.quotedAt(start)
	if quoted || quoteMark.has(s.at(start)) {
		start++
	}
	if scheme := s.skipAtMost(start, base64URL, 10); s.at(scheme) == ' ' && need != anyValue && authSchemes[s.lower[start:scheme]] {
		start = scheme + 1
	}
	set := bareSecret
	if need == anyValue {
		set = barePassword
	}
	end := s.trimEnd(start, s.skipAtMost(start, set, keyProbe), fullStop)
	switch {
	case need != anyValue:
		if !isCredential(s.text[start:end], s.text[end:], need) {
			return 0
		}
	case quoted:
		if s.isPassword(q.start, q.end) && !isSentence(s.lower[q.start:q.end]) {
			s.mark(q.start, q.end, l)
			return q.end
		}
		return 0
	case f.assigned && blank.has(s.at(f.start-1)) && !blank.has(s.at(f.keyStart+len(f.key))):
		return 0 // "password= dbname=x" has none
	default:
		end = s.passwordEnd(start, end)
		value := s.text[start:end]
		if !s.isPassword(start, end) || f.key == "PWD" && value[0] == '/' {
			return 0
		}
		if !f.assigned && !(f.structured && s.standsAlone(end)) && !isCredential(value, "", plausible) && !hasDigitAndLetter(value) {
			return 0
		}
	}
	if end-start >= keyProbe-1 {
		end = s.skip(end, set)
	}
	s.mark(start, end, l)
	return end
}

var passwordTrail = chars(".,)]}")

// passwordEnd leaves out the next parameter of a query, and the punctuation of what encloses the field.
func (s *scanner) passwordEnd(start, end int) int {
	for i := s.index(start, end, "&"); i >= 0; i = s.index(i+1, end, "&") {
		if name := s.skipAtMost(i+1, wordChar, maxWordLen); name > i+1 && s.at(name) == '=' {
			return i
		}
	}
	if s.at(start) == '{' && s.at(end-1) == '}' || placeholderLen(s.text[start:end]) > 0 {
		return end
	}
	return s.trimEnd(start, end, passwordTrail)
}

func (s *scanner) isPassword(start, end int) bool {
	value := s.text[start:end]
	return len(value) >= 3 && alnum.any(value) && !isStandIn(value) && !isMasked(value, s.text[end:]) &&
		!statusWords[strings.TrimRight(s.lower[start:end], ":!")] && !strings.HasSuffix(value, ":") && !isErrorCode(value)
}

// isStandIn recognises a variable, a template or another tool's redaction in a value's place.
func isStandIn(value string) bool {
	switch rest := value[1:]; value[0] {
	case '<', '[', '(':
		return !digit.any(rest) || placeholderLen(value) > 0
	case '{':
		return !digit.any(rest) || strings.HasPrefix(rest, "{")
	case '$':
		return strings.HasPrefix(rest, "{") || strings.HasPrefix(rest, "(") || digit.all(rest) || upperWordChars.all(rest)
	case '%', ':', '@':
		return strings.HasPrefix(rest, "(") || lowerWordChars.all(rest) || matchesShape(rest, "p9")
	}
	if len(value) > maxWordLen {
		return false
	}
	value = lowerASCII(value)
	return strings.HasPrefix(value, "your") || strings.Contains(value, "redacted") || strings.Contains(value, "placeholder") ||
		strings.HasPrefix(value, "process.env") || strings.HasPrefix(value, "os.environ") || strings.HasPrefix(value, "os.getenv")
}

var credentialChar = paddedBase64.plus(".~:%|!$*@#^")

// isCredential judges the start of a value that its context says may be one.
func isCredential(value, after string, need evidence) bool {
	if len(value) < 8 || !credentialChar.all(value) || isStandIn(value) || isMasked(value, after) ||
		strings.Contains(value, "://") || strings.HasPrefix(value, "arn:") || isTimestamp(value) || isErrorCode(value) {
		return false
	}
	if value[0] == '/' && strings.ContainsAny(value, ".-_") || strings.HasPrefix(value, "projects/") {
		return false // where the credential is kept
	}
	if need == random {
		return len(value) >= 16 && isRandom(value) && !isUUID(value) && !strings.HasPrefix(value, "tok_") &&
			(longestRun(value, alnum) >= 12)
	}
	return hasDigitAndLetter(value) || (len(value) >= 16 && (isRandom(value) || lower.all(value) || digit.all(value)))
}

func isTimestamp(value string) bool { return matchesShape(value, "9999-99-99") }

func hasDigitAndLetter(value string) bool { return digit.any(value) && letter.any(value) }

func longestRun(text string, set *charset) int {
	longest := 0
	for i := 0; i < len(text); i++ {
		n := set.prefixLen(text[i:])
		longest, i = max(longest, n), i+n
	}
	return longest
}
