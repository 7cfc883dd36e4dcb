package registry

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/recourse-svc/recourse/internal/problem"
)

const (
	maxToolDescription = 2000
	maxToolFallbacks   = 20
	// maxStaticResponse keeps a response within one cell of a spreadsheet.
	maxStaticResponse      = 32000
	maxStaticResponseDepth = 32
	secondsInDay           = 24 * 60 * 60
)

func checkToolName(name string) error {
	switch {
	case name == "" || len(name) > problem.MaxNameBytes:
		return toolFault("name", "must be 1 to %d bytes long, not %d", problem.MaxNameBytes, len(name))
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return toolFault("name", "must be UTF-8 text without control characters")
	}
	return nil
}

// checkTool returns the tool in its canonical form, or a *FieldError. Whether
// its fallbacks are registered is checked against the whole registry.
func checkTool(t Tool) (Tool, error) {
	t = canonicalTool(t)
	var staticErr error
	t.StaticResponse, staticErr = canonicalStaticResponse(t.StaticResponse)
	return t, cmp.Or(
		checkToolName(t.Name),
		toolText("description", t.Description, maxToolDescription),
		toolText("provider", t.ProviderName(), problem.MaxNameBytes),
		checkFallbackList(t),
		staticErr,
		toolChoice("side_effects", t.SideEffects, AllSideEffects()...),
		toolChoice("on_sensitive", t.OnSensitive, AllOnSensitive()...),
		checkRetryCap(t.MaxRetries),
		toolRange("max_delay_seconds", t.MaxDelaySeconds, 0, 7*secondsInDay),
		checkBreaker(t),
	)
}

func canonicalTool(t Tool) Tool {
	t.Provider = lowerOrNil(t.Provider)
	t.SideEffects = lowerOrNil(t.SideEffects)
	t.OnSensitive = lowerOrNil(t.OnSensitive)
	t.Fallbacks = append([]string{}, t.Fallbacks...)
	t.Breaker.Mode = strings.ToLower(strings.TrimSpace(t.Breaker.Mode))
	t.Breaker.Scope = strings.ToLower(strings.TrimSpace(t.Breaker.Scope))
	rates := map[string]float64{}
	maps.Copy(rates, t.Breaker.KindRates)
	t.Breaker.KindRates = rates
	return t
}

func lowerOrNil[T ~string](value *T) *T {
	if value == nil || strings.TrimSpace(string(*value)) == "" {
		return nil
	}
	return new(T(strings.ToLower(strings.TrimSpace(string(*value)))))
}

// canonicalStaticResponse gives each value one spelling, so that a trip
// through any export format is no change. Numbers keep all their digits.
func canonicalStaticResponse(raw json.RawMessage) (json.RawMessage, error) {
	const field = "static_response"
	if len(raw) == 0 {
		return nil, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var value any
	if !json.Valid(raw) || decoder.Decode(&value) != nil {
		return nil, toolFault(field, "must be one JSON value; put text in double quotes")
	}
	if value == nil {
		return nil, nil
	}
	if err := checkStaticValue(value, maxStaticResponseDepth); err != nil {
		return nil, err
	}
	canonical := storedForm(value)
	if len(canonical) > maxStaticResponse {
		return nil, toolFault(field, "is %d bytes; the limit is %d", len(canonical), maxStaticResponse)
	}
	return canonical, nil
}

func checkStaticValue(value any, depthLeft int) error {
	var children []any
	switch v := value.(type) {
	case string:
		return toolText("static_response", v, maxStaticResponse)
	case []any:
		children = v
	case map[string]any:
		for name, member := range v {
			children = append(children, name, member)
		}
	default:
		return nil
	}
	if depthLeft == 0 {
		return toolFault("static_response", "is nested more than %d deep", maxStaticResponseDepth)
	}
	for _, child := range children {
		if err := checkStaticValue(child, depthLeft-1); err != nil {
			return err
		}
	}
	return nil
}

func checkFallbackList(t Tool) error {
	if len(t.Fallbacks) > maxToolFallbacks {
		return toolFault("fallbacks", "lists %d tools; the limit is %d", len(t.Fallbacks), maxToolFallbacks)
	}
	for i, name := range t.Fallbacks {
		switch {
		case name == t.Name:
			return toolFault("fallbacks", "a tool cannot be its own fallback; remove %q", name)
		case checkToolName(name) != nil:
			return toolFault("fallbacks", "item %d is not a tool's name", i+1)
		case slices.Contains(t.Fallbacks[:i], name):
			return toolFault("fallbacks", "lists %q twice", name)
		}
	}
	return nil
}

func checkRetryCap(retries int) error {
	if retries < 0 || retries > MaxRetries {
		return toolFault("max_retries", "must be 0 to %d, not %d: a tool may lower the retry cap, never raise it",
			MaxRetries, retries)
	}
	return nil
}

func checkBreaker(t Tool) error {
	b := t.Breaker
	if b.Scope == "provider" && t.Provider == nil {
		return toolFault("breaker.scope", `is "provider", but the tool has none; set provider`)
	}
	if b.SlowCallMS != nil {
		if err := toolRange("breaker.slow_call_ms", *b.SlowCallMS, 1, secondsInDay*1000); err != nil {
			return err
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(b.KindRates)) {
		if err := cmp.Or(
			toolChoice("breaker.kind_rates", &kind, FailureKinds()...),
			toolRate("breaker.kind_rates."+kind, b.KindRates[kind]),
		); err != nil {
			return err
		}
	}
	return cmp.Or(
		toolChoice("breaker.mode", &b.Mode, "auto", "on", "off", "observe"),
		toolChoice("breaker.scope", &b.Scope, "tool", "provider"),
		toolRange("breaker.failure_threshold", b.FailureThreshold, 1, 1_000_000),
		toolRate("breaker.failure_rate", b.FailureRate),
		toolRange("breaker.min_calls", b.MinCalls, 1, 1_000_000),
		toolRange("breaker.window_seconds", b.WindowSeconds, 1, secondsInDay),
		toolRange("breaker.cooldown_seconds", b.CooldownSeconds, 1, secondsInDay),
		toolRange("breaker.max_cooldown_seconds", b.MaxCooldownSeconds, b.CooldownSeconds, secondsInDay),
		toolRange("breaker.max_probes", b.MaxProbes, 1, 100),
		toolRange("breaker.probe_successes", b.ProbeSuccesses, 1, 100),
		toolRange("breaker.probe_timeout_seconds", b.ProbeTimeoutSeconds, 1, 3600),
	)
}

func toolText(field, text string, limit int) error {
	switch {
	case len(text) > limit:
		return toolFault(field, "is %d bytes; the limit is %d", len(text), limit)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return toolFault(field, "must be UTF-8 text without NUL")
	}
	return nil
}

func toolChoice[T ~string](field string, value *T, choices ...T) error {
	if value == nil || slices.Contains(choices, *value) {
		return nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return toolFault(field, "%.60q is not one of %s", *value, strings.Join(names, ", "))
}

func toolRange(field string, value, least, most int) error {
	if value < least || value > most {
		return toolFault(field, "must be %d to %d, not %d", least, most, value)
	}
	return nil
}

func toolRate(field string, rate float64) error {
	if rate > 0 && rate <= 1 {
		return nil
	}
	return toolFault(field, "must be above 0 and at most 1 (half is 0.5), not %v", rate)
}

func toolFault(field, format string, args ...any) error {
	return &FieldError{Field: field, Message: fmt.Sprintf(format, args...)}
}
