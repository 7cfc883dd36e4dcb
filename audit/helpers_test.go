package audit_test

import (
	"encoding/json"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/recourse-svc/recourse/audit"
	"github.com/recourse-svc/recourse/internal/postgres/pgtest"
	"github.com/recourse-svc/recourse/registry"
	"github.com/recourse-svc/recourse/registry/catalog"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// members is a JSON object under construction.
type members map[string]any

// absent removes a member in with.
type absent struct{}

// with returns a copy of m with the given names and values.
func (m members) with(pairs ...any) members {
	changed := maps.Clone(m)
	for i := 0; i < len(pairs); i += 2 {
		if _, remove := pairs[i+1].(absent); remove {
			delete(changed, pairs[i].(string))
		} else {
			changed[pairs[i].(string)] = pairs[i+1]
		}
	}
	return changed
}

func (m members) json() []byte {
	data, err := json.Marshal(m)
	if err != nil {
		panic(err)
	}
	return data
}

func failed(code any, retryCount int, decision audit.Choice) members {
	e := members{
		"model": "falcon", "status": "error", "error_code": code, "retry_count": retryCount,
		"fallback_available": true, "latency_ms": 800, "timestamp": "2026-04-02T10:00:00Z",
	}
	if decision != "" {
		e["decision"] = decision
	}
	return e
}

func succeeded(model string, retryCount int) members {
	return failed(nil, retryCount, "").with("model", model, "status", "success")
}

func fallback(id, tier string, p50 int, capabilities ...string) members {
	return members{"model_id": id, "cost_tier": tier, "p50_latency_ms": p50, "capabilities": append([]string{}, capabilities...)}
}

var (
	wren   = fallback("wren", "low", 400, "json")
	heron  = fallback("heron", "medium", 1100, "json", "tools")
	condor = fallback("condor", "high", 2600, "json", "tools", "vision")
)

func list(items ...members) []members { return append([]members{}, items...) }

// traceOf returns a trace with a budget of three and one fallback.
func traceOf(events ...members) members {
	return members{"trace_id": "checkout-7", "retry_budget": 3, "fallback_models": list(heron), "events": events}
}

var builtIn = sync.OnceValue(func() *registry.Snapshot {
	entries, err := catalog.Entries()
	if err != nil {
		panic(err)
	}
	snapshot, err := registry.NewSnapshot(1, entries, nil)
	if err != nil {
		panic(err)
	}
	return snapshot
})

var auditTime = time.Date(2026, 4, 20, 0, 0, 0, 0, time.UTC)

func run(t testing.TB, trace members) *audit.Report {
	t.Helper()
	report, err := audit.Offline(t.Context(), builtIn(), trace.json(), auditTime)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// verdict is what most tests expect of a decision.
type verdict struct {
	appropriate audit.Choice
	finding     audit.Finding
}

func verdictOf(d audit.Decision) verdict {
	v := verdict{appropriate: d.Appropriate}
	if d.Type != nil {
		v.finding = *d.Type
	}
	return v
}

// expectLast checks the last decision of a trace, and returns it.
func expectLast(t *testing.T, trace members, appropriate audit.Choice, finding audit.Finding) audit.Decision {
	t.Helper()
	decisions := run(t, trace).Decisions
	d := decisions[len(decisions)-1]
	if got, want := verdictOf(d), (verdict{appropriate, finding}); got != want {
		t.Errorf("got %v, want %v\n%s\n%s", got, want, d.Justification, trace.json())
	}
	return d
}
