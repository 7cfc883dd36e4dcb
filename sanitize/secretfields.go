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
	// keyOwners make "key" a credential, and not a cache key or a primary key.
	keyOwners = words(`api access secret private account subscription license master signing encryption auth app
		application shared functions admin routing integration consumer service session hmac`)
	tokenOwners = words(`access refresh auth api bearer id session security bot oauth private personal app vault
		github gitlab slack npm hf ci job user service admin`)
	passwordOwners = words("db database pg mysql redis mongo smtp mail ftp ssh sudo become vault auth email store keystore admin root user")
	secretOwners   = words("jwt client app api session cookie auth webhook signing")
	// plainKeys make "key" an id, or one that may be shown.
	plainKeys = words("cache primary foreign partition sort row object s3 file dedup public publishable site anon project issue")
	// notCredentials make "token" or "secret" a cursor, an id or a piece of syntax.
	notCredentials = words(`page next continuation pagination idempotency idempotent idem client request sync resume cancel
		cancellation lock fencing unexpected start starting change task max stop eos bos pad per upload csrf xsrf retry`)
	// statusWords stand where a password would, and say something about it.
	statusWords = words(`yes no true false null nil none undefined empty blank required missing invalid incorrect wrong expired
		redacted hidden masked filtered removed secret password string str set unset unknown optional field denied
		mismatch failed error eof unauthorized forbidden timeout changed provided sensitive bytes await value omitted xxx xxxx xxxxx xxxxxx`)
	authSchemes = words("bearer basic token bot digest negotiate ntlm apikey api-key key oauth ssws sharedkey splunk geniekey")
)

// A secretWord is a kind of last word that the key of a credential has.
type secretWord int

const (
	noSecretWord secretWord = iota
	wordPassword
	wordPass
	wordAPIKey
	wordKey
	wordSecret
	wordAccessToken
	wordToken
	wordAuth
	wordSignature
	wordCode
	// wordQualifier may follow the others, as in SECRET_KEY_BASE.
	wordQualifier
)

var secretWords = byWord(map[secretWord]string{
	wordPassword:    "passwd pwd passphrase passcode requirepass",
	wordPass:        "pass pw",
	wordAPIKey:      "apikey accesskey secretkey privatekey accountkey appkey",
	wordKey:         "key appid",
	wordSecret:      "secret clientsecret",
	wordAccessToken: "accesstoken authtoken refreshtoken apitoken authorization",
	wordToken:       "token",
	wordAuth:        "auth credential credentials assertion",
	wordSignature:   "sig signature",
	wordCode:        "code verifier",
	wordQualifier:   "base b64 base64 1 2 v1 v2 prod live dev staging old new",
})

// secretWordBefore judges the key that ends at end, and returns the end of its telling word.
func (s *scanner) secretWordBefore(end int) (secretWord, int) {
	start := s.subwordStart(end)
	word := secretWordOf(s.lower[start:end])
	if word != wordQualifier {
		return word, end
	}
	if s.at(start-1) != '_' {
		return noSecretWord, end
	}
	end = start - 1
	return secretWordOf(s.lower[s.subwordStart(end):end]), end
}

func secretWordOf(last string) secretWord {
	if strings.HasSuffix(last, "password") {
		return wordPassword
	}
	return secretWords.get(last)
}

// secretKey says what a field holds, given the kind of its key's last word.
func (s *scanner) secretKey(f *field, word secretWord) (evidence, label) {
	if s.at(f.keyStart-1) == '/' && !f.assigned {
		return notSecret, "" // a path, as in "/etc/passwd: permission denied"
	}
	inQuery := f.assigned && (s.at(f.keyStart-1) == '?' || s.at(f.keyStart-1) == '&')
	isVariable := f.assigned && f.prev != "" && upperWordChars.all(strings.TrimRight(f.key, digitBytes))
	switch word {
	case wordPassword:
		return anyValue, labelPassword
	case wordPass:
		if passwordOwners.has(f.prev) && f.structured {
			return anyValue, labelPassword
		} else if f.structured && (f.key != "PASS" || f.assigned || quoteMark.has(s.at(f.start))) && f.prev != "by" && f.prev != "first" && f.prev != "proxy" {
			return plausible, labelPassword
		}
	case wordAPIKey:
		return plausible, labelAPIKey
	case wordKey:
		if keyOwners.has(f.prev) {
			return plausible, labelAPIKey
		} else if inQuery && f.prev == "" || isVariable && !notCredentials.has(f.prev) && !plainKeys.has(f.prev) {
			return random, labelAPIKey
		}
	case wordSecret:
		if isVariable && secretOwners.has(f.prev) {
			return anyValue, labelAPIKey
		} else if f.assigned || len(f.key) > len(f.last) {
			return plausible, labelAPIKey
		}
		return random, labelAPIKey
	case wordAccessToken:
		return plausible, labelToken
	case wordToken:
		if tokenOwners.has(f.prev) || (inQuery && f.prev == "") || (f.assigned && upperWordChars.all(f.key)) {
			return plausible, labelToken
		} else if !notCredentials.has(f.prev) {
			return random, labelToken
		}
	case wordAuth:
		return random, labelToken
	case wordSignature:
		if f.assigned && !s.has(f.start, "sig") { // not a signal
			return plausible, labelSignature
		}
	case wordCode:
		if f.key == "code" && inQuery || f.prev == "code" && f.last == "verifier" { // OAuth, and Azure Functions' keys
			return random, labelToken
		}
	}
	return notSecret, ""
}

