package parse

import (
	"slices"
	"strings"

	"github.com/recourse-svc/recourse/registry"
)

// member is a name with a value, from JSON or from text that prints a structure.
type member struct {
	name  string // as written
	key   string // see nameKey
	value string
	// own is set for the payload's own members, as opposed to what it quotes.
	own bool
	// inText is set if the value was cut from running text.
	inText bool
}

// echoKeys name the parts of an error that repeat the request.
var echoKeys = setOf(`request req config params parameters arguments input inputvalue sql query variables
	bindings values requestbody requestbodyvalues requestheaders requestoptions rejectedvalue`)

var (
	statusKeys = setOf(`status statuscode httpstatus httpstatuscode httpcode responsecode responsestatus
		responsestatuscode upstreamstatus originalstatuscode`)
	codeKeys = setOf(`code errorcode errcode codename subcode errorsubcode cardcode declinecode exceptionname
		xamznerrortype xmserrorcode errornumber vendorcode apierrorcode`)
	kindKeys = setOf(`type errortype reason error errors err errorname blockreason finishreason stopreason donereason
		nativefinishreason exceptiontype`)
	messageKeys = setOf(`message body errormessage`)
	exitKeys    = setOf(`exitcode exitstatus returncode exit`)
	grpcKeys    = setOf(`grpccode grpcstatus grpcstatuscode`)
	stateKeys   = setOf(`sqlstate pgcode sqlstatecode`)
	processKeys = setOf(`stderr stdout cmd command killed spawnargs`)
	replyKeys   = setOf(`body response responsebody headers responseheaders iserror content result data error jsonrpc ok`)
	// databaseKeys are members that only database drivers' errors have.
	databaseKeys = setOf(`routine sqlmessage pgerror sqlstate`)
	foreignKeys  = setOf(`codename errno errmsg msg type fbtraceid success subcode errorsubcode`)
)

func (e *evidence) readLeaf(l leaf) {
	e.leaves++
	if l.repeats && !l.quoted && e.pendingHeader == "" { // a list of numbers is data
		return
	}
	value := strings.TrimSpace(l.value)
	if len(l.path) == 0 {
		e.readBareValue(value)
		e.readText(l.value)
		return
	}
	name := l.path[len(l.path)-1]
	m := member{name: name, key: nameKey(name), value: value, own: isOwn(l.path)}
	if l.quoted || (value != "null" && value != "{}") {
		e.noteShape(nameKey(l.path[0]), true)
	}
	if m.key == "command" || m.key == "cmd" {
		e.readCommand(value)
		return
	}
	// Telegram alone puts its own hint under "parameters".
	if m.key != "retryafter" && echoes(l.path) {
		return
	}
	e.readMember(e.withParent(m, l.path))
	switch {
	case messageKeys[m.key]:
		e.readBareMessage(value)
	case !l.quoted, isDigits(value): // a length or a line number leads no message
		return
	case strings.HasSuffix(parentKey(l.path), "headers") && m.key != "grpcmessage":
		return
	}
	e.readText(l.value)
}

func parentKey(path []string) string {
	if len(path) < 2 {
		return ""
	}
	return nameKey(path[len(path)-2])
}

// echoes reports whether a path lies in an echo of the request. Long paths are
// judged by their ends, so that a leaf's cost does not grow with its depth.
func echoes(path []string) bool {
	const reach = 5
	isEcho := func(name string) bool { return echoKeys[nameKey(name)] }
	head := min(len(path), reach)
	return slices.ContainsFunc(path[:head], isEcho) || slices.ContainsFunc(path[max(head, len(path)-reach):], isEcho)
}

// isOwn reports whether a path leads to a member of the error or of its reply.
func isOwn(path []string) bool {
	return len(path) == 1 || (len(path) == 2 && slices.Contains([]string{"error", "response", "err"}, nameKey(path[0])))
}

