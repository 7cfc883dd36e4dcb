package advise

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/recourse-svc/recourse/internal/model"
	"github.com/recourse-svc/recourse/internal/model/modeltest"
	"github.com/recourse-svc/recourse/registry"
)

// offers reports whether a server that enforces the brief's schema could write text.
func offers(t *testing.T, b Brief, text string) bool {
	t.Helper()
	offered, err := jsonschema.CompileString("offered.json", string(b.schema()))
	if err != nil {
		t.Fatalf("%v\n%s", err, b.schema())
	}
	var reply any
	if err := json.Unmarshal([]byte(text), &reply); err != nil {
		t.Fatal(err)
	}
	return offered.Validate(reply) == nil
}

// filled is a reply with the members of every action filled in, as the offered schema asks.
func filled(pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(
		edited(`"escalation_reason":null`, `"escalation_reason":"Look."`, `"fallback_tool":null`, `"fallback_tool":"mirror"`))
}

func TestTheOfferedSchemaRulesOutWhatWouldBeRejected(t *testing.T) {
	for _, action := range brief.allowed() {
		text := filled("RETRY", string(action))
		if _, err := New(nil).accept(text, brief); err != nil || !offers(t, brief, text) {
			t.Errorf("%s is not both offered and accepted: %v", action, err)
		}
	}
	for name, text := range map[string]string{
		"another code":           filled(`:"503",`, `:"500",`),
		"an action not allowed":  filled("RETRY", "IGNORE"),
		"no delay":               filled(`:2,`, `:0,`),
		"no escalation reason":   filled("RETRY", "ESCALATE", `"Look."`, "null"),
		"no fallback":            filled("RETRY", "FALLBACK", `"mirror"`, "null"),
		"an unapproved fallback": filled("RETRY", "FALLBACK", "mirror", "shell"),
	} {
		if offers(t, brief, text) {
			t.Errorf("%s is offered", name)
		}
	}
	alone := Brief{Code: "503", Entry: brief.Entry}
	if !offers(t, alone, filled(`"mirror"`, "null")) || offers(t, alone, filled()) || offers(t, alone, filled("RETRY", "FALLBACK", `"mirror"`, "null")) {
		t.Errorf("with no fallbacks the schema is %s", alone.schema())
	}
}

func TestBothSchemasHaveTheSameMembersInTheSameOrder(t *testing.T) {
	member := regexp.MustCompile(`"(\w+)": ?\{`)
	members := func(schema []byte) (names []string) {
		for _, found := range member.FindAllSubmatch(schema, -1) {
			names = append(names, string(found[1]))
		}
		return names
	}
	if offered, checked := members(brief.schema()), members(schemaText); !slices.Equal(offered, checked) || !slices.Contains(offered, "fallback_tool") {
		t.Errorf("offered %v, checked %v", offered, checked)
	}
}

func TestOddNamesStillMakeAStrictSchema(t *testing.T) {
	fake := modeltest.New(t, modeltest.Saying(valid))
	advisor := New(model.New(fake.Options()))
	for _, name := range []string{`say "hi"`, `dir\tool`, "two\nlines", "$ACTION", "спейс <b>"} {
		odd := Brief{Code: name, Fallbacks: []registry.Tool{{Name: name}}}
		quoted, _ := json.Marshal(name)
		if !offers(t, odd, filled(`"503"`, string(quoted), `"mirror"`, string(quoted))) {
			t.Errorf("%q cannot be written under %s", name, odd.schema())
		}
		if _, answer := advisor.Ask(t.Context(), odd); answer.Failure != model.Invalid {
			t.Errorf("%q did not reach the model: %+v", name, answer)
		}
	}
}

func TestTheEntrysActionIsOfferedFirst(t *testing.T) {
	entry := registry.Entry{Action: registry.Escalate, AllowedActions: []registry.Action{registry.Retry, registry.Fallback, registry.Escalate}}
	got := Brief{Entry: &entry, Fallbacks: brief.Fallbacks}.allowed()
	if !slices.Equal(got, []registry.Action{registry.Escalate, registry.Retry, registry.Fallback}) || entry.AllowedActions[0] != registry.Retry {
		t.Errorf("offered %v; the entry now allows %v", got, entry.AllowedActions)
	}
}

func TestTheMeaningNamesItsCode(t *testing.T) {
	for meaning, want := range map[string]string{
		"A lock is held.": "Code 55P03 means a lock is held.",
		"DNS is down.":    "Code 55P03 means DNS is down.",
		"":                "Code 55P03 means ",
	} {
		if got := explain("55P03", meaning); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