var (
	bareSecret   = allBut(" \t\n\"'`,;&<>)]}")
	barePassword = allBut(" \t\n\"'`;<")
)

func (s *scanner) findSecretFields() {
	resume := 0
	for _, separator := range s.separators {
		i := int(separator)
		if i < resume {
			continue
		}
		end, _ := s.keyEnd(i)
		word, end := s.secretWordBefore(end)
		if word == noSecretWord {
			continue
		}
		if f, ok := s.fieldAt(i); ok {
			f.prev, f.last = s.lastWords(end)
			if need, l := s.secretKey(&f, word); need != notSecret {
				resume = s.markSecretValue(&f, need, l)
			}
		}
	}
}

const longestScheme = 20

var schemeChar = letter.plus("-")

// markSecretValue returns the end of what it marked, or 0.
func (s *scanner) markSecretValue(f *field, need evidence, l label) int {
	start := f.start
	if s.at(start) == '[' && (quoteMark.has(s.at(start+1)) || s.at(start-1) == ':' && need != anyValue && !s.inPlaceholder(start+1)) {
		start++ // a header's list of values
	}
	if need == anyValue {
		return s.markPasswordValue(f, start, l)
	}
	start = s.skipAtMost(start, quoteMark, 1)
	if scheme := s.skipAtMost(start, schemeChar, longestScheme); s.at(scheme) == ' ' {
		if authSchemes.has(s.lower[start:scheme]) {
			start = scheme + 1
		} else if f.last == "authorization" && upper.has(s.at(start)) { // a vendor's own scheme
			start, need = scheme+1, random
		}
	}
	end := s.trimEnd(start, s.skipAtMost(start, bareSecret, keyProbe), fullStop)
	if !isCredential(s.text[start:end], s.text[end:], need) || (start == f.start && isExpression(s.text[start:end])) {
		return 0
	}
	end = s.trimEnd(start, s.skip(end, bareSecret), fullStop)
	s.mark(start, end, l)
	return end
}

func (s *scanner) markPasswordValue(f *field, start int, l label) int {
	if q, ok := s.quotedAt(start); ok {
		// A form's validation error sits under the same key as the password would.
		if !s.isPassword(q.start, q.end) || (!f.assigned && isSentence(s.lower[q.start:q.end]) && s.readsAsMessage(q.start)) {
			return 0
		}
		s.mark(q.start, q.end, l)
		return q.end
	}
	if end := s.connectionValueEnd(f); end > 0 {
		// Braces are a template's, as in {password}, unless they hold what a name cannot.
		if s.isPassword(start, end) || s.at(start) == '{' && strings.ContainsAny(s.text[start:end], "; ") && s.isPassword(start+1, end-1) {
			s.mark(start, end, l)
			return end
		}
	}
	if f.assigned && blank.has(s.at(f.start-1)) && !blank.has(s.at(f.keyStart+len(f.key))) && s.at(f.start-2) != '>' {
		return 0 // "password= dbname=x" has none
	}
	start = s.skipAtMost(start, quoteMark, 1)
	limit := s.skipAtMost(start, barePassword, keyProbe)
	end := s.passwordEnd(start, limit)
	value := s.text[start:end]
	isSetting := f.assigned || (f.structured && s.standsAlone(end))
	if !s.isPassword(start, end) || isExpression(s.text[start:limit]) || (f.key == "PWD" && value[0] == '/') || (!isSetting && !hasDigitAndLetter(value)) {
		return 0
	}
	if end-start > keyProbe/2 && s.index(end, limit, "&") < 0 {
		end = s.skip(end, barePassword)
	}
	s.mark(start, end, l)
	return end
}

// connectionValueEnd reads a value of an ODBC or ADO connection string, which may hold spaces
// and, in braces, semicolons. It returns 0 for any other field.
func (s *scanner) connectionValueEnd(f *field) int {
	if !f.assigned || s.at(f.keyStart-1) != ';' {
		return 0
	}
	if s.at(f.start) == '{' {
		if end := s.skipAtMost(f.start+1, inBraces, keyProbe); s.at(end) == '}' {
			return end + 1
		}
	}
	if end := s.skipAtMost(f.start, inConnectionValue, maxWordLen); s.at(end) == ';' && letter.has(s.at(end+1)) {
		return end
	}
	return 0
}

var (
	inBraces          = allBut("{}\n")
	inConnectionValue = allBut(";\n\"'")
)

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
