package recourse

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
)

type selfWrapping struct{}

func (selfWrapping) Error() string   { return "" }
func (s selfWrapping) Unwrap() error { return s }

// lookalike has the names that libraries use, with other types.
type lookalike struct{ Response, StatusCode, Request string }

func (lookalike) Error() string     { return "lookalike" }
func (lookalike) GRPCStatus(int)    {}
func (lookalike) RawJSON() chan int { return nil }

func TestOddErrorsAreStillDescribed(t *testing.T) {
	huge := strings.Repeat("\x01\xff", 1<<19)
	for _, err := range []error{
		(*Failure)(nil), (*url.Error)(nil), selfWrapping{}, lookalike{}, errors.New(""),
		&Failure{Err: errors.New(huge), Body: huge, Code: huge, Command: huge, Headers: map[string][]string{"retry": {huge}, "date": nil}},
	} {
		if d := describe(err); d.Message == "" || len(encode(d)) > 900_000 {
			t.Errorf("%T: a message of %d bytes in a description of %d", err, len(d.Message), len(encode(d)))
		}
	}
}

func TestFactsSurviveALabel(t *testing.T) {
	err := fmt.Errorf("%w: %w", errors.New("search failed"), &Failure{Status: 429, Headers: map[string][]string{"Retry-After": {"7"}}})
	if d := describe(err); d.Status != 429 || d.Headers["retry-after"] != "7" {
		t.Errorf("got %+v", d)
	}
}

func TestCutLeavesNoPartOfAWord(t *testing.T) {
	word := strings.Repeat("s", 40)
	text := strings.Repeat(word+" ", 100)
	for limit := 100; limit < 200; limit++ {
		if rest := strings.ReplaceAll(cut(text, limit), word, ""); strings.Contains(rest, "s") {
			t.Fatalf("cut to %d left %q", limit, rest)
		}
	}
}
