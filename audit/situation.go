package audit

import (
	"slices"
	"time"
)

// source says how an event's actual decision is known.
type source int

const (
	stated source = iota
	fromFallbackModel
	fromNextEvent
	fromEndOfTrace
	fromArrival // the event succeeded, and repeats the decision that led to it
)

// situation is all that the router could know when it decided on one event.
type situation struct {
	*event
	next      *event // nil at the end of the trace
	objective objective
	stance    stance
	// fallbackAfter is the policy's limit on retries, if it has one.
	fallbackAfter *int

	actual Choice
	source source
	// target is the model that the router fell back to, if that is known.
	target string

	// retries is the part of retry_count that was spent on this model.
	retries int
	// seen is the number of retries of this model that the trace itself shows.
	seen int

	thresholdMS float64
	// elapsedMS is the latency of the trace up to and including this event.
	elapsedMS float64
	// untimed says that elapsedMS lacks the latency of some event.
	untimed bool

	// required is what the request needs, stated here or on an earlier attempt.
	required []string
	// ownTier is the cost tier of the event's model, from the event or the pool.
	ownTier tier
	// usable holds the fallbacks that could have taken the call.
	usable []*candidate
}

// walker carries what earlier events mean for later ones.
type walker struct {
	trace *trace
	book  *rulebook

	previous  *situation
	elapsedMS float64
	untimed   bool
	// models holds the history of the request under way; a success ends it.
	models map[string]modelHistory
}

type modelHistory struct {
	retries int
	// inherited is the part of a running retry_count that other models spent.
	inherited int
	abandoned bool
}

// step returns the situation of event i. Events must be visited in order.
func (w *walker) step(i int) *situation {
	e := &w.trace.events[i]
	s := &situation{
		event: e, objective: w.trace.objective, thresholdMS: w.trace.thresholdMS,
		fallbackAfter: w.book.fallbackAfter, required: e.needs, ownTier: e.tier,
	}
	if i+1 < len(w.trace.events) {
		s.next = &w.trace.events[i+1]
	}
	if w.previous == nil || w.previous.fault == nil || w.previous.actual == Escalate && w.trace.operationID == "" {
		w.models = map[string]modelHistory{}
	} else if s.required == nil {
		s.required = w.previous.required
	}
	if e.latencyMS != nil {
		w.elapsedMS += *e.latencyMS
	} else {
		w.untimed = true
	}
	s.elapsedMS, s.untimed = w.elapsedMS, w.untimed
	w.readDecision(s)
	w.countRetries(s)
	if e.fault != nil {
		s.stance = w.book.stanceOn(e)
		w.findUsable(s)
	}
	w.previous = s
	return s
}

func (w *walker) readDecision(s *situation) {
	switch {
	case s.decision != "":
		s.actual, s.source = s.decision, stated
	case s.fault == nil:
		s.actual, s.source = Retry, fromArrival
		if w.previous != nil && w.previous.fault != nil && w.previous.model != s.model {
			s.actual = Fallback
		}
	case s.next != nil:
		s.actual, s.source = s.followedBy(), fromNextEvent
	case s.fallbackModel != "":
		s.actual, s.source = Fallback, fromFallbackModel
	default:
		s.actual, s.source = Escalate, fromEndOfTrace
	}
	if s.actual == Fallback && s.fault != nil {
		s.target = s.fallbackModel
		if s.target == "" && s.next != nil && s.next.model != s.model {
			s.target = s.next.model
		}
	}
}

// followedBy returns the decision that the next event shows.
func (s *situation) followedBy() Choice {
	if s.next.model == s.model {
		return Retry
	}
	return Fallback
}

// countRetries takes retry_count at its word, unless a fallback's first event
// carries on the count of the model before it: the budget counts per model.
// Recourse's own cap counts per operation, so there nothing is taken off.
func (w *walker) countRetries(s *situation) {
	history, met := w.models[s.model]
	if p := w.previous; !met && len(w.models) > 0 && p.actual == Fallback && w.trace.operationID == "" {
		if step := s.retryCount - p.retryCount; step == 0 || step == 1 {
			history.inherited = s.retryCount
		}
	}
	s.seen, s.retries = history.retries, max(s.retryCount-history.inherited, 0)
	if s.actual == Retry {
		history.retries++
	}
	history.abandoned = s.actual == Fallback
	w.models[s.model] = history
}

func (w *walker) findUsable(s *situation) {
	for i := range s.pool {
		c := &s.pool[i]
		if c.id == s.model {
			if s.ownTier == "" {
				s.ownTier = c.tier
			}
			continue
		}
		if _, lacking := c.lacks(s.required); s.fallbackAvailable && c.available && !lacking && !w.models[c.id].abandoned {
			s.usable = append(s.usable, c)
		}
	}
}

// overran reports whether the call itself was a retry beyond the budget.
func (s *situation) overran() bool { return s.retryCount > s.budget }

// spent reports whether the budget allows no further retry.
func (s *situation) spent() bool { return s.overran() || s.retries >= s.budget }

// pastPolicyLimit reports whether fallback_after allows no further retry.
func (s *situation) pastPolicyLimit() bool {
	return s.fallbackAfter != nil && s.retries >= *s.fallbackAfter
}

// retryMS is what a retry is expected to take: the wait that the server asked
// for, and then as long as this call took.
func (s *situation) retryMS() float64 {
	ms := float64(s.fault.wait) / float64(time.Millisecond)
	if s.latencyMS != nil {
		ms += *s.latencyMS
	}
	return ms
}

// late reports whether a retry would pass the latency threshold.
func (s *situation) late() bool { return s.thresholdMS > 0 && s.elapsedMS+s.retryMS() > s.thresholdMS }

// listed returns the pool's record of a model, or nil.
func (s *situation) listed(model string) *candidate {
	if i := slices.IndexFunc(s.pool, func(c candidate) bool { return c.id == model }); i >= 0 {
		return &s.pool[i]
	}
	return nil
}
