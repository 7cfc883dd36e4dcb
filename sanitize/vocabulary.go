package sanitize

import (
	"iter"
	"strings"
)

// commonWords make a run of words a sentence, and are never a name.
var commonWords = words(`a an the this that these those it its is are was were be been being has have had do does did doesn don isn
	can cannot could couldn may might must should will would won not no nor of in on at to for from by with without within into as
	and or but if because while when where which who than then there here you your we our they their i my me all any some each
	only already still too very more most please again after before during until since due such via per also just exists exist
	named called using used given specified requested provided now yet so either both other another same own`)

// faultWords are what error codes and messages are made of.
var faultWords = words(`error errors err exception fault fail failed failure failing fatal panic warning warn invalid illegal bad wrong
	incorrect malformed unknown undefined unexpected unsupported unrecognized unavailable unauthorized unauthenticated unreachable
	unprocessable unimplemented unhandled unable uncaught forbidden denied refused rejected declined blocked banned revoked expired
	exceeded exhausted insufficient missing required limit limited limits ratelimited ratelimit throttled throttling quota overloaded
	overflow busy timeout timed timedout deadline cancelled canceled aborted abort reset closed broken conflict duplicate violation
	mismatch corrupt corrupted deadlock locked disabled suspended inactive deactivated deprecated gone found not no too cannot
	already retry retryable transient temporary temporarily slow internal precondition permission loading readonly stale empty
	interrupted terminated killed crash evicted backoff incomplete truncated ambiguous restricted archived unverified unhealthy
	serialization truncation shutdown hang lost refusal fraudulent weak success ok pending null nil none true false`)

// technicalWords make up the names of API parameters, headers, types and settings, which are nobody's data.
var technicalWords = words(`max min top p k n token tokens completion completions output input prompt message messages content contents
	role roles tool tools call calls use result results choice choices function functions model models temperature stream streaming
	stop sequences response responses format json schema object array string str int integer float number boolean bool bytes dict list
	tuple type types text image images url uri file files audio video data system user assistant developer reasoning effort thinking
	budget cache control filter policy safety length context window size count index id ids name value key keys properties items
	additional parameters parameter params arguments args strict auto default any enum frequency presence penalty logprobs seed
	parts part generation config options option metadata body header headers query path method version api beta alpha chat embeddings
	generate create read write update delete get post put patch head list watch connect request requests per minute min second sec
	hour day month rate retry after authorization bearer accept encoding agent host origin application http https tcp udp ip io i o
	tls ssl dns grpc rpc net utf ascii latin base sha md uuid date time timestamp timestamptz interval numeric bigint smallint varchar
	char jsonb bytea real inet money bit decimal double precision character varying zone nan inf self signed proxy socket pipe server client service
	connection pool transaction session status code reason detail details public main master latest head on off up down out
	only fast forward forwards non pre re sub multi side level based wide end set v x demand free tier paid global x509 oauth
	apps batch pods jobs secrets nodes deployments services configmaps namespaces linux windows darwin amd arm unix
	select insert where from order group by values offset row rows scram plain stdin stdout stderr module anonymous line cross zero whole foreign half round keep password field clause reference definition
	thought signature binary executable program process library package plugin driver certificate address`)

// knownWords are those of the three sets above.
var knownWords = words("", commonWords, faultWords, technicalWords)

// programs are commands whose names explain an exit code.
var programs = words(`sh bash zsh dash cmd powershell pwsh env sudo git gh curl wget ssh scp rsync npm npx yarn pnpm node deno bun
	python python3 pip pip3 uv poetry pytest go cargo make java mvn gradle dotnet ruby bundle php composer docker podman kubectl
	helm terraform aws gcloud az psql pg_dump pg_restore mysql sqlite3 redis-cli grep rg sed awk jq tar gzip unzip cat ls cp mv rm
	mkdir chmod find diff timeout ffmpeg apt apt-get tsc eslint gcc runc`)

var modelFamilies = words(`gpt chatgpt o1 o3 o4 claude gemini gemma llama codellama mistral mixtral devstral codestral ministral
	pixtral magistral qwen qwq deepseek grok phi kimi glm sonar whisper dall embedding embed nova titan imagen veo sora
	davinci minimax nemotron jamba tts`)

