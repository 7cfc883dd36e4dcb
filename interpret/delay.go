package interpret

import (
	"time"

	"github.com/recourse-svc/recourse/registry"
)

// The guards that shape a RETRY.
const (
	guardRetryAfter    = "retry_after"
	guardBackoff       = "backoff"
	guardLongerTimeout = "longer_timeout"
)

const (
	maxHintJitter = 5 * time.Second
	// immediateBase is the longest base delay that counts as no wait.
	immediateBase = 100 * time.Millisecond
)

func (d *decision) planRetry(an *analysis) {
	if hint := an.found.Facts.DelayHint; hint != nil {
		d.rules = append(d.rules, guardRetryAfter)
		d.retryKind = "after_delay"
		room := min(*hint/10, maxHintJitter, an.longestWait()-*hint)
		d.delay = *hint + scale(room, an.jitter)
	} else {
		d.rules = append(d.rules, guardBackoff)
		d.retryKind = "exponential_backoff"
		if an.entry().BaseDelay() <= immediateBase {
			d.retryKind = "immediate"
		}
		d.delay = scale(an.backoffCeiling(d.attempt), 0.5+an.jitter/2)
	}
	if an.entry().Category == registry.Timeout && an.TimeoutMS != nil && *an.TimeoutMS > 0 {
		d.rules = append(d.rules, guardLongerTimeout)
		d.timeout = 2 * fromMillis(*an.TimeoutMS)
	}
}

// backoffCeiling starts at the entry's base delay and doubles with each
// failure until it meets the model's delay. A RETRY's attempt is within the
// cap, so the shift is small.
func (an *analysis) backoffCeiling(attempt int) time.Duration {
	base := an.entry().BaseDelay()
	ceiling := base << (attempt - 1)
	if an.advice != nil && an.advice.Delay > 0 {
		ceiling = min(ceiling, max(base, an.advice.Delay))
	}
	return min(ceiling, an.longestWait())
}

func scale(d time.Duration, factor float64) time.Duration { return time.Duration(float64(d) * factor) }

// roundUp counts whole units in d, so that a wait is never cut short.
func roundUp(d, unit time.Duration) int64 {
	whole := int64(d / unit)
	if d%unit > 0 {
		whole++
	}
	return whole
}
