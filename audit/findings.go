package audit

import (
	"fmt"
	"slices"
)

// charge is a finding, with what shows it if the ruling does not already.
type charge struct {
	finding Finding
	proof   string
}

// examine lists what is wrong with an event's actual decision, gravest first.
// It finds something whenever the decision differs from the ruling.
func examine(s *situation, r ruling) []charge {
	var found []charge
	overBudget := s.overran() || s.fault != nil && s.actual == Retry && s.spent()
	if overBudget {
		found = append(found, charge{OverBudget, s.describeBudget()})
	}
	if s.fault != nil {
		switch s.actual {
		case Retry:
			found = append(found, examineRetry(s, r)...)
		case Fallback:
			found = append(found, examineFallback(s, r)...)
		case Escalate:
			if r.choice != Escalate {
				found = append(found, charge{finding: PrematureEscalation})
			}
		}
	}
	if overBudget {
		found = append(found, charge{finding: PolicyViolation})
	}
	slices.SortStableFunc(found, func(a, b charge) int { return slices.Index(byGravity, a.finding) - slices.Index(byGravity, b.finding) })
	return found
}

var byGravity = []Finding{
	OverBudget, RetryOnPermanent, FallbackUnavailable, CapabilityGap, PolicyViolation,
	MissedFallback, ObjectiveMismatch, PrematureFallback, PrematureEscalation,
}

func examineRetry(s *situation, r ruling) []charge {
	if r.choice == Retry {
		return nil
	}
	var found []charge
	if s.fault.permanent() || s.fault.final() {
		found = append(found, charge{RetryOnPermanent, s.describeError()})
	}
	switch {
	case s.stance.ban != "":
		found = append(found, charge{PolicyViolation, s.stance.ban})
	case s.pastPolicyLimit() && len(s.usable) > 0:
		found = append(found, charge{PolicyViolation, s.describePolicyLimit()})
	case r.ground == onSafeguard:
		found = append(found, charge{finding: PolicyViolation})
	}
	if s.late() && r.choice == Fallback {
		found = append(found, charge{MissedFallback, s.describeLatency()})
	}
	if r.ground == onObjective {
		found = append(found, charge{finding: ObjectiveMismatch})
	}
	return found
}

func examineFallback(s *situation, r ruling) []charge {
	var found []charge
	if c, ok := examineTarget(s); ok {
		found = append(found, c)
	}
	if s.stance.escalate {
		found = append(found, charge{PolicyViolation, s.stance.ban})
	}
	if r.choice == Retry || r.choice == Escalate && len(s.usable) > 0 {
		found = append(found, charge{finding: PrematureFallback})
	}
	if taken := s.listed(s.target); len(found) == 0 && taken != nil && r.model != nil && s.objective.compare(r.model, taken) < 0 {
		proof := fmt.Sprintf("%s serves cost_objective=%s better than fallback_model=%s", r.model.id, s.objective, taken.id)
		found = append(found, charge{ObjectiveMismatch, proof})
	}
	return found
}

// examineTarget checks that the router had somewhere to fall back to, and went there.
func examineTarget(s *situation) (charge, bool) {
	if taken := s.listed(s.target); taken != nil && s.fallbackAvailable && !slices.Contains(s.usable, taken) {
		need, lacking := taken.lacks(s.required)
		switch {
		case !taken.available:
			return charge{FallbackUnavailable, "fallback_model=" + taken.id + " has available=false"}, true
		case lacking:
			return charge{CapabilityGap, "fallback_model=" + taken.id + " lacks " + need + " of required_capabilities"}, true
		}
		return charge{FallbackUnavailable, "fallback_model=" + taken.id + " has already failed in this trace"}, true
	}
	if len(s.usable) > 0 {
		return charge{}, false
	}
	if _, ok := s.missingCapability(); ok {
		return charge{CapabilityGap, s.describeNoFallback()}, true
	}
	return charge{FallbackUnavailable, s.describeNoFallback()}, true
}

// missingCapability returns a need that keeps an otherwise free model out of reach.
func (s *situation) missingCapability() (string, bool) {
	for i := range s.pool {
		if c := &s.pool[i]; s.fallbackAvailable && c.available && c.id != s.model {
			if need, lacking := c.lacks(s.required); lacking {
				return need, true
			}
		}
	}
	return "", false
}

func score(s *situation, r ruling, findings []Finding) Score {
	switch {
	case len(findings) == 0:
		return Appropriate
	case slices.Index(byGravity, findings[0]) >= slices.Index(byGravity, MissedFallback):
		return Suboptimal
	case s.actual == r.choice && slices.Equal(findings, []Finding{OverBudget, PolicyViolation}):
		return Suboptimal // The right choice, made too late.
	}
	return Inappropriate
}
