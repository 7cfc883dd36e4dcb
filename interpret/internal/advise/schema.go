package advise

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"
)

// offeredSchema keeps reply.schema.json's members in their order, which is the
// order a model writes them in: the cause before the action that follows from it.
const offeredSchema = `{"type":"object","additionalProperties":false,
"required":["error_summary","error_code_identified","likely_cause","recommended_action","action_rationale",
"user_facing_message","retry_strategy","escalation_reason","fallback_tool"],
"properties":{
"error_summary":{"type":"string"},
"error_code_identified":$CODE,
"likely_cause":{"type":"string"},
"recommended_action":$ACTION,
"action_rationale":{"type":"string"},
"user_facing_message":{"type":["string","null"]},
"retry_strategy":{"type":"object","additionalProperties":false,
"required":["should_retry","max_retries","retry_delay_seconds","retry_modifications"],
"properties":{
"should_retry":{"type":"boolean"},
"max_retries":{"type":"integer"},
"retry_delay_seconds":{"type":"integer","enum":[1,2,5,10,30,60]},
"retry_modifications":{"type":["string","null"]}}},
"escalation_reason":{"type":"string"},
"fallback_tool":$FALLBACK}}`

// schema is what the server is asked to hold the model to. It is narrower than
// the schema that replies are checked against, so that few invalid replies can be
// written at all. Strict modes have no conditionals, so each action's members are
// always asked for; tolerate clears those of the actions not picked.
func (b Brief) schema() json.RawMessage {
	var actions, fallbacks []string
	for _, action := range b.allowed() {
		actions = append(actions, string(action))
	}
	for _, tool := range b.Fallbacks {
		fallbacks = append(fallbacks, tool.Name)
	}
	return json.RawMessage(strings.NewReplacer(
		"$CODE", oneOf([]string{b.Code}), "$ACTION", oneOf(actions), "$FALLBACK", oneOf(fallbacks),
	).Replace(offeredSchema))
}

// oneOf is the schema of a choice among values, or of null if there are none.
func oneOf(values []string) string {
	if len(values) == 0 {
		return `{"type":"null"}`
	}
	if slices.ContainsFunc(values, needsEscaping) {
		return `{"type":"string"}`
	}
	return `{"type":"string","enum":["` + strings.Join(values, `","`) + `"]}`
}

// needsEscaping finds the values that servers' grammar compilers reject or garble.
func needsEscaping(value string) bool {
	return strings.ContainsAny(value, `"\`) || strings.ContainsFunc(value, unicode.IsControl)
}
