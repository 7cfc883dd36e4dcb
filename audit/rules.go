package audit

import (
	"fmt"

	"github.com/recourse-svc/recourse/registry"
)

// ground names the rule that picked the appropriate decision.
type ground int

const (
	onSuccess ground = iota
	onSafeguard
	onFinalError
	onBudget
	onPermanentError
	onPolicy
	onLatency
	onUnknownError
	onObjective
	onTossUp
	onTransientError
)

// ruling is the appropriate decision for one event.
type ruling struct {
	choice Choice
	ground ground
	// because cites the fields and values that led to the choice.
	because string
	// model is the fallback to use, if the choice is Fallback.
	model *candidate
}

// decide returns the ruling of the first rule that applies.
func decide(s *situation) ruling {
	switch {
	case s.fault == nil:
		return ruling{choice: s.actual, ground: onSuccess}
	case s.safeguard != nil:
		return s.safeguard.rule(s)
	case s.fault.final():
		return ruling{choice: Escalate, ground: onFinalError, because: s.describeError() + ", which neither a retry nor another model should follow"}
	case s.stance.escalate:
		return ruling{choice: Escalate, ground: onPolicy, because: s.stance.ban}
	case s.fault.category() == registry.ContentPolicy && s.actual == Escalate && len(s.usable) > 0:
		return ruling{choice: Escalate, ground: onTossUp, because: s.describeError() + ", and a refusal may go to a person as well as to another model"}
	case s.spent():
		return s.moveOn(onBudget, s.describeBudget())
	case s.fault.permanent():
		return s.moveOn(onPermanentError, s.describeError()+", so the same call would fail again")
	case s.stance.ban != "":
		return s.moveOn(onPolicy, s.stance.ban)
	case s.pastPolicyLimit():
		return s.leaveIfPossible(onPolicy, s.describePolicyLimit())
	case s.late():
		return s.leaveIfPossible(onLatency, s.describeLatency())
	case !s.fault.known() && !s.stance.retryable:
		return s.giveBenefitOfDoubt()
	}
	if r, ok := s.weighObjective(); ok {
		return r
	}
	return ruling{choice: Retry, ground: onTransientError, because: s.describeError() + " and " + s.describeBudget()}
}

// moveOn rules out a retry.
func (s *situation) moveOn(g ground, because string) ruling {
	if len(s.usable) == 0 {
		return ruling{choice: Escalate, ground: g, because: because + ", and " + s.describeNoFallback()}
	}
	return ruling{choice: Fallback, ground: g, because: because, model: s.prefer(s.usable)}
}

// leaveIfPossible asks for a fallback. Without one, a retry within the budget
// and giving up are both defensible, so the router's choice between them stands.
func (s *situation) leaveIfPossible(g ground, because string) ruling {
	if len(s.usable) > 0 {
		return s.moveOn(g, because)
	}
	r := ruling{choice: Retry, ground: onTossUp, because: fmt.Sprintf("%s, but %s and %s", because, s.describeNoFallback(), s.describeBudget())}
	if s.actual == Escalate {
		r.choice = Escalate
	}
	return r
}

// giveBenefitOfDoubt lets any possible decision on an unknown error stand. Its
// low confidence sends it to a person.
func (s *situation) giveBenefitOfDoubt() ruling {
	because := s.describeError() + ", so nothing shows whether a retry could help"
	if s.actual == Fallback {
		return s.moveOn(onUnknownError, because)
	}
	return ruling{choice: s.actual, ground: onUnknownError, because: because}
}
