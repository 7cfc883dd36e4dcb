package eval

import (
	"strings"
	"testing"

	"github.com/recourse-svc/recourse/interpret"
	"github.com/recourse-svc/recourse/registry"
)

const oneCase = `{"error": "x", "expect": {"action": "Retry", "http": 429, "min_delay_ms": 10000}, "must_not_leak": ["host"], "must_keep": ["slow"], "why": "a note"}`

func TestCasesAreReadAsLinesOrAsAnArray(t *testing.T) {
	for _, text := range []string{oneCase + "\n\n" + oneCase, "[" + oneCase + ",\n\n " + oneCase + "]\n"} {
		cases, err := ReadCases([]byte(text))
		if err != nil || len(cases) != 2 || cases[1].ID != "line 3" || cases[1].Expect.Action != wantRetry || cases[1].Expect.HTTP != "429" {
			t.Errorf("got %+v, %v", cases, err)
		}
	}
}

func TestAWrongCaseIsRefusedByLine(t *testing.T) {
	for second, want := range map[string]string{
		`{"error": "x", "expect": {"action": "maybe"}}`: "line 2: expect.action is \"maybe\"; use one of",
		`{"error": "x"}`:                   "line 2: expect.action is missing",
		`{"expect": {"action": "retry"}}`:  "line 2: error is missing",
		`{"error": "x", "must_keep": "a"}`: `line 2: a string is not what belongs at ".must_keep"`,
		`{"error": "x"`:                    "line 2: the case is cut short",
		`error: x`:                         "line 2: not valid JSON",
		"}\n" + oneCase:                    "is not a case",
	} {
		if _, err := ReadCases([]byte(oneCase + "\n" + second)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", second, err, want)
		}
	}
}

func TestEveryScoredCheckCanFail(t *testing.T) {
	cases, _ := ReadCases([]byte(oneCase))
	for name, spoil := range map[string]func(*interpret.Record){
		"":                 func(*interpret.Record) {},
		"expected retry":   func(r *interpret.Record) { r.Retry.RequiresChange = true },
		"matched no entry": func(r *interpret.Record) { r.Classification.Entry = nil },
		"waits 9999 ms":    func(r *interpret.Record) { r.Retry.DelayMS = 9999 },
		"waits 20000 ms":   func(r *interpret.Record) { r.Retry.DelayMS = 20000 },
		`leaks "host"`:     func(r *interpret.Record) { r.SanitizedError += " host" },
		`loses "slow"`:     func(r *interpret.Record) { r.SanitizedError = "" },
	} {
		got := interpret.Record{SanitizedError: "slow down"}
		got.Action, got.Retry.DelayMS, got.Classification.Entry = registry.Retry, 10500, new("http.429")
		spoil(&got)
		var score Score
		score.Add(cases[0], got)
		if (name == "") != (len(score.Misses) == 0) || (name != "" && !strings.Contains(score.Misses[0].Detail, name)) {
			t.Errorf("%q: misses %v", name, score.Misses)
		}
	}
}

func TestIgnoreIsRightOnlyWhereItIsExpectedOrForACancellation(t *testing.T) {
	var c Case
	c.Expect.Action = wantNoRetry
	ignored := interpret.Verdict{Action: registry.Ignore}
	if isRight(c, ignored) {
		t.Error("an ignored failure counted as right")
	}
	if c.Expect.Category = registry.Cancelled; !isRight(c, ignored) {
		t.Error("an ignored cancellation counted as wrong")
	}
	if c.Expect.Action = wantEscalate; isRight(c, interpret.Verdict{Action: registry.Escalate}) {
		t.Error("an escalation below high severity counted as right")
	}
}
