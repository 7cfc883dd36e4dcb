package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// weighObjective rules for a fallback where a retry is allowed but some
// fallback serves the cost objective better.
func (s *situation) weighObjective() (ruling, bool) {
	better := slices.DeleteFunc(slices.Clone(s.usable), func(c *candidate) bool { return !s.beatsRetry(c) })
	if len(better) == 0 {
		return ruling{}, false
	}
	c := s.prefer(better)
	faster := fmt.Sprintf("p50_latency_ms=%s against about %s ms for a retry", millis(c.p50()), millis(s.retryMS()))
	tiers := fmt.Sprintf("cost_tier=%s against cost_tier=%s", c.tier, s.ownTier)
	r := ruling{choice: Fallback, ground: onObjective, model: c, because: fmt.Sprintf("cost_objective=%s and %s has ", s.objective, c.id)}
	switch s.objective {
	case minimizeLatency:
		r.because += faster
	case minimizeCost, maximizeQuality:
		r.because += tiers
	case balanced:
		// Balance permits the move without demanding it.
		r.because += tiers + " and " + faster + ", so either a retry or a fallback is sound"
		r.ground = onTossUp
		if s.actual == Retry {
			r.choice, r.model = Retry, nil
		}
	}
	return r, true
}

func (s *situation) beatsRetry(c *candidate) bool {
	faster, cheaper := c.p50() < s.retryMS(), c.tier.below(s.ownTier)
	switch s.objective {
	case minimizeLatency:
		return faster
	case minimizeCost:
		return cheaper
	case maximizeQuality:
		return s.ownTier.below(c.tier)
	case balanced:
		return faster && cheaper && s.retries > 0
	}
	return false
}

// prefer picks a fallback: one that fits in the time left, then the best for the
// objective, then the router's own choice, then the first listed.
func (s *situation) prefer(options []*candidate) *candidate {
	return slices.MinFunc(options, func(a, b *candidate) int {
		return cmp.Or(trueFirst(s.fits(a), s.fits(b)), s.objective.compare(a, b), trueFirst(a.id == s.target, b.id == s.target))
	})
}

func (s *situation) fits(c *candidate) bool {
	return s.thresholdMS == 0 || s.elapsedMS+c.p50() <= s.thresholdMS
}

// compare is negative if a serves the objective better than b.
func (o objective) compare(a, b *candidate) int {
	switch o {
	case minimizeLatency:
		return cmp.Compare(a.p50(), b.p50())
	case minimizeCost:
		return trueFirst(a.tier.below(b.tier), b.tier.below(a.tier))
	case maximizeQuality:
		return trueFirst(b.tier.below(a.tier), a.tier.below(b.tier))
	}
	return 0
}

// p50 treats a model of unknown speed as the slowest.
func (c *candidate) p50() float64 {
	if c.p50MS == nil {
		return math.Inf(1)
	}
	return *c.p50MS
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