// withParent completes a member whose name stands apart from its value: headers
// as a list of pairs, and a protobuf duration's parts.
func (e *evidence) withParent(m member, path []string) member {
	parent := parentKey(path)
	if parent == "retrydelay" {
		m.key = parent + m.key
		return m
	}
	inPair := strings.HasSuffix(m.key, "headers") || (strings.HasSuffix(parent, "headers") && (m.key == "name" || m.key == "key" || m.key == "value"))
	if !inPair {
		return m
	}
	if name := e.pendingHeader; name != "" {
		e.pendingHeader = ""
		return member{name: name, key: nameKey(name), value: m.value}
	}
	if isHintKey(nameKey(m.value)) {
		e.pendingHeader = m.value
	}
	return member{}
}

// noteShape records what a member's presence says about the kind of payload.
func (e *evidence) noteShape(key string, top bool) {
	e.processShaped = e.processShaped || processKeys[key]
	e.grpcShaped = e.grpcShaped || key == "details" || key == "metadata"
	e.hasMetadata = e.hasMetadata || key == "metadata"
	e.foreignShaped = e.foreignShaped || (top && foreignKeys[key])
	e.database = e.database || databaseKeys[key]
	e.rpcEnvelope = e.rpcEnvelope || key == "jsonrpc"
	e.answered = e.answered || (top && replyKeys[key])
}

func (e *evidence) readMember(m member) {
	e.noteShape(m.key, m.own)
	if isHintKey(m.key) {
		e.hints.readMember(m)
		return
	}
	if m.inText {
		m.value = codeInText(m.value)
	}
	switch {
	case m.value == "":
	case statusKeys[m.key]:
		e.readStatus(m)
	case codeKeys[m.key]:
		e.readCode(m)
	case kindKeys[m.key]:
		e.readKind(m)
	case exitKeys[m.key]:
		e.addExit(m.value, m.own)
	case stateKeys[m.key]:
		e.addSQLState(m.value)
	case grpcKeys[m.key]:
		if name, ok := registry.GRPCName(strings.TrimPrefix(m.value, "StatusCode.")); ok {
			e.grpc.add(name)
		}
	case m.key == "errno":
		e.readErrno(m.value)
	case m.key == "signal":
		e.addSignal(m.value)
	case m.key == "port":
		e.database = e.database || databasePorts[m.value]
	case m.key == "name" && m.own, m.key == "number":
		e.addVendor(m.value, looseWord)
	}
}

// codeInText returns the code that a value in running text starts with. A word
// that a sentence goes on from, as in "error: connection refused", is none.
func codeInText(value string) string {
	end := 0
	for end < len(value) && (isWordByte(value[end]) || strings.IndexByte(".#/-", value[end]) >= 0) {
		end++
	}
	code, rest := strings.TrimRight(value[:end], "./-"), value[end:]
	number := isDigits(strings.TrimPrefix(code, "-"))
	if number && measures(rest) {
		return ""
	}
	goesOn := len(rest) > 1 && rest[0] == ' ' && !strings.HasPrefix(rest, " desc =")
	if goesOn && !number && !isCodeShaped(code) {
		return ""
	}
	return code
}

func (e *evidence) readStatus(m member) {
	number := leadingDigits(m.value)
	switch rest := m.value[len(number):]; {
	case isStatus(number) && (rest == "" || rest == ".0" || rest[0] == ' '):
		e.addStatus(number, m)
	case number == "":
		e.readStatusWord(m.value)
	case rest == "" && len(number) <= 3 && m.own && number != "0":
		e.smallCode, e.smallCodeIsOwn = number, true
	}
}

func (e *evidence) addStatus(status string, m member) {
	switch {
	case status > "103" && status < "200": // no status, but a common exit code
		e.smallCode, e.smallCodeIsOwn = status, m.own
	case m.own && (statusKeys[m.key] || len(e.http) == 0):
		e.http.lead(status)
	default:
		e.http.add(status)
	}
}

