package loop

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/recourse-svc/recourse/sanitize"
)

// digest identifies its parts without holding them.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

func absent(raw json.RawMessage) bool {
	raw = bytes.TrimSpace(raw)
	return len(raw) == 0 || string(raw) == "null"
}

// leaf is one scalar of a JSON value.
type leaf struct {
	// path holds the names that lead to it, joined by dots; name is the last.
	path, name string
	value      string
	inArray    bool
}

// maxPath keeps deep nesting and long names from multiplying a body's size.
const maxPath = 64

// leaves flattens JSON so that key order, spacing, the spelling of numbers and
// JSON sent as a string (as models write arguments) make no difference.
func leaves(raw json.RawMessage) []leaf {
	value, ok := decode(raw)
	if !ok {
		return []leaf{{value: string(raw)}}
	}
	return flatten(nil, leaf{}, value)
}

func decode(raw []byte) (value any, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	return value, json.Valid(raw) && decoder.Decode(&value) == nil
}

func flatten(out []leaf, at leaf, value any) []leaf {
	switch v := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			path := strings.TrimPrefix(at.path+"."+name, ".")
			if len(path) > maxPath {
				path = digest(path) + "." + name[max(0, len(name)-maxPath/2):]
			}
			out = flatten(out, leaf{path: path, name: path[strings.LastIndexByte(path, '.')+1:], inArray: at.inArray}, v[name])
		}
		return out
	case []any:
		at.inArray = true
		for _, item := range v {
			out = flatten(out, at, item)
		}
		return out
	case string:
		at.value = strings.TrimSpace(v)
		if strings.HasPrefix(at.value, "{") || strings.HasPrefix(at.value, "[") {
			if inner, ok := decode([]byte(at.value)); ok {
				return flatten(out, at, inner)
			}
		}
	case json.Number:
		at.value = plainNumber(v)
	case bool:
		at.value = strconv.FormatBool(v)
	default:
		at.value = "null"
	}
	return append(out, at)
}

// plainNumber spells 1.0 and 1e0 as 1. Integers stay as they are, since a
// float would merge neighbouring 64-bit ids.
func plainNumber(n json.Number) string {
	if f, err := n.Float64(); err == nil && strings.ContainsAny(n.String(), ".eE") {
		return strconv.FormatFloat(f, 'g', -1, 64)
	}
	return n.String()
}

func nameSet(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

var (
	// perCallNames label one attempt, and say nothing of what was asked or answered.
	perCallNames = nameSet(`requestid reqid xrequestid traceid spanid traceparent correlationid callid toolcallid
		idempotencykey nonce timestamp ts`)
	// clockNames say when a result was made, or how long that took.
	clockNames = nameSet(`time date now datetime servertime currenttime generatedat fetchedat retrievedat checkedat
		requestedat respondedat queriedat elapsed elapsedms elapsedtime elapsedseconds duration durationms durationseconds
		took tookms latency latencyms responsetime responsetimems executiontime executiontimems`)
	nameSeparators = strings.NewReplacer("_", "", "-", "")
	// runTime is how programs print how long they ran: "in 0.53s", "(12 ms)".
	runTime = regexp.MustCompile(`(?:\b(?:in|took|after|[Tt]ime:|[Dd]uration:?|elapsed:?) +|\(|\t)\d+(?:\.\d+)? ?(?:ms|s|secs?|seconds?)\b`)
)

func (l leaf) plainName() string { return nameSeparators.Replace(strings.ToLower(l.name)) }

// canonicalArguments renders arguments as one line per value. Ids stay: two
// calls for different records are different calls.
func canonicalArguments(raw json.RawMessage) string {
	var text strings.Builder
	for _, l := range leaves(raw) {
		if !perCallNames[l.plainName()] {
			writeLine(&text, l.path, l.value)
		}
	}
	return text.String()
}

// canonicalResult renders a result without what changes when nothing has.
func canonicalResult(raw json.RawMessage) string {
	var text strings.Builder
	for _, l := range leaves(raw) {
		switch name := l.plainName(); {
		case l.inArray && !strings.Contains(l.value, " "):
			// The ids and times of a list's items are what tells one page from the next.
			writeLine(&text, l.path, l.value)
		case !perCallNames[name] && !clockNames[name]:
			writeLine(&text, l.path, steady(l.value))
		}
	}
	return text.String()
}

func steady(value string) string {
	value = sanitize.MaskVolatile(value)
	if !strings.ContainsAny(value, " \t") {
		return value
	}
	return runTime.ReplaceAllLiteralString(value, "[DURATION]")
}

func writeLine(text *strings.Builder, path, value string) {
	text.WriteString(path)
	text.WriteString(": ")
	text.WriteString(strings.ReplaceAll(value, "\n", "\n "))
	text.WriteByte('\n')
}
