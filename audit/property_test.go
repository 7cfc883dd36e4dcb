package audit_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/recourse-svc/recourse/audit"
)

var permanentCodes = []string{"400", "401", "404", "content_filter", "insufficient_quota"}

func oneOf[T any](t *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, label)
}

var anyEvent = rapid.Custom(func(t *rapid.T) members {
	e := failed(oneOf(t, "code", append([]string{"429", "503", "UPSTREAM_TIMEOUT", "ZX_4410", "CANCELLED"}, permanentCodes...)...),
		rapid.IntRange(0, 5).Draw(t, "count"), oneOf(t, "decision", "", retry, retry, fallBack, escalate))
	if rapid.IntRange(0, 5).Draw(t, "luck") == 5 {
		e = e.with("status", "success", "error_code", nil)
	}
	return e.with(
		"model", oneOf(t, "model", "falcon", "wren", "heron"),
		"fallback_available", oneOf(t, "free", true, true, false),
		"latency_ms", oneOf[any](t, "latency", absent{}, 0, 300, 2500.5),
		"required_capabilities", oneOf[any](t, "needs", absent{}, []string{"tools"}, []string{"vision", "json"}),
		"fallback_model", oneOf[any](t, "target", absent{}, "wren", "condor", "stray"),
		"cost_tier", oneOf[any](t, "tier", absent{}, "low", "high", "gold"),
	)
})

var anyTrace = rapid.Custom(func(t *rapid.T) members {
	pool := list()
	for _, m := range list(wren, heron, condor) {
		if rapid.Bool().Draw(t, "listed") {
			pool = append(pool, m.with("available", oneOf(t, "available", true, true, false)))
		}
	}
	return traceOf(rapid.SliceOfN(anyEvent, 1, 20).Draw(t, "events")...).with(
		"fallback_models", pool,
		"retry_budget", rapid.IntRange(1, 4).Draw(t, "budget"),
		"cost_objective", oneOf[any](t, "objective", nil, "balanced", "minimize_total_cost", "minimize_latency", "maximize_quality"),
		"latency_threshold_ms", oneOf[any](t, "threshold", nil, 3000, 60000),
		"routing_policy", oneOf[any](t, "policy", nil, members{"retry_on": []string{"timeout", "4xx"}}, members{"fallback_after": 1},
			members{"never_retry_on": []string{"429"}, "escalate_on": []string{"overloaded"}}),
	)
})

func TestPromisesHoldForAnyTrace(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(rt *rapid.T) {
		trace := anyTrace.Draw(rt, "trace")
		report, err := audit.Offline(t.Context(), builtIn(), trace.json(), auditTime)
		if err != nil {
			rt.Fatal(err)
		}
		misclassified := 0
		for i, e := range trace["events"].([]members) {
			d := report.Decisions[i]
			if d.Misclassified {
				misclassified++
			}
			for promise, kept := range promises(trace, e, report, d) {
				if !kept {
					rt.Fatalf("event %d: %s\n%+v", i, promise, d)
				}
			}
		}
		if report.MisclassificationCount != misclassified || report.RetryLatencyMS < 0 || report.FallbackLatencyMS < 0 {
			rt.Fatalf("%d are misclassified, but got %+v", misclassified, report.Overview)
		}
	})
}

func promises(trace, e members, report *audit.Report, d audit.Decision) map[string]bool {
	code, _ := e["error_code"].(string)
	return map[string]bool{
		"misclassified means that the decisions differ": d.Misclassified == (d.Actual != d.Appropriate),
		"a misclassification has a type":                !d.Misclassified || d.Type != nil,
		"appropriate means no finding":                  (d.Score == audit.Appropriate) == (d.Type == nil),
		"over the budget is a policy violation": d.RetryCount <= trace["retry_budget"].(int) ||
			verdictOf(d).finding == audit.OverBudget && report.Flagged(audit.FlagPolicyViolation),
		"a permanent error is not retried": d.Actual != retry || !slices.Contains(permanentCodes, code) ||
			d.Misclassified && slices.Contains(d.Findings, audit.RetryOnPermanent),
		"a fallback is recommended only where it is right": d.FallbackRecommended == (d.Graded && d.Appropriate == fallBack),
		"the recommended model can take the call":          !d.FallbackRecommended || canTake(trace, e, *d.RecommendedModel),
		"the justification cites the event": len(d.Justification) > 20 && strings.Contains(d.Justification, fmt.Sprint("model=", e["model"])) &&
			strings.Contains(d.Justification, fmt.Sprint("retry_count=", e["retry_count"])) && strings.Contains(d.Justification, code),
		"confidence under 0.7 asks for review": d.Confidence >= 0 && d.Confidence <= 1 && d.HumanReviewRequired == (d.Confidence < 0.7),
		"the decision's id is a UUID v4":       d.DecisionID.Version() == 4,
	}
}

func canTake(trace, e members, model string) bool {
	needs, _ := e["required_capabilities"].([]string)
	return e["fallback_available"] == true && model != e["model"] && slices.ContainsFunc(trace["fallback_models"].([]members), func(m members) bool {
		lacks := func(need string) bool { return !slices.Contains(m["capabilities"].([]string), need) }
		return m["model_id"] == model && m["available"] == true && !slices.ContainsFunc(needs, lacks)
	})
}
