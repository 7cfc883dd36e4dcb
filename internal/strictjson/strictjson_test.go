package strictjson

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/recourse-svc/recourse/internal/problem"
)

type body struct {
	Name  string          `json:"name"`
	Count int             `json:"count"`
	Any   json.RawMessage `json:"any"`
}

func nested(depth int) string {
	return `{"any":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
}

func array(items int) string { return `{"any":[` + strings.Repeat("0,", items-1) + "0]}" }

func TestRefusalsNameTheCause(t *testing.T) {
	for _, tc := range []struct{ body, code, detail string }{
		{" \n", "empty_body", "empty"},
		{"name=x", "invalid_json", "at byte 2"},
		{`{"name":"x"`, "invalid_json", "ends too soon"},
		{`{} {}`, "invalid_json", "more text follows"},
		{`[]`, "invalid_request", "the body must be an object"},
		{`{"count":"3"}`, "invalid_request", "count must be a whole number"},
		{`{"title":"x"}`, "unknown_field", `"title"`},
		{nested(MaxDepth + 1), "too_deep", "64"},
		{array(MaxItems + 1), "too_many_items", "500"},
	} {
		got, ok := errors.AsType[*problem.Error](Decode([]byte(tc.body), &body{}))
		if !ok || got.Code != tc.code || !strings.Contains(got.Detail, tc.detail) {
			t.Errorf("%.30q: got %+v, want %s with %q", tc.body, got, tc.code, tc.detail)
		}
	}
}

func TestBodiesAtTheLimitsPass(t *testing.T) {
	brackets := `{"name":"\"` + strings.Repeat("[,", 600) + `"}`
	for _, text := range []string{nested(MaxDepth), array(MaxItems), brackets} {
		if err := Decode([]byte(text), &body{}); err != nil {
			t.Errorf("%.30q: %v", text, err)
		}
	}
}

func TestBOMAndUnescapedControlCharactersAreRead(t *testing.T) {
	var got body
	if err := Decode([]byte("\ufeff{\"name\":\r\n\"a\x00b\nc\"}"), &got); err != nil {
		t.Fatal(err)
	}
	if got.Name != "a\x00b\nc" {
		t.Fatalf("got %q", got.Name)
	}
}

func FuzzDecodeFailsOnlyWithAProblem(f *testing.F) {
	for _, seed := range []string{`{"name":"x"}`, `]]]{`, "\"\\", nested(70), "{\"any\":\"\x01\"}"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := Decode(data, &body{}); err != nil {
			if _, ok := errors.AsType[*problem.Error](err); !ok {
				t.Fatalf("not a problem: %v", err)
			}
		}
	})
}
