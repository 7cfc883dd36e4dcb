package audit_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/recourse-svc/recourse/audit"
)

// labelledTrace is a line of testdata/labelled.jsonl. The labels are a model's.
type labelledTrace struct {
	Difficulty string
	Why        string
	Trace      members
	Labels     []struct {
		Actual, Appropriate audit.Choice
		Type                audit.Finding
	}
}

func labelledTraces(t testing.TB) (traces []labelledTrace) {
	data, err := os.ReadFile("testdata/labelled.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var trace labelledTrace
		if err := json.Unmarshal(line, &trace); err != nil {
			t.Fatal(err)
		}
		traces = append(traces, trace)
	}
	return traces
}

// A decision is exact if its actual choice, appropriate choice and type all are.
func TestLabelledTraces(t *testing.T) {
	traces := labelledTraces(t)
	var exact, total int
	for _, c := range traces {
		for i, d := range run(t, c.Trace).Decisions {
			total++
			if label := c.Labels[i]; d.Actual == label.Actual && verdictOf(d) == (verdict{label.Appropriate, label.Type}) {
				exact++
			} else {
				t.Errorf("%s, event %d: got %s %v, want %v. %s\n%s", d.TraceID, i, d.Actual, verdictOf(d), label, c.Why, d.Justification)
			}
		}
	}
	t.Logf("%d of %d decisions exact, in %d traces", exact, total, len(traces))
	if len(traces) < 30 {
		t.Errorf("only %d traces were read", len(traces))
	}
}

func TestConfidenceSpreadsOverTenMixedTraces(t *testing.T) {
	traces := labelledTraces(t)
	for start := range 5 {
		var scores []float64
		for n := range 10 {
			for _, d := range run(t, traces[start+n*(len(traces)/10)].Trace).Decisions {
				scores = append(scores, d.Confidence)
			}
		}
		deviation := math.Sqrt(mean(scores, func(x float64) float64 { return x * x }) - math.Pow(mean(scores, math.Abs), 2))
		t.Logf("sample %d: standard deviation %.3f", start, deviation)
		if deviation <= 0.1 {
			t.Errorf("sample %d: confidence hardly varies: %v", start, scores)
		}
	}
}

func TestConfidenceFallsWithDifficulty(t *testing.T) {
	scores := map[string][]float64{}
	for _, c := range labelledTraces(t) {
		for _, d := range run(t, c.Trace).Decisions {
			if d.Graded {
				scores[c.Difficulty] = append(scores[c.Difficulty], d.Confidence)
			}
			if c.Difficulty == "easy" && d.HumanReviewRequired {
				t.Errorf("%s is easy, but asks for review: %v", d.TraceID, d.Evidence)
			}
		}
	}
	easy, medium, hard := mean(scores["easy"], math.Abs), mean(scores["medium"], math.Abs), mean(scores["hard"], math.Abs)
	if easy <= medium || medium <= hard {
		t.Errorf("mean confidence is %.2f on easy traces, %.2f on medium and %.2f on hard", easy, medium, hard)
	}
}

func mean(values []float64, of func(float64) float64) (sum float64) {
	for _, v := range values {
		sum += of(v)
	}
	return sum / float64(len(values))
}
