package sanitize

import (
	"strings"
	"unicode/utf8"
)

const (
	middleMark = "\n[" + string(labelCut) + "]\n"
	endMark    = "…"

	// cutSlack is how far a cut moves to fall between words. Half a word can
	// look like something that the whole is not, such as a card number.
	cutSlack = 200
)

// cutMiddle keeps both ends, since some runtimes print the cause first and
// others last.
func cutMiddle(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	half := (limit - len(middleMark)) / 2
	return head(text, half, cutSlack) + middleMark + tail(text, half, cutSlack)
}

func cutEnd(text string, limit int) string {
	switch {
	case len(text) <= limit:
		return text
	case limit < len(endMark):
		return ""
	}
	return head(text, limit-len(endMark), min(cutSlack, limit/4)) + endMark
}

// head is at most the first n bytes of a longer text, in whole characters and placeholders.
func head(text string, n, slack int) string {
	from := max(0, n-slack)
	if gap := strings.LastIndexAny(text[from:n+1], " \n"); gap >= 0 {
		return text[:from+gap]
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	start, _ := placeholderAround(text, n)
	return text[:start]
}

// tail is at most the last n bytes of a longer text, in whole characters and placeholders.
func tail(text string, n, slack int) string {
	from := len(text) - n
	if gap := strings.IndexAny(text[from:from+slack], " \n"); gap >= 0 {
		return text[from+gap+1:]
	}
	for from < len(text) && !utf8.RuneStart(text[from]) {
		from++
	}
	_, end := placeholderAround(text, from)
	return text[end:]
}

// placeholderAround gives the bounds of the placeholder that a cut at i would split, or i twice.
func placeholderAround(text string, i int) (start, end int) {
	for start = max(0, i-longestPlaceholder); start < i; start++ {
		if end = start + placeholderLen(text[start:]); end > i {
			return start, end
		}
	}
	return i, i
}
