package audit

import (
	"encoding/json"
	"strconv"
	"strings"
)

// object reads a JSON object that has passed its schema. Reading the very values
// that were validated rules out a second parse that sees other ones, as
// encoding/json would for a member that differs only in case.
type object map[string]any

func (o object) object(key string) object {
	member, _ := o[key].(map[string]any)
	return member
}

func (o object) list(key string) []any {
	items, _ := o[key].([]any)
	return items
}

func (o object) text(key string) string { return scalar(o[key]) }

func (o object) number(key string) *float64 {
	if n, ok := o[key].(float64); ok {
		return &n
	}
	return nil
}

func (o object) integer(key string) int {
	n, _ := o[key].(float64)
	return int(n)
}

// encoded returns a member as JSON, or "" if it is absent, null or empty.
func (o object) encoded(key string) string {
	if o[key] == nil || o[key] == "" {
		return ""
	}
	data, _ := json.Marshal(o[key]) // What was decoded from JSON can be encoded.
	return string(data)
}

// lower folds the case of a member that holds a keyword.
func (o object) lower(key string) {
	if s, ok := o[key].(string); ok {
		o[key] = strings.ToLower(strings.TrimSpace(s))
	}
}

func asObject(value any) object {
	o, _ := value.(map[string]any)
	return o
}

// scalar returns a string or a number as trimmed text, and anything else as "".
func scalar(value any) string {
	switch v := value.(type) {
	case string:
		return strings.TrimSpace(v)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return ""
}
