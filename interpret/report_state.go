package interpret

import (
	"github.com/recourse-svc/recourse/breaker"
	"github.com/recourse-svc/recourse/loop"
	"github.com/recourse-svc/recourse/registry"
)

func (an *analysis) target() breaker.Target {
	return breaker.Target{Tenant: an.Tenant, Tool: an.Tool, Feature: an.Feature}
}

func (an *analysis) session() loop.Key { return loop.Key{Tenant: an.Tenant, ID: an.SessionID} }

// toolsFault reports whether the error speaks of the tool's health, not of the call.
func (an *analysis) toolsFault() bool {
	return breaker.KindOf(an.entry().Category, false) != breaker.Neutral
}

// callEvent is the report as a step of its session.
func (an *analysis) callEvent() loop.Event {
	entry := an.entry()
	return loop.Call{
		Tool: an.Tool, TurnID: an.TurnID, Arguments: an.Arguments, Result: an.Error, SanitizedResult: an.found.Sanitized.Text,
		Latency: optionalMillis(an.LatencyMS), Failed: entry.Action != registry.Ignore, Fingerprint: an.found.Fingerprint,
		// An unreachable database escalates at once, but the agent is not to blame for it.
		Transient: entry.Action == registry.Retry || entry.Severity == registry.High && an.toolsFault(),
		Throttled: entry.Category == registry.RateLimit, Polling: an.tool.Polling,
	}.Event()
}

// observe applies the report to its circuit and its session, and returns the
// state that policy then sees. The failure that trips a circuit finds it open.
func (w *reportWork) observe(t *transaction, op operation) state {
	arrived, target := t.arrival(w.received), w.target()
	st := state{
		operation: op,
		circuit: t.circuits.Record(target, breaker.Result{
			Kind: w.resultKind(), Code: w.found.Code, Arrived: arrived, Latency: optionalMillis(w.LatencyMS), ProbeID: w.ProbeID,
		}, t.now),
		blocked: func(tool string) bool { return t.circuits.Peek(target.Using(tool), t.now).Blocking },
	}
	if w.SessionID != "" {
		st.loop = t.sessions.Observe(w.session(), w.event, arrived, op.retrying)
	}
	return st
}

func (an *analysis) resultKind() breaker.Kind {
	if an.entry().Action == registry.Ignore {
		return breaker.Neutral
	}
	return breaker.KindOf(an.entry().Category, an.found.Facts.DelayHint != nil)
}

// joinsOutage reports whether an escalation is only one more sign of the outage
// that opened its circuit. What needs an answer of its own stays apart.
func (an *analysis) joinsOutage(d decision, st state) bool {
	switch d.decidedBy {
	case ruleSensitiveData, ruleHighSeverity, guardIrreversible, guardVerifyFirst, ruleModelInvalid:
		return false
	}
	return st.circuit.Blocking && (an.toolsFault() || an.entry().Action == registry.Retry)
}