// subwords yields the lower-case words of a name in snake, kebab, dotted or camel case.
func subwords(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		folded := name
		if upper.any(name) {
			folded = lowerASCII(name)
		}
		for i := 0; i < len(name); {
			start := i
			capitals := upper.prefixLen(name[i:])
			small := lower.prefixLen(name[i+capitals:])
			if capitals > 1 && small > 0 {
				capitals, small = capitals-1, 0 // the last capital starts the next word
			}
			if i += capitals + small; i == start {
				i++
			} else if !yield(folded[start:i]) {
				return
			}
		}
	}
}

func hasSubword(name string, set wordSet) bool {
	for word := range subwords(name) {
		if set.has(word) {
			return true
		}
	}
	return false
}

// isErrorCode recognises the names that only errors have: ECONNRESET, RATE_LIMITED, ValueError.
func isErrorCode(name string) bool {
	switch {
	case len(name) > 2*maxWordLen || !dottedName.all(name):
		return false
	case strings.HasSuffix(name, "Error"), strings.HasSuffix(name, "Exception"):
		return true
	case upperWordChars.all(name):
		return (name != "" && name[0] == 'E' && len(name) > 4 && !strings.HasPrefix(name, "EM")) || hasSubword(name, faultWords)
	}
	return false
}

// isDiagnostic reports whether a name speaks of a fault, like channel_not_found or SlowDown.
func isDiagnostic(name string) bool {
	return isErrorCode(name) || (hasSubword(name, faultWords) && !isRandom(name))
}

// isTechnical reports whether a name is wholly of technical words, like max_tokens or messages[0].content.
func isTechnical(name string) bool {
	if name != "" && lower.all(name) {
		return knownWords.has(name)
	}
	if longestRun(name, digit) > 3 || unusual.any(name) {
		return false
	}
	for word := range subwords(name) {
		if !knownWords.has(word) {
			return false
		}
	}
	return true
}

func isModelName(name string) bool {
	return hasSubword(name, modelFamilies) || matchesShape(name, "o9-")
}

// isSentence reports whether lower-case text is several words, one of them common or about a fault.
func isSentence(text string) bool {
	if !strings.Contains(text, " ") {
		return false
	}
	count := 0
	for word := range strings.FieldsSeq(text) {
		word = strings.Trim(word, ".,:;!?()")
		if count++; count > 4 || commonWords.has(word) || faultWords.has(word) {
			return true
		}
	}
	return false
}

// isIdentifier reports whether a bare word is spelt as only a name would be.
func isIdentifier(word string) bool {
	switch {
	case lower.all(word) || !letter.any(word) || isErrorCode(word):
		return false
	case strings.ContainsAny(word, "_$"):
		return true
	case isQuantity(word) || isTechnical(word) || isModelName(word):
		return false
	case digit.any(word), strings.ContainsAny(word, "./:"):
		return true
	case strings.Contains(word, "-"):
		return !isDiagnostic(word)
	}
	return lower.has(word[0]) && upper.any(word) && !isDiagnostic(word)
}

var quantityChar = digit.plus(".,-+%hmsunKMGTkBbi")

// isQuantity recognises 30, 1.5s, 6m0s and 512Mi.
func isQuantity(word string) bool {
	return word != "" && digit.has(word[0]) && quantityChar.all(word)
}

var (
	// reservedPrefixes start only the names of a database's own settings and built-ins.
	reservedPrefixes = words("pg wal innodb sql sqlite mysql autovacuum vacuum lc max maxmemory")
	settingWords     = words(`work mem shared buffers hot standby feedback idle statement lock search temp maintenance synchronous commit
		superuser reserved connections isolation conforming strings damaged pages zero caching native password full information
		preload libraries level concat len recovery ping pre recycle require secure transport`)
)

// isSetting recognises the lower-case names that a database's hints refer to, like work_mem.
func isSetting(name string) bool {
	prefix, _, joined := strings.Cut(name, "_")
	if reservedPrefixes.has(prefix) {
		return true
	}
	for word := range strings.SplitSeq(name, "_") {
		if !settingWords.has(word) && !isTechnical(word) {
			return false
		}
	}
	return joined && hasSubword(name, settingWords)
}
