package registry_test

import (
	"encoding/json"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/recourse-svc/recourse/internal/postgres/pgtest"
	"github.com/recourse-svc/recourse/registry"
)

func TestAnInvalidToolIsRefusedByField(t *testing.T) {
	store := openStore(t, pgtest.New(t), 1)
	apply(t, store, registry.PutTool(toolWith("cache")))
	type tool = registry.Tool
	for want, spoil := range map[string]func(*tool){
		"name: must be 1 to 200 bytes long, not 0":   func(t *tool) { t.Name = "" },
		"name: must be 1 to 200 bytes long, not 202": func(t *tool) { t.Name = strings.Repeat("é", 101) },
		"without control characters":                 func(t *tool) { t.Name = "a\nb" },
		"name: must not start or end with a space":   func(t *tool) { t.Name = "search " },
		"name: must be UTF-8":                        func(t *tool) { t.Name = "a\xff" },
		"description: must be UTF-8":                 func(t *tool) { t.Description = "a\x00" },
		`fallbacks: "queue" is not a registered`:     func(t *tool) { t.Fallbacks = []string{"cache", "queue"} },
		"its own fallback":                           func(t *tool) { t.Fallbacks = []string{"search"} },
		`lists "cache" twice`:                        func(t *tool) { t.Fallbacks = []string{"cache", "cache"} },
		"fallbacks: item 1":                          func(t *tool) { t.Fallbacks = []string{""} },
		"fallbacks: lists 21":                        func(t *tool) { t.Fallbacks = make([]string, 21) },
		"static_response: must be one JSON value":    func(t *tool) { t.StaticResponse = json.RawMessage(`1 2`) },
		"static_response: must be UTF-8":             func(t *tool) { t.StaticResponse = json.RawMessage(`{"\u0000":1}`) },
		"static_response: is nested": func(t *tool) {
			t.StaticResponse = json.RawMessage(strings.Repeat("[", 33) + strings.Repeat("]", 33))
		},
		"the limit is 32000":                          func(t *tool) { t.StaticResponse = json.RawMessage(strings.Repeat("1", 32001)) },
		"side_effects:":                               func(t *tool) { t.SideEffects = new(registry.SideEffects("some")) },
		"on_sensitive:":                               func(t *tool) { t.OnSensitive = new(registry.OnSensitive("ignore")) },
		"max_retries: must be 0 to 3, not 4":          func(t *tool) { t.MaxRetries = 4 },
		"max_retries: must be 0 to 3, not -1":         func(t *tool) { t.MaxRetries = -1 },
		"max_delay_seconds:":                          func(t *tool) { t.MaxDelaySeconds = -1 },
		"breaker.mode:":                               func(t *tool) { t.Breaker.Mode = "manual" },
		`breaker.scope: "tenant"`:                     func(t *tool) { t.Breaker.Scope = "tenant" },
		"set provider":                                func(t *tool) { t.Breaker.Scope = "provider" },
		"breaker.failure_threshold:":                  func(t *tool) { t.Breaker.FailureThreshold = 0 },
		"breaker.failure_rate: must be above 0":       func(t *tool) { t.Breaker.FailureRate = 50 },
		"not NaN":                                     func(t *tool) { t.Breaker.FailureRate = math.NaN() },
		`breaker.kind_rates: "rude"`:                  func(t *tool) { t.Breaker.KindRates["rude"] = 0.5 },
		"breaker.kind_rates.timeout:":                 func(t *tool) { t.Breaker.KindRates["timeout"] = 0 },
		"breaker.min_calls:":                          func(t *tool) { t.Breaker.MinCalls = 0 },
		"breaker.window_seconds:":                     func(t *tool) { t.Breaker.WindowSeconds = 0 },
		"breaker.cooldown_seconds:":                   func(t *tool) { t.Breaker.CooldownSeconds = 0 },
		"breaker.max_cooldown_seconds: must be 30 to": func(t *tool) { t.Breaker.MaxCooldownSeconds = 29 },
		"breaker.slow_call_ms:":                       func(t *tool) { t.Breaker.SlowCallMS = new(0) },
		"breaker.max_probes:":                         func(t *tool) { t.Breaker.MaxProbes = 0 },
		"breaker.probe_successes:":                    func(t *tool) { t.Breaker.ProbeSuccesses = 101 },
		"breaker.probe_timeout_seconds:":              func(t *tool) { t.Breaker.ProbeTimeoutSeconds = 0 },
	} {
		t.Run(want, func(t *testing.T) {
			search := registry.DefaultTool("search")
			spoil(&search)
			_, err := store.Apply(t.Context(), admin, registry.PutTool(search), registry.WriteOptions{})
			wantProblem(t, err, http.StatusBadRequest, want)
		})
	}
	wantEntries(t, store, 2, "")
}

func TestAToolIsStoredInOneSpelling(t *testing.T) {
	db := pgtest.New(t)
	tool := registry.DefaultTool("mcp/Files: read é")
	tool.Provider, tool.SideEffects, tool.OnSensitive = new(" Depot "), new(registry.SideEffects("WRITE")), new(registry.OnSensitive(""))
	tool.Fallbacks, tool.StaticResponse, tool.Breaker.Mode = nil, json.RawMessage("null"), "Observe"
	apply(t, openStore(t, db, 1), registry.PutTool(tool))

	got, registered := openStore(t, db, 1).Snapshot().Tool(tool.Name)
	if !registered || got.ProviderName() != "depot" || *got.SideEffects != registry.Write || got.OnSensitive != nil ||
		got.Fallbacks == nil || got.StaticResponse != nil || got.Breaker.Mode != "observe" {
		t.Errorf("got %+v", got)
	}
}

func TestAFallbackCannotBeDeletedFromUnderItsUsers(t *testing.T) {
	store := openStore(t, pgtest.New(t), 1)
	apply(t, store, registry.PutTool(toolWith("cache")))
	apply(t, store, registry.PutTool(toolWith("search", "cache")))

	_, err := store.Apply(t.Context(), admin, registry.DeleteTool("cache"), registry.WriteOptions{})
	wantProblem(t, err, http.StatusConflict, `fallback of "search"`)

	apply(t, store, registry.DeleteTool("search"))
	apply(t, store, registry.DeleteTool("cache"))
	_, err = store.Apply(t.Context(), admin, registry.DeleteTool("cache"), registry.WriteOptions{})
	wantProblem(t, err, http.StatusNotFound)
}
