package classify

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/recourse-svc/recourse/interpret/parse"
	"github.com/recourse-svc/recourse/registry"
	"github.com/recourse-svc/recourse/sanitize"
)

// fingerprint hashes an error's codes and the outline of its lines. Headers and
// the order of members differ between replies to one fault, so neither counts.
func fingerprint(facts parse.Facts, text string) string {
	var lines []string
	for _, protocol := range registry.Protocols() {
		if code := facts.Codes[protocol]; code != "" {
			lines = append(lines, string(protocol)+"="+code)
		}
	}
	for line := range strings.Lines(sanitize.MaskVolatile(text)) {
		if path, _, _ := strings.Cut(line, " "); !strings.Contains(strings.ToLower(path), "headers.") {
			lines = append(lines, outline(line))
		}
	}
	slices.Sort(lines)
	sum := sha256.Sum256([]byte(strings.Join(slices.Compact(lines), "\n")))
	return hex.EncodeToString(sum[:8])
}

// outline keeps a line's words and drops its spacing, its placeholders and
// every word with a digit, since those are ids, amounts and times.
func outline(line string) string {
	var kept strings.Builder
	kept.Grow(len(line))
	for end := 0; end < len(line); end++ {
		start, hasDigit := end, false
		for ; end < len(line) && !endsWord(line[end]); end++ {
			hasDigit = hasDigit || '0' <= line[end] && line[end] <= '9'
		}
		word := line[start:end]
		if hasDigit || strings.TrimLeft(word, ".") == "" || strings.Contains(word, "[") && word == strings.ToUpper(word) {
			continue
		}
		if kept.Len() > 0 {
			kept.WriteByte(' ')
		}
		kept.WriteString(word)
	}
	return kept.String()
}

func endsWord(c byte) bool {
	switch c {
	case '"', '\'', '(', ')', ',', '/', ':', ';', '<', '=', '>', '{', '}':
		return true
	}
	return c <= ' '
}
