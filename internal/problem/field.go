package problem

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxNameBytes bounds the names and ids that clients choose.
const MaxNameBytes = 200

// CheckName refuses a name or id that could not be stored or shown as it is.
// The empty string passes.
func CheckName(field, value string) error {
	if len(value) > MaxNameBytes {
		return Invalid("%s is %d bytes long; the limit is %d", field, len(value), MaxNameBytes)
	}
	if !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
		return Invalid("%s holds a control character or invalid UTF-8; use printable text", field)
	}
	return nil
}

// OneOf returns the allowed value that value spells, in any letter case. The
// empty string passes.
func OneOf[T ~string](field string, value T, allowed []T) (T, error) {
	if value == "" {
		return "", nil
	}
	if i := slices.IndexFunc(allowed, func(a T) bool { return strings.EqualFold(string(a), string(value)) }); i >= 0 {
		return allowed[i], nil
	}
	names := make([]string, len(allowed))
	for i, a := range allowed {
		names[i] = string(a)
	}
	return "", Invalid("%s is %.60q; use one of: %s", field, string(value), strings.Join(names, ", "))
}
