package audit

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// justify says in a few sentences what happened, what should have, and why.
func justify(s *situation, r ruling, charges []charge) string {
	var text strings.Builder
	fmt.Fprintf(&text, "model=%s gave %s at retry_count=%d", s.model, s.describeOutcome(), s.retryCount)
	switch {
	case s.fault == nil:
		text.WriteString(", which called for no decision")
	case s.actual == r.choice && (r.ground == onUnknownError || r.ground == onTossUp):
		fmt.Fprintf(&text, "; %s stands: %s", describeChoice(r), r.because)
	case s.actual == r.choice:
		fmt.Fprintf(&text, "; %s was right: %s", describeChoice(r), r.because)
	default:
		fmt.Fprintf(&text, "; the router chose %s, but %s was right: %s", s.actual, describeChoice(r), r.because)
	}
	for _, c := range charges {
		if c.proof != "" && !strings.Contains(r.because, c.proof) {
			fmt.Fprintf(&text, ". Finding %s: %s", c.finding, c.proof)
		}
	}
	return text.String() + "."
}

// evidence lists the facts of the trace that a ruling looked at, and the doubts.
func evidence(s *situation, doubts []doubt) []string {
	facts := []string{s.describeOutcome(), s.describeBudget()}
	if s.fault != nil {
		facts = append(facts, s.describeError(), s.describeSource(), s.describePool())
		if s.thresholdMS > 0 {
			facts = append(facts, s.describeLatency())
		}
		if s.stance.ban != "" {
			facts = append(facts, s.stance.ban)
		}
	}
	for _, d := range doubts {
		if d.note != "" {
			facts = append(facts, d.note)
		}
	}
	return facts
}

func describeChoice(r ruling) string {
	if r.model != nil {
		return "fallback to " + r.model.id
	}
	return string(r.choice)
}

func (s *situation) describeOutcome() string {
	if s.code == "" {
		return "status=" + s.status
	}
	return "status=" + s.status + ", error_code=" + s.code
}

func (s *situation) describeError() string {
	text := "the error matches no registry entry"
	if entry := s.fault.entry; entry != nil {
		text = "the error is " + string(entry.Category) + " (entry " + entry.ID + ", severity " + string(entry.Severity) + ")"
	}
	if s.fault.veto {
		text += " and the server forbids a retry"
	}
	return text
}

func (s *situation) describeBudget() string {
	count, relation := "retry_count="+strconv.Itoa(s.retryCount), " is within"
	switch {
	case s.overran():
		relation = " exceeds"
	case s.spent():
		relation = " has spent"
	}
	if s.retries != s.retryCount && !s.overran() {
		count += " (" + strconv.Itoa(s.retries) + " on this model)"
	}
	return count + relation + " retry_budget=" + strconv.Itoa(s.budget)
}

func (s *situation) describePolicyLimit() string {
	return fmt.Sprintf("retry_count=%d has reached routing_policy.fallback_after=%d", s.retryCount, *s.fallbackAfter)
}

func (s *situation) describeLatency() string {
	relation := "stay within"
	if s.late() {
		relation = "pass"
	}
	return "latency_ms adds up to " + millis(s.elapsedMS) + ", so a retry of about " + millis(s.retryMS()) +
		" ms would " + relation + " latency_threshold_ms=" + millis(s.thresholdMS)
}

func (s *situation) describeSource() string {
	switch s.source {
	case fromNextEvent:
		return "no decision is stated, and the next event has model=" + s.next.model
	case fromFallbackModel:
		return "no decision is stated, but fallback_model=" + s.fallbackModel
	case fromEndOfTrace:
		return "no decision is stated and no event follows, which counts as escalate"
	}
	return "decision=" + string(s.actual)
}

func (s *situation) describePool() string {
	if len(s.usable) == 0 {
		return s.describeNoFallback()
	}
	return "fallback_available=true, with " + strconv.Itoa(len(s.usable)) + " of fallback_models usable"
}

func (s *situation) describeNoFallback() string {
	switch {
	case !s.fallbackAvailable:
		return "fallback_available=false"
	case len(s.pool) == 0:
		return "fallback_models is empty"
	case !slices.ContainsFunc(s.pool, func(c candidate) bool { return c.available }):
		return "all of fallback_models have available=false"
	}
	if need, ok := s.missingCapability(); ok {
		return "no free model in fallback_models has all required_capabilities (" + need + " is lacking)"
	}
	return "each of fallback_models is unavailable or has already failed"
}

func millis(ms float64) string { return strconv.FormatFloat(math.Round(ms*10)/10, 'f', -1, 64) }
