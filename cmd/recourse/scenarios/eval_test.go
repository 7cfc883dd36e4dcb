package scenarios

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/recourse-svc/recourse/cmd/recourse/internal/servicetest"
	"github.com/recourse-svc/recourse/internal/model/modeltest"
	"github.com/recourse-svc/recourse/registry"
)

func TestEvalScoresAFileAndRecordsNothing(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "cases.jsonl")
	cases := "\ufeff" + `{"id": "down", "error": 500, "expect": {"action": "retry"}}` + "\r\n" +
		`{"id": "ours", "error": {"code": "LEDGER_QQ"}, "expect": {"action": "retry"}}` + "\r\n"
	if err := os.WriteFile(path, []byte(cases), 0o600); err != nil {
		t.Fatal(err)
	}
	expect := func(out servicetest.Output, status int, texts ...string) {
		t.Helper()
		printed := strings.Join(strings.Fields(out.Stdout+out.Stderr), " ")
		for _, text := range texts {
			if out.Status != status || !strings.Contains(printed, text) {
				t.Errorf("want status %d and %q, got %+v", status, text, out)
			}
		}
	}
	expect(servicetest.Run(t, nil, "", "eval", path, "--min-right", "90"), 1,
		"ours expected retry, got ESCALATE", "retry 1 0 1 0 0", "right actions 50.0% 1 of 2", "under the 90%", "Scoring case 1 of 2")
	expect(servicetest.Run(t, nil, "", "eval", path+".missing"), 2, "no such file")

	fake := modeltest.New(t, modeltest.Saying(modelAdvice("UNKNOWN", registry.Retry, 1, nil)))
	expect(servicetest.Run(t, nil, "", "eval", path, "--model", "fake", "--model-base-url", fake.URL), 0,
		"model valid at the first try 50.0% 1 of 2", "down expected retry, got ESCALATE (http.500; rules: model_invalid)")

	s := servicetest.Start(t)
	s.Put("/v1/registry/entries/ledger.qq", object{
		"match": object{"protocol": "vendor", "code": "LEDGER_QQ"}, "meaning": "Busy.", "category": "overloaded", "action": "RETRY",
	}).Expect(http.StatusOK)
	expect(s.Run("", "eval", path, "--live", "--min-right", "100"), 0, "right actions 100.0%")
	if n := s.DB.Count(`SELECT count(*) FROM interpretations`); n != 0 {
		t.Errorf("%d cases were recorded", n)
	}
}
