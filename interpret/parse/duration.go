package parse

import (
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// MaxDelay is where absurd hints stop. It is longer than anyone waits, and far
// from overflow when jitter is added.
const MaxDelay = 365 * 24 * time.Hour

var unitLengths = func() map[string]time.Duration {
	lengths := map[string]time.Duration{}
	for length, names := range map[time.Duration]string{
		time.Nanosecond: "ns", time.Microsecond: "us", time.Millisecond: "ms msec msecs millis millisecond milliseconds",
		time.Second: "s sec secs second seconds", time.Minute: "m min mins minute minutes", time.Hour: "h hr hrs hour hours",
		24 * time.Hour: "d day days", 7 * 24 * time.Hour: "week weeks", 30 * 24 * time.Hour: "month months",
	} {
		for name := range strings.FieldsSeq(names) {
			lengths[name] = length
		}
	}
	return lengths
}()

// scale returns so many units, at most MaxDelay.
func scale(number float64, unit time.Duration) time.Duration {
	return time.Duration(math.Round(min(number*float64(unit), float64(MaxDelay))))
}

// cutNumber reads the decimal number that s starts with. One too large for a
// float is infinite, which scale then bounds.
func cutNumber(s string) (number float64, rest string, ok bool) {
	end := len(leadingDigits(s))
	for end > 0 && end <= 12 && strings.HasPrefix(s[end:], ",") && len(leadingDigits(s[end+1:])) == 3 {
		end += len(",000")
	}
	if strings.HasPrefix(s[end:], ".") && leadingDigits(s[end+1:]) != "" {
		end += 1 + len(leadingDigits(s[end+1:]))
	}
	if end == 0 {
		return 0, s, false
	}
	for _, mark := range []string{"e+", "e-", "e"} {
		if hasPrefixFold(s[end:], mark) && leadingDigits(s[end+len(mark):]) != "" {
			end += len(mark) + len(leadingDigits(s[end+len(mark):]))
			break
		}
	}
	number, _ = strconv.ParseFloat(strings.ReplaceAll(s[:end], ",", ""), 64)
	return number, s[end:], true
}

// plainNumber reads a value that is a number and no more, but for what ends a
// value in text or a list.
func plainNumber(s string) (float64, bool) {
	number, rest, ok := cutNumber(s)
	continues := len(rest) > 1 && strings.IndexByte(".:-/", rest[0]) >= 0 && isDigit(rest[1])
	return number, ok && !continues && (rest == "" || !isWordByte(rest[0]))
}

// readDuration reads "7m43.1s", "1 hour and 5 minutes", "PT30S" or "00:00:30"
// from the start of s.
func readDuration(s string) (total time.Duration, ok bool) {
	if clock, isClock := readClock(s); isClock {
		return clock, true
	}
	for s = strings.TrimPrefix(s, "PT"); ; {
		number, rest, isNumber := cutNumber(s)
		rest = strings.TrimPrefix(strings.TrimPrefix(rest, " "), "more ")
		end := 0
		for end < len(rest) && isLetter(rest[end]) {
			end++
		}
		unit := unitLengths[strings.ToLower(rest[:end])]
		if !isNumber || unit == 0 {
			return total, ok
		}
		total, ok = min(total+scale(number, unit), MaxDelay), true
		s = strings.TrimPrefix(strings.TrimLeft(strings.TrimPrefix(rest[end:], "(s)"), ", "), "and ")
	}
}

// readClock reads .NET's hh:mm:ss.
func readClock(s string) (time.Duration, bool) {
	if len(s) < len("00:00:00") || s[2] != ':' || s[5] != ':' || !isDigits(s[:2]+s[3:5]+s[6:8]) {
		return 0, false
	}
	_, rest, _ := cutNumber(s[6:]) // the seconds may have a fraction, or end a sentence
	return readDuration(s[:2] + "h" + s[3:5] + "m" + s[6:len(s)-len(rest)] + "s")
}

// readDate reads an HTTP or ISO 8601 date from the start of s.
func readDate(s string) (time.Time, bool) {
	const toMinutes = len("2006-01-02T15:04")
	if len(s) < toMinutes {
		return time.Time{}, false
	}
	if s[4] == '-' && isDigits(s[:4]) {
		tail := s[toMinutes : len(s)-len(strings.TrimLeft(s[toMinutes:], "0123456789.:+-Z"))]
		stamp := s[:10] + "T" + s[11:toMinutes] + strings.TrimRight(tail, ".:")
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00"} {
			if at, err := time.Parse(layout, stamp); err == nil {
				return at, true
			}
		}
		return time.Time{}, false
	}
	if isDigit(s[0]) {
		return time.Time{}, false
	}
	if end := strings.Index(s, " GMT"); end >= 0 {
		s = s[:end+len(" GMT")]
	} else {
		s = s[:min(len(s), len(time.ANSIC))]
	}
	at, err := http.ParseTime(s)
	return at, err == nil
}
