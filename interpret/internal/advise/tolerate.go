package advise

import (
	"math"
	"strconv"
	"strings"

	"github.com/recourse-svc/recourse/registry"
)

// tolerate mends the slips that leave a reply's meaning clear: letter case,
// numbers in or out of quotes, "noop", and members of another action.
func tolerate(object map[string]any) map[string]any {
	object = lowerKeys(object)
	if code, ok := object["error_code_identified"].(float64); ok {
		object["error_code_identified"] = strconv.FormatFloat(code, 'f', -1, 64)
	}
	name, ok := object["recommended_action"].(string)
	if !ok {
		return object
	}
	action := registry.Action(strings.ToUpper(strings.TrimSpace(name)))
	if action == "NOOP" {
		action = registry.Ignore
	}
	object["recommended_action"] = string(action)
	if action != registry.Escalate {
		object["escalation_reason"] = nil
	}
	if action != registry.Fallback {
		object["fallback_tool"] = nil
	}
	if action != registry.Retry {
		object["retry_strategy"] = map[string]any{
			"should_retry": false, "max_retries": 0.0, "retry_delay_seconds": 0.0, "retry_modifications": nil,
		}
	} else if strategy, ok := object["retry_strategy"].(map[string]any); ok {
		object["retry_strategy"] = unquote(lowerKeys(strategy))
	}
	return object
}

func lowerKeys(object map[string]any) map[string]any {
	lowered := make(map[string]any, len(object))
	for key, value := range object {
		if _, exact := object[strings.ToLower(key)]; !exact || key == strings.ToLower(key) {
			lowered[strings.ToLower(key)] = value
		}
	}
	return lowered
}

func unquote(strategy map[string]any) map[string]any {
	for _, key := range []string{"max_retries", "retry_delay_seconds"} {
		text, _ := strategy[key].(string)
		if n, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil && !math.IsNaN(n) && !math.IsInf(n, 0) {
			strategy[key] = n
		}
	}
	text, _ := strategy["should_retry"].(string)
	if b, err := strconv.ParseBool(text); err == nil {
		strategy["should_retry"] = b
	}
	return strategy
}
