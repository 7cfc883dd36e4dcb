package audit

import (
	"math"
	"strings"

	"github.com/recourse-svc/recourse/registry"
)

// reviewBelow is the confidence under which a person should look.
const reviewBelow = 0.7

// doubt is a weakness in the evidence. Confidence is the product of the factors.
type doubt struct {
	factor float64
	// note is shown as evidence, unless it is empty.
	note string
}

func confidence(doubts []doubt) float64 {
	product := 0.98
	for _, d := range doubts {
		product *= d.factor
	}
	return math.Round(product*100) / 100
}

// weigh lists the doubts about a ruling. Each counts only where the ruling rests
// on it: a spent budget is spent whatever the error was.
func weigh(s *situation, r ruling) []doubt {
	if s.fault == nil {
		if s.source == stated {
			return []doubt{{0.8, "the call succeeded, so its decision is read as the one that led to it"}}
		}
		return nil
	}
	var doubts []doubt
	for _, find := range []func(*situation, ruling) (doubt, bool){
		doubtMatch, doubtDecision, doubtCount, doubtLatency, doubtPolicy, doubtPool, doubtGround,
	} {
		if d, ok := find(s, r); ok {
			doubts = append(doubts, d)
		}
	}
	return doubts
}

func doubtMatch(s *situation, r ruling) (doubt, bool) {
	var d doubt
	switch entry := s.fault.entry; {
	case !s.fault.known():
		d = doubt{factor: 0.35}
	case s.fault.guessed:
		d = doubt{0.78, "the registry does not know this error_code, and matched on the words of the code or status"}
	case entry.Match.Protocol == registry.Vendor && entry.Match.Pattern == "" && strings.EqualFold(entry.Match.Code, s.code):
		return d, false // However general the word, the router chose it as its code.
	case s.fault.specificity == registry.ByLastResort:
		d = doubt{0.6, "the match rests on a vague word"}
	case s.fault.specificity == registry.ByClass:
		d = doubt{0.82, "only the class of the code is known"}
	case entry.Match.Code == "":
		d = doubt{0.9, "the match rests on a phrase, not a code"}
	default:
		return d, false
	}
	switch {
	case r.ground == onBudget || r.ground == onSafeguard:
		d.factor = max(d.factor, 0.85)
	case s.stance.retryable:
		d.factor = max(d.factor, 0.8)
	}
	return d, true
}

func doubtDecision(s *situation, r ruling) (doubt, bool) {
	switch {
	case s.source == fromEndOfTrace && r.choice != Escalate:
		return doubt{0.5, "the trace may have been cut short"}, true
	case s.source == fromEndOfTrace:
		return doubt{factor: 0.88}, true
	case s.source != stated:
		return doubt{factor: 0.95}, true
	case s.next != nil && s.actual != Escalate && s.followedBy() != s.actual:
		return doubt{0.55, "decision=" + string(s.actual) + ", but the next event has model=" + s.next.model}, true
	}
	return doubt{}, false
}

func doubtCount(s *situation, r ruling) (doubt, bool) {
	switch {
	case r.choice != Retry:
	case s.retries < s.budget && s.retryCount >= s.budget:
		return doubt{0.55, "retry_count seems to run on from the previous model"}, true
	case s.seen >= s.budget && s.seen > s.retries:
		return doubt{0.5, "the trace shows more retries of this model than retry_count does, enough to spend the budget"}, true
	case s.retries == s.budget-1 && s.retries > 0:
		return doubt{0.82, "this is the last retry that the budget allows"}, true
	}
	return doubt{}, false
}

// doubtLatency grows as the estimate for a retry nears the figure it is compared with.
func doubtLatency(s *situation, r ruling) (doubt, bool) {
	if r.ground == onObjective && s.objective == minimizeLatency {
		return nearness(r.model.p50(), s.retryMS(), "the fallback is barely faster than a retry")
	}
	if r.ground < onLatency || len(s.usable) == 0 {
		return doubt{}, false
	}
	if s.untimed && r.ground == onTransientError && (s.thresholdMS > 0 || s.objective == minimizeLatency) {
		return doubt{0.55, "latency_ms is missing, so the time that a retry would take is not known"}, true
	}
	if s.thresholdMS == 0 {
		return doubt{}, false
	}
	return nearness(s.elapsedMS+s.retryMS(), s.thresholdMS, "a retry would end close to latency_threshold_ms")
}

func nearness(estimate, limit float64, note string) (doubt, bool) {
	const margin, atLimit = 0.25, 0.4
	distance := math.Abs(estimate-limit) / limit
	return doubt{atLimit + (1-atLimit)*distance/margin, note}, distance < margin
}

func doubtPolicy(s *situation, r ruling) (doubt, bool) {
	switch {
	case r.ground == onPolicy && s.stance.implied:
		return doubt{0.65, "the policy forbids this retry only by leaving it out"}, true
	case r.ground == onTransientError && s.actual == Fallback && s.fallbackAfter != nil && s.retries+1 == *s.fallbackAfter:
		return doubt{0.55, "the fallback is on time if fallback_after counts failures rather than retries"}, true
	}
	return doubt{}, false
}

func doubtPool(s *situation, r ruling) (doubt, bool) {
	switch {
	case s.fallbackAvailable && len(s.pool) == 0 && (r.choice == Escalate && r.ground != onFinalError || s.actual == Fallback):
		return doubt{0.55, "fallback_available=true, but fallback_models is empty"}, true
	case s.target != "" && s.listed(s.target) == nil:
		return doubt{0.55, "the router fell back to " + s.target + ", which fallback_models does not list"}, true
	}
	return doubt{}, false
}

func doubtGround(s *situation, r ruling) (doubt, bool) {
	switch {
	case r.ground == onTossUp:
		return doubt{0.5, "two decisions are defensible here"}, true
	case r.ground == onObjective && s.objective == maximizeQuality:
		return doubt{0.6, "cost_tier is the only sign of quality"}, true
	case r.ground == onObjective:
		return doubt{factor: 0.75}, true
	case r.ground == onLatency:
		return doubt{factor: 0.9}, true
	case r.ground == onTransientError && s.actual != Retry && s.retries > 0:
		return doubt{0.8, "a retry had already failed"}, true
	case r.ground == onTransientError && !s.stance.retryable:
		return doubt{factor: 0.92}, true // A retry is allowed, but no policy asks for it.
	}
	return doubt{}, false
}