func (e *evidence) readStatusWord(word string) {
	word = word[strings.LastIndexByte(word, '.')+1:]
	// In lower case, "cancelled" or "unknown" is the state of a job or an order.
	if name, ok := registry.GRPCName(word); ok && isUpper(word[0]) && name != "OK" {
		e.grpc.add(name)
	} else if status := statusByName[nameKey(word)]; status != "" {
		e.http.add(status)
	} else if isCodeShaped(word) {
		e.addVendor(word, kindMember)
	}
}

// readCode reads a code of no stated protocol by its shape.
func (e *evidence) readCode(m member) {
	code := m.value
	if m.key == "xamznerrortype" {
		code, _, _ = strings.Cut(code, ":")
	}
	e.addVendor(code, codeMember)
	if len(code) == 5 && m.key != "errcode" && sqlStateShape.MatchString(code) && e.maybeSQLState.strength < codeMember {
		e.maybeSQLState = vendorCode{code, codeMember}
	}
	name, isGRPC := registry.GRPCName(strings.TrimPrefix(code, "StatusCode."))
	switch {
	case isRPCCode(code) || (e.rpcEnvelope && len(code) <= 10 && isDigits(strings.TrimPrefix(code, "-"))):
		e.jsonrpc.add(code)
	case isStatus(code) && (code >= "400" || m.own):
		e.addStatus(code, m)
	case isDigits(code):
		if len(code) <= 3 && m.key == "code" && (e.smallCode == "" || m.own) {
			e.smallCode, e.smallCodeIsOwn = code, m.own
		}
	case isGRPC && name != "OK":
		e.grpc.add(name)
	case hasPrefixFold(code, "http") && isKnownStatus(strings.TrimLeft(code[4:], "_-")):
		e.addStatus(code[len(code)-3:], m)
	case errnoNames[strings.ToUpper(code)]:
		e.errno.add(strings.ToUpper(code))
	case !m.inText && !isCodeWord(code):
		e.readBareMessage(code)
	}
}

func (e *evidence) readKind(m member) {
	code := m.value[strings.LastIndexByte(m.value, '#')+1:]
	switch {
	case isDigits(strings.TrimPrefix(code, "-")):
		if !m.inText && m.key == "error" {
			e.readCode(m)
		}
	case m.inText && !isCodeShaped(code):
		e.addVendor(code, looseWord)
	case !strings.ContainsAny(code, "/:"):
		e.addVendor(code, kindMember)
	}
}

// readBareValue reads a payload that is nothing but a code, or starts with one.
func (e *evidence) readBareValue(value string) {
	if value := strings.TrimRight(value, ":."); isCodeWord(value) {
		if value == "1" { // alone, far likelier a process's than gRPC's CANCELLED
			e.exit.add(value)
			return
		}
		if value == "Aborted" { // a shell's or a client's word, not gRPC's conflict
			return
		}
		e.readCode(member{key: "code", value: value, own: true})
		if len(e.vendor) == 1 && !isCodeShaped(value) && !isDigits(value) {
			e.vendor[0].strength = looseWord
		}
		return
	}
	if word := leadingWord(value); isCodeShaped(word) && hasAnyPrefix(value[len(word):], ": ", " - ") {
		if strings.ContainsAny(word, "_0123456789") {
			e.addVendor(word, kindMember)
		} else { // as likely an exception's class or a label
			e.addVendor(word, looseWord)
		}
	}
	e.readBareMessage(value)
}

// readBareMessage reads the word that leads a message, as in "Throttling: Rate
// exceeded". One shaped like a code needs no help: matching finds it anywhere.
func (e *evidence) readBareMessage(message string) {
	word := leadingWord(message)
	rest := message[len(word):]
	if word == "" || (rest != "" && rest[0] != ':') {
		return
	}
	// connect-go prints "unavailable: …".
	if name, ok := registry.GRPCName(word); ok && word[0] >= 'a' && rest != "" && name != "OK" && name != "UNKNOWN" {
		e.maybeGRPC.add(name)
	}
	if !isCodeShaped(word) {
		e.addVendor(word, looseWord)
	}
}
