package curate_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/recourse-svc/recourse/internal/model"
	"github.com/recourse-svc/recourse/internal/model/modeltest"
	"github.com/recourse-svc/recourse/internal/page"
	"github.com/recourse-svc/recourse/interpret/curate"
	"github.com/recourse-svc/recourse/registry"
)

func (b *bench) suggest(group int) curate.Suggestion {
	b.t.Helper()
	suggestion, err := b.Suggest(b.t.Context(), admin, fingerprint(group))
	if err != nil {
		b.t.Fatal(err)
	}
	return suggestion
}

func TestADraftFromCodesMatchesItsErrorsAndInventsNothing(t *testing.T) {
	b := newBench(t, nil, entry("search.dock_shut", registry.Match{Pattern: "unrelated"}, registry.Retry))
	for group, c := range []struct {
		texts []string
		codes codes
		id    string
		match registry.Match
	}{
		{[]string{"code: DOCK_SHUT"}, codes{registry.Vendor: {"DOCK_SHUT"}},
			"search.dock_shut_2", registry.Match{Protocol: registry.Vendor, Code: "DOCK_SHUT"}},
		{[]string{`body.message: pallet "blue" (no. 12) was left on the wrong dock.`, `body.message: pallet "red" (no. 7) was left on the wrong dock.`}, nil,
			"search.was_left_on_the_wrong_dock", registry.Match{Pattern: "was left on the wrong dock"}},
		{[]string{"crane a.b+ can't reach [HOST] at 10:15"}, nil,
			"search.crane_a_b_can_t_reach", registry.Match{Pattern: `crane a\.b\+ can't reach`}},
		{[]string{"倉庫は本日休業しています"}, nil, "search." + fingerprint(3), registry.Match{Pattern: "倉庫は本日休業しています"}},
		{[]string{"nope"}, nil, "search.nope", registry.Match{Pattern: "nope", Tool: "search"}},
		{[]string{"code: 7001"}, codes{registry.JSONRPC: {"7001"}},
			"search.jsonrpc_7001", registry.Match{Protocol: registry.JSONRPC, Code: "7001", Tool: "search"}},
		{[]string{""}, nil, "search.other", registry.Match{Tool: "search"}},
	} {
		for _, text := range c.texts {
			b.log(1, group, registry.Query{Tool: "search", Text: text, Codes: c.codes})
		}
		s := b.suggest(group)
		if e := s.Entry; e.ID != c.id || e.Match != c.match || e.Action != registry.Escalate || e.Category != registry.Unknown ||
			s.DraftedBy != "codes" || s.Replay.Changed != len(c.texts) {
			t.Errorf("%q: got %+v", c.texts, s)
		}
		b.apply(registry.PutEntry(s.Entry))
		if _, left := b.unknown(page.Request{}); left != "" {
			t.Errorf("%q: still unknown: %s", c.texts, left)
		}
	}
	for _, name := range []string{fingerprint(0), fingerprint(99), "a\x00"} {
		if _, err := b.Suggest(t.Context(), admin, name); status(err) != http.StatusNotFound {
			t.Errorf("%q: got %v", name, err)
		}
	}
}

const modelDraft = `{"meaning": "The dock is shut for a while.", "category": "overloaded", "action": "RETRY", "severity": "low",
	"remedy": "", "user_message": "The depot is busy.", "phrase": "shut for stocktaking"}`

func benchWithModel(t *testing.T, answer func(modeltest.Request) modeltest.Reply) (*bench, *modeltest.Server) {
	server := modeltest.New(t, answer)
	b := newBench(t, model.New(server.Options()))
	b.log(1, 1, registry.Query{Tool: "search", Text: "we are sorry but the dock is shut for stocktaking"})
	return b, server
}

func TestAModelsDraftIsSanitizedAndNotPublished(t *testing.T) {
	address := "pat.doe" + "@" + "gmail.com"
	b, server := benchWithModel(t, modeltest.Saying(strings.Replace(modelDraft, "is busy.", "is busy, says "+address, 1)))
	s := b.suggest(1)
	if e := s.Entry; s.DraftedBy != "model" || e.Action != registry.Retry || e.Match.Pattern != "shut for stocktaking" ||
		!strings.HasPrefix(e.UserMessage, "The depot is busy") || strings.Contains(e.UserMessage, address) {
		t.Errorf("got %+v", s)
	}
	if version := b.store.Snapshot().Version(); version != 1 {
		t.Errorf("the registry is at version %d", version)
	}

	var request struct {
		ResponseFormat struct {
			JSONSchema struct {
				Schema struct {
					Properties struct {
						Category struct{ Enum []registry.Category }
					}
				}
			} `json:"json_schema"`
		} `json:"response_format"`
	}
	err := json.Unmarshal([]byte(server.Requests()[0].Body), &request)
	want := slices.DeleteFunc(registry.Categories(), func(c registry.Category) bool { return c == registry.Benign })
	if got := request.ResponseFormat.JSONSchema.Schema.Properties.Category.Enum; err != nil || !slices.Equal(got, want) {
		t.Errorf("the model is offered %v, want %v (%v)", got, want, err)
	}
}

func TestWithoutAValidReplyTheDraftComesFromCodes(t *testing.T) {
	for name, c := range map[string]struct {
		reply modeltest.Reply
		want  model.Failure
	}{
		"silences the error": {modeltest.Reply{Content: strings.Replace(modelDraft, "RETRY", "IGNORE", 1)}, model.Invalid},
		"invents a phrase":   {modeltest.Reply{Content: strings.Replace(modelDraft, "stocktaking", "lunch", 1)}, model.Invalid},
		"invents a category": {modeltest.Reply{Content: strings.Replace(modelDraft, "overloaded", "docks", 1)}, model.Invalid},
		"is down":            {modeltest.Reply{Status: http.StatusServiceUnavailable}, model.Unavailable},
	} {
		t.Run(name, func(t *testing.T) {
			b, _ := benchWithModel(t, func(modeltest.Request) modeltest.Reply { return c.reply })
			if s := b.suggest(1); s.DraftedBy != "codes" || s.ModelFailure != c.want || s.Entry.Action != registry.Escalate {
				t.Errorf("got %+v", s)
			}
		})
	}
}
